#pragma once

#include "models/comparison/comparison.h"
#include "report/wording.h"

namespace perfcal {

// A comparison in words, for any format to lay out.

struct Section {
    std::string title;
    std::vector<Item> items;
};

/// "old (run 1, 2026-03-01 09:30) -> new (run 2, ...)"
std::string describe_sides(const RunComparison& comparison);

/// In the order in which they matter; none is empty.
std::vector<Section> describe_comparison(const RunComparison& comparison);

/// The verdict, with its grounds.
std::string describe_verdict(const RunComparison& comparison);

/// For each device: how much was run, and the smallest change that could be seen.
std::vector<std::string> describe_coverage(const RunComparison& comparison);

/// One for each range of neighbouring sizes that changed in that way: "n=512 to 4096: +12% (+10% to +14%)".
std::vector<std::string> describe_changes(const SeriesChange& pair, Change change);

/// One for each size that may be much slower: "n=512: +80%, 10 us -> 18 us; the device was busy".
std::vector<std::string> describe_possible_slowdowns(const SeriesChange& pair);

std::string describe_difference(const Difference& difference);

// The whole of it, in each format.

std::string comparison_text(const RunComparison& comparison);
std::string comparison_markdown(const RunComparison& comparison);
Json comparison_json(const RunComparison& comparison);
Json findings_json(const SeriesChange& pair);
Json differences_json(const std::vector<Difference>& differences);

/// One suite for each device, and one case for each series.
std::string comparison_junit(const RunComparison& comparison);

}  // namespace perfcal
