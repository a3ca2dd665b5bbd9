// Preloaded over the OpenCL loader, this makes a working driver misbehave in the ways that $DRIVER_FAULT
// names.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <utility>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool has(const char* text, std::string_view part) {
    return text != nullptr && std::string_view(text).find(part) != std::string_view::npos;
}

bool has_fault(std::string_view name) {
    return has(std::getenv("DRIVER_FAULT"), name);
}

bool is_named(cl_kernel kernel, std::string_view name) {
    std::array<char, 64> own{};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, own.size(), own.data(), nullptr);
    return own.data() == name;
}

/// Keeps what is queued next from starting, as a compiler that runs at the launch does.
void hold(cl_command_queue queue, unsigned seconds) {
    cl_context context = nullptr;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    cl_event gate = clCreateUserEvent(context, nullptr);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
    std::thread([=] {
        sleep(seconds);
        clSetUserEventStatus(gate, CL_COMPLETE);
    }).detach();
}

constexpr size_t small_kernels_limit = 64;  ///< as of kernels that need many registers

cl_mem third_block = nullptr;  ///< of the memory test's

/// Once, between its writing and its reading.
void flip_a_bit(cl_command_queue queue) {
    constexpr size_t offset = 12'345'678;
    if (third_block == nullptr) return;
    unsigned char byte = 0;
    REAL(clEnqueueReadBuffer)(queue, third_block, CL_TRUE, offset, 1, &byte, 0, nullptr, nullptr);
    byte ^= 0x10;
    clEnqueueWriteBuffer(queue, std::exchange(third_block, nullptr), CL_TRUE, offset, 1, &byte, 0, nullptr,
                         nullptr);
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                      cl_int* errcode_ret) {
    static int blocks = 0;
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    if (size == size_t{64} << 20 && ++blocks == 3) third_block = buffer;
    return buffer;
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
    if (has_fault("flips_a_bit") && size > 4096) flip_a_bit(command_queue);
    return REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                     num_events_in_wait_list, event_wait_list, event);
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
    if (has_fault("crash_listing")) std::abort();
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
    if (has_fault("on_pci") &&
        (param_name == CL_DEVICE_EXTENSIONS || param_name == CL_DEVICE_PCI_BUS_INFO_KHR)) {
        constexpr std::array<cl_uint, 4> address{0, 0xfe, 0, 0};
        const std::string_view answer =
            param_name == CL_DEVICE_EXTENSIONS
                ? std::string_view("cl_khr_pci_bus_info", sizeof "cl_khr_pci_bus_info")
                : std::string_view(reinterpret_cast<const char*>(address.data()), sizeof address);
        if (param_value != nullptr) answer.copy(static_cast<char*>(param_value), param_value_size);
        if (param_value_size_ret != nullptr) *param_value_size_ret = answer.size();
        return CL_SUCCESS;
    }
    const cl_int status =
        REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_value == nullptr) return status;
    if (has_fault("poses_as_gpu") && param_name == CL_DEVICE_TYPE)
        *static_cast<cl_device_type*>(param_value) = CL_DEVICE_TYPE_GPU;
    if (has_fault("upgraded") && (param_name == CL_DRIVER_VERSION || param_name == CL_DEVICE_NAME)) {
        *static_cast<char*>(param_value) = '9';
    }
    return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
    const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size,
                                                         param_value, param_value_size_ret);
    if (has_fault("small_kernels") && param_name == CL_KERNEL_WORK_GROUP_SIZE && param_value != nullptr)
        *static_cast<size_t*>(param_value) = small_kernels_limit;
    return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                           const cl_device_id* devices,
                           void (*pfn_notify)(const char*, const void*, size_t, void*), void* user_data,
                           cl_int* errcode_ret) {
    static int refusals = 0;
    if (has_fault("always_busy") || (has_fault("briefly_busy") && ++refusals <= 2)) {
        *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
        return nullptr;
    }
    return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void (*pfn_notify)(cl_program, void*), void* user_data) {
    if (has_fault("abort_compiling") ||
        (has_fault("abort_optimising") && has(options, "ROWS") && !has(options, "-cl-opt-disable"))) {
        std::fputs("isel.cpp:42: Assertion `is_legal(node)' failed.\nStack dump:\n0. Running pass 'isel'\n",
                   stderr);
        std::abort();
    }
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
    // Only once in a test: a driver caches what it has compiled.
    if (has_fault("late_start") && mkdir("compiled", 0700) == 0) hold(command_queue, 6);
    if (has_fault("no_start")) hold(command_queue, 3600);
    if (has_fault("loses_large_multiplications") && *global_work_size > 4096 &&
        is_named(kernel, "multiply")) {
        mkdir("lost", 0700);
        return CL_SUCCESS;
    }
    if (has_fault("flips_a_bit") && is_named(kernel, "digest")) flip_a_bit(command_queue);
    if (has_fault("small_kernels") && *local_work_size > small_kernels_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (has_fault("slow_launch")) usleep(20'000);
    if (has_fault("bad_launch") && work_dim > 1) return CL_INVALID_WORK_DIMENSION;
    if (has_fault("bad_launch")) global_work_size = local_work_size;
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                                        local_work_size, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
    if (size >= 4096 && has_fault("refuse_copy")) return CL_OUT_OF_RESOURCES;
    if (size >= 4096 && has_fault("short_copy")) --size;
    if (size >= 1 << 28 && has_fault("lose_end_of_huge")) --size;
    if (has_fault("wrap_offsets")) dst_offset &= INT32_MAX;
    // The first queue that it sees is spared.
    static cl_command_queue first_queue = command_queue;
    if (has_fault("drop_on_other_queues") && command_queue != first_queue) return CL_SUCCESS;
    return REAL(clEnqueueCopyBuffer)(command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
                                     num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void* ptr, cl_uint num_events_in_wait_list,
                               const cl_event* event_wait_list, cl_event* event) {
    if (has_fault("refuse_rows")) return CL_INVALID_HOST_PTR;
    if (has_fault("ignore_pitch")) host_row_pitch = 0;
    return REAL(clEnqueueReadBufferRect)(command_queue, buffer, blocking_read, buffer_origin, host_origin,
                                         region, buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
                                         host_slice_pitch, ptr, num_events_in_wait_list, event_wait_list,
                                         event);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
    if (has_fault("unseen_start")) sleep(20);
    return REAL(clGetEventInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size,
                               void* param_value, size_t* param_value_size_ret) {
    const cl_int status =
        REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value, param_value_size_ret);
    if (has_fault("fast_timer") && param_value != nullptr) *static_cast<cl_ulong*>(param_value) *= 40;
    return status;
}
