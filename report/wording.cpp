#include "report/wording.h"

#include "core/backend.h"
#include "core/json.h"
#include "core/text.h"

namespace perfcal {

std::string valid_text(const std::string& text) {
    return Json::parse(json_text(Json(printable(text))));
}

Json sizes_json(const CodeletInfo& codelet, const Sizes& sizes) {
    Json object = Json::object();
    for (size_t i = 0; i < sizes.size(); ++i) object[codelet.sizes.at(i).name] = sizes[i];
    return object;
}

Json series_json(const SeriesRecord& record) {
    return {{"codelet", record.codelet.name}, {"device", record.device.id}, {"variant", record.variant}};
}

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json whole_json(double value) {
    return value < largest_exact ? Json(std::llround(value)) : Json(value);
}

std::string without_reference(Verification verification, const SeriesRecord& record) {
    const std::string unwritten = value_of(record.details, partly_unwritten);
    const std::string oracle = value_of(record.details, held_against);
    if (verification == Verification::agreement) {
        const bool is_own_oracle = oracle == record.variant + " on " + record.device.id;
        return fmt::format("with no reference, it was only found to agree with {}",
                           is_own_oracle    ? "its default configuration"
                           : oracle.empty() ? "the first variant"
                                            : oracle);
    }
    if (verification != Verification::repeat) return "";
    return fmt::format(
        "with no reference, it was only checked by guard zones and by repeating it{}",
        unwritten.empty() ? "" : fmt::format(", and it leaves part of {} unwritten", unwritten));
}

Verification weakest_without_reference(const std::vector<StoredTime>& times) {
    for (const Verification level : {Verification::repeat, Verification::agreement}) {
        if (std::ranges::count(times, level, &StoredTime::verification) != 0) return level;
    }
    return Verification::full;
}

std::string without_reference(const SeriesResults& series) {
    return series.failure ? "" : without_reference(weakest_without_reference(series.times), series.record);
}

Json tunable_json(const std::string& value) {
    const Json parsed = Json::parse(value, nullptr, false);
    return parsed.is_number() ? parsed : Json(value);
}

Json config_json(const Configuration& configuration) {
    Json object = Json::object();
    for (const auto& [name, value] : configuration) object[name] = tunable_json(value);
    return object;
}

Json ranges_json(const Tuning& tuning, const CodeletInfo& codelet) {
    Json rows = Json::array();
    for (const auto& [from, configuration] : tuning.ranges) {
        if (!rows.empty()) rows.back()["to"] = whole_json(from - 1);
        rows.push_back({{"from", whole_json(from)}, {"to", nullptr}, {"config", config_json(configuration)}});
    }
    for (const auto& [sizes, configuration] : tuning.exceptions) {
        rows.push_back({{"sizes", sizes_json(codelet, sizes)}, {"config", config_json(configuration)}});
    }
    return rows;
}

Json unavailable_json(const std::vector<Unavailable>& unavailable) {
    Json rows = Json::array();
    for (const auto& [word, reason, remedy, is_broken] : unavailable) {
        rows.push_back({{"backend", backend_of_id(word)},
                        {"device", word == backend_of_id(word) ? Json() : Json(word)},
                        {"reason", reason},
                        {"remedy", remedy}});
    }
    return rows;
}

Json outcome_json(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    Json row = series_json(record);
    row.update({{"outcome", series.failure ? series.failure->outcome : Outcome::ok},
                {"trials", series.trials},
                {"failed_trials", series.has_fault() ? series.failures : 0}});
    if (series.failure) {
        row["phase"] = series.failure->phase;
        row["cause"] = series.failure->cause;
        row["sizes"] = sizes_json(record.codelet, series.failed_at);
        row["config"] = config_json(record.tuning.at(series.failed_at));
        row["output"] = series.failure->output;
        for (const char* key : {when_alone, when_unoptimised}) {
            if (record.details.contains(key)) row[key] = record.details.at(key);
        }
    }
    return row;
}

Json not_run_json(const SeriesResults& series) {
    Json row = series_json(series.record);
    row["reason"] = series.skipped.empty() ? "interrupted" : series.smallest_skip().second.reason;
    return row;
}

std::string failure_line(const SeriesResults& series) {
    return (is_fault(series.failure.value().outcome) ? "FAILED " : "Not measured: ") +
           describe_failure(series);
}

std::vector<std::string> failure_notes(const SeriesResults& series) {
    std::vector<std::string> notes;
    if (series.has_fault() && series.trials >= series.failures) {
        notes.push_back(fmt::format("{} of {} trials failed", series.failures, series.trials));
    }
    const Properties& details = series.record.details;
    if (details.contains(when_alone)) notes.push_back("alone in a fresh process, " + details.at(when_alone));
    if (details.contains(when_unoptimised)) notes.push_back("unoptimised, " + details.at(when_unoptimised));
    return notes.empty() ? notes : std::vector{join(notes, "; ")};
}

std::string short_date(const StoredRun& run) {
    return replace_all(run.started_at.substr(0, 16), "T", " ");
}

std::string skip_line(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    const auto& [sizes, skipped] = series.smallest_skip();
    const size_t others = series.skipped.size() - 1;
    return fmt::format("Skipped: {} at {}{}: {}", series_label(record), record.codelet.describe(sizes),
                       others > 0 ? fmt::format(" and {} more", others) : "", skipped.reason);
}

std::string device_line(const std::string& ids, const DeviceIdentity& device) {
    return fmt::format("{:<9} {}; {}", ids, device.name, device.driver);
}

std::string device_label(const SeriesRecord& record) {
    return record.device.id + (record.loaded ? " (loaded)" : "");
}

}  // namespace perfcal
