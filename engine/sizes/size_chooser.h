#pragma once

#include <optional>
#include <random>

#include "bench/protocol/messages.h"
#include "engine/budget.h"
#include "engine/sizes/error_estimate.h"
#include "engine/sizes/sweep.h"

namespace perfcal::engine {

/// One size of a series, and how to visit it.
struct Cell {
    Sizes sizes;
    bool with_reference = true;
    int round = 0;
    double expected_execution_s = 0;
};

/// A cell that a series would measure next.
struct Offer {
    enum class Kind {
        ramp,      ///< the next step towards the largest size
        repeat,    ///< a size that was asked for, once more
        cliff,     ///< in the middle of a gap that hides one
        stratum,   ///< a new size, or one in doubt
        unchecked  ///< one that has had only guard zones, with the reference
    };

    Kind kind = Kind::ramp;
    size_t stratum = 0;
    Cell cell;
    double gain = 0;     ///< the expected fall in mean relative error, times the series' weight
    double seconds = 0;  ///< that it is expected to take

    double worth() const { return gain / seconds; }

    /// A model's error between sizes is several times the noise of a sample, so most sizes get only a few.
    bool is_brief() const { return kind == Kind::stratum || kind == Kind::cliff; }
};

/// Chooses the sizes of one series, which has measured its first.
///
/// It reaches the pins, ramps up, and adds sizes to each stratum by its error. Each comes as an offer with
/// its worth, the gain for each second, so that all series can compete for the same time.
class SizeChooser {
public:
    struct Settings {
        double series_s = 0;  ///< an even part of the budget
        double execution_limit_s = 10;
        double reference_limit_s = 30;
        uint64_t seed = 0;
        double target_error = 0.02;
        int64_t earlier_cells = 0;  ///< of other runs, whose sizes it should add to and not repeat
        double one_suffices_s = long_execution_s;  ///< as in `Sampling`
    };

    SizeChooser(Sweep& sweep, const Settings& settings);

    /// The worthiest that fits in the time. `price` is the least worth that the budget can pay for.
    std::optional<Offer> best(double price, double seconds_left);

    /// Once the offer has been visited and its times are in the sweep. `seconds` leave the reference out.
    void note(const Offer& offer, double seconds);

    /// All that it could still offer.
    std::vector<Demand> demands();

    /// How thoroughly the offer is timed.
    Sampling sampling_of(const Offer& offer) const;

    double weight = 1;  ///< how much its error matters

    /// While another series stands for its model: its own sizes only verify, and are among that one's.
    const Sweep* lead = nullptr;

private:
    struct Stratum {
        int64_t scanned = 0;  ///< of the scattered sizes
        std::optional<Sizes> next;
        Costs costs;                ///< predicted for `next`
        bool is_exhausted = false;  ///< up to the largest size so far
        std::deque<Sizes> repeats;  ///< these come before any new size
        std::vector<Sizes> measured;
        std::deque<double> recent_s;  ///< what its last cells took
        size_t sizes = 0;             ///< that it has drawn; the ramp's are too round to stand for others
        size_t references = 0;
    };

    /// Decides how it is verified, and what it will take.
    Offer priced(Offer offer, const Costs& costs, double price, double seconds_left) const;
    double check_value(const Offer& offer) const;

    Offer ramp_offer(const Sizes& sizes, double from_volume) const;
    std::optional<Offer> repeat_offer() const;
    std::optional<Offer> cliff_offer();
    std::optional<Offer> stratum_offer(size_t index);
    std::optional<Offer> unchecked_offer(double seconds_left) const;
    std::vector<Offer> offers(double price, double seconds_left);

    void note_time(const Offer& offer, const StoredTime& time, double seconds);

    bool is_refining() const;
    bool is_short_of_sizes(size_t index) const;
    void find_next(size_t index);
    void estimate_error();

    Sweep* sweep_;
    Settings settings_;
    Strata strata_;
    std::array<Stratum, Strata::count> of_strata_;
    std::optional<ErrorEstimate> estimate_;
    size_t estimated_from_ = 0;  ///< times
    std::mt19937_64 random_;
    std::deque<Sizes> repeats_;
    std::map<Sizes, int> visits_;
    std::vector<Sizes> unchecked_;  ///< by volume
    size_t repeats_for_noise_ = 0;
    size_t cells_since_ramp_ = 0;
    double longest_reference_s_ = INFINITY;  ///< the least prediction so far, as they err on the high side
};

}  // namespace perfcal::engine
