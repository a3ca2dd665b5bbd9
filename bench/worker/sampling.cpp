#include <sys/resource.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <ctime>

#include "bench/worker/control_loops.h"
#include "bench/worker/fixture.h"
#include "bench/worker/fresh_data.h"
#include "core/statistics.h"
#include "core/stopwatch.h"
#include "host/cgroups.h"

namespace perfcal {
namespace {

constexpr size_t samples_per_look = 8;  // between looks at the stopping rule and the throttle
constexpr size_t most_samples = 128;
constexpr double shortest_time_us = 1e-3;
constexpr double slowest_wake_us = 300;  // from the end of a device's work until the host knows

// Samples at the start that are this much slower than the last were still warming up.
constexpr double unsettled_factor = 1.1;
constexpr double slow_start_factor = 2;
constexpr int most_timing_attempts = 3;

/// Tells whether the system gave this thread's core to something else for a noticeable time.
class PreemptionWatch {
public:
    bool was_preempted() const {
        const double wall_s = wall_.seconds();
        const Usage now = usage();
        // A thread that also slept was waiting for other threads, and its lost time says nothing.
        return now.forced_switches > start_.forced_switches && now.sleeps == start_.sleeps &&
               now.cpu_s - start_.cpu_s < 0.98 * wall_s;
    }

private:
    struct Usage {
        long forced_switches;
        long sleeps;
        double cpu_s;
    };

    static Usage usage() {
        rusage counts{};
        timespec cpu{};
        getrusage(RUSAGE_THREAD, &counts);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
        return {counts.ru_nivcsw, counts.ru_nvcsw,
                static_cast<double>(cpu.tv_sec) + 1e-9 * static_cast<double>(cpu.tv_nsec)};
    }

    Usage start_ = usage();
    Stopwatch wall_;
};

/// Whether the samples pin their median down to within `precision`.
bool has_converged(const Timing& timing, double precision) {
    const auto clean = static_cast<size_t>(std::ranges::count(timing.tags, 0));
    if (clean < samples_per_look) return false;
    const TimingSummary summary = summarise(timing);
    return summary.high_us - summary.low_us <= 2 * precision * summary.median_us;
}

bool is_hopeless(const Timing& timing, const Sampling& sampling) {
    return timing.clock == Clock::host && !timing.tags.empty() && timing.tags.back() == 0 &&
           std::ranges::min(timing.samples_us) > sampling.give_up_us;
}

/// Takes the samples of one clock in one cache state.
class Sampler {
public:
    /// `reset` comes before each execution, unless it is empty.
    Sampler(Fixture& fixture, const std::function<void()>& reset, Device& device, const Announce& announce,
            Method method, Cache cache, std::vector<double>* control_loops_us)
        : fixture_(fixture),
          reset_(reset),
          device_(device),
          announce_(announce),
          control_loops_us_(control_loops_us),
          timing_{method == Method::wall ? Clock::host : Clock::device, cache, method},
          is_single_(reset || cache == Cache::cold ||
                     (fixture.is_timed_singly && method == Method::gated_events)),
          has_timer_agreed_(method == Method::wall) {}

    /// Nothing if the method cannot time this work.
    std::optional<Timing> run(const Sampling& sampling) {
        const Stopwatch spent;
        interference();  // forget what came before
        const bool was_shared = device_.is_shared();
        if (!warm_up(sampling.seconds)) return std::nullopt;
        overhead_us_ = harness_overhead();
        size_t looked_at = 0;
        for (bool done = false; !done;) {
            const size_t fewest = fewest_samples(execution_cost_, sampling.one_suffices_s) +
                                  static_cast<size_t>(std::max(sampling.slow_start - slow_start_, 0));
            const auto is_time_up = [&] {
                return (timing_.samples_us.size() >= fewest && spent.seconds() >= sampling.seconds) ||
                       is_hopeless(timing_, sampling);
            };
            if (!is_time_up() && !add_sample()) return std::nullopt;
            const size_t count = timing_.samples_us.size();
            done = count >= most_samples || is_time_up();
            if (!done && count % samples_per_look != 0) continue;
            const uint8_t tags = interference();
            for (; looked_at < count; ++looked_at) timing_.tags[looked_at] |= tags;
            looked_at -= drop_unsettled();
            done = looked_at == count &&
                   (done || (count >= fewest && has_converged(timing_, sampling.precision)));
        }
        // Waiting for another user looks like a timer that reads short. A faulty one strays all the time.
        const bool is_shared = was_shared || device_.is_shared();
        for (uint8_t& tags : timing_.tags)
            tags |= is_shared ? tag_shared : has_timer_agreed_ ? 0 : tag_bad_timer;
        return timing_;
    }

