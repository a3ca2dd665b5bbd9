#pragma once

#include <cuda.h>

#include <string>

#include "bench/worker/device.h"

#define PERFCAL_QUOTE(text) #text

/// The driver's symbol, as a function of the same type as `name`.
#define CUDA_SYMBOL(name, symbol)                                                                         \
    [] {                                                                                                  \
        static const auto entry_point = reinterpret_cast<decltype(&(name))>(cuda::driver_symbol(symbol)); \
        return entry_point;                                                                               \
    }()

/// The name is expanded first, so cuda.h picks its version (`_v2`). Where CUDA 12 and 13 pick different ones,
/// use `CUDA_SYMBOL`.
#define CUDA_FUNCTION(name) CUDA_SYMBOL(name, PERFCAL_QUOTE(name))

/// Calls the driver and throws unless it succeeds.
#define CUDA_CALL(name, ...) cuda::check(CUDA_FUNCTION(name)(__VA_ARGS__), #name)

namespace perfcal::cuda {

/// Why libcuda cannot be loaded; empty if it can.
std::string driver_load_error();

/// Null if this driver is too old to have it.
void* optional_driver_symbol(const char* name);

/// Throws `Fault` if it is missing.
void* driver_symbol(const char* name);

/// "CUDA_ERROR_NO_DEVICE (no CUDA-capable device is detected)"
std::string describe(CUresult result);

void check(CUresult result, const char* function);

int attribute(CUdevice device, CUdevice_attribute which);

/// The newest CUDA that the driver runs, as 12020 for 12.2.
int driver_version();

/// "12.2"
std::string version_text(int version);

/// As 89 for 8.9.
int capability_of(CUdevice device);

/// As Linux spells it: "0000:3b:00.0".
std::string pci_address(CUdevice device);

/// Both must have been reached.
double microseconds_between(CUevent start, CUevent stop);

/// The primary context of a device, which cuBLAS and other libraries share, and the stream that is timed.
struct Context {
    explicit Context(int ordinal);

    /// Makes it the current context; a copy between devices alternates between two.
    void activate() const;

    CUdevice device = 0;
    CUcontext handle = nullptr;
    CUstream stream = nullptr;
};

class DeviceMemory final : public Memory {
public:
    DeviceMemory(const Context& context, size_t bytes);
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    ~DeviceMemory() override;

    CUdeviceptr address() const { return address_; }

private:
    const Context& context_;
    CUdeviceptr address_ = 0;
};

/// Page-locked host memory, which every device can address too.
class PinnedMemory final : public Memory {
public:
    PinnedMemory(const Context& context, size_t bytes);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory() override;

    std::byte* on_host() override { return static_cast<std::byte*>(address_); }

private:
    const Context& context_;
    void* address_ = nullptr;
};

/// 0 for an empty region.
CUdeviceptr address_of(Region region);

}  // namespace perfcal::cuda
