#include <rapidcheck.h>

#include <random>

#include "sched/graph/list_scheduler.h"
#include "sched/placement/scheduler.h"
#include "serve/catalogue.h"
#include "tests/support/machine.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

constexpr int64_t gpu_bytes = 3 << 19;  // three of the largest buffers here

class Planner : public Sandbox {
public:
    Planner() {
        Machine machine = Machine::with_gpu();
        machine.add("cpu-all", 0, 1);
        machine.link(TransferKind::h2d_pinned, "cuda0", 10'000).constraints.capacity.total = gpu_bytes;
        machine.store(database());
        std::vector<DeviceIdentity> devices;
        for (const auto* model : catalogue.emplace(database()).devices()) devices.push_back(model->device());
        platform.emplace(devices, std::bind_front(&Catalogue::for_runtime, &*catalogue), pinned_links);
    }

    std::optional<Catalogue> catalogue;
    std::optional<Platform> platform;  // cpu, cpu-all, cuda0
};

TaskGraph random_graph(std::mt19937& random) {
    TaskGraph graph;
    for (int data = 0; data < 12; ++data) graph.data_bytes.push_back(1 << (12 + random() % 8));
    graph.tasks.resize(1 + random() % 80);
    for (auto& task : graph.tasks) {
        task.kind = random() % 5;
        task.uses.resize(random() % 4);
        for (auto& use : task.uses)
            use = {static_cast<uint32_t>(random() % 12), static_cast<Access>(1 + random() % 3)};
    }
    graph.link();
    return graph;
}

template <class Span>
double end_of(const Span& span) {
    return span.start_us + span.duration_us;
}

template <class Span>
bool overlap(const Span& a, const Span& b) {
    return end_of(a) > b.start_us + 1e-6 && end_of(b) > a.start_us + 1e-6;
}

void check_random_plan(const Platform& platform, uint32_t seed) {
    std::mt19937 random(seed);
    const TaskGraph graph = random_graph(random);
    std::vector times(5, std::vector<double>(3));
    for (auto& row : times)
        std::ranges::generate(row, [&] { return static_cast<double>(1 + random() % 200); });
    const Schedule schedule = plan({graph, platform, 3, times});
    for (size_t i = 0; i < graph.tasks.size(); ++i) {
        const Schedule::Run& run = schedule.runs[i];
        RC_ASSERT(run.duration_us == times[graph.tasks[i].kind][run.device] &&
                  end_of(run) <= schedule.makespan_us);
        for (const uint32_t earlier : graph.tasks[i].after)
            RC_ASSERT(end_of(schedule.runs[earlier]) <= run.start_us);
        for (const auto& other : std::span(schedule.runs).first(i)) {
            const bool are_apart = (run.device == 2) != (other.device == 2) ||
                                   (run.device + other.device == 0 && run.core != other.core);
            RC_ASSERT(are_apart || !overlap(run, other));
        }
    }
    for (const auto& copy : schedule.copies) {
        if (copy.channel == Platform::channel_into(1))
            RC_ASSERT(end_of(copy) <= schedule.runs[copy.task].start_us);
        for (const auto& other : schedule.copies)
            RC_ASSERT(&copy == &other || copy.channel != other.channel || !overlap(copy, other));
    }
}

TEST_F(Planner, KeepsDependenciesAndNeverBooksAnythingTwice) {
    EXPECT_TRUE(rc::check([&](uint32_t seed) { check_random_plan(*platform, seed); }));
}

TEST_F(Planner, DataThatDoesNotFitLeavesTheDeviceAndComesBack) {
    const auto copies_in_and_out = [&](uint32_t buffers) {
        TaskGraph graph;
        graph.data_bytes.assign(buffers, gpu_bytes / 3);
        for (uint32_t task = 0; task < 2 * buffers; ++task) {
            graph.tasks.push_back({.uses = {{task % buffers, Access::readwrite}}});
            if (task > 0) graph.tasks.back().after = {task - 1};
        }
        graph.link();
        const Schedule schedule = plan({graph, *platform, 1, {{never, never, 1}}});
        const auto in =
            std::ranges::count(schedule.copies, Platform::channel_into(1), &Schedule::Copy::channel);
        // The fourth buffer takes the first one's room, once that is on the host.
        EXPECT_TRUE(buffers == 3 || schedule.copies[4].start_us >= end_of(schedule.copies[3]));
        return std::vector{in, std::ssize(schedule.copies) - in};
    };
    EXPECT_THAT(copies_in_and_out(3), testing::ElementsAre(3, 3));
    EXPECT_THAT(copies_in_and_out(4), testing::ElementsAre(8, 8));
}

TEST_F(Planner, GivesEachCoreATaskWhereGreedWouldTakeThemAll) {
    TaskGraph graph;
    graph.tasks.resize(4);
    graph.link();
    EXPECT_EQ(plan({graph, *platform, 4, {{100, 30, never}}}).makespan_us, 100);
}

TEST_F(Planner, AWorkerMustHaveTheFormOfADevicesId) {
    EXPECT_NO_THROW(Scheduler::check_workers(*catalogue, {"cpu", "cpu-all", "cuda7", "opencl12"}));
    for (const char* id : {"cudax1", "cuda", "cpu1", "7", ""})
        EXPECT_THROW(Scheduler::check_workers(*catalogue, {std::string(id)}), Error) << id;
}

}  // namespace
}  // namespace perfcal::test
