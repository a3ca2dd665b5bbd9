#include "engine/tuning/requirements.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "engine/search/space.h"
#include "engine/sizes/size_grid.h"

namespace perfcal::engine {
namespace {

constexpr int scattered_probes = 400;
constexpr int other_pilots = 100;
constexpr size_t neighbours = 12;

/// Throws `Error` if there is none.
Configuration first_allowed(const Codelet& codelet, const Variant& variant, const std::vector<Sizes>& sizes) {
    try {
        return tune::allowed_configuration(variant, sizes);
    } catch (const Error& error) {
        throw Error("{}: {}/{}{}: {}", variant.declared_at, codelet.info.name, variant.name,
                    sizes.empty() ? "" : " at " + codelet.info.describe(sizes[0]), error.what());
    }
}

}  // namespace

Requirements::Requirements(const Codelet& codelet, const Variant& variant, const std::vector<Sizes>& pins)
    : codelet_(codelet), variant_(variant), pilot_(first_allowed(codelet, variant, {})) {
    std::vector<Sizes> all = doublings(codelet.info.sizes);
    std::ranges::copy(scattered(codelet.info.sizes, scattered_probes), std::back_inserter(all));
    for (const auto& pin : pins) {
        if (!allows(pilot_, pin)) first_allowed(codelet, variant, {pin});
    }
    const auto suits_pilot = [&](const Sizes& sizes) { return allows(pilot_, sizes); };
    if (std::ranges::none_of(all, suits_pilot)) {
        pilot_ = first_allowed(codelet, variant, {pins.empty() ? codelet.info.largest_sizes() : pins.back()});
    }
    const auto reach = [&](const Configuration& each) {
        return std::ranges::count_if(all, [&](const Sizes& sizes) { return allows(each, sizes); });
    };
    const tune::Space space = tune::space_of(variant, {});
    tune::Random random(0);
    auto widest = reach(pilot_);
    for (int i = 0; i < other_pilots && widest < std::ssize(all); ++i) {
        Configuration other = space.configuration_of(space.draw(random));
        if (const auto own = reach(other); own > widest)
            std::tie(widest, pilot_) = std::pair(own, std::move(other));
    }
    std::ranges::copy_if(all, std::back_inserter(probes_), suits_pilot);
}

bool Requirements::depend_on_sizes() const {
    return std::ranges::any_of(variant_.require, [&](const Expression& each) {
        return std::ranges::any_of(each.used_variables(),
                                   [&](size_t place) { return place < codelet_.info.sizes.size(); });
    });
}

bool Requirements::allows(const Configuration& configuration, const Sizes& sizes) const {
    return unmet_requirement(variant_, configuration, sizes) == nullptr;
}

bool Requirements::covers(const Configuration& configuration, double above, double below) const {
    return std::ranges::all_of(probes_, [&](const Sizes& sizes) {
        return volume(sizes) <= above || volume(sizes) >= below || allows(configuration, sizes);
    });
}

std::vector<Sizes> Requirements::around(const Sizes& sizes) const {
    std::vector<Sizes> nearest(std::min(neighbours, probes_.size()));
    const auto distance = [&](const Sizes& other) {
        return std::abs(std::log(volume(other) / volume(sizes)));
    };
    std::ranges::partial_sort_copy(probes_, nearest, {}, distance, distance);
    nearest.push_back(sizes);
    return nearest;
}

}  // namespace perfcal::engine
