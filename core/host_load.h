#pragma once

#include "core/stopwatch.h"

namespace perfcal {

/// How much of this job's processors other programs use, from this object's creation on.
class HostLoad {
public:
    /// From 0 to 1; 0 also if it is too little to matter or to tell. A child counts as another program until
    /// it has been waited for.
    double of_others() const;

private:
    static double others_seconds();

    double start_s_ = others_seconds();
    Stopwatch watch_;
};

}  // namespace perfcal
