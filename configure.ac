AC_PREREQ([2.69])
AC_INIT([librsb-gpu], [1.0.0])
AC_CONFIG_SRCDIR([include/rsb-gpu.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

# ---- Compilers ----

# No -g by default: debug information for thousands of kernels is slow to write and large.
: "${CFLAGS=-O2}" "${CXXFLAGS=-O2}"
AC_PROG_CC
AC_PROG_CXX
AC_PROG_FC
AM_PROG_AR
LT_INIT([disable-static dlopen])
# libtool runs for every file, and dash reads it in half of the time that bash takes.
AC_PATH_PROG([LIBTOOL_SHELL], [dash], [$SHELL])
LIBTOOL='$(LIBTOOL_SHELL) $(top_builddir)/libtool'

AC_OPENMP
AS_IF([test "$ac_cv_prog_c_openmp" = unsupported],
      [RSBG_MISSING([OpenMP], [gcc or, for Clang, libomp-dev])])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [stop at a warning])])
AS_IF([test "$enable_werror" = yes], [werror=-Werror], [werror=])
AC_SUBST([WARNING_CXXFLAGS],
  ["-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef $werror"])
AC_SUBST([WARNING_CFLAGS], ["$WARNING_CXXFLAGS -Wstrict-prototypes -Wmissing-prototypes"])
dnl An enumeration is how C names an integer, but Clang's -Wconversion brings in a rule of C++.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([int is_clang = __clang__;])],
  [WARNING_CFLAGS="$WARNING_CFLAGS -Wno-enum-float-conversion"])

# ---- What the library and the tool need ----

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing (Debian's package is pkgconf)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [RSBG_MISSING([pkg-config], [pkgconf])])

RSBG_REQUIRE([HWLOC], [hwloc >= 2.1], [libhwloc-dev])
RSBG_REQUIRE([ZLIB], [zlib], [zlib1g-dev])
RSBG_REQUIRE([XXHASH], [libxxhash], [libxxhash-dev])
RSBG_REQUIRE([SQLITE], [sqlite3], [libsqlite3-dev])
RSBG_REQUIRE([JANSSON], [jansson], [libjansson-dev])
PKG_CHECK_EXISTS([msgpack-c], [msgpack=msgpack-c], [msgpack=msgpack]) dnl renamed in version 6
RSBG_REQUIRE([MSGPACK], [$msgpack], [libmsgpack-dev])
AC_SEARCH_LIBS([dlopen], [dl])

AC_LANG_PUSH([C++])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [], [RSBG_MISSING([a C++ compiler], [g++])])
AC_CHECK_HEADER([fast_float/fast_float.h], [], [RSBG_MISSING([fast_float], [libfast-float-dev])])
AC_LANG_POP([C++])

AC_ARG_WITH([gsl],
  [AS_HELP_STRING([--without-gsl], [build a library that uses profiles but cannot train them])],
  [], [with_gsl=yes])
AS_IF([test "$with_gsl" != no],
      [RSBG_REQUIRE([GSL], [gsl], [libgsl-dev], [pass --without-gsl])
       AC_DEFINE([HAVE_GSL], [1], [Define if GSL is there to fit models.])])
AM_CONDITIONAL([HAVE_GSL], [test "$with_gsl" != no])
RSBG_SUMMARY([Training (GSL)], [$with_gsl])

AC_SUBST([CORE_CFLAGS],
  ["$HWLOC_CFLAGS $ZLIB_CFLAGS $XXHASH_CFLAGS $SQLITE_CFLAGS $MSGPACK_CFLAGS $GSL_CFLAGS"])
AC_SUBST([CORE_LIBS], ["$HWLOC_LIBS $ZLIB_LIBS $XXHASH_LIBS $SQLITE_LIBS $MSGPACK_LIBS $GSL_LIBS"])

# ---- Files ----

RSBG_OPTIONAL([libzip], [read .npz files], [libzip-dev],
  [PKG_CHECK_MODULES([LIBZIP], [libzip], [have_libzip=yes], [why_not_libzip=$LIBZIP_PKG_ERRORS])])
RSBG_SUMMARY([.npz files], [$found_libzip])
RSBG_OPTIONAL([matio], [read .mat files], [libmatio-dev],
  [PKG_CHECK_MODULES([MATIO], [matio >= 1.5.17], [have_matio=yes], [why_not_matio=$MATIO_PKG_ERRORS])])
RSBG_SUMMARY([.mat files], [$found_matio])

# ---- GPUs ----

RSBG_GPU_MODULES

# ---- Bindings ----

RSBG_OPTIONAL([fortran], [build the Fortran module], [gfortran],
  [AS_IF([test -n "$FC"], [have_fortran=yes])])
AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [WARNING_FCFLAGS="-std=f2003 -Wall -Wextra $werror"])
AC_SUBST([WARNING_FCFLAGS])
RSBG_SUMMARY([Fortran module], [$have_fortran])

AM_PATH_PYTHON([3.9], [], [:])
RSBG_OPTIONAL([python], [install the Python module], [python3-scipy],
  [AS_IF([test "$PYTHON" != :], [have_python=yes])])
AS_IF([test "$have_python" = yes], [have_python="yes, for $PYTHON"])
RSBG_SUMMARY([Python module], [$have_python])

RSBG_OPTIONAL([petsc], [build the PETSc plug-in], [libpetsc-real-dev], [RSBG_FIND_PETSC])
RSBG_SUMMARY([PETSc plug-in], [$found_petsc])

# ---- Tests and benchmarks ----

PKG_CHECK_MODULES([CMOCKA], [cmocka], [tests=yes],
  [tests="no: install libcmocka-dev ($(echo "$CMOCKA_PKG_ERRORS" | sed '$!d'))"])
RSBG_SUMMARY([make check], [$tests])

RSBG_OPTIONAL([eigen], [test the Eigen adapter], [libeigen3-dev],
  [PKG_CHECK_MODULES([EIGEN], [eigen3 >= 3.3], [have_eigen=yes], [why_not_eigen=$EIGEN_PKG_ERRORS])])
EIGEN_CFLAGS=$(echo " $EIGEN_CFLAGS" | sed 's/ -I/ -isystem /g') # not held to our warnings
RSBG_SUMMARY([Eigen tests], [$found_eigen])

RSBG_OPTIONAL([librsb], [time librsb in make bench], [librsb-dev],
  [PKG_CHECK_MODULES([LIBRSB], [librsb], [have_librsb=yes], [why_not_librsb=$LIBRSB_PKG_ERRORS])])
RSBG_MKL
RSBG_SUMMARY([make bench], [beside MKL: $have_mkl; beside librsb: $have_librsb])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([$PACKAGE_STRING will be installed under $prefix
$rsbg_summary
])
