# RSBG_MKL
# Finds the benchmark's peer MKL, and sets MKL_CFLAGS, MKL_LIBS and the conditional HAVE_MKL.
# It is linked statically and with its GNU threading layer: a run path into its prefix could bring
# in a second OpenMP runtime, whose idle threads would fight with ours.
AC_DEFUN([RSBG_MKL],
  [AC_ARG_WITH([mkl],
     [AS_HELP_STRING([--with-mkl=PREFIX], [time Intel MKL in make bench (default: $MKLROOT)])],
     [], [with_mkl=$MKLROOT])
   AS_CASE([$with_mkl], [no|''], [have_mkl=no], [have_mkl=yes])
   AS_IF([test "$have_mkl" = yes],
     [AC_DEFINE([HAVE_MKL], [1], [Define to time MKL in make bench.])
      mkl=$with_mkl/lib/libmkl
      AS_IF([test -f "$with_mkl/include/mkl_spblas.h" && test -f "${mkl}_core.a"], [],
        [AC_MSG_ERROR([no static MKL under $with_mkl (conda-forge's are mkl-static and mkl-include)])])
      MKL_CFLAGS="-idirafter $with_mkl/include"
      MKL_LIBS="-Wl,--start-group,${mkl}_intel_lp64.a,${mkl}_gnu_thread.a,${mkl}_core.a,--end-group"])
   AC_SUBST([MKL_CFLAGS])
   AC_SUBST([MKL_LIBS])
   AM_CONDITIONAL([HAVE_MKL], [test "$have_mkl" = yes])])
