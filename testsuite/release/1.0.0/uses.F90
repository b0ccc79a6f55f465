! Every name of the Fortran module of 1.0.0, for the compiler alone. With BY_NAME, arguments go by
! their keywords. SCALAR is the type of the values.

#ifdef BY_NAME
#define A(name) name=name
#else
#define A(name) name
#endif

module variables
    use, intrinsic :: iso_c_binding
    use rsb_gpu
    implicit none
    type(rsbg_error) :: error
    type(rsbg_options) :: options
    type(rsbg_profile) :: profile
    type(rsbg_record) :: record
    type(rsbg_matrix) :: matrix
    type(rsbg_plan) :: plan
    type(rsbg_triangle) :: triangle
    character(8) :: key, text, path
    integer :: which, flags, place, layout, rows, cols, op, vectors, ldx, ldy
    real(c_double) :: norm
    SCALAR :: alpha, beta, values(1), left(1), right(1)

    ! There is no kind -1, so these compile only while the constants and the sizes stay.
    integer(merge(c_int, -1, all([RSBG_OK, RSBG_ERROR_ARGUMENT, RSBG_ERROR_MEMORY, RSBG_ERROR_IO, &
        RSBG_ERROR_FORMAT, RSBG_ERROR_LIMIT, RSBG_ERROR_UNAVAILABLE, RSBG_ERROR_DEVICE, &
        RSBG_ERROR_NUMERIC, RSBG_ERROR_CANCELLED] == [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]))) :: statuses
    integer(merge(c_int, -1, all([RSBG_FLOAT, RSBG_DOUBLE, RSBG_FLOAT_COMPLEX, &
        RSBG_DOUBLE_COMPLEX] == [0, 1, 2, 3]))) :: types
    integer(merge(c_int, -1, all([RSBG_COO, RSBG_CSR, RSBG_CSC, RSBG_NO_TRANS, RSBG_TRANS, &
        RSBG_CONJ_TRANS, RSBG_NORM_ONE, RSBG_NORM_INFINITY, RSBG_NORM_FROBENIUS] &
        == [0, 1, 2, 0, 1, 2, 0, 1, 2]))) :: choices
    integer(merge(c_int, -1, all([RSBG_SYMMETRIC, RSBG_HERMITIAN, RSBG_SKEW, RSBG_UPPER, &
        RSBG_UNIT_DIAGONAL] == [2, 4, 8, 32, 64]))) :: bits
    integer(merge(c_int, -1, storage_size(error) == 8 * 516 .and. &
        all([storage_size(options), storage_size(profile), storage_size(record), &
        storage_size(matrix), storage_size(plan), storage_size(triangle)] &
        == [1, 1, 1, 2, 2, 2] * storage_size(c_null_ptr)))) :: sizes
end module

subroutine objects
    use variables
    implicit none
    call rsbg_options_create(A(options), A(error))
    call rsbg_options_set(A(options), A(key), A(text), A(error))
    call rsbg_matrix_read(A(matrix), A(path), A(error), A(options))
    call rsbg_matrix_write(A(matrix), A(path), A(error))
    call rsbg_matrix_norm(A(matrix), A(which), A(norm), A(error))
    call rsbg_profile_load(A(profile), A(error), A(path))
    call rsbg_profile_save(A(profile), A(error), A(path))
    call rsbg_profile_train(A(profile), A(error), A(options))
    call rsbg_predict(A(record), A(matrix), A(error), A(profile), A(options))
    call rsbg_plan_create(A(plan), A(matrix), A(error), A(profile), A(options))
    call rsbg_plan_update(A(plan), A(matrix), A(error))
    call rsbg_plan_describe(A(record), A(plan), A(error))
    call rsbg_triangle_create(A(triangle), A(matrix), A(error), A(flags), A(options))
    call rsbg_triangle_predict(A(record), A(matrix), A(error), A(flags), A(profile), &
        A(options))
    call rsbg_triangle_update(A(triangle), A(matrix), A(error))
    call rsbg_free(A(options))
    call rsbg_free(A(profile))
    call rsbg_free(A(record))
    call rsbg_free(A(matrix))
    call rsbg_free(A(plan))
    call rsbg_free(A(triangle))
