#pragma once

#include "engine/series.h"

namespace perfcal::engine {

/// What a variant's `require` means for tuning it across its sizes.
class Requirements {
public:
    /// Throws `Error`, which names a requirement, if no configuration can run at some pin, or at any size.
    Requirements(const Codelet& codelet, const Variant& variant, const std::vector<Sizes>& pins);

    /// The default, unless another meets the requirements at more sizes.
    const Configuration& pilot() const { return pilot_; }

    bool depend_on_sizes() const;

    bool allows(const Configuration& configuration, const Sizes& sizes) const;

    /// Whether it can run wherever the pilot can, judging by some hundreds of sizes whose product is between
    /// these two.
    bool covers(const Configuration& configuration, double above, double below) const;

    /// These sizes and a few near them, at all of which a configuration must run to serve a range.
    std::vector<Sizes> around(const Sizes& sizes) const;

private:
    const Codelet& codelet_;
    const Variant& variant_;
    Configuration pilot_;
    std::vector<Sizes> probes_;
};

}  // namespace perfcal::engine
