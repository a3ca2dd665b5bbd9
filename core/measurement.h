#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/names.h"

namespace perfcal {

/// From best to worst.
enum class Outcome { ok, unsupported, compile_error, launch_error, wrong_result, crash, timeout };
constexpr auto names(Outcome /*tag*/) {
    return std::array{"ok",           "unsupported", "compile_error", "launch_error",
                      "wrong_result", "crash",       "timeout"};
}
constexpr bool is_fault(Outcome outcome) {
    return outcome > Outcome::unsupported;
}

enum class Phase { start, compile, prepare, reference, execute, verify };
constexpr auto names(Phase /*tag*/) {
    return std::array{"start", "compile", "prepare", "reference", "execute", "verify"};
}

struct Failure {
    Outcome outcome = Outcome::crash;
    Phase phase = Phase::start;
    std::string cause;         ///< one line
    std::string output;        ///< a compiler's log, or the end of what the process printed
    bool is_misfit = false;    ///< the call does not suit its kernel or its device; this is not stored
    bool is_harmless = false;  ///< an exception, after which its worker is sound; nor is this
};

/// `host` runs from the launch until the host knows that the work is done; `device` is the work alone.
enum class Clock { host, device };
constexpr auto names(Clock /*tag*/) {
    return std::array{"host", "device"};
}

enum class Cache { warm, cold };
constexpr auto names(Cache /*tag*/) {
    return std::array{"warm", "cold"};
}

enum class Method { wall, events, gated_events, imported };
constexpr auto names(Method /*tag*/) {
    return std::array{"wall", "events", "gated_events", "imported"};
}

/// From weakest to strongest. Imported times have `none`. Every other level checks guard zones, read-only
/// inputs, and outputs for NaN and gaps. Without a reference, outputs are held against the first variant's,
/// for `agreement`, and that one's against those of its own `repeat`.
enum class Verification { none, guards, repeat, agreement, residual, full };
constexpr auto names(Verification /*tag*/) {
    return std::array{"none", "guards", "repeat", "agreement", "residual", "full"};
}

/// Bits of a sample's tag.
inline constexpr uint8_t tag_throttled = 1;
inline constexpr uint8_t tag_preempted = 2;
inline constexpr uint8_t tag_shared = 4;
inline constexpr uint8_t tag_over_quota = 8;
inline constexpr uint8_t tag_bad_timer = 16;

/// A short name and a clause for each bit that is set.
std::vector<std::pair<std::string, std::string>> describe_tags(uint8_t tags);

/// An execution that takes this long averages over noise by itself.
inline constexpr double long_execution_s = 0.1;

/// How many samples a timing has at least.
constexpr size_t fewest_samples(double execution_s, double one_suffices_s = long_execution_s) {
    return execution_s < one_suffices_s ? 3 : 1;
}

/// The samples of one cell on one clock in one cache state.
struct Timing {
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    Method method = Method::wall;
    int batch = 1;                   ///< executions per sample
    std::vector<double> samples_us;  ///< per execution
    std::vector<uint8_t> tags;       ///< one for each sample
};

struct TimingSummary {
    double median_us = 0;
    double low_us = 0;  ///< the median's 95% confidence interval; if imported, where nine rows in ten lie
    double high_us = 0;
    uint8_t doubts = 0;  ///< if so few samples were clean that tagged ones count too, their tags
};

/// Needs at least one sample.
TimingSummary summarise(const Timing& timing);

/// The state of the machine while a cell was timed. A 0 is unknown.
struct MachineState {
    float clock_mhz = 0;  ///< a GPU's
    float core_us = 0;    ///< what two fixed loops, the control loops, took on the host
    float memory_us = 0;
    float load = 0;   ///< the share of the device that others were using; on a GPU, 0 or 1
    float watts = 0;  ///< that the device drew while it did the work again and again
};

/// A verified cell: one variant on one device at one size.
struct Measurement {
    Verification verification = Verification::full;
    double error = 0;             ///< the largest error seen, as a share of its tolerance
    std::vector<Timing> timings;  ///< none if it was only checked
    MachineState machine_state;
};

/// The reason of a size that there was no time for.
inline constexpr const char* budget_ended = "the budget ended";

/// The size cannot be measured here; the variant is not at fault.
struct Skipped {
    std::string reason;
    bool is_busy = false;  ///< the driver refused the device because another process has it

    /// If the kernel is too large for the device, the threads that one of its groups may have; else 0.
    int64_t largest_group = 0;
};

/// Where a cell's wall time went, in seconds; the next cell's cost is predicted from it.
struct Costs {
    double execution = 0;  ///< of one execution, with any reset before it
    double reference = 0;
    double handling = 0;   ///< making, copying and checking data
    double first_use = 0;  ///< building the kernel and its first execution, in which a driver may compile too
};

}  // namespace perfcal