end subroutine

subroutine objects_without_optional_arguments
    use variables
    implicit none
    call rsbg_matrix_read(A(matrix), A(path), A(error))
    call rsbg_profile_load(A(profile), A(error))
    call rsbg_profile_save(A(profile), A(error))
    call rsbg_profile_train(A(profile), A(error))
    call rsbg_predict(A(record), A(matrix), A(error))
    call rsbg_plan_create(A(plan), A(matrix), A(error))
    call rsbg_triangle_create(A(triangle), A(matrix), A(error))
    call rsbg_triangle_predict(A(record), A(matrix), A(error))
end subroutine

subroutine functions_and_components
    use variables
    implicit none
    type(c_ptr) :: handles(6)
    text = rsbg_message(A(error)) // rsbg_record_text(A(record), A(key)) // error%message(1)
    rows = rsbg_matrix_rows(A(matrix)) + rsbg_matrix_cols(A(matrix)) + rsbg_record_count(A(record))
    norm = rsbg_matrix_entries(A(matrix)) + rsbg_record_number(A(record), A(key))
    record = rsbg_record_at(A(record), A(place))
    record = rsbg_record_get(A(record), A(key))
    handles = [options%handle, profile%handle, record%handle, matrix%handle, plan%handle, &
        triangle%handle]
    which = error%status + matrix%code + plan%code + triangle%code
end subroutine

subroutine narrow_indices(entries, row_indices, col_indices, row_start, columns)
    use variables
    implicit none
    integer(c_int32_t) :: entries, row_indices(1), col_indices(1), row_start(1), columns(1)
    call rsbg_matrix_from_arrays(A(matrix), A(layout), A(rows), A(cols), A(entries), &
        A(row_indices), A(col_indices), A(values), A(error), A(flags), A(options))
    call rsbg_matrix_from_arrays(A(matrix), A(layout), A(rows), A(cols), A(entries), &
        A(row_indices), A(col_indices), A(values), A(error))
    call rsbg_matrix_export(A(matrix), A(row_start), A(columns), A(values), A(error))
end subroutine

subroutine wide_indices(entries, row_indices, col_indices)
    use variables
    implicit none
    integer(c_int64_t) :: entries, row_indices(1), col_indices(1)
    call rsbg_matrix_from_arrays(A(matrix), A(layout), A(rows), A(cols), A(entries), &
        A(row_indices), A(col_indices), A(values), A(error), A(flags), A(options))
    call rsbg_matrix_from_arrays(A(matrix), A(layout), A(rows), A(cols), A(entries), &
        A(row_indices), A(col_indices), A(values), A(error))
end subroutine

subroutine one_vector(x, y)
    use variables
    implicit none
    SCALAR :: x(1), y(1)
    call rsbg_matrix_set_values(A(matrix), A(values), A(error))
    call rsbg_matrix_scale(A(matrix), A(left), A(right), A(error))
    call rsbg_matrix_diagonal(A(matrix), A(values), A(error))
    call rsbg_spmv(A(plan), A(op), A(alpha), A(x), A(beta), A(y), A(error))
    call rsbg_spsv(A(triangle), A(op), A(x), A(error))
end subroutine

subroutine many_vectors(x, y)
    use variables
    implicit none
    SCALAR :: x(1, 1), y(1, 1)
    call rsbg_spmm(A(plan), A(op), A(vectors), A(alpha), A(x), A(ldx), A(beta), A(y), &
        A(ldy), A(error))
    call rsbg_spsm(A(triangle), A(op), A(vectors), A(x), A(ldx), A(error))
end subroutine

subroutine vectors_on_a_gpu(x, y, stream)
    use variables
    implicit none
    type(c_ptr) :: x, y, stream
    call rsbg_spmv_device(A(plan), A(op), A(alpha), A(x), A(beta), A(y), A(stream), &
        A(error))
end subroutine
