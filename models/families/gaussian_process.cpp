#include "models/families/gaussian_process.h"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

namespace perfcal {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Locations = std::vector<Location>;

constexpr double usual_variance = 1e-4;     // of a part, before any evidence: 1% squared
constexpr double least_variance = 9e-6;     // 0.3% squared; keeps the covariance matrix invertible
constexpr double level_prior_weight = 0.3;  // in observations
constexpr double regime_prior_weight = 0.3;
constexpr double noise_degrees_of_freedom = 4;  // of Student's t
constexpr int steps_before_outliers = 3;
constexpr size_t locations_per_batch = 256;

template <class Function>
ArrayXd map_over(const Locations& locations, const Function& function) {
    ArrayXd values(locations.size());
    std::ranges::transform(locations, values.begin(), function);
    return values;
}

/// The correlation of each of one set of places to each of another.
class Pairs {
public:
    Pairs(const Locations& rows, const Locations& columns) : rows_(rows), columns_(columns) {}

    MatrixXd correlation(const Correlation& kind) {
        if (!kind.rough) return smooth(kind.smooth_octaves);
        // exp(-|a - b|) is the lesser of exp(a)/exp(b) and its inverse, which needs no exp for each pair.
        const ArrayXd a = map_over(rows_, kind.rough).exp();
        const ArrayXd b = map_over(columns_, kind.rough).exp();
        const ArrayXd inverse = a.inverse();
        MatrixXd result(a.size(), b.size());
        for (Index j = 0; j < b.size(); ++j) result.col(j) = (a * (1 / b[j])).min(inverse * b[j]);
        if (kind.smooth_octaves > 0) result.array() *= smooth(kind.smooth_octaves).array();
        return result;
    }

private:
    const MatrixXd& smooth(double reach) {
        if (octaves_.size() == 0) measure();
        if (std::exchange(last_reach_, reach) != reach) {
            const auto distance = octaves_ * (std::sqrt(3.0) / reach);
            last_smooth_ = (1 + distance) * (-distance).exp();
        }
        return last_smooth_;
    }

    void measure() {
        octaves_.setZero(std::ssize(rows_), std::ssize(columns_));
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            const auto octave = [axis](const Location& at) { return std::log2(at[axis]); };
            const ArrayXd a = map_over(rows_, octave);
            const ArrayXd b = map_over(columns_, octave);
            if (a.isZero() && b.isZero()) continue;
            for (Index j = 0; j < b.size(); ++j) octaves_.col(j) += (a - b[j]).square();
        }
        octaves_ = octaves_.sqrt();
    }

    const Locations& rows_;
    const Locations& columns_;
    ArrayXXd octaves_;
    double last_reach_ = 0;
    MatrixXd last_smooth_;
};

/// A third of the work of solving for the identity.
MatrixXd invert(const MatrixXd& lower_half) {
    const Index count = lower_half.rows();
    const MatrixXd factor = lower_half.llt().matrixL();
    MatrixXd root = MatrixXd::Identity(count, count);
    MatrixXd inverse(count, count);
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
ArrayXXd rescaling(const ArrayXXd& relative, const ArrayXXd& explained, const ArrayXXd& expected,
                   double weight) {
    return ((explained + weight * relative.rsqrt()) / (expected + weight * relative.sqrt())).max(0.25).min(4);
}

/// The variance of each component in each regime, as the product of three factors. Components are the
/// covariance's parts, then the noise, then its features.
struct Amplitudes {
    ArrayXXd levels;   ///< a column
    ArrayXXd regimes;  ///< a row
    ArrayXXd local;

    Amplitudes(Index components, Index regime_count)
        : levels(ArrayXXd::Constant(components, 1, 4)),
          regimes(ArrayXXd::Ones(1, regime_count)),
          local(ArrayXXd::Ones(components, regime_count)) {}

    MatrixXd log_variances() const {
        return (usual_variance * local * (levels.matrix() * regimes.matrix()).array()).log();
    }

    void update(ArrayXXd explained, const ArrayXXd& expected) {
        const ArrayXXd by_level =
            rescaling(levels, explained.rowwise().sum(), expected.rowwise().sum(), level_prior_weight);
        explained.colwise() /= by_level.col(0);
        const ArrayXXd by_regime =
            rescaling(regimes, explained.colwise().sum(), expected.colwise().sum(), regime_prior_weight);
        explained.rowwise() /= by_regime.row(0);
        levels *= by_level;
        regimes *= by_regime;
        local *= rescaling(local, explained, expected, regime_prior_weight).sqrt();
    }
};

}  // namespace

