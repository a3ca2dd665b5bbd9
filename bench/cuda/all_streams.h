#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// Extends a timing on one stream to the work on all the context's others.
class AllStreams {
public:
    /// The driver has what it takes from CUDA 12.5 on.
    static bool is_available();

    explicit AllStreams(const Context& context);

    /// Nothing that is queued from now on begins before that event.
    void start_after(CUevent start);

    /// Marks on the stream when all that has been queued so far has ended.
    void join(CUstream stream);

    /// How long the others went on after `stop`; ask once the stream has finished.
    double overhang_us(CUevent stop) const;

private:
    const Context& context_;
    CUevent everything_ = nullptr;
    CUevent joined_ = nullptr;
};

}  // namespace perfcal::cuda
