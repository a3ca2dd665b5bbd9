#pragma once

#include <optional>
#include <variant>

#include "models/table/grid.h"
#include "models/table/measured.h"
#include "models/table/power.h"

namespace perfcal {

enum class Basis { measured, interpolated, extrapolated };
constexpr auto names(Basis /*tag*/) {
    return std::array{"measured", "interpolated", "extrapolated"};
}

struct Estimate {
    double time_us = 0;
    double low_us = 0;  ///< holds a new measurement nine times in ten
    double high_us = 0;
    Basis basis = Basis::measured;
};

/// As an `Estimate`, in joules.
struct Energy {
    double joules = 0;
    double low = 0;
    double high = 0;
};

/// The served form of every model. A query takes no lock and allocates nothing.
class TimeTable {
public:
    /// Where there were measurements, and how time goes on from there.
    struct Range {
        uint64_t dimensions = 0;
        Box box;
        double largest_volume = 1;
        Location growth{};        ///< the exponent of each size in the time, far above the box
        Location growth_doubt{};  ///< by how much that may be off

        /// For one size whose flops outgrow its bytes, so that its rate is still rising at the top of the
        /// box: the parts of the time there that grow as each of those, and not at all. Else all are 0.
        struct Parts {
            double of_flops_us = 0;
            double of_bytes_us = 0;
            double fixed_us = 0;
            double growth_of_bytes = 0;
        } parts;
    };

    /// `sizes` are positive and as many as the codelet's. The times are always positive and finite.
    Estimate predict(std::span<const int64_t> sizes) const {
        // The commonest case is short enough to be part of its caller.
        if (sizes.size() == 1 && sizes[0] >= least_on_curve_ && sizes[0] <= greatest_on_curve_ &&
            !measured.may_have(sizes)) [[likely]] {
            return estimate_of(std::get_if<Curves>(&between)->read(sizes[0], static_cast<double>(sizes[0])),
                               Basis::interpolated);
        }
        return predict_anywhere(sizes);
    }

    /// Of a task that takes this long; nothing if its power was not measured.
    std::optional<Energy> energy_of(const Estimate& estimate) const;

    /// Needed once `range` and `between` are set.
    void prepare();

    std::string to_bytes() const;

    /// Nothing if the bytes are damaged.
    static std::optional<TimeTable> from_bytes(std::string_view bytes);

    Range range;
    MeasuredTimes measured;
    std::variant<Curves, Grid> between;
    PowerCurve power;

private:
    /// Written so that NaN, from a table that was tampered with, is bounded too.
    static Estimate estimate_of(const Reading& reading, Basis basis) {
        const double time_us = std::min(1e200, std::max(1e-9, reading.time_us));
        const double width = std::min(1e6, std::max(1.0, reading.width));
        return {time_us, time_us / width, time_us * width, basis};
    }

    Estimate predict_anywhere(std::span<const int64_t> sizes) const;

    int64_t least_on_curve_ = 1;  ///< the range of a single size; empty for any other table
    int64_t greatest_on_curve_ = 0;
};

}  // namespace perfcal
