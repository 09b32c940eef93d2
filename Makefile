PYTHON ?= python3
COLAB_PYTHON ?= python3.13
# CSIKit needs NumPy 1, which has no build for a later Python.
RIVALS_PYTHON ?= python3.12
VENV := .venv/bin/python
READY := .venv/installed

.PHONY: book course test test-colab bench data pairs record clean

book: $(READY)
	$(VENV) book/tools build

course: book
	$(VENV) book/tools course

test: $(READY)
	$(VENV) -m ruff check .
	$(VENV) -m ruff format --check .
	$(VENV) -m mypy
	OMP_NUM_THREADS=1 $(VENV) -m pytest -q --numprocesses=2 --dist=loadfile
	$(VENV) book/tools test
	$(VENV) -m pytest -q --numprocesses=2 --dist=loadfile tests/site

test-colab: .venv/colab/installed
	.venv/colab/bin/python tests/colab/run.py

bench: $(READY) .venv/rivals/installed
	$(VENV) tests/benchmarks/everyday.py
	$(VENV) tests/benchmarks/linear_evaluation.py
	$(VENV) tests/benchmarks/codec_speed.py
	PYTHONPATH=. .venv/rivals/bin/python tests/benchmarks/reading.py
	PYTHONPATH=. .venv/rivals/bin/python tests/benchmarks/swinfi_step.py
	$(VENV) tests/benchmarks/capc_step.py

data: $(READY)
	$(VENV) -m wisense_lite data get captures esp-fi-har wi-per81

pairs record: $(READY)
	$(VENV) book/tools $@

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(VENV) -m pip install --quiet -r requirements.txt
	touch $@

.venv/colab/installed: tests/colab/requirements.txt
	$(COLAB_PYTHON) -m venv .venv/colab
	.venv/colab/bin/python -m pip install --quiet -r $<
	touch $@

.venv/rivals/installed: tests/benchmarks/requirements.txt
	$(RIVALS_PYTHON) -m venv .venv/rivals
	.venv/rivals/bin/python -m pip install --quiet -r $<
	touch $@
