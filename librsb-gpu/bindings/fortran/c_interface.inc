! The constants and the functions of rsb-gpu.h, as C sees them.

module rsb_gpu_constants
    use, intrinsic :: iso_c_binding, only: c_char, c_int
    implicit none
    private :: c_char, c_int

    enum, bind(c)
        enumerator :: RSBG_OK = 0, RSBG_ERROR_ARGUMENT, RSBG_ERROR_MEMORY, RSBG_ERROR_IO, &
            RSBG_ERROR_FORMAT, RSBG_ERROR_LIMIT, RSBG_ERROR_UNAVAILABLE, RSBG_ERROR_DEVICE, &
            RSBG_ERROR_NUMERIC, RSBG_ERROR_CANCELLED
        enumerator :: RSBG_FLOAT = 0, RSBG_DOUBLE, RSBG_FLOAT_COMPLEX, RSBG_DOUBLE_COMPLEX
        enumerator :: RSBG_COO = 0, RSBG_CSR, RSBG_CSC
        enumerator :: RSBG_NO_TRANS = 0, RSBG_TRANS, RSBG_CONJ_TRANS
        enumerator :: RSBG_NORM_ONE = 0, RSBG_NORM_INFINITY, RSBG_NORM_FROBENIUS
        enumerator :: RSBG_SYMMETRIC = 2, RSBG_HERMITIAN = 4, RSBG_SKEW = 8, RSBG_UPPER = 32, &
            RSBG_UNIT_DIAGONAL = 64, RSBG_PLAIN_ONLY = 256
    end enum

    type, bind(c) :: rsbg_error
        integer(c_int) :: status = RSBG_OK
        character(kind=c_char) :: message(512) = achar(0)
    end type
end module

