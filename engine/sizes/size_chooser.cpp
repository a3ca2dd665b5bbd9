#include "engine/sizes/size_chooser.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "engine/sizes/size_grid.h"
#include "engine/verification.h"

namespace perfcal::engine {
namespace {

constexpr double least_sampling_s = 1.5e-3;
constexpr double most_sampling_s = 50e-3;
constexpr double brief_sampling_s = 0.15e-3;
constexpr double request_s = 0.4e-3;
constexpr double overrun_margin = 1.5;  // a cell that overruns its estimate at the very end is lost
constexpr double limit_margin = 3;      // a size predicted nearer than this to a deadline might trip it

constexpr int most_visits = 3;
constexpr size_t cells_before_repeat = 100;
constexpr size_t recent_cells = 7;
constexpr size_t most_misses = 300;  // sizes in a row that are known or refused, before a stratum is given up

// Round sizes may be much faster than the rest, and the ramp has some already. So a stratum's first few sizes
// are not rounded on purpose, and its very first, which may be its only one, is not even round by chance.
constexpr size_t first_unaligned_sizes = 4;
constexpr size_t first_awkward_sizes = 1;

}  // namespace

SizeChooser::SizeChooser(Sweep& sweep, const Settings& settings)
    : sweep_(&sweep), settings_(settings), strata_(sweep.codelet().sizes), random_(settings.seed) {
    if (sweep.plan().extent == Sweep::Extent::revisits) repeats_.push_back(sweep.largest());
    visits_[sweep.largest()] = 1;
    // A stratum passes over the others' sizes, and the rarest has about one in a thousand.
    for (Stratum& stratum : of_strata_) stratum.scanned = 1000 * (settings.earlier_cells % 100'000);
    estimate_error();
}

Sampling SizeChooser::sampling_of(const Offer& offer) const {
    return {.seconds = offer.is_brief() ? brief_sampling_s
                                        : std::clamp(share::sampling * settings_.series_s, least_sampling_s,
                                                     most_sampling_s),
            .tries_fresh_data = !offer.is_brief(),
            .one_suffices_s =
                sweep_->plan().is_pin(offer.cell.sizes) ? long_execution_s : settings_.one_suffices_s};
}

double SizeChooser::check_value(const Offer& offer) const {
    if (offer.kind == Offer::Kind::unchecked || sweep_->plan().is_pin(offer.cell.sizes)) return INFINITY;
    if (offer.kind == Offer::Kind::ramp)
        return weight * gain::checked_range *
               std::max(1 - strata_.position(volume(offer.cell.sizes)), gain::least_beyond);
    const auto references = static_cast<double>(of_strata_.at(offer.stratum).references);
    // A fault may strike at half of the sizes or at one in a hundred, so each doubling finds as many more.
    return weight * gain::checked_range / Strata::count / (1 + references);
}

Offer SizeChooser::priced(Offer offer, const Costs& costs, double price, double seconds_left) const {
    offer.gain *= weight;
    if (const auto earlier = visits_.find(offer.cell.sizes); earlier != visits_.end())
        offer.cell.round = earlier->second;
    offer.cell.expected_execution_s = costs.execution;
    // Two checked executions; then for each timing its fewest samples, or more while its time lasts.
    const Sampling sampling = sampling_of(offer);
    const auto samples = static_cast<double>(fewest_samples(costs.execution, sampling.one_suffices_s));
    const double timing = std::max(samples * costs.execution, sampling.seconds + costs.execution);
    offer.seconds = request_s + costs.handling + 2 * costs.execution +
                    static_cast<double>(sweep_->timings_per_cell()) * timing;
    if (const auto& recent = of_strata_.at(offer.stratum).recent_s; offer.is_brief() && recent.size() > 1)
        offer.seconds = typical_time({recent.begin(), recent.end()});

    const CellContext context{.series_s = settings_.series_s,
                              .rest_s = offer.seconds,
                              .limit_s = std::min(settings_.reference_limit_s / limit_margin,
                                                  seconds_left / overrun_margin - offer.seconds),
                              .worthwhile_s = check_value(offer) / price,
                              .longest_s = longest_reference_s_,
                              .is_brief = offer.is_brief()};
    offer.cell.with_reference = runs_reference(sweep_->plan(), for_model(*sweep_, context), costs.reference);
    offer.seconds += offer.cell.with_reference ? costs.reference : 0;
    if (costs.execution * limit_margin > settings_.execution_limit_s) offer.seconds = INFINITY;
    return offer;
}

Offer SizeChooser::ramp_offer(const Sizes& sizes, double from_volume) const {
    const bool leads_to_pin = std::ranges::any_of(sweep_->plan().pins, [&](const Sizes& pin) {
        return volume(pin) >= volume(sizes) && std::ranges::count(sweep_->ramp, pin) != 0;
    });
    const double beyond = std::max(1 - strata_.position(from_volume), gain::least_beyond);
    return {Offer::Kind::ramp,
            strata_.of(volume(sizes)),
            {sizes},
            leads_to_pin ? gain::pin : beyond * (lead == nullptr ? gain::wider_range : gain::checked_range)};
}

std::optional<Offer> SizeChooser::repeat_offer() const {
    if (repeats_.empty()) return std::nullopt;
    const Sizes& sizes = repeats_.front();
    const bool is_pin = sweep_->plan().is_pin(sizes);
    return Offer{
        Offer::Kind::repeat, strata_.of(volume(sizes)), {sizes}, is_pin ? gain::repeated_pin : gain::repeat};
}

std::optional<Offer> SizeChooser::cliff_offer() {
    const SizeRange& range = sweep_->codelet().sizes[0];
    std::optional<Offer> best;
    for (const Cliff& cliff : estimate_->open_cliffs) {
        const Sizes middle{nearest_allowed(range, std::sqrt(cliff.below * cliff.above))};
        // The jump may be anywhere in the gap, which the size halves.
        const double gain =
            std::abs(cliff.jump) / 6 * (strata_.position(cliff.above) - strata_.position(cliff.below));
        if ((!best || gain > best->gain) && cliff.above <= volume(sweep_->largest()) &&
            !sweep_->has_measured(middle) && !visits_.contains(middle) && sweep_->admits(middle))
            best = {Offer::Kind::cliff, strata_.of(volume(middle)), {middle}, gain};
    }
    return best;
}

bool SizeChooser::is_refining() const {
    return lead == nullptr && sweep_->plan().extent == Sweep::Extent::refinement;
}

bool SizeChooser::is_short_of_sizes(size_t index) const {
    const double fewest =
        strata_.share(index, INFINITY) * static_cast<double>(fewest_sizes(estimate_->dimensions));
    return static_cast<double>(of_strata_.at(index).sizes) < fewest ||
           !estimate_->is_enough(settings_.target_error);
}

/// Above the largest size so far, it finds one only to tell what the stratum would cost.
void SizeChooser::find_next(size_t index) {
    Stratum& stratum = of_strata_.at(index);
    const double top = volume(sweep_->largest());
    const auto is_new = [&](const Sizes& sizes) {
        return (strata_.of(top) < index || volume(sizes) <= top) && !sweep_->has_measured(sizes) &&
               !visits_.contains(sizes) && sweep_->admits(sizes);
    };
    if (stratum.next && is_new(*stratum.next)) return;
    stratum.next.reset();
    stratum.is_exhausted |= strata_.share(index, strata_.of(top) < index ? INFINITY : top) == 0;
    const std::vector<SizeRange>& ranges = sweep_->codelet().sizes;
    for (size_t misses = 0; !stratum.next && !stratum.is_exhausted;) {
        const int64_t place = stratum.scanned++;
        if (stratum.sizes < first_unaligned_sizes && is_aligned_place(place)) continue;
        const Sizes drawn = nth_scattered(ranges, place);
        if (strata_.of(volume(drawn)) != index) continue;
        stratum.is_exhausted = ++misses > most_misses + stratum.sizes;
        const Sizes preferred = stratum.sizes < first_awkward_sizes ? made_awkward(ranges, drawn) : drawn;
        if (strata_.of(volume(preferred)) == index && is_new(preferred)) {
            stratum.next = preferred;
        } else if (is_new(drawn)) {
            stratum.next = drawn;
        }
    }
    if (stratum.next) stratum.costs = sweep_->predict(*stratum.next);
}

std::optional<Offer> SizeChooser::stratum_offer(size_t index) {
    const Stratum& stratum = of_strata_.at(index);
    const double gain = gain::learning_rate * strata_.share(index, INFINITY) * estimate_->reducible(index) /
                        static_cast<double>(stratum.sizes + 1) *
                        (estimate_->dimensions > 1 ? gain::for_several_sizes : 1);
    if (!stratum.repeats.empty()) return Offer{Offer::Kind::stratum, index, {stratum.repeats.front()}, gain};
    if (!is_short_of_sizes(index)) return std::nullopt;
    find_next(index);
    return stratum.next ? std::optional(Offer{Offer::Kind::stratum, index, {*stratum.next}, gain})
                        : std::nullopt;
}

std::optional<Offer> SizeChooser::unchecked_offer(double seconds_left) const {
    const auto offer_of = [&](const Sizes& sizes) {
        return priced({Offer::Kind::unchecked, strata_.of(volume(sizes)), {sizes}, gain::spare_check},
                      sweep_->predict(sizes), 0, seconds_left);
    };
    const auto too_costly = std::ranges::partition_point(
        unchecked_, [&](const Sizes& sizes) { return offer_of(sizes).cell.with_reference; });
    return too_costly != unchecked_.begin() ? std::optional(offer_of(*std::prev(too_costly))) : std::nullopt;
}

std::vector<Offer> SizeChooser::offers(double price, double seconds_left) {
    std::vector<Offer> all;
    const auto add = [&](const std::optional<Offer>& offer, const Costs* known = nullptr) {
        if (!offer) return;
        all.push_back(priced(*offer, known != nullptr ? *known : sweep_->predict(offer->cell.sizes), price,
                             seconds_left));
        if (all.back().seconds * overrun_margin > seconds_left) all.pop_back();
    };
    const double top = volume(sweep_->largest());
    if (!sweep_->ramp.empty() && (lead == nullptr || lead->has_measured(sweep_->ramp.front())))
        add(ramp_offer(sweep_->ramp.front(), top));
    if (is_refining()) {
        add(cliff_offer());
        for (size_t i = 0; i <= strata_.of(top); ++i) {
            const auto offer = stratum_offer(i);
            add(offer, of_strata_.at(i).repeats.empty() ? &of_strata_.at(i).costs : nullptr);
        }
    }
    // A repeat waits for other cells, so that a disturbance does not last through both visits. The top of the
    // ramp is one: a GPU's power cap holds its clocks down for a while after it.
    if (cells_since_ramp_ >= cells_before_repeat ||
        std::ranges::none_of(all, [&](const Offer& each) { return each.worth() >= price; }))
        add(repeat_offer());
    return all;
}

std::optional<Offer> SizeChooser::best(double price, double seconds_left) {
    if (sweep_->is_stopped()) return std::nullopt;
    std::vector<Offer> all = offers(price, seconds_left);
    // It stops only on all that it knows.
    if (all.empty() && is_refining() && estimated_from_ != sweep_->times().size()) {
        estimate_error();
        all = offers(price, seconds_left);
    }
    return all.empty() ? unchecked_offer(seconds_left) : std::ranges::max(all, {}, &Offer::worth);
}

void SizeChooser::note(const Offer& offer, double seconds) {
    const Sizes& sizes = offer.cell.sizes;
    Stratum& stratum = of_strata_.at(offer.stratum);
    ++visits_[sizes];
    cells_since_ramp_ = offer.kind == Offer::Kind::ramp ? 0 : cells_since_ramp_ + 1;
    if (offer.kind == Offer::Kind::repeat) repeats_.pop_front();
    if (offer.kind == Offer::Kind::stratum && !stratum.repeats.empty()) stratum.repeats.pop_front();
    if (offer.cell.with_reference) std::erase(unchecked_, sizes);
    if (sweep_->is_stopped()) return;
    if (offer.kind == Offer::Kind::ramp) sweep_->ramp.pop_front();
    if (sweep_->times().back().sizes != sizes) return;  // it was skipped

    note_time(offer, sweep_->times().back(), seconds);
    if (offer.kind == Offer::Kind::ramp) {
        longest_reference_s_ =
            std::min(longest_reference_s_, sweep_->predict(sweep_->codelet().largest_sizes()).reference);
        for (Stratum& each : of_strata_) {
            each.is_exhausted = false;
            if (each.next) each.costs = sweep_->predict(*each.next);
        }
    }
    const size_t known = sweep_->times().size();
    if (is_refining() &&
        (offer.kind == Offer::Kind::cliff || 10 * known >= 13 * estimated_from_ + 30 * estimate_->dimensions))
        estimate_error();
}

void SizeChooser::note_time(const Offer& offer, const StoredTime& time, double seconds) {
    const Sizes& sizes = time.sizes;
    Stratum& stratum = of_strata_.at(offer.stratum);
    const int visits = visits_.at(sizes);
    stratum.references += offer.cell.with_reference ? 1 : 0;
    if (visits == 1) {
        stratum.sizes += offer.kind == Offer::Kind::stratum ? 1 : 0;
        stratum.measured.push_back(sizes);
        if (time.verification == Verification::guards)
            unchecked_.insert(std::ranges::upper_bound(unchecked_, volume(sizes), {}, volume), sizes);
    }
    if (offer.is_brief()) {
        stratum.recent_s.push_back(seconds);
        if (stratum.recent_s.size() > recent_cells) stratum.recent_s.pop_front();
    } else if (sweep_->plan().extent == Sweep::Extent::revisits || sweep_->plan().is_pin(sizes)) {
        const double first_us =
            std::ranges::find(sweep_->times(), sizes, &StoredTime::sizes)->summary.median_us;
        const bool is_in_doubt = time.summary.doubts != 0 ||
                                 std::abs(time.summary.median_us / first_us - 1) > 2 * settings_.target_error;
        if (visits == 1 || (is_in_doubt && visits < most_visits)) repeats_.push_back(sizes);
    }
    // The repeats that measure the noise grow as the root of the sizes.
    if (offer.kind == Offer::Kind::stratum && visits == 1 &&
        repeats_for_noise_ * repeats_for_noise_ < 2 * visits_.size()) {
        ++repeats_for_noise_;
        stratum.repeats.push_back(stratum.measured[random_() % (stratum.measured.size() / 2 + 1)]);
    }
}

void SizeChooser::estimate_error() {
    estimated_from_ = sweep_->times().size();
    estimate_.emplace(sweep_->times(), strata_);
    for (const Sizes& sizes : estimate_->suspects) {
        Stratum& stratum = of_strata_.at(strata_.of(volume(sizes)));
        // Where most sizes are disturbed, a second visit would be too.
        if (visits_.contains(sizes) && visits_.at(sizes) < most_visits &&
            std::ranges::count(stratum.repeats, sizes) == 0 && stratum.repeats.size() <= stratum.sizes / 8)
            stratum.repeats.push_back(sizes);
    }
}

std::vector<Demand> SizeChooser::demands() {
    std::vector<Demand> all;
    if (sweep_->is_stopped()) return all;
    const auto add = [&](const Offer& unpriced, const Costs& costs, double earlier, double most) {
        const Offer offer = priced(unpriced, costs, std::numeric_limits<double>::max(), INFINITY);
        all.push_back({offer.gain, offer.seconds, earlier, 1 + gain::learning_rate, most});
        if (offer.cell.with_reference || sweep_->plan().has_cheap_check || costs.reference <= 0) return;
        all.push_back({check_value(offer), costs.reference,
                       static_cast<double>(of_strata_.at(offer.stratum).references), 1, most});
    };
    double from_volume = volume(sweep_->largest());
    for (const Sizes& sizes : sweep_->ramp)
        add(ramp_offer(sizes, std::exchange(from_volume, volume(sizes))), sweep_->predict(sizes), 0, 1);
    if (const auto repeat = repeat_offer())
        add(*repeat, sweep_->predict(repeat->cell.sizes), INFINITY, static_cast<double>(repeats_.size()));

    const auto sizes = static_cast<double>(estimate_->sizes);
    const double until_target =
        std::pow(estimate_->error / settings_.target_error, 0.5 / gain::learning_rate);
    const double growth =
        std::clamp(until_target, 1.0,
                   std::max(1.0, static_cast<double>(most_measured_sizes(estimate_->dimensions)) / sizes));
    for (size_t i = 0; i < Strata::count && is_refining(); ++i) {
        const Stratum& stratum = of_strata_.at(i);
        const auto own = static_cast<double>(stratum.sizes);
        const double wanted = std::max(own, strata_.share(i, INFINITY) *
                                                static_cast<double>(fewest_sizes(estimate_->dimensions))) *
                              growth;
        if (const auto offer = stratum_offer(i))
            add(*offer, sweep_->predict(offer->cell.sizes), own, std::max(wanted - own, 1.0));
    }
    return all;
}

}  // namespace perfcal::engine
