format: jb-book
root: book/index
parts:
  - caption: The signal
    chapters:
      - file: book/00_start_here
      - file: book/01_what_csi_measures
      - file: book/02_real_captures
      - file: book/03_honest_splits
  - caption: "CAPC: learning without labels"
    chapters:
      - file: book/04_reciprocity
      - file: book/05_encoder
      - file: book/06_losses
      - file: book/07_pretraining
      - file: book/08_few_shot
      - file: book/09_what_matters
      - file: book/10_transfer
  - caption: "SwinFi: compression"
    chapters:
      - file: book/11_swin_attention
      - file: book/12_compression
      - file: book/13_floats_to_bytes
  - caption: Your turn
    chapters:
      - file: book/14_checking_the_papers
      - file: book/15_your_own_captures
  - caption: At the back
    chapters:
      - file: book/teaching
      - file: book/glossary
      - file: book/bibliography
  - caption: Reference
    chapters:
      - file: book/reference/datasets
      - file: book/reference/captures
      - file: book/reference/own_captures
      - file: book/reference/compression
      - file: book/reference/simulator
      - file: book/reference/choices
      - file: book/reference/experiments
      - file: book/reference/api
      - file: book/reference/commands
      - file: book/reference/performance
      - file: book/reference/publishing
      - file: book/reference/writing
