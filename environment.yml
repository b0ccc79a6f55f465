# All that ./bootstrap run and ./bootstrap check need, for those without root:
#
#     conda env create -f environment.yml && conda activate rsb-gpu
name: rsb-gpu
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - c-compiler
  - cxx-compiler
  - make
  - autoconf
  - automake
  - libtool
  - pkg-config
  # The library and the tool
  - libhwloc >=2.1
  - gsl
  - zlib
  - msgpack-c
  - xxhash
  - sqlite
  - jansson
  - fast_float
  - libzip
  - libmatio
  # The tests
  - cmocka
  - python >=3.9
