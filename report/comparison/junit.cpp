#include <fmt/core.h>

#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "core/text.h"
#include "report/comparison/sections.h"

namespace perfcal {
namespace {

using Tree = boost::property_tree::ptree;

class Suite {
public:
    /// `element` is "failure", "error", "skipped", or empty for a pass.
    void add(const std::string& group, const std::string& name, const std::string& element,
             std::string_view type = "", const std::string& message = "", const std::string& text = "") {
        Tree& test = tree_.add("testcase", "");
        test.put("<xmlattr>.classname", valid_text(group));
        test.put("<xmlattr>.name", valid_text(name));
        ++counts_[element];
        if (element.empty()) return;
        Tree& problem = test.add(element, valid_text(text));
        problem.put("<xmlattr>.message", valid_text(message));
        if (!type.empty()) problem.put("<xmlattr>.type", type);
    }

    Tree finish(const std::string& name) {
        tree_.put("<xmlattr>.name", valid_text(name));
        tree_.put("<xmlattr>.tests", tree_.count("testcase"));
        tree_.put("<xmlattr>.failures", counts_["failure"]);
        tree_.put("<xmlattr>.errors", counts_["error"]);
        tree_.put("<xmlattr>.skipped", counts_["skipped"]);
        return tree_;
    }

private:
    Tree tree_;
    std::map<std::string, int> counts_;
};

void add_series(Suite& suite, const SeriesChange& pair) {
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
    std::map<std::string, Suite> suites;
    for (const auto& pair : comparison.series) add_series(suites[pair.record().device.id], pair);
    Tree document;
    Tree& root = document.add("testsuites", "");
    root.put("<xmlattr>.name", valid_text(describe_sides(comparison)));
    for (auto& [device, suite] : suites) root.add_child("testsuite", suite.finish(device));

    // A reader that looks only for failed cases must not take a comparison that saw nothing for a pass.
    Suite whole;
    whole.add("perfcal", "coverage", comparison.verdict == Verdict::incomplete ? "error" : "", "incomplete",
              describe_verdict(comparison));
    std::vector<std::string> notes = comparison.caveats;
    for (const auto& difference : comparison.stack) notes.push_back(describe_difference(difference));
    root.add_child("testsuite", whole.finish("perfcal")).add("system-out", valid_text(join(notes, "\n")));

    std::ostringstream text;
    write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
    return text.str();
}

}  // namespace perfcal
