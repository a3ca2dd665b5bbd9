#pragma once

#include <set>

#include "db/database.h"
#include "models/comparison/run_set.h"

namespace perfcal {

/// The runs that a word names: a label, a run's id (`7` or `@7`), another database file, or `FILE:LABEL`.
/// Throws `Error`, with the known labels, if it names none.
RunSet find_runs(const std::string& word, const std::filesystem::path& database_path);

/// Of the runs, those with that label or id.
std::vector<StoredRun> runs_named(const std::string& word, std::vector<StoredRun> runs);

/// Without a label, the set is named for its newest run.
RunSet load_runs(Database& database, const std::string& label, std::vector<StoredRun> runs);

/// Keeps the series of these codelets on these `--device` words; where none are given, of all.
void narrow(RunSet& set, const std::set<std::string>& codelets, const std::vector<std::string>& devices);

}  // namespace perfcal
