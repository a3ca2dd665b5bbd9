// Preloaded over the OpenCL loader, this makes a working driver misbehave in the way that $DRIVER_FAULT
// names.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool has_fault(std::string_view name) {
    const char* chosen = std::getenv("DRIVER_FAULT");
    return chosen != nullptr && name == chosen;
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
    if (has_fault("crash_listing")) std::abort();
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, void (*pfn_notify)(cl_program, void*), void* user_data) {
    if (has_fault("abort_compiling")) {
        std::fputs("isel.cpp:42: Assertion `is_legal(node)' failed.\n", stderr);
        std::abort();
    }
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event* event_wait_list, cl_event* event) {
    if (size >= 4096 && has_fault("refuse_copy")) return CL_OUT_OF_RESOURCES;
    if (size >= 4096 && has_fault("short_copy")) --size;
    return REAL(clEnqueueCopyBuffer)(command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
                                     num_events_in_wait_list, event_wait_list, event);
}
