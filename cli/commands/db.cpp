#include <ctime>

#include "cli/output.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "db/database.h"
#include "host/machine.h"
#include "host/whole_file.h"
#include "serve/model_store.h"
#include "serve/pruning.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr double day_s = 86400;
constexpr size_t most_listed_runs = 50;

/// Throws `Error` if there is none.
Database existing_database(const CommonOptions& common) {
    Database database = Database::open_for_reading(common.database_path());
    if (database.is_empty())
        throw Error("{} is absent or empty; name another with --db", common.database_path().string());
    return database;
}

double age_s(const StoredRun& run) {
    std::tm start{};
    return strptime(run.started_at.c_str(), "%FT%T", &start) != nullptr
               ? std::difftime(std::time(nullptr), timegm(&start))
               : 0;
}

std::vector<StoredRun> unneeded_runs(Database& database, const PruneOptions& options) {
    std::vector<StoredRun> runs = database.read_runs();
    std::map<std::string, std::vector<int64_t>> of_host;
    for (const auto& run : runs)
        of_host[run.record.kind == RunKind::imported ? "" : run.record.host + "@"].push_back(run.id);
    std::set<int64_t> needed;
    const Staleness staleness;
    for (const auto& [host, ids] : of_host)
        needed.merge(needed_runs(database.read_series_of_runs(ids), staleness));
    std::erase_if(runs, [&](const StoredRun& run) {
        const bool may_be_going =
            run.status == RunStatus::running && age_s(run) < std::max(day_s, 2 * run.record.budget_s);
        return needed.contains(run.id) || may_be_going || age_s(run) < options.least_age_s - 1 ||
               (!run.record.label.empty() && !options.takes_labelled);
    });
    return runs;
}

void print_runs(const std::vector<StoredRun>& runs) {
    Table table({">id", "started (UTC)", "kind", "label", "host", ">codelets", ">faults"});
    for (const auto& run : std::span(runs).first(std::min(runs.size(), most_listed_runs))) {
        table.add({std::to_string(run.id), short_date(run), std::string(name_of(run.record.kind)),
                   run.record.label, run.record.host, std::to_string(run.codelets),
                   std::to_string(run.faults)});
    }
    table.print();
    if (runs.size() > most_listed_runs)
        print_line(fmt::format("... and {} more; --json has them all.", runs.size() - most_listed_runs));
}

}  // namespace

ExitStatus run_db_check(const CommonOptions& common) {
    std::vector<std::string> damage;
    try {
        damage = existing_database(common).find_damage();
    } catch (const DatabaseCorrupt& error) {
        damage = {error.what()};
    }
    const std::string path = common.database_path().string();
    if (common.json) {
        print_json({{"sound", damage.empty()}, {"problems", damage}, {"database", path}});
    } else {
        for (const auto& line : damage) print_line(line);
        print_line(path + (damage.empty()
                               ? " is sound."
                               : " is damaged; restore a backup, or merge its shards into a new file."));
    }
    return damage.empty() ? ExitStatus::ok : ExitStatus::finding;
}

ExitStatus run_db_backup(const CommonOptions& common, const fs::path& file) {
    Database database = existing_database(common);
    if (fs::exists(fs::symlink_status(file)))
        throw Error("{} exists, and was left as it is; name a new file", file.string());
    make_whole_file(file, [&](const fs::path& draft) { database.copy_to(draft); });
    const auto bytes = fs::file_size(file);
    common.json
        ? print_json({{"file", file.string()}, {"bytes", bytes}})
        : print_line(fmt::format("Wrote {} to {}.", format_bytes(static_cast<double>(bytes)), file.string()));
    return ExitStatus::ok;
}

ExitStatus run_db_prune(const CommonOptions& common, const PruneOptions& options) {
    Database stored = existing_database(common);
    const std::vector<StoredRun> runs = unneeded_runs(stored, options);
    std::vector<int64_t> ids;
    for (const auto& run : runs) ids.push_back(run.id);
    if (!common.json) print_runs(runs);

    const bool deletes = options.is_confirmed && !runs.empty();
    if (deletes) {
        Database database = Database::open_for_writing(common.database_path());
        database.delete_runs(ids);
        fit_missing(database, usable_threads());
        try {
            database.compact();
        } catch (const Error& error) {
            warn(fmt::format("the runs are deleted, but the file keeps its size: {}", error.what()));
        }
    }
    if (common.json) {
        print_json({{"run_ids", ids}, {"deleted", deletes}});
    } else {
        print_line(runs.empty() ? "Nothing to delete: every run is needed, labelled or too new."
                   : deletes
                       ? fmt::format("Deleted {}.", counted(runs.size(), "run"))
                       : fmt::format("No model needs the {} above. Nothing was deleted; add --yes for that.",
                                     counted(runs.size(), "run")));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
