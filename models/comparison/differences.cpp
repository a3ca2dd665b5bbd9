#include "models/comparison/differences.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/backend.h"
#include "models/fleet/node.h"

namespace perfcal {
namespace {

using DevicePair = std::pair<DeviceIdentity, DeviceIdentity>;

std::vector<DevicePair> measured_pairs(const RunComparison& comparison) {
    std::vector<DevicePair> pairs;
    const auto later = comparison.after->devices();
    for (const auto& device : comparison.before->devices()) {
        const auto match =
            std::ranges::find(later, value_of(comparison.device_ids, device.id), &DeviceIdentity::id);
        if (match != later.end() && !is_imported(device) && !is_imported(*match))
            pairs.emplace_back(device, *match);
    }
    return pairs;
}

std::vector<Difference> differences(const Properties& before, const Properties& after) {
    Properties all = before;
    all.insert(after.begin(), after.end());
    std::vector<Difference> found;
    for (const auto& [name, any] : all) {
        Difference difference{name, value_of(before, name), value_of(after, name)};
        if (difference.before != difference.after) found.push_back(std::move(difference));
    }
    return found;
}

/// Those that both sides know.
std::vector<Difference> known_differences(const Properties& before, const Properties& after) {
    std::vector<Difference> found = differences(before, after);
    std::erase_if(found, [](const Difference& each) { return each.before.empty() || each.after.empty(); });
    return found;
}

/// Of the variables that its libraries read, and of what its compilers read besides its sources.
std::vector<Difference> build_changes(const SeriesRecord& before, const SeriesRecord& after) {
    constexpr size_t most_inputs = 3;  // a new C library changes hundreds
    if (!before.build || !after.build) return {};
    std::vector<Difference> found = known_differences(before.build->inputs, after.build->inputs);
    found.resize(std::min(found.size(), most_inputs));
    // A series that failed early has loaded nothing that reads a variable.
    if (before.libraries.empty() != after.libraries.empty()) return found;
    for (auto& each : differences(before.build->environment, after.build->environment)) {
        if (each.what != "LD_PRELOAD" && each.what.find(".so") == std::string::npos)
            found.push_back(std::move(each));
    }
    return found;
}

/// A driver may rename a device; where it is the same one, that is a change of the stack.
bool is_renamed(const DevicePair& pair) {
    const auto& [before, after] = pair;
    const std::string uuid = value_of(before.hardware, "uuid");
    return (before.resource == host_resource && before.backend != host_backend) ||
           (!uuid.empty() && uuid == value_of(after.hardware, "uuid"));
}

void add_hardware_caveats(const RunComparison& comparison, std::vector<std::string>& caveats) {
    const auto add = [&](const std::string& where, const std::vector<Difference>& changes) {
        std::vector<std::string> parts;
        for (const auto& each : changes)
            parts.push_back(fmt::format("{} {} -> {}", each.what, each.before, each.after));
        if (!parts.empty())
            caveats.push_back(fmt::format("different hardware, {}: {}", where, fmt::join(parts, "; ")));
    };
    const auto machine = [](const RunSet& set) {
        const RunRecord& run = set.newest().record;
        return Properties{{"host", run.kind == RunKind::imported ? "" : run.host},
                          {"processor", value_of(run.system, "processor")}};
    };
    add("the machine", known_differences(machine(*comparison.before), machine(*comparison.after)));
    for (const auto& pair : measured_pairs(comparison)) {
        auto changes = known_differences(pair.first.hardware, pair.second.hardware);
        std::erase_if(changes, [&](const Difference& each) {
            return is_renamed(pair) && (each.what == "model" || each.what == "uuid");
        });
        add(pair.second.id, changes);
    }
}

void add_source_caveats(const RunComparison& comparison, std::vector<std::string>& caveats) {
    std::set<std::string> edited;
    std::set<std::string> retuned;
    for (const auto& pair : comparison.series) {
        if (pair.before == nullptr || pair.after == nullptr) continue;
        const SeriesRecord& before = pair.before->record;
        const SeriesRecord& after = pair.after->record;
        if (is_imported(before.device) || is_imported(after.device)) continue;
        if (!has_same_sources(before, after)) edited.insert(after.codelet.name);
        if (before.tuning != after.tuning) retuned.insert(after.codelet.name);
    }
    if (!edited.empty())
        caveats.push_back(fmt::format("changed sources or libraries: {}", fmt::join(edited, ", ")));
    if (!retuned.empty()) caveats.push_back(fmt::format("changed parameters: {}", fmt::join(retuned, ", ")));
}

void add_run_caveats(const RunSet& set, std::vector<std::string>& caveats) {
    if (set.newest().record.kind == RunKind::imported) {
        caveats.push_back(fmt::format("{} was imported, so its results are unverified", set.name));
    }
    if (!set.pooled.empty()) {
        caveats.push_back(fmt::format("{} pools its newest times with those of run {}", set.name,
                                      fmt::join(set.pooled, ", ")));
    }
    if (!set.superseded.empty()) {
        caveats.push_back(fmt::format("in {}, later runs replace run {}, which can be compared by its id",
                                      set.name, fmt::join(set.superseded, ", ")));
    }
    if (!set.other_cards.empty()) {
        caveats.push_back(
            fmt::format("{} has several cards called {}; only `perfcal compare` includes them all", set.name,
                        plain_id(set.other_cards.front().record.device.id)));
    }
    if (!set.failed_earlier.empty()) {
        caveats.push_back(fmt::format("{} keeps the failures of run {}, which had the same stack and sources",
                                      set.name, fmt::join(set.failed_earlier, ", ")));
    }
    for (const auto& device : set.devices()) {
        if (const std::string mismatch = driver_mismatch(device); !mismatch.empty()) {
            caveats.push_back(fmt::format("in {}, {}", set.name, mismatch));
        }
    }
}

/// What a change in the file is called, and its value. A Python package's description lies in a folder such
/// as "torch-2.11.0.dist-info".
std::pair<std::string, std::string> name_and_state(const std::filesystem::path& file,
                                                   const std::string& print) {
    const std::filesystem::path folder = file.parent_path().filename();
    if (folder.extension() != ".dist-info" && folder.extension() != ".egg-info")
        return {file.extension() == ".py" ? folder / file.filename() : file.filename(), print};
    const std::string package = folder.stem();
    const size_t dash = std::min(package.find('-'), package.size() - 1);
    return {package.substr(0, dash), fmt::format("{} ({})", package.substr(dash + 1), print.substr(0, 8))};
}

/// By name, since an upgrade may move a library as well as change it.
std::vector<Difference> file_changes(const Fingerprints& before, const Fingerprints& after) {
    const auto by_name = [](const Fingerprints& files) {
        Properties named;
        for (const auto& [path, print] : files) named.insert(name_and_state(path, print));
        return named;
    };
    std::vector<Difference> found = differences(by_name(before), by_name(after));
    std::erase_if(found, [](const Difference& each) { return is_same_fingerprint(each.before, each.after); });
    return found;
}

void add_once(std::vector<Difference>& all, std::vector<Difference> more, const std::string& device) {
    for (auto& each : more) {
        // The CPU's driver is the OS kernel, so one change may come under two names.
        auto known = std::ranges::find_if(all, [&](const Difference& other) {
            return other.before == each.before && other.after == each.after;
        });
        if (known == all.end()) {
            each.devices = {device};
            all.push_back(std::move(each));
        } else if (!known->devices.empty() && std::ranges::count(known->devices, device) == 0) {
            known->devices.push_back(device);
        }
    }
}

}  // namespace

std::vector<std::string> find_other_causes(const RunComparison& comparison) {
    std::vector<std::string> caveats;
    add_hardware_caveats(comparison, caveats);
    add_source_caveats(comparison, caveats);
    return caveats;
}

std::vector<std::string> find_caveats(const RunComparison& comparison) {
    std::vector<std::string> caveats = find_other_causes(comparison);
    const StoredRun& baseline = comparison.before->newest();
    if (baseline.id == comparison.after->newest().id &&
        baseline.started_at == comparison.after->newest().started_at) {
        caveats.emplace_back("both sides are the same run");
    }
    if (baseline.status != RunStatus::complete)
        caveats.push_back(fmt::format("run {} did not finish", baseline.id));
    for (const auto* set : {comparison.before, comparison.after}) add_run_caveats(*set, caveats);
    return caveats;
}

std::vector<Difference> find_stack_changes(const RunComparison& comparison) {
    const RunRecord& before = comparison.before->newest().record;
    const RunRecord& after = comparison.after->newest().record;
    if (before.kind == RunKind::imported || after.kind == RunKind::imported) return {};
    std::vector<Difference> all = differences(before.system, after.system);
    std::erase_if(all, [](const Difference& each) { return each.what == "processor"; });
    if (before.version != after.version) all.push_back({"perfcal", before.version, after.version});
    for (const auto& pair : measured_pairs(comparison)) {
        const auto summary = [&](const DeviceIdentity& device) {
            return Properties{{"driver", device.driver},
                              {"id", plain_id(device.id)},
                              {"name", is_renamed(pair) ? device.name : ""}};
        };
        const auto& [earlier, later] = pair;
        add_once(all, differences(summary(earlier), summary(later)), later.id);
        const auto software = differences(earlier.software, later.software);
        add_once(all, software, later.id);
        // Fingerprints say little, unless nothing else shows the change.
        if (software.empty()) add_once(all, file_changes(earlier.files, later.files), later.id);
    }
    for (const auto& pair : comparison.series) {
        if (pair.before == nullptr || pair.after == nullptr) continue;
        const Fingerprints& earlier = pair.before->record.libraries;
        const Fingerprints& later = pair.after->record.libraries;
        if (!earlier.empty() && !later.empty())
            add_once(all, file_changes(earlier, later), pair.record().device.id);
        add_once(all, build_changes(pair.before->record, pair.after->record), pair.record().device.id);
    }
    return all;
}

std::vector<Difference> find_code_changes(const SeriesChange& pair) {
    return known_differences(pair.before->record.details, pair.after->record.details);
}

bool may_change_host_speed(const Properties& before, const Properties& after) {
    return std::ranges::any_of(known_differences(before, after), [](const Difference& each) {
        return each.what == "os_kernel" || each.what == "microcode" || each.what == "governor" ||
               each.what == "processor";
    });
}

}  // namespace perfcal
