#include "cli/output.h"

#include <unistd.h>

#include <atomic>
#include <cstring>

#include "core/backend.h"
#include "core/json.h"
#include "core/text.h"

namespace perfcal {
namespace {

std::atomic<int> first_output_errno = 0;
std::atomic<bool> has_lost_warning = false;

void note_output_failure() {
    if (first_output_errno == 0) first_output_errno = errno != 0 ? errno : EIO;
}

}  // namespace

void print_document(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (std::ferror(stdout) != 0) note_output_failure();
}

void flush_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) note_output_failure();
}

bool finish_output() {
    flush_output();
    // Network file systems report a full disk only when a descriptor is closed.
    if (const int copy = dup(STDOUT_FILENO); copy >= 0 && close(copy) != 0) note_output_failure();
    if (const int cause = first_output_errno; cause != 0 && cause != EPIPE) {
        warn(fmt::format(
            "error: standard output cannot be written: {}; check where it goes, and the free space",
            std::strerror(cause)));
    }
    return first_output_errno == 0 && !has_lost_warning;
}

void print_line(std::string_view text) {
    print_document(printable(text) + '\n');
}

void print_json(const Json& object) {
    print_document(json_text(object, 2) + '\n');
}

void warn(std::string_view message) {
    flush_output();
    if (std::fputs(fmt::format("perfcal: {}\n", printable(message)).c_str(), stderr) == EOF)
        has_lost_warning = true;
}

void warn_of_skipped(size_t rows, const std::string& reason) {
    warn(fmt::format("skipped {}: {}", counted(rows, "row"), reason));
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

Json series_json(const SeriesRecord& record) {
    return {{"codelet", record.codelet.name}, {"device", record.device.id}, {"variant", record.variant}};
}

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json whole_json(double value) {
    return value < largest_exact ? Json(std::llround(value)) : Json(value);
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

void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline) {
    for (const auto& [sizes, configuration] : describe(tuning, codelet)) {
        if (configuration.empty()) continue;
        print_line(fmt::format("  {}: {}{}", sizes, describe(configuration),
                               configuration == baseline ? " (the default)" : ""));
    }
}

Json unavailable_json(const std::vector<Unavailable>& unavailable) {
    Json rows = Json::array();
    for (const auto& [word, reason, remedy] : unavailable) {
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

std::string series_label(const SeriesRecord& record) {
    return fmt::format("{}/{} on {}", record.codelet.name, record.variant, record.device.id);
}

std::string describe_failure(const Failure& failure, const CodeletInfo& codelet, const Sizes& sizes) {
    const bool has_size = failure.phase > Phase::compile && failure.outcome != Outcome::compile_error;
    return fmt::format("{}{} ({}): {}", name_of(failure.outcome),
                       has_size ? " at " + codelet.describe(sizes) : "", name_of(failure.phase),
                       failure.cause);
}

std::string describe_failure(const SeriesResults& series) {
    return fmt::format("{}: {}", series_label(series.record),
                       describe_failure(series.failure.value(), series.record.codelet, series.failed_at));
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

}  // namespace perfcal
