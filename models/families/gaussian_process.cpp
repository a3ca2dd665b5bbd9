#include "models/families/gaussian_process.h"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

#include "core/statistics.h"

namespace perfcal {
namespace {

// Single precision takes half the time, and times are known to only three digits.
using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;
using Locations = std::vector<Location>;

constexpr float usual_variance = 1e-4F;     // of a part, before any evidence: 1% squared
constexpr float least_variance = 9e-6F;     // 0.3% squared
constexpr float rounding_margin = 5e-5F;    // of the diagonal: more than rounding can take from an eigenvalue
constexpr float least_correlation = 1e-9F;  // products of smaller ones are denormal, and slow
constexpr float level_prior_weight = 0.3F;  // in observations
constexpr float regime_prior_weight = 0.3F;
constexpr float noise_degrees_of_freedom = 4;  // of Student's t
constexpr float spike_deviations = 6;          // real steps of a kernel reach four or five
constexpr int steps_before_outliers = 3;
constexpr size_t locations_per_batch = 256;

template <class Function>
ArrayXf map_over(const Locations& locations, const Function& function) {
    ArrayXf values(locations.size());
    std::ranges::transform(locations, values.begin(), function);
    return values;
}

/// The correlation of each of one set of places to each of another.
class Pairs {
public:
    Pairs(const Locations& rows, const Locations& columns) : rows_(rows), columns_(columns) {}

    MatrixXf correlation(const Correlation& kind) {
        constexpr float farthest = 40;  // the exponential of twice this fits a float
        if (!kind.rough) return smooth(kind.smooth_octaves);
        // exp(-|a - b|) is the lesser of exp(a)/exp(b) and its inverse, which needs no exp for each pair.
        const auto middle = static_cast<float>(kind.rough(columns_[columns_.size() / 2]));
        const ArrayXf a = (map_over(rows_, kind.rough) - middle).max(-farthest).min(farthest).exp();
        const ArrayXf b = (map_over(columns_, kind.rough) - middle).max(-farthest).min(farthest).exp();
        const ArrayXf inverse = a.inverse();
        MatrixXf result(a.size(), b.size());
        for (Index j = 0; j < b.size(); ++j)
            result.col(j) = (a * (1 / b[j])).min(inverse * b[j]).max(least_correlation);
        if (kind.smooth_octaves > 0) result.array() *= smooth(kind.smooth_octaves).array();
        return result;
    }

private:
    const MatrixXf& smooth(double reach) {
        if (octaves_.size() == 0) measure();
        if (std::exchange(last_reach_, reach) != reach) {
            const auto distance = (octaves_ * static_cast<float>(std::numbers::sqrt3 / reach)).min(20);
            last_smooth_ = (1 + distance) * (-distance).exp();
        }
        return last_smooth_;
    }

    void measure() {
        octaves_.setZero(std::ssize(rows_), std::ssize(columns_));
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            const auto octave = [axis](const Location& at) { return std::log2(at[axis]); };
            const ArrayXf a = map_over(rows_, octave);
            const ArrayXf b = map_over(columns_, octave);
            if (a.isZero() && b.isZero()) continue;
            for (Index j = 0; j < b.size(); ++j) octaves_.col(j) += (a - b[j]).square();
        }
        octaves_ = octaves_.sqrt();
    }

    const Locations& rows_;
    const Locations& columns_;
    ArrayXXf octaves_;
    double last_reach_ = 0;
    MatrixXf last_smooth_;
};

/// A third of the work of solving for the identity.
MatrixXf invert(const Eigen::LLT<MatrixXf>& cholesky) {
    const MatrixXf& factor = cholesky.matrixLLT();
    const Index count = factor.rows();
    MatrixXf root = MatrixXf::Identity(count, count);
    MatrixXf inverse(count, count);
    constexpr Index block = 48;
    for (Index start = 0; start < count; start += block) {
        const Index rest = count - start;
        factor.bottomRightCorner(rest, rest)
            .triangularView<Eigen::Lower>()
            .solveInPlace(root.block(start, start, rest, std::min(block, rest)));
    }
    for (Index start = 0; start < count; start += block) {
        const Index rest = count - start;
        const Index height = std::min(block, rest);
        inverse.block(start, 0, height, start + height).noalias() =
            root.block(start, start, rest, height).transpose() * root.block(start, 0, rest, start + height);
    }
    return inverse.selfadjointView<Eigen::Lower>();
}

/// MacKay's fixed-point rule for a variance: what a part explains over what it was expected to. The prior
/// pulls `relative`, the variance over its usual value, towards 1.
ArrayXXf rescaling(const ArrayXXf& relative, const ArrayXXf& explained, const ArrayXXf& expected,
                   float weight) {
    return ((explained + weight * relative.rsqrt()) / (expected + weight * relative.sqrt()))
        .max(0.25F)
        .min(4);
}

/// The variance to add to each observation, so that one that is far slower than expected sways no other: a
/// disturbance only adds time. If most errors are larger than their variances say, they set the scale.
ArrayXf spikes_among(const ArrayXf& errors, const ArrayXf& variances) {
    const ArrayXf scores = errors / variances.sqrt();
    const auto scale = static_cast<float>(std::max(1.0, robust_deviation({scores.begin(), scores.end()})));
    return (errors.max(0).square() - variances * std::pow(spike_deviations * scale, 2.0F)).max(0);
}

/// The variance of each component in each regime, as the product of three factors. Components are the
/// covariance's parts, then the noise, then its features.
struct Amplitudes {
    ArrayXXf levels;   ///< a column
    ArrayXXf regimes;  ///< a row
    ArrayXXf local;

