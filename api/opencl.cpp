// The C API's way from a program's OpenCL device to its models.

#include <dlfcn.h>
#include <fmt/format.h>

#include "api/boundary.h"
#include "core/opencl_ids.h"
#include "core/text.h"
#include "models/comparison/devices.h"

using namespace perfcal;

namespace {

/// The loader that the program is linked with. The library is built without OpenCL, so the few types and
/// numbers that it needs of the specification are written out.
class OpenclLoader {
public:
    using Handle = void*;

    /// In the order of their ids.
    static std::vector<Handle> devices() {
        std::vector<Handle> all;
        for (Handle platform : list("clGetPlatformIDs"))
            std::ranges::copy(list("clGetDeviceIDs", platform, all_types), std::back_inserter(all));
        std::ranges::stable_sort(all, {}, [&](Handle device) {
            return opencl_id_key((value<uint64_t>(device, device_type) & cpu_type) != 0, platform_of(device));
        });
        return all;
    }

    /// As much of what the worker records as `match_devices` reads.
    static DeviceIdentity identify(Handle device, size_t ordinal) {
        const auto ask = [&](uint32_t name) { return trim(text("clGetDeviceInfo", device, name)); };
        DeviceIdentity identity{fmt::format("opencl{}", ordinal), "opencl", ask(device_name),
                                fmt::format("{} {}", trim(platform_of(device)), ask(driver_version))};
        if (ask(device_extensions).find("cl_khr_pci_bus_info") != std::string::npos) {
            const auto [domain, bus, slot, function] = value<std::array<uint32_t, 4>>(device, pci_bus_info);
            identity.hardware["pci"] = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
        }
        return identity;
    }

private:
    static constexpr uint64_t cpu_type = 2;
    static constexpr uint64_t all_types = 0xFFFFFFFF;
    static constexpr uint32_t platform_name = 0x0902;
    static constexpr uint32_t device_type = 0x1000;
    static constexpr uint32_t device_name = 0x102B;
    static constexpr uint32_t driver_version = 0x102D;
    static constexpr uint32_t device_extensions = 0x1030;
    static constexpr uint32_t device_platform = 0x1031;
    static constexpr uint32_t pci_bus_info = 0x410F;

    /// A call that fails leaves its outputs as they were, which is empty.
    template <class... Arguments>
    static void call(const char* name, Arguments... arguments) {
        void* function = dlsym(RTLD_DEFAULT, name);
        if (function == nullptr) throw Error("this program is not linked with the OpenCL loader");
        reinterpret_cast<int32_t (*)(Arguments...)>(function)(arguments...);
    }

    template <class... Arguments>
    static std::vector<Handle> list(const char* function, Arguments... arguments) {
        uint32_t count = 0;
        call(function, arguments..., uint32_t{0}, nullptr, &count);
        std::vector<Handle> handles(count);
        if (count > 0) call(function, arguments..., count, handles.data(), nullptr);
        return handles;
    }

    template <class T>
    static T value(Handle device, uint32_t name) {
        T result{};
        call("clGetDeviceInfo", device, name, sizeof(T), &result, nullptr);
        return result;
    }

    static std::string text(const char* function, Handle object, uint32_t name) {
        size_t bytes = 0;
        call(function, object, name, size_t{0}, nullptr, &bytes);
        std::vector<char> letters(bytes + 1);
        call(function, object, name, bytes, letters.data(), nullptr);
        return letters.data();
    }

    static std::string platform_of(Handle device) {
        return text("clGetPlatformInfo", value<Handle>(device, device_platform), platform_name);
    }
};

/// Those on which the codelet has a model that is not imported.
std::vector<DeviceIdentity> devices_measured_with(const Catalogue& catalogue, std::string_view codelet) {
    std::vector<DeviceIdentity> devices;
    for (const auto* any : catalogue.devices()) {
        const DeviceModel* model = catalogue.for_runtime(codelet, any->device().id);
        if (model != nullptr && !model->is_imported()) devices.push_back(model->device());
    }
    return devices;
}

}  // namespace

perfcal_status perfcal_find_opencl(const perfcal_models* models, const char* codelet, void* device,
                                   const perfcal_model** out) {
    if (out != nullptr) *out = nullptr;
    if (models == nullptr || codelet == nullptr || device == nullptr || out == nullptr)
        return report_null(__func__);
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        const auto handles = OpenclLoader::devices();
        const auto place = static_cast<size_t>(std::ranges::find(handles, device) - handles.begin());
        if (place == handles.size()) throw Error("the OpenCL loader does not list that device");
        std::vector<DeviceIdentity> present;
        for (const auto handle : handles) present.push_back(OpenclLoader::identify(handle, present.size()));

        const std::vector<DeviceIdentity> measured = devices_measured_with(models->catalogue, codelet);
        const DeviceIdentity* match = match_present_devices(present, measured)[place];
        // What has failed under its present id is not served under a former one.
        const LiveModel* by_id = models->catalogue.find(codelet, present[place].id, true);
        if (match != nullptr && (by_id == nullptr || by_id->current() != nullptr))
            return perfcal_find_loaded(models, codelet, match->id.c_str(), out);
        return report_no_model(codelet, present[place].name, present[place].id);
    });
}
