#include "bench/worker/real_output.h"

namespace perfcal {
namespace {

// However sensitive an output is to its inputs, it may not be off by this share of its scale.
constexpr double gross_error = 0.25;

}  // namespace

Summation RealOutput::summation_at(double magnitude) const {
    const size_t count = expected.size() / size_of(type);
    return {precision, 1 + input_count, static_cast<double>(count), magnitude / input_magnitude};
}

double RealOutput::input_error() const {
    const double typical = magnitudes_of(type, expected).typical;
    return summation_at(typical > 0 ? typical : input_magnitude).input_error();
}

std::unique_ptr<Comparison> RealOutput::judge(const Compare& compare, const Sensitivity& sensitivity,
                                              std::vector<double>& slack) const {
    const auto [typical, small] = magnitudes_of(type, expected);
    // Outputs that are all zero have no scale of their own.
    const double magnitude = typical > 0 ? typical : input_magnitude;
    const double underflow = underflow_error(precision);
    const double scaled_atol = atol + summation_at(magnitude).rounding() * magnitude + underflow;

    auto compared = compare(rtol, scaled_atol, slack);
    // Where terms cancel, an output is small beside its own rounding errors, and only other inputs can tell.
    if (compared->wrong_count() != 0 && slack.empty() &&
        compare(rtol + gross_error, scaled_atol + gross_error * magnitude, {})->wrong_count() == 0) {
        slack = sensitivity();
        compared = compare(rtol, scaled_atol, slack);
    }
    // Many outputs may be so much smaller than the typical one that its tolerance would pass anything there.
    if (compared->wrong_count() != 0 || typical == 0 || gross_error * small > scaled_atol || atol > 0 ||
        compare(gross_error, underflow, {})->wrong_count() == 0)
        return compared;
    if (slack.empty()) slack = sensitivity();
    auto of_small = compare(rtol + gross_error, underflow, exempting_noise(type, expected.data(), slack));
    return std::move(of_small->wrong_count() != 0 ? of_small : compared);
}

}  // namespace perfcal
