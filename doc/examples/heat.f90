! Heat spreading along a rod with cold ends, by explicit steps: u = A u.
!
!     gfortran heat.f90 $(pkg-config --cflags --libs rsb-gpu-fortran)
program heat
    use rsb_gpu
    implicit none
    integer, parameter :: dp = kind(1d0), n = 99, steps = 1000
    real(dp), parameter :: rate = 0.25_dp, angle = acos(-1.0_dp) / (n + 1)
    type(rsbg_matrix) :: matrix
    type(rsbg_profile) :: profile
    type(rsbg_plan) :: plan
    type(rsbg_record) :: description
    type(rsbg_error) :: error
    real(dp) :: u(n), next(n), exact
    integer :: i

    ! The diagonal, and then what lies below it
    call rsbg_matrix_from_arrays(matrix, RSBG_COO, n, n, 2 * n - 1, &
        [(i, i = 1, n), (i, i = 2, n)], [(i, i = 1, n), (i - 1, i = 2, n)], &
        [(1 - 2 * rate, i = 1, n), (rate, i = 2, n)], error, flags=RSBG_SYMMETRIC)
    call check()
    call rsbg_profile_load(profile, error)
    call check()
    call rsbg_plan_create(plan, matrix, error, profile=profile)
    call check()
    call rsbg_plan_describe(description, plan, error)
    call check()
    print '(2a)', 'planned as ', rsbg_record_text(description, 'name')

    u = [(sin(i * angle), i = 1, n)]
    do i = 1, steps
        call rsbg_spmv(plan, RSBG_NO_TRANS, 1.0_dp, u, 0.0_dp, next, error)
        call check()
        u = next
    end do
    exact = (1 - 2 * rate * (1 - cos(angle)))**steps ! a sine keeps its shape
    print '(a, f8.6, a, f8.6)', 'the middle has cooled to ', maxval(u), ', and should to ', exact

    call rsbg_free(description)
    call rsbg_free(plan)
    call rsbg_free(profile)
    call rsbg_free(matrix)

contains

    subroutine check()
        if (error%status == RSBG_OK) return
        print '(a)', rsbg_message(error)
        stop 1
    end subroutine
end program
