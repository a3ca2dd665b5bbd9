// Sound machines that are unlike this one: smaller devices, no compiler, no home, no locks.

#include <cerrno>

#include "core/text.h"
#include "db/sqlite.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class OtherMachines : public ProgramTest {
public:
    json calibrate(Words arguments, int status = 0) const {
        arguments.insert(arguments.begin(), "calibrate");
        arguments.insert(arguments.end(), {"--target-error", "90%", "--at", "n=2048"});
        return answer(arguments, status).at("results");
    }

    void take_locks_away(int error) {
        environment["LD_PRELOAD"] = build_folder() / "lib/stand-ins/no_locks.so";
        environment["NO_LOCKS"] = std::to_string(error);
    }

    /// Each thread has WORDS of local memory.
    void write_tunable_scale(const std::string& tunables) const {
        write_scale("opencl", {{"v",
                                "local volatile float room[WORDS * BLOCK]; room[get_local_id(0)] = a;"
                                "if (i < len) y[i] = room[get_local_id(0)] * x[i];"}});
        write("scale.toml",
              replaced(replaced(read_file(folder / "scale.toml"), "[64]", "['BLOCK']"), "n, 64", "n, BLOCK") +
                  "tunables = " + tunables);
    }

    std::string served_configuration() const {
        return answer({"show", "scale"}).at("models").at(0).at("config").dump();
    }
};

TEST_F(OtherMachines, ADefaultBeyondTheDevicesLimitGivesWayToTheNearestThatFits) {
    REQUIRE_BACKEND("opencl");
    environment["POCL_MAX_WORK_GROUP_SIZE"] = "64";
    write_tunable_scale("{ BLOCK = [256, 16, 64, 128], WORDS = [2, 1] }");
    EXPECT_EQ(calibrate({"scale.toml"}).at(0).at("outcome"), "ok");
    EXPECT_EQ(served_configuration(), R"({"BLOCK":64,"WORDS":2})");

    write_tunable_scale("{ BLOCK = [256, 128], WORDS = [2] }");
    const json refused = calibrate({"scale.toml"}, 3).at(0);
    EXPECT_EQ(refused.at("outcome"), "unsupported");
    EXPECT_THAT(refused.at("cause").get<std::string>(),
                HasSubstr("256 work-items in a group, and the device allows it 64"));
}

TEST_F(OtherMachines, SoDoesOneBeyondTheKernelsOwnLimit) {
    REQUIRE_BACKEND("opencl");
    environment["LD_PRELOAD"] = build_folder() / "lib/libfaulty_driver.so";
    environment["DRIVER_FAULT"] = "small_kernels";
    write_tunable_scale("{ BLOCK = [256, 16, 64, 128], WORDS = [2, 1] }");
    EXPECT_EQ(calibrate({"scale.toml"}).at(0).at("outcome"), "ok");
    EXPECT_EQ(served_configuration(), R"({"BLOCK":64,"WORDS":2})");
}

TEST_F(OtherMachines, SoDoesOneWithTooMuchLocalMemory) {
    REQUIRE_BACKEND("opencl");
    write_tunable_scale("{ BLOCK = [64], WORDS = [4194304, 2097152, 16] }");
    EXPECT_EQ(calibrate({"scale.toml"}).at(0).at("outcome"), "ok");
    EXPECT_EQ(served_configuration(), R"({"BLOCK":64,"WORDS":16})");
    EXPECT_NE(calibrate({"scale.toml"}).at(0).value("reason", ""), "the configuration has changed");
}

TEST_F(OtherMachines, ASearchAtOneSizeServesItsWinnerEverywhereIfTheDefaultDoesNotFit) {
    REQUIRE_BACKEND("opencl");
    environment["POCL_MAX_WORK_GROUP_SIZE"] = "64";
    write_tunable_scale("{ BLOCK = [256, 16, 64], WORDS = [1] }");
    const json best = answer({"tune", "scale.toml", "--at", "n=50000", "--budget", "20s"}).at("best");
    EXPECT_EQ(served_configuration(), best.at("config").dump());
    EXPECT_EQ(perfcal({"predict", "scale", "n=1000"}).status, 0);
}

