// The OpenCL back end: finds the devices of every platform, and drivers that are installed but not
// registered.

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bench/opencl/device.h"
#include "bench/opencl/runtime.h"
#include "bench/worker/libraries.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/nvml.h"
#include "bench/worker/sensors.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "host/system.h"

namespace perfcal::opencl {
namespace {

constexpr const char* nvidia_library = "libnvidia-opencl.so.1";

/// The vendor's library. By the ICD specification, a platform starts with its table of functions.
std::string driver_library(cl_platform_id platform) {
    void* const* functions = *reinterpret_cast<void* const* const*>(platform);
    return library_at(functions[1]);  // clGetPlatformInfo, which every driver has
}

DeviceIdentity identify(const cl::Device& device, int ordinal) {
    cl_platform_id platform_id = nullptr;
    check(device.getInfo(CL_DEVICE_PLATFORM, &platform_id), "clGetDeviceInfo");
    const cl::Platform platform(platform_id);
    const std::string pci = pci_address(device);
    const auto uuid = query<std::array<uint8_t, 16>>(device, "cl_khr_device_uuid", CL_DEVICE_UUID_KHR);
    const std::string library = driver_library(platform_id);

    DeviceIdentity identity;
    identity.id = fmt::format("opencl{}", ordinal);
    identity.name = trim(device.getInfo<CL_DEVICE_NAME>());
    identity.driver = fmt::format("{} {}", trim(platform.getInfo<CL_PLATFORM_NAME>()),
                                  trim(device.getInfo<CL_DRIVER_VERSION>()));
    identity.resource = is_cpu(device) ? std::string(host_resource)
                        : pci.empty()  ? identity.id
                                       : fmt::format("{}{}", pci_resource, pci);
    identity.hardware = {
        {"model", identity.name},
        {"uuid", uuid ? fmt::format("{:02x}", fmt::join(*uuid, "")) : ""},
        {"pci", pci},
        {"cores", std::to_string(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>())},
    };
    identity.software = {{"platform", trim(platform.getInfo<CL_PLATFORM_VERSION>())}};
    if (!library.empty()) {
        identity.software["driver_library"] = std::filesystem::weakly_canonical(library);
        identity.files[library] = fingerprint(library);
    }
    if (library.find("libnvidia") != std::string::npos) {
        identity.software["kernel_module"] = trim(read_file(nvidia_module_version));
    }
    return identity;
}

/// Containers often mount NVIDIA's driver without the file that tells the loader about it.
void notice_unregistered_driver(Inventory& inventory) {
    if (dlopen(nvidia_library, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return;
    if (dlopen(nvidia_library, RTLD_LAZY | RTLD_LOCAL) == nullptr) return;
    inventory.unavailable.push_back(
        {"opencl", fmt::format("NVIDIA's OpenCL driver ({}) is installed but not registered", nvidia_library),
         fmt::format("mkdir -p ~/icd && echo {} > ~/icd/nvidia.icd && export OCL_ICD_VENDORS=~/icd/",
                     nvidia_library)});
}

void list_devices(const MachineMap& machine, Inventory& inventory) {
    const auto devices = all_devices();
    if (devices.empty()) {
        inventory.unavailable.push_back(
            {"opencl", "no OpenCL driver offers a device",
             "install the GPU vendor's driver, or pocl-opencl-icd for the CPU, and check OCL_ICD_VENDORS"});
    }
    // The list keeps the loader's order, which is how StarPU numbers them.
    for (const cl::Device& handle : devices_in_loader_order()) {
        const auto ordinal =
            static_cast<int>(std::ranges::find(devices, handle.get(), &cl::Device::get) - devices.begin());
        DeviceInfo& device = inventory.devices.emplace_back();
        device.identity = identify(handle, ordinal);
        device.ordinal = ordinal;
        device.memory_bytes =
            static_cast<int64_t>(std::min(handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
                                          handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() / 4 * 3));
        device.capacity = {static_cast<int64_t>(handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
                           static_cast<int64_t>(handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>())};
        cl_bool is_unified = CL_FALSE;
        handle.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &is_unified);
        device.rating = rate_card(pci_address(handle));
        device.rating.shares_host_memory = is_unified == CL_TRUE || is_cpu(handle);
        device.has_lazy_loading = true;
        device.numa_node = machine.node_near(pci_address(handle));
        device.compiles_in_context = !is_cpu(handle);
        device.is_exclusive = Nvml(pci_address(handle)).is_exclusive();
        device.largest_group = static_cast<int64_t>(handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
    }
    notice_unregistered_driver(inventory);
}

}  // namespace
}  // namespace perfcal::opencl

int main() {
    // The loader that comes with CUDA finds nothing in a folder that is named without its final slash.
    std::error_code unreadable;
    if (const std::string vendors = perfcal::environment("OCL_ICD_VENDORS");
        std::filesystem::is_directory(vendors, unreadable)) {
        setenv("OCL_ICD_VENDORS", (vendors + "/").c_str(), 1);
    }
    return perfcal::serve({perfcal::opencl::list_devices, perfcal::opencl::open_device,
                           perfcal::opencl::compile_ahead, perfcal::is_nvidia_card_in_use});
}
