# The environment of `make install`, through conda. From this folder: conda env create -f environment.yml
name: adworlds
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - make
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
