title: Lymphoma genomics, executed
author: The lymphlib contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [book/_generated/*.md, book/benchmarks/*.md]

# `lymphlib build` executes the notebooks through papermill before Jupyter Book sees them.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

html:
  extra_footer: For research and teaching, not for treating patients.

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less those that call on outside hosts.
    extensions:
      - jupyter_book
      - lymphlib.book.extension
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
    html_static_path: [book/_static]
    html_css_files: [book.css, scorecard.css]
    html_js_files: [book.js, scorecard.js]
    html_favicon: book/_static/icon.svg
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # The theme would add a second search box here.
      launch_buttons: {notebook_interface: jupyterlab}
    myst_heading_anchors: 3
    # Terms of the glossary that are everyday words too, and so are linked only by hand.
    lymphlib_everyday_terms:
      [Branching, Category, Effect, Event, Expression, Feature, Matching, Pin, Portrait, Prototype,
       Segment, Spot, Stability, Support, Unclassified, Verdict]
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the cell's {type}
    nb_code_prompt_hide: Hide the cell's {type}
    default_role: literal
    autodoc_default_options:
      exclude-members: set_fit_request, set_predict_request, set_score_request, set_transform_request
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_ivar: true
    nitpick_ignore_regex:
      - ["py:(class|exc|obj)", '(?!lymphlib\.).*'] # Docstrings give types in words: "int, optional".
      - ["py:class", 'lymphlib(\.\w+){3,}'] # A result's parts may have types with no entry.
