#pragma once

#include <optional>
#include <random>

#include "engine/sizes/refiner.h"

namespace perfcal::engine {

/// One size of one sweep, and how to visit it.
struct Cell {
    size_t sweep = 0;  ///< its place among the chooser's
    Sizes sizes;
    bool with_reference = true;
    int round = 0;
    double expected_execution_s = 0;
};

/// Spends one device's share of the budget on its sweeps, each of which has measured its first size.
///
/// First they reach their pins. Then all ramp up, the cheapest next steps first, so that a short
/// budget lowers every range and drops none. Then they refine where a second buys the most accuracy, visit
/// each size again, those in doubt first and twice, and take what was too costly before. The cells of each
/// round are shuffled, so that drift does not favour any of them.
class SizeChooser {
public:
    struct Settings {
        double seconds = 0;
        double execution_limit_s = 10;
        double reference_limit_s = 30;
        uint64_t seed = 0;
        double target_error = 0.02;
    };

    SizeChooser(std::vector<Sweep*> sweeps, const Settings& settings);

    /// The next cell to measure and record in its sweep; nothing when all is done or nothing fits.
    std::optional<Cell> next(double seconds_left);

    /// Gives it a new share, after time was lost.
    void set_seconds(double seconds) { settings_.seconds = seconds; }

    /// The most that one timing of one cell should take.
    double sampling_seconds() const { return sampling_s_; }

private:
    enum class Stage { pins, ramp_up, refine, revisit, doubts, leftovers, done };

    /// Decides how the cell is verified, and returns its cost in seconds.
    double estimate(Cell& cell, bool is_new_largest) const;
    double affordable(double seconds_left) const;
    void plan_round(double seconds_left);
    void plan_ramp_up();
    void plan_refinement(double seconds_left);
    void plan_revisits(const Sweep& sweep, std::deque<Sizes>& proposals);
    void enter_next_stage();

    std::vector<Sweep*> sweeps_;
    std::vector<Refiner> refiners_;
    Settings settings_;
    double sampling_s_;
    std::mt19937_64 random_;
    Stage stage_ = Stage::pins;
    int round_number_ = 0;
    std::vector<Cell> round_;
    std::vector<std::deque<Sizes>> proposals_;   ///< of each sweep, in this stage
    std::vector<std::deque<Sizes>> too_costly_;  ///< of each sweep, for the last stage
};

}  // namespace perfcal::engine