    Amplitudes(Index components, Index regime_count)
        : levels(ArrayXXf::Constant(components, 1, 4)),
          regimes(ArrayXXf::Ones(1, regime_count)),
          local(ArrayXXf::Ones(components, regime_count)) {}

    MatrixXf log_variances() const {
        return (usual_variance * local * (levels.matrix() * regimes.matrix()).array()).log();
    }

    void update(ArrayXXf explained, const ArrayXXf& expected) {
        const ArrayXXf by_level =
            rescaling(levels, explained.rowwise().sum(), expected.rowwise().sum(), level_prior_weight);
        explained.colwise() /= by_level.col(0);
        const ArrayXXf by_regime =
            rescaling(regimes, explained.colwise().sum(), expected.colwise().sum(), regime_prior_weight);
        explained.rowwise() /= by_regime.row(0);
        levels *= by_level;
        regimes *= by_regime;
        local *= rescaling(local, explained, expected, regime_prior_weight).sqrt();
    }
};

}  // namespace

struct GaussianProcess::State {
    State(Covariance shape, Locations places, VectorXf values)
        : covariance(std::move(shape)),
          locations(std::move(places)),
          residuals(std::move(values)),
          noise(std::ssize(covariance.parts)),
          amplitudes(noise + 1 + feature_count(), covariance.regimes),
          outlier_factors(ArrayXf::Ones(residuals.size())),
          spikes(spikes_among(residuals, ArrayXf::Constant(residuals.size(), usual_variance))) {
        Pairs pairs(locations, locations);
        for (const auto& part : covariance.parts) correlations.push_back(pairs.correlation(part));
        correlations.push_back(pairs.correlation(covariance.of_coefficients));
    }

    Index feature_count() const { return std::ssize(covariance.features); }

    /// Each place's share in each regime.
    MatrixXf regime_shares(const Locations& places) const {
        const ArrayXf regimes = map_over(places, covariance.regime).max(0).min(covariance.regimes - 1);
        MatrixXf shares(regimes.size(), covariance.regimes);
        for (int regime = 0; regime < covariance.regimes; ++regime)
            shares.col(regime) = (1 - (regimes - regime).abs()).max(0);
        return shares;
    }

    /// Each component's standard deviation at each place.
    MatrixXf deviations_at(const Locations& places) const {
        return (regime_shares(places) * amplitudes.log_variances().transpose() / 2).array().exp();
    }

    /// The same, times the features' values.
    MatrixXf loadings_at(const Locations& places) const {
        MatrixXf result = deviations_at(places);
        Index column = noise;
        for (const auto& feature : covariance.features) {
            result.col(++column).array() *=
                map_over(places, [&](const Location& at) { return feature.value_at(at); });
        }
        return result;
    }

    /// Between two sets of places, without the noise. `correlation_of` takes a part's place, or `noise` for
    /// the coefficients'.
    template <class CorrelationOf>
    MatrixXf prior(const MatrixXf& rows, const MatrixXf& columns, CorrelationOf correlation_of) const {
        MatrixXf sum = rows.rightCols(feature_count()) * columns.rightCols(feature_count()).transpose();
        sum.array() *= correlation_of(noise).array();
        for (Index part = 0; part < noise; ++part) {
            sum += rows.col(part).asDiagonal() * correlation_of(part) * columns.col(part).asDiagonal();
        }
        return sum;
    }

    MatrixXf prior(const Locations& rows, const Locations& columns) const {
        Pairs pairs(rows, columns);
        return prior(loadings_at(rows), loadings_at(columns), [&](Index part) {
            return pairs.correlation(part == noise ? covariance.of_coefficients
                                                   : covariance.parts[static_cast<size_t>(part)]);
        });
    }

