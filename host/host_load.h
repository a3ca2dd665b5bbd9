#pragma once
#include <functional>

#include "core/stopwatch.h"

namespace perfcal {

/// How much of this job's processors other programs use, from this object's creation on.
class HostLoad {
public:
    /// A child counts as another program until it has been waited for, but for the processor seconds that
    /// `of_children` gives.
    explicit HostLoad(std::function<double()> of_children = {}) : of_children_(std::move(of_children)) {}

    /// From 0 to 1; 0 also if it is too little to matter or to tell.
    double of_others() const;

    double seconds() const { return watch_.seconds(); }
    void restart() { *this = HostLoad(of_children_); }

private:
    double others_seconds() const;

    std::function<double()> of_children_;

    double start_s_ = others_seconds();
    Stopwatch watch_;
};

}  // namespace perfcal
