#include "models/sweep.h"

#include <algorithm>
#include <cmath>

#include "models/size_grid.h"

namespace perfcal {
namespace {

constexpr double ladder_step = 3.5;
constexpr int scattered_per_size = 32;

}  // namespace

Sweep::Sweep(const CodeletInfo& codelet, Traits traits, const std::function<bool(const Sizes&)>& admit)
    : traits_(traits) {
    const auto is_new_and_admitted = [&](const Sizes& sizes) {
        const auto [entry, is_new] = loads_.try_emplace(sizes);
        if (!is_new || !admit(sizes)) return false;
        const double bytes = std::max(1.0, codelet.memory_at(sizes));
        entry->second = {std::max(codelet.flops_at(sizes), bytes), bytes, volume(sizes)};
        return true;
    };
    const auto admitted = [&](const std::vector<Sizes>& candidates) {
        std::deque<Sizes> result;
        std::ranges::copy_if(candidates, std::back_inserter(result), is_new_and_admitted);
        return result;
    };

    const auto powers = admitted(doublings(codelet.sizes));
    std::deque<Sizes> passed_over;
    for (const auto& sizes : powers) {
        const bool is_rung =
            ladder.empty() || sizes == powers.back() || growth(ladder.back(), sizes) >= ladder_step;
        (is_rung ? ladder : passed_over).push_back(sizes);
    }
    for (const auto& sizes : admitted({small_awkward(codelet.sizes)})) ladder.push_front(sizes);
    if (traits.is_sparse) return;

    const int count = scattered_per_size * static_cast<int>(codelet.sizes.size());
    for (const auto& sizes : admitted(scattered(codelet.sizes, count))) {
        fill.push_back(sizes);
        if (passed_over.empty()) continue;
        // Large ones first: time changes most between them.
        fill.push_back(passed_over.back());
        passed_over.pop_back();
    }
    fill.insert(fill.end(), passed_over.begin(), passed_over.end());
    if (ladder.empty()) {  // a requirement may rule out every power of two
        ladder.swap(fill);
        std::ranges::sort(ladder, {}, volume);
    }
}

void Sweep::record(const Sizes& sizes, const Costs& costs, size_t timings) {
    timings_per_cell_ = timings;
    Costs& kept = costs_[sizes];
    kept = {costs.execution, costs.reference > 0 ? costs.reference : kept.reference, costs.handling};
}

double Sweep::growth(const Sizes& from, const Sizes& to) const {
    const Load& before = loads_.at(from);
    const Load& after = loads_.at(to);
    // A manifest need not declare its work, and its buffers may not show it.
    return std::max(after.work / before.work, after.volume / before.volume);
}

/// Scales one part of the cost from the nearest size that has it.
double Sweep::scale(const Sizes& sizes, double Costs::*part) const {
    std::vector<std::pair<double, double>> known;  // growth up to `sizes`, and seconds
    for (const auto& [other, costs] : costs_) {
        const double ratio =
            part == &Costs::handling ? loads_.at(sizes).bytes / loads_.at(other).bytes : growth(other, sizes);
        if (costs.*part > 0) known.emplace_back(ratio, costs.*part);
    }
    if (known.empty()) return 0;
    std::ranges::sort(known, {}, [](const auto& each) { return std::abs(std::log(each.first)); });
    const auto [ratio, seconds] = known.front();

    // Going up, follow a cost that has been growing faster than the work.
    double exponent = 1;
    const auto farther =
        std::ranges::find_if(known, [&](const auto& each) { return each.first >= 2 * known[0].first; });
    if (part != &Costs::handling && ratio > 1 && farther != known.end()) {
        exponent =
            std::clamp(std::log(seconds / farther->second) / std::log(farther->first / ratio), 1.0, 3.0);
    }
    return seconds * std::pow(ratio, exponent);
}

Costs Sweep::predict(const Sizes& sizes) const {
    return {scale(sizes, &Costs::execution), scale(sizes, &Costs::reference), scale(sizes, &Costs::handling)};
}

void Sweep::stop() {
    is_stopped_ = true;
    ladder.clear();
    fill.clear();
}

std::vector<Sizes> Sweep::measured() const {
    std::vector<Sizes> result;
    for (const auto& [sizes, costs] : costs_) result.push_back(sizes);
    return result;
}

}  // namespace perfcal
