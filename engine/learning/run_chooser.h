#pragma once

#include <cmath>
#include <optional>

#include "formats/starpu/shapes/guesses.h"

namespace perfcal::engine {

/// Picks the sizes at which a program runs for one `Arch`. It climbs while it can afford to, and then fills
/// the widest gaps that cost least.
class RunChooser {
public:
    struct Choice {
        size_t place = 0;    ///< among the combinations
        double seconds = 0;  ///< expected, on the high side
    };

    /// `combinations` are those of the application, and must outlive this.
    RunChooser(const Application& application, const std::vector<starpu::SizeValues>& combinations);

    void add(size_t place, double seconds, bool has_enough_samples);

    /// Nothing if no run within `most_s` is worth making. `startup_s` is what even the smallest takes.
    std::optional<Choice> next(double startup_s, double most_s) const;

    /// Needs a run to go by.
    double expected_s(size_t place, double startup_s) const;

    int64_t sizes_run() const {
        return std::ranges::count_if(places_, [](const Place& each) { return each.runs > 0; });
    }

private:
    struct Place {
        int runs = 0;
        bool has_enough_samples = false;
        double seconds = 0;         ///< of its longest run
        size_t nearest = 0;         ///< of those that have run
        double octaves = INFINITY;  ///< to that one
    };

    double volume_at(size_t place) const;
    bool is_one_step_up(size_t place) const;
    double gap_at(size_t place) const;

    const Application& application_;
    const std::vector<starpu::SizeValues>& combinations_;
    std::vector<Place> places_;
    double largest_volume_ = 0;  ///< that has run
};

}  // namespace perfcal::engine
