#include "engine/search/model_strategy.h"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <map>
#include <numbers>

namespace perfcal::tune {
namespace {

constexpr size_t blind_evaluations = 10;
constexpr size_t most_observations = 200;  // a step's cost grows with the cube of this

// Nothing is known of the speed where everything fails, which would draw the search there for ever. After
// this many failures among the recent evaluations, it keeps to what will probably run.
constexpr int wearing_failures = 3;
constexpr size_t recent_evaluations = 16;

// The most promising candidate is sought among random ones and the leaders' neighbours, and then uphill.
constexpr size_t most_leaders = 4;
constexpr int random_draws = 300;
constexpr int double_changes = 60;
constexpr size_t most_neighbours = 96;
constexpr int climbing_rounds = 4;
constexpr size_t climbers = 3;
constexpr size_t most_runners_up = 60;

/// The first half of them, and an even choice of the rest.
std::vector<Evaluation> thinned(const std::vector<Evaluation>& ranked) {
    if (ranked.size() <= most_observations) return ranked;
    constexpr size_t half = most_observations / 2;
    std::vector kept(ranked.begin(), ranked.begin() + half);
    for (size_t i = 0; i < half; ++i) kept.push_back(ranked[half + i * (ranked.size() - half) / half]);
    return kept;
}

/// Ranks, spread as a normal variable would be, with the fastest highest. Times themselves span decades, and
/// their slow end would take all of the model's attention.
Eigen::VectorXf scores_of(std::span<const Evaluation> ranked) {
    Eigen::VectorXf scores(ranked.size());
    for (Eigen::Index i = 0; i < scores.size(); ++i) {
        const auto first = std::ranges::lower_bound(ranked, ranked[i].time, {}, &Evaluation::time);
        const auto last = std::ranges::upper_bound(ranked, ranked[i].time, {}, &Evaluation::time);
        const auto twice_the_rank = (first - ranked.begin()) + (last - ranked.begin());
        scores[i] = std::numbers::sqrt2_v<float> * boost::math::erfc_inv(static_cast<float>(twice_the_rank) /
                                                                         static_cast<float>(scores.size()));
    }
    return scores;
}

double expected_improvement(double excess, double deviation) {
    const double z = std::max(-12.0, excess / deviation);
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

}  // namespace

ModelStrategy::ModelStrategy(const Space& space, const std::set<Candidate>& given, Random& random)
    : space_(space),
      given_(given),
      random_(random),
      encoding_(space.tunables()),
      speed_(encoding_.expected_weights()),
      success_(encoding_.expected_weights()) {}

void ModelStrategy::learn(std::vector<Evaluation> evaluations) {
    // After a batch or a resumption there is more to catch up on.
    const auto steps = static_cast<int>(std::min<size_t>(evaluations.size() - learnt_from_, 8));
    learnt_from_ = evaluations.size();
    const auto recent = std::span(evaluations).last(std::min(evaluations.size(), recent_evaluations));
    is_wary_ = std::ranges::count(recent, std::optional<double>(), &Evaluation::time) >= wearing_failures;
    std::ranges::stable_sort(evaluations, {},
                             [](const Evaluation& each) { return each.time.value_or(INFINITY); });
    const std::vector<Evaluation> ranked = thinned(evaluations);
    const auto sound =
        std::ranges::count_if(ranked, [](const Evaluation& each) { return each.time.has_value(); });

    std::vector<Candidate> candidates;
    std::ranges::transform(ranked, std::back_inserter(candidates), &Evaluation::candidate);
    const Eigen::MatrixXf features = encoding_.encode(candidates);
    const Eigen::VectorXf scores = scores_of(std::span(ranked).first(sound));
    speed_.fit(features.topRows(sound), scores, sound < 60 ? 2 * steps : steps);
    to_beat_ = scores[0];
    leaders_.assign(candidates.begin(), candidates.begin() + std::min<ptrdiff_t>(sound, most_leaders));

    // A model of its own, because the fastest configurations often lie just short of a limit.
    has_failures_ = sound < features.rows();
    if (!has_failures_) return;
    Eigen::VectorXf successes = Eigen::VectorXf::Zero(features.rows());
    successes.head(sound).setOnes();
    success_.fit(features, successes, steps);
}

void ModelStrategy::add_neighbours(const Candidate& centre, std::vector<Candidate>& pool) {
    const auto& tunables = space_.tunables();
    size_t all = 0;
    for (const auto& tunable : tunables) all += tunable.values.size();
    for (size_t tunable = 0; tunable < centre.size(); ++tunable) {
        const size_t count = tunables[tunable].values.size();
        const size_t stride = std::min(count, all / most_neighbours + 1);
        for (size_t value = below(stride, random_); value < count; value += stride) {
            pool.emplace_back(centre)[tunable] = static_cast<int>(value);
        }
    }
}

std::vector<Candidate> ModelStrategy::first_pool() {
    std::vector<Candidate> pool = runners_up_;
    for (const auto& leader : leaders_) add_neighbours(leader, pool);
    for (int i = 0; i < random_draws; ++i) pool.push_back(space_.draw(random_));
    // A rule such as X*Y == 256 leaves a member no neighbour that differs in only one tunable.
    for (int i = 0; i < double_changes; ++i) {
        Candidate& changed = pool.emplace_back(leaders_[i % leaders_.size()]);
        for (int change = 0; change < 2; ++change) {
            const size_t tunable = below(changed.size(), random_);
            changed[tunable] = static_cast<int>(below(space_.tunables()[tunable].values.size(), random_));
        }
    }
    return pool;
}

Eigen::ArrayXf ModelStrategy::promise_of(const std::vector<Candidate>& pool) const {
    const Eigen::MatrixXf features = encoding_.encode(pool);
    const auto [mean, deviation] = speed_.predict(features);
    Eigen::ArrayXf promise(mean.size());
    for (Eigen::Index i = 0; i < mean.size(); ++i) {
        promise[i] = static_cast<float>(expected_improvement(mean[i] - to_beat_, deviation[i]));
    }
    // Squared, since a failure teaches nothing about speed either.
    if (has_failures_) {
        const Eigen::ArrayXf chance = success_.means(features).max(0.05F).min(1.0F);
        promise *= chance.square();
        if (is_wary_) promise = (chance < 0.6F).select(chance - 1, promise);
    }
    return promise.isFinite().select(promise, 0);
}

std::optional<Candidate> ModelStrategy::most_promising(const std::vector<Evaluation>& evaluations,
                                                       const std::vector<Candidate>& pending) {
    if (evaluations.size() < blind_evaluations ||
        std::ranges::none_of(evaluations, [](const Evaluation& each) { return each.time.has_value(); })) {
        return std::nullopt;
    }
    learn(evaluations);
    if (!pending.empty()) speed_.assume(encoding_.encode(pending));

    std::set<Candidate> seen;
    std::set<Candidate> climbed;
    std::multimap<float, Candidate, std::greater<>> ranking;
    std::vector<Candidate> pool = first_pool();
    for (int round = 0; round < climbing_rounds; ++round) {
        std::erase_if(pool, [&](const Candidate& each) {
            return !space_.contains(each) || given_.contains(each) || !seen.insert(each).second;
        });
        if (pool.empty()) break;
        const Eigen::ArrayXf promise = promise_of(pool);
        for (Eigen::Index i = 0; i < promise.size(); ++i) ranking.emplace(promise[i], std::move(pool[i]));
        pool.clear();
        runners_up_.clear();
        for (auto each = ranking.begin(); each != ranking.end() && runners_up_.size() < most_runners_up;
             ++each) {
            runners_up_.push_back(each->second);
            if (runners_up_.size() <= climbers && climbed.insert(each->second).second)
                add_neighbours(each->second, pool);
        }
    }
    return ranking.empty() ? std::nullopt : std::optional(ranking.begin()->second);
}

}  // namespace perfcal::tune
