#include "cli/output.h"

#include "core/json.h"
#include "core/text.h"

namespace perfcal {

void print_line(std::string_view text) {
    fmt::print("{}\n", printable(text));
}

void print_json(const Json& object) {
    fmt::print("{}\n", json_text(object, 2));
}

void warn(std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "perfcal: {}\n", printable(message));
}

void report_error(std::string_view message, bool as_json) {
    warn(fmt::format("error: {}", message));
    if (as_json) print_json({{"error", message}});
}

std::string valid_text(const std::string& text) {
    return Json::parse(json_text(Json(printable(text))));
}

Json sizes_json(const CodeletInfo& codelet, const Sizes& sizes) {
    Json object = Json::object();
    for (size_t i = 0; i < sizes.size(); ++i) object[codelet.sizes.at(i).name] = sizes[i];
    return object;
}

Json config_json(const Configuration& configuration) {
    Json object = Json::object();
    for (const auto& [name, value] : configuration) {
        const Json parsed = Json::parse(value, nullptr, false);
        object[name] = parsed.is_number() ? parsed : Json(value);
    }
    return object;
}

Json ranges_json(const Tuning& tuning, const CodeletInfo& codelet) {
    const auto whole = [](double value) {
        return value < largest_exact ? Json(static_cast<int64_t>(value)) : Json(value);
    };
    Json rows = Json::array();
    for (const auto& [from, configuration] : tuning.ranges) {
        if (!rows.empty()) rows.back()["to"] = whole(from - 1);
        rows.push_back({{"from", whole(from)}, {"to", nullptr}, {"config", config_json(configuration)}});
    }
    for (const auto& [sizes, configuration] : tuning.exceptions) {
        rows.push_back({{"sizes", sizes_json(codelet, sizes)}, {"config", config_json(configuration)}});
    }
    return rows;
}

void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline) {
    for (const auto& [sizes, configuration] : describe(tuning, codelet)) {
        if (configuration.empty()) continue;
        print_line(fmt::format("  {}: {}{}", sizes, describe(configuration),
                               configuration == baseline ? " (the default)" : ""));
    }
}

Json unavailable_json(const std::vector<Unavailable>& unavailable) {
    Json rows = Json::array();
    for (const auto& [backend, reason, remedy] : unavailable) {
        rows.push_back({{"backend", backend}, {"reason", reason}, {"remedy", remedy}});
    }
    return rows;
}

Json outcome_json(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    Json row{
        {"codelet", record.codelet.name}, {"device", record.device.id},
        {"variant", record.variant},      {"outcome", series.failure ? series.failure->outcome : Outcome::ok},
        {"trials", series.trials},        {"failures", series.has_fault() ? series.failures : 0}};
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

std::string series_label(const SeriesRecord& record) {
    return fmt::format("{}/{} on {}", record.codelet.name, record.variant, record.device.id);
}

std::string describe_failure(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    const Failure& failure = series.failure.value();
    const bool has_size = failure.phase > Phase::compile && failure.outcome != Outcome::compile_error;
    return fmt::format("{}: {}{} ({}): {}", series_label(record), name_of(failure.outcome),
                       has_size ? " at " + record.codelet.describe(series.failed_at) : "",
                       name_of(failure.phase), failure.cause);
}

std::string failure_line(const SeriesResults& series) {
    return (is_fault(series.failure.value().outcome) ? "FAILED " : "Not measured: ") +
           describe_failure(series);
}

std::string skip_line(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    const auto& [sizes, skipped] = series.smallest_skip();
    const size_t others = series.skipped.size() - 1;
    return fmt::format("Skipped: {} at {}{}: {}", series_label(record), record.codelet.describe(sizes),
                       others > 0 ? fmt::format(" and {} more", others) : "", skipped.reason);
}

}  // namespace perfcal
