#include <perfcal/perfcal.hpp>

#include "tests/support/machine.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using testing::DoubleNear;

auto about(double value) {
    return DoubleNear(value, 0.01 * value);
}

/// At n = 100,000: `cpu` takes 1000 us; `cuda0` 20 us, after 45 us in, and before 165 us out.
class Placement : public Sandbox {
public:
    void start(const std::vector<const char*>& workers = {}) {
        machine.store(database());
        scheduler.emplace(models.emplace(database().c_str()), workers);
    }

    perfcal_task task(uint64_t valid_on = PERFCAL_HOST_MEMORY, int32_t output = PERFCAL_WRITE) {
        buffers = {{{4 * n, valid_on, PERFCAL_READ}, {8 * n, 0, output}}};
        return {"stream", &n, 1, buffers.data(), buffers.size()};
    }

    Machine machine = Machine::with_gpu();
    int64_t n = 100'000;
    std::array<perfcal_buffer, 2> buffers{};
    std::optional<api::Models> models;
    std::optional<api::Scheduler> scheduler;
};

TEST_F(Placement, CountsOnlyTheCopiesThatAreNeeded) {
    start({"cpu", "cuda0"});
    EXPECT_THAT(scheduler->choose(task(), 0).finish_us, about(65));
    EXPECT_THAT(scheduler->choose(task(PERFCAL_HOST_MEMORY, PERFCAL_WRITE | PERFCAL_RETURN), 0).finish_us,
                about(230));
    EXPECT_THAT(scheduler->choose(task(scheduler->memory_of(1)), 100).finish_us, about(120));
    n = 1000;
    EXPECT_STREQ(scheduler->choose(task(), 0).device, "cpu");
    EXPECT_STREQ(scheduler->choose(task(scheduler->memory_of(1)), 0).device, "cuda0");
}

TEST_F(Placement, ARepeatedSizeFollowsAReload) {
    start({"cuda0"});
    EXPECT_THAT(scheduler->choose(task(), 0).finish_us, about(65));
    Machine slower;
    slower.add("cuda0", 110, 1e-4);
    slower.link(TransferKind::h2d_pinned, "cuda0", 1000);
    slower.store(database());
    models->reload();
    EXPECT_THAT(scheduler->choose(task(), 0).finish_us, about(120 + 405));
}

TEST_F(Placement, ACoreHasNoNumber) {
    EXPECT_THROW(start({"cpu0", "cuda0"}), api::StatusError);
}

