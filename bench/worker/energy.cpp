#include "bench/worker/energy.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "core/stopwatch.h"
#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr double longest_stall_s = 1;

std::optional<double> number_in(const fs::path& file) {
    double number = 0;
    return std::ifstream(file) >> number ? std::optional(number) : std::nullopt;
}

/// One of RAPL's counters, which wrap round every few minutes.
struct Zone {
    fs::path file;
    double range_uj = 0;
    double last_uj = 0;
};

struct Step {
    double joules = 0;
    double at_s = 0;
};

/// A counter moves in steps, up to ten a second on a GPU, so a mean is right only from one step to another.
std::optional<Step> next_step(const EnergyCounter& counter) {
    const auto before = counter.joules();
    for (const Stopwatch waited; before && waited.seconds() < longest_stall_s;) {
        std::this_thread::sleep_for(std::chrono::duration<double>(counter.window_s / 100));
        const auto now = counter.joules();
        if (!now) break;
        if (*now != *before) return Step{*now, now_s()};
    }
    return std::nullopt;
}

std::optional<double> watch(const EnergyCounter& counter) {
    std::this_thread::sleep_for(std::chrono::duration<double>(counter.settling_s));
    const auto first = next_step(counter);
    if (!first) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::duration<double>(counter.window_s));
    const auto last = next_step(counter);
    if (!last || last->joules <= first->joules) return std::nullopt;
    return (last->joules - first->joules) / (last->at_s - first->at_s);
}

}  // namespace

EnergyCounter host_energy_counter() {
    const fs::path folder = environment("PERFCAL_POWERCAP", "/sys/class/powercap");
    std::vector<Zone> zones;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        // AMD's have Intel's prefix too. Other zones are parts of a package, or count it again.
        const std::string name = trim(read_file(entry.path() / "name"));
        if (!entry.path().filename().string().starts_with("intel-rapl:") ||
            !(name.starts_with("package") || name == "dram"))
            continue;
        const fs::path file = entry.path() / "energy_uj";
        const auto now_uj = number_in(file);
        if (!now_uj)
            return {.absence =
                        fmt::format("{} cannot be read; ask for read access, or run as root", file.string())};
        zones.push_back({file, number_in(entry.path() / "max_energy_range_uj").value_or(0), *now_uj});
    }
    if (zones.empty())
        return {.absence =
                    fmt::format("{} has no RAPL counter, as is usual in containers and virtual machines",
                                folder.string())};
    const auto read = [zones, total_uj = 0.0]() mutable -> std::optional<double> {
        for (auto& zone : zones) {
            const auto now_uj = number_in(zone.file);
            if (!now_uj) return std::nullopt;
            total_uj += *now_uj - zone.last_uj + (*now_uj < zone.last_uj ? zone.range_uj : 0);
            zone.last_uj = *now_uj;
        }
        return total_uj * 1e-6;
    };
    return {.joules = read, .settling_s = 0.02, .window_s = 0.1};
}

std::optional<double> measure_power(const EnergyCounter& counter, const std::function<void()>& work) {
    // Another thread reads the counter, or the device would idle meanwhile.
    auto watts = std::async(std::launch::async, watch, std::cref(counter));
    while (watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready) work();
    return watts.get();
}

}  // namespace perfcal
