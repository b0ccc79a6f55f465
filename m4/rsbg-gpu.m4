# RSBG_GPU_STACK(PREFIX, COMPILER, FOLDERS, LIBRARIES, HEADER, FUNCTION, [CPPFLAGS])
# Looks for a vendor's compiler on the path and in FOLDERS, and for its sparse library beside it.
# Sets PREFIX_CPPFLAGS and PREFIX_LIBS, or why_not_prefix.
AC_DEFUN([RSBG_GPU_STACK],
  [AC_PATH_PROG(m4_toupper([$2]), [$2], [], [$3])
   why_not_[]m4_tolower([$1])="there is no $2"
   AS_IF([test -n "$m4_toupper([$2])"],
     [rsbg_root=$(dirname "$(dirname "$m4_toupper([$2])")")
      for rsbg_folder in "$rsbg_root"/targets/*-linux; do # where conda keeps CUDA
        test -f "$rsbg_root/include/$5" || test ! -d "$rsbg_folder" || rsbg_root=$rsbg_folder
      done
      $1_CPPFLAGS="$7" $1_LIBS="$4"
      AS_IF([test "$rsbg_root" != /usr && test "$rsbg_root" != /],
        [$1_CPPFLAGS="$$1_CPPFLAGS -isystem $rsbg_root/include"
         for rsbg_folder in "$rsbg_root/lib64" "$rsbg_root/lib"; do
           test -d "$rsbg_folder" &&
             $1_LIBS="-L$rsbg_folder -Wl,-rpath,$rsbg_folder $$1_LIBS" && break
         done])
      RSBG_GPU_LINK([$1], [$5], [return (int)$6(0);], [why_not_[]m4_tolower([$1])=],
                    [why_not_[]m4_tolower([$1])="no program links with $5: see config.log"])])
   AC_SUBST([$1_CPPFLAGS])
   AC_SUBST([$1_LIBS])])

# RSBG_GPU_LINK(PREFIX, HEADER, BODY, IF-IT-LINKS, [IF-NOT])
AC_DEFUN([RSBG_GPU_LINK],
  [rsbg_cppflags=$CPPFLAGS rsbg_libs=$LIBS
   CPPFLAGS="$CPPFLAGS $$1_CPPFLAGS" LIBS="$$1_LIBS $LIBS"
   AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@define ROCSPARSE_LEVEL1_H
@%:@include <$2>], [$3])], [$4], [$5])
   CPPFLAGS=$rsbg_cppflags LIBS=$rsbg_libs])

# RSBG_ARCHITECTURES(VARIABLE, PRESENT, USUAL, COMPILE)
# Keeps those that were asked for or, failing that, those present that the compiler knows, or USUAL.
# COMPILE builds conftest.cu for $rsbg_name.
AC_DEFUN([RSBG_ARCHITECTURES],
  [rsbg_asked=$(echo "$$1" | tr ',;' '  ') $1=
   printf '%s\n' '@%:@ifdef __HIP__' '@%:@include <hip/hip_runtime.h>' '@%:@endif' \
     '__global__ void kernel() {}' >conftest.cu
   for rsbg_name in ${rsbg_asked:-$($2)}; do
     AS_IF([$4 -c conftest.cu >conftest.err 2>&1], [$1="${$1:+$$1 }$rsbg_name"],
       [rsbg_refusal="our kernels cannot be built for $rsbg_name: $(sed 1q conftest.err)"
        AS_IF([test -n "$rsbg_asked"], [AC_MSG_ERROR([$rsbg_refusal])], [AC_MSG_WARN([$rsbg_refusal])])])
   done
   rm -f conftest.cu conftest.o conftest.err
   : "${$1:=$3}"])

# The module compares these names with a GPU's, which a generic target's never is.
AC_DEFUN([RSBG_HIP_ARCHITECTURES],
  [rsbg_amd_gpus() { (PATH=$rsbg_root/bin:$PATH; rocm_agent_enumerator) 2>/dev/null | sort -u | grep -v gfx000; }
   AS_CASE([$HIP_ARCHITECTURES],
     [none], [],
     [*generic* | *native*], [AC_MSG_ERROR([HIP_ARCHITECTURES must name processors, such as gfx1100])],
     [RSBG_ARCHITECTURES([HIP_ARCHITECTURES], [rsbg_amd_gpus], [gfx90a],
                         [$HIPCC $HIPFLAGS -x hip --offload-arch="$rsbg_name"])])
   for rsbg_name in $HIP_ARCHITECTURES; do
     HIP_TARGETS="$HIP_TARGETS --offload-arch=$rsbg_name"
   done
   AC_SUBST([HIP_TARGETS])])

# Each gets machine code; the first is also kept as PTX, which later GPUs compile for themselves.
AC_DEFUN([RSBG_CUDA_ARCHITECTURES],
  [rsbg_nvidia_gpus() {
     nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
       sed -n 's/^\(@<:@0-9@:>@*\)\.\(@<:@0-9@:>@\)$/\1\2/p' | sort -nu
   }
   RSBG_ARCHITECTURES([CUDA_ARCHITECTURES], [rsbg_nvidia_gpus], [80], [$NVCC -arch="sm_$rsbg_name"])
   CUDA_OLDEST=$(printf '%s\n' $CUDA_ARCHITECTURES | sort -n | sed 1q)
   CUDA_TARGETS="-gencode=arch=compute_$CUDA_OLDEST,code=compute_$CUDA_OLDEST"
   for rsbg_name in $CUDA_ARCHITECTURES; do
     CUDA_TARGETS="$CUDA_TARGETS -gencode=arch=compute_$rsbg_name,code=sm_$rsbg_name"
   done
   AC_SUBST([CUDA_OLDEST])
   AC_SUBST([CUDA_TARGETS])])

# RSBG_ROCSPARSE_HAS(NAME, IDENTIFIER)
AC_DEFUN([RSBG_ROCSPARSE_HAS],
  [RSBG_GPU_LINK([HIP], [rocsparse/rocsparse.h], [(void)rocsparse_$2;],
     [rsbg_has_$1=1], [rsbg_has_$1=0])
   HIP_CPPFLAGS="$HIP_CPPFLAGS -DHAVE_ROCSPARSE_$1=$rsbg_has_$1"])

AC_DEFUN([RSBG_FIND_HIP],
  [rsbg_hip_flags=-D__HIP_PLATFORM_AMD__
   AS_IF([echo | $CC -Werror -fdouble-square-bracket-attributes -E - >/dev/null 2>&1],
         [rsbg_hip_flags="$rsbg_hip_flags -fdouble-square-bracket-attributes"])
   RSBG_GPU_STACK([HIP], [hipcc], [${ROCM_PATH:-/opt/rocm}/bin$PATH_SEPARATOR$PATH],
     [-lrocsparse -lamdhip64], [rocsparse/rocsparse.h], [rocsparse_create_handle], [$rsbg_hip_flags])
   AS_IF([test -z "$why_not_hip"],
     [have_hip=yes
      RSBG_ROCSPARSE_HAS([LRB], [spmv_alg_csr_lrb])
      RSBG_ROCSPARSE_HAS([NNZSPLIT], [spmv_alg_csr_nnzsplit])
      RSBG_ROCSPARSE_HAS([SELL], [spmv_alg_sell])
      RSBG_ROCSPARSE_HAS([V2], [v2_spmv])
      RSBG_HIP_ARCHITECTURES])])

AC_DEFUN([RSBG_FIND_CUDA],
  [RSBG_GPU_STACK([CUDA], [nvcc], [${CUDA_PATH:-/usr/local/cuda}/bin$PATH_SEPARATOR$PATH],
     [-lcusparse -lcudart], [cusparse.h], [cusparseCreate])
   AS_IF([test -z "$why_not_cuda"],
     [RSBG_GPU_LINK([CUDA], [cusparse.h], [return (int)cusparseSpMV_preprocess(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);],
        [have_cuda=yes], [why_not_cuda="CUDA is older than 12.4"])])
   AS_IF([test "$have_cuda" = yes],
     [RSBG_GPU_LINK([CUDA], [cusparse.h], [return CUSPARSE_SPMV_BSR_ALG1;],
        [CUDA_CPPFLAGS="$CUDA_CPPFLAGS -DHAVE_CUSPARSE_SPMV_BSR=1"])
      RSBG_CUDA_ARCHITECTURES])])

# RSBG_GPU_MODULES
# Declares --with-hip and --with-cuda, and the conditionals HAVE_HIP and HAVE_CUDA.
AC_DEFUN([RSBG_GPU_MODULES],
  [AC_ARG_VAR([HIPCC], [the HIP compiler])
   AC_ARG_VAR([HIPFLAGS], [further flags for it])
   AC_ARG_VAR([HIP_ARCHITECTURES], [AMD GPUs to build for, such as "gfx90a:xnack- gfx942"; "none" leaves only rocSPARSE])
   AC_ARG_VAR([NVCC], [the CUDA compiler])
   AC_ARG_VAR([CUDA_ARCHITECTURES], [NVIDIA GPUs to build for, such as "80 90"])
   AC_ARG_VAR([GPU_LAUNCHER], [a command to put before hipcc and nvcc, such as ccache])
   RSBG_OPTIONAL([hip], [build the module for AMD GPUs],
                 [librocsparse-dev, with libamdhip64-dev and hipcc], [RSBG_FIND_HIP])
   RSBG_OPTIONAL([cuda], [build the module for NVIDIA GPUs],
                 [nvidia-cuda-toolkit, 12.4 or newer], [RSBG_FIND_CUDA])
   AM_CONDITIONAL([HAVE_HIP_KERNELS], [test "$HIP_ARCHITECTURES" != none])
   AM_CONDITIONAL([HAVE_ROCSPARSE_LRB], [test "$rsbg_has_LRB" = 1])
   test "$have_hip" = no || found_hip="yes, with our kernels for $HIP_ARCHITECTURES"
   test "$have_cuda" = no || found_cuda="yes, with our kernels for $CUDA_ARCHITECTURES"
   RSBG_SUMMARY([HIP module], [$found_hip])
   RSBG_SUMMARY([CUDA module], [$found_cuda])])
