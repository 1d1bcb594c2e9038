# The environment in which the Python package is built and tested. The C++ libraries come from packages.txt.
name: foster
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - pybind11>=2.12
  - scikit-build-core>=0.10
  - numpy>=2
  - gymnasium>=1
  - scipy
  - pytest
  - mypy
  - ruff
