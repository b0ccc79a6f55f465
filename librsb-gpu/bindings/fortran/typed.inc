! The calls that take values, included once for each SCALAR. Their generic names add up.
! As in BLAS, vectors are assumed to be long enough.

module TYPED_MODULE
    use rsb_gpu_c
    use rsb_gpu_objects
    implicit none
    private

    public :: rsbg_matrix_from_arrays, rsbg_matrix_set_values, rsbg_matrix_scale, &
        rsbg_matrix_diagonal, rsbg_matrix_export, rsbg_spmv, rsbg_spmm, rsbg_spmv_device, &
        rsbg_spsv, rsbg_spsm

    interface rsbg_matrix_from_arrays
        module procedure from_arrays_32, from_arrays_64
    end interface
    interface rsbg_matrix_set_values
        module procedure set_values
    end interface
    interface rsbg_matrix_scale
        module procedure scale_sides
    end interface
    interface rsbg_matrix_diagonal
        module procedure diagonal
    end interface
    interface rsbg_matrix_export
        module procedure export
    end interface
    interface rsbg_spmv
        module procedure spmv
    end interface
    interface rsbg_spmm
        module procedure spmm
    end interface
    interface rsbg_spmv_device
        module procedure spmv_device
    end interface
    interface rsbg_spsv
        module procedure spsv
    end interface
    interface rsbg_spsm
        module procedure spsm
    end interface