module rsb_gpu_c
    use, intrinsic :: iso_c_binding
    use rsb_gpu_constants
    implicit none

    integer(c_int), parameter :: ONE_BASED = 1, INDEX_64 = 16, COL_MAJOR = 0

    interface
        integer(c_int) function c_options_create(made, error) bind(c, name='rsbg_options_create')
            import
            type(c_ptr), intent(out) :: made
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_options_set(options, key, text, error) &
                bind(c, name='rsbg_options_set')
            import
            type(c_ptr), value :: options
            character(kind=c_char), intent(in) :: key(*), text(*)
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_read(made, path, options, error) &
                bind(c, name='rsbg_matrix_read')
            import
            type(c_ptr), intent(out) :: made
            character(kind=c_char), intent(in) :: path(*)
            type(c_ptr), value :: options
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_write(matrix, path, error) &
                bind(c, name='rsbg_matrix_write')
            import
            type(c_ptr), value :: matrix
            character(kind=c_char), intent(in) :: path(*)
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_from_arrays(made, layout, code, rows, cols, entries, &
                row_indices, col_indices, values, flags, options, error) &
                bind(c, name='rsbg_matrix_from_arrays')
            import
            type(c_ptr), intent(out) :: made
            integer(c_int), value :: layout, code, flags
            integer(c_int64_t), value :: rows, cols, entries
            type(c_ptr), value :: row_indices, col_indices, values, options
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_set_values(matrix, values, error) &
                bind(c, name='rsbg_matrix_set_values')
            import
            type(c_ptr), value :: matrix, values
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_scale(matrix, left, right, error) &
                bind(c, name='rsbg_matrix_scale')
            import
            type(c_ptr), value :: matrix, left, right
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_diagonal(matrix, diagonal, error) &
                bind(c, name='rsbg_matrix_diagonal')
            import
            type(c_ptr), value :: matrix, diagonal
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_norm(matrix, which, norm, error) &
                bind(c, name='rsbg_matrix_norm')
            import
            type(c_ptr), value :: matrix
            integer(c_int), value :: which
            real(c_double), intent(out) :: norm
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_export(matrix, row_start, columns, values, flags, error) &
                bind(c, name='rsbg_matrix_export')
            import
            type(c_ptr), value :: matrix, row_start, columns, values
            integer(c_int), value :: flags
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_ordering(matrix, order, flags, error) &
                bind(c, name='rsbg_matrix_ordering')
            import
            type(c_ptr), value :: matrix, order
            integer(c_int), value :: flags
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_profile_load(made, path, error) &
                bind(c, name='rsbg_profile_load')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: path
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_profile_save(profile, path, error) &
                bind(c, name='rsbg_profile_save')
            import
            type(c_ptr), value :: profile, path
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_profile_train(profile, options, error) &
                bind(c, name='rsbg_profile_train')
            import
            type(c_ptr), value :: profile, options
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_predict(made, matrix, profile, options, error) &
                bind(c, name='rsbg_predict')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: matrix, profile, options
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_plan_create(made, matrix, profile, options, error) &
                bind(c, name='rsbg_plan_create')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: matrix, profile, options
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_plan_update(plan, matrix, error) &
                bind(c, name='rsbg_plan_update')
            import
            type(c_ptr), value :: plan, matrix
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_plan_describe(made, plan, error) &
                bind(c, name='rsbg_plan_describe')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: plan
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_spmm(plan, op, order, vectors, alpha, x, ldx, beta, y, ldy, &
                error) bind(c, name='rsbg_spmm')
            import
            type(c_ptr), value :: plan, alpha, x, beta, y
            integer(c_int), value :: op, order
            integer(c_int64_t), value :: vectors, ldx, ldy
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_spmv(plan, op, alpha, x, beta, y, error) &
                bind(c, name='rsbg_spmv')
            import
            type(c_ptr), value :: plan, alpha, x, beta, y
            integer(c_int), value :: op
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_spmv_device(plan, op, alpha, x, beta, y, stream, error) &
                bind(c, name='rsbg_spmv_device')
            import
            type(c_ptr), value :: plan, alpha, x, beta, y, stream
            integer(c_int), value :: op
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_triangle_create(made, matrix, flags, options, error) &
                bind(c, name='rsbg_triangle_create')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: matrix, options
            integer(c_int), value :: flags
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_triangle_predict(made, matrix, flags, profile, options, error) &
                bind(c, name='rsbg_triangle_predict')
            import
            type(c_ptr), intent(out) :: made
            type(c_ptr), value :: matrix, profile, options
            integer(c_int), value :: flags
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_triangle_update(triangle, matrix, error) &
                bind(c, name='rsbg_triangle_update')
            import
            type(c_ptr), value :: triangle, matrix
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_spsv(triangle, op, b, x, error) bind(c, name='rsbg_spsv')
            import
            type(c_ptr), value :: triangle, b, x
            integer(c_int), value :: op
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_spsm(triangle, op, order, vectors, b, ldb, x, ldx, error) &
                bind(c, name='rsbg_spsm')
            import
            type(c_ptr), value :: triangle, b, x
            integer(c_int), value :: op, order
            integer(c_int64_t), value :: vectors, ldb, ldx
            type(rsbg_error), intent(inout) :: error
        end function
        integer(c_int) function c_matrix_type(matrix) bind(c, name='rsbg_matrix_type')
            import
            type(c_ptr), value :: matrix
        end function
        integer(c_int64_t) function c_matrix_rows(matrix) bind(c, name='rsbg_matrix_rows')
            import
            type(c_ptr), value :: matrix
        end function
        integer(c_int64_t) function c_matrix_cols(matrix) bind(c, name='rsbg_matrix_cols')
            import
            type(c_ptr), value :: matrix
        end function
        integer(c_int64_t) function c_matrix_entries(matrix) bind(c, name='rsbg_matrix_entries')
            import
            type(c_ptr), value :: matrix
        end function
        integer(c_int64_t) function c_record_count(record) bind(c, name='rsbg_record_count')
            import
            type(c_ptr), value :: record
        end function
        type(c_ptr) function c_record_at(record, place) bind(c, name='rsbg_record_at')
            import
            type(c_ptr), value :: record
            integer(c_int64_t), value :: place
        end function
        type(c_ptr) function c_record_get(record, key) bind(c, name='rsbg_record_get')
            import
            type(c_ptr), value :: record
            character(kind=c_char), intent(in) :: key(*)
        end function
        real(c_double) function c_record_number(record, key) bind(c, name='rsbg_record_number')
            import
            type(c_ptr), value :: record
            character(kind=c_char), intent(in) :: key(*)
        end function
        type(c_ptr) function c_record_text(record, key) bind(c, name='rsbg_record_text')
            import
            type(c_ptr), value :: record
            character(kind=c_char), intent(in) :: key(*)
        end function
        subroutine c_options_free(options) bind(c, name='rsbg_options_free')
            import
            type(c_ptr), value :: options
        end subroutine
        subroutine c_matrix_free(matrix) bind(c, name='rsbg_matrix_free')
            import
            type(c_ptr), value :: matrix
        end subroutine
        subroutine c_profile_free(profile) bind(c, name='rsbg_profile_free')
            import
            type(c_ptr), value :: profile
        end subroutine
        subroutine c_plan_free(plan) bind(c, name='rsbg_plan_free')
            import
            type(c_ptr), value :: plan
        end subroutine
        subroutine c_triangle_free(triangle) bind(c, name='rsbg_triangle_free')
            import
            type(c_ptr), value :: triangle
        end subroutine
        subroutine c_record_free(record) bind(c, name='rsbg_record_free')
            import
            type(c_ptr), value :: record
        end subroutine
        integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
            import
            type(c_ptr), value :: text
        end function
    end interface
end module
