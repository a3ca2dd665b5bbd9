#include "bench/opencl/runtime.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bench/worker/fault.h"
#include "core/opencl_ids.h"

namespace perfcal::opencl {
namespace {

std::string error_name(cl_int status) {
#define PERFCAL_NAMED(code) \
    { code, #code }
    static const std::map<cl_int, const char*> known{
        PERFCAL_NAMED(CL_DEVICE_NOT_FOUND),
        PERFCAL_NAMED(CL_COMPILER_NOT_AVAILABLE),
        PERFCAL_NAMED(CL_OUT_OF_RESOURCES),
        PERFCAL_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        PERFCAL_NAMED(CL_MEM_COPY_OVERLAP),
        PERFCAL_NAMED(CL_BUILD_PROGRAM_FAILURE),
        PERFCAL_NAMED(CL_MAP_FAILURE),
        PERFCAL_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        PERFCAL_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        PERFCAL_NAMED(CL_COMPILE_PROGRAM_FAILURE),
        PERFCAL_NAMED(CL_LINK_PROGRAM_FAILURE),
        PERFCAL_NAMED(CL_INVALID_VALUE),
        PERFCAL_NAMED(CL_INVALID_PLATFORM),
        PERFCAL_NAMED(CL_INVALID_DEVICE),
        PERFCAL_NAMED(CL_INVALID_CONTEXT),
        PERFCAL_NAMED(CL_INVALID_QUEUE_PROPERTIES),
        PERFCAL_NAMED(CL_INVALID_COMMAND_QUEUE),
        PERFCAL_NAMED(CL_INVALID_HOST_PTR),
        PERFCAL_NAMED(CL_INVALID_MEM_OBJECT),
        PERFCAL_NAMED(CL_INVALID_BINARY),
        PERFCAL_NAMED(CL_INVALID_BUILD_OPTIONS),
        PERFCAL_NAMED(CL_INVALID_PROGRAM),
        PERFCAL_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        PERFCAL_NAMED(CL_INVALID_KERNEL),
        PERFCAL_NAMED(CL_INVALID_ARG_INDEX),
        PERFCAL_NAMED(CL_INVALID_ARG_VALUE),
        PERFCAL_NAMED(CL_INVALID_ARG_SIZE),
        PERFCAL_NAMED(CL_INVALID_KERNEL_ARGS),
        PERFCAL_NAMED(CL_INVALID_WORK_DIMENSION),
        PERFCAL_NAMED(CL_INVALID_WORK_GROUP_SIZE),
        PERFCAL_NAMED(CL_INVALID_WORK_ITEM_SIZE),
        PERFCAL_NAMED(CL_INVALID_GLOBAL_OFFSET),
        PERFCAL_NAMED(CL_INVALID_EVENT_WAIT_LIST),
        PERFCAL_NAMED(CL_INVALID_EVENT),
        PERFCAL_NAMED(CL_INVALID_OPERATION),
        PERFCAL_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        PERFCAL_NAMED(CL_DEVICE_NOT_AVAILABLE),
        PERFCAL_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        PERFCAL_NAMED(CL_OUT_OF_HOST_MEMORY),
        PERFCAL_NAMED(CL_INVALID_BUFFER_SIZE),
    };
#undef PERFCAL_NAMED
    const auto found = known.find(status);
    return found != known.end() ? found->second : fmt::format("OpenCL error {}", status);
}

}  // namespace

void check(cl_int status, const char* function) {
    if (status == CL_SUCCESS) return;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
        status == CL_INVALID_BUFFER_SIZE) {
        throw SkipSize(fmt::format("{} is out of memory ({})", function, error_name(status)));
    }
    if (status == CL_DEVICE_NOT_AVAILABLE) throw DeviceBusy("the device is busy: " + error_name(status));
    const std::string cause = fmt::format("{} from {}", error_name(status), function);
    if (status >= CL_INVALID_WORK_ITEM_SIZE && status <= CL_INVALID_WORK_DIMENSION) throw Misfit(cause);
    throw Fault(Outcome::launch_error, cause);
}

std::vector<cl::Device> devices_in_loader_order() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> all;
    for (const auto& platform : platforms) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        all.insert(all.end(), devices.begin(), devices.end());
    }
    return all;
}

std::vector<cl::Device> all_devices() {
    std::vector<cl::Device> all = devices_in_loader_order();
    std::ranges::stable_sort(all, {}, [](const cl::Device& device) {
        cl_platform_id platform = nullptr;
        device.getInfo(CL_DEVICE_PLATFORM, &platform);
        return opencl_id_key(is_cpu(device), cl::Platform(platform).getInfo<CL_PLATFORM_NAME>());
    });
    return all;
}

bool has_extension(const cl::Device& device, const std::string& name) {
    return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

std::string pci_address(const cl::Device& device) {
    const auto bus = query<std::array<cl_uint, 4>>(device, "cl_khr_pci_bus_info", CL_DEVICE_PCI_BUS_INFO_KHR);
    return bus ? fmt::format("{:04x}:{:02x}:{:02x}.{:x}", (*bus)[0], (*bus)[1], (*bus)[2], (*bus)[3]) : "";
}

cl::Device device_at(int ordinal) {
    const auto devices = all_devices();
    if (ordinal >= std::ssize(devices)) throw Fault(Outcome::launch_error, "the device has disappeared");
    return devices[ordinal];
}

Context::Context(cl::Device chosen) : device(std::move(chosen)) {
    cl_int status = CL_SUCCESS;
    handle = cl::Context(device, nullptr, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = new_queue();
}

cl::CommandQueue Context::new_queue() const {
    cl_int status = CL_SUCCESS;
    cl::CommandQueue created(handle, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
    return created;
}

void Context::mark() {
    if (!is_timing) return;
    check(queue.enqueueMarkerWithWaitList(nullptr, &markers.emplace_back()), "clEnqueueMarkerWithWaitList");
}

DeviceMemory::DeviceMemory(const Context& context, size_t bytes, cl_mem_flags flags) {
    cl_int status = CL_SUCCESS;
    buffer = cl::Buffer(context.handle, CL_MEM_READ_WRITE | flags, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
}

cl::Buffer& buffer_of(Region region) {
    return static_cast<DeviceMemory*>(region.memory)->buffer;
}

}  // namespace perfcal::opencl
