! Every call of the module, on the matrix | 2 0 1 |
!                                         | 3 4 0 |
!                                         | 0 5 8 |
program fortran
    use, intrinsic :: iso_c_binding, only: c_int64_t, c_null_ptr
    use rsb_gpu
    implicit none
    integer, parameter :: dp = kind(1d0), start(4) = [1, 3, 5, 7], columns(6) = [1, 3, 1, 2, 2, 3]
    real(dp), parameter :: values(6) = [2, 1, 3, 4, 5, 8], x(3) = [1, 2, 3]
    type(rsbg_matrix) :: matrix
    type(rsbg_plan) :: plan
    type(rsbg_error) :: error

    call rsbg_matrix_from_arrays(matrix, RSBG_CSR, 3, 3, 6, start, columns, values, error)
    call rsbg_plan_create(plan, matrix, error)
    call products()
    call solves()
    call predictions()
    call mistakes()
    call changes()
    call other_types()
    call rsbg_free(plan)
    call rsbg_free(matrix)
    call rsbg_free(matrix)

contains

    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (condition) return
        print '(4a)', 'failed: ', what, ' ', rsbg_message(error)
        stop 1
    end subroutine

    subroutine expect_values(actual, wanted, what)
        real(dp), intent(in) :: actual(:)
        integer, intent(in) :: wanted(:)
        character(*), intent(in) :: what
        call expect(error%status == RSBG_OK .and. all(abs(actual - wanted) < 1e-12_dp), what)
    end subroutine

    subroutine products()
        real(dp) :: y(3), spaced(6), many(4, 2)
        y = 1
        call rsbg_spmv(plan, RSBG_NO_TRANS, 2.0_dp, x, 1.0_dp, y, error)
        call expect_values(y, [11, 23, 69], 'spmv')
        spaced = 0
        call rsbg_spmv(plan, RSBG_TRANS, 1.0_dp, x, 0.0_dp, spaced(::2), error)
        call expect_values(spaced, [8, 0, 23, 0, 25, 0], 'spmv into a section')
        many = 0
        call rsbg_spmm(plan, RSBG_NO_TRANS, 2, 1.0_dp, reshape([x, -x], [3, 2]), 3, 0.0_dp, &
                       many, 4, error)
        call expect_values(reshape(many, [8]), [5, 11, 34, 0, -5, -11, -34, 0], 'spmm')
    end subroutine

    subroutine solves()
        type(rsbg_triangle) :: triangle
        real(dp) :: b(3), many(3, 2)
        call rsbg_triangle_create(triangle, matrix, error)
        b = [2, 11, 34]
        call rsbg_spsv(triangle, RSBG_NO_TRANS, b, error)
        call expect_values(b, [1, 2, 3], 'spsv')
        call rsbg_free(triangle)
        call rsbg_triangle_create(triangle, matrix, error, RSBG_UPPER + RSBG_UNIT_DIAGONAL)
        call rsbg_triangle_update(triangle, matrix, error)
        many = reshape([4, 2, 3, 1, 0, 1], [3, 2])
        call rsbg_spsm(triangle, RSBG_NO_TRANS, 2, many, 3, error)
        call expect_values(reshape(many, [6]), [1, 2, 3, 0, 0, 1], 'spsm')
        call rsbg_free(triangle)
    end subroutine

    subroutine predictions()
        type(rsbg_options) :: options
        type(rsbg_profile) :: profile
        type(rsbg_record) :: ranking, candidates
        call rsbg_options_create(options, error)
        call rsbg_options_set(options, 'r   ', '2   ', error)
        call rsbg_profile_load(profile, error)
        call rsbg_profile_save(profile, error, 'fortran.profile')
        call rsbg_free(profile)
        call rsbg_profile_load(profile, error, 'fortran.profile')
        call expect(error%status == RSBG_OK, 'a saved profile loads')
        call rsbg_predict(ranking, matrix, error, profile, options)
        candidates = rsbg_record_get(ranking, 'candidates')
        call expect(rsbg_record_count(candidates) >= 8, 'candidates')
        call expect_values([rsbg_record_number(rsbg_record_at(candidates, 1), 'r')], [2], 'a pin')
        call expect(rsbg_record_text(ranking, 'type') == 'double', 'a text')
        call rsbg_free(ranking)
        call rsbg_triangle_predict(ranking, matrix, error, RSBG_UPPER, profile)
        call expect(rsbg_record_number(ranking, 'seconds') > 0, 'the time of a solve')
        call rsbg_free(ranking)
        call rsbg_free(profile)
        call rsbg_free(options)
    end subroutine

    subroutine mistakes()
        type(rsbg_matrix) :: absent
        real :: y(3)
        y = 0
        call rsbg_spmv(plan, RSBG_NO_TRANS, 1.0, real(x), 0.0, y, error)
        call expect(index(rsbg_message(error), 'type') > 0, 'a wrong type is named')
        call rsbg_spmv_device(plan, RSBG_NO_TRANS, 1.0_dp, c_null_ptr, 0.0_dp, c_null_ptr, &
                              c_null_ptr, error)
        call expect(error%status /= RSBG_OK, 'a plan on the CPU takes no device vectors')
        call rsbg_matrix_read(absent, 'absent.mtx', error)
        call expect(error%status == RSBG_ERROR_IO, 'a missing file')
        call expect(index(rsbg_message(error), 'absent.mtx') > 0, 'a missing file is named')
    end subroutine

    subroutine changes()
        type(rsbg_matrix) :: copy
        integer :: out_start(4), out_columns(6)
        real(dp) :: y(3), out_values(6), norm
        call rsbg_matrix_set_values(matrix, 2 * values, error)
        call rsbg_matrix_scale(matrix, x, [1.0_dp, 1.0_dp, -1.0_dp], error)
        call rsbg_plan_update(plan, matrix, error)
        call rsbg_spmv(plan, RSBG_NO_TRANS, 1.0_dp, x, 0.0_dp, y, error)
        call expect_values(y, [-2, 44, -84], 'new values')
        call rsbg_matrix_diagonal(matrix, y, error)
        call rsbg_matrix_norm(matrix, RSBG_NORM_INFINITY, norm, error)
        call expect_values([y, norm], [4, 16, -48, 78], 'diagonal and norm')
        call rsbg_matrix_ordering(matrix, out_columns, error)
        call expect_values(real([sum(out_columns(:3)), product(out_columns(:3))], dp), [6, 6], &
                           'an ordering')
        call rsbg_matrix_write(matrix, 'fortran.mtx', error)
        call rsbg_matrix_read(copy, 'fortran.mtx', error)
        call rsbg_matrix_export(copy, out_start, out_columns, out_values, error)
        call expect_values(out_values, [4, -2, 12, 16, 30, -48], 'write, read and export')
        call expect(all(out_start == start) .and. all(out_columns == columns), 'the pattern')
        call expect(rsbg_matrix_rows(copy) + rsbg_matrix_cols(copy) == rsbg_matrix_entries(copy), &
                    'the sizes')
        call rsbg_free(copy)
    end subroutine

    ! Read as CSC, the same arrays are the transpose.
    subroutine other_types()
        type(rsbg_matrix) :: wide
        type(rsbg_plan) :: wide_plan
        complex :: y(3)
        call rsbg_matrix_from_arrays(wide, RSBG_CSC, 3, 3, 6_c_int64_t, int(columns, c_int64_t), &
                                     int(start, c_int64_t), cmplx(0.0, real(values)), error)
        call rsbg_plan_create(wide_plan, wide, error)
        y = 0
        call rsbg_spmv(wide_plan, RSBG_CONJ_TRANS, (1.0, 0.0), cmplx(real(x)), (0.0, 0.0), y, error)
        call expect_values(real([real(y), aimag(y)], dp), [0, 0, 0, -5, -11, -34], 'complex')
        call rsbg_free(wide_plan)
        call rsbg_free(wide)
    end subroutine
end program
