#include "models/families/piecewise.h"

#include <fmt/format.h>

#include "core/statistics.h"
#include "core/text.h"
#include "models/families/cliffs.h"

namespace perfcal {
namespace {

constexpr size_t most_pieces = 6;
constexpr size_t most_points = 200;
constexpr double least_noise = 0.01;

/// Least squares on relative error for a line through a growing run of points.
class LineSums {
public:
    void add(double work, double time) {
        // Measured from the first point, so that a narrow run far from zero keeps its digits.
        if (count_++ == 0) origin_ = work;
        const double one = 1 / time;
        const double x = (work - origin_) / time;
        ones_ += one;
        xs_ += x;
        one_one_ += one * one;
        one_x_ += one * x;
        x_x_ += x * x;
    }

    double slope() const {
        const double determinant = one_one_ * x_x_ - one_x_ * one_x_;
        return determinant > 1e-12 * one_one_ * x_x_ ? (one_one_ * xs_ - one_x_ * ones_) / determinant : 0;
    }
    double offset() const { return at_origin() - slope() * origin_; }
    double squared_error() const { return count_ - at_origin() * ones_ - slope() * xs_; }

private:
    double at_origin() const { return (ones_ - slope() * one_x_) / one_one_; }

    double count_ = 0;
    double origin_ = 0;
    double ones_ = 0;
    double xs_ = 0;
    double one_one_ = 0;
    double one_x_ = 0;
    double x_x_ = 0;
};

/// How far a point typically lies from the line between its neighbours.
double noise_of(const Observations& observations) {
    std::vector<double> misses{0};
    for (size_t i = 1; i + 1 < observations.size(); ++i) {
        const Observation& before = observations.all[i - 1];
        const Observation& after = observations.all[i + 1];
        const double span = after.log_volume() - before.log_volume();
        const double share = span > 0 ? (observations.all[i].log_volume() - before.log_volume()) / span : 0.5;
        misses.push_back(
            std::abs(observations.all[i].log_time - std::lerp(before.log_time, after.log_time, share)));
    }
    return std::max(least_noise, 1.2 * median(misses));
}

/// Where each piece starts, in the split with the least squared error plus `penalty` for each piece.
std::vector<size_t> best_split(const std::vector<double>& works, const std::vector<double>& times,
                               double penalty) {
    const size_t count = works.size();
    const size_t shortest = std::min<size_t>(count, 3);
    std::vector<double> costs(count + 1, INFINITY);
    std::vector<size_t> last_starts(count + 1);
    costs[0] = 0;
    for (size_t start = 0; start < count; ++start) {
        if (start > 0 && works[start] == works[start - 1]) continue;
        LineSums sums;
        for (size_t end = start + 1; end <= count; ++end) {
            sums.add(works[end - 1], times[end - 1]);
            const double cost = costs[start] + sums.squared_error() + penalty;
            if (end - start < shortest || !(cost < costs[end])) continue;
            costs[end] = cost;
            last_starts[end] = start;
        }
    }
    std::vector<size_t> starts;
    for (size_t end = count; end > 0; end = last_starts[end]) starts.insert(starts.begin(), last_starts[end]);
    return starts;
}

}  // namespace

Piecewise::Piecewise(const Observations& observations) : power_(leading_power(observations)) {
    const Observations some = observations.thinned(most_points);
    std::vector<double> works;
    std::vector<double> times;
    for (const auto& each : some.all) {
        works.push_back(std::pow(volume_at(each.at), power_));
        times.push_back(std::exp(each.log_time));
    }
    // Twice the Bayesian information criterion's price for a piece's three numbers, as errors have long
    // tails.
    double penalty = 6 * std::log(static_cast<double>(some.size() + 1)) * std::pow(noise_of(some), 2);
    std::vector<size_t> starts;
    while ((starts = best_split(works, times, penalty)).size() > most_pieces) penalty *= 1.5;

    starts.push_back(some.size());
    for (size_t piece = 0; piece + 1 < starts.size(); ++piece) {
        LineSums sums;
        double least_time = INFINITY;
        for (size_t i = starts[piece]; i < starts[piece + 1]; ++i) {
            sums.add(works[i], times[i]);
            least_time = std::min(least_time, times[i] / 2);
        }
        pieces_.push_back({volume_at(some.all[starts[piece]].at),
                           volume_at(some.all[starts[piece + 1] - 1].at), sums.offset(), sums.slope(),
                           least_time});
    }
}

double Piecewise::time_of(const Piece& piece, double volume) const {
    return std::max(piece.least_time, piece.offset + piece.slope * std::pow(volume, power_));
}

double Piecewise::log_time(const Location& at) const {
    const double here = std::clamp(volume_at(at), pieces_.front().first_volume, pieces_.back().last_volume);
    const auto piece = std::ranges::lower_bound(pieces_, here, {}, &Piece::last_volume);
    if (here >= piece->first_volume) return std::log(time_of(*piece, here));
    const Piece& lower = *std::prev(piece);
    return std::lerp(std::log(time_of(lower, lower.last_volume)),
                     std::log(time_of(*piece, piece->first_volume)),
                     std::log(here / lower.last_volume) / std::log(piece->first_volume / lower.last_volume));
}

std::string Piecewise::formula(const SizeNames& names) const {
    std::vector<std::string> parts;
    for (const auto& piece : pieces_) {
        parts.push_back(fmt::format("{:.4g} {} {:.4g}*{} up to {:.0f}", piece.offset,
                                    piece.slope < 0 ? '-' : '+', std::abs(piece.slope),
                                    power_of_volume(names, power_), piece.last_volume));
    }
    return join(parts, "; ");
}

std::vector<double> Piecewise::corners() const {
    std::vector<double> volumes;
    for (const auto& piece : pieces_) volumes.insert(volumes.end(), {piece.first_volume, piece.last_volume});
    return volumes;
}

std::vector<Breakpoint> Piecewise::breakpoints() const {
    std::vector<Breakpoint> found;
    for (size_t i = 1; i < pieces_.size(); ++i) {
        const double below = pieces_[i - 1].last_volume;
        const double above = pieces_[i].first_volume;
        const double middle = std::sqrt(below * above);
        found.push_back({below, above, time_of(pieces_[i], middle) / time_of(pieces_[i - 1], middle)});
    }
    return found;
}

}  // namespace perfcal
