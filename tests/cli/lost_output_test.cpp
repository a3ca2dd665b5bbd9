#include <unistd.h>

#include <array>

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class LostOutput : public ProgramTest {
public:
    LostOutput() {
        std::array<int, 2> ends{};
        EXPECT_EQ(pipe(ends.data()), 0);
        close(ends[0]);
        closed_pipe = ends[1];
    }
    ~LostOutput() override { close(closed_pipe); }

    /// Runs perfcal from a shell, with its redirections.
    Finished redirected(const std::string& arguments, const std::string& redirections) {
        const std::filesystem::path real = std::exchange(program, "/bin/bash");
        Finished finished = perfcal({"-c", fmt::format("exec \"$0\" {} {}", arguments, redirections), real});
        program = real;
        return finished;
    }

    int closed_pipe = -1;  ///< its reader has gone
};

TEST_F(LostOutput, IsAnErrorForEveryCommandAndFormat) {
    write("t.csv", "codelet,device,n,time_us\nk,cpu,1,5\nk,cpu,2,7\nTotal,,,12\n");
    for (const char* label : {"a", "b"}) answer({"import", "t.csv", "--label", label});
    for (const char* command : {"--help", "--version", "--man-page", "runs", "runs --json", "predict k n=1",
                                "compare a b --format junit", "export csv", "report -o -", "db check"}) {
        const Finished full = redirected(command, ">/dev/full");
        EXPECT_EQ(full.status, 2) << command;
        EXPECT_THAT(full.err, HasSubstr("standard output cannot be written: No space")) << command;
        EXPECT_EQ(redirected(command, ">&-").status, 2) << command;
    }
    const Finished piped = redirected("export csv", fmt::format(">&{}", closed_pipe));
    EXPECT_EQ(std::tie(piped.status, piped.err), std::tuple(2, ""));

    EXPECT_EQ(redirected("import t.csv --label c", "2>/dev/full").status, 2) << "its warning is lost";
    EXPECT_EQ(sql("SELECT count(*) FROM run"), Words{"3"});
}

TEST_F(LostOutput, KeepsWhatWasMeasured) {
    // The kernel is right only where SIGPIPE and SIGXFSZ have their default actions.
    write_scale("cpu",
                {{"plain",
                  "#include <signal.h>\n"
                  "if (signal(SIGPIPE, SIG_DFL) != SIG_DFL || signal(SIGXFSZ, SIG_DFL) != SIG_DFL) abort();" +
                      sound_loop}},
                "from = 1000, to = 2000");
    const std::string calibrate = "calibrate scale.toml --device cpu --budget 100s --target-error 50%";
    for (const std::string& redirections : {fmt::format(">&{} 2>&1", closed_pipe), std::string(">&- 2>&-")}) {
        std::filesystem::remove(database());
        EXPECT_EQ(redirected(calibrate, redirections).status, 2);
        EXPECT_EQ(sql("SELECT status FROM run"), Words{"complete"});
        EXPECT_EQ(sql("SELECT count(*) > 0 FROM model"), Words{"1"});
        EXPECT_EQ(perfcal({"predict", "scale", "n=1500"}).status, 0);
    }
    EXPECT_EQ(
        redirected(calibrate + " --force --shard-dir shards", fmt::format(">&{} 2>&1", closed_pipe)).status,
        2);
    answer({"merge", "shards", "--db", "merged.db"});
    EXPECT_EQ(perfcal({"predict", "scale", "n=1500", "--db", "merged.db"}).status, 0);
}

}  // namespace
}  // namespace perfcal::test
