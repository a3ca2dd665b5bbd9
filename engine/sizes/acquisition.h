#pragma once

#include <functional>

#include "models/points.h"

namespace perfcal::engine {

/// A size that could be measured next.
struct Option {
    Sizes sizes;
    double seconds = 1;  ///< what measuring it would cost
};

struct Choice {
    size_t option = 0;
    double gain = 0;  ///< the expected fall in the model's mean relative error
};

struct Acquisition {
    std::vector<Choice> choices;  ///< the most gain for each second first
    double error = 0;             ///< the mean relative error that the model is expected to have now
    bool has_open_cliff = false;  ///< some option would narrow a wide gap that hides a cliff
    std::vector<Sizes> suspects;  ///< measured once, with a time that their neighbours do not bear out
};

/// Chooses up to `count` options, each for what it would teach beyond the points and the choices before it:
/// where a Gaussian process is least sure, and in the gaps that hide a cliff. `accept` may refuse a choice.
Acquisition choose_sizes(const Points& points, const std::vector<Option>& options, size_t count,
                         const std::function<bool(const Option&)>& accept = {});

/// The sizes that halve each gap that hides a cliff.
std::vector<double> cliff_middles(const Points& points);

}  // namespace perfcal::engine
