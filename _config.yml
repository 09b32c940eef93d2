title: Learning from WiFi Signals
author: the wisense-lite authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.*"]

# book/tools runs each chapter itself: Jupyter Book's cache does not notice a changed package.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath, deflist]

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc]
  recursive_update: true
  config:
    html_static_path: [book/_static]
    html_css_files: [book.css]
    myst_heading_anchors: 3
    default_role: code  # `this` in a docstring
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    autodoc_member_order: bysource
    html_theme_options:
      navbar_persistent: []  # a second search button here breaks the menu on phones
