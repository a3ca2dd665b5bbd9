#pragma once

#include "models/families/regression.h"

namespace perfcal {

/// Between two observed volumes, the time starts to follow another law.
struct Breakpoint {
    double below = 0;
    double above = 0;
    double factor = 1;  ///< the upper law's time over the lower's, between the two
};

/// A latency and a rate, a + b * volume^p, for each of a few ranges that it finds. All share the whole number
/// p.
class Piecewise : public SimpleRegression {
public:
    explicit Piecewise(const Observations& observations);

    double log_time(const Location& at) const override;
    std::string formula(const SizeNames& names) const override;
    std::vector<double> corners() const override;

    std::vector<Breakpoint> breakpoints() const;

    struct Piece {
        double first_volume = 0;
        double last_volume = 0;
        double offset = 0;
        double slope = 0;
        double least_time = 0;  ///< a line with a negative offset must not reach zero
    };

private:
    double time_of(const Piece& piece, double volume) const;

    double power_;
    std::vector<Piece> pieces_;
};

}  // namespace perfcal
