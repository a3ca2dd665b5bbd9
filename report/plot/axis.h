#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace perfcal {

/// A scale and how its ticks are written. All but `count` are logarithmic.
enum class Unit { number, microseconds, bytes, ratio, count };

/// Grows to hold the values that it is shown, and then places them.
class Axis {
public:
    struct Tick {
        double place = 0;
        std::string label;
    };

    Axis(std::string name, Unit unit) : title(std::move(name)), unit_(unit) {}

    bool can_show(double value) const;
    void include(double value);

    /// From 0 to 1. What lies outside is put on the edge.
    double place(double value) const;

    /// At round values; at most `most`, which is 3 or more.
    std::vector<Tick> ticks(size_t most) const;

    std::string title;

private:
    double scaled(double value) const { return unit_ == Unit::count ? value : std::log(value); }

    /// With a margin, and scaled.
    std::pair<double, double> ends() const;
    std::string label_of(double value) const;

    Unit unit_;
    double low_ = INFINITY;
    double high_ = -INFINITY;
};

}  // namespace perfcal
