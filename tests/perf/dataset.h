#pragma once

#include <filesystem>

#include "models/points.h"

namespace perfcal::perf {

/// One series of recorded times, split into those that a model may see and those that it is scored on.
struct Dataset {
    std::string name;
    CodeletInfo codelet;
    std::vector<StoredTime> train;
    std::vector<StoredTime> test;
};

/// The datasets of each folder under `root`. A folder with `train/` and `test/` has its own split; any other
/// file of times gives a seeded random half of its sizes, and at most `most_sizes_seen`, for training.
std::map<std::string, std::vector<Dataset>> read_datasets(const std::filesystem::path& root,
                                                          size_t most_sizes_seen);

StoredTime plain_time(const Sizes& sizes, double time_us);

}  // namespace perfcal::perf
