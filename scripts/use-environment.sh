# shellcheck shell=bash
# Sourced, with $root set: from here on, compilers and libraries come from .environment/.
# shellcheck disable=SC2154
prefix=$root/.environment
export PATH=$prefix/bin:$PATH CC=$prefix/bin/gcc CXX=$prefix/bin/g++
export CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
unset PKG_CONFIG_PATH
# Its libraries may need a newer libstdc++ than the compiler links with, and have one when they run.
export LDFLAGS=-Wl,--allow-shlib-undefined
