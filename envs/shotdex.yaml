# Under --sdm conda, the workflow adds shotdex itself to this, and its dependencies at the versions
# installed beside it. Add here what your own methods need.
channels:
  - conda-forge
dependencies:
  - python =3.11
  - pip
