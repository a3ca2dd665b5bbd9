#include "host/hardware.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "core/text.h"
#include "host/system.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// What the text starts with; 0 if that is no number.
double leading_number(const std::string& text) {
    const double number = std::strtod(text.c_str(), nullptr);
    return std::isfinite(number) ? std::clamp(number, 0.0, 1e15) : 0;
}

double number_in(const fs::path& file) {
    return leading_number(read_file(file));
}

/// Each slot's fields, by its number.
std::map<std::string, Properties> memory_slots(const fs::path& root) {
    static const std::regex field("E:MEMORY_DEVICE_([0-9]+)_([A-Z_]+)=(.*)");
    std::map<std::string, Properties> slots;
    for (const auto& line : split(read_file(root / "run/udev/data/+dmi:id"), "\n")) {
        if (std::smatch found; std::regex_match(line, found, field)) slots[found[1]][found[2]] = found[3];
    }
    return slots;
}

/// A slot's name as far as its channel's, such as "p0_node0_channel3"; empty if it names no channel.
std::string channel_of(const Properties& slot) {
    static const std::regex up_to_channel(".*channel[ _-]?([a-z]|[0-9]+)(?![a-z])");
    for (const char* field : {"BANK_LOCATOR", "LOCATOR"}) {
        const std::string name = lower_case(value_of(slot, field));
        if (std::smatch found; std::regex_search(name, found, up_to_channel)) return found.str();
    }
    return "";
}

fs::path pci_folder(const std::string& address, const fs::path& root) {
    std::error_code absent;
    return address.empty() ? fs::path() : fs::canonical(root / "sys/bus/pci/devices" / address, absent);
}

}  // namespace

int vector_bits() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return 512;
    if (__builtin_cpu_supports("avx")) return 256;
#endif
    return 128;
}

double base_clock_mhz(int thread, const fs::path& root) {
    const fs::path core = root / fmt::format("sys/devices/system/cpu/cpu{}", thread);
    const double intels_khz = number_in(core / "cpufreq/base_frequency");
    return intels_khz > 0 ? intels_khz / 1e3 : number_in(core / "acpi_cppc/nominal_freq");
}

double memory_channels_gb_per_s(const fs::path& root) {
    std::map<std::string, double> channels;  // two modules on one add nothing
    for (const auto& [number, slot] : memory_slots(root)) {
        if (leading_number(value_of(slot, "SIZE")) == 0) continue;
        const std::string channel = channel_of(slot);
        const double gb_per_s = leading_number(value_of(slot, "CONFIGURED_SPEED_MTS")) *
                                leading_number(value_of(slot, "DATA_WIDTH")) / 8e3;
        if (channel.empty() || gb_per_s == 0) return 0;
        channels[channel] = gb_per_s;
    }
    double total = 0;
    for (const auto& [channel, gb_per_s] : channels) total += gb_per_s;
    return total;
}

std::optional<int64_t> uncorrected_memory_errors(const fs::path& root) {
    std::optional<int64_t> total;
    std::error_code absent;
    for (const auto& controller : fs::directory_iterator(root / "sys/devices/system/edac/mc", absent)) {
        if (const std::string count = read_file(controller.path() / "ue_count"); !count.empty())
            total = total.value_or(0) + static_cast<int64_t>(leading_number(count));
    }
    return total;
}

PcieLink pcie_link(const std::string& address, LinkState state, const fs::path& root) {
    const std::string prefix = state == LinkState::best ? "max_link_" : "current_link_";
    PcieLink least;
    for (fs::path port = pci_folder(address, root); port.has_relative_path(); port = port.parent_path()) {
        // 2.5, 5 and 8 GT/s, and from there each generation doubles it.
        const double speed = number_in(port / (prefix + "speed"));
        const double width = number_in(port / (prefix + "width"));
        if (speed < 2 || width < 1 || width > 32) continue;
        const PcieLink own{static_cast<int>(std::lround(std::log2(speed))), static_cast<int>(width)};
        least = !least.is_known()
                    ? own
                    : PcieLink{std::min(least.generation, own.generation), std::min(least.width, own.width)};
    }
    return least;
}

bool is_pci_path_visible(const std::string& address, const fs::path& root) {
    return !pci_folder(address, root).empty() && !is_virtual_machine(root);
}

}  // namespace perfcal
