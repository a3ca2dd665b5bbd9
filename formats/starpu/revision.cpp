#include <algorithm>

#include "formats/starpu/model_file.h"

namespace perfcal::starpu {
namespace {

/// StarPU ignores a core's index unless it is told not to, and then takes the last of their blocks.
bool is_only_of(const Combination& combination, const Combination::Device& device) {
    if (combination.devices.size() != 1) return false;
    const auto& [type, index, cores] = combination.devices[0];
    return type == device.type && cores == device.cores &&
           (index == device.index || type == static_cast<int>(WorkerType::cpu));
}

void revise_implementations(Combination& combination, const std::vector<Revision>& revisions,
                            const std::set<EntryKey>& withdrawable, EntryCounts& counts) {
    std::vector<Implementation>& implementations = combination.implementations;
    implementations.resize(std::max(implementations.size(), revisions.size()));
    for (size_t i = 0; i < revisions.size(); ++i) {
        const Revision& revision = revisions[i];
        counts.withdrawn += implementations[i].withdraw([&](uint32_t footprint) {
            return (revision.is_all_refused || revision.refused.contains(footprint)) &&
                   !revision.predictions.entries.contains(footprint) &&
                   withdrawable.contains({combination.arch(i).value(), footprint});
        });
        implementations[i].update(revision.predictions);
        counts.added += revision.predictions.entries.size();
    }
    while (!implementations.empty() && implementations.back() == Implementation{}) implementations.pop_back();
}

}  // namespace

EntryCounts revise(ModelFile& file, const Revisions& revisions, const std::set<EntryKey>& withdrawable) {
    EntryCounts counts;
    for (const auto& [worker, of_implementations] : revisions) {
        const Combination::Device device{static_cast<int>(worker.first), worker.second};
        const auto is_its = [&](const Combination& each) { return is_only_of(each, device); };
        if (std::ranges::none_of(file, is_its)) file.push_back({{device}});
        for (auto& combination : file) {
            if (is_its(combination))
                revise_implementations(combination, of_implementations, withdrawable, counts);
        }
    }
    // StarPU aborts when it saves such a block.
    std::erase_if(file, [](const Combination& each) { return each.implementations.empty(); });
    return counts;
}

}  // namespace perfcal::starpu
