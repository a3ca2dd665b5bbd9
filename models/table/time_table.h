#pragma once

#include <optional>
#include <variant>

#include "core/names.h"
#include "models/table/grid.h"
#include "models/table/measured.h"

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

/// The served form of every model. A query takes no lock and allocates nothing.
struct TimeTable {
    /// Where there were measurements, and how time goes on from there.
    struct Range {
        uint64_t dimensions = 0;
        Box box;
        double largest_volume = 1;
        Location growth{};        ///< the exponent of each size in the time, far above the box
        Location growth_doubt{};  ///< by how much that may be off
    };

    /// `sizes` are positive and as many as the codelet's. The times are always positive and finite.
    Estimate predict(std::span<const int64_t> sizes) const;

    std::string to_bytes() const;

    /// Nothing if the bytes are damaged.
    static std::optional<TimeTable> from_bytes(std::string_view bytes);

    Range range;
    MeasuredTimes measured;
    std::variant<Curves, Grid> between;
};

}  // namespace perfcal
