#pragma once

#include <functional>
#include <map>
#include <optional>

#include "core/call.h"
#include "core/tuning.h"

namespace perfcal::tune {

/// How many times as fast one configuration is as another, with the 95% interval.
struct Speedup {
    double factor = 1;
    double low = 0;
    double high = 0;
};

/// The finals at one size. The best of many noisy evaluations looks better than it is, so a few finalists are
/// timed again in rounds. Each round is a process, and only times of one round are compared with each other.
class Finals {
public:
    /// `incumbent` stays unless it is beaten. Both it and `default_configuration`, the default, run in every
    /// round once entered.
    Finals(Sizes own_sizes, Configuration incumbent, Configuration default_configuration)
        : sizes(std::move(own_sizes)),
          incumbent_(std::move(incumbent)),
          default_(std::move(default_configuration)) {}

    void enter(const Configuration& configuration) { entries_.try_emplace(configuration); }

    /// Forgets those that have failed, and returns whether any was still running. Those that it may have put
    /// out then run again.
    bool withdraw_if(const std::function<bool(const Configuration&)>& has_failed);

    void record(const Configuration& configuration, int round, double time_us);

    /// Stops those that are clearly behind, and the slowest of the others until `most` challengers are left.
    void thin(size_t most);

    /// Those to be timed in the next round.
    std::vector<Configuration> running() const;

    /// Whether more rounds would hardly change the result.
    bool is_settled() const;

    /// Nothing if none has a time.
    std::optional<Configuration> winner() const;

    /// Whether it is surely faster than the incumbent, by enough to matter; with no incumbent, whether it has
    /// a time.
    bool is_proven(const Configuration& configuration) const;

    /// The logarithm of what serving it here would cost, beside the winner. What is not proven counts against
    /// it.
    double regret(const Configuration& configuration) const;

    /// Over the default. Nothing unless two rounds timed both.
    std::optional<Speedup> speedup(const Configuration& configuration) const;

    std::optional<double> time_us(const Configuration& configuration) const;

    /// Its time on the scale of `other`'s: the two differ as they did within rounds, and so as `speedup`
    /// says. Their own typical times need not, since whole rounds run fast or slow.
    std::optional<double> time_us_beside(const Configuration& configuration,
                                         const Configuration& other) const;

    size_t rounds(const Configuration& configuration) const;
    const Configuration& incumbent() const { return incumbent_; }

    Sizes sizes;
    bool is_pinned = false;  ///< the user named this size

private:
    struct Entry {
        std::map<int, double> log_times;  ///< by round
        bool is_running = true;
    };

    /// A difference of logarithms, whose margin is infinite with fewer than two rounds.
    struct Lag {
        double estimate = 0;
        double margin = 0;
    };

    Lag lag(const Configuration& configuration, const Configuration& behind) const;

    /// The running ones that have a time, the fastest first.
    std::vector<Configuration> ranking() const;

    Configuration incumbent_;
    Configuration default_;
    std::map<Configuration, Entry> entries_;
};

/// Whether the configuration may run at the sizes whose product lies between these two.
using Covers = std::function<bool(const Configuration&, double above, double below)>;

/// A few ranges, each with a configuration that is nearly the best throughout. A pinned size gets its own
/// winner. `finals` go from the smallest size. Sizes far from all of them keep what `earlier` gives, if
/// given.
Tuning choose_ranges(const std::vector<Finals>& finals, const Covers& covers,
                     const Configuration& default_configuration, const std::optional<Tuning>& earlier);

}  // namespace perfcal::tune
