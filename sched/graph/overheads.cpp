#include "sched/graph/overheads.h"

#include "core/backend.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr double runtime_us = 10;  // about what StarPU's dmdas takes to submit, place and release a task
constexpr double usual_bytes_per_us = 10'000;

double own_cache_bytes(const Topology& topology) {
    const auto level = topology.caches.find("L2");
    if (level == topology.caches.end()) return mib;
    // "16 x 1.25 MiB"
    const std::string& text = level->second;
    return std::strtod(&text[text.rfind('x') + 1], nullptr) *
           static_cast<double>(text.ends_with("KiB") ? kib : mib);
}

double memory_bytes_per_us(const Catalogue& catalogue) {
    const DeviceModel* triad = catalogue.for_runtime("triad", host_backend);
    if (triad == nullptr || triad->is_imported()) return usual_bytes_per_us;
    const Sizes largest = triad->codelet().largest_sizes();
    return triad->codelet().memory_at(largest) / triad->variants.front().predict(largest).time_us;
}

}  // namespace

Overheads runtime_overheads(const Catalogue& catalogue, Cache cache) {
    if (cache == Cache::cold) return {runtime_us};
    return {runtime_us, own_cache_bytes(catalogue.topology()), memory_bytes_per_us(catalogue)};
}

}  // namespace perfcal
