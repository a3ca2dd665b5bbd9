#include "bench/cuda/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <utility>

#include "bench/worker/fault.h"

namespace perfcal::cuda {
namespace {

struct Library {
    void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    std::string error = handle == nullptr ? dlerror() : "";
};

const Library& library() {
    static const Library loaded;
    return loaded;
}

CUresult make_current(CUcontext context) {
    static CUcontext current = nullptr;
    return std::exchange(current, context) != context ? CUDA_FUNCTION(cuCtxSetCurrent)(context)
                                                      : CUDA_SUCCESS;
}

}  // namespace

std::string driver_load_error() {
    return library().error;
}

void* optional_driver_symbol(const char* name) {
    return library().handle != nullptr ? dlsym(library().handle, name) : nullptr;
}

void* driver_symbol(const char* name) {
    void* address = optional_driver_symbol(name);
    if (address == nullptr) {
        throw Fault(Outcome::unsupported, fmt::format("the CUDA driver has no {}; upgrade it", name));
    }
    return address;
}

std::string describe(CUresult result) {
    const char* name = nullptr;
    const char* text = nullptr;
    CUDA_FUNCTION(cuGetErrorName)(result, &name);
    CUDA_FUNCTION(cuGetErrorString)(result, &text);
    if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", static_cast<int>(result));
    return fmt::format("{} ({})", name, text);
}

void check(CUresult result, const char* function) {
    if (result == CUDA_SUCCESS) return;
    if (result == CUDA_ERROR_OUT_OF_MEMORY) throw SkipSize(fmt::format("{} is out of memory", function));
    if (result == CUDA_ERROR_DEVICE_UNAVAILABLE) throw DeviceBusy("the device is busy: " + describe(result));
    throw Fault(Outcome::launch_error, fmt::format("{} from {}", describe(result), function));
}

int attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    CUDA_CALL(cuDeviceGetAttribute, &value, which, device);
    return value;
}

int driver_version() {
    int version = 0;
    CUDA_CALL(cuDriverGetVersion, &version);
    return version;
}

std::string version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int capability_of(CUdevice device) {
    return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

std::string pci_address(CUdevice device) {
    return fmt::format("{:04x}:{:02x}:{:02x}.0", attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                       attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                       attribute(device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
}

double microseconds_between(CUevent start, CUevent stop) {
    float milliseconds = 0;
    check(CUDA_SYMBOL(cuEventElapsedTime, "cuEventElapsedTime")(&milliseconds, start, stop),
          "cuEventElapsedTime");
    return 1e3 * milliseconds;
}

Context::Context(int ordinal) {
    CUDA_CALL(cuInit, 0);
    CUDA_CALL(cuDeviceGet, &device, ordinal);
    CUDA_CALL(cuDevicePrimaryCtxRetain, &handle, device);
    activate();
    // A blocking stream, so that what a library queues on the default stream is ordered and timed too.
    CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_DEFAULT);
}

void Context::activate() const {
    check(make_current(handle), "cuCtxSetCurrent");
}

DeviceMemory::DeviceMemory(const Context& context, size_t bytes) : context_(context) {
    context.activate();
    CUDA_CALL(cuMemAlloc, &address_, bytes);
}

DeviceMemory::~DeviceMemory() {
    make_current(context_.handle);
    CUDA_FUNCTION(cuMemFree)(address_);
}

PinnedMemory::PinnedMemory(const Context& context, size_t bytes) : context_(context) {
    context.activate();
    CUDA_CALL(cuMemHostAlloc, &address_, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
}

PinnedMemory::~PinnedMemory() {
    make_current(context_.handle);
    CUDA_FUNCTION(cuMemFreeHost)(address_);
}

CUdeviceptr address_of(Region region) {
    return region.memory != nullptr ? static_cast<DeviceMemory*>(region.memory)->address() + region.offset
                                    : 0;
}

}  // namespace perfcal::cuda
