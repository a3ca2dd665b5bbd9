#include "models/families/polynomial.h"

#include <fmt/format.h>

#include <numeric>

#include "core/text.h"
#include "models/families/least_squares.h"

namespace perfcal {
namespace {

constexpr int highest_degree = 4;

int degree_of(const Term& term) {
    return std::accumulate(term.powers.begin(), term.powers.end(), 0);
}

/// A size that never varied gets no term: it could not be told from a constant.
std::vector<Term> terms_up_to(uint16_t highest_power, const Box& box) {
    std::vector<Term> terms(1);
    for (size_t axis = 0; axis < most_sizes; ++axis) {
        if (box.low[axis] == box.high[axis]) continue;
        for (Term term : std::vector(terms)) {
            while (++term.powers[axis] <= highest_power && degree_of(term) <= highest_degree)
                terms.push_back(term);
        }
    }
    std::ranges::stable_sort(terms, {}, degree_of);
    return terms;
}

/// Keeps the terms that are a noticeable part of some time. Returns the loss.
double fit_terms(std::vector<Term>& terms, const Observations& observations) {
    std::vector<std::vector<double>> columns;
    for (const auto& term : terms) {
        auto& column = columns.emplace_back();
        for (const auto& each : observations.all) column.push_back(term.value_at(each.at));
    }
    const Combination best = fit_combination(columns, observations);
    for (size_t i = 0; i < terms.size(); ++i) terms[i].coefficient = best.coefficients[i];
    const std::vector<Term> all = terms;
    std::erase_if(terms, [&](const Term& term) {
        return std::ranges::none_of(observations.all, [&](const Observation& each) {
            return term.coefficient > 0 && term.value_at(each.at) > 1e-3 * sum_at(all, each.at);
        });
    });
    return best.loss;
}

}  // namespace

Polynomial::Polynomial(const Observations& observations) {
    const Observations some = observations.thinned(600);
    // Higher powers have to earn their place, since they run wild in corners that were not measured.
    double best_loss = INFINITY;
    for (uint16_t highest_power = 1; highest_power <= Term::highest_power; ++highest_power) {
        std::vector<Term> terms = terms_up_to(highest_power, some.box());
        const auto choices = static_cast<double>(terms.size());
        const double loss = fit_terms(terms, some);
        // The best few of many terms fit a few noisy points by chance: Foster and George's risk inflation.
        const auto added = static_cast<double>(std::ranges::count_if(terms, [&](const Term& term) {
            return std::ranges::count(terms_, term.powers, &Term::powers) == 0;
        }));
        const double by_chance = std::pow(choices, -2 * added / static_cast<double>(some.size()));
        if (!terms_.empty() && loss >= std::min(0.7, by_chance) * best_loss - 1e-6) continue;
        terms_ = terms;
        best_loss = loss;
    }
}

std::string Polynomial::formula(const SizeNames& names) const {
    std::vector<std::string> parts;
    for (const auto& term : terms_) {
        parts.push_back(fmt::format("{:.4g}", term.coefficient));
        for (size_t axis = 0; axis < names.size(); ++axis) {
            if (term.powers[axis] > 0) {
                parts.back().append("*").append(power_of_volume({names[axis]}, term.powers[axis]));
            }
        }
    }
    return join(parts, " + ");
}

}  // namespace perfcal