    /// Wall seconds that one more execution would take, resets included.
    double execution_cost() const { return execution_cost_; }

    int slow_start() const { return slow_start_; }

    /// During the fastest sample; 0 unless the device counts its cycles.
    double counted_mhz() const { return counted_mhz_; }

private:
    /// Returns how many samples it took from the start.
    size_t drop_unsettled() {
        auto& samples = timing_.samples_us;
        const double last_us = samples.back();
        const auto settled =
            std::ranges::find_if(samples, [&](double each) { return each <= unsettled_factor * last_us; });
        slow_start_ += static_cast<int>(std::count_if(
            samples.begin(), settled, [&](double each) { return each > slow_start_factor * last_us; }));
        const auto count = settled - samples.begin();
        samples.erase(samples.begin(), settled);
        timing_.tags.erase(timing_.tags.begin(), timing_.tags.begin() + count);
        return static_cast<size_t>(count);
    }

    /// The tags that the samples since the last call deserve.
    uint8_t interference() {
        static CpuQuota quota;
        return (device_.is_throttled() ? tag_throttled : 0) | (quota.was_exceeded() ? tag_over_quota : 0);
    }

    /// Also finds how many executions make a sample that is long enough for the clock.
    bool warm_up(double allowance_s) {
        // Where executions are timed one by one, a batch only evens out the ticks.
        const double shortest_sample_us = is_single_ ? 2 : 50;
        // Queued work is limited by the driver's queue, which must not fill behind the launch gate.
        const double largest_batch = timing_.clock == Clock::device ? 32 : 1024;
        const Stopwatch spent;
        do {
            if (!add_sample()) return false;
            const double batch = std::ceil(shortest_sample_us / timing_.samples_us.back());
            timing_.batch = static_cast<int>(std::clamp(batch, 1.0, largest_batch));
            // One execution that fills the allowance gains nothing from another before it, so it counts.
            if (timing_.batch == 1 && timing_.samples_us.back() >= 1e6 * allowance_s) break;
            timing_.samples_us.clear();
            timing_.tags.clear();
        } while (spent.seconds() < std::min(0.2 * allowance_s, 1e-3));
        return true;
    }

    double harness_overhead() {
        if (!fixture_.launch.empty_run) return 0;
        const int executions = is_single_ ? 1 : timing_.batch;
        std::vector<double> times(15);
        for (double& time_us : times) {
            time_us = time_on_host(fixture_.launch.empty_run, executions) / executions;
        }
        return median(times);
    }

    bool add_sample() {
        announce_(Phase::execute);
        const PreemptionWatch watch;
        const auto time_us = take(fixture_.launch.run);
        if (!time_us) return false;
        const bool disturbed = timing_.method != Method::gated_events && watch.was_preempted();
        if (control_loops_us_ != nullptr) control_loops_us_->push_back(time_core_control_loop());
        // No call is quicker than an empty one, unless that one was disturbed.
        if (*time_us < overhead_us_) overhead_us_ = std::min(overhead_us_, harness_overhead());
        timing_.samples_us.push_back(std::max(*time_us - overhead_us_, shortest_time_us));
        timing_.tags.push_back(disturbed ? tag_preempted : 0);
        if (timing_.clock == Clock::device &&
            timing_.samples_us.back() == std::ranges::min(timing_.samples_us))
            counted_mhz_ = device_.counted_mhz();
        return true;
    }

    /// One sample: microseconds per execution.
    std::optional<double> take(const std::function<void()>& run) {
        const int parts = is_single_ ? timing_.batch : 1;
        const int executions = timing_.batch / parts;
        const Stopwatch wall;
        double total_us = 0;
        for (int part = 0; part < parts; ++part) {
            announce_(Phase::execute);
            if (reset_) reset_();
            if (timing_.cache == Cache::cold) device_.flush_cache(fixture_.device_buffers);
            device_.finish();
            device_.settle();
            const ActivityTimer timer(Activity::timed_executions);
            const auto time_us = timing_.clock == Clock::host ? time_on_host(run, executions)
                                                              : time_on_device(run, executions);
            if (!time_us) return std::nullopt;
            total_us += *time_us;
        }
        execution_cost_ = std::min(execution_cost_, wall.seconds() / timing_.batch);
        return total_us / timing_.batch;
    }

