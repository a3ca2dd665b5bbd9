#pragma once

#include <map>
#include <span>

#include "core/codelet.h"

namespace perfcal {

/// Each tunable's name and value.
using Configuration = std::map<std::string, std::string>;

/// A tunable's value in expressions: NaN for a word, such as a type's name.
double numeric_value(const std::string& text);

/// "BLOCK=256 ITEMS=4"
std::string describe(const Configuration& configuration);

/// Which configuration a variant runs with at each size.
struct Tuning {
    struct Range {
        double from = 1;  ///< the least product of the sizes
        Configuration configuration;
        bool operator==(const Range&) const = default;
    };

    /// Sizes that were tuned by name, and whose winner is not their range's.
    struct Exception {
        Sizes sizes;
        Configuration configuration;
        bool operator==(const Exception&) const = default;
    };

    static Tuning everywhere(Configuration configuration) { return {{{1, std::move(configuration)}}}; }

    /// It allocates nothing.
    const Configuration& at(std::span<const int64_t> sizes) const;

    /// Which entry `at` takes, counting the ranges and then the exceptions.
    size_t place_of(std::span<const int64_t> sizes) const;

    /// The distinct ones.
    std::vector<Configuration> configurations() const;

    bool operator==(const Tuning&) const = default;

    std::vector<Range> ranges{Range{}};  ///< rising, and the first is from 1
    std::vector<Exception> exceptions;
};

/// The configuration as today's variant can take it: a tunable that it lacks has its default.
Configuration adapted_to(const Variant& variant, const Configuration& configuration);
Tuning adapted_to(const Variant& variant, Tuning tuning);

/// For each range and then each exception, its sizes in words, such as "n < 2048", and its configuration.
std::vector<std::pair<std::string, Configuration>> describe(const Tuning& tuning, const CodeletInfo& codelet);

/// Configurations whose times somebody has measured.
struct RecordedSpace {
    std::vector<Tunable> tunables;

    /// By the place of each tunable's value in its list. A configuration that failed has no time.
    std::map<std::vector<int>, std::optional<double>> times_us;
};

}  // namespace perfcal
