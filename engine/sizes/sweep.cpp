#include "engine/sizes/sweep.h"

#include <algorithm>
#include <cmath>

#include "engine/sizes/size_grid.h"

namespace perfcal::engine {
namespace {

constexpr double ramp_step = 3.5;
constexpr size_t most_known_costs = 48;  // a prediction looks through them all

}  // namespace

Sweep::Sweep(CodeletInfo codelet, Plan plan, Gate gate)
    : codelet_(std::move(codelet)), plan_(std::move(plan)), gate_(std::move(gate)) {
    std::vector<Sizes> ramp_sizes =
        plan_.fixed_sizes.empty() ? usual_ramp_sizes() : admitted(plan_.fixed_sizes);
    std::ranges::copy(admitted(plan_.pins), std::back_inserter(ramp_sizes));
    std::ranges::stable_sort(ramp_sizes, {}, volume);
    if (plan_.fixed_sizes.empty()) {
        for (const auto& sizes : admitted({small_awkward(codelet_.sizes)})) ramp.push_back(sizes);
    }
    for (const auto& sizes : ramp_sizes) {
        if (std::ranges::count(ramp, sizes) == 0) ramp.push_back(sizes);
    }
}

bool Sweep::admits(const Sizes& sizes) {
    const auto [entry, is_new] = verdicts_.try_emplace(sizes);
    if (is_new) entry->second = gate_(sizes);
    return entry->second;
}

std::vector<Sizes> Sweep::admitted(std::vector<Sizes> candidates) {
    std::erase_if(candidates, [&](const Sizes& sizes) { return !admits(sizes); });
    return candidates;
}

std::vector<Sizes> Sweep::usual_ramp_sizes() {
    if (std::vector<Sizes> listed = listed_sizes(codelet_.sizes); !listed.empty())
        return admitted(std::move(listed));
    std::vector<Sizes> steps = admitted(doublings(codelet_.sizes));
    if (steps.size() < 3) {  // a requirement may rule out every power of two
        const int count = 32 * static_cast<int>(codelet_.sizes.size());
        std::ranges::copy(admitted(scattered(codelet_.sizes, count)), std::back_inserter(steps));
        std::ranges::stable_sort(steps, {}, volume);
    }
    std::vector<Sizes> ramp_sizes;
    for (const auto& sizes : steps) {
        if (ramp_sizes.empty() || sizes == steps.back() ||
            growth(load_at(ramp_sizes.back()), load_at(sizes)) >= ramp_step) {
            ramp_sizes.push_back(sizes);
        }
    }
    return ramp_sizes;
}

void Sweep::record(const Costs& costs, std::span<const StoredTime> times) {
    timings_per_cell_ = times.size();
    const bool has_device_time = times.size() > 1 && times[1].clock == Clock::device;
    const Sizes& sizes = times_.emplace_back(times[has_device_time ? 1 : 0]).sizes;
    measured_.insert(sizes);
    if (largest_.empty() || volume(sizes) >= volume(largest_)) largest_ = sizes;
    if (costs_.size() >= most_known_costs && sizes != largest_) return;
    const double reference = costs.reference > 0 ? costs.reference : costs_[sizes].second.reference;
    costs_[sizes] = {load_at(sizes), {costs.execution, reference, costs.handling}};
}

const Sweep::Load& Sweep::load_at(const Sizes& sizes) const {
    const auto [entry, is_new] = loads_.try_emplace(sizes);
    if (is_new) {
        const double bytes = std::max(1.0, codelet_.memory_at(sizes));
        entry->second = {std::max(codelet_.flops_at(sizes), bytes), bytes, volume(sizes)};
    }
    return entry->second;
}

double Sweep::growth(const Load& from, const Load& to) {
    // A manifest need not declare its work, and its buffers may not show it.
    return std::max(to.work / from.work, to.volume / from.volume);
}

/// Scales one part of the cost from the nearest size that has it.
double Sweep::scale(const Load& load, double Costs::*part) const {
    struct Known {
        double ratio;  ///< of the growth up to `load`
        double seconds;
    };
    const auto nearest = [&](double least_ratio) {
        std::optional<Known> best;
        for (const auto& [sizes, entry] : costs_) {
            const auto& [other, costs] = entry;
            const double ratio = part == &Costs::handling ? load.bytes / other.bytes : growth(other, load);
            const bool is_nearer = !best || ratio + 1 / ratio < best->ratio + 1 / best->ratio;
            if (costs.*part > 0 && ratio >= least_ratio && is_nearer) best = {ratio, costs.*part};
        }
        return best;
    };
    const auto near = nearest(0);
    if (!near) return 0;

    if (part == &Costs::handling || near->ratio <= 1) return near->seconds * near->ratio;

    // Going up, follow a cost that has been growing faster than the work. One steep step may be a cliff, such
    // as where a library starts its threads, so it counts for little more than the step before.
    const auto slope = [](const Known& upper, const Known& lower) {
        return std::log(upper.seconds / lower.seconds) / std::log(lower.ratio / upper.ratio);
    };
    const auto second = nearest(2 * near->ratio);
    const auto third = second ? nearest(2 * second->ratio) : std::nullopt;
    double exponent = second ? slope(*near, *second) : 1;
    if (third) exponent = std::min(exponent, slope(*second, *third) + 0.5);
    return near->seconds * std::pow(near->ratio, std::clamp(exponent, 1.0, 3.0));
}

Costs Sweep::predict(const Sizes& sizes) const {
    const Load& load = load_at(sizes);
    return {scale(load, &Costs::execution), scale(load, &Costs::reference), scale(load, &Costs::handling)};
}

double Sweep::rate() const {
    const auto& [load, costs] = costs_.at(largest_);
    return load.work / std::max(costs.execution, 1e-9);
}

void Sweep::stop() {
    is_stopped_ = true;
    ramp.clear();
}

void Sweep::skip_to_largest() {
    std::erase_if(
        ramp, [&](const Sizes& sizes) { return volume(sizes) <= volume(largest_) && !plan_.is_pin(sizes); });
}

}  // namespace perfcal::engine
