#pragma once

#include <functional>
#include <optional>
#include <random>
#include <span>

#include "core/call.h"

namespace perfcal::tune {

/// A configuration, as the place of each tunable's value in its list.
using Candidate = std::vector<int>;

using Random = std::mt19937_64;

/// A whole number below `count`. The standard distributions differ between libraries, and a trace must not.
inline size_t below(size_t count, Random& random) {
    return random() % count;
}

/// A condition that a configuration must meet.
struct Rule {
    std::string text;
    std::vector<size_t> tunables;  ///< the places of those that it reads
    std::function<bool(const Candidate&)> holds;
};

/// The configurations that may be tried. A small space is listed; a large one is only ever sampled.
class Space {
public:
    /// Throws `Error`, naming the rule that removes the most, if the rules leave nothing.
    Space(std::vector<Tunable> tunables, std::vector<Rule> rules);

    /// Of just these members, which are sorted, distinct and at least one.
    Space(std::vector<Tunable> tunables, std::vector<Candidate> members);

    const std::vector<Tunable>& tunables() const { return tunables_; }

    /// Empty if they are too many, or too hard to find, to be listed.
    const std::vector<Candidate>& members() const { return members_; }

    /// How many members it has; of a space that is not listed, an estimate.
    double size() const { return size_; }

    bool contains(const Candidate& candidate) const;

    Candidate draw(Random& random) const;

    /// The member after `last` in a fixed order, or the first; nothing after the last.
    std::optional<Candidate> after(const std::optional<Candidate>& last) const;

    Configuration configuration_of(const Candidate& candidate) const;

    /// Nothing unless the configuration is a member.
    std::optional<Candidate> find(const Configuration& configuration) const;

private:
    class Walk;

    void order_tunables();
    Candidate any_combination(Random& random) const;
    std::optional<Candidate> dig(Random& random, int64_t& steps_left) const;
    [[noreturn]] void refuse(bool is_certain) const;

    std::vector<Tunable> tunables_;
    std::vector<Rule> rules_;
    std::vector<size_t> order_;                  ///< of the tunables, such that rules can be tested early
    std::vector<std::vector<size_t>> rules_at_;  ///< those that can be tested once each of `order_` is set
    std::vector<Candidate> members_;
    std::vector<Candidate> spares_;  ///< members of a space that is not listed, for when no other is found
    double size_ = 0;
};

/// The variant's configurations that its `require` allows at all of these sizes. With none, requirements
/// that read a size do not count. It needs a tunable, and refers to the variant.
Space space_of(const Variant& variant, const std::vector<Sizes>& all_sizes);

/// The default if that space has it, or else a member that is the same every time. Throws as `Space` does.
Configuration allowed_configuration(const Variant& variant, const std::vector<Sizes>& all_sizes);

}  // namespace perfcal::tune
