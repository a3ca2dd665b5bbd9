#include "sched/placement.h"

#include <algorithm>

#include "core/backend.h"

namespace perfcal {
namespace {

/// An id may have passed to other hardware between two measurements. Imports name no hardware.
bool may_be_one_device(const DeviceModel& a, const DeviceModel& b) {
    return a.is_imported() || b.is_imported() || a.device().hardware == b.device().hardware;
}

}  // namespace

std::optional<Candidate> consider(const Snapshot& snapshot, const DeviceModel& model, const Sizes& sizes,
                                  const Links& links) {
    Candidate candidate{&model, sizes, model.predict(sizes)};
    if (model.device().backend == host_backend || model.codelet().buffers.empty()) return candidate;

    for (const auto& [kind, is_carried] :
         {std::pair{links.to_device, &is_input}, {links.to_host, &is_output}}) {
        const DeviceModel* link = snapshot.find(name_of(kind), model.device().id);
        if (link == nullptr || !may_be_one_device(*link, model)) return std::nullopt;
        for (const auto& buffer : model.codelet().buffers) {
            if (!is_carried(buffer.access)) continue;
            const double bytes = std::clamp(model.codelet().bytes_of(buffer, sizes), 1.0, largest_exact);
            candidate.transfer_us += link->predict(Sizes{static_cast<int64_t>(bytes)}).estimate.time_us;
        }
    }
    return candidate;
}

}  // namespace perfcal
