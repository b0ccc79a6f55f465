# RSBG_GPU_STACK(PREFIX, COMPILER, FOLDERS, LIBRARIES, HEADER, FUNCTION, [CPPFLAGS])
# Looks for a vendor's compiler on the path and in FOLDERS, and for its sparse library beside it.
# Sets PREFIX_CPPFLAGS and PREFIX_LIBS, and rsbg_found to yes or to what is missing.
AC_DEFUN([RSBG_GPU_STACK],
  [AC_PATH_PROG(m4_toupper([$2]), [$2], [], [$3])
   rsbg_found="no: $2 is missing"
   AS_IF([test -n "$m4_toupper([$2])"],
     [rsbg_root=$(dirname "$(dirname "$m4_toupper([$2])")")
      $1_CPPFLAGS="$7" $1_LIBS="$4"
      AS_IF([test "$rsbg_root" != /usr && test "$rsbg_root" != /],
        [$1_CPPFLAGS="$$1_CPPFLAGS -isystem $rsbg_root/include"
         for rsbg_folder in "$rsbg_root/lib64" "$rsbg_root/lib"; do
           test -d "$rsbg_folder" &&
             $1_LIBS="-L$rsbg_folder -Wl,-rpath,$rsbg_folder $$1_LIBS" && break
         done])
      AC_MSG_CHECKING([for $6])
      RSBG_GPU_LINK([$1], [$5], [return (int)$6(0);],
                    [rsbg_found=yes], [rsbg_found="no: $5 or its library is missing"])
      AC_MSG_RESULT([$rsbg_found])])
   AC_SUBST([$1_CPPFLAGS])
   AC_SUBST([$1_LIBS])])

# RSBG_GPU_LINK(PREFIX, HEADER, BODY, IF-IT-LINKS, [IF-NOT])
AC_DEFUN([RSBG_GPU_LINK],
  [rsbg_cppflags=$CPPFLAGS rsbg_libs=$LIBS
   CPPFLAGS="$CPPFLAGS $$1_CPPFLAGS" LIBS="$$1_LIBS $LIBS"
   AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@define ROCSPARSE_LEVEL1_H
@%:@include <$2>], [$3])], [$4], [$5])
   CPPFLAGS=$rsbg_cppflags LIBS=$rsbg_libs])

# The architectures of the GPUs in this machine or, if it has none, a common one.
AC_DEFUN([RSBG_HIP_ARCHITECTURES],
  [AS_IF([test -z "$HIP_ARCHITECTURES"],
     [rsbg_present=$(PATH=$rsbg_root/bin:$PATH; rocm_agent_enumerator 2>/dev/null | sort -u)
      echo '__attribute__((global)) void kernel() {}' >conftest.cpp
      for rsbg_name in $rsbg_present; do
        test "$rsbg_name" != gfx000 &&
          $HIPCC -x hip --offload-arch="$rsbg_name" -c conftest.cpp >&AS_MESSAGE_LOG_FD 2>&1 &&
          HIP_ARCHITECTURES="${HIP_ARCHITECTURES:+$HIP_ARCHITECTURES }$rsbg_name"
      done
      rm -f conftest.cpp conftest.o
      : "${HIP_ARCHITECTURES:=gfx90a}"])
   for rsbg_name in $HIP_ARCHITECTURES; do
     HIP_TARGETS="$HIP_TARGETS --offload-arch=$rsbg_name"
   done
   AC_SUBST([HIP_TARGETS])])

# Each gets machine code; the first is also kept as PTX, which later GPUs compile for themselves.
AC_DEFUN([RSBG_CUDA_ARCHITECTURES],
  [AS_IF([test -z "$CUDA_ARCHITECTURES"],
     [CUDA_ARCHITECTURES=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
                           sed -n 's/^\(@<:@0-9@:>@*\)\.\(@<:@0-9@:>@\)$/\1\2/p' | sort -nu | xargs)
      : "${CUDA_ARCHITECTURES:=80}"])
   CUDA_OLDEST=$(printf '%s\n' $CUDA_ARCHITECTURES | sort -n | sed 1q)
   CUDA_TARGETS="-gencode=arch=compute_$CUDA_OLDEST,code=compute_$CUDA_OLDEST"
   for rsbg_name in $CUDA_ARCHITECTURES; do
     CUDA_TARGETS="$CUDA_TARGETS -gencode=arch=compute_$rsbg_name,code=sm_$rsbg_name"
   done
   AC_SUBST([CUDA_OLDEST])
   AC_SUBST([CUDA_TARGETS])])

