// Judges a Python function's reals by the rule for a manifest's.

#include <cmath>

#include "bench/worker/interpreter.h"
#include "bench/worker/real_output.h"

namespace perfcal {

void perfcal_python_compare(PythonReals* reals) {
    const ElementType type = from_name<ElementType>(reals->type).value_or(ElementType::f32);
    const ElementType precision = from_name<ElementType>(reals->precision).value_or(type);
    const size_t bytes = reals->count * size_of(type);
    const RealOutput output{type,
                            precision,
                            {reals->expected, bytes},
                            std::isnan(reals->rtol) ? default_rtol(precision) : reals->rtol,
                            std::isnan(reals->atol) ? 0 : reals->atol,
                            reals->input_count,
                            reals->input_magnitude};
    const auto compare = [&](double rtol, double atol, const std::vector<double>& slack) {
        auto comparison = std::make_unique<Comparison>(type);
        comparison->close({reals->actual, bytes}, 0, reals->expected, rtol, atol,
                          slack.empty() ? nullptr : slack.data());
        return comparison;
    };
    const auto sensitivity = [&] {
        const double* distances = reals->sensitivity(output.input_error());
        return std::vector(distances,
                           distances + (distances != nullptr ? bytes / size_of(component_of(type)) : 0));
    };
    std::vector<double> slack;
    const auto compared = std::isnan(reals->atol) ? output.judge(compare, sensitivity, slack)
                                                  : compare(output.rtol, output.atol, {});
    reals->wrong_count = compared->wrong_count();
    reals->first_wrong = compared->first_wrong();
    reals->largest_error = compared->largest_error();
}

}  // namespace perfcal
