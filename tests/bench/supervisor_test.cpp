#include <sys/socket.h>

#include "bench/supervisor/discovery.h"
#include "bench/supervisor/worker.h"
#include "core/stopwatch.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

/// Workers that misbehave in ways that a kernel cannot easily arrange.
class Supervisor : public Sandbox {
public:
    std::filesystem::path worker_that(const std::string& script) const {
        auto path = write("perfcal-worker-cuda", "#!/bin/sh\n" + script + "\n");
        permissions(path, std::filesystem::perms::owner_all);
        return path;
    }

    Answer ask(const std::string& script, const Deadlines& deadlines = {}) const {
        WorkerProcess worker(worker_that(script));
        worker.send(ListRequest{});
        return worker.wait(deadlines, {});
    }
};

TEST_F(Supervisor, GarbageOnTheSocketIsACrash) {
    const auto failure = std::get<Failure>(ask("echo 'this is no message' >&3; sleep 60"));
    EXPECT_EQ(failure.outcome, Outcome::crash);
    EXPECT_THAT(failure.cause, HasSubstr("garbage"));
}

TEST_F(Supervisor, NoticesADeathWhileADescendantHoldsTheSocket) {
    EXPECT_THAT(std::get<Failure>(ask("sleep 600 & exit 7")).cause, HasSubstr("exited with status 7"));
}

TEST_F(Supervisor, AnEndlessFloodMeetsItsDeadlineAndOnlyItsEndIsKept) {
    const auto failure = std::get<Failure>(ask("yes flood", {.start = 0.5}));
    EXPECT_EQ(failure.outcome, Outcome::timeout);
    EXPECT_THAT(failure.output, AllOf(HasSubstr("flood"), testing::SizeIs(testing::Le(8192))));
}

TEST_F(Supervisor, TheEndOfTheBudgetIsNotATimeout) {
    EXPECT_TRUE(std::holds_alternative<CutOff>(ask("sleep 60", {.cut_off_at = now_s()})));
}

TEST_F(Supervisor, AWorkerThatCannotStartIsAnUnavailableBackEnd) {
    worker_that("echo 'error while loading shared libraries: libnvrtc.so.13' >&2; exit 127");
    const Inventory inventory = discover(folder);
    ASSERT_EQ(inventory.unavailable.size(), 3);
    EXPECT_THAT(inventory.unavailable[1].reason, HasSubstr("does not include it"));
    EXPECT_EQ(inventory.unavailable[2].backend, "cuda");
    EXPECT_THAT(inventory.unavailable[2].reason, HasSubstr("libnvrtc.so.13"));
    EXPECT_THAT(inventory.unavailable[2].remedy, HasSubstr("LD_LIBRARY_PATH"));
}

TEST_F(Supervisor, KeepsTheFirstWordsOfAWorkerHoweverSoonTheyCome) {
    // Whether the worker or its parent runs first is the scheduler's choice.
    for (int attempt = 0; attempt < 300; ++attempt) {
        ASSERT_EQ(std::get<Failure>(ask("echo no driver; exit 1")).output, "no driver") << attempt;
    }
}

TEST_F(Supervisor, AFailureLacksWhatWasPrintedForAnEarlierRequest) {
    WorkerProcess worker(
        worker_that("echo earlier; touch \"$0.said\"; "
                    "until [ -e \"$0.go\" ]; do sleep 0.01; done; echo later; exit 1"));
    worker.send(ListRequest{});
    ASSERT_TRUE(eventually([&] { return exists(folder / "perfcal-worker-cuda.said"); }));
    worker.send(ListRequest{});
    write("perfcal-worker-cuda.go", "");
    EXPECT_EQ(std::get<Failure>(worker.wait({}, {})).output, "later");
}

TEST_F(Supervisor, ReplacesAWorkerThatMissedATeardownOrRanOutOfMemory) {
    const auto state_after = [&](const CellResult& result, bool has_teardown) {
        std::array<int, 2> ends{};
        EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
        const Descriptor reader(ends[1]);
        Channel(Descriptor(ends[0])).send(encode(Reply{result}));
        std::string frame(1 << 16, ' ');
        frame.resize(static_cast<size_t>(recv(reader.get(), frame.data(), frame.size(), MSG_WAITALL)));
        write("perfcal-worker-cuda.reply", frame);

        KernelJob job;
        if (has_teardown) job.call.teardown = EntryCall{"forget"};
        WorkerProcess worker(worker_that("cat \"$0.reply\" >&3; sleep 60"));
        worker.send(CellRequest{.job = job, .outlives_wrong_result = true});
        worker.wait({}, {});
        return worker.state;
    };
    for (const CellResult& result : {CellResult{Skipped{"too large"}},
                                     CellResult{Failure{Outcome::wrong_result, Phase::verify, "y[0]"}}}) {
        EXPECT_EQ(state_after(result, false), Worker::State::idle);
        EXPECT_EQ(state_after(result, true), Worker::State::stopped);
    }
    EXPECT_EQ(state_after(Skipped{worker_out_of_memory}, false), Worker::State::stopped);
}

TEST_F(Supervisor, AWaitThatIsGivenUpStopsTheWorker) {
    WorkerProcess worker(worker_that("sleep 60"));
    worker.send(ListRequest{});
    EXPECT_THROW(worker.wait({}, [] { throw Error("enough"); }), Error);
    EXPECT_EQ(worker.state, Worker::State::stopped);
}

TEST(Protocol, RefusesAMessageOfEndlessNesting) {
    EXPECT_THROW(decode_reply(std::string(1 << 20, '\x81')), Error);
}

}  // namespace
}  // namespace perfcal::test
