#include "engine/learning/run_chooser.h"

#include <numeric>

namespace perfcal::engine {
namespace {

constexpr double finest_octaves = 0.2;  // closer sizes differ by less than two runs do
constexpr int usual_runs = 2;           // of one size, as one may be disturbed
constexpr int most_runs = 4;            // while it has too few samples
constexpr double least_climb = 1.25;    // in volume; a smaller step is only a gap to fill

/// Of a run's time in each size when all grow together, as in dense linear algebra.
constexpr double steepest_growth = 3;

/// The shortest run has some work in it too, so more than the excess over it may grow.
constexpr double least_growing_share = 0.25;

}  // namespace

RunChooser::RunChooser(const Application& application, const std::vector<starpu::SizeValues>& combinations)
    : application_(application), combinations_(combinations), places_(combinations.size()) {}

double RunChooser::volume_at(size_t place) const {
    return std::accumulate(combinations_[place].begin(), combinations_[place].end(), 1.0, std::multiplies{});
}

void RunChooser::add(size_t place, double seconds, bool has_enough_samples) {
    Place& own = places_[place];
    ++own.runs;
    own.has_enough_samples |= has_enough_samples;
    own.seconds = std::max(own.seconds, seconds);
    largest_volume_ = std::max(largest_volume_, volume_at(place));
    for (size_t other = 0; other < places_.size(); ++other) {
        double octaves = 0;
        for (size_t axis = 0; axis < application_.sizes.size(); ++axis)
            octaves = std::hypot(octaves, std::log2(combinations_[other][axis] / combinations_[place][axis]));
        if (octaves >= places_[other].octaves) continue;
        places_[other].nearest = place;
        places_[other].octaves = octaves;
    }
}

double RunChooser::expected_s(size_t place, double startup_s) const {
    const size_t nearest = places_[place].nearest;
    const auto axes = static_cast<double>(application_.sizes.size());
    double growth = 1;
    for (size_t axis = 0; axis < application_.sizes.size(); ++axis)
        growth *= std::pow(std::max(1.0, combinations_[place][axis] / combinations_[nearest][axis]),
                           steepest_growth / axes);
    const double known_s = places_[nearest].seconds;
    return known_s + std::max(known_s - startup_s, least_growing_share * known_s) * (growth - 1);
}

/// Each size at most doubles, or takes its next value.
bool RunChooser::is_one_step_up(size_t place) const {
    for (size_t axis = 0; axis < application_.sizes.size(); ++axis) {
        const double from = combinations_[places_[place].nearest][axis];
        const double to = combinations_[place][axis];
        if (to <= 2 * from) continue;
        if (static_cast<double>(
                *std::ranges::upper_bound(application_.sizes[axis].values, static_cast<int64_t>(from))) < to)
            return false;
    }
    return true;
}

/// In octaves, or their worth; 0 if there is nothing to gain.
double RunChooser::gap_at(size_t place) const {
    const Place& own = places_[place];
    if (own.runs == 0) return own.octaves >= finest_octaves || place + 1 == places_.size() ? own.octaves : 0;
    if (!own.has_enough_samples) return own.runs < most_runs ? 2 * finest_octaves / own.runs : 0;
    return own.runs < usual_runs ? finest_octaves / 2 : 0;
}

std::optional<RunChooser::Choice> RunChooser::next(double startup_s, double most_s) const {
    if (largest_volume_ == 0) return startup_s <= most_s ? std::optional(Choice{0, startup_s}) : std::nullopt;
    std::optional<Choice> best;
    std::pair<double, double> best_rank{0, 0};
    for (size_t place = 0; place < places_.size(); ++place) {
        const double volume = volume_at(place);
        const double gap = gap_at(place);
        if (gap == 0 || (volume > largest_volume_ && !is_one_step_up(place))) continue;
        const double seconds = expected_s(place, startup_s);
        const bool climbs = volume >= least_climb * largest_volume_ ||
                            (place + 1 == places_.size() && places_[place].runs == 0);
        // The square root lets the large sizes, where applications spend their time, have their turn.
        const std::pair rank{climbs ? volume : 0, gap / std::sqrt(seconds)};
        if (seconds > most_s || rank <= best_rank) continue;
        best = Choice{place, seconds};
        best_rank = rank;
    }
    return best;
}

}  // namespace perfcal::engine
