! The objects, and what can be done with them whatever their type of value.

module rsb_gpu_objects
    use rsb_gpu_c
    implicit none
    private

    public :: rsbg_message, rsbg_free, rsbg_options_create, rsbg_options_set, rsbg_matrix_read, &
        rsbg_matrix_write, rsbg_matrix_rows, rsbg_matrix_cols, rsbg_matrix_entries, &
        rsbg_matrix_norm, rsbg_profile_load, rsbg_profile_save, rsbg_profile_train, rsbg_predict, &
        rsbg_plan_create, rsbg_plan_update, rsbg_plan_describe, rsbg_triangle_create, &
        rsbg_triangle_predict, rsbg_triangle_update, rsbg_record_count, rsbg_record_at, &
        rsbg_record_get, rsbg_record_number, rsbg_record_text, rsbg_matrix_ordering
    public :: options_handle, accepts, flags_or_none

    ! `handle` is the C pointer, and `code` the rsbg_type of the values.
    type, public :: rsbg_options
        type(c_ptr) :: handle = c_null_ptr
    end type
    type, public :: rsbg_profile
        type(c_ptr) :: handle = c_null_ptr
    end type
    type, public :: rsbg_record
        type(c_ptr) :: handle = c_null_ptr
    end type
    type, public :: rsbg_matrix
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int) :: code = -1
    end type
    type, public :: rsbg_plan
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int) :: code = -1
    end type
    type, public :: rsbg_triangle
        type(c_ptr) :: handle = c_null_ptr
        integer(c_int) :: code = -1
    end type

    interface rsbg_free
        module procedure free_options, free_profile, free_record, free_matrix, free_plan, &
            free_triangle
    end interface

