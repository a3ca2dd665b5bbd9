#include "models/fleet/siblings.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <set>

#include "core/statistics.h"
#include "core/transfer.h"

namespace perfcal {
namespace {

constexpr size_t shown_cells = 3;
constexpr size_t few_scores = 10;
constexpr size_t many_nodes = 50;  // enough to give each device a thread

// The least that counts as slower, as logarithms: beyond what one process differs from another by.
constexpr double least_for_link = 0.53;  // a process can be 60% off; a link with half its lanes is 100%
constexpr double least_for_series_on_host = 0.22;
constexpr double least_for_series_on_device = 0.07;
constexpr double least_for_whole_host = 0.09;
constexpr double least_for_whole_device = 0.04;

/// How one node's series lies to the group's, on one clock.
struct NodeScores {
    const Node* node = nullptr;
    const NodeSeries* series = nullptr;
    bool is_newcomer = false;
    std::vector<SlowCell> cells;  ///< from small to large
    double overall = 0;           ///< the median of the cells' logarithms
    double when_large = 0;        ///< of the last third: a lack of bandwidth shows only there
};

double excess_of(const SlowCell& cell) {
    return std::log(cell.time->time_us / cell.typical_us);
}

double median_excess(std::span<const SlowCell> cells) {
    std::vector<double> excesses;
    std::ranges::transform(cells, std::back_inserter(excesses), excess_of);
    return median(std::move(excesses));
}

/// Above this, a score is not one of the crowd's. A few scores say little of their own spread, and may not go
/// below `likely_deviation`.
double fence(std::vector<double> scores, double least, double likely_deviation) {
    if (scores.size() < fewest_siblings) return INFINITY;
    const auto count = static_cast<double>(scores.size());
    const double deviations = 6 + 8 / (count - 2);
    const double deviation =
        std::max(robust_deviation(scores), scores.size() < few_scores ? likely_deviation : 0);
    const double usual = median(scores) + std::max(least, deviations * deviation);

    // If half or more are slow, the median is among them, but a wide gap still parts them from the rest.
    std::ranges::sort(scores);
    for (size_t fast = std::max<size_t>(2, scores.size() / 4); 2 * fast <= scores.size() + 1; ++fast) {
        const double gap = scores[fast] - scores[fast - 1];
        if (gap > std::max(2 * least, deviations * (scores[fast - 1] - scores.front()) / 2))
            return std::min(usual, scores[fast] - gap / 2);
    }
    return usual;
}

struct Member {
    const Node* node;
    const NodeSeries* series;
    bool is_newcomer;
};
using Members = std::vector<Member>;

/// The members' scores, by the cells that most of them have.
struct CellScores {
    using MemberTimes =
        std::vector<std::pair<size_t, const NodeSeries::Time*>>;  ///< each by its member's place

    CellScores(const Members& members, Clock clock) {
        using Cell = std::tuple<double, std::array<int64_t, most_sizes>, Cache>;
        std::map<Cell, MemberTimes> cells;
        for (size_t i = 0; i < members.size(); ++i) {
            of_nodes.push_back({members[i].node, members[i].series, members[i].is_newcomer});
            for (const auto& time : members[i].series->times) {
                double volume = 1;
                for (const int64_t size : time.sizes)
                    volume *= static_cast<double>(std::max<int64_t>(size, 1));
                if (time.clock == clock) cells[{volume, time.sizes, time.cache}].emplace_back(i, &time);
            }
        }
        std::vector<double> deviations;
        const auto sibling_count =
            static_cast<size_t>(std::ranges::count(members, false, &Member::is_newcomer));
        for (const auto& [cell, holders] : cells) {
            const std::vector<double> logarithms = sibling_log_times(holders);
            if (logarithms.size() < fewest_siblings || 2 * logarithms.size() < sibling_count) continue;
            const double typical_us = std::exp(median(logarithms));
            if (sibling_count < few_scores) deviations.push_back(robust_deviation(logarithms));
            for (const auto& [i, time] : holders)
                of_nodes[i].cells.push_back({members[i].series, time, typical_us});
        }
        std::erase_if(of_nodes, [](const NodeScores& each) { return each.cells.empty(); });
        for (auto& each : of_nodes) {
            each.overall = median_excess(each.cells);
            each.when_large = median_excess(
                std::span(each.cells)
                    .last(std::min(each.cells.size(), std::max<size_t>(3, each.cells.size() / 3))));
        }
        likely_deviation = deviations.empty() ? 0 : median(deviations) / 2;
    }

    std::vector<double> sibling_log_times(const MemberTimes& holders) const {
        std::vector<double> logarithms;
        for (const auto& [i, time] : holders) {
            if (!of_nodes[i].is_newcomer) logarithms.push_back(std::log(time->time_us));
        }
        return logarithms;
    }

    std::vector<double> scores(double NodeScores::*score) const {
        std::vector<double> all;
        for (const auto& each : of_nodes) {
            if (!each.is_newcomer) all.push_back(each.*score);
        }
        return all;
    }