TEST_F(Placement, EnergyIsWeighedAgainstTime) {
    machine.watts = {{"cpu", 10}, {"cuda0", 1000}};
    start({"cpu", "cuda0"});
    EXPECT_THAT(models->find("stream", "cpu").value().energy({n}).joules, about(0.01));
    // The GPU saves 935 us, and costs 0.01 J more.
    scheduler->weigh_energy(90'000);
    EXPECT_STREQ(scheduler->choose(task(), 0).device, "cuda0");
    scheduler->weigh_energy(100'000);
    EXPECT_STREQ(scheduler->choose(task(), 0).device, "cpu");
}

TEST_F(Placement, NoEnergyModelIsNotNoEnergy) {
    machine.watts = {{"cpu", 10}};
    start({"cpu", "cuda0"});
    EXPECT_THROW(models->find("stream", "cuda0").value().energy({n}), api::StatusError);
    scheduler->weigh_energy(1);
    EXPECT_STREQ(scheduler->choose(task(), 0).device, "cpu");
}

TEST_F(Placement, TracksWhereBuffersAreValid) {
    start({"cpu", "cuda0"});
    scheduler->place(task(), 0);
    EXPECT_EQ(buffers[0].valid_on, PERFCAL_HOST_MEMORY | scheduler->memory_of(1));
    EXPECT_EQ(buffers[1].valid_on, scheduler->memory_of(1));
}

TEST_F(Placement, AFullQueueSendsWorkElsewhere) {
    start();
    ASSERT_EQ(scheduler->worker_count(), 3);
    std::map<size_t, int> tasks;
    for (int i = 0; i < 26; ++i) ++tasks[scheduler->place(task(), 0).worker];
    // The link lets one task through every 45 us.
    EXPECT_EQ(tasks, (std::map<size_t, int>{{0, 1}, {1, 1}, {2, 24}}));
}

TEST_F(Placement, ResultsTakeTurnsOnTheLinkBack) {
    start({"cuda0"});
    for (int i = 1; i <= 10; ++i)
        EXPECT_THAT(scheduler->place(task(PERFCAL_HOST_MEMORY, PERFCAL_WRITE | PERFCAL_RETURN), 0).finish_us,
                    about(65 + 165 * i));
}

TEST_F(Placement, AWaitForInputsPassesWithTimeOrWithItsTask) {
    start({"cuda0"});
    perfcal_placement first = scheduler->place(task(), 0);
    EXPECT_THAT(scheduler->choose(task(scheduler->memory_of(0)), 40).start_us, about(65));
    scheduler->ended(first);
    EXPECT_THAT(scheduler->choose(task(), 0).start_us, about(45));
}

TEST_F(Placement, FollowsStartsAndEnds) {
    start({"cpu"});
    perfcal_placement first = scheduler->place(task(), 0);
    EXPECT_THAT(scheduler->choose(task(), 500).start_us, about(1500));
    scheduler->started(first, 500);
    EXPECT_THAT(scheduler->choose(task(), 900).start_us, about(1500));
    scheduler->ended(first);
    EXPECT_EQ(scheduler->choose(task(), 900).start_us, 900);
    EXPECT_EQ(perfcal_ended(scheduler->get(), &first), PERFCAL_BAD_ARGUMENT);
}

TEST_F(Placement, DevicesThatShareHardwareShareTheirQueues) {
    machine.add("cpu-all", 0, 0.6e-2);
    start({"cpu", "cpu", "cpu-all"});
    EXPECT_EQ(api::Scheduler(*models).worker_count(), 3);
    EXPECT_STREQ(scheduler->place(task(), 0).device, "cpu-all");
    EXPECT_THAT(scheduler->choose(task(), 0).finish_us, about(1200));
}

TEST_F(Placement, TakesAPeerLinkOrGoesThroughTheHost) {
    machine.add("cuda1", 10, 1e-4);
    machine.link(TransferKind::h2d_pinned, "cuda1", 10'000);
    machine.link(TransferKind::d2h_pinned, "cuda1", 10'000);
    machine.link(TransferKind::peer, "cuda0", 100'000, "cuda1");
    start({"cuda0", "cuda1"});
    const auto transfer_from = [&](size_t busy) {
        scheduler.emplace(*models, std::vector{"cuda0", "cuda1"});
        while (true) {
            const perfcal_placement placed = scheduler->place(task(scheduler->memory_of(busy)), 0);
            if (placed.worker != busy) return placed.transfer_us;
        }
    };
    EXPECT_THAT(transfer_from(0), about(9));
    EXPECT_THAT(transfer_from(1), about(90));
}

TEST_F(Placement, AnUnmeasuredLinkIsNotAFreeOne) {
    machine.add("cuda1", 1, 1e-6);
    start({"cuda1"});
    perfcal_task asked = task();
    perfcal_placement placement{};
    EXPECT_EQ(perfcal_choose(scheduler->get(), &asked, 0, &placement), PERFCAL_NO_MODEL);
    asked.buffer_count = 0;
    EXPECT_EQ(perfcal_choose(scheduler->get(), &asked, 0, &placement), PERFCAL_OK);
}

TEST_F(Placement, ChoosesTheVariantForTheSize) {
    machine.add("cpu", 500, 1e-3, "threads");
    start({"cpu"});
    EXPECT_STREQ(scheduler->choose(task(), 0).variant, "threads");
    n = 10'000;
    EXPECT_STREQ(scheduler->choose(task(), 0).variant, "v");
}

TEST_F(Placement, MatchesAnImportsSizesByName) {
    write("times.csv", "device,m,n,time_us\ncpu,1,9,50\ncpu,9,1,10\ncpu,9,9,90\n");
    write("turned.csv", "device,n,m,time_us\ncuda0,9,1,20\ncuda0,1,9,40\ncuda0,9,9,80\n");
    write("square.csv", "device,n,time_us\ncuda1,9,70\n");
    for (const char* file : {"times.csv", "turned.csv", "square.csv"})
        ASSERT_EQ(perfcal({"import", file, "--codelet", "blur"}).status, 0);
    start({"cuda1", "cuda0", "cpu"});
    const auto device_at = [&](std::array<int64_t, 2> sizes) {
        return scheduler->choose({"blur", sizes.data(), 2}, 0).device;
    };
    EXPECT_STREQ(device_at({1, 9}), "cuda0");
    EXPECT_STREQ(device_at({9, 1}), "cpu");
    EXPECT_STREQ(device_at({9, 9}), "cuda1");
}

TEST_F(Placement, EveryMistakeIsAStatusAndAMessage) {
    start();
    const auto refusal = [&](const perfcal_task& asked, double now_us = 0) -> std::string {
        perfcal_placement placement{};
        return perfcal_place(scheduler->get(), &asked, now_us, &placement) > PERFCAL_STALE
                   ? perfcal_last_error()
                   : "";
    };
    const std::array<int64_t, 2> sizes{5, -5};
    EXPECT_THAT(refusal({nullptr}), HasSubstr("null"));
    EXPECT_THAT(refusal({"other"}), HasSubstr("no worker has models of other"));
    EXPECT_THAT(refusal({"stream", sizes.data(), 0}), HasSubstr("takes 1 size"));
    EXPECT_THAT(refusal({"stream", &sizes[1], 1}), HasSubstr("1 or more"));
    EXPECT_THAT(refusal(task(0)), HasSubstr("valid_on"));
    EXPECT_THAT(refusal(task(1 << 20)), HasSubstr("valid_on"));
    EXPECT_THAT(refusal(task(PERFCAL_HOST_MEMORY, 64)), HasSubstr("PERFCAL_READ"));
    EXPECT_THAT(refusal(task(), NAN), HasSubstr("finite"));
    EXPECT_THROW(api::Scheduler(*models, {"gpu0"}), api::StatusError);
}

}  // namespace
}  // namespace perfcal::test
