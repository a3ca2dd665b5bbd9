#pragma once

#include <functional>
#include <memory>

#include "bench/worker/comparison.h"
#include "bench/worker/tolerance.h"

namespace perfcal {

/// An output of reals whose tolerance follows its scale.
struct RealOutput {
    ElementType type = ElementType::f32;
    ElementType precision = type;  ///< that it was computed in, if its values have been widened since
    std::span<const std::byte> expected;
    double rtol = 0;
    double atol = 0;
    double input_count = 0;      ///< elements, in all the inputs
    double input_magnitude = 1;  ///< the typical one of the largest real input

    /// The slack is empty, or has an entry for each component.
    using Compare = std::function<std::unique_ptr<Comparison>(double rtol, double atol,
                                                              const std::vector<double>& slack)>;

    /// How far each expected component moves when the inputs are off by `input_error`; empty if nothing can
    /// tell. It is asked for only where it decides, and is then left in `slack`.
    using Sensitivity = std::function<std::vector<double>()>;

    std::unique_ptr<Comparison> judge(const Compare& compare, const Sensitivity& sensitivity,
                                      std::vector<double>& slack) const;

    /// The share by which the inputs would have to be off, to explain what rounding may do.
    double input_error() const;

private:
    Summation summation_at(double magnitude) const;
};

}  // namespace perfcal
