#pragma once

#include <functional>

#include "core/codelet_info.h"

namespace perfcal {

/// What a codelet does at given sizes; 0 where that is not known.
struct Work {
    std::function<double(const Sizes&)> flops = [](const Sizes& /*sizes*/) { return 0.0; };
    std::function<double(const Sizes&)> bytes = flops;
};

/// As its manifest gives it. The codelet must outlive the result.
inline Work declared_work(const CodeletInfo& codelet) {
    return {std::bind_front(&CodeletInfo::flops_at, &codelet),
            std::bind_front(&CodeletInfo::bytes_at, &codelet)};
}

}  // namespace perfcal
