#include "serve/query/coverage.h"

#include <set>

#include "core/backend.h"
#include "host/machine.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

/// Whether a device has peers, or the host several nodes, only a worker can tell.
std::set<std::string> sure_transfers(const DeviceIdentity& device) {
    if (device.backend == host_backend) return {};
    constexpr auto all = names(TransferKind{});
    std::set<std::string> sure(all.begin(), all.end());
    sure.erase(std::string(name_of(TransferKind::peer)));
    return sure;
}

}  // namespace

std::vector<const SeriesResults*> latest_series(const std::vector<SeriesResults>& all) {
    std::vector<const SeriesResults*> latest;
    for (const auto& group : group_series(all)) {
        std::map<std::string, const SeriesResults*> of_variant;
        for (const auto* series : group) {
            if (series->record.codelet.source_hash == group.back()->record.codelet.source_hash) {
                of_variant[series->record.variant] = series;
            }
        }
        for (const auto& [variant, series] : of_variant) {
            const SeriesResults* failed = open_failure(group, *series);
            latest.push_back(failed != nullptr ? failed : series);
        }
    }
    return latest;
}

std::vector<Pool> latest_pools(const std::vector<SeriesResults>& all, const Conditions& conditions) {
    std::vector<Pool> pools;
    for (const auto* series : latest_series(all)) {
        const Pool pool{{series}, conditions.clock_of(series->record.device), conditions.cache};
        if (!series->failure && !pool.times_of(*series).empty()) pools.push_back(pool);
    }
    return pools;
}

std::vector<std::pair<std::string, DeviceIdentity>> missing_models(const std::vector<SeriesResults>& all,
                                                                   Cache cache, const CodeletFinder& finder) {
    std::map<std::string, DeviceIdentity> devices;
    std::map<std::string, std::set<std::string>> codelets_of_backend;
    const std::string host = host_name();
    for (const auto& series : all) {
        if (series.host != host || series.run_kind == RunKind::imported) continue;
        const SeriesRecord& record = series.record;
        devices[record.device.id] = record.device;
        if (!record.manifest.empty()) codelets_of_backend[record.device.backend].insert(record.codelet.name);
    }
    std::set<std::pair<std::string, std::string>> settled;  // served, or more than the device can do
    for (const auto& [name, manifest] : finder.built_ins()) {
        for (const auto& variant : read_manifest(manifest).variants) {
            codelets_of_backend[variant.backend].insert(name);
            for (const auto& [id, device] : devices) {
                if (!variant.suits(device)) settled.emplace(name, id);
            }
        }
    }

    // Some copies have no time on the device's clock, and measuring again would not give them one.
    for (const auto& pool : served_pools(all, {Clock::host, cache}))
        settled.emplace(pool.record().codelet.name, pool.record().device.id);

    std::vector<std::pair<std::string, DeviceIdentity>> missing;
    for (const auto& [id, device] : devices) {
        std::set<std::string> expected = codelets_of_backend[device.backend];
        expected.merge(sure_transfers(device));
        for (const auto& name : expected) {
            if (!settled.contains({name, id})) missing.emplace_back(name, device);
        }
    }
    return missing;
}

std::optional<Validation> stored_validation(const Pool& pool, const TimeTable& table,
                                            const std::vector<SeriesResults>& stored) {
    const SeriesResults& newest = *pool.series.front();
    std::optional<Validation> found;
    for (size_t left = stored.size(); left > 0; --left) {
        const SeriesResults& each = stored[left - 1];
        if (each.run_kind != RunKind::validation || each.host != newest.host ||
            each.started_at < newest.started_at || each.record.loaded != newest.record.loaded ||
            each.record.codelet.name != newest.record.codelet.name ||
            !ran_same_code(each.record, newest.record))
            continue;
        const auto times = pool.times_of(each);
        if (times.empty()) continue;
        Validation validation = validate_model(table, newest.record.codelet.sizes, times);
        if (validation.validity != Validity::too_few_sizes) return validation;
        if (!found) found = std::move(validation);
    }
    return found;
}

}  // namespace perfcal