    const MatrixXf& correlation(Index part) const { return correlations[static_cast<size_t>(part)]; }

    void condition() {
        loadings = loadings_at(locations);
        MatrixXf total =
            prior(loadings, loadings, [&](Index part) -> const MatrixXf& { return correlation(part); });
        total.diagonal() *= 1 + rounding_margin;
        total.diagonal().array() +=
            loadings.col(noise).array().square() * outlier_factors + least_variance + spikes;
        cholesky.compute(total);
        precision = invert(cholesky);
        weights = cholesky.solve(residuals);
        is_conditioned = true;
    }

    /// What each component contributes to the prediction at each observation.
    MatrixXf contributions() const {
        const MatrixXf pulls = weights.asDiagonal() * loadings;
        MatrixXf fields(pulls.rows(), pulls.cols());
        for (Index part = 0; part < noise; ++part) fields.col(part) = correlation(part) * pulls.col(part);
        fields.col(noise) = outlier_factors * pulls.col(noise).array();
        fields.rightCols(feature_count()) = correlation(noise) * pulls.rightCols(feature_count());
        return fields.cwiseProduct(loadings);
    }

    void step() {
        MatrixXf shared(loadings.rows(), loadings.cols());
        for (Index part = 0; part < noise; ++part) {
            for (Index i = 0; i < shared.rows(); ++i) {
                shared(i, part) =
                    precision.col(i).cwiseProduct(correlation(part).col(i)).dot(loadings.col(part));
            }
        }
        shared.col(noise) = precision.diagonal().array() * outlier_factors * loadings.col(noise).array();
        shared.rightCols(feature_count()) =
            precision.cwiseProduct(correlation(noise)).eval() * loadings.rightCols(feature_count());

        // The gradient of the likelihood is the difference of these two. In a regime, either may be negative.
        const MatrixXf shares = regime_shares(locations);
        const ArrayXXf explained = (weights.asDiagonal() * contributions()).transpose() * shares;
        const ArrayXXf expected = shared.cwiseProduct(loadings).transpose() * shares;
        amplitudes.update(explained.max(0) - expected.min(0), expected.max(0) - explained.min(0));

        const ArrayXf variances = precision.diagonal().array().inverse();
        spikes = spikes_among(weights.array() * variances, (variances - spikes).max(least_variance));
        if (++steps_taken > steps_before_outliers) {
            const ArrayXf usual = loadings.col(noise).array().square();
            const ArrayXf own = usual * outlier_factors;
            const ArrayXf seen =
                own + own.square() * (weights.array().square() - precision.diagonal().array());
            outlier_factors = (noise_degrees_of_freedom + seen / usual) / (noise_degrees_of_freedom + 1);
        }
    }

    void learn(int steps) {
        for (int i = 0; i < steps; ++i) {
            if (!is_conditioned) condition();
            step();
            is_conditioned = false;
        }
    }

    /// Calls `work` with each batch of the places and its first row, so that memory stays bounded.
    template <class Work>
    static void in_batches(const Locations& places, Work work) {
        for (size_t start = 0; start < places.size(); start += locations_per_batch) {
            const auto batch =
                std::span(places).subspan(start, std::min(locations_per_batch, places.size() - start));
            work(Locations(batch.begin(), batch.end()), static_cast<Index>(start));
        }
    }

    Covariance covariance;
    Locations locations;
    VectorXf residuals;
    Index noise;  ///< its place among the components
    Amplitudes amplitudes;
    ArrayXf outlier_factors;  ///< of each observation's noise variance
    ArrayXf spikes;           ///< the variance that each has besides
    int steps_taken = 0;
    bool is_conditioned = false;  ///< what follows is true of the present amplitudes and features

    std::vector<MatrixXf> correlations;  ///< among the observations
    MatrixXf loadings;
    Eigen::LLT<MatrixXf> cholesky;
    MatrixXf precision;
    VectorXf weights;
};

GaussianProcess::GaussianProcess(Covariance covariance, const Observations& residuals) {
    VectorXf values(residuals.size());
    std::ranges::transform(residuals.all, values.begin(), &Observation::log_time);
    state_ = std::make_unique<State>(std::move(covariance), residuals.locations(), std::move(values));
}

GaussianProcess::GaussianProcess(const GaussianProcess& teacher, const Observations& residuals)
    : GaussianProcess(teacher.covariance(), residuals) {
    state_->amplitudes = teacher.state_->amplitudes;
    state_->steps_taken = teacher.state_->steps_taken;
}

GaussianProcess::GaussianProcess(GaussianProcess&& other) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

const Covariance& GaussianProcess::covariance() const {
    return state_->covariance;
}

void GaussianProcess::learn(int steps) {
    state_->learn(steps);
    state_->condition();
}