struct GaussianProcess::State {
    State(Covariance shape, Locations places, VectorXd values)
        : covariance(std::move(shape)),
          locations(std::move(places)),
          residuals(std::move(values)),
          noise(std::ssize(covariance.parts)),
          amplitudes(noise + 1 + feature_count(), covariance.regimes),
          outlier_factors(ArrayXd::Ones(residuals.size())) {
        Pairs pairs(locations, locations);
        for (const auto& part : covariance.parts) correlations.push_back(pairs.correlation(part));
        correlations.push_back(pairs.correlation(covariance.of_coefficients));
    }

    Index feature_count() const { return std::ssize(covariance.features); }

    /// Each place's share in each regime.
    MatrixXd regime_shares(const Locations& places) const {
        const ArrayXd regimes = map_over(places, covariance.regime).max(0).min(covariance.regimes - 1);
        MatrixXd shares(regimes.size(), covariance.regimes);
        for (int regime = 0; regime < covariance.regimes; ++regime)
            shares.col(regime) = (1 - (regimes - regime).abs()).max(0);
        return shares;
    }

    /// Each component's standard deviation at each place.
    MatrixXd deviations_at(const Locations& places) const {
        return (regime_shares(places) * amplitudes.log_variances().transpose() / 2).array().exp();
    }

    /// The same, times the features' values.
    MatrixXd loadings_at(const Locations& places) const {
        MatrixXd result = deviations_at(places);
        Index column = noise;
        for (const auto& feature : covariance.features) {
            result.col(++column).array() *=
                map_over(places, [&](const Location& at) { return feature.value_at(at); });
        }
        return result;
    }

    /// Between two sets of places, without the noise. `correlation_of` takes a part's place, or `noise` for
    /// the coefficients'.
    template <class LikenessOf>
    MatrixXd prior(const MatrixXd& rows, const MatrixXd& columns, LikenessOf correlation_of) const {
        MatrixXd sum = rows.rightCols(feature_count()) * columns.rightCols(feature_count()).transpose();
        sum.array() *= correlation_of(noise).array();
        for (Index part = 0; part < noise; ++part) {
            sum += rows.col(part).asDiagonal() * correlation_of(part) * columns.col(part).asDiagonal();
        }
        return sum;
    }

    MatrixXd prior(const Locations& rows, const Locations& columns) const {
        Pairs pairs(rows, columns);
        return prior(loadings_at(rows), loadings_at(columns), [&](Index part) {
            return pairs.correlation(part == noise ? covariance.of_coefficients
                                                   : covariance.parts[static_cast<size_t>(part)]);
        });
    }

    const MatrixXd& correlation(Index part) const { return correlations[static_cast<size_t>(part)]; }

    void condition() {
        loadings = loadings_at(locations);
        MatrixXd total =
            prior(loadings, loadings, [&](Index part) -> const MatrixXd& { return correlation(part); });
        total.diagonal().array() += loadings.col(noise).array().square() * outlier_factors + least_variance;
        precision = invert(total);
        weights = precision * residuals;
    }

    /// What each component contributes to the prediction at each observation.
    MatrixXd contributions() const {
        const MatrixXd pulls = weights.asDiagonal() * loadings;
        MatrixXd fields(pulls.rows(), pulls.cols());
        for (Index part = 0; part < noise; ++part) fields.col(part) = correlation(part) * pulls.col(part);
        fields.col(noise) = outlier_factors * pulls.col(noise).array();
        fields.rightCols(feature_count()) = correlation(noise) * pulls.rightCols(feature_count());
        return fields.cwiseProduct(loadings);
    }

