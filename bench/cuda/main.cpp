// The CUDA back end: finds the GPUs, or why there are none.

#include <fmt/format.h>

#include <bit>

#include "bench/cuda/compiler.h"
#include "bench/cuda/device.h"
#include "bench/cuda/driver.h"
#include "bench/worker/libraries.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/nvml.h"
#include "core/text.h"
#include "core/units.h"
#include "host/fingerprint.h"
#include "host/system.h"

namespace perfcal::cuda {
namespace {

std::string driver_library() {
    return library_at(driver_symbol("cuInit"));
}

std::string remedy_for(CUresult result) {
    if (result == CUDA_ERROR_NO_DEVICE) {
        return "run on a node with an NVIDIA GPU, request one from the scheduler, and check "
               "CUDA_VISIBLE_DEVICES";
    }
    const std::string module = trim(read_file(nvidia_module_version));
    return fmt::format(
        "the library is {} and the kernel module is {}; make them match, then check nvidia-smi",
        std::filesystem::weakly_canonical(driver_library()).string(), module.empty() ? "not loaded" : module);
}

DeviceIdentity identify(CUdevice device, int ordinal, size_t memory_bytes) {
    std::array<char, 256> name{};
    CUuuid uuid{};
    int version = 0;
    CUDA_CALL(cuDeviceGetName, name.data(), name.size(), device);
    CUDA_CALL(cuDeviceGetUuid, &uuid, device);
    CUDA_CALL(cuDriverGetVersion, &version);
    const std::string pci = pci_address(device);
    const Nvml nvml(pci);
    const std::string api = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);

    DeviceIdentity identity;
    identity.id = fmt::format("cuda{}", ordinal);
    identity.name = name.data();
    identity.driver =
        nvml.driver_version().empty() ? api : fmt::format("{} ({})", nvml.driver_version(), api);
    identity.resource = fmt::format("{}{}", pci_resource, pci);
    identity.hardware = {
        {"model", identity.name},
        {"uuid", fmt::format("{:02x}", fmt::join(std::bit_cast<std::array<uint8_t, 16>>(uuid), ""))},
        {"pci", pci},
        {"link", nvml.link()},
        {"cores", std::to_string(attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))},
        {"capability", fmt::format("{}.{}", attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                   attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))},
        // Rounded, because drivers differ in what they keep for themselves.
        {"memory", fmt::format("{} GiB", (memory_bytes + gib / 2) / gib)},
    };
    identity.software = {
        {"driver_library", std::filesystem::weakly_canonical(driver_library())},
        {"kernel_module", trim(read_file(nvidia_module_version))},
        {"nvrtc", compiler_version()},
    };
    for (const std::string& file :
         {driver_library(), compiler_library(), std::string(nvidia_module_version)}) {
        if (const std::string print = fingerprint(file); !print.empty()) identity.files[file] = print;
    }
    return identity;
}

void list_devices(const MachineMap& machine, Inventory& inventory) {
    if (!driver_load_error().empty()) {
        inventory.unavailable.push_back(
            {"cuda", "no NVIDIA driver: " + driver_load_error(),
             "install the driver, or start the container with access to the GPUs"});
        return;
    }
    int count = 0;
    CUresult result = CUDA_FUNCTION(cuInit)(0);
    if (result == CUDA_SUCCESS) result = CUDA_FUNCTION(cuDeviceGetCount)(&count);
    if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
    if (result != CUDA_SUCCESS) {
        inventory.unavailable.push_back({"cuda", describe(result), remedy_for(result)});
    }

    for (int ordinal = 0; ordinal < count; ++ordinal) {
        CUdevice handle = 0;
        size_t memory_bytes = 0;
        CUDA_CALL(cuDeviceGet, &handle, ordinal);
        CUDA_CALL(cuDeviceTotalMem, &memory_bytes, handle);
        DeviceInfo& device = inventory.devices.emplace_back();
        device.identity = identify(handle, ordinal, memory_bytes);
        device.ordinal = ordinal;
        device.memory_bytes =
            static_cast<int64_t>(memory_bytes / 4 * 3);  // the rest is for libraries' workspaces
        device.capacity.total = static_cast<int64_t>(memory_bytes);
        device.has_lazy_loading = true;
        device.numa_node = machine.node_near(pci_address(handle));
    }
}

}  // namespace
}  // namespace perfcal::cuda

int main() {
    return perfcal::serve({perfcal::cuda::list_devices, perfcal::cuda::open_device,
                           perfcal::cuda::compile_ahead, perfcal::is_nvidia_card_in_use});
}
