#pragma once

#include "models/comparison/comparison.h"

namespace perfcal {

/// A new failure or a slower cell is a regression. Else it is incomplete for what it could not tell: a series
/// that is missing, a large slowdown that it could not confirm, sizes that the later run skipped, devices
/// that could have shown too little, and a run that did not finish.
void decide_verdict(RunComparison& comparison);

/// Whether the series has a time or a fault at these sizes.
bool has_tried(const SeriesResults& series, const Sizes& sizes);

/// Those at which no visit checked more than the guard zones.
std::set<Sizes> unchecked_sizes(const std::vector<StoredTime>& times);

/// Sizes that a plan had and a run left out.
class SkippedWork {
public:
    /// Does nothing unless the series skipped these sizes and never came back to them.
    void add(const SeriesResults& series, const Sizes& sizes);
    void add(const SeriesRecord& record, const Sizes& sizes, const std::string& reason);

    /// One for each device, with the reason for its first size.
    std::vector<std::string> describe() const;

private:
    struct Gap {
        std::string first;
        size_t count = 0;
    };
    std::map<std::string, Gap> of_device_;
};

}  // namespace perfcal
