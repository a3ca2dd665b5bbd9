#pragma once

#include "core/expression.h"
#include "serve/serving.h"

namespace perfcal {

/// The one rule for where a served variant may answer. It may not where its configuration has an open wrong
/// result or breaks a requirement, where its buffers do not fit the device, or where a tuned configuration is
/// beyond the sizes that were verified. Asking takes no lock and allocates nothing.
class ValidSizes {
public:
    explicit ValidSizes(const ServedPool& pool);

    bool allows(std::span<const int64_t> sizes) const {
        return std::ranges::all_of(sizes, [&](int64_t size) { return size <= surely_allowed_; }) ||
               objection(sizes).empty();
    }

    /// Why it may not; empty if it may.
    std::string_view objection(std::span<const int64_t> sizes) const;

    bool is_only_unverified(std::span<const int64_t> sizes) const {
        return !unverified_.empty() && objection(sizes) == unverified_;
    }

    struct Requirement {
        Expression condition;  ///< over the sizes alone
        std::string objection;
    };

    /// What holds of one configuration.
    struct Terms {
        bool is_wrong = false;
        bool is_tuned = false;
        std::vector<Requirement> requirements;
    };

    /// Of one of the pool's configurations, or of its default.
    const Terms& terms_of(const Configuration& configuration) const { return terms_.at(configuration); }

    /// The bounds of the sizes whose values were checked. Only a tuned pool has them.
    struct Verified {
        Sizes least;
        Sizes greatest;
        double greatest_volume = 0;

        bool contains(std::span<const int64_t> sizes) const;
    };
    const Verified& verified() const { return verified_; }

private:
    bool fits(std::span<const double> sizes) const;
    int64_t largest_fitting_size(size_t count) const;

    Tuning tuning_;
    std::vector<Terms> terms_by_place_;  ///< as `Tuning::place_of` counts
    std::map<Configuration, Terms> terms_;
    std::vector<Expression> buffer_bytes_;
    Capacity capacity_;
    Verified verified_;
    std::string too_large_;
    std::string unverified_;
    int64_t surely_fitting_ = 0;  ///< if no size is above this, the buffers fit
    int64_t surely_allowed_ = 0;  ///< the same, or 0 if more than memory is to be checked
};

}  // namespace perfcal