    void step() {
        MatrixXd shared(loadings.rows(), loadings.cols());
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
        const MatrixXd shares = regime_shares(locations);
        const ArrayXXd explained = (weights.asDiagonal() * contributions()).transpose() * shares;
        const ArrayXXd expected = shared.cwiseProduct(loadings).transpose() * shares;
        amplitudes.update(explained.max(0) - expected.min(0), expected.max(0) - explained.min(0));

        if (++steps_taken > steps_before_outliers) {
            const ArrayXd usual = loadings.col(noise).array().square();
            const ArrayXd own = usual * outlier_factors;
            const ArrayXd seen =
                own + own.square() * (weights.array().square() - precision.diagonal().array());
            outlier_factors = (noise_degrees_of_freedom + seen / usual) / (noise_degrees_of_freedom + 1);
        }
    }

    void learn(int steps) {
        for (int i = 0; i < steps; ++i) {
            condition();
            step();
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
    VectorXd residuals;
    Index noise;  ///< its place among the components
    Amplitudes amplitudes;
    ArrayXd outlier_factors;  ///< of each observation's noise variance
    int steps_taken = 0;

    std::vector<MatrixXd> correlations;  ///< among the observations
    MatrixXd loadings;
    MatrixXd precision;
    VectorXd weights;
};

GaussianProcess::GaussianProcess(Covariance covariance, const Observations& residuals) {
    VectorXd values(residuals.size());
    std::ranges::transform(residuals.all, values.begin(), &Observation::log_time);
    state_ = std::make_unique<State>(std::move(covariance), residuals.locations(), std::move(values));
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
}

void GaussianProcess::keep_features(size_t most) {
    State& state = *state_;
    const VectorXd effects = state.contributions().rightCols(state.feature_count()).colwise().norm();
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
    state.amplitudes.levels.conservativeResize(state.noise + 1 + std::ssize(kept), Eigen::NoChange);
    state.amplitudes.local.conservativeResize(state.noise + 1 + std::ssize(kept), Eigen::NoChange);
}

void GaussianProcess::finish() {
    state_->correlations.clear();
    state_->precision.resize(0, 0);
}

std::vector<double> GaussianProcess::smooth_at(const Locations& locations) const {
    const State& state = *state_;
    std::vector<double> result(locations.size());
    const MatrixXd pulls = state.weights.asDiagonal() * state.loadings;
    State::in_batches(locations, [&](const Locations& batch, Index start) {
        Pairs pairs(batch, state.locations);
        const MatrixXd deviations = state.deviations_at(batch);
        Index column = 0;
        for (const auto& part : state.covariance.parts) {
            const VectorXd field = pairs.correlation(part) * pulls.col(column);
            VectorXd::Map(result.data() + start, field.size()) +=
                field.cwiseProduct(deviations.col(column++));
        }
    });
    return result;
}

std::vector<double> GaussianProcess::coefficients_at(const Locations& locations) const {
    const State& state = *state_;
    const Index count = state.feature_count();
    std::vector<double> result(locations.size() * static_cast<size_t>(count));
    const MatrixXd pulls = state.weights.asDiagonal() * state.loadings.rightCols(count);
    State::in_batches(locations, [&](const Locations& batch, Index start) {
        const MatrixXd fields =
            Pairs(batch, state.locations).correlation(state.covariance.of_coefficients) * pulls;
        MatrixXd::Map(result.data() + start * count, count, fields.rows()) =
            fields.cwiseProduct(state.deviations_at(batch).rightCols(count)).transpose();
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
        const ArrayXd left_out = all.weights.array() / all.precision.diagonal().array();
        for (size_t i = fold; i < count; i += folds) errors[i] = left_out[static_cast<Index>(i)];
    }
    return errors;
}

std::vector<double> GaussianProcess::posterior_covariance(const Locations& locations) const {
    const State& state = *state_;
    const MatrixXd cross = state.prior(locations, state.locations);
    MatrixXd doubt = state.prior(locations, locations) - (cross * state.precision).eval() * cross.transpose();
    doubt.diagonal().array() +=
        state.deviations_at(locations).col(state.noise).array().square() + least_variance;
    return {doubt.data(), doubt.data() + doubt.size()};
}

}  // namespace perfcal
