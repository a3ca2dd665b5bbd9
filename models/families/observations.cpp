#include "models/families/observations.h"

#include <numeric>

namespace perfcal {

std::vector<size_t> Observations::sample(size_t most) const {
    std::vector<size_t> places(size());
    std::iota(places.begin(), places.end(), 0);
    if (size() <= most) return places;

    // A sweep in even steps has few sizes in its first octaves, and none of those can be spared.
    const double first = all.front().log_volume();
    const double span = all.back().log_volume() - first;
    std::vector<double> positions;
    for (const size_t place : places) {
        const double in_order = static_cast<double>(place) / static_cast<double>(size() - 1);
        positions.push_back(span > 0 ? (in_order + (all[place].log_volume() - first) / span) / 2 : in_order);
    }
    places = {0};
    for (size_t step = 1; step + 1 < most; ++step) {
        // Uneven steps, as even ones might meet only one alignment.
        const double jitter = std::fmod(static_cast<double>(step) * std::numbers::phi, 1.0) - 0.5;
        const double position = (static_cast<double>(step) + jitter) / static_cast<double>(most - 1);
        const auto place =
            static_cast<size_t>(std::ranges::lower_bound(positions, position) - positions.begin());
        if (place > places.back() && place + 1 < size()) places.push_back(place);
    }
    places.push_back(size() - 1);
    return places;
}

}  // namespace perfcal
