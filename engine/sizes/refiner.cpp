#include "engine/sizes/refiner.h"

#include "engine/sizes/acquisition.h"
#include "engine/sizes/size_grid.h"

namespace perfcal::engine {
namespace {

constexpr size_t fewest_sizes_per_dimension =
    20;                                   // before this, a model may be sure only for lack of evidence
constexpr double least_gain = 1.0 / 500;  // as a share of the target

size_t point_limit(size_t dimensions) {
    return dimensions == 1 ? 250 : 500;
}

}  // namespace

Refiner::Refiner(Sweep& sweep, double target_error)
    : sweep_(&sweep),
      target_error_(target_error),
      is_done_(sweep.plan().extent != Sweep::Extent::refinement) {}

std::deque<Refiner::Proposal>& Refiner::proposals(const Cost& price) {
    if (sweep_->is_stopped() || sweep_->measured_count() == 0) {
        proposals_.clear();
    } else if (proposals_.empty() && !is_done_) {
        propose(price);
        is_done_ = is_done_ || proposals_.empty();
    }
    return proposals_;
}

/// Each time new ones, so that the choice is never from the last one's leavings.
std::vector<Sizes> Refiner::candidates(const Points& points) {
    std::vector<SizeRange> ranges = sweep_->codelet().sizes;
    const double largest = volume(points.all.back().sizes);
    if (ranges.size() == 1)
        ranges[0].to = std::clamp(points.all.back().sizes[0], ranges[0].from, ranges[0].to);

    const int count = ranges.size() == 1 ? 48 : 128;
    std::vector<Sizes> all = scattered(ranges, count, scattered_seen_);
    scattered_seen_ += count;
    std::ranges::copy(doublings(ranges), std::back_inserter(all));
    for (const double middle : cliff_middles(points)) all.push_back({nearest_allowed(ranges[0], middle)});
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    std::erase_if(all, [&](const Sizes& sizes) {
        return volume(sizes) > largest || sweep_->has_measured(sizes) || chosen_.contains(sizes);
    });
    return all;
}

void Refiner::propose(const Cost& price) {
    const Points points = sweep_->points();
    const size_t dimensions = sweep_->codelet().sizes.size();
    std::vector<Option> options;
    for (auto& sizes : candidates(points)) options.push_back({sizes, price(sizes)});
    const Acquisition acquisition = choose_sizes(
        points, options, std::max<size_t>(4 * dimensions, points.all.size() / 3), [&](const Option& option) {
            chosen_.insert(option.sizes);
            return sweep_->admits(option.sizes);
        });

    const bool is_informed = points.all.size() >= fewest_sizes_per_dimension * dimensions;
    const bool is_futile = std::ranges::all_of(
        acquisition.choices, [&](const Choice& each) { return each.gain < least_gain * target_error_; });
    const bool is_good = acquisition.error <= target_error_ && !acquisition.has_open_cliff;
    is_done_ = points.all.size() >= point_limit(dimensions) || (is_informed && (is_good || is_futile));
    for (const auto& sizes : acquisition.suspects) {
        const double seconds = price(sizes);
        if (std::isfinite(seconds) && checked_.insert(sizes).second) {
            proposals_.push_back(
                {sizes, acquisition.error / static_cast<double>(points.all.size()) / seconds});
        }
    }
    if (is_done_) return;
    for (const auto& [option, gain] : acquisition.choices)
        proposals_.push_back({options[option].sizes, gain / options[option].seconds});
    std::ranges::stable_sort(proposals_, std::greater{}, &Proposal::worth);
}

}  // namespace perfcal::engine
