#include "models/comparison/times.h"

#include <algorithm>
#include <deque>
#include <set>

#include "core/statistics.h"
#include "core/transfer.h"
#include "models/comparison/evidence.h"

namespace perfcal {
namespace {

constexpr double least_effect = 0.02;

/// What a whole run may gain or lose when others keep the host about equally busy during both.
constexpr double busy_drift = 0.15;

constexpr size_t fewest_peers = 8;

using Visits = std::vector<const StoredTime*>;

/// One side of a cell.
struct Sample {
    explicit Sample(const Visits& visits) {
        std::map<int, Visits> by_process;
        std::vector<double> clocks;
        std::vector<double> loads;
        for (const auto* visit : visits) {
            clocks.push_back(visit->machine_state.clock_mhz);
            loads.push_back(visit->machine_state.load);
        }
        load = median(loads);
        for (const auto* visit : visits) {
            if (load > 0 || visit->machine_state.load == 0) by_process[visit->process].push_back(visit);
        }
        for (const auto& [process, own] : by_process) {
            std::vector<double> times_us;
            for (const auto* visit : own) times_us.push_back(visit->summary.median_us);
            processes.push_back(process);
            replicates.values.push_back(std::log(typical_time(times_us)));
            if (const MachineState& around = own[0]->machine_state;
                around.core_us > 0 && around.memory_us > 0) {
                control_loops[0].push_back(std::log(around.core_us));
                control_loops[1].push_back(std::log(around.memory_us));
            }
        }
        side = {std::exp(median(replicates.values)), static_cast<int>(processes.size()), median(clocks)};
    }

    bool has_control_loops() const { return control_loops[0].size() == processes.size(); }

    std::vector<int> processes;
    Replicates replicates;
    std::array<std::vector<double>, 2> control_loops;
    double load = 0;  ///< if 0, the visits that had any are left out
    CellChange::Side side;
};

struct Cell {
    SeriesTimes* owner;
    CellChange result;
    std::array<Sample, 2> sides;

    /// A host has a few distinct states, in one of which two or three processes may agree closely by chance.
    bool is_testable() const {
        return std::min(sides[0].processes.size(), sides[1].processes.size()) >= (depends_on_host() ? 4 : 2);
    }

    const SeriesRecord& record() const { return owner->after->record; }
    bool is_on_host() const { return record().device.resource == host_resource; }

    /// Whether the host's cores or memory do some of what was timed.
    bool depends_on_host() const {
        return sides[0].has_control_loops() && sides[1].has_control_loops() &&
               (result.clock == Clock::host || is_on_host() || is_link(record().codelet.name));
    }