void GaussianProcess::add_features(const std::vector<Feature>& features) {
    state_->covariance.features.insert(state_->covariance.features.end(), features.begin(), features.end());
    Amplitudes& amplitudes = state_->amplitudes;
    Amplitudes grown(amplitudes.levels.rows() + std::ssize(features), amplitudes.regimes.cols());
    grown.levels.topRows(amplitudes.levels.rows()) = amplitudes.levels;
    grown.local.topRows(amplitudes.levels.rows()) = amplitudes.local;
    grown.regimes = amplitudes.regimes;
    amplitudes = grown;
    state_->is_conditioned = state_->is_conditioned && features.empty();
}

void GaussianProcess::keep_features(size_t most) {
    State& state = *state_;
    const VectorXf effects = state.contributions().rightCols(state.feature_count()).colwise().norm();
    std::vector<Index> order(state.covariance.features.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](Index feature) { return effects[feature] == 0; });
    std::ranges::stable_sort(order, std::greater{}, [&](Index feature) { return effects[feature]; });
    order.resize(std::min(most, order.size()));

    const Amplitudes before = state.amplitudes;
    std::vector<Feature> kept;
    for (const Index feature : order) {
        const Index row = state.noise + 1 + std::ssize(kept);
        state.amplitudes.levels.row(row) = before.levels.row(state.noise + 1 + feature);
        state.amplitudes.local.row(row) = before.local.row(state.noise + 1 + feature);
        kept.push_back(state.covariance.features[static_cast<size_t>(feature)]);
    }
    state.covariance.features = kept;
    state.is_conditioned = false;
    state.amplitudes.levels.conservativeResize(state.noise + 1 + std::ssize(kept), Eigen::NoChange);
    state.amplitudes.local.conservativeResize(state.noise + 1 + std::ssize(kept), Eigen::NoChange);
}

void GaussianProcess::finish() {
    state_->correlations.clear();
    state_->cholesky = {};
    state_->precision.resize(0, 0);
}

std::vector<double> GaussianProcess::smooth_at(const Locations& locations) const {
    const State& state = *state_;
    std::vector<double> result(locations.size());
    const MatrixXf pulls = state.weights.asDiagonal() * state.loadings;
    State::in_batches(locations, [&](const Locations& batch, Index start) {
        Pairs pairs(batch, state.locations);
        const MatrixXf deviations = state.deviations_at(batch);
        Index column = 0;
        for (const auto& part : state.covariance.parts) {
            const VectorXf field = pairs.correlation(part) * pulls.col(column);
            Eigen::VectorXd::Map(result.data() + start, field.size()) +=
                field.cwiseProduct(deviations.col(column++)).cast<double>();
        }
    });
    return result;
}

std::vector<double> GaussianProcess::coefficients_at(const Locations& locations) const {
    const State& state = *state_;
    const Index count = state.feature_count();
    std::vector<double> result(locations.size() * static_cast<size_t>(count));
    const MatrixXf pulls = state.weights.asDiagonal() * state.loadings.rightCols(count);
    State::in_batches(locations, [&](const Locations& batch, Index start) {
        const MatrixXf fields =
            Pairs(batch, state.locations).correlation(state.covariance.of_coefficients) * pulls;
        Eigen::MatrixXd::Map(result.data() + start * count, count, fields.rows()) =
            fields.cwiseProduct(state.deviations_at(batch).rightCols(count)).transpose().cast<double>();
    });
    return result;
}

std::vector<GaussianProcess::LeaveOneOut> GaussianProcess::leave_one_out() const {
    std::vector<LeaveOneOut> result;
    for (Index i = 0; i < state_->weights.size(); ++i) {
        result.push_back({state_->weights[i] / state_->precision(i, i), 1 / state_->precision(i, i)});
    }
    return result;
}

std::vector<double> GaussianProcess::held_out_errors(int steps) const {
    State all = *state_;
    const size_t count = all.locations.size();
    const size_t folds = count > 100 ? 2 : 4;
    std::vector<double> errors(count);
    for (size_t fold = 0; fold < folds; ++fold) {
        Observations rest;
        for (size_t i = 0; i < count; ++i) {
            if (i % folds != fold)
                rest.all.push_back({all.locations[i], all.residuals[static_cast<Index>(i)]});
        }
        const GaussianProcess blind(all.covariance, rest);
        blind.state_->learn(steps);
        all.amplitudes = blind.state_->amplitudes;
        all.condition();
        const ArrayXf left_out = all.weights.array() / all.precision.diagonal().array();
        for (size_t i = fold; i < count; i += folds) errors[i] = left_out[static_cast<Index>(i)];
    }
    return errors;
}

}  // namespace perfcal
