#include "engine/qualification/diagnosis.h"
#include "engine/qualification/repeat.h"
#include "engine/verification.h"
#include "engine/workflows.h"
#include "serve/query/lookup.h"
#include "serve/query/sides.h"
#include "spec/manifest.h"

namespace perfcal::engine {
namespace {

/// If it fails there as it did before, that becomes the failure.
bool fails_at(const Sizes& sizes, Run& run, const Budget& budget, Series& series, SeriesResults& failed) {
    if (run.jobs.refusal(series, sizes)) return false;
    const Visit visit = run_alone(run, budget, series, chosen_cell(series, sizes), failed.failed_seed);
    series.results.add(visit.record);
    if (visit.failure() == nullptr || visit.failure()->outcome != failed.failure.value().outcome)
        return false;
    failed.failure = *visit.failure();
    failed.failed_at = sizes;
    return true;
}

/// Makes the failure happen again, then at ever smaller sizes.
void minimise(Run& run, Series& series, Reproduction& reproduction) {
    constexpr int most_tries = 20;
    SeriesResults& failed = reproduction.failed;
    const Budget budget = run.budget.minus(closing_s(run.request.budget_s));
    run.compile_host_code({&series}, budget);
    const Budget for_confirming = budget.at_most(share::confirming_a_fault * budget.left_s());
    for (int tries = 0; !reproduction.is_confirmed; ++tries) {
        if (tries >= most_tries || (tries > 0 && for_confirming.is_spent())) return;
        reproduction.is_confirmed = fails_at(failed.failed_at, run, budget, series, failed);
        reproduction.is_rare = tries > 0;
    }
    // It bisects, as if every size above the smallest failing one failed too.
    for (size_t axis = 0; axis < failed.failed_at.size(); ++axis) {
        const SizeRange& range = series.record().codelet.sizes[axis];
        for (const int64_t value : range.values) {
            Sizes sizes = failed.failed_at;
            if (std::exchange(sizes[axis], value) > value && !budget.is_spent())
                fails_at(sizes, run, budget, series, failed);
        }
        for (int64_t least = range.from;
             range.values.empty() && least < failed.failed_at[axis] && !budget.is_spent();) {
            Sizes sizes = failed.failed_at;
            const int64_t steps = (sizes[axis] - least) / range.multiple_of;
            sizes[axis] = least == range.from ? least : least + steps / 2 * range.multiple_of;
            if (!fails_at(sizes, run, budget, series, failed)) least = sizes[axis] + range.multiple_of;
        }
    }
}

}  // namespace

Reproduction find_failure(const std::vector<std::string>& words, const std::vector<std::string>& devices,
                          const std::string& variant, const Invocation& invocation) {
    Database database = Database::open_for_reading(invocation.database_path());
    check_device_words(devices, database);
    std::vector<StoredRun> runs = database.read_runs();
    const std::string labels = known_labels(runs, invocation);
    std::set<std::string> codelets;
    for (const auto& word : words) {
        auto named = runs_named(word, runs);
        if (!named.empty()) {
            runs = std::move(named);
            continue;
        }
        try {
            codelets.merge(CodeletFinder(database).names_of(word));
        } catch (const Error& error) {
            throw Error("{}. Nor is it a run of the database; {}", error.what(), labels);
        }
    }
    std::ranges::reverse(runs);
    for (const auto& run : runs) {
        if (run.faults == 0) continue;
        std::vector<SeriesResults> failed = database.read_series_of_runs({run.id});
        std::erase_if(failed, [&](const SeriesResults& series) {
            const SeriesRecord& record = series.record;
            return !series.has_fault() || !is_wanted(devices, record.device) ||
                   (!codelets.empty() && !codelets.contains(record.codelet.name)) ||
                   (!variant.empty() && record.variant != variant);
        });
        if (failed.empty()) continue;
        if (failed.size() > 1) {
            invocation.warn(
                fmt::format("run {} has {} such failures, and this is the first; name a codelet, --device or "
                            "--variant for another",
                            run.id, failed.size()));
        }
        return {.failed = failed[0], .first_seen_at = failed[0].failed_at, .run = run};
    }
    throw Error("no stored run has such a failure; `{}` shows which have any",
                invocation.on_this_database("perfcal runs"));
}

void reproduce(Reproduction& reproduction, double budget_s, const Context& context) {
    const SeriesRecord& then = reproduction.failed.record;
    const Request request{
        .codelets = {word_for(then)}, .budget_s = budget_s, .timeout_s = reproduction.run.record.timeout_s};
    if (!then.manifest.empty()) reproduction.codelet = read_manifest(request.codelets[0]);
    RunResult result;
    Run run(request, context, result);
    run.until_stopped([&] {
        run.find_series(Purpose::repeat);
        // The same device may have another id by now.
        const RunSet earlier{"", {reproduction.run}, {reproduction.failed}};
        const Pairing pairing(earlier, result.series);
        const auto found = std::ranges::find(pairing.earlier_of, earlier.series.data());
        if (found == pairing.earlier_of.end()) return;
        Series& series = result.series[found - pairing.earlier_of.begin()];
        adopt_configuration(series, then);
        reproduction.device = series.record().device.id;
        if (!has_same_sources(series.record(), then))
            context.invocation.warn(
                "the sources have changed since the failure; the folder gets the current ones");
        if (series.record().device != then.device)
            context.invocation.warn(
                "the stack has changed since the failure; the folder names the one that failed");
        run.observer.on_stage("looking for the smallest failing size");
        minimise(run, series, reproduction);
    });
}

}  // namespace perfcal::engine