    /// Each value's distance from the mean of both sides, in deviations within a side.
    std::array<std::vector<double>, 2> scores() const {
        std::array scores{sides[0].replicates.values, sides[1].replicates.values};
        const double centre = (mean(scores[0]) + mean(scores[1])) / 2;
        double squares = 1e-9;
        for (const auto& values : scores) {
            const double own_centre = mean(values);
            for (const double value : values) squares += (value - own_centre) * (value - own_centre);
        }
        const double deviation =
            std::sqrt(squares / static_cast<double>(scores[0].size() + scores[1].size() - 2));
        for (auto& values : scores) {
            for (double& value : values) value = (value - centre) / deviation;
        }
        return scores;
    }
};

void collect_cells(SeriesTimes& pair, std::deque<Cell>& cells) {
    using Key = std::tuple<Sizes, Cache, Clock>;
    std::map<Key, std::array<Visits, 2>> visits;
    const auto earlier_names = pair.before->record.codelet.size_names();
    std::map<Sizes, std::optional<Sizes>> earlier_sizes;
    for (const auto& time : pair.before->times) {
        const auto [entry, is_new] = earlier_sizes.try_emplace(time.sizes);
        if (is_new) entry->second = pair.after->record.codelet.in_order(earlier_names, time.sizes);
        if (entry->second) visits[{*entry->second, time.cache, time.clock}][0].push_back(&time);
    }
    for (const auto& time : pair.after->times)
        visits[{time.sizes, time.cache, time.clock}][1].push_back(&time);

    std::set<Sizes> compared;
    for (const auto& [key, both] : visits) {
        if (both[0].empty() || both[1].empty()) continue;
        const auto& [sizes, cache, clock] = key;
        compared.insert(sizes);
        cells.push_back({&pair, {sizes, clock, cache}, {Sample(both[0]), Sample(both[1])}});
    }
    for (const auto& [sizes, reordered] : earlier_sizes) {
        if (!reordered || !compared.contains(*reordered)) pair.unrepeated.push_back(sizes);
    }
}

/// The median of sorted values, without one that equals `own`.
double median_of_others(const std::vector<double>& sorted, double own) {
    const size_t count = sorted.size() - 1;
    const auto other = [&](size_t rank) { return sorted[rank] < own ? sorted[rank] : sorted[rank + 1]; };
    return (other((count - 1) / 2) + other(count / 2)) / 2;
}

/// A process tends to be slow or fast in all its cells, so the other cells tell how much of one's time is
/// luck.
void make_peers_covariates(const std::vector<Cell*>& peers) {
    std::array<std::map<int, std::vector<double>>, 2> of_process;
    const auto each_score = [&](const auto& visit) {
        for (Cell* cell : peers) {
            const auto scores = cell->scores();
            for (const size_t side : {0, 1}) {
                Sample& sample = cell->sides[side];
                for (size_t i = 0; i < scores[side].size(); ++i) {
                    visit(sample, of_process[side][sample.processes[i]], scores[side][i]);
                }
            }
        }
    };
    each_score([](Sample& /*sample*/, std::vector<double>& all, double score) { all.push_back(score); });
    for (auto& side : of_process) {
        for (auto& [process, all] : side) std::ranges::sort(all);
    }
    each_score([](Sample& sample, const std::vector<double>& all, double score) {
        if (all.size() > fewest_peers) sample.replicates.covariates.push_back(median_of_others(all, score));
    });
}

void choose_covariates(std::deque<Cell>& cells) {
    std::map<std::pair<std::string, Clock>, std::vector<Cell*>> groups;
    for (auto& cell : cells) {
        if (cell.is_testable() && !cell.depends_on_host()) {
            groups[{cell.record().device.id, cell.result.clock}].push_back(&cell);
        }
    }
    for (const auto& [key, peers] : groups) make_peers_covariates(peers);
    for (auto& cell : cells) {
        for (auto& side : cell.sides) {
            auto& [values, covariates] = side.replicates;
            if (covariates.size() != values.size()) covariates.clear();
        }
    }
}

std::vector<Evidence> evidence_of(const Cell& cell, double risk, const ComparisonSettings& settings) {
    const auto& [before, after] = cell.sides;
    if (cell.depends_on_host()) {
        return weigh_on_host({before.replicates.values, before.control_loops},
                             {after.replicates.values, after.control_loops}, risk,
                             settings.has_new_host_stack);
    }
    return (after.has_control_loops() ? weigh_on_device : weigh)(before.replicates, after.replicates, risk);
}

Change change_by(const Evidence& evidence) {
    const auto& [estimate, margin, deviation] = evidence.shift;
    // An adjusted shift is relative to the other cells, so the times themselves must have moved too.
    const auto [least, most] = std::minmax(estimate, evidence.plain_estimate);
    if (estimate - margin > evidence.excused_above && least >= std::log1p(least_effect))
        return Change::slower;
    if (estimate + margin < -evidence.excused_below && most <= -std::log1p(least_effect))
        return Change::faster;
    return Change::same;
}

/// Cores that have become faster hide as much as slower ones excuse.
double detectable_by(const Evidence& evidence) {
    return std::max(least_effect, std::expm1(evidence.shift.margin +
                                             std::max(evidence.excused_below, evidence.excused_above)));
}

/// Whether other users may be why one side took longer than the other by at least `shift`.
bool is_explained_by_load(const Cell& cell, const Sample& slow, const Sample& fast, double shift) {
    if (slow.load == 0) return false;
    const bool was_busier = !cell.is_on_host() || slow.load > fast.load + 0.1;
    return shift < (was_busier ? most_added_by_load(cell.record().device) : std::log1p(busy_drift));
}

/// Gives the cell its interval, and returns what the tests say before any disturbance is considered.
Change test_cell(Cell& cell, double risk, const ComparisonSettings& settings) {
    const std::vector<Evidence> all = evidence_of(cell, risk, settings);
    // Against the other cells, a slowdown that they share would look smaller than it is.
    const Evidence best = std::ranges::max(all, {}, [&](const Evidence& each) {
        return std::pair(change_by(each), cell.depends_on_host() ? -detectable_by(each) : 0);
    });
    const Shift& shown = best.shift;
    cell.result.effect = std::expm1(shown.estimate);
    cell.result.low = std::expm1(shown.estimate - shown.margin);
    cell.result.high = std::expm1(shown.estimate + shown.margin);
    cell.result.detectable = detectable_by(std::ranges::min(all, {}, detectable_by));
    return change_by(best);
}

/// Sets the change and the obstacle by what the tests have `found`.
void conclude(Cell& cell, Change found) {
    const auto& [before, after] = cell.sides;
    CellChange& result = cell.result;
    const bool was_busy = before.load > 0 || after.load > 0;
    const bool is_due_to_load =
        found == Change::slower ? is_explained_by_load(cell, after, before, std::log1p(result.low))
                                : (was_busy && !cell.is_on_host()) ||
                                      (found == Change::faster &&
                                       is_explained_by_load(cell, before, after, -std::log1p(result.high)));
    if (is_due_to_load) result.detectable = INFINITY;
    if (!is_due_to_load && (found > Change::same || result.detectable <= must_see)) {
        result.change = found;
    } else if (was_busy) {
        result.obstacle = InconclusiveReason::busy;
    } else {
        const bool has_enough = std::min(before.side.processes, after.side.processes) >= 4;
        result.obstacle = has_enough ? InconclusiveReason::noise : InconclusiveReason::few_processes;
    }
}

void judge(Cell& cell, double risk, const ComparisonSettings& settings) {
    const auto& [before, after] = cell.sides;
    const auto& [earlier, later] = std::tie(before.replicates.values, after.replicates.values);
    CellChange& result = cell.result;
    result.before = before.side;
    result.after = after.side;
    const double plain_effect = result.effect = after.side.time_us / before.side.time_us - 1;
    const Change found = cell.is_testable() ? test_cell(cell, risk, settings) : Change::inconclusive;
    const bool looks_slower =
        found == Change::slower || (plain_effect >= large_slowdown && exceeds_scatter(earlier, later));
    if (looks_slower && cell.is_testable() && cell.depends_on_host() &&
        is_explained_by_host_caches(cell.record(), result.sizes, earlier, later)) {
        result.obstacle = InconclusiveReason::host_caches;
        result.detectable = INFINITY;
        return;
    }
    conclude(cell, found);
    if (result.change == Change::slower || !looks_slower || plain_effect < large_slowdown) return;

    // Whatever kept the tests from calling it slower, it must not pass.
    result.may_be_slower = true;
    result.change = Change::inconclusive;
    result.obstacle = std::max(result.obstacle, InconclusiveReason::noise);
    std::tie(result.effect, result.low, result.high) = std::tuple(plain_effect, -1, INFINITY);
}

void keep_if_it_tells_most(const CellChange& cell, std::vector<CellChange>& kept) {
    // If both clocks are slower, the one that moved more points to the cause: the launch, or the kernel.
    const auto rank = [](const CellChange& each) {
        const bool is_slower = each.change == Change::slower;
        return std::tuple(is_slower, each.may_be_slower, each.change,
                          is_slower || each.may_be_slower ? each.effect : -each.detectable);
    };
    if (kept.empty() || kept.back().sizes != cell.sizes || kept.back().cache != cell.cache) {
        kept.push_back(cell);
    } else if (rank(cell) > rank(kept.back())) {
        kept.back() = cell;
    }
}

}  // namespace

void compare_times(const std::vector<SeriesTimes*>& all, const ComparisonSettings& settings) {
    std::deque<Cell> cells;
    for (auto* pair : all) collect_cells(*pair, cells);
    choose_covariates(cells);
    const auto tests = std::max<ptrdiff_t>(1, std::ranges::count_if(cells, &Cell::is_testable));
    for (auto& cell : cells) {
        judge(cell, settings.risk / static_cast<double>(tests), settings);
        keep_if_it_tells_most(cell.result, cell.owner->cells);
    }
    for (auto* pair : all) {
        std::ranges::stable_sort(pair->cells, {}, [](const CellChange& cell) {
            return std::pair(cell.cache, volume(cell.sizes));
        });
    }
}

}  // namespace perfcal