AC_DEFUN([RSBG_FIND_HIP],
  [rsbg_hip_flags=-D__HIP_PLATFORM_AMD__
   AS_IF([echo | $CC -Werror -fdouble-square-bracket-attributes -E - >/dev/null 2>&1],
         [rsbg_hip_flags="$rsbg_hip_flags -fdouble-square-bracket-attributes"])
   RSBG_GPU_STACK([HIP], [hipcc], [${ROCM_PATH:-/opt/rocm}/bin$PATH_SEPARATOR$PATH],
     [-lrocsparse -lamdhip64], [rocsparse/rocsparse.h], [rocsparse_create_handle], [$rsbg_hip_flags])
   rsbg_hip=$rsbg_found
   AS_IF([test "$rsbg_found" = yes],
     [RSBG_HIP_ARCHITECTURES
      have_hip=yes rsbg_hip="yes, with our kernels for $HIP_ARCHITECTURES"])])

AC_DEFUN([RSBG_FIND_CUDA],
  [RSBG_GPU_STACK([CUDA], [nvcc], [${CUDA_PATH:-/usr/local/cuda}/bin$PATH_SEPARATOR$PATH],
     [-lcusparse -lcudart], [cusparse.h], [cusparseCreate])
   rsbg_cuda=$rsbg_found
   AS_IF([test "$rsbg_found" = yes],
     [RSBG_GPU_LINK([CUDA], [cusparse.h], [return (int)cusparseSpMV_preprocess(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);],
        [have_cuda=yes], [rsbg_cuda="no: CUDA is older than 12.4"])])
   AS_IF([test "$have_cuda" = yes],
     [RSBG_GPU_LINK([CUDA], [cusparse.h], [return CUSPARSE_SPMV_BSR_ALG1;],
        [CUDA_CPPFLAGS="$CUDA_CPPFLAGS -DHAVE_CUSPARSE_SPMV_BSR=1"])
      RSBG_CUDA_ARCHITECTURES
      rsbg_cuda="yes, with our kernels for $CUDA_ARCHITECTURES"])])

# RSBG_GPU_MODULES
# Declares --with-hip and --with-cuda, and the conditionals HAVE_HIP and HAVE_CUDA.
AC_DEFUN([RSBG_GPU_MODULES],
  [AC_ARG_VAR([HIPCC], [the HIP compiler])
   AC_ARG_VAR([HIP_ARCHITECTURES], [AMD GPUs to build for, such as "gfx90a gfx942"; "none" leaves only rocSPARSE])
   AC_ARG_VAR([NVCC], [the CUDA compiler])
   AC_ARG_VAR([CUDA_ARCHITECTURES], [NVIDIA GPUs to build for, such as "80 90"])
   AC_ARG_VAR([GPU_LAUNCHER], [a command to put before hipcc and nvcc, such as ccache])
   rsbg_hip=no rsbg_cuda=no
   RSBG_OPTIONAL([hip], [build the module for AMD GPUs],
                 [librocsparse-dev, with libamdhip64-dev and hipcc], [RSBG_FIND_HIP])
   RSBG_OPTIONAL([cuda], [build the module for NVIDIA GPUs],
                 [nvidia-cuda-toolkit, 12.4 or newer], [RSBG_FIND_CUDA])
   AM_CONDITIONAL([HAVE_HIP_KERNELS], [test "$HIP_ARCHITECTURES" != none])
   RSBG_SUMMARY([HIP module], [$rsbg_hip])
   RSBG_SUMMARY([CUDA module], [$rsbg_cuda])])
