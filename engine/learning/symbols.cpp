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