TEST_F(OtherMachines, OpenClNeedsNoHome) {
    REQUIRE_BACKEND("opencl");
    environment["HOME"] = write("a file", "");
    environment["XDG_CACHE_HOME"] = "";
    write_scale("opencl", {{"v", "if (i < len) y[i] = a * x[i];"}});
    EXPECT_EQ(calibrate({"scale.toml", "--device", "opencl0"}).at(0).at("outcome"), "ok");
}

TEST_F(OtherMachines, PrebuiltBuiltInsNeedNoCompilerUntilTheirSourceChanges) {
    for (const char* part : {"bin/perfcal", "lib/perfcal/perfcal-worker-cpu", "lib/perfcal/kernels/triad"}) {
        fs::create_directories((folder / "built" / part).parent_path());
        fs::copy(build_folder() / part, folder / "built" / part);
    }
    program = folder / "built/bin/perfcal";
    environment["XDG_CACHE_HOME"] = folder / "cache";
    ASSERT_EQ(perfcal({"--prebuild"}).status, 0);
    fs::rename(folder / "built", folder / "moved");
    program = folder / "moved/bin/perfcal";
    environment["PATH"] = "/nonexistent";
    const Words arguments{"triad", "--device", "cpu", "--budget", "3s"};
    EXPECT_EQ(calibrate(arguments).at(0).at("outcome"), "ok");
#ifdef __x86_64__
    const bool has_avx512 = read_file("/proc/cpuinfo").find(" avx512vl") != std::string::npos;
    EXPECT_EQ(sql("SELECT inputs LIKE '%/x86-64-v4/%' FROM build"), Words{has_avx512 ? "1" : "0"});
#endif

    const char* source = "moved/lib/perfcal/kernels/triad/triad.c";
    write(source, read_file(folder / source) + "// changed\n");
    EXPECT_THAT(calibrate(arguments, 3).at(0).at("cause").get<std::string>(),
                HasSubstr("install a compiler"));
}

TEST_F(OtherMachines, AnOldLinkerIsNotAskedForWhatItLacks) {
    fs::permissions(
        write("old/ld",
              "#!/bin/sh\ncase $* in *--dependency-file*) exit 1;; esac\nexec /usr/bin/ld \"$@\"\n"),
        fs::perms::owner_all);
    environment["CC"] = "cc -Bold";
    write_scale("cpu", {{"v", sound_loop}});
    EXPECT_EQ(calibrate({"scale.toml", "--device", "cpu"}).at(0).at("outcome"), "ok");
}

TEST_F(OtherMachines, WithoutLocksReadingAndShardsWorkAndWritingSaysWhatToDo) {
    write_scale("cpu", {{"v", sound_loop}});
    calibrate({"scale.toml", "--device", "cpu"});
    const std::string before = read_file(database());
    const json shown = answer({"show", "scale"}).at("models").at(0).at("points");
    for (const int error : {ENOSYS, ENOLCK}) {
        take_locks_away(error);
        EXPECT_EQ(answer({"show", "scale"}).at("models").at(0).at("points"), shown);
        const Finished refused = perfcal({"calibrate", "scale.toml", "--force"});
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, AllOf(HasSubstr("without locks"), HasSubstr("--db /tmp/perfcal.db")));
    }
    calibrate({"scale.toml", "--device", "cpu", "--shard-dir", "shards"});
    EXPECT_EQ(read_file(database()), before);
    environment.erase("LD_PRELOAD");
    EXPECT_EQ(perfcal({"merge", "shards"}).status, 0);
    EXPECT_EQ(sql("SELECT count(*) FROM run"), Words{"2"});
}

TEST_F(OtherMachines, WithoutLocksAReaderLeavesAnotherNodesWriteAlone) {
    write_scale("cpu", {{"v", sound_loop}});
    calibrate({"scale.toml", "--device", "cpu"});
    {
        Connection writer(database(), Connection::Mode::open);
        writer.script("PRAGMA cache_size = 1; BEGIN; UPDATE run SET label = hex(zeroblob(1000000))");
        take_locks_away(ENOSYS);
        const Finished refused = perfcal({"show", "scale"});
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, HasSubstr("is being written"));
        writer.script("COMMIT");
    }
    EXPECT_EQ(sql("PRAGMA integrity_check"), Words{"ok"});
    EXPECT_EQ(sql("SELECT length(label) FROM run"), Words{"2000000"});
}

}  // namespace
}  // namespace perfcal::test
