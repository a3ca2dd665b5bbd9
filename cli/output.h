#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "core/records.h"

namespace perfcal {

using Json = nlohmann::ordered_json;

// All text reaches the terminal through these, which strip what could drive it.

void print_line(std::string_view text = "");
void print_json(const Json& object);
void warn(std::string_view message);
void report_error(std::string_view message, bool as_json);

/// For files that allow neither control characters nor bytes that are not UTF-8.
std::string valid_text(const std::string& text);

/// {"m": 64, "n": 32}
Json sizes_json(const CodeletInfo& codelet, const Sizes& sizes);

/// Tunables whose values are numbers are numbers here.
Json config_json(const Configuration& configuration);

/// Each range's `from`, `to` (of the sizes' product; null for no end) and `config`, then each exception's
/// `sizes` and `config`.
Json ranges_json(const Tuning& tuning, const CodeletInfo& codelet);

/// A line for each of those; none if the variant has no tunables.
void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline = {});

Json unavailable_json(const std::vector<Unavailable>& unavailable);

/// The keys that name a series, its outcome and, if it failed, how.
Json outcome_json(const SeriesResults& series);

/// "blur/plain on cpu"
std::string series_label(const SeriesRecord& record);

/// "blur/plain on cpu: wrong_result at n=1027 (verify): y[1024] is 0, expected 1"
std::string describe_failure(const SeriesResults& series);

/// The same, marked for a list of results.
std::string failure_line(const SeriesResults& series);

/// How many sizes a series skipped, and why it skipped the smallest of them.
std::string skip_line(const SeriesResults& series);

}  // namespace perfcal
