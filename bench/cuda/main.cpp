// The CUDA back end: finds the GPUs, or why there are none.

#include <fmt/ranges.h>

#include <bit>

#include "bench/cuda/compiler.h"
#include "bench/cuda/device.h"
#include "bench/cuda/driver.h"
#include "bench/cuda/toolkit.h"
#include "bench/worker/libraries.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/nvml.h"
#include "bench/worker/sensors.h"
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
               "CUDA_VISIBLE_DEVICES; a card in MIG mode needs an instance";
    }
    const std::string module = trim(read_file(nvidia_module_version));
    return fmt::format(
        "the library is {} and the kernel module is {}; make them match, then check nvidia-smi",
        std::filesystem::weakly_canonical(driver_library()).string(), module.empty() ? "not loaded" : module);
}

DeviceIdentity identify(CUdevice device, int ordinal, size_t memory_bytes) {
    std::array<char, 256> name{};
    CUuuid uuid{};
    CUDA_CALL(cuDeviceGetName, name.data(), name.size(), device);
    // This version tells the parts of one card apart.
    check(CUDA_SYMBOL(cuDeviceGetUuid, "cuDeviceGetUuid_v2")(&uuid, device), "cuDeviceGetUuid");
    const Toolkit& toolkit = toolkit_for(capability_of(device));
    const std::string pci = pci_address(device);
    const Nvml nvml(pci);
    const PcieLink link = nvml.rating().link;
    const std::string api = "CUDA " + version_text(driver_version());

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
        {"link", link.is_known() ? fmt::format("PCIe {} x{}", link.generation, link.width) : ""},
        {"cores", std::to_string(attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))},
        {"capability", fmt::format("{}.{}", attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                   attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR))},
        // Rounded, because drivers differ in what they keep for themselves.
        {"memory", fmt::format("{} GiB", (memory_bytes + gib / 2) / gib)},
    };
    identity.software = {
        {"driver_library", std::filesystem::weakly_canonical(driver_library())},
        {"kernel_module", trim(read_file(nvidia_module_version))},
        {"nvrtc", toolkit.has_compiler() ? version_text(toolkit.version) : ""},
    };
    for (const std::string& file :
         {driver_library(), toolkit.nvrtc_path, std::string(nvidia_module_version)}) {
        if (const std::string print = fingerprint(file); !print.empty()) identity.files[file] = print;
    }
    return identity;
}

/// The driver's figures come before NVML's, since they are those of the part of a card that a job may have.
Rating rate(CUdevice device) {
    Rating rating = rate_card(pci_address(device));
    rating.multiprocessors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    rating.clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3;
    rating.fp32_per_fp64 = attribute(device, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
    rating.shares_host_memory = attribute(device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    rating.memory_bus_bits = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    // Where the memory is the host's, its clock is not given in the same terms, and what a part of a card
    // gets of the bus is not known.
    rating.memory_gb_per_s =
        rating.shares_host_memory || Nvml(pci_address(device)).is_partitioned()
            ? 0
            : bus_gb_per_s(rating.memory_bus_bits,
                           attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e3);
    return rating;
}

/// Whether the machine has a card that this job has not been told to leave alone.
bool should_find_a_card() {
    return !nvidia_gpu_models().empty() && std::getenv("CUDA_VISIBLE_DEVICES") == nullptr;
}

void add_device(int ordinal, const MachineMap& machine, Inventory& inventory) {
    CUdevice handle = 0;
    size_t memory_bytes = 0;
    CUDA_CALL(cuDeviceGet, &handle, ordinal);
    CUDA_CALL(cuDeviceTotalMem, &memory_bytes, handle);
    const int mode = attribute(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
    if (mode == CU_COMPUTEMODE_PROHIBITED) {
        inventory.unavailable.push_back({"cuda",
                                         fmt::format("cuda{}'s compute mode prohibits its use", ordinal),
                                         "request it from the scheduler, or ask its administrator"});
        return;
    }
    DeviceInfo& device = inventory.devices.emplace_back();
    device.identity = identify(handle, ordinal, memory_bytes);
    device.ordinal = ordinal;
    device.memory_bytes =
        static_cast<int64_t>(memory_bytes / 4 * 3);  // the rest is for libraries' workspaces
    device.capacity.total = static_cast<int64_t>(memory_bytes);
    device.rating = rate(handle);
    device.has_lazy_loading = true;
    device.is_exclusive = mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
    device.largest_group = attribute(handle, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    device.numa_node = machine.node_near(pci_address(handle));
}

void explain_missing_toolkits(Inventory& inventory) {
    std::map<std::string, std::vector<std::string>> ids_by_lack;
    for (const auto& device : inventory.devices) {
        CUdevice handle = 0;
        CUDA_CALL(cuDeviceGet, &handle, device.ordinal);
        if (const Toolkit& toolkit = toolkit_for(capability_of(handle)); !toolkit.has_compiler())
            ids_by_lack[toolkit.lack].push_back(device.identity.id);
    }
    for (const auto& [lack, ids] : ids_by_lack)
        inventory.unavailable.push_back(
            {"cuda", fmt::format("only transfers run on {}: {}", join(ids, ", "), lack),
             driver_version() < 12000 ? "have the driver upgraded to 525 or later" : toolkit_remedy});
}

void list_devices(const MachineMap& machine, Inventory& inventory) {
    if (!driver_load_error().empty()) {
        inventory.unavailable.push_back({"cuda", "no NVIDIA driver: " + driver_load_error(),
                                         "install the driver, or start the container with access to the GPUs",
                                         should_find_a_card()});
        return;
    }
    int count = 0;
    CUresult result = CUDA_FUNCTION(cuInit)(0);
    if (result == CUDA_SUCCESS) result = CUDA_FUNCTION(cuDeviceGetCount)(&count);
    if (result == CUDA_SUCCESS && count == 0) result = CUDA_ERROR_NO_DEVICE;
    if (result != CUDA_SUCCESS) {
        inventory.unavailable.push_back(
            {"cuda", describe(result), remedy_for(result),
             should_find_a_card() || (result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY)});
    }

    for (int ordinal = 0; ordinal < count; ++ordinal) add_device(ordinal, machine, inventory);
    explain_missing_toolkits(inventory);
}

}  // namespace
}  // namespace perfcal::cuda

int main() {
    return perfcal::serve({perfcal::cuda::list_devices, perfcal::cuda::open_device,
                           perfcal::cuda::compile_ahead, perfcal::is_nvidia_card_in_use});
}
