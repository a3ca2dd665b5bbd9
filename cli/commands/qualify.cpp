#include "cli/results/results.h"
#include "core/json.h"
#include "models/comparison/verdict.h"
#include "report/comparison/sections.h"

namespace perfcal {
namespace {

/// A run against itself shows what a later one could be told from.
void print_baseline(const engine::Qualification& run, const CommonOptions& common,
                    const CalibrateOptions& options) {
    const RunSet& set = *run.after;
    for (const auto& series : set.series) {
        if (series.failure) {
            print_line(failure_line(series));
            for (const auto& line : failure_notes(series)) print_line("    " + line);
        }
    }
    std::map<std::pair<std::string, std::string>, std::set<std::string>> not_run;
    for (const auto& series : set.series) {
        if (series.failure || !series.times.empty()) continue;
        not_run[{series.record.device.id, series.smallest_skip().second.reason}].insert(
            series.record.codelet.name);
    }
    for (const auto& [why, names] : not_run) {
        print_line(fmt::format("Not measured on {}, {}: {}", why.first, some_names(names), why.second));
    }
    for (const auto& series : set.series) {
        if (const std::string how = without_reference(series); !how.empty())
            print_line(fmt::format("{}: {}", series_label(series.record), how));
        if (const size_t count = unchecked_sizes(series.times).size(); count > 0) {
            print_line(fmt::format("{}: at {}, only the guard zones were checked, and not the values",
                                   series_label(series.record), counted(count, "size")));
        }
    }
    for (const auto& device : set.devices()) print_line(device_line(device.id, device));
    print_line();
    for (const auto& line : describe_coverage(compare_runs(set, set))) print_line(line);
    const std::string& label = options.label;
    const std::string next = shell_command(
        {"perfcal", "qualify", "--label", label == "new" ? "newer" : "new", "--against", set.name});
    print_line(fmt::format("\n{} {:.1f} s; stored {}.{}", run.was_interrupted ? "Interrupted after" : "Took",
                           run.seconds,
                           !options.shard_folder.empty() ? "in " + run.database_path.string()
                                                         : fmt::format("as run {}", run.run_id.value()),
                           label.empty() ? "" : " After the upgrade: " + common.on_this_database(next)));
}

}  // namespace

ExitStatus run_qualify(const CommonOptions& common, const CalibrateOptions& measuring,
                       const QualifyOptions& options) {
    const Delivery& delivery = options.delivery;
    if (!options.against &&
        (delivery.format.value_or(OutputFormat::text) > OutputFormat::json || !delivery.files.empty()))
        throw Error("--format and -o are for a comparison; add --against");
    check_delivery(common, delivery);
    Measuring measurer(common, measuring);
    const engine::Qualification run = engine::qualify(measuring, options, measurer.context);
    if (!run.run_id && !run.was_interrupted && !run.is_redundant)
        warn(
            "nothing was measured: these codelets have no variant for these devices; see `perfcal codelets`");
    if (!run.run_id && options.against)
        warn("nothing was stored, so nothing was compared and no file was written");

    Json object{{"results", Json::array()}, {"not_run", Json::array()}, {"busy", run.busy_devices}};
    for (const auto& series : run.series) {
        if (series.is_untried()) {
            object["not_run"].push_back(not_run_json(series.results));
            continue;
        }
        Json& row = object["results"].emplace_back(outcome_json(series.results));
        if (series.record().details.contains(has_no_outputs)) row[has_no_outputs] = "yes";
    }
    object.update(run_json(run, measuring));
    if (run.comparison) return deliver_comparison(common, options.delivery, *run.comparison, object);
    if (common.json) {
        print_json(object);
    } else if (run.run_id) {
        print_baseline(run, common, measuring);
    }
    return run.exit_status;
}

}  // namespace perfcal
