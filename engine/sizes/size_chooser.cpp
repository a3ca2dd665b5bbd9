#include "engine/sizes/size_chooser.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/budget.h"
#include "engine/verification.h"

namespace perfcal::engine {
namespace {

constexpr size_t cells_per_sweep_and_round = 4;
constexpr double least_sampling_s = 1.5e-3;
constexpr double most_sampling_s = 50e-3;
constexpr double overrun_margin = 1.5;  // a cell that overruns its estimate at the very end is lost
constexpr double limit_margin = 3;      // a size predicted nearer than this to a deadline might trip it

}  // namespace

SizeChooser::SizeChooser(std::vector<Sweep*> sweeps, const Settings& settings)
    : sweeps_(std::move(sweeps)),
      settings_(settings),
      sampling_s_(std::clamp(share::sampling * settings.seconds / static_cast<double>(sweeps_.size()),
                             least_sampling_s, most_sampling_s)),
      random_(settings.seed),
      proposals_(sweeps_.size()),
      too_costly_(sweeps_.size()) {
    for (auto* sweep : sweeps_) refiners_.emplace_back(*sweep, settings.target_error);
}

std::optional<Cell> SizeChooser::next(double seconds_left) {
    while (stage_ != Stage::done) {
        if (round_.empty()) plan_round(seconds_left);
        if (round_.empty()) {
            enter_next_stage();
            continue;
        }
        Cell cell = std::move(round_.back());
        round_.pop_back();
        Sweep& sweep = *sweeps_[cell.sweep];
        if (sweep.is_stopped()) continue;
        const bool is_ramping = stage_ <= Stage::ramp_up;
        // An implied link was not asked for, so its costlier steps wait for what the others leave.
        const bool yields = is_ramping && sweep.plan().extent == Sweep::Extent::ramp;
        const double allowed_s = yields ? share::step_of_implied_link * settings_.seconds : INFINITY;
        if (estimate(cell, false) <= std::min(allowed_s, affordable(seconds_left))) {
            Cell checked = cell;
            const bool is_new_top = is_ramping || stage_ == Stage::leftovers;
            return is_new_top && estimate(checked, true) <= seconds_left / overrun_margin ? checked : cell;
        }
        if (is_ramping) {
            too_costly_[cell.sweep] = std::exchange(sweep.ramp, {});
            too_costly_[cell.sweep].push_front(cell.sizes);
        }
    }
    return std::nullopt;
}

double SizeChooser::estimate(Cell& cell, bool is_new_largest) const {
    const Sweep& sweep = *sweeps_[cell.sweep];
    const Costs costs = sweep.predict(cell.sizes);
    cell.expected_execution_s = costs.execution;
    if (costs.execution * limit_margin > settings_.execution_limit_s) return INFINITY;

    // Two checked executions; then for each timing its fewest samples, or more while its time lasts.
    const auto samples = static_cast<double>(fewest_samples(costs.execution));
    const double timing = std::max(samples * costs.execution, sampling_s_ + costs.execution);
    const double rest =
        costs.handling + 2 * costs.execution + static_cast<double>(sweep.timings_per_cell()) * timing;

    const CellContext context{settings_.seconds / static_cast<double>(sweeps_.size()), rest,
                              settings_.reference_limit_s / limit_margin, is_new_largest};
    cell.with_reference = runs_reference(sweep.plan(), for_model(sweep, context), costs.reference);
    return rest + (cell.with_reference ? costs.reference : 0);
}

double SizeChooser::affordable(double seconds_left) const {
    if (stage_ == Stage::ramp_up) return seconds_left - share::after_ramping_up * settings_.seconds;

    if (stage_ == Stage::pins || stage_ == Stage::leftovers) return seconds_left / overrun_margin;
    return seconds_left / static_cast<double>(2 * sweeps_.size());
}

void SizeChooser::plan_round(double seconds_left) {
    ++round_number_;
    if (stage_ <= Stage::ramp_up) plan_ramp_up();
    if (stage_ == Stage::refine) plan_refinement(seconds_left);
    const size_t each = stage_ == Stage::leftovers ? 1 : cells_per_sweep_and_round;
    for (size_t index = 0; index < sweeps_.size(); ++index) {
        auto& proposals = proposals_[index];
        for (size_t taken = 0; taken < each && !proposals.empty(); ++taken, proposals.pop_front()) {
            round_.push_back({index, proposals.front(), true, round_number_});
        }
    }
    std::ranges::shuffle(round_, random_);
}

void SizeChooser::plan_ramp_up() {
    std::multimap<double, Cell> steps;
    for (size_t index = 0; index < sweeps_.size(); ++index) {
        const Sweep& sweep = *sweeps_[index];
        if (stage_ == Stage::pins ? !sweep.is_below_a_pin() : sweep.ramp.empty()) continue;
        Cell cell{index, sweep.ramp.front(), true, round_number_};
        const double seconds = estimate(cell, true);
        steps.emplace(seconds, cell);
    }
    for (const auto& [seconds, cell] : steps) {
        if (seconds > 2 * steps.begin()->first) break;
        sweeps_[cell.sweep]->ramp.pop_front();
        round_.push_back(cell);
    }
}

void SizeChooser::plan_refinement(double seconds_left) {
    if (seconds_left < share::revisits * settings_.seconds) return;
    std::vector<std::deque<Refiner::Proposal>*> queues;
    double best = 0;
    for (auto& refiner : refiners_) {
        auto& proposals = refiner.proposals([&](const Sizes& sizes) {
            Cell cell{queues.size(), sizes};
            const double seconds = estimate(cell, false);
            return seconds <= affordable(seconds_left) ? seconds : INFINITY;
        });
        if (!proposals.empty()) best = std::max(best, proposals.front().worth);
        queues.push_back(&proposals);
    }
    for (size_t index = 0; index < queues.size(); ++index) {
        auto& proposals = *queues[index];
        if (proposals.empty() || proposals.front().worth < best / 4) continue;
        round_.push_back({index, proposals.front().sizes, true, round_number_});
        proposals.pop_front();
    }
}

void SizeChooser::plan_revisits(const Sweep& sweep, std::deque<Sizes>& proposals) {
    if (sweep.plan().extent == Sweep::Extent::ramp || sweep.measured_count() == 0) return;
    const Points points = sweep.points();
    for (const auto& point : points.all) {
        if (stage_ == Stage::revisit && point.visits == 1 && point.doubts == 0)
            proposals.push_back(point.sizes);
    }
    std::ranges::shuffle(proposals, random_);
    for (const auto& point : points.all) {
        if (point.doubts != 0) proposals.push_front(point.sizes);
    }
    for (const auto& pin : sweep.plan().pins) {
        if (stage_ == Stage::revisit && sweep.has_measured(pin)) proposals.push_front(pin);
    }
}

void SizeChooser::enter_next_stage() {
    stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
    for (size_t index = 0; index < sweeps_.size(); ++index) {
        if (stage_ == Stage::revisit || stage_ == Stage::doubts)
            plan_revisits(*sweeps_[index], proposals_[index]);
        if (stage_ == Stage::leftovers) proposals_[index].swap(too_costly_[index]);
    }
}

}  // namespace perfcal::engine
