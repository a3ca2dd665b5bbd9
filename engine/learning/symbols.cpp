#include "engine/learning/symbols.h"

namespace perfcal::engine {

void Symbol::add(const starpu::SymbolHistory& history, const starpu::SizeValues& values, int run,
                 const std::set<starpu::Arch>& keeping_first) {
    summary.devices.insert(history.devices.begin(), history.devices.end());
    summary.has_other_workers |= history.has_other_workers;
    summary.is_multiple_regression |= history.is_multiple_regression;
    summary.exported += history.exported;
    for (const auto& [arch, footprint, size, mean_us, samples] : history.entries) {
        archs.insert(arch);
        times.push_back({{values, footprint, size},
                         arch,
                         mean_us,
                         mean_us > 0 ? samples : 0,
                         run,
                         keeping_first.contains(arch)});
    }
}

void Symbol::add_warm_up(const starpu::SymbolHistory& history, const starpu::SizeValues& values,
                         const starpu::Arch& arch) {
    for (const auto& entry : history.entries) {
        if (entry.arch != arch) continue;
        double usual_us = 0;  // if StarPU has kept no time, all counts as warm-up; the tasks are small
        for (const Time& time : times) {
            if (time.arch == arch && time.samples > 0 && time.observation.footprint == entry.footprint)
                usual_us = time.mean_us;
        }
        warm_ups_us[arch.type][{values, entry.footprint, entry.size}].push_back(
            static_cast<double>(entry.samples) * std::max(entry.mean_us - usual_us, 0.0));
    }
}

std::set<starpu::Observation> Symbol::observations() const {
    std::set<starpu::Observation> all;
    for (const auto& time : times) all.insert(time.observation);
    return all;
}

std::vector<starpu::Observation> Symbol::unexplained() const {
    std::vector<starpu::Observation> left;
    for (const auto& observation : observations()) {
        if (std::ranges::none_of(tasks,
                                 [&](const auto& task) { return starpu::explains(task, observation); }))
            left.push_back(observation);
    }
    return left;
}

}  // namespace perfcal::engine
