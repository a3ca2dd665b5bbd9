#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/records.h"

namespace perfcal {

// The phrases and the JSON keys that several commands and the page share.

using Json = nlohmann::ordered_json;

/// A line, and those that go under it.
struct Item {
    std::string text;
    std::vector<std::string> notes;
};

/// For files that allow neither control characters nor bytes that are not UTF-8.
std::string valid_text(const std::string& text);

/// {"m": 64, "n": 32}
Json sizes_json(const CodeletInfo& codelet, const Sizes& sizes);

/// Its `codelet`, `device` and `variant`.
Json series_json(const SeriesRecord& record);

Json text_or_null(const std::string& text);

/// A count that may be too large for an integer.
Json whole_json(double value);

/// How results were checked where no reference said what is right, as a clause; else empty.
std::string without_reference(Verification verification, const SeriesRecord& record);

/// The weakest of the levels that need no reference, among those of the times; else `full`.
Verification weakest_without_reference(const std::vector<StoredTime>& times);

/// The same for the weakest of its times; empty if it has failed.
std::string without_reference(const SeriesResults& series);

/// Tunables whose values are numbers are numbers here.
Json tunable_json(const std::string& value);
Json config_json(const Configuration& configuration);

/// Each range's `from`, `to` (of the sizes' product; null for no end) and `config`, then each exception's
/// `sizes` and `config`.
Json ranges_json(const Tuning& tuning, const CodeletInfo& codelet);

Json unavailable_json(const std::vector<Unavailable>& unavailable);

/// The keys that name a series, its outcome and, if it failed, how.
Json outcome_json(const SeriesResults& series);

/// Those that name a series that was never tried, and the reason.
Json not_run_json(const SeriesResults& series);

/// `describe_failure`, marked for a list of results.
std::string failure_line(const SeriesResults& series);

/// How often it failed, and what trying it again showed.
std::vector<std::string> failure_notes(const SeriesResults& series);

/// "2026-03-01 09:30"
std::string short_date(const StoredRun& run);

/// How many sizes a series skipped, and why it skipped the smallest of them.
std::string skip_line(const SeriesResults& series);

/// "cuda0     NVIDIA H100; 570.86", with `ids` in the first column.
std::string device_line(const std::string& ids, const DeviceIdentity& device);

/// The device's id, marked if the model is of a loaded core.
std::string device_label(const SeriesRecord& record);

}  // namespace perfcal
