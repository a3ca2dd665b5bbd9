# What the build needs, from conda-forge: for a user without apt, and for the packages. What is built with it
# runs on glibc 2.28.
channels: [conda-forge]
dependencies:
  - gcc=13
  - gxx=13
  - binutils
  - cmake
  - ninja
  - pkg-config
  - patchelf
  - cli11=2
  - eigen=3.4
  - elfutils
  - fmt=12
  - libboost-headers
  - libffi
  - libhwloc
  - libsqlite
  - nlohmann_json=3
  - openblas
  - tomlplusplus=3
  - xxhash
  - zlib
  # pkg-config wants these for libdw and hwloc.
  - liblzma-devel
  - libxml2-devel
  - clhpp
  - ocl-icd
  - ocl-icd-system
