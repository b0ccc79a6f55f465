! librsb-gpu for Fortran 2003: `use rsb_gpu`.
! SPDX-License-Identifier: LGPL-3.0-or-later
!
! Names are those of rsb-gpu.h. A call that can fail is a subroutine that sets error%status, to
! RSBG_OK or not; its optional arguments follow `error`. Indices start at 1.

#include "c_interface.inc"
#include "objects.inc"

#define TYPED_MODULE rsb_gpu_float
#define SCALAR real(c_float)
#define TYPE_CODE RSBG_FLOAT
#include "typed.inc"

#define TYPED_MODULE rsb_gpu_double
#define SCALAR real(c_double)
#define TYPE_CODE RSBG_DOUBLE
#include "typed.inc"

#define TYPED_MODULE rsb_gpu_float_complex
#define SCALAR complex(c_float_complex)
#define TYPE_CODE RSBG_FLOAT_COMPLEX
#include "typed.inc"

#define TYPED_MODULE rsb_gpu_double_complex
#define SCALAR complex(c_double_complex)
#define TYPE_CODE RSBG_DOUBLE_COMPLEX
#include "typed.inc"

module rsb_gpu
    use rsb_gpu_constants
    use rsb_gpu_objects
    use rsb_gpu_float
    use rsb_gpu_double
    use rsb_gpu_float_complex
    use rsb_gpu_double_complex
    implicit none
    private :: options_handle, accepts, flags_or_none
end module
