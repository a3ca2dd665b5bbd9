! libperfcal for Fortran 2008. Compile this file with the application, since compilers do not share modules.
! perfcal.h describes each function. Here, handles are type(c_ptr), and each returns its status. Those that take
! text take ordinary strings, and count their arrays themselves.
module perfcal
    use, intrinsic :: iso_c_binding
    implicit none
    private

    integer(c_int), parameter, public :: PERFCAL_OK = 0, PERFCAL_STALE = 1, PERFCAL_NO_MODEL = 2, &
        PERFCAL_BAD_ARGUMENT = 3, PERFCAL_BAD_DATABASE = 4, PERFCAL_NO_MEMORY = 5
    integer(c_int), parameter, public :: PERFCAL_MEASURED = 0, PERFCAL_INTERPOLATED = 1, PERFCAL_EXTRAPOLATED = 2
    integer(c_int), parameter, public :: PERFCAL_PAGEABLE = 1, PERFCAL_MAX_SIZES = 4
    integer(c_int32_t), parameter, public :: PERFCAL_READ = 1, PERFCAL_WRITE = 2, PERFCAL_READWRITE = 3, &
        PERFCAL_RETURN = 4
    integer(c_int64_t), parameter, public :: PERFCAL_HOST_MEMORY = 1

    type, bind(c), public :: perfcal_estimate
        real(c_double) :: time_us, low_us, high_us
        integer(c_int) :: basis
    end type

    type, bind(c), public :: perfcal_energy
        real(c_double) :: joules, low, high
    end type

    ! perfcal_text reads `name` and `text`.
    type, bind(c), public :: perfcal_parameter
        type(c_ptr) :: name, text
        real(c_double) :: number
    end type

    type, bind(c), public :: perfcal_buffer
        integer(c_int64_t) :: bytes, valid_on
        integer(c_int32_t) :: access
    end type

    ! Workers count from 0. perfcal_text reads `device` and `variant`.
    type, bind(c), public :: perfcal_placement
        integer(c_size_t) :: worker
        type(c_ptr) :: device, variant
        real(c_double) :: transfer_us, compute_us, start_us, finish_us
        integer(c_int32_t) :: state
    end type

    type, bind(c) :: c_task
        type(c_ptr) :: codelet, sizes
        integer(c_size_t) :: size_count
        type(c_ptr) :: buffers
        integer(c_size_t) :: buffer_count
    end type

    public :: perfcal_last_error, perfcal_text, perfcal_open, perfcal_reload, perfcal_close, perfcal_find, &
        perfcal_predict, perfcal_best_variant, perfcal_find_parameter, perfcal_observe, perfcal_flush, &
        perfcal_drift, perfcal_scheduler_create, perfcal_scheduler_destroy, perfcal_worker_count, &
        perfcal_worker_memory, perfcal_choose, perfcal_place, perfcal_started, perfcal_ended, &
        perfcal_predict_energy, perfcal_weigh_energy, perfcal_version, perfcal_device_name, &
        perfcal_borrowed_from, perfcal_parameters

    abstract interface
        integer(c_int) function on_models(models) bind(c)
            import
            type(c_ptr), value :: models
        end function
        subroutine release(handle) bind(c)
            import
            type(c_ptr), value :: handle
        end subroutine
        integer(c_int) function finder(models, codelet, device, model) bind(c)
            import
            type(c_ptr), value :: models
            character(kind=c_char), intent(in) :: codelet(*), device(*)
            type(c_ptr), intent(out) :: model
        end function
        integer(c_int) function namer(model, name) bind(c)
            import
            type(c_ptr), value :: model
            type(c_ptr), intent(out) :: name
        end function
        integer(c_int) function placer(scheduler, task, now_us, placement) bind(c)
            import
            type(c_ptr), value :: scheduler
            type(c_task), intent(in) :: task
            real(c_double), value :: now_us
            type(perfcal_placement), intent(out) :: placement
        end function
    end interface

    procedure(on_models), bind(c, name="perfcal_reload") :: perfcal_reload
    procedure(on_models), bind(c, name="perfcal_flush") :: perfcal_flush
    procedure(release), bind(c, name="perfcal_close") :: perfcal_close
    procedure(release), bind(c, name="perfcal_scheduler_destroy") :: perfcal_scheduler_destroy
    procedure(finder), bind(c, name="perfcal_find") :: c_find
    procedure(finder), bind(c, name="perfcal_find_loaded") :: c_find_loaded
    procedure(namer), bind(c, name="perfcal_device_name") :: c_device_name
    procedure(namer), bind(c, name="perfcal_borrowed_from") :: c_borrowed_from
    procedure(placer), bind(c, name="perfcal_choose") :: c_choose
    procedure(placer), bind(c, name="perfcal_place") :: c_place

    interface
        integer(c_int) function perfcal_drift(model, factor) bind(c)
            import
            type(c_ptr), value :: model
            real(c_double), intent(out) :: factor
        end function
        integer(c_int) function perfcal_worker_count(scheduler, count) bind(c)
            import
            type(c_ptr), value :: scheduler
            integer(c_size_t), intent(out) :: count
        end function
        integer(c_int) function perfcal_worker_memory(scheduler, worker, memory) bind(c)
            import
            type(c_ptr), value :: scheduler
            integer(c_size_t), value :: worker
            integer(c_int64_t), intent(out) :: memory
        end function
        integer(c_int) function perfcal_started(scheduler, placement, now_us) bind(c)
            import
            type(c_ptr), value :: scheduler
            type(perfcal_placement), intent(inout) :: placement
            real(c_double), value :: now_us
        end function
        integer(c_int) function perfcal_ended(scheduler, placement) bind(c)
            import
            type(c_ptr), value :: scheduler
            type(perfcal_placement), intent(inout) :: placement
        end function

        type(c_ptr) function c_last_error() bind(c, name="perfcal_last_error")
            import
        end function
        type(c_ptr) function c_version() bind(c, name="perfcal_version")
            import
        end function
        integer(c_int) function c_parameters(model, variant, sizes, count, found, capacity, total) &
            bind(c, name="perfcal_parameters")
            import
            type(c_ptr), value :: model, variant
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count, capacity
            type(perfcal_parameter), intent(out) :: found(*)
            integer(c_size_t), intent(out) :: total
        end function
        integer(c_size_t) function c_length(text) bind(c, name="strlen")
            import
            type(c_ptr), value :: text
        end function
        integer(c_int) function c_open(path, models) bind(c, name="perfcal_open")
            import
            type(c_ptr), value :: path
            type(c_ptr), intent(out) :: models
        end function
        integer(c_int) function c_predict(model, variant, sizes, count, estimate) &
            bind(c, name="perfcal_predict_variant")
            import
            type(c_ptr), value :: model, variant
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count
            type(perfcal_estimate), intent(out) :: estimate
        end function
        integer(c_int) function c_best_variant(model, sizes, count, variant) bind(c, name="perfcal_best_variant")
            import
            type(c_ptr), value :: model
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count
            type(c_ptr), intent(inout) :: variant
        end function
        integer(c_int) function c_find_parameter(model, variant, sizes, count, name, found) &
            bind(c, name="perfcal_find_parameter")
            import
            type(c_ptr), value :: model, variant
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count
            character(kind=c_char), intent(in) :: name(*)
            type(perfcal_parameter), intent(out) :: found
        end function
        integer(c_int) function c_predict_energy(model, variant, sizes, count, energy) &
            bind(c, name="perfcal_predict_energy")
            import
            type(c_ptr), value :: model, variant
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count
            type(perfcal_energy), intent(out) :: energy
        end function
        integer(c_int) function perfcal_weigh_energy(scheduler, us_per_joule) bind(c)
            import
            type(c_ptr), value :: scheduler
            real(c_double), value :: us_per_joule
        end function
        integer(c_int) function c_observe(model, variant, sizes, count, time_us) bind(c, name="perfcal_observe")
            import
            type(c_ptr), value :: model, variant
            integer(c_int64_t), intent(in) :: sizes(*)
            integer(c_size_t), value :: count
            real(c_double), value :: time_us
        end function
        integer(c_int) function c_create(models, workers, count, flags, scheduler) &
            bind(c, name="perfcal_scheduler_create")
            import
            type(c_ptr), value :: models, workers
            integer(c_size_t), value :: count
            integer(c_int), value :: flags
            type(c_ptr), intent(out) :: scheduler
        end function
    end interface

    ! A procedure may not have the name of a C function that it calls, and a generic name may.
    interface perfcal_open
        module procedure open_models
    end interface
    interface perfcal_find
        module procedure find
    end interface
    interface perfcal_predict
        module procedure predict
    end interface
    interface perfcal_version
        module procedure version_text
    end interface
    interface perfcal_device_name
        module procedure device_name
    end interface
    interface perfcal_borrowed_from
        module procedure borrowed_from
    end interface
    interface perfcal_parameters
        module procedure list_parameters
    end interface
    interface perfcal_best_variant
        module procedure best_variant
    end interface
    interface perfcal_find_parameter
        module procedure find_parameter
    end interface
    interface perfcal_predict_energy
        module procedure predict_energy
    end interface
    interface perfcal_observe
        module procedure observe
    end interface
    interface perfcal_scheduler_create
        module procedure create_scheduler
    end interface
    interface perfcal_choose
        module procedure choose
    end interface
    interface perfcal_place
        module procedure place
    end interface

