// Ctrl-C, kill -9, and several runs at once.

#include <csignal>

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Lifecycle : public ProgramTest {
public:
    /// Starts a run that measures one variant and then hangs in the next, whose worker is `hung`.
    pid_t start_and_hang(const std::string& first = "") {
        write_scale(
            "cpu",
            {{"sound", sound_loop},
             {"hangs",
              first +
                  R"(FILE *f = fopen("pid", "w"); fprintf(f, "%d\n", getpid()); fclose(f); for (;;) pause();)"},
             {"last", sound_loop}});
        const pid_t parent =
            start({"calibrate", "scale.toml", "--device", "cpu", "--timeout", "1h", "--budget", "1h"});
        EXPECT_TRUE(eventually([&] { return read_file(folder / "pid").ends_with('\n'); }));
        hung = trim(read_file(folder / "pid"));
        EXPECT_FALSE(is_worker_gone());
        return parent;
    }

    bool is_worker_gone() const {
        const std::string status = read_file("/proc/" + hung + "/status");
        return status.empty() || status.find("zombie") != std::string::npos;
    }

    std::string hung;
};

TEST_F(Lifecycle, CtrlCKeepsWhatWasMeasured) {
    const pid_t parent = start_and_hang();
    kill(parent, SIGINT);
    const Finished finished = finish(parent);
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.out, HasSubstr("Interrupted, with 2 series not yet run"));
    EXPECT_TRUE(is_worker_gone());
    EXPECT_EQ(sql("SELECT status FROM run"), Words{"interrupted"});
    EXPECT_EQ(answer({"predict", "scale", "n=1003"}).at("predictions").at(0).at("basis"), "measured");
}

TEST_F(Lifecycle, NoWorkerOutlivesAKilledParentAndCommittedTimesSurvive) {
    const pid_t parent = start_and_hang();
    EXPECT_TRUE(eventually([&] { return !sql("SELECT id FROM cell").empty(); }));
    kill(parent, SIGKILL);
    finish(parent);
    EXPECT_TRUE(eventually([&] { return is_worker_gone(); }));
    EXPECT_EQ(perfcal({"predict", "scale", "n=1003"}).status, 0);
    EXPECT_EQ(sql("PRAGMA integrity_check"), Words{"ok"});
}

TEST_F(Lifecycle, NorDoesAProcessThatAKernelForked) {
    const pid_t parent = start_and_hang("if (fork() != 0) pause();");
    kill(parent, SIGKILL);
    finish(parent);
    EXPECT_TRUE(eventually([&] { return is_worker_gone(); }));
}

TEST_F(Lifecycle, TheParentLoadsNoDriver) {
    const pid_t parent = start_and_hang();
    EXPECT_THAT(
        read_file(fmt::format("/proc/{}/maps", parent)),
        AllOf(HasSubstr("libsqlite3"), testing::Not(testing::ContainsRegex("libcuda|libOpenCL|blas|hwloc"))));
    kill(parent, SIGTERM);
    EXPECT_EQ(finish(parent).status, 3);
}

TEST_F(Lifecycle, SeveralRunsCanCreateOneDatabaseAtOnce) {
    write_scale("cpu", {{"sound", sound_loop}}, "from = 1000, to = 1000");
    std::vector<pid_t> runs(4);
    for (pid_t& run : runs) run = start({"calibrate", "scale.toml", "--device", "cpu"});
    for (const pid_t run : runs) EXPECT_EQ(finish(run).status, 0);
    EXPECT_EQ(sql("SELECT count(DISTINCT run_id) FROM series"), Words{"4"});
}

}  // namespace
}  // namespace perfcal::test
