# From the checkout: conda env create -f environment.yml && conda activate least-squares
name: least-squares
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab
  - datascience>=0.18
  - numpy
  - matplotlib-base
  - ipywidgets
  - nbgrader
  - nbval
  - pip
  - pip:
      - --editable .[dev]
