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

cl_int clGetPlatformIDs(cl_uint count, cl_platform_id* platforms, cl_uint* found) {
    if (has_fault("crash_listing")) std::abort();
    return REAL(clGetPlatformIDs)(count, platforms, found);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    if (has_fault("abort_compiling")) {
        std::fputs("isel.cpp:42: Assertion `is_legal(node)' failed.\n", stderr);
        std::abort();
    }
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint waits, const cl_event* wait_list,
                           cl_event* event) {
    if (size >= 4096 && has_fault("refuse_copy")) return CL_OUT_OF_RESOURCES;
    if (size >= 4096 && has_fault("short_copy")) --size;
    return REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size, waits, wait_list, event);
}
