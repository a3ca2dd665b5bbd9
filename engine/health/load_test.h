#pragma once

#include "engine/health/ladder.h"
#include "models/health/state.h"

namespace perfcal::engine {

/// Keeps a device at a matrix product, with nearly every execution checked, and follows its rate and sensors.
class LoadTest {
public:
    /// The product has had its trials.
    LoadTest(Run& run, Ladder& product, std::function<Sensors()> read_sensors);

    /// It goes on for `more_s` at most while its end looks low or is disturbed.
    ShortJob job(double seconds, double more_s);

    std::vector<HealthCheck> checks() const;

private:
    void keep(const Visit& visit);

    Run& run_;
    Ladder& product_;
    Series& series_;
    std::function<Sensors()> read_sensors_;
    std::optional<double> start_s_;
    double late_s_ = 0;
    std::vector<LoadReading> readings_;
    std::optional<Visit> last_;  ///< if it ended the load
};

}  // namespace perfcal::engine
