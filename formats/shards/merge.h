#pragma once

#include "db/invocation.h"
#include "db/merger.h"

namespace perfcal {

struct Merge {
    Merger::Tally runs;
    size_t files = 0;
    std::vector<std::pair<std::string, std::string>> skipped;  ///< each file, with its flaw
};

/// Adds the runs of shards, databases and folders of them to the database, and fits what they add.
Merge merge_files(const Invocation& invocation, const std::vector<std::filesystem::path>& words);

}  // namespace perfcal
