! Predicts one triad, then shares a few between two cores. First run `perfcal calibrate triad`.
program place_triads
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use perfcal
    implicit none

    integer(c_int64_t), parameter :: n = 1000000
    type(c_ptr) :: models, triad, scheduler
    type(perfcal_estimate) :: estimate
    type(perfcal_buffer) :: buffers(3)
    type(perfcal_placement) :: placement
    character(:), allocatable :: variant, device
    type(perfcal_parameter) :: tuned(8)
    integer(c_size_t) :: total
    integer :: i

    call check(perfcal_open(models))
    call check(perfcal_find(models, "triad", "cpu", triad))
    call check(perfcal_predict(triad, [n], estimate))
    call check(perfcal_best_variant(triad, [n], variant))
    call check(perfcal_device_name(triad, device))
    print "(a, f0.1, 4a)", "one core: ", estimate%time_us, " us with ", variant, " on ", device
    call check(perfcal_parameters(triad, [n], tuned, total))
    do i = 1, min(int(total), size(tuned))
        print "(3a)", perfcal_text(tuned(i)%name), "=", perfcal_text(tuned(i)%text)
    end do

    call check(perfcal_scheduler_create(models, 0, scheduler, ["cpu", "cpu"]))
    do i = 1, 4
        buffers(1:2) = perfcal_buffer(8*n, PERFCAL_HOST_MEMORY, PERFCAL_READ)
        buffers(3) = perfcal_buffer(8*n, 0, PERFCAL_WRITE + PERFCAL_RETURN)
        call check(perfcal_place(scheduler, "triad", [n], buffers, 0.0_c_double, placement))
        print "(2(a, i0), 3a, f0.1, a)", "task ", i, ": worker ", placement%worker, &
            " (", perfcal_text(placement%device), "), done at ", placement%finish_us, " us"
    end do
    call perfcal_scheduler_destroy(scheduler)
    call perfcal_close(models)

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status <= PERFCAL_STALE) return
        write (error_unit, "(a)") perfcal_last_error()
        stop 1
    end subroutine
end program
