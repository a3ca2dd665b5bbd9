#pragma once

#include "engine/health/ladder.h"

namespace perfcal::engine {

/// A short loop that finds what the host's cores can really do. It is run as any codelet is, but not stored.
class HostLoop {
public:
    enum class Kind {
        peak,         ///< in GFlop/s, in double precision
        narrow_peak,  ///< the same without AVX-512
        clock,        ///< in GHz
    };

    HostLoop(Run& run, DeviceHandle& device, Kind kind);
    HostLoop(const HostLoop&) = delete;
    HostLoop& operator=(const HostLoop&) = delete;

private:
    Codelet codelet_;

public:
    Series series;  ///< to be compiled before the ladder is climbed
    Ladder ladder;
};

/// Those of `Kind`'s peaks that the device has.
std::vector<HostLoop::Kind> peaks_of(const DeviceInfo& device);

/// The one that a product which has run is held against. Sites choose AVX2's code on purpose, so that all
/// their nodes compute alike, and that is no fault. Any older code is one.
HostLoop::Kind peak_for(const Series& product);

/// Says so in a check that is `ok` only by the narrow peak.
void mention_narrow_code(HealthCheck& check, const Series& product);

}  // namespace perfcal::engine
