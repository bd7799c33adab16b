# From this folder:  conda env create -f environment.yml  (or micromamba create -f environment.yml)
# pyproject.toml is the one list of dependencies, so pip installs them from there.
name: nn-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - pip:
      - -e .[dask]
