#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/records.h"

namespace perfcal {

using Json = nlohmann::ordered_json;

/// A line, and those that go under it.
struct Item {
    std::string text;
    std::vector<std::string> notes;
};

// All text reaches the terminal through these, which strip what could drive it. A write that fails stops
// nothing, so that what was measured is still stored; `finish_output` tells of it.

void print_line(std::string_view text = "");
void print_json(const Json& object);
void warn(std::string_view message);
void warn_of_skipped(size_t rows, const std::string& reason);
void report_error(std::string_view message, bool as_json);

/// A whole document that is already in its final form.
void print_document(std::string_view text);

/// Call it after writing to `std::cout`, while `errno` still tells why that failed.
void flush_output();

/// Whether all output and every warning was written. If not, it says why, unless a pipe's reader has left.
bool finish_output();

/// For files that allow neither control characters nor bytes that are not UTF-8.
std::string valid_text(const std::string& text);

/// {"m": 64, "n": 32}
Json sizes_json(const CodeletInfo& codelet, const Sizes& sizes);

/// Its `codelet`, `device` and `variant`.
Json series_json(const SeriesRecord& record);

Json text_or_null(const std::string& text);

/// A count that may be too large for an integer.
Json whole_json(double value);

/// Tunables whose values are numbers are numbers here.
Json tunable_json(const std::string& value);
Json config_json(const Configuration& configuration);

/// Each range's `from`, `to` (of the sizes' product; null for no end) and `config`, then each exception's
/// `sizes` and `config`.
Json ranges_json(const Tuning& tuning, const CodeletInfo& codelet);

/// A line for each of those; none if the variant has no tunables.
void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline = {});

Json unavailable_json(const std::vector<Unavailable>& unavailable);

/// The keys that name a series, its outcome and, if it failed, how.
Json outcome_json(const SeriesResults& series);

/// Those that name a series that was never tried, and the reason.
Json not_run_json(const SeriesResults& series);

/// "blur/plain on cpu"
std::string series_label(const SeriesRecord& record);

/// "wrong_result at n=1027 (verify): y[1024] is 0, expected 1"
std::string describe_failure(const Failure& failure, const CodeletInfo& codelet, const Sizes& sizes);

/// That, after the series' label.
std::string describe_failure(const SeriesResults& series);

/// The same, marked for a list of results.
std::string failure_line(const SeriesResults& series);

/// How often it failed, and what trying it again showed.
std::vector<std::string> failure_notes(const SeriesResults& series);

/// "2026-03-01 09:30"
std::string short_date(const StoredRun& run);

/// How many sizes a series skipped, and why it skipped the smallest of them.
std::string skip_line(const SeriesResults& series);

}  // namespace perfcal
