#include <fmt/format.h>

#include <set>

#include "cli/results/results.h"
#include "core/json.h"
#include "core/text.h"
#include "formats/results/store.h"
#include "host/machine.h"

namespace perfcal {
namespace {

constexpr size_t most_listed_reasons = 10;

/// A flag fills in what the file does not say, renames the file's only value, or picks one among several.
void apply_flag(Results& results, std::string PlainSeries::*member, const std::string& what,
                const std::string& value, const ImportOptions& options) {
    std::vector<PlainSeries>& all = results.series;
    std::set<std::string> named;
    for (const auto& series : all) named.insert(series.*member);
    if (named.erase("") != 0 && (value.empty() || (named.size() == 1 && !named.contains(value)))) {
        // Otherwise the flag would rename some rows and fill in others, and so mix the two.
        const size_t line = std::ranges::find(all, "", member)->first_line;
        throw Error("{}{}: the file does not say which {} this is; {}", options.file.string(),
                    line > 0 ? fmt::format(":{}", line) : "", what,
                    value.empty() ? "give --" + what
                                  : fmt::format("fill it in, as other rows say '{}'", *named.begin()));
    }
    if (value.empty()) return;
    if (!is_fair_name(value)) throw Error("--{}: use at most 200 printable characters", what);
    if (named.size() > 1 && !named.contains(value)) {
        throw Error("{} has several {}s, and '{}' is not one of them; {}", options.file.string(), what, value,
                    suggest(value, {named.begin(), named.end()}));
    }
    const auto is_other = [&](const PlainSeries& series) {
        return named.size() > 1 && series.*member != value;
    };
    for (const auto& series : all) {
        if (is_other(series)) results.skipped[fmt::format("--{} names another", what)] += series.rows.size();
    }
    std::erase_if(all, is_other);
    for (auto& series : all) series.*member = value;
}

/// Rows whose names a flag filled in join those that had them.
void join_equal_series(std::vector<PlainSeries>& all, const ImportOptions& options) {
    std::map<std::array<std::string, 3>, PlainSeries*> firsts;
    for (auto& series : all) {
        PlainSeries& first =
            *firsts.try_emplace({series.codelet, series.device, series.variant}, &series).first->second;
        if (&first == &series) continue;
        if (first.size_names != series.size_names) {
            throw Error(
                "{}:{}: this row gives other sizes than line {}; give a codelet the same sizes in every row",
                options.file.string(), series.first_line, first.first_line);
        }
        std::ranges::copy(std::exchange(series.rows, {}), std::back_inserter(first.rows));
    }
    std::erase_if(all, [](const PlainSeries& series) { return series.rows.empty(); });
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
    return results.evaluations.empty()
               ? count
               : std::ranges::count_if(results.evaluations, [](const auto& each) { return !each.failure; });
}

}  // namespace

ExitStatus run_import(const CommonOptions& common, const ImportOptions& options) {
    // Bad input is refused before the database is created or written.
    Results results = read_results(options.file, {common.csv, options.time, options.host});
    apply_flag(results, &PlainSeries::codelet, "codelet", options.codelet, options);
    apply_flag(results, &PlainSeries::device, "device", options.device, options);
    join_equal_series(results.series, options);
    warn_of_lookalikes(results.series, options);
    const size_t count = count_measurements(results);
    const std::string first_codelet = results.series.front().codelet;
    Json object{
        {"format", results.format}, {"label", text_or_null(options.label)}, {"skipped", Json::array()}};
    size_t unlisted = 0;
    for (const auto& [reason, rows] : results.skipped) {
        if (object["skipped"].size() < most_listed_reasons) {
            warn_of_skipped(rows, reason);
        } else {
            unlisted += rows;
        }
        object["skipped"].push_back({{"rows", rows}, {"reason", reason}});
    }
    if (unlisted > 0) warn_of_skipped(unlisted, "other reasons, which --json lists");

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
        print_line(fmt::format("Imported {}, unverified; next, `{}`.", counted(count, "measurement"),
                               common.on_this_database("perfcal show " + shell_word(first_codelet))));
    } else {
        print_line("These times were imported before under this label, so nothing was added.");
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
