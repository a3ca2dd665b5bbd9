#include <algorithm>

#include "cli/output.h"
#include "cli/qualification/diagnosis.h"
#include "cli/qualification/repeat.h"
#include "cli/qualification/repro_folder.h"
#include "core/json.h"
#include "core/text.h"
#include "host/scratch_folder.h"
#include "serve/query/lookup.h"
#include "serve/query/sides.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// The first matching fault of the newest run that has one.
Reproduction find_failure(const CommonOptions& common, Database& database, const ReproOptions& options,
                          const std::vector<std::string>& devices) {
    std::vector<StoredRun> runs = database.read_runs();
    const std::string labels = known_labels(runs, common);
    std::set<std::string> codelets;
    for (const auto& word : options.words) {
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
                   (!options.variant.empty() && record.variant != options.variant);
        });
        if (failed.empty()) continue;
        if (failed.size() > 1) {
            warn(
                fmt::format("run {} has {} such failures, and this is the first; name a codelet, --device or "
                            "--variant for another",
                            run.id, failed.size()));
        }
        return {.failed = failed[0], .first_seen_at = failed[0].failed_at, .run = run};
    }
    throw Error("no stored run has such a failure; `{}` shows which have any",
                common.on_this_database("perfcal runs"));
}

/// Makes the failure happen again, then at ever smaller sizes.
class Shrinker {
public:
    Shrinker(Visitor& visitor, Series& series, Reproduction& reproduction)
        : visitor_(visitor), series_(series), reproduction_(reproduction), failed_(reproduction.failed) {}

    void run() {
        const double give_up_at = now_s() + (visitor_.end - now_s()) / 3;
        for (int tries = 0; !reproduction_.is_confirmed; ++tries) {
            if (tries >= most_tries || (tries > 0 && now_s() > give_up_at)) return;
            reproduction_.is_confirmed = fails_at(failed_.failed_at);
            reproduction_.is_rare = tries > 0;
        }
        for (size_t axis = 0; axis < failed_.failed_at.size(); ++axis) shrink(axis);
    }

private:
    static constexpr int most_tries = 20;

    /// Bisects, as if every size above the smallest failing one failed too.
    void shrink(size_t axis) {
        const SeriesRecord& record = series_.record();
        const SizeRange& range = record.codelet.sizes[axis];
        for (int64_t least = range.from; least < failed_.failed_at[axis] && now_s() < visitor_.end;) {
            Sizes sizes = failed_.failed_at;
            const int64_t steps = (sizes[axis] - least) / range.multiple_of;
            sizes[axis] = least == range.from ? least : least + steps / 2 * range.multiple_of;
            if (!fails_at(sizes)) least = sizes[axis] + range.multiple_of;
        }
    }

    bool fails_at(Sizes sizes) {
        if (visitor_.jobs.refusal(series_, sizes)) return false;
        const Visit visit = run_alone(visitor_, series_, chosen_cell(series_, sizes), failed_.failed_seed);
        series_.results.add(visit.record);
        if (visit.failure() == nullptr || visit.failure()->outcome != failed_.failure.value().outcome)
            return false;
        failed_.failure = *visit.failure();
        failed_.failed_at = std::move(sizes);
        return true;
    }

    Visitor& visitor_;
    Series& series_;
    Reproduction& reproduction_;
    SeriesResults& failed_;
};

/// The series as it would run now, on the same device whatever its id; null if there is none.
Series* counterpart(const Reproduction& reproduction, std::deque<Series>& all) {
    const RunSet earlier{"", {reproduction.run}, {reproduction.failed}};
    const Pairing pairing(earlier, all);
    const auto found = std::ranges::find(pairing.earlier_of, earlier.series.data());
    return found != pairing.earlier_of.end() ? &all[found - pairing.earlier_of.begin()] : nullptr;
}

void try_again(const Session& session, Series& series, Reproduction& reproduction, const Workbench& bench) {
    const SeriesRecord& then = reproduction.failed.record;
    if (!has_same_sources(series.record(), then))
        warn("the sources have changed since the failure; the folder has today's");
    if (series.record().device != then.device)
        warn("the stack has changed since the failure; the folder names the one that failed");
    reproduction.series = &series;
    bench.progress.begin("looking for the smallest failing size");
    Visitor visitor(session.options, session.inventory.topology, session.start + session.options.budget_s,
                    bench.tick);
    visitor.compile({&series});
    Shrinker(visitor, series, reproduction).run();
}

}  // namespace

ExitStatus run_repro(const CommonOptions& common, CalibrateOptions measuring, const ReproOptions& options) {
    Session session(common, measuring);
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(measuring.devices, database);
    Reproduction reproduction = find_failure(common, database, options, std::exchange(measuring.devices, {}));
    const SeriesRecord& record = reproduction.failed.record;
    const fs::path folder =
        !options.folder.empty()
            ? options.folder
            : fs::path(fmt::format("repro-{}-{}-{}", record.codelet.name, record.variant, record.device.id));
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
        throw Error("{} exists, and was left untouched; remove it, or choose another with --dir",
                    folder.string());
    }
    measuring.codelets = {word_for(record)};
    measuring.timeout_s = reproduction.run.record.timeout_s;
    std::optional<Codelet> codelet;
    if (!record.manifest.empty())
        reproduction.codelet = &codelet.emplace(read_manifest(measuring.codelets[0]));

    const Selection selection(measuring, database, Purpose::repeat);
    const ScratchFolder caches;
    keep_compiler_caches_in(caches.path());
    session.measure(selection, {.run = [&](const Workbench& bench) {
                        Series* series = counterpart(reproduction, session.series);
                        if (series == nullptr) return;
                        adopt_configuration(*series, record);
                        try_again(session, *series, reproduction, bench);
                    }});

    const auto files = write_repro_folder(folder, reproduction);
    const std::string command =
        shell_word((folder.is_absolute() ? folder / "run.sh" : "." / folder / "run.sh").string());
    if (common.json) {
        Json object = outcome_json(reproduction.failed);
        object.update({{"seed", reproduction.failed.failed_seed},
                       {"run", reproduction.run.id},
                       {"reproduced", reproduction.is_confirmed},
                       {"folder", folder.string()},
                       {"files", files},
                       {"command", command}});
        print_json(object);
    } else {
        print_line(fmt::format("{}\nWrote {}; to see the fault, run {}",
                               describe_failure(reproduction.failed), folder.string(), command));
    }
    if (reproduction.is_confirmed) return ExitStatus::ok;
    warn(reproduction.series != nullptr ? "the fault did not show again; the folder has it as it was stored"
                                        : "the device is not here, so the fault was not tried again");
    return ExitStatus::incomplete;
}

}  // namespace perfcal