contains

    logical function has_type(code, error)
        integer(c_int), intent(in) :: code
        type(rsbg_error), intent(inout) :: error
        has_type = accepts(code >= 0, 'the object has not been created', error)
        if (has_type) has_type = accepts(code == TYPE_CODE, &
                                         'the values are not of the type of the matrix', error)
    end function

    subroutine from_addresses(matrix, layout, rows, cols, entries, row_indices, col_indices, &
                              values, flags, options, error)
        type(rsbg_matrix), intent(out) :: matrix
        integer, intent(in) :: layout, rows, cols, flags
        integer(c_int64_t), intent(in) :: entries
        type(c_ptr), intent(in) :: row_indices, col_indices, values, options
        type(rsbg_error), intent(inout) :: error
        error%status = c_matrix_from_arrays(matrix%handle, layout, TYPE_CODE, &
            int(rows, c_int64_t), int(cols, c_int64_t), entries, row_indices, col_indices, values, &
            ior(flags, ONE_BASED), options, error)
        if (error%status == RSBG_OK) matrix%code = TYPE_CODE
    end subroutine

    subroutine from_arrays_32(matrix, layout, rows, cols, entries, row_indices, col_indices, &
                              values, error, flags, options)
        type(rsbg_matrix), intent(out) :: matrix
        integer, intent(in) :: layout, rows, cols
        integer(c_int32_t), intent(in), target :: entries, row_indices(*), col_indices(*)
        SCALAR, intent(in), target :: values(*)
        type(rsbg_error), intent(inout) :: error
        integer, intent(in), optional :: flags
        type(rsbg_options), intent(in), optional :: options
        call from_addresses(matrix, layout, rows, cols, int(entries, c_int64_t), &
            c_loc(row_indices), c_loc(col_indices), c_loc(values), flags_or_none(flags), &
            options_handle(options), error)
    end subroutine

    subroutine from_arrays_64(matrix, layout, rows, cols, entries, row_indices, col_indices, &
                              values, error, flags, options)
        type(rsbg_matrix), intent(out) :: matrix
        integer, intent(in) :: layout, rows, cols
        integer(c_int64_t), intent(in), target :: entries, row_indices(*), col_indices(*)
        SCALAR, intent(in), target :: values(*)
        type(rsbg_error), intent(inout) :: error
        integer, intent(in), optional :: flags
        type(rsbg_options), intent(in), optional :: options
        call from_addresses(matrix, layout, rows, cols, entries, c_loc(row_indices), &
            c_loc(col_indices), c_loc(values), ior(flags_or_none(flags), INDEX_64), &
            options_handle(options), error)
    end subroutine

    subroutine set_values(matrix, values, error)
        type(rsbg_matrix), intent(inout) :: matrix
        SCALAR, intent(in), target :: values(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(matrix%code, error)) return
        error%status = c_matrix_set_values(matrix%handle, c_loc(values), error)
    end subroutine

    subroutine scale_sides(matrix, left, right, error)
        type(rsbg_matrix), intent(inout) :: matrix
        SCALAR, intent(in), target :: left(*), right(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(matrix%code, error)) return
        error%status = c_matrix_scale(matrix%handle, c_loc(left), c_loc(right), error)
    end subroutine

    subroutine diagonal(matrix, values, error)
        type(rsbg_matrix), intent(in) :: matrix
        SCALAR, intent(out), target :: values(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(matrix%code, error)) return
        error%status = c_matrix_diagonal(matrix%handle, c_loc(values), error)
    end subroutine

    subroutine export(matrix, row_start, columns, values, error)
        type(rsbg_matrix), intent(in) :: matrix
        integer(c_int32_t), intent(out), target :: row_start(*), columns(*)
        SCALAR, intent(out), target :: values(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(matrix%code, error)) return
        error%status = c_matrix_export(matrix%handle, c_loc(row_start), c_loc(columns), &
                                       c_loc(values), ONE_BASED, error)
    end subroutine

    subroutine spmv(plan, op, alpha, x, beta, y, error)
        type(rsbg_plan), intent(in) :: plan
        integer, intent(in) :: op
        SCALAR, intent(in), target :: alpha, x(*), beta
        SCALAR, intent(inout), target :: y(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(plan%code, error)) return
        error%status = c_spmv(plan%handle, op, c_loc(alpha), c_loc(x), c_loc(beta), c_loc(y), error)
    end subroutine

    subroutine spmm(plan, op, vectors, alpha, x, ldx, beta, y, ldy, error)
        type(rsbg_plan), intent(in) :: plan
        integer, intent(in) :: op, vectors, ldx, ldy
        SCALAR, intent(in), target :: alpha, x(ldx, *), beta
        SCALAR, intent(inout), target :: y(ldy, *)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(plan%code, error)) return
        error%status = c_spmm(plan%handle, op, COL_MAJOR, int(vectors, c_int64_t), c_loc(alpha), &
            c_loc(x), int(ldx, c_int64_t), c_loc(beta), c_loc(y), int(ldy, c_int64_t), error)
    end subroutine

    subroutine spmv_device(plan, op, alpha, x, beta, y, stream, error)
        type(rsbg_plan), intent(in) :: plan
        integer, intent(in) :: op
        SCALAR, intent(in), target :: alpha, beta
        type(c_ptr), intent(in) :: x, y, stream
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(plan%code, error)) return
        error%status = c_spmv_device(plan%handle, op, c_loc(alpha), x, c_loc(beta), y, stream, error)
    end subroutine

    ! Fortran forbids one array as two arguments, so both solves work in place: x holds b on entry.
    subroutine spsv(triangle, op, x, error)
        type(rsbg_triangle), intent(in) :: triangle
        integer, intent(in) :: op
        SCALAR, intent(inout), target :: x(*)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(triangle%code, error)) return
        error%status = c_spsv(triangle%handle, op, c_loc(x), c_loc(x), error)
    end subroutine

    subroutine spsm(triangle, op, vectors, x, ldx, error)
        type(rsbg_triangle), intent(in) :: triangle
        integer, intent(in) :: op, vectors, ldx
        SCALAR, intent(inout), target :: x(ldx, *)
        type(rsbg_error), intent(inout) :: error
        if (.not. has_type(triangle%code, error)) return
        error%status = c_spsm(triangle%handle, op, COL_MAJOR, int(vectors, c_int64_t), c_loc(x), &
                              int(ldx, c_int64_t), c_loc(x), int(ldx, c_int64_t), error)
    end subroutine
end module

#undef TYPED_MODULE
#undef SCALAR
#undef TYPE_CODE
