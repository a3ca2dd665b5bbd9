#include "models/feedback.h"

#include "core/statistics.h"
#include "models/validation.h"

namespace perfcal {
namespace {

constexpr size_t least_to_correct = 5;
constexpr size_t least_for_drift = 8;
constexpr double wild_ratio = 3;
constexpr double least_shift = 0.02;  // as processes differ for no reason
constexpr double greatest_shift = 20;
constexpr double fading = 0.7;  // of a shift, with each octave

/// In logarithms of the observed time over the predicted one.
struct Band {
    std::vector<double> errors;
    std::vector<double> widths;
    std::optional<double> shift;  ///< nothing if there are too few errors
    bool has_drifted = false;

    void judge() {
        if (errors.empty()) return;
        std::erase_if(errors, [middle = median(errors)](double error) {
            return std::abs(error - middle) > std::log(wild_ratio);
        });
        if (errors.size() < least_to_correct) return;
        const auto [low, high] = median_interval(errors);
        const double certain = std::max({low, -high, 0.0});
        shift = certain > least_shift ? std::clamp(median(errors), -greatest_shift, greatest_shift) : 0;
        has_drifted =
            errors.size() >= least_for_drift && certain > std::max(median(widths), std::log(least_drift));
    }
};

/// Between two bands with shifts of their own, a line; past the last, fading.
double shift_at(const std::vector<Band>& bands, size_t place) {
    const auto has_shift = [](const Band& band) { return band.shift.has_value(); };
    const auto here = bands.begin() + static_cast<ptrdiff_t>(place);
    const auto above = std::find_if(here, bands.end(), has_shift);
    const auto below = std::find_if(std::reverse_iterator(here), bands.rend(), has_shift);
    const auto up = static_cast<double>(above - here);
    const auto down = static_cast<double>(here - below.base() + 1);
    if (above == bands.end()) return below == bands.rend() ? 0 : *below->shift * std::pow(fading, down);
    if (below == bands.rend()) return *above->shift * std::pow(fading, up);
    return std::lerp(*above->shift, *below->shift, up / (up + down));
}

}  // namespace

Correction correction_of(const TimeTable& table, const std::vector<ObservedTime>& observed) {
    std::vector<Band> bands(band_count);
    for (const auto& [sizes, time_us] : observed) {
        const Estimate predicted = table.predict(std::span(sizes).first(table.range.dimensions));
        Band& band = bands[band_of(predicted.time_us)];
        band.errors.push_back(std::log(time_us) - std::log(predicted.time_us));
        band.widths.push_back(std::log(predicted.high_us / predicted.time_us));
    }
    for (auto& band : bands) band.judge();

    Correction correction;
    correction.observations = std::ssize(observed);
    for (size_t place = 0; place < band_count; ++place) {
        const double shift = shift_at(bands, place);
        correction.factors[place] = std::exp(shift);
        if (bands[place].has_drifted && std::abs(shift) > std::abs(std::log(correction.drift))) {
            correction.drift = std::exp(shift);
        }
    }
    return correction;
}

Correction LiveCorrection::get() const {
    Correction correction;
    std::ranges::copy(factors_, correction.factors.begin());
    correction.drift = drift_;
    correction.observations = observations_;
    return correction;
}

void LiveCorrection::set(const Correction& correction) {
    for (size_t band = 0; band < band_count; ++band)
        factors_[band].store(correction.factors[band], std::memory_order_relaxed);
    drift_ = correction.drift;
    observations_ = correction.observations;
}

}  // namespace perfcal
