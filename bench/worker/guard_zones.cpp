#include "bench/worker/guard_zones.h"

#include <fmt/format.h>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"

namespace perfcal {

GuardZones::GuardZones(Workspace& workspace, std::vector<Buffer> buffers, uint64_t seed)
    : workspace_(&workspace), buffers_(std::move(buffers)), expected_(2 * buffers_.size() * guard_bytes) {
    for (size_t i = 0; i < 2 * buffers_.size(); ++i) {
        const Region own = zone(i);
        const auto values = std::span(expected_).subspan(i * guard_bytes, guard_bytes);
        // Each zone has values of its own, so that copying one buffer's guard over another's shows.
        Pattern{Pattern::Kind::guard, buffers_[i / 2].type, mix(seed, own.offset)}.fill(values, 0);
        std::byte* place = own.on_host() != nullptr ? own.on_host() : workspace.staging() + i * guard_bytes;
        std::memcpy(place, values.data(), guard_bytes);
        if (own.on_host() == nullptr) workspace.device().upload(own, place);
    }
    workspace.device().finish();
}

Region GuardZones::zone(size_t index) const {
    const Region region = buffers_[index / 2].region;
    return {region.memory, index % 2 == 0 ? region.offset - guard_bytes : region.offset + region.bytes,
            guard_bytes};
}

void GuardZones::check() const {
    std::vector<std::byte*> places;
    for (size_t i = 0; i < 2 * buffers_.size(); ++i) {
        const Region own = zone(i);
        places.push_back(own.on_host() != nullptr ? own.on_host() : workspace_->staging() + i * guard_bytes);
        if (own.on_host() == nullptr) workspace_->device().download(places.back(), own);
    }
    workspace_->device().finish();
    for (size_t i = 0; i < places.size(); ++i) {
        const auto& [region, type, name] = buffers_[i / 2];
        Comparison comparison(type);
        comparison.exact({places[i], guard_bytes}, 0, &expected_[i * guard_bytes]);
        if (comparison.wrong_count() == 0) continue;
        const auto width = static_cast<int64_t>(size_of(type));
        const int64_t index =
            (static_cast<int64_t>(zone(i).offset) - static_cast<int64_t>(region.offset)) / width +
            static_cast<int64_t>(comparison.first_wrong());
        throw Fault(Outcome::wrong_result,
                    fmt::format("wrote {} of {}, at {}[{}]", index < 0 ? "before the start" : "past the end",
                                name, name, index));
    }
}

}  // namespace perfcal
