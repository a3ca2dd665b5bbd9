#include "cli/coverage.h"

#include <set>

#include "core/backend.h"
#include "core/machine.h"
#include "core/manifest.h"

namespace perfcal {

std::vector<const SeriesResults*> latest_series(const std::vector<SeriesResults>& all) {
    using Place = std::pair<std::string, std::string>;  // codelet and device
    std::map<Place, std::string> last_hash;
    std::map<std::pair<Place, std::string>, const SeriesResults*> latest;
    for (auto series = all.rbegin(); series != all.rend(); ++series) {
        const SeriesRecord& record = series->record;
        const Place place{record.codelet.name, record.device.id};
        if (last_hash.try_emplace(place, record.codelet.source_hash).first->second ==
            record.codelet.source_hash) {
            latest.try_emplace({place, record.variant}, &*series);
        }
    }
    std::vector<const SeriesResults*> result;
    for (const auto& [key, series] : latest) result.push_back(series);
    return result;
}

std::vector<std::pair<std::string, DeviceIdentity>> missing_models(const std::vector<SeriesResults>& all,
                                                                   const Snapshot& snapshot,
                                                                   const CodeletFinder& finder) {
    std::map<std::string, DeviceIdentity> devices;
    std::map<std::string, std::set<std::string>> codelets_of_backend;
    const std::string host = host_name();
    for (const auto& series : all) {
        if (series.host != host) continue;
        const SeriesRecord& record = series.record;
        devices[record.device.id] = record.device;
        if (!record.manifest.empty()) codelets_of_backend[record.device.backend].insert(record.codelet.name);
    }
    for (const auto& [name, manifest] : finder.built_ins()) {
        for (const auto& variant : read_manifest(manifest).variants)
            codelets_of_backend[variant.backend].insert(name);
    }

    std::vector<std::pair<std::string, DeviceIdentity>> missing;
    for (const auto& [id, device] : devices) {
        std::set<std::string> expected = codelets_of_backend[device.backend];
        for (const TransferKind kind : transfer_kinds()) {
            // Whether a device has peers, or the host several nodes, only a worker can tell.
            if (device.backend != host_backend && kind != TransferKind::peer) expected.emplace(name_of(kind));
        }
        for (const auto& name : expected) {
            if (snapshot.find(name, id) == nullptr) missing.emplace_back(name, device);
        }
    }
    return missing;
}

}  // namespace perfcal
