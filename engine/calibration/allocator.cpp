#include "engine/calibration/allocator.h"

#include "engine/calibration/twins.h"

namespace perfcal::engine {
namespace {

constexpr double repricing_share = 0.04;  // of the time that is left
constexpr double least_repricing_s = 0.1;
constexpr double implied_link_weight = 0.25;  // it was not asked for

// A series goes on until another's cell is worth this many times more: changing the kernel costs time, and
// may cost a process. The host's cores change kernels quickly, and their speed comes and goes with their
// neighbours' work, which a few long stretches would not average out.
constexpr double switching_factor = 1.5;
constexpr double switching_factor_on_cpu = 1.05;

// The largest sizes take most of the time, and their samples agree far better than two visits do. On the
// host, the first sample of a shorter execution still refills the caches after the check.
constexpr double one_suffices_on_card_s = 0.5e-3;
constexpr double one_suffices_on_host_s = 10e-3;

// A runtime drives a piece of hardware through one back end, as a rule the one that is listed first.
constexpr double second_way_weight = 0.4;

bool is_second_way(const Series* series, const std::vector<Series*>& all) {
    const DeviceIdentity& device = series->device->identity;
    return std::any_of(all.begin(), std::ranges::find(all, series), [&](const Series* other) {
        const DeviceIdentity& first = other->device->identity;
        return first.resource == device.resource && first.backend != device.backend &&
               !other->sweep->is_stopped() && other->record().codelet.name == series->record().codelet.name;
    });
}

}  // namespace

Allocator::Allocator(const Run& run, const std::list<DeviceHandle>& devices, double seconds)
    : devices_(devices), cores_(run.topology().cores), target_error_(run.request.target_error) {
    ptrdiff_t count = 0;
    for (const auto& device : devices) count += std::ranges::count(device.members, nullptr, &Series::lead);
    for (const auto& device : devices) {
        for (auto* series : device.members) {
            if (series->sweep->measured_count() == 0) continue;
            all_.push_back(series);
            const SizeChooser::Settings settings{
                seconds / static_cast<double>(count),
                device.timeout_s,
                device.reference_timeout_s(),
                run.result.seed,
                run.request.target_error,
                series->earlier_cells,
                runs_on_host(device.info.identity) ? one_suffices_on_host_s : one_suffices_on_card_s};
            entries_.emplace(series, Entry{SizeChooser(*series->sweep, settings)});
        }
    }
}

void Allocator::update_weights() {
    // A runtime has a worker on every core.
    const auto rate_of = [&](const Series* series) {
        return series->sweep->is_stopped()
                   ? 0
                   : series->sweep->rate() * (series->device->is_one_core ? cores_ : 1);
    };
    std::map<std::string, double> best_rates;
    for (const auto* series : all_) {
        double& best = best_rates[series->record().codelet.name];
        best = std::max(best, rate_of(series));
    }
    for (const auto* series : all_) {
        if (series->sweep->is_stopped()) continue;
        Entry& entry = entries_.at(series);
        double weight = weight_by_speed(rate_of(series) / best_rates.at(series->record().codelet.name)) *
                        (series->implied_up_to ? implied_link_weight : 1) *
                        (is_second_way(series, all_) ? second_way_weight : 1);
        // A twin's ramp only verifies, unless it has proved to differ. Links often do, and there are many.
        const Sweep* lead = compare_with_lead(*series, target_error_).agreement != Agreement::differs
                                ? &series->lead->sweep.value()
                                : nullptr;
        if (series->lead != nullptr && (lead != nullptr || series->codelet == nullptr))
            weight /= series->lead->twins + 1;
        if (series->lead != nullptr || entry.chooser.lead != nullptr || entry.chooser.weight != weight)
            entry.demands.reset();
        std::tie(entry.chooser.weight, entry.chooser.lead) = std::pair(weight, lead);
    }
}

const std::vector<Demand>& Allocator::demands_of(Series* series) {
    static const std::vector<Demand> none;
    const auto found = entries_.find(series);
    if (found == entries_.end()) return none;
    Entry& entry = found->second;
    return entry.demands ? *entry.demands : entry.demands.emplace(entry.chooser.demands());
}

void Allocator::update_price(double left_s) {
    update_weights();
    std::vector<Demand> all;
    for (const auto& device : devices_) {
        for (auto* series : device.members) std::ranges::copy(demands_of(series), std::back_inserter(all));
    }
    price_ = price_of_time(std::move(all), left_s);
    priced_at_s_ = left_s;
    is_price_fresh_ = true;
    for (auto& [series, entry] : entries_) entry.best.reset();
}

double Allocator::demand_s(const DeviceHandle& device) {
    double total = 0;
    for (auto* series : device.members) {
        for (const Demand& each : demands_of(series))
            total += each.seconds <= priced_at_s_ ? each.seconds_at(price_) : 0;
    }
    return total;
}

std::optional<Allocator::Choice> Allocator::best_of(const DeviceHandle& device, double seconds) {
    Series* chosen = nullptr;
    double most = 0;
    const double factor =
        device.info.identity.backend == host_backend ? switching_factor_on_cpu : switching_factor;
    for (auto* series : device.members) {
        const auto found = entries_.find(series);
        if (found == entries_.end()) continue;
        auto& [chooser, best, demands] = found->second;
        if (!best || (*best && 2 * (*best)->seconds > seconds)) best = chooser.best(price_, seconds);
        if (!*best) continue;
        const bool goes_on = series == last_ && (*best)->is_brief() && (*best)->worth() >= price_;
        const double worth = (*best)->worth() * (goes_on ? factor : 1);
        if (worth > most) std::tie(chosen, most) = std::pair(series, worth);
    }
    if (chosen == nullptr) return std::nullopt;
    const Entry& entry = entries_.at(chosen);
    return Choice{chosen, entry.best.value().value(), entry.chooser.sampling_of(entry.best.value().value())};
}

std::optional<Allocator::Choice> Allocator::next(const DeviceHandle& device, double turn_s, double left_s) {
    if (priced_at_s_ - left_s > std::max(repricing_share * left_s, least_repricing_s) ||
        &device != last_device_)
        update_price(left_s);
    last_device_ = &device;
    auto choice = best_of(device, turn_s);
    const auto is_worthwhile = [&] {
        // No demand counts the spare checks, so each may take only a series' part of what is left.
        const bool is_spare = choice && choice->offer.kind == Offer::Kind::unchecked;
        return choice &&
               (devices_.size() == 1 ||
                (choice->offer.worth() >= price_ &&
                 (!is_spare || 2 * choice->offer.seconds * static_cast<double>(all_.size()) < left_s)));
    };
    if (!is_worthwhile() && !is_price_fresh_) {
        update_price(left_s);
        choice = best_of(device, turn_s);
    }
    return is_worthwhile() ? choice : std::nullopt;
}

void Allocator::note(const Choice& choice, double seconds) {
    Entry& entry = entries_.at(choice.series);
    entry.chooser.note(choice.offer, seconds);
    entry.best.reset();
    entry.demands.reset();
    last_ = choice.series;
    is_price_fresh_ = false;
}

}  // namespace perfcal::engine