    std::vector<NodeScores> of_nodes;
    double likely_deviation = 0;
};

/// The largest of those that are about as slow as the whole.
std::vector<SlowCell> telling_cells(std::vector<SlowCell> cells, double score) {
    std::erase_if(cells, [&](const SlowCell& cell) { return excess_of(cell) < 0.8 * score; });
    std::ranges::stable_sort(cells, std::greater{}, &SlowCell::typical_us);
    cells.resize(std::min(cells.size(), shown_cells));
    return cells;
}

/// Of one device id: takes its series one at a time.
class DeviceJudge {
public:
    explicit DeviceJudge(std::string device) : device_(std::move(device)) {}

    void add(const Members& members) {
        const NodeSeries& first = *members.front().series;
        for (const Clock clock : {Clock::device, Clock::host}) {
            const CellScores cell_scores(members, clock);
            for (const auto& each : cell_scores.of_nodes) excess_.try_emplace(each.series, each.overall);
            const bool is_steady = clock == Clock::device && !first.is_on_host;
            const double least = is_link(first.codelet) ? least_for_link
                                 : is_steady            ? least_for_series_on_device
                                                        : least_for_series_on_host;
            for (const auto score : {&NodeScores::overall, &NodeScores::when_large})
                name_outliers(cell_scores, score, least);
            if (is_link(first.codelet) || cell_scores.of_nodes.empty()) continue;
            Overview& overview = overviews_[{clock, is_steady}];
            overview.likely_deviations.push_back(cell_scores.likely_deviation);
            for (const auto& each : cell_scores.of_nodes) {
                if (!each.is_newcomer) overview.siblings.insert(each.node);
                overview.scores[each.node].push_back(each.overall);
                overview.largest_cells[each.node].push_back(each.cells.back());
            }
        }
    }

    SiblingComparison conclude() const {
        SiblingComparison result{.excess = excess_};
        std::map<const Node*, Slowdown> wholly_slow;
        for (const auto& [kind, overview] : overviews_) {
            std::vector<double> scores;
            for (const Node* node : overview.siblings) scores.push_back(median(overview.scores.at(node)));
            const double limit = fence(scores, kind.second ? least_for_whole_device : least_for_whole_host,
                                       median(overview.likely_deviations));
            for (const auto& [node, own] : overview.scores) {
                for (const double score : own)
                    result.outlier_scores[{node, device_}] +=
                        std::abs(score) / static_cast<double>(own.size());
                if (const double score = median(own); score > limit) {
                    wholly_slow[node] = {node, device_, nullptr, std::expm1(score),
                                         telling_cells(overview.largest_cells.at(node), score)};
                }
            }
        }
        for (const auto& [node, slowdown] : wholly_slow) result.slowdowns.push_back(slowdown);
        for (const auto& slowdown : slow_series_) {
            if (!wholly_slow.contains(slowdown.node) || is_link(slowdown.series->codelet))
                result.slowdowns.push_back(slowdown);
        }
        return result;
    }

private:
    /// Of all the device's kernels on one clock.
    struct Overview {
        std::map<const Node*, std::vector<double>> scores;
        std::map<const Node*, std::vector<SlowCell>> largest_cells;
        std::vector<double> likely_deviations;
        std::set<const Node*> siblings;
    };

    void name_outliers(const CellScores& cell_scores, double NodeScores::*score, double least) {
        const double limit = fence(cell_scores.scores(score), least, cell_scores.likely_deviation);
        for (const auto& each : cell_scores.of_nodes) {
            if (each.*score <= limit || !named_.insert(each.series).second) continue;
            excess_[each.series] = each.*score;
            slow_series_.push_back({each.node, device_, each.series, std::expm1(each.*score),
                                    telling_cells(each.cells, each.*score)});
        }
    }

    std::string device_;
    std::map<std::pair<Clock, bool>, Overview> overviews_;  ///< by the clock, and whether it is a GPU's own
    std::map<const NodeSeries*, double> excess_;
    std::set<const NodeSeries*> named_;
    std::vector<Slowdown> slow_series_;
};

}  // namespace

SiblingComparison compare_siblings(const std::vector<const Node*>& nodes,
                                   const std::vector<const Node*>& newcomers) {
    using Code = std::tuple<std::string_view, std::string_view, std::string_view>;
    std::map<std::string, std::map<Code, Members>> of_device;
    const auto enter = [&](const Node* node, bool is_newcomer) {
        for (const auto& series : node->series) {
            if (!series.failure)
                of_device[series.device][{series.codelet, series.variant, series.code}].push_back(
                    {node, &series, is_newcomer});
        }
    };
    for (const Node* node : nodes) enter(node, false);
    for (const Node* node : newcomers) enter(node, true);
    std::vector<std::future<SiblingComparison>> verdicts;
    for (const auto& each : of_device) {
        verdicts.push_back(
            std::async(nodes.size() > many_nodes ? std::launch::async : std::launch::deferred, [&each] {
                DeviceJudge judge(each.first);
                for (const auto& [code, members] : each.second) judge.add(members);
                return judge.conclude();
            }));
    }
    SiblingComparison result;
    for (auto& verdict : verdicts) {
        SiblingComparison own = verdict.get();
        std::ranges::move(own.slowdowns, std::back_inserter(result.slowdowns));
        result.outlier_scores.merge(own.outlier_scores);
        result.excess.merge(own.excess);
    }
    std::ranges::stable_sort(result.slowdowns, {}, [](const Slowdown& each) { return each.node->host; });
    return result;
}

}  // namespace perfcal
