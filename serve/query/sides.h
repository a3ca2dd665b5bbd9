#pragma once

#include <set>

#include "db/database.h"
#include "db/invocation.h"
#include "models/comparison/run_set.h"

namespace perfcal {

struct Side {
    std::filesystem::path database;
    std::string name;
    std::vector<StoredRun> runs;  ///< oldest first
};

/// The runs that a word names: a label, a run's id (`7` or `@7`), another database file, or `FILE:LABEL`.
/// Throws `Error`, with the known labels, if it names none.
Side find_side(const std::string& word, const Invocation& invocation);

/// The same, but with no word it is every run, and perhaps none.
Side find_side_or_all(const std::string& word, const Invocation& invocation);

/// Those runs as one. Of a fleet's it takes this host's, if it has any.
RunSet load_side(Side side);

/// Of the runs, those with that label or id.
std::vector<StoredRun> runs_named(const std::string& word, std::vector<StoredRun> runs);

/// Without a label, the set is named for its newest run.
RunSet load_runs(Database& database, const std::string& label, std::vector<StoredRun> runs);

/// Keeps the series of these codelets on these `--device` words; where none are given, of all.
void narrow(RunSet& set, const std::set<std::string>& codelets, const std::vector<std::string>& devices);

/// Those of the `--device` words that mean no device of the set.
std::vector<std::string> unmatched_devices_in(const RunSet& set, std::vector<std::string> words);

/// "its labels are a, b", or why there are none.
std::string known_labels(const std::vector<StoredRun>& runs, const Invocation& invocation);

}  // namespace perfcal