contains

    function c_text(text)
        character(*), intent(in) :: text
        character(len_trim(text) + 1, c_char) :: c_text
        c_text = trim(text) // c_null_char
    end function

    function fortran_text(letters) result(text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable :: text
        integer :: i
        text = ''
        do i = 1, size(letters)
            if (letters(i) == c_null_char) exit
            text = text // letters(i)
        end do
    end function

    ! A C string, kept in `letters`; or NULL for no path.
    type(c_ptr) function path_address(letters, path)
        character(kind=c_char), allocatable, target, intent(out) :: letters(:)
        character(*), intent(in), optional :: path
        path_address = c_null_ptr
        if (.not. present(path)) return
        letters = transfer(c_text(path), [c_null_char])
        path_address = c_loc(letters)
    end function

    type(c_ptr) function options_handle(options)
        type(rsbg_options), intent(in), optional :: options
        options_handle = c_null_ptr
        if (present(options)) options_handle = options%handle
    end function

    type(c_ptr) function profile_handle(profile)
        type(rsbg_profile), intent(in), optional :: profile
        profile_handle = c_null_ptr
        if (present(profile)) profile_handle = profile%handle
    end function

    integer function flags_or_none(flags)
        integer, intent(in), optional :: flags
        flags_or_none = 0
        if (present(flags)) flags_or_none = flags
    end function

    ! Fails with `reason` unless `condition` holds.
    logical function accepts(condition, reason, error)
        logical, intent(in) :: condition
        character(*), intent(in) :: reason
        type(rsbg_error), intent(inout) :: error
        accepts = condition
        if (accepts) return
        error%status = RSBG_ERROR_ARGUMENT
        error%message(:len(reason) + 1) = transfer(reason // c_null_char, error%message)
    end function

    function rsbg_message(error) result(text)
        type(rsbg_error), intent(in) :: error
        character(:), allocatable :: text
        text = ''
        if (error%status /= RSBG_OK) text = fortran_text(error%message)
    end function

    ! ---- Options ----

    subroutine rsbg_options_create(options, error)
        type(rsbg_options), intent(out) :: options
        type(rsbg_error), intent(inout) :: error
        error%status = c_options_create(options%handle, error)
    end subroutine

    subroutine rsbg_options_set(options, key, text, error)
        type(rsbg_options), intent(inout) :: options
        character(*), intent(in) :: key, text
        type(rsbg_error), intent(inout) :: error
        error%status = c_options_set(options%handle, c_text(key), c_text(text), error)
    end subroutine

    ! ---- Matrices ----

    subroutine rsbg_matrix_read(matrix, path, error, options)
        type(rsbg_matrix), intent(out) :: matrix
        character(*), intent(in) :: path
        type(rsbg_error), intent(inout) :: error
        type(rsbg_options), intent(in), optional :: options
        error%status = c_matrix_read(matrix%handle, c_text(path), options_handle(options), error)
        if (error%status == RSBG_OK) matrix%code = c_matrix_type(matrix%handle)
    end subroutine

    subroutine rsbg_matrix_write(matrix, path, error)
        type(rsbg_matrix), intent(in) :: matrix
        character(*), intent(in) :: path
        type(rsbg_error), intent(inout) :: error
        error%status = c_matrix_write(matrix%handle, c_text(path), error)
    end subroutine

    integer function rsbg_matrix_rows(matrix)
        type(rsbg_matrix), intent(in) :: matrix
        rsbg_matrix_rows = int(c_matrix_rows(matrix%handle))
    end function

    integer function rsbg_matrix_cols(matrix)
        type(rsbg_matrix), intent(in) :: matrix
        rsbg_matrix_cols = int(c_matrix_cols(matrix%handle))
    end function

    integer(c_int64_t) function rsbg_matrix_entries(matrix)
        type(rsbg_matrix), intent(in) :: matrix
        rsbg_matrix_entries = c_matrix_entries(matrix%handle)
    end function

    subroutine rsbg_matrix_norm(matrix, which, norm, error)
        type(rsbg_matrix), intent(in) :: matrix
        integer, intent(in) :: which
        real(c_double), intent(out) :: norm
        type(rsbg_error), intent(inout) :: error
        error%status = c_matrix_norm(matrix%handle, which, norm, error)
    end subroutine

    subroutine rsbg_matrix_ordering(matrix, order, error)
        type(rsbg_matrix), intent(in) :: matrix
        integer(c_int32_t), intent(out), target :: order(*)
        type(rsbg_error), intent(inout) :: error
        error%status = c_matrix_ordering(matrix%handle, c_loc(order), ONE_BASED, error)
    end subroutine

    ! ---- Profiles; with no path, the tool's default file ----

    subroutine rsbg_profile_load(profile, error, path)
        type(rsbg_profile), intent(out) :: profile
        type(rsbg_error), intent(inout) :: error
        character(*), intent(in), optional :: path
        character(kind=c_char), allocatable, target :: letters(:)
        error%status = c_profile_load(profile%handle, path_address(letters, path), error)
    end subroutine

    subroutine rsbg_profile_save(profile, error, path)
        type(rsbg_profile), intent(inout) :: profile
        type(rsbg_error), intent(inout) :: error
        character(*), intent(in), optional :: path
        character(kind=c_char), allocatable, target :: letters(:)
        error%status = c_profile_save(profile%handle, path_address(letters, path), error)
    end subroutine

    subroutine rsbg_profile_train(profile, error, options)
        type(rsbg_profile), intent(inout) :: profile
        type(rsbg_error), intent(inout) :: error
        type(rsbg_options), intent(in), optional :: options
        error%status = c_profile_train(profile%handle, options_handle(options), error)
    end subroutine

    ! ---- Rankings, plans and triangles ----

    subroutine rsbg_predict(record, matrix, error, profile, options)
        type(rsbg_record), intent(out) :: record
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        type(rsbg_profile), intent(in), optional :: profile
        type(rsbg_options), intent(in), optional :: options
        error%status = c_predict(record%handle, matrix%handle, profile_handle(profile), &
                                 options_handle(options), error)
    end subroutine

    subroutine rsbg_plan_create(plan, matrix, error, profile, options)
        type(rsbg_plan), intent(out) :: plan
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        type(rsbg_profile), intent(in), optional :: profile
        type(rsbg_options), intent(in), optional :: options
        error%status = c_plan_create(plan%handle, matrix%handle, profile_handle(profile), &
                                     options_handle(options), error)
        if (error%status == RSBG_OK) plan%code = matrix%code
    end subroutine

    subroutine rsbg_plan_update(plan, matrix, error)
        type(rsbg_plan), intent(inout) :: plan
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        error%status = c_plan_update(plan%handle, matrix%handle, error)
    end subroutine

    subroutine rsbg_plan_describe(record, plan, error)
        type(rsbg_record), intent(out) :: record
        type(rsbg_plan), intent(in) :: plan
        type(rsbg_error), intent(inout) :: error
        error%status = c_plan_describe(record%handle, plan%handle, error)
    end subroutine

    subroutine rsbg_triangle_create(triangle, matrix, error, flags, options)
        type(rsbg_triangle), intent(out) :: triangle
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        integer, intent(in), optional :: flags
        type(rsbg_options), intent(in), optional :: options
        error%status = c_triangle_create(triangle%handle, matrix%handle, flags_or_none(flags), &
                                         options_handle(options), error)
        if (error%status == RSBG_OK) triangle%code = matrix%code
    end subroutine

    subroutine rsbg_triangle_predict(record, matrix, error, flags, profile, options)
        type(rsbg_record), intent(out) :: record
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        integer, intent(in), optional :: flags
        type(rsbg_profile), intent(in), optional :: profile
        type(rsbg_options), intent(in), optional :: options
        error%status = c_triangle_predict(record%handle, matrix%handle, flags_or_none(flags), &
                                          profile_handle(profile), options_handle(options), error)
    end subroutine

    subroutine rsbg_triangle_update(triangle, matrix, error)
        type(rsbg_triangle), intent(inout) :: triangle
        type(rsbg_matrix), intent(in) :: matrix
        type(rsbg_error), intent(inout) :: error
        error%status = c_triangle_update(triangle%handle, matrix%handle, error)
    end subroutine

    ! ---- Records; only the root is to be freed ----

    integer function rsbg_record_count(record)
        type(rsbg_record), intent(in) :: record
        rsbg_record_count = int(c_record_count(record%handle))
    end function

    type(rsbg_record) function rsbg_record_at(record, place)
        type(rsbg_record), intent(in) :: record
        integer, intent(in) :: place
        rsbg_record_at%handle = c_record_at(record%handle, int(place - 1, c_int64_t))
    end function

    type(rsbg_record) function rsbg_record_get(record, key)
        type(rsbg_record), intent(in) :: record
        character(*), intent(in) :: key
        rsbg_record_get%handle = c_record_get(record%handle, c_text(key))
    end function

    real(c_double) function rsbg_record_number(record, key)
        type(rsbg_record), intent(in) :: record
        character(*), intent(in) :: key
        rsbg_record_number = c_record_number(record%handle, c_text(key))
    end function

    function rsbg_record_text(record, key) result(text)
        type(rsbg_record), intent(in) :: record
        character(*), intent(in) :: key
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        type(c_ptr) :: address
        text = ''
        address = c_record_text(record%handle, c_text(key))
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = fortran_text(letters)
    end function

    ! ---- Freeing, which may be repeated ----

    subroutine free_options(options)
        type(rsbg_options), intent(inout) :: options
        call c_options_free(options%handle)
        options = rsbg_options()
    end subroutine

    subroutine free_profile(profile)
        type(rsbg_profile), intent(inout) :: profile
        call c_profile_free(profile%handle)
        profile = rsbg_profile()
    end subroutine

    subroutine free_record(record)
        type(rsbg_record), intent(inout) :: record
        call c_record_free(record%handle)
        record = rsbg_record()
    end subroutine

    subroutine free_matrix(matrix)
        type(rsbg_matrix), intent(inout) :: matrix
        call c_matrix_free(matrix%handle)
        matrix = rsbg_matrix()
    end subroutine

    subroutine free_plan(plan)
        type(rsbg_plan), intent(inout) :: plan
        call c_plan_free(plan%handle)
        plan = rsbg_plan()
    end subroutine

    subroutine free_triangle(triangle)
        type(rsbg_triangle), intent(inout) :: triangle
        call c_triangle_free(triangle%handle)
        triangle = rsbg_triangle()
    end subroutine
end module
