#include <fmt/format.h>

#include <set>

#include "cli/commands/commands.h"
#include "cli/importing/store.h"
#include "cli/model_text.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr size_t most_listed_reasons = 10;

/// A flag fills in what the file does not say, renames the file's only value, or picks one among several.
void apply_flag(std::vector<PlainSeries>& all, std::string PlainSeries::*member, const std::string& what,
                const std::string& value, const ImportOptions& options) {
    std::set<std::string> named;
    for (const auto& series : all) {
        if (!(series.*member).empty()) named.insert(series.*member);
        if (value.empty() && (series.*member).empty()) {
            throw Error("{}{}: the file does not say which {} this is; give --{}", options.file.string(),
                        series.first_line > 0 ? fmt::format(":{}", series.first_line) : "", what, what);
        }
    }
    if (value.empty()) return;
    if (!is_fair_name(value)) throw Error("--{}: use at most 200 printable characters", what);
    if (named.size() > 1 && !named.contains(value)) {
        throw Error("{} has several {}s, and '{}' is not one of them; {}", options.file.string(), what, value,
                    suggest(value, {named.begin(), named.end()}));
    }
    if (named.size() > 1)
        std::erase_if(all, [&](const PlainSeries& series) { return series.*member != value; });
    for (auto& series : all) series.*member = value;
}

void warn_of_lookalikes(const std::vector<PlainSeries>& all, const ImportOptions& options) {
    std::map<std::string, const PlainSeries*> first;
    for (const auto& series : all) {
        const PlainSeries& other = *first.try_emplace(lower_case(series.codelet), &series).first->second;
        if (other.codelet == series.codelet || series.first_line == 0) continue;
        warn(fmt::format(
            "{}:{}: '{}' is kept apart from '{}' of line {}; if they are one codelet, spell them alike",
            options.file.string(), series.first_line, series.codelet, other.codelet, other.first_line));
    }
}

size_t count_measurements(const Results& results) {
    size_t count = 0;
    for (const auto& series : results.series) count += series.rows.size();
    return results.trials.empty()
               ? count
               : std::ranges::count_if(results.trials, [](const auto& each) { return !each.failure; });
}

}  // namespace

ExitStatus run_import(const CommonOptions& common, const ImportOptions& options) {
    // Bad input is refused before the database is created or written.
    Results results = read_results(options.file, {common.csv, options.time, options.host});
    apply_flag(results.series, &PlainSeries::codelet, "codelet", options.codelet, options);
    apply_flag(results.series, &PlainSeries::device, "device", options.device, options);
    warn_of_lookalikes(results.series, options);
    const size_t count = count_measurements(results);
    const std::string first_codelet = results.series.front().codelet;
    Json object{
        {"format", results.format}, {"label", text_or_null(options.label)}, {"skipped", Json::array()}};
    for (const auto& [reason, rows] : results.skipped) {
        if (object["skipped"].size() < most_listed_reasons)
            warn(fmt::format("skipped {}: {}", counted(rows, "row"), reason));
        object["skipped"].push_back({{"rows", rows}, {"reason", reason}});
    }

    Database database = Database::open_for_writing(common.database_path());
    const std::optional<int64_t> run_id = store_import(std::move(results), database, common, options);
    // The import that stored it may have been killed before its fit.
    const std::vector<FittedModel> models =
        run_id ? fit_run(database, *run_id, usable_threads()) : fit_missing(database, usable_threads());
    if (common.json) {
        object.update(
            {{"imported", run_id ? count : 0}, {"duplicate", !run_id}, {"models", fitted_json(models)}});
        print_json(object);
    } else if (run_id) {
        print_fitted(models);
        print_line(fmt::format("Imported {} measurements, unverified; next, `{}`.", count,
                               common.on_this_database("perfcal show " + shell_word(first_codelet))));
    } else {
        print_line("These times were imported before under this label, so nothing was added.");
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