    double time_on_host(const std::function<void()>& run, int executions) {
        const Stopwatch watch;
        for (int i = 0; i < executions; ++i) {
            run();
            device_.finish();
        }
        return watch.microseconds();
    }

    std::optional<double> time_on_device(const std::function<void()>& run, int executions) {
        const Stopwatch whole;
        double queued_us = 0;
        const auto time_us = device_.time(timing_.method, [&] {
            for (int i = 0; i < executions; ++i) run();
            queued_us = whole.microseconds();
        });
        if (!time_us || !std::isfinite(*time_us) || *time_us <= 0) return std::nullopt;
        // The work lay within the whole, and took most of any long wait after it had been queued.
        const double whole_us = whole.microseconds();
        has_timer_agreed_ |=
            *time_us <= 1.1 * whole_us + 5 && *time_us >= 0.7 * (whole_us - queued_us) - slowest_wake_us;
        return time_us;
    }

    Fixture& fixture_;
    const std::function<void()>& reset_;
    Device& device_;
    const Announce& announce_;
    std::vector<double>* control_loops_us_;  ///< if given, gets one beside each sample
    Timing timing_;
    bool is_single_;
    bool has_timer_agreed_;
    double overhead_us_ = 0;
    double execution_cost_ = INFINITY;
    int slow_start_ = 0;
    double counted_mhz_ = 0;
};

/// Gives a compilation at the launch the compiler's deadline, and returns the seconds that it took.
double run_watched(const Launch& launch, const Announce& announce) {
    double compiling_s = 0;
    Stopwatch compiling;
    if (!launch.watched_run) {
        launch.run();
        return 0;
    }
    launch.watched_run([&](Phase phase) {
        compiling_s += phase == Phase::execute ? compiling.seconds() : 0;
        compiling = {};
        announce(phase);
    });
    return compiling_s;
}

struct CheckedExecution {
    double seconds = 0;
    double compiling_s = 0;  ///< of those
};

CheckedExecution run_checked(Fixture& fixture, Device& device, const Announce& announce, Measured& result) {
    const ActivityTimer timer(Activity::checking);
    announce(Phase::prepare);
    const Stopwatch resetting;
    fixture.reset_outputs();
    device.finish();
    result.costs.handling += resetting.seconds();

    announce(Phase::execute);
    const Stopwatch executing;
    CheckedExecution checked;
    {
        const ActivityTimer execution(Activity::checked_executions);
        checked.compiling_s = run_watched(fixture.launch, announce);
        device.finish();
    }
    checked.seconds = executing.seconds();

    announce(Phase::verify);
    std::fesetenv(FE_DFL_ENV);  // a kernel may leave flush-to-zero or another rounding mode behind
    const Stopwatch verifying;
    fixture.verify(result);
    result.costs.handling += verifying.seconds();
    return checked;
}

void recover_from_check(Fixture& fixture, Device& device, const Announce& announce) {
    if (!fixture.is_slow_after_a_check) return;
    announce(Phase::execute);
    fixture.launch.run();
    device.finish();
}

void time_all(Fixture& fixture, Device& device, Sampling sampling, const Announce& announce,
              Measured& result) {
    const ActivityTimer timer(Activity::between_samples);
    size_t bytes = 0;
    for (const auto& buffer : fixture.device_buffers) bytes += buffer.bytes;
    const double memory_before_us = sampling.watches_host ? time_memory_control_loop(bytes) : 0;
    std::vector<double> control_loops_us;

    result.has_fresh_data = sampling.tries_fresh_data && !sampling.caches.empty() && fixture.draw_inputs &&
                            memorises_inputs(fixture, device, announce);
    std::function<void()> reset = fixture.restore;
    if (result.has_fresh_data) {
        reset = [&fixture, draw = uint64_t{1} << 32]() mutable {
            fixture.draw_inputs(++draw);
            if (fixture.restore) fixture.restore();
        };
    }

    const auto try_method = [&](Method method, Cache cache) {
        Sampler sampler(fixture, reset, device, announce, method, cache,
                        sampling.watches_host ? &control_loops_us : nullptr);
        auto timing = sampler.run(sampling);
        if (!timing) return false;
        result.measurement.timings.push_back(std::move(*timing));
        result.slow_start += sampler.slow_start();
        result.measurement.machine_state.clock_mhz = static_cast<float>(sampler.counted_mhz());
        sampling.slow_start = 0;
        result.costs.execution = std::max(result.costs.execution, sampler.execution_cost());
        return true;
    };

    if (!sampling.caches.empty()) recover_from_check(fixture, device, announce);
    device.count_cycles(sampling.counts_cycles);
    for (const Cache cache : sampling.caches) {
        try_method(Method::wall, cache);
        for (const Method method : device.timing_methods()) {
            if (method == Method::gated_events && fixture.launch.waits) continue;
            if (!fixture.has_device_time || !sampling.on_device_clock || try_method(method, cache)) break;
        }
    }
    if (result.has_fresh_data) fixture.draw_inputs(0);
    if (!sampling.watches_host) return;
    control_loops_us.push_back(time_core_control_loop());
    MachineState& machine_state = result.measurement.machine_state;
    machine_state.clock_mhz = static_cast<float>(device.clock_mhz());
    machine_state.core_us = static_cast<float>(median(control_loops_us));
    machine_state.memory_us =
        static_cast<float>(std::sqrt(memory_before_us * time_memory_control_loop(bytes)));
}

void add_power(Fixture& fixture, Device& device, const Announce& announce, Measured& result) {
    const ActivityTimer timer(Activity::energy);
    const EnergyCounter counter = device.energy_counter();
    result.no_power = counter.absence;
    if (!counter.joules) return;
    const auto watts = measure_power(counter, [&] {
        announce(Phase::execute);
        if (fixture.restore) fixture.restore();
        fixture.launch.run();
        device.finish();
    });
    result.measurement.machine_state.watts = static_cast<float>(watts.value_or(0));
    if (!watts) result.no_power = "the energy counter does not advance, or stopped answering";
}

/// Whether a later execution shows that all the samples were of a slow start.
bool was_still_warming(const Fixture& fixture, const Measured& result, double later_execution_s) {
    if (result.measurement.timings.empty() || fixture.start_load || result.has_fresh_data) return false;
    const Timing& first = result.measurement.timings.front();
    return first.cache == Cache::warm &&
           summarise(first).median_us > slow_start_factor * 1e6 * later_execution_s;
}

}  // namespace

void measure(Fixture& fixture, Device& device, const Sampling& sampling, const Announce& announce,
             Measured& result) {
    // The first execution is neither timed nor gated: it loads code, which waits for the device.
    const CheckedExecution first = run_checked(fixture, device, announce, result);
    result.costs.first_use += first.seconds;
    if (sampling.is_first_the_sample) {
        result.costs.execution = first.seconds - first.compiling_s;
        if (!sampling.caches.empty())
            result.measurement.timings.push_back({.samples_us = {1e6 * result.costs.execution}, .tags = {0}});
        return;
    }

    announce(Phase::prepare);
    const Stopwatch loading;
    auto load = fixture.start_load ? fixture.start_load() : nullptr;
    result.costs.handling += loading.seconds();

    time_all(fixture, device, sampling, announce, result);
    if (sampling.measures_power) add_power(fixture, device, announce, result);
    announce(Phase::execute);
    load.reset();

    const auto& timings = result.measurement.timings;
    if (!timings.empty() && is_hopeless(timings.front(), sampling)) return;

    const Stopwatch checking;
    for (int attempt = 1;
         was_still_warming(fixture, result, run_checked(fixture, device, announce, result).seconds) &&
         attempt < most_timing_attempts;
         ++attempt) {
        result.slow_start += static_cast<int>(timings.front().samples_us.size());
        result.measurement.timings.clear();
        result.costs.execution = 0;
        time_all(fixture, device, sampling, announce, result);
    }
    Measured repeated = result;  // its costs would mislead the choice of the next size
    for (int done = 1; done < sampling.checks && checking.seconds() < sampling.checking_s; ++done) {
        run_checked(fixture, device, announce, repeated);
    }
    result.measurement.error = repeated.measurement.error;
}

}  // namespace perfcal
