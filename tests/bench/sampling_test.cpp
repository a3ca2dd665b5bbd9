#include <gmock/gmock.h>

#include <algorithm>

#include "bench/worker/fault.h"
#include "bench/worker/fixture.h"
#include "core/stopwatch.h"

namespace perfcal {
namespace {

/// A device whose clock advances by a scripted amount for each execution, and the fixture that runs on it.
class Scripted final : public Device, public Fixture {
public:
    Scripted() {
        launch.run = [this] {
            clock_us += time_of(executions++);
            ++since_restore;
            most_since_restore = std::max(most_since_restore, since_restore);
        };
    }

    std::vector<Timing> run(const Sampling& sampling = {.seconds = 60}) {
        Measured result;
        measure(
            *this, *this, sampling, [](Phase /*phase*/) {}, result);
        return result.measurement.timings;
    }

    std::optional<double> time(Method method, const std::function<void()>& enqueue) override {
        const double start_us = clock_us;
        is_timing = true;
        enqueue();
        is_timing = false;
        for (const Stopwatch watch; !is_timer_fast && watch.microseconds() < clock_us - start_us;) {
        }
        if (method == Method::gated_events && synchronises) return std::nullopt;
        return clock_us - start_us;
    }
    std::vector<Method> timing_methods() const override { return {Method::gated_events, Method::events}; }
    void flush_cache(std::span<const Region> /*regions*/) override { ++flushes; }
    bool is_throttled() override { return throttled; }
    bool is_shared() override { return shared; }
    bool is_host() const override { return true; }
    EnergyCounter energy_counter() override { return {}; }
    void reset_outputs() override { since_restore = 0; }
    void verify(Measured& /*result*/) override {
        if (executions > good_executions) throw Fault(Outcome::wrong_result, "wrong");
    }

    std::unique_ptr<Memory> allocate(size_t /*bytes*/) override { return nullptr; }
    std::unique_ptr<Memory> allocate_pinned(size_t /*bytes*/) override { return nullptr; }
    std::unique_ptr<Kernel> build(const Program& /*program*/, const Call& /*call*/) override {
        return nullptr;
    }
    void upload(Region /*to*/, const std::byte* /*from*/) override {}
    void download(std::byte* /*to*/, Region /*from*/) override {}
    void copy(Region /*to*/, Region /*from*/) override {}
    void finish() override {}

    std::function<double(int64_t)> time_of = [](int64_t /*execution*/) { return 100; };
    bool is_timing = false;
    bool synchronises = false;
    bool throttled = false;
    bool shared = false;
    bool is_timer_fast = false;
    int64_t good_executions = INT64_MAX;
    double clock_us = 0;
    int64_t executions = 0;
    int flushes = 0;
    int since_restore = 0;
    int most_since_restore = 0;
};

TEST(Sampling, ALongExecutionThatItsCheckSlowsIsNotTheOnlySample) {
    Scripted device;
    device.is_slow_after_a_check = true;
    device.launch.run = [&] {
        const double time_us = device.executions++ == 1 ? 200e3 : 2e3;
        for (const Stopwatch watch; watch.microseconds() < time_us;) continue;
    };
    const auto timings = device.run({.seconds = 1e-3, .on_device_clock = false, .one_suffices_s = 1e-3});
    EXPECT_LT(summarise(timings.at(0)).median_us, 200e3);
}

TEST(Sampling, ALibrarysCallsAreTimedOneByOneOnTheDevice) {
    for (const bool is_single : {false, true}) {
        Scripted device;
        device.is_timed_singly = is_single;
        device.time_of = [](int64_t /*execution*/) { return 5; };
        EXPECT_EQ(device.run().at(1).batch, is_single ? 1 : 10);
    }
}

TEST(Sampling, ADisturbedEmptyCallIsNotTakenFromEverySample) {
    const auto spin = [](double time_us) {
        for (const Stopwatch watch; watch.microseconds() < time_us;) continue;
    };
    Scripted device;
    device.launch.run = [&] { spin(100); };
    device.launch.empty_run = [&, calls = 0]() mutable { spin(++calls <= 15 ? 5000 : 0); };
    EXPECT_GT(summarise(device.run({.seconds = 1, .on_device_clock = false}).at(0)).median_us, 50);
}

TEST(Sampling, StopsOnceTheMedianIsCertain) {
    Scripted steady;
    EXPECT_EQ(steady.run().at(1).samples_us, std::vector<double>(8, 100));
    Scripted noisy;
    noisy.time_of = [](int64_t execution) { return 100 + execution * 37 % 50; };
    EXPECT_EQ(noisy.run().at(1).samples_us.size(), 128);
}

TEST(Sampling, BatchesShortKernels) {
    Scripted device;
    device.time_of = [](int64_t /*execution*/) { return 2; };
    const Timing timing = device.run().at(1);
    EXPECT_EQ(timing.batch, 25);
    EXPECT_EQ(summarise(timing).median_us, 2);
}

TEST(Sampling, RestoresAnInPlaceKernelBeforeEveryExecutionAndOffTheClock) {
    Scripted device;
    device.time_of = [](int64_t /*execution*/) { return 0.5; };
    device.restore = [&] {
        device.since_restore = 0;
        device.clock_us += 1000;
    };
    EXPECT_EQ(summarise(device.run().at(1)).median_us, 0.5);
    EXPECT_EQ(device.most_since_restore, 1);
}

TEST(Sampling, FlushesBeforeEveryColdExecution) {
    Scripted device;
    device.run({.caches = {Cache::cold}});
    EXPECT_EQ(device.flushes, device.executions - 2);  // all but the two checked ones
}

TEST(Sampling, WorkThatSynchronisesIsTimedWithoutTheGateAndSaysSo) {
    Scripted device;
    EXPECT_EQ(device.run().at(1).method, Method::gated_events);
    device.synchronises = true;
    EXPECT_EQ(device.run().at(1).method, Method::events);
}

TEST(Sampling, KeepsAndTagsThrottledSamples) {
    Scripted device;
    device.throttled = true;
    const Timing timing = device.run().at(1);
    EXPECT_THAT(timing.tags, testing::Each(tag_throttled));
    EXPECT_EQ(summarise(timing).median_us, 100);
}

TEST(Sampling, TagsWhatWasTimedBesideAnotherUser) {
    Scripted device;
    device.shared = true;
    EXPECT_NE(summarise(device.run().at(1)).doubts & tag_shared, 0);
}

TEST(Sampling, TagsATimerThatOutrunsTheHostsClock) {
    Scripted device;
    device.is_timer_fast = true;
    device.time_of = [](int64_t /*execution*/) { return 1e6; };
    EXPECT_EQ(summarise(device.run().at(1)).doubts, tag_bad_timer);
}

TEST(Sampling, ATimerThatReadsZeroGivesNoDeviceTime) {
    Scripted device;
    device.time_of = [](int64_t /*execution*/) { return 0; };
    EXPECT_THAT(device.run(), testing::ElementsAre(testing::Field(&Timing::clock, Clock::host)));
}

TEST(Sampling, GoesOnUntilTheTimesSettle) {
    Scripted device;
    device.time_of = [&, timed = 0](int64_t /*execution*/) mutable {
        return device.is_timing ? std::max(100.0, 1000 * std::pow(0.8, timed++)) : 100;
    };
    EXPECT_THAT(device.run({.seconds = 0}).at(1).samples_us, testing::Each(testing::Le(110)));
}

TEST(Sampling, ChecksAgainAfterTiming) {
    Scripted device;
    device.good_executions = 1;
    EXPECT_THROW(device.run(), Fault);
}

}  // namespace
}  // namespace perfcal
