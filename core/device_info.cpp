#include "core/device_info.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace perfcal {

bool is_same_fingerprint(std::string_view a, std::string_view b) {
    return a.empty() == b.empty() && (a.starts_with(b) || b.starts_with(a));
}

bool have_same_contents(const Fingerprints& a, const Fingerprints& b) {
    const auto prints = [](const Fingerprints& files) {
        std::vector<std::string_view> values;
        for (const auto& [path, print] : files) values.emplace_back(print);
        std::ranges::sort(values);
        return values;
    };
    return a.size() == b.size() && (a == b || std::ranges::equal(prints(a), prints(b), is_same_fingerprint));
}

double capability_of(const DeviceIdentity& device) {
    return parse_plain(value_of(device.hardware, "capability")).value_or(0);
}

std::string version_in_name(const std::filesystem::path& library) {
    const std::string name = library.filename();
    const size_t ending = name.rfind(".so.");
    return ending != std::string::npos ? name.substr(ending + 4) : "";
}

std::string driver_mismatch(const DeviceIdentity& device) {
    const auto library = device.software.find("driver_library");
    const auto module = device.software.find("kernel_module");
    if (library == device.software.end() || module == device.software.end()) return "";
    // A single number is the interface's version, and not the driver's.
    const std::string version = version_in_name(library->second);
    if (version.find('.') == std::string::npos || module->second.empty() || version == module->second)
        return "";
    return fmt::format("{}: the driver's library ({}) and its kernel module ({}) differ", device.id,
                       library->second, module->second);
}

}  // namespace perfcal
