ACLOCAL_AMFLAGS = -I m4
AM_MAKEFLAGS = --no-print-directory

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include -I$(srcdir)/librsb-gpu $(CORE_CFLAGS)
AM_CFLAGS = -std=c11 -ffp-contract=fast -fvisibility=hidden $(OPENMP_CFLAGS) $(WARNING_CFLAGS)
# The C++ shim around fast_float needs nothing from libstdc++, so the library links as C.
AM_CXXFLAGS = -std=c++17 -fno-exceptions -fno-rtti -fvisibility=hidden $(WARNING_CXXFLAGS)

include_HEADERS = include/rsb-gpu.h include/rsb-gpu.hpp include/rsb-gpu-eigen.hpp
bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
EXTRA_DIST = COPYING.LESSER bootstrap environment.yml pyproject.toml librsb-gpu/exports.map
CLEANFILES =

# Everything is in libcore.la, which the unit tests link; the shared library exports its api/.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(CORE_LIBS) -lm
# Linked as C++, libtool would take -lm for granted and drop it.
libcore_la_LINK = $(LINK)

lib_LTLIBRARIES = librsb-gpu.la
librsb_gpu_la_SOURCES =
librsb_gpu_la_LIBADD = libcore.la
# Threads outlive a call, so dlclose must leave the library in memory.
librsb_gpu_la_LDFLAGS = -version-info 0:0:0 $(EXPORT_RSBG_ONLY) -Wl,-z,nodelete
EXTRA_librsb_gpu_la_DEPENDENCIES = librsb-gpu/exports.map
EXPORT_RSBG_ONLY = -Wl,--version-script=$(srcdir)/librsb-gpu/exports.map

# What needs a large library of somebody else's is a module, which is loaded when it is needed.
pkglib_LTLIBRARIES =
MODULE_LINKING = -avoid-version -shared -no-undefined

include librsb-gpu/base/files.am
include librsb-gpu/machine/files.am
include librsb-gpu/codec/files.am
include librsb-gpu/matrix/files.am
include librsb-gpu/generate/files.am
include librsb-gpu/io/files.am
include librsb-gpu/features/files.am
include librsb-gpu/model/files.am
include librsb-gpu/method/files.am
include librsb-gpu/transform/files.am
include librsb-gpu/cpu/files.am
include librsb-gpu/gpu/files.am
include librsb-gpu/solve/files.am
include librsb-gpu/measure/files.am
include librsb-gpu/store/files.am
include librsb-gpu/plan/files.am
include librsb-gpu/tune/files.am
include librsb-gpu/train/files.am
include librsb-gpu/api/files.am
include librsb-gpu/cli/files.am
include librsb-gpu/bindings/files.am
include doc/files.am
include testsuite/driver.am
include testsuite/files.am
include testsuite/bindings/files.am
include testsuite/release/files.am
include bench/files.am
include bench/solve/files.am
include bench/hosts/files.am
