# RSBG_MPI_OF_COMPILER(COMPILER)
# Sets PETSC_MPI_CFLAGS and PETSC_MPI_LIBS to what an MPI's wrapper adds to a compiler's flags.
AC_DEFUN([RSBG_MPI_OF_COMPILER],
  [for rsbg_word in $($1 -show 2>/dev/null); do
     AS_CASE([$rsbg_word],
       [-I*], [PETSC_MPI_CFLAGS="$PETSC_MPI_CFLAGS $rsbg_word"],
       [-L* | -l* | -Wl,*], [PETSC_MPI_LIBS="$PETSC_MPI_LIBS $rsbg_word"])
   done])

# RSBG_PETSC_LINKS
# With PETSC_REQUIRES and the MPI's flags. Leaves have_petsc, or the reason.
AC_DEFUN([RSBG_PETSC_LINKS],
  [PETSC_CFLAGS=$rsbg_given_cflags PETSC_LIBS=$rsbg_given_libs
   PKG_CHECK_MODULES([PETSC], [PETSc >= 3.18 $PETSC_REQUIRES],
     [PETSC_CFLAGS="$PETSC_CFLAGS $PETSC_MPI_CFLAGS" PETSC_LIBS="$PETSC_LIBS $PETSC_MPI_LIBS"
      rsbg_cppflags=$CPPFLAGS rsbg_libs=$LIBS
      CPPFLAGS="$CPPFLAGS $PETSC_CFLAGS" LIBS="$PETSC_LIBS $LIBS"
      AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@include <petscmat.h>],
                                      [return MatInitializePackage() || MPI_Wtime() < 0;])],
        [have_petsc=yes], [why_not_petsc="no program links with it and an MPI: see config.log"])
      CPPFLAGS=$rsbg_cppflags LIBS=$rsbg_libs],
     [why_not_petsc=$PETSC_PKG_ERRORS])])

# RSBG_FIND_PETSC
# PETSc.pc does not name its MPI. That is the one installed beside it, or one that pkg-config knows,
# or that of the compiler that built PETSc, or none: PETSc has a stand-in, and our compiler may bring
# its own. The first with which a program links serves.
AC_DEFUN([RSBG_FIND_PETSC],
  [rsbg_given_cflags=$PETSC_CFLAGS rsbg_given_libs=$PETSC_LIBS
   rsbg_beside=$($PKG_CONFIG --variable=libdir PETSc 2>/dev/null)
   rsbg_wrapper=$($PKG_CONFIG --variable=ccompiler PETSc 2>/dev/null)
   for rsbg_mpi in beside mpi mpich ompi wrapper none; do
     PETSC_REQUIRES= PETSC_MPI_CFLAGS= PETSC_MPI_LIBS=
     AS_CASE([$rsbg_mpi],
       [beside], [test -z "$rsbg_given_libs" && test -f "$rsbg_beside/libmpi.so" || continue
                  PETSC_MPI_LIBS="-lmpi -Wl,-rpath,$rsbg_beside"],
       [wrapper], [RSBG_MPI_OF_COMPILER([${rsbg_wrapper:-mpicc}])],
       [none], [],
       [PETSC_REQUIRES=$rsbg_mpi])
     RSBG_PETSC_LINKS
     test "$have_petsc" = no || break
   done
   PETSC_REQUIRES="PETSc${PETSC_REQUIRES:+, $PETSC_REQUIRES}"
   PETSC_CFLAGS=$(echo " $PETSC_CFLAGS" | sed 's/ -I/ -isystem /g') # not held to our warnings
   AC_SUBST([PETSC_REQUIRES])
   AC_SUBST([PETSC_MPI_CFLAGS])
   AC_SUBST([PETSC_MPI_LIBS])])
