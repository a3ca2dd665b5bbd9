#pragma once

#include <CL/opencl.hpp>
#include <string>
#include <vector>

#include "bench/worker/device.h"

namespace perfcal::opencl {

/// Throws unless `status` is success.
void check(cl_int status, const char* function);

/// Every device of every platform, as other programs find them.
std::vector<cl::Device> devices_in_loader_order();

/// The same devices; a device's ordinal is its place here.
std::vector<cl::Device> all_devices();

/// Throws `Fault` if it is gone.
cl::Device device_at(int ordinal);

bool has_extension(const cl::Device& device, const std::string& name);

/// Nothing if the device lacks the extension.
template <class T>
std::optional<T> query(const cl::Device& device, const char* extension, cl_device_info name) {
    T value{};
    const bool is_known = has_extension(device, extension) &&
                          clGetDeviceInfo(device.get(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
    return is_known ? std::optional(value) : std::nullopt;
}

/// As Linux spells it; empty if the driver does not tell.
std::string pci_address(const cl::Device& device);

/// A device's context and the in-order queue that is timed.
struct Context {
    explicit Context(cl::Device chosen);

    cl::CommandQueue new_queue() const;

    /// For the command about to be queued: where its event goes while timing, else null.
    cl::Event* next_event() { return is_timing ? &events.emplace_back() : nullptr; }

    /// While timing, queues a marker; the first and last bracket work that perfcal does not queue itself.
    void mark();

    cl::Device device;
    cl::Context handle;
    cl::CommandQueue queue;
    bool is_timing = false;
    std::vector<cl::Event> events;
    std::vector<cl::Event> markers;
};

struct DeviceMemory final : Memory {
    DeviceMemory(const Context& context, size_t bytes, cl_mem_flags flags = 0);

    cl::Buffer buffer;
};

cl::Buffer& buffer_of(Region region);

inline bool is_cpu(const cl::Device& device) {
    return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

}  // namespace perfcal::opencl
