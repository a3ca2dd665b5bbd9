#include "engine/qualification/repeat.h"

#include <algorithm>

#include "engine/selection.h"
#include "engine/verification.h"
#include "host/installation.h"
#include "models/comparison/comparison.h"
#include "models/comparison/devices.h"
#include "serve/query/lookup.h"
#include "serve/query/sides.h"
#include "spec/manifest.h"

namespace perfcal::engine {
namespace {

/// A calibration has far more sizes than can be repeated in many processes.
constexpr size_t most_calibrated_sizes = 8;

void adopt_cells(Series& series, const SeriesResults& earlier) {
    std::map<std::pair<double, Sizes>, Cell> cells;
    const auto add = [&](const Sizes& old_sizes, std::optional<Verification> before) {
        const auto sizes = series.record().codelet.in_order(earlier.record.codelet.size_names(), old_sizes);
        if (!sizes) return;
        Cell cell = chosen_cell(series, *sizes);
        if (before) cell.with_reference = runs_reference(series.plan, for_cell_as_before(*before));
        cells.try_emplace({volume(*sizes), *sizes}, cell);
    };
    for (const auto& time : earlier.times) add(time.sizes, time.verification);
    if (earlier.has_fault()) add(earlier.failed_at, std::nullopt);

    const size_t stride =
        earlier.run_kind == RunKind::qualification ? 1 : cells.size() / most_calibrated_sizes + 1;
    size_t index = 0;
    for (const auto& [key, cell] : cells) {
        if (index++ % stride == 0 || cell.sizes == earlier.failed_at) series.cells.push_back(cell);
    }
}

}  // namespace

Pairing::Pairing(const RunSet& earlier, const std::deque<Series>& all) : earlier_of(all.size()) {
    RunSet offered{"", {StoredRun{}}};
    for (const auto& series : all) offered.series.push_back(series.results);
    const RunComparison comparison = compare_runs(earlier, offered);
    for (const auto& [before, after] : comparison.device_ids) devices.insert(after);
    for (const auto& pair : comparison.series) {
        if (pair.after != nullptr) earlier_of[pair.after - offered.series.data()] = pair.before;
    }
}

void adopt_configuration(Series& series, const SeriesRecord& earlier) {
    if (series.variant != nullptr) series.results.record.tuning = adapted_to(*series.variant, earlier.tuning);
    series.results.record.loaded = earlier.loaded;
    series.may_shrink = false;
}

std::string word_for(const SeriesRecord& record) {
    const std::string& name = record.codelet.name;
    if (record.manifest.empty()) return name;
    // perfcal itself may have moved since.
    const auto built_ins = built_in_manifests();
    const bool was_built_in = built_ins.contains(name) && record.manifest.ends_with(fmt::format(
                                                              "/lib/perfcal/kernels/{0}/{0}.toml", name));
    std::string path = was_built_in ? built_ins.at(name) : record.manifest;
    if (const std::string now = read_codelet_for(name, path).info.name; now != name) {
        throw Error("{} now describes '{}', not '{}'; restore the name, or qualify anew", path, now, name);
    }
    return path;
}

Repeat::Repeat(RunSet& earlier, Request asked, const QualifyRequest& qualifying, Database& database)
    : earlier_(earlier), request_(std::move(asked)) {
    if (earlier.newest().record.kind == RunKind::imported) {
        throw Error(
            "{} was imported, and has no code to run again; qualify without --against, then use `perfcal "
            "compare`",
            earlier.name);
    }
    const CodeletFinder finder(database);
    std::set<std::string> named;
    for (const auto& word : request_.codelets) named.merge(finder.names_of(word));
    for (const auto& word : request_.devices) backend_of(word);
    unmatched_devices_ = unmatched_devices_in(earlier, request_.devices);
    narrow(earlier, named, request_.devices);
    if (earlier.series.empty()) {
        throw Error("{} has nothing to repeat{}", earlier.name,
                    named.empty() && request_.devices.empty()
                        ? "; choose another run"
                        : " among these codelets and devices; name others, or none");
    }
    added_ = named;
    std::set<std::string> seen = named;
    request_.devices.clear();
    for (const auto& series : earlier.series) {
        const SeriesRecord& record = series.record;
        added_.erase(record.codelet.name);
        if (!seen.insert(record.codelet.name).second) continue;
        try {
            request_.codelets.push_back(word_for(record));
        } catch (const Error& error) {
            absent_.push_back({"", record.codelet.name, error.what()});
        }
    }
    if (!request_.label.empty() && request_.label == qualifying.against) {
        throw Error(
            "this run would replace the baseline that it is compared with; choose another --label, or, "
            "if that is meant, give --against @{}",
            earlier.newest().id);
    }
    const RunRecord& run = earlier.newest().record;
    if (!request_.seed) request_.seed = run.seed;
    if (!qualifying.has_budget) request_.budget_s = run.budget_s;
    if (!qualifying.has_timeout) request_.timeout_s = run.timeout_s;
}

std::vector<Absence> Repeat::apply(std::deque<Series>& all, const Inventory& inventory) const {
    std::vector<Absence> absent = absent_;
    const Pairing pairing(earlier_, all);
    std::deque<Series> kept;
    for (size_t i = 0; i < all.size(); ++i) {
        Series& series = all[i];
        const SeriesRecord& record = series.record();
        series.baseline = pairing.earlier_of[i];
        if (series.baseline == nullptr) {
            if (added_.contains(record.codelet.name) && pairing.devices.contains(record.device.id)) {
                kept.push_back(std::move(series));
            }
            continue;
        }
        adopt_configuration(series, series.baseline->record);
        if (series.plan.pins.empty()) adopt_cells(series, *series.baseline);
        try {
            if (series.variant != nullptr) require_library(*series.variant);
        } catch (const Error& error) {
            absent.push_back({"", record.codelet.name, error.what()});
            continue;
        }
        kept.push_back(std::move(series));
    }
    all = std::move(kept);

    std::vector<DeviceIdentity> present;
    for (const auto& device : inventory.devices) present.push_back(device.identity);
    const auto matches = match_devices(earlier_.devices(), present);
    for (const auto& device : earlier_.devices()) {
        if (matches.contains(device.id)) continue;
        const auto known = std::ranges::find(inventory.unavailable, device.backend, &Unavailable::backend);
        absent.push_back(
            {device.id, "",
             fmt::format(
                 "{} is gone{}", device.name,
                 known != inventory.unavailable.end() ? ": " + known->reason + "; " + known->remedy : "")});
    }
    return absent;
}

}  // namespace perfcal::engine
