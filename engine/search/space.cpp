#include "engine/search/space.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"

namespace perfcal::tune {
namespace {

constexpr size_t most_listed = 200'000;
// A step sets one value and tests its rules, in some tens of nanoseconds for each.
constexpr int64_t steps_to_list = 2'000'000;
constexpr int64_t steps_to_find_any = 4'000'000;
constexpr int64_t steps_of_a_draw = 500;
constexpr int sample_size = 20'000;

double combinations(const std::vector<Tunable>& tunables) {
    double product = 1;
    for (const auto& tunable : tunables) product *= static_cast<double>(tunable.values.size());
    return product;
}

}  // namespace

/// Goes through the members depth first, and backs out of a partial configuration that breaks a rule.
class Space::Walk {
public:
    /// Each tunable's values are taken in turn from the one that `origin` has.
    Walk(const Space& space, Candidate origin)
        : space_(space), origin_(std::move(origin)), current_(origin_), taken_(origin_.size(), 0) {}

    /// Needs an origin of zeros.
    void resume_after(const Candidate& member) {
        current_ = member;
        for (size_t depth = 0; depth < taken_.size(); ++depth)
            taken_[depth] = member[space_.order_[depth]] + 1;
        depth_ = std::ssize(taken_) - 1;
    }

    /// Null at the end, or once the steps have run out.
    const Candidate* next(int64_t& steps_left) {
        while (depth_ >= 0 && steps_left > 0) {
            const size_t tunable = space_.order_[depth_];
            const auto count = static_cast<int>(space_.tunables_[tunable].values.size());
            if (taken_[depth_] == count) {
                taken_[depth_--] = 0;
                continue;
            }
            current_[tunable] = (origin_[tunable] + taken_[depth_]++) % count;
            --steps_left;
            const bool is_allowed = std::ranges::all_of(space_.rules_at_[depth_], [&](size_t rule) {
                --steps_left;
                return space_.rules_[rule].holds(current_);
            });
            if (!is_allowed) continue;
            if (depth_ + 1 == std::ssize(taken_)) return &current_;
            ++depth_;
        }
        return nullptr;
    }

