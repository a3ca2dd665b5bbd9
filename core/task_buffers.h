#pragma once

#include "core/codelet_info.h"
#include "core/expression.h"

namespace perfcal {

/// A codelet's buffers at any sizes, with their expressions parsed once.
class TaskBuffers {
public:
    struct Buffer {
        int64_t bytes = 1;
        Access access = Access::read;
    };

    explicit TaskBuffers(const CodeletInfo& codelet);

    std::vector<Buffer> at(const Sizes& sizes) const;

private:
    std::vector<std::pair<Expression, Access>> buffers_;
};

}  // namespace perfcal
