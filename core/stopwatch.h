#pragma once

#include <chrono>

namespace perfcal {

/// Seconds on the monotonic clock, from an arbitrary origin.
inline double now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    double microseconds() const { return seconds() * 1e6; }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace perfcal