    bool has_ended() const { return depth_ < 0; }

private:
    const Space& space_;
    Candidate origin_;
    Candidate current_;
    std::vector<int> taken_;
    ptrdiff_t depth_ = 0;
};

Space::Space(std::vector<Tunable> tunables, std::vector<Candidate> members)
    : tunables_(std::move(tunables)),
      members_(std::move(members)),
      size_(static_cast<double>(members_.size())) {}

Space::Space(std::vector<Tunable> tunables, std::vector<Rule> rules)
    : tunables_(std::move(tunables)), rules_(std::move(rules)) {
    order_tunables();
    Random random(0);
    int allowed = 0;
    for (int i = 0; i < sample_size && combinations(tunables_) > most_listed; ++i) {
        Candidate candidate = any_combination(random);
        if (contains(candidate) && ++allowed < 100) spares_.push_back(std::move(candidate));
    }
    size_ = combinations(tunables_) * allowed / sample_size;
    if (allowed > 10 && size_ > 2 * most_listed) return;

    Walk walk(*this, Candidate(tunables_.size(), 0));
    std::vector<Candidate> found;
    for (int64_t steps = steps_to_list; found.size() <= most_listed;) {
        const Candidate* member = walk.next(steps);
        if (member == nullptr) break;
        found.push_back(*member);
    }
    size_ = std::max(walk.has_ended() ? 0 : size_, static_cast<double>(found.size()));
    if (walk.has_ended()) {
        if (found.empty()) refuse(true);
        std::ranges::sort(found);
        members_ = std::move(found);
        return;
    }
    std::ranges::sample(found, std::back_inserter(spares_), 100, random);
    for (int64_t steps = steps_to_find_any; steps > 0 && spares_.size() < 200;) {
        if (auto member = dig(random, steps)) spares_.push_back(std::move(*member));
    }
    if (spares_.empty()) refuse(false);
    size_ = std::max(size_, static_cast<double>(spares_.size()));
}

void Space::order_tunables() {
    std::vector<size_t> waiting(rules_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    const auto is_set = [&](size_t tunable) { return std::ranges::count(order_, tunable) != 0; };
    const auto breadth = [&](size_t rule) {
        double product = 1;
        for (const size_t tunable : rules_[rule].tunables) {
            product *= is_set(tunable) ? 1 : static_cast<double>(tunables_[tunable].values.size());
        }
        return product;
    };
    rules_at_.resize(tunables_.size());
    while (!waiting.empty()) {
        const size_t rule = std::ranges::min(waiting, {}, breadth);
        std::erase(waiting, rule);
        std::ranges::remove_copy_if(rules_[rule].tunables, std::back_inserter(order_), is_set);
        rules_at_.at(std::max<size_t>(order_.size(), 1) - 1).push_back(rule);
    }
    for (size_t tunable = 0; tunable < tunables_.size(); ++tunable) {
        if (!is_set(tunable)) order_.push_back(tunable);
    }
}

void Space::refuse(bool is_certain) const {
    Random random(0);
    std::vector<int> removed(rules_.size());
    for (int i = 0; i < sample_size; ++i) {
        const Candidate candidate = any_combination(random);
        for (size_t rule = 0; rule < rules_.size(); ++rule)
            removed[rule] += rules_[rule].holds(candidate) ? 0 : 1;
    }
    const auto most = std::ranges::max_element(removed);
    throw Error(
        "none of the {:.6g} configurations {} every requirement; \"{}\" removes the most, about {:.0f}% by "
        "itself; loosen it, or add values that meet it",
        combinations(tunables_), is_certain ? "meets" : "was found to meet",
        rules_.at(most - removed.begin()).text, 100.0 * *most / sample_size);
}

bool Space::contains(const Candidate& candidate) const {
    if (rules_.empty() && !members_.empty()) return std::ranges::binary_search(members_, candidate);
    return std::ranges::all_of(rules_, [&](const Rule& rule) { return rule.holds(candidate); });
}

Candidate Space::any_combination(Random& random) const {
    Candidate candidate;
    for (const auto& tunable : tunables_)
        candidate.push_back(static_cast<int>(below(tunable.values.size(), random)));
    return candidate;
}

/// A short walk from a random place.
std::optional<Candidate> Space::dig(Random& random, int64_t& steps_left) const {
    int64_t steps = steps_of_a_draw;
    Walk walk(*this, any_combination(random));
    const Candidate* member = walk.next(steps);
    steps_left -= 1 + steps_of_a_draw - steps;
    return member != nullptr ? std::optional(*member) : std::nullopt;
}

Candidate Space::draw(Random& random) const {
    if (!members_.empty()) return members_[below(members_.size(), random)];
    // Rejection is fair to every member; a walk favours those that follow a gap.
    for (int attempt = 0; attempt < 8; ++attempt) {
        if (Candidate candidate = any_combination(random); contains(candidate)) return candidate;
    }
    int64_t steps = 0;
    return dig(random, steps).value_or(spares_[below(spares_.size(), random)]);
}

std::optional<Candidate> Space::after(const std::optional<Candidate>& last) const {
    if (!members_.empty()) {
        const auto next = last ? std::ranges::upper_bound(members_, *last) : members_.begin();
        return next != members_.end() ? std::optional(*next) : std::nullopt;
    }
    Walk walk(*this, Candidate(tunables_.size(), 0));
    if (last) walk.resume_after(*last);
    int64_t steps = 10 * steps_to_find_any;
    const Candidate* member = walk.next(steps);
    return member != nullptr ? std::optional(*member) : std::nullopt;
}

Configuration Space::configuration_of(const Candidate& candidate) const {
    Configuration configuration;
    for (size_t i = 0; i < tunables_.size(); ++i)
        configuration[tunables_[i].name] = tunables_[i].values[candidate[i]];
    return configuration;
}

std::optional<Candidate> Space::find(const Configuration& configuration) const {
    Candidate candidate;
    for (const auto& [name, values] : tunables_) {
        // A tunable that is newer than the configuration has its default.
        const auto own = configuration.find(name);
        const auto value =
            own != configuration.end() ? std::ranges::find(values, own->second) : values.begin();
        if (value == values.end()) return std::nullopt;
        candidate.push_back(static_cast<int>(value - values.begin()));
    }
    return contains(candidate) ? std::optional(candidate) : std::nullopt;
}

Space space_of(const Variant& variant, const std::vector<Sizes>& all_sizes) {
    std::vector<Tunable> tunables;
    auto numbers = std::make_shared<std::vector<std::vector<double>>>();
    for (const auto& [name, values] : variant.tunables) {
        auto& distinct = tunables.emplace_back(Tunable{name}).values;
        std::ranges::remove_copy_if(values, std::back_inserter(distinct), [&](const std::string& value) {
            return std::ranges::count(distinct, value) != 0;
        });
        std::ranges::transform(distinct, std::back_inserter(numbers->emplace_back()), numeric_value);
    }
    std::vector<Rule> rules;
    for (const auto& requirement : variant.require) {
        const size_t size_count = requirement.variable_count() - tunables.size();
        const std::vector<size_t> variables = requirement.used_variables();
        std::vector<size_t> used;
        for (const size_t variable : variables) {
            if (variable >= size_count) used.push_back(variable - size_count);
        }
        const auto holds =
            [&requirement, numbers, used, size_count,
             places = used.size() < variables.size() ? all_sizes : std::vector<Sizes>(1),
             values = std::vector<double>(requirement.variable_count())](const Candidate& candidate) mutable {
                for (const size_t i : used) values[size_count + i] = (*numbers)[i][candidate[i]];
                return std::ranges::all_of(places, [&](const Sizes& sizes) {
                    std::ranges::copy(sizes, values.begin());
                    return requirement.evaluate(values) != 0;
                });
            };
        rules.push_back({requirement.text(), used, holds});
    }
    return {std::move(tunables), std::move(rules)};
}

Configuration allowed_configuration(const Variant& variant, const std::vector<Sizes>& all_sizes) {
    const Space space = space_of(variant, all_sizes);
    const Configuration usual = default_configuration(variant);
    Random random(0);
    return space.find(usual) ? usual : space.configuration_of(space.draw(random));
}

}  // namespace perfcal::tune
