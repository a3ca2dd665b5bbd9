#include "models/families/regions.h"

namespace perfcal {
namespace {

struct Divider {
    void add_region(const Box& box, std::vector<size_t> members) {
        std::vector<std::pair<double, size_t>> others;
        for (size_t i = 0; i < observations.size(); ++i) {
            const Location& at = observations.all[i].at;
            if (!region_holds(box, at)) others.emplace_back(octaves_between(at, box.nearest_to(at)), i);
        }
        std::ranges::sort(others);
        others.resize(std::min(others.size(), neighbours));
        Observations seen{observations.dimensions};
        for (const size_t place : members) seen.all.push_back(observations.all[place]);
        for (const auto& [distance, place] : others) seen.all.push_back(observations.all[place]);
        regions.push_back({box, std::move(members), std::move(seen)});
    }

    /// Cuts across the longest side, so that the regions on both sides hold about as many each.
    void divide(const Box& box) {
        std::vector<size_t> members;
        Box filled;
        for (size_t i = 0; i < observations.size(); ++i) {
            if (!region_holds(box, observations.all[i].at)) continue;
            members.push_back(i);
            filled.include(observations.all[i].at);
        }
        const size_t count = (members.size() + most_members - 1) / most_members;
        if (count <= 1 || filled.low == filled.high) return add_region(box, std::move(members));

        const auto axis = std::ranges::max(std::array<size_t, most_sizes>{0, 1, 2, 3}, {}, [&](size_t each) {
            return (filled.high[each] - filled.low[each]) / filled.low[each];
        });
        std::vector<double> values;
        for (const size_t member : members) values.push_back(observations.all[member].at[axis]);
        std::ranges::sort(values);
        const double border = std::min(values[values.size() * (count / 2) / count - 1],
                                       *std::prev(std::ranges::lower_bound(values, values.back())));
        for (const bool is_upper : {false, true}) {
            Box half = box;
            (is_upper ? half.low : half.high)[axis] = border;
            divide(half);
        }
    }

    const Observations& observations;
    size_t most_members;
    size_t neighbours;
    std::vector<LocalRegion> regions;
};

}  // namespace

bool region_holds(const Box& box, const Location& at) {
    for (size_t axis = 0; axis < most_sizes; ++axis) {
        if (at[axis] <= box.low[axis] || at[axis] > box.high[axis]) return false;
    }
    return true;
}

std::vector<LocalRegion> divide_into_regions(const Observations& observations, size_t capacity) {
    const size_t neighbours = capacity / 5;
    Divider divider{observations, capacity - neighbours, neighbours};
    divider.divide(everywhere);
    return std::move(divider.regions);
}

}  // namespace perfcal
