#include "report/junit.h"

#include <fmt/format.h>

#include "core/text.h"
#include "report/comparison/sections.h"

namespace perfcal {
namespace {

void add_series(JunitSuite& suite, const SeriesChange& pair) {
    const SeriesRecord& record = pair.record();
    const auto add = [&](auto... outcome) {
        suite.add(record.device.id, record.codelet.name + "/" + record.variant, outcome...);
    };
    const auto slower = describe_changes(pair, Change::slower);
    const auto is_inconclusive = [](const CellChange& cell) { return cell.change == Change::inconclusive; };
    if (pair.status == SeriesStatus::new_failure) {
        const Failure& failure = pair.after->failure.value();
        add("failure", name_of(failure.outcome), describe_failure(*pair.after),
            join(failure_notes(*pair.after), "\n") + "\n" + failure.output);
    } else if (!slower.empty()) {
        add("failure", "slower", slower[0], join(slower, "\n"));
    } else if (pair.status == SeriesStatus::missing) {
        add("error", "missing", pair.reason);
    } else if (const auto doubts = describe_possible_slowdowns(pair); !doubts.empty()) {
        add("error", "inconclusive", doubts[0], join(doubts, "\n"));
    } else if (pair.status == SeriesStatus::known_failure) {
        add("skipped", "", "as before: " + describe_failure(*pair.after));
    } else if (pair.status == SeriesStatus::unmeasured) {
        add("skipped", "", pair.reason);
    } else if (!pair.cells.empty() && std::ranges::all_of(pair.cells, is_inconclusive)) {
        add("skipped", "", fmt::format("inconclusive, {}", name_of(pair.cells[0].obstacle)));
    } else {
        add("");
    }
}

}  // namespace

std::string comparison_junit(const RunComparison& comparison) {
    std::map<std::string, JunitSuite> suites;
    for (const auto& pair : comparison.series) add_series(suites[pair.record().device.id], pair);

    // A reader that looks only for failed cases must not take a comparison that saw nothing for a pass.
    JunitSuite whole;
    whole.add("perfcal", "coverage", comparison.verdict == Verdict::incomplete ? "error" : "", "incomplete",
              describe_verdict(comparison));
    std::vector<std::string> notes = comparison.caveats;
    for (const auto& difference : comparison.stack) notes.push_back(describe_difference(difference));
    return junit_document(describe_sides(comparison), suites, whole, join(notes, "\n"));
}

}  // namespace perfcal
