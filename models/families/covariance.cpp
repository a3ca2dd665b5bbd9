#include "models/families/covariance.h"

namespace perfcal {
namespace {

constexpr std::array tiles{32, 64, 128};
constexpr std::array padded_tiles{32, 64, 128, 256};
constexpr int most_regimes = 9;
constexpr double octaves_per_regime = 1.5;

void add_steps(Covariance& covariance, const Box& box, const std::function<double(double)>& round_up) {
    covariance.parts.push_back({0, [round_up](const Location& at) { return std::log2(round_up(at[0])); }});
    for (double size = round_up(box.low[0]); size < box.high[0];) {
        covariance.steps.push_back(size);
        const double next = round_up(std::max(size + 1, size * (1 + 1e-12)));
        if (next < size * (1 + 0.5 / Feature::most_waves) && size > 1024) break;
        size = next;
    }
}

Covariance for_one_size(const Box& box) {
    Covariance covariance{{{3}, {0.7}, {0, [](const Location& at) { return std::log2(at[0]); }}},
                          {0, [](const Location& at) { return std::log2(at[0]) / 2; }}};
    // Code changes its way of working after whole tiles, and after round numbers: those with few leading
    // bits.
    for (const double tile : tiles) {
        add_steps(covariance, box, [tile](double size) { return std::ceil(size / tile) * tile; });
    }
    for (const int bits : {1, 2, 3}) {
        add_steps(covariance, box, [bits](double size) {
            const double grain = std::max(1.0, std::exp2(std::ceil(std::log2(size)) - bits));
            return std::ceil(size / grain) * grain;
        });
    }
    for (const int multiple : {2, 4, 8, 16, 32, 128, 512}) {
        covariance.features.push_back(Feature::alignment(0, 0, multiple));
    }
    for (const int tile : padded_tiles) covariance.features.push_back(Feature::wave(0, 0, tile));

    covariance.regimes =
        std::clamp(static_cast<int>(std::lround(box.octaves(0) / octaves_per_regime)) + 1, 2, most_regimes);
    const double regimes_per_octave = (covariance.regimes - 1) / std::max(box.octaves(0), 1e-9);
    covariance.regime = [=](const Location& at) {
        return std::log2(at[0] / box.low[0]) * regimes_per_octave;
    };
    return covariance;
}

Covariance for_several_sizes(size_t dimensions, const Box& box,
                             const std::function<double(const Location&)>& trend) {
    Covariance covariance{{{8}, {1.5}}, {6}};
    for (size_t first = 0; first < dimensions; ++first) {
        for (const int multiple : {2, 4, 8, 16, 32, 128})
            covariance.features.push_back(Feature::alignment(first, first, multiple));
        for (const int tile : padded_tiles) covariance.features.push_back(Feature::wave(first, first, tile));
        covariance.parts.push_back({8, [=](const Location& at) { return std::log2(at[first]) / 0.7; }});
        // A pair of sizes is often the shape of a buffer.
        for (size_t second = first + 1; second < dimensions; ++second) {
            for (const int multiple : {2, 4})
                covariance.features.push_back(Feature::alignment(first, second, multiple));
            covariance.parts.push_back(
                {8, [=](const Location& at) { return std::log2(at[first] * at[second]) / 0.7; }});
        }
    }
    // By the share of the time that is not the least time.
    covariance.regimes = 4;
    covariance.regime = [trend, least = trend(box.low)](const Location& at) {
        return 3 * (1 - std::exp(least - trend(at)));
    };
    return covariance;
}

}  // namespace

Covariance covariance_for(size_t dimensions, const Box& box,
                          const std::function<double(const Location&)>& trend) {
    return dimensions == 1 ? for_one_size(box) : for_several_sizes(dimensions, box, trend);
}

std::vector<double> steps_of(const Feature& feature, double largest_size) {
    if (feature.kind != Feature::Kind::wave) return {};
    // Where the tiles are so small that each one's step does not show, only the waves' do.
    const bool is_square = feature.second_tile > 0;
    const double stride = is_square ? std::min(feature.first_tile, feature.second_tile)
                                    : feature.first_tile * feature.units / 2;
    std::vector<double> steps;
    for (double size = stride; size < largest_size; size += stride) {
        steps.push_back(std::floor(size));
        if (feature.tiles_at({size, 1, 1, 1}) > Feature::most_waves * feature.units) break;
    }
    return steps;
}

}  // namespace perfcal
