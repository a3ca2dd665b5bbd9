#include "serve/query/sides.h"

#include <algorithm>

#include "core/text.h"
#include "host/machine.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_listed_labels = 40;

[[noreturn]] void refuse_side(const std::string& word, const std::vector<StoredRun>& runs,
                              const Invocation& invocation) {
    throw Error("'{}' is neither a file, nor a label or a run of {}; {}", word,
                invocation.database_path().string(), known_labels(runs, invocation));
}

/// Those with the label of its newest qualification, or else of its newest run.
Side latest_in_file(const fs::path& path) {
    Database database = Database::open_for_reading(path);
    std::vector<StoredRun> runs = database.read_runs();
    if (runs.empty()) throw Error("{} has no runs; name another file", path.string());
    const auto qualification = std::find_if(runs.rbegin(), runs.rend(), [](const StoredRun& run) {
        return run.record.kind == RunKind::qualification;
    });
    const StoredRun newest = qualification != runs.rend() ? *qualification : runs.back();
    std::erase_if(runs, [&](const StoredRun& run) {
        return run.record.label != newest.record.label || run.started_at > newest.started_at;
    });
    return {path, path.string() + (newest.record.label.empty() ? "" : ":" + newest.record.label),
            std::move(runs)};
}

}  // namespace

std::string known_labels(const std::vector<StoredRun>& runs, const Invocation& invocation) {
    if (runs.empty()) {
        return fmt::format("it has no runs yet, so start with `{}`",
                           invocation.on_this_database("perfcal qualify --label old"));
    }
    std::vector<std::string> labels;
    for (auto run = runs.rbegin(); run != runs.rend() && labels.size() < most_listed_labels; ++run) {
        const std::string label = shell_word(one_line(run->record.label));
        if (!run->record.label.empty() && std::ranges::count(labels, label) == 0) labels.push_back(label);
    }
    return fmt::format("{}, and `{}` lists the ids",
                       labels.empty() ? "no run there has a label" : "its labels are " + join(labels, ", "),
                       invocation.on_this_database("perfcal runs"));
}

std::vector<std::string> unmatched_devices_in(const RunSet& set, std::vector<std::string> words) {
    const auto devices = set.devices();
    std::erase_if(words, [&](const std::string& word) {
        return std::ranges::any_of(devices,
                                   [&](const DeviceIdentity& device) { return means_device(word, device); });
    });
    return words;
}

std::vector<StoredRun> runs_named(const std::string& word, std::vector<StoredRun> runs) {
    const auto has_label = [&](const StoredRun& run) { return !word.empty() && run.record.label == word; };
    const auto has_id = [&](const StoredRun& run) { return word == fmt::format("@{}", run.id); };
    const bool is_label = std::ranges::any_of(runs, has_label) && std::ranges::none_of(runs, has_id);
    std::erase_if(runs, [&](const StoredRun& run) {
        return is_label ? !has_label(run) : word != std::to_string(run.id) && !has_id(run);
    });
    return runs;
}

RunSet load_runs(Database& database, const std::string& label, std::vector<StoredRun> runs) {
    std::vector<int64_t> ids;
    for (const auto& run : runs) ids.push_back(run.id);
    const std::string name = label_or_id(label, runs.back());
    return gather_runs(name, std::move(runs), database.read_series_of_runs(ids));
}

RunSet load_side(Side side) {
    const auto is_foreign = [host = host_name()](const StoredRun& run) {
        return run.record.host != host && run.record.kind != RunKind::imported;
    };
    if (!std::ranges::all_of(side.runs, is_foreign)) std::erase_if(side.runs, is_foreign);
    const std::string newest_host = side.runs.back().record.host;
    std::erase_if(side.runs,
                  [&](const StoredRun& run) { return is_foreign(run) && run.record.host != newest_host; });
    Database database = Database::open_for_reading(side.database);
    return load_runs(database, side.name, std::move(side.runs));
}

Side find_side(const std::string& word, const Invocation& invocation) {
    const fs::path database_path = invocation.database_path();
    const std::vector<StoredRun> all = Database::open_for_reading(database_path).read_runs();
    if (auto runs = runs_named(word, all); !runs.empty()) {
        const bool is_label = runs[0].record.label == word;
        return {database_path, is_label ? word : "", std::move(runs)};
    }
    std::error_code unreadable;
    if (fs::is_regular_file(word, unreadable)) return latest_in_file(word);
    for (size_t colon = word.find(':'); colon != std::string::npos; colon = word.find(':', colon + 1)) {
        const fs::path path = word.substr(0, colon);
        if (!fs::is_regular_file(path, unreadable)) continue;
        Database other = Database::open_for_reading(path);
        auto runs = runs_named(word.substr(colon + 1), other.read_runs());
        if (runs.empty()) refuse_side(word.substr(colon + 1), other.read_runs(), {.database = path});
        return {path, word, std::move(runs)};
    }
    refuse_side(word, all, invocation);
}

Side find_side_or_all(const std::string& word, const Invocation& invocation) {
    if (!word.empty()) return find_side(word, invocation);
    return {invocation.database_path(), "",
            Database::open_for_reading(invocation.database_path()).read_runs()};
}

void narrow(RunSet& set, const std::set<std::string>& codelets, const std::vector<std::string>& devices) {
    std::erase_if(set.series, [&](const SeriesResults& series) {
        return (!codelets.empty() && !codelets.contains(series.record.codelet.name)) ||
               !is_wanted(devices, series.record.device);
    });
}

}  // namespace perfcal
