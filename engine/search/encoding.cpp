#include "engine/search/encoding.h"

#include <algorithm>
#include <bit>

#include "core/expression.h"

namespace perfcal::tune {
namespace {

// Of a space with `usual_tunables`. They are small: a model that starts smooth finds the trends first.
constexpr float usual_tunables = 7;
constexpr float switch_weight = 0.1F;
constexpr float identity_weight = 0.03F;
constexpr float magnitude_weight = 0.3F;
constexpr float alignment_weight = 0.1F;
constexpr float products_weight = 1.2F;  // shared among those that one tunable is part of

constexpr size_t most_factors = 10;  // products cost with the square of this

float range_of(const Eigen::ArrayXf& values) {
    return values.maxCoeff() - values.minCoeff();
}

}  // namespace

Encoding::Encoding(const std::vector<Tunable>& tunables) {
    std::vector<Term> logarithms;
    for (size_t tunable = 0; tunable < tunables.size(); ++tunable) {
        const auto& values = tunables[tunable].values;
        const Eigen::Index count = std::ssize(values);
        if (count < 2) continue;
        ++varying_;
        features_.push_back({{{tunable, Eigen::ArrayXf::LinSpaced(count, 0, static_cast<float>(count - 1))}},
                             count == 2 ? switch_weight : identity_weight});
        Eigen::ArrayXd numbers(count);
        std::ranges::transform(values, numbers.begin(), numeric_value);
        if (count == 2 || !(numbers.abs() <= largest_exact).all()) continue;

        const double least = numbers.minCoeff();
        const Term logarithm{tunable,
                             (numbers + (least > 0 ? 0 : 1 - least)).max(1e-300).log().cast<float>()};
        add_scaled({logarithm}, magnitude_weight);
        if (least > 0) logarithms.push_back(logarithm);
        if (least > 0 && (numbers == numbers.floor()).all()) add_alignment(tunable, numbers);
    }
    add_products(std::move(logarithms));
}

void Encoding::add_scaled(std::vector<Term> terms, float weight) {
    float range = 0;
    for (const auto& term : terms) range += range_of(term.of_value);
    if (range == 0) return;
    for (auto& term : terms) term.of_value /= range;
    features_.push_back({std::move(terms), weight});
}

void Encoding::add_alignment(size_t tunable, const Eigen::ArrayXd& numbers) {
    const Eigen::ArrayXf is_power = numbers.unaryExpr(
        [](double x) { return std::has_single_bit(static_cast<uint64_t>(x)) ? 1.0F : 0.0F; });
    if (is_power.all()) return;  // their magnitude says it all
    add_scaled({{tunable, is_power}}, alignment_weight);
    const auto twos = [](double x) { return static_cast<float>(std::countr_zero(static_cast<uint64_t>(x))); };
    add_scaled({{tunable, numbers.unaryExpr(twos)}}, alignment_weight);
}

void Encoding::add_products(std::vector<Term> logarithms) {
    std::ranges::stable_sort(logarithms, std::greater{},
                             [](const Term& term) { return range_of(term.of_value); });
    const size_t factors = std::min(logarithms.size(), most_factors);
    for (size_t a = 0; a < factors; ++a) {
        for (size_t b = 0; b < a; ++b) {
            add_scaled({logarithms[a], logarithms[b]}, products_weight / static_cast<float>(factors));
        }
    }
}

Eigen::MatrixXf Encoding::encode(std::span<const Candidate> candidates) const {
    Eigen::MatrixXf rows = Eigen::MatrixXf::Zero(std::ssize(candidates), std::ssize(features_));
    for (Eigen::Index column = 0; column < rows.cols(); ++column) {
        for (const auto& [tunable, of_value] : features_[column].terms) {
            for (Eigen::Index row = 0; row < rows.rows(); ++row)
                rows(row, column) += of_value[candidates[row][tunable]];
        }
    }
    return rows;
}

Eigen::ArrayXf Encoding::expected_weights() const {
    Eigen::ArrayXf weights(features_.size());
    std::ranges::transform(features_, weights.begin(), &Feature::weight);
    return weights * usual_tunables / static_cast<float>(varying_);
}

}  // namespace perfcal::tune
