# Under --sdm conda, the workflow adds shotdex itself to this, with Python and the dependencies at
# the versions that run it. Add here what your own methods need.
channels:
  - conda-forge
dependencies:
  - pip