contains

    ! Null for an absent text; else it lives in `storage`.
    type(c_ptr) function in_c(text, storage)
        character(*), intent(in), optional :: text
        character(kind=c_char), allocatable, target, intent(out) :: storage(:)
        in_c = c_null_ptr
        if (.not. present(text)) return
        storage = transfer(trim(text)//c_null_char, c_null_char, len_trim(text) + 1)
        in_c = c_loc(storage)
    end function

    function perfcal_text(pointer) result(text)
        type(c_ptr), intent(in) :: pointer
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        text = ""
        if (.not. c_associated(pointer)) return
        call c_f_pointer(pointer, letters, [c_length(pointer)])
        text = transfer(letters, repeat(" ", size(letters)))
    end function

    function perfcal_last_error() result(text)
        character(:), allocatable :: text
        text = perfcal_text(c_last_error())
    end function

    function version_text() result(text)
        character(:), allocatable :: text
        text = perfcal_text(c_version())
    end function

    integer(c_int) function text_from(ask, model, name)
        procedure(namer) :: ask
        type(c_ptr), intent(in) :: model
        character(:), allocatable, intent(out) :: name
        type(c_ptr) :: pointer
        text_from = ask(model, pointer)
        name = ""
        if (text_from <= PERFCAL_STALE) name = perfcal_text(pointer)
    end function

    integer(c_int) function device_name(model, name)
        type(c_ptr), intent(in) :: model
        character(:), allocatable, intent(out) :: name
        device_name = text_from(c_device_name, model, name)
    end function

    integer(c_int) function borrowed_from(model, name)
        type(c_ptr), intent(in) :: model
        character(:), allocatable, intent(out) :: name
        borrowed_from = text_from(c_borrowed_from, model, name)
    end function

    integer(c_int) function list_parameters(model, sizes, found, total, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        type(perfcal_parameter), intent(out) :: found(:)
        integer(c_size_t), intent(out) :: total
        character(*), intent(in), optional :: variant
        character(kind=c_char), allocatable, target :: storage(:)
        list_parameters = c_parameters(model, in_c(variant, storage), sizes, size(sizes, kind=c_size_t), found, &
            size(found, kind=c_size_t), total)
    end function

    integer(c_int) function open_models(models, path)
        type(c_ptr), intent(out) :: models
        character(*), intent(in), optional :: path
        character(kind=c_char), allocatable, target :: storage(:)
        open_models = c_open(in_c(path, storage), models)
    end function

    integer(c_int) function find(models, codelet, device, model, loaded)
        type(c_ptr), intent(in) :: models
        character(*), intent(in) :: codelet, device
        type(c_ptr), intent(out) :: model
        logical, intent(in), optional :: loaded
        procedure(finder), pointer :: look_up
        look_up => c_find
        if (present(loaded)) then
            if (loaded) look_up => c_find_loaded
        end if
        find = look_up(models, trim(codelet)//c_null_char, trim(device)//c_null_char, model)
    end function

    integer(c_int) function predict(model, sizes, estimate, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        type(perfcal_estimate), intent(out) :: estimate
        character(*), intent(in), optional :: variant
        character(kind=c_char), allocatable, target :: storage(:)
        predict = c_predict(model, in_c(variant, storage), sizes, size(sizes, kind=c_size_t), estimate)
    end function

    integer(c_int) function best_variant(model, sizes, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        character(:), allocatable, intent(out) :: variant
        type(c_ptr) :: name
        name = c_null_ptr
        best_variant = c_best_variant(model, sizes, size(sizes, kind=c_size_t), name)
        variant = perfcal_text(name)
    end function

    integer(c_int) function find_parameter(model, sizes, name, found, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        character(*), intent(in) :: name
        type(perfcal_parameter), intent(out) :: found
        character(*), intent(in), optional :: variant
        character(kind=c_char), allocatable, target :: storage(:)
        find_parameter = c_find_parameter(model, in_c(variant, storage), sizes, size(sizes, kind=c_size_t), &
            trim(name)//c_null_char, found)
    end function

    integer(c_int) function predict_energy(model, sizes, energy, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        type(perfcal_energy), intent(out) :: energy
        character(*), intent(in), optional :: variant
        character(kind=c_char), allocatable, target :: storage(:)
        predict_energy = c_predict_energy(model, in_c(variant, storage), sizes, size(sizes, kind=c_size_t), energy)
    end function

    integer(c_int) function observe(model, sizes, time_us, variant)
        type(c_ptr), intent(in) :: model
        integer(c_int64_t), intent(in) :: sizes(:)
        real(c_double), intent(in) :: time_us
        character(*), intent(in), optional :: variant
        character(kind=c_char), allocatable, target :: storage(:)
        observe = c_observe(model, in_c(variant, storage), sizes, size(sizes, kind=c_size_t), time_us)
    end function

    integer(c_int) function create_scheduler(models, flags, scheduler, workers)
        type(c_ptr), intent(in) :: models
        integer(c_int), intent(in) :: flags
        type(c_ptr), intent(out) :: scheduler
        character(*), intent(in), optional :: workers(:)
        character(kind=c_char), allocatable, target :: letters(:, :)
        type(c_ptr), allocatable, target :: names(:)
        integer :: i
        if (.not. present(workers)) then
            create_scheduler = c_create(models, c_null_ptr, 0_c_size_t, flags, scheduler)
            return
        end if
        allocate (letters(len(workers) + 1, size(workers)), names(size(workers) + 1))
        do i = 1, size(workers)
            letters(:len_trim(workers(i)) + 1, i) = transfer(trim(workers(i))//c_null_char, letters)
            names(i) = c_loc(letters(1, i))
        end do
        create_scheduler = c_create(models, c_loc(names), size(workers, kind=c_size_t), flags, scheduler)
    end function

    integer(c_int) function decide(how, scheduler, codelet, sizes, buffers, now_us, placement)
        procedure(placer) :: how
        type(c_ptr), intent(in) :: scheduler
        character(*), intent(in) :: codelet
        integer(c_int64_t), intent(in), contiguous, target :: sizes(:)
        type(perfcal_buffer), contiguous, target :: buffers(:)
        real(c_double), intent(in) :: now_us
        type(perfcal_placement), intent(out) :: placement
        character(kind=c_char), allocatable, target :: storage(:)
        type(c_task) :: task
        task = c_task(in_c(codelet, storage), c_null_ptr, size(sizes), c_null_ptr, size(buffers))
        if (size(sizes) > 0) task%sizes = c_loc(sizes)
        if (size(buffers) > 0) task%buffers = c_loc(buffers)
        decide = how(scheduler, task, now_us, placement)
    end function

    integer(c_int) function choose(scheduler, codelet, sizes, buffers, now_us, placement)
        type(c_ptr), intent(in) :: scheduler
        character(*), intent(in) :: codelet
        integer(c_int64_t), intent(in) :: sizes(:)
        type(perfcal_buffer), intent(in) :: buffers(:)
        real(c_double), intent(in) :: now_us
        type(perfcal_placement), intent(out) :: placement
        choose = decide(c_choose, scheduler, codelet, sizes, buffers, now_us, placement)
    end function

    integer(c_int) function place(scheduler, codelet, sizes, buffers, now_us, placement)
        type(c_ptr), intent(in) :: scheduler
        character(*), intent(in) :: codelet
        integer(c_int64_t), intent(in) :: sizes(:)
        type(perfcal_buffer), intent(inout) :: buffers(:)
        real(c_double), intent(in) :: now_us
        type(perfcal_placement), intent(out) :: placement
        place = decide(c_place, scheduler, codelet, sizes, buffers, now_us, placement)
    end function
end module
