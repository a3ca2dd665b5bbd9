// A model belongs to all that went into its code, and to the environment that chose its libraries.

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Identity : public ProgramTest {
public:
    /// `scale`, with one variant whose source starts with `preamble`.
    void write_variant(const std::string& preamble, const std::string& body, const std::string& options,
                       const std::string& backend = "cpu") const {
        write_scale(backend, {{"v", body}}, "from = 1000, to = 1100");
        const std::string source = backend == "cpu" ? "v.c" : backend == "cuda" ? "v.cu" : "v.cl";
        write(source, preamble + "\n" + read_file(folder / source));
        write("scale.toml", fmt::format("{}options = [{}]\n", read_file(folder / "scale.toml"), options));
    }

    json calibrate(int status = 0, const std::string& device = "cpu",
                   const std::string& manifest = "scale.toml") const {
        return answer({"calibrate", manifest, "--device", device, "--target-error", "50%"}, status)
            .at("results")
            .at(0);
    }

    json served(const std::string& word = "scale") const {
        return answer({"predict", word, "n=1050"}).at("predictions").at(0);
    }

    void shell(const std::string& command) const {
        ASSERT_EQ(std::system(fmt::format("cd {} && {}", shell_word(folder.string()), command).c_str()), 0)
            << command;
    }

    /// A library whose function waits so many microseconds.
    void build_waiting_library(const std::string& where, int wait_us) const {
        write(where + "/work.c",
              fmt::format("#include <unistd.h>\nvoid work(void) {{ usleep({}); }}", wait_us));
        shell(fmt::format("cc -shared -fPIC {0}/work.c -o {0}/libwork.so", where));
    }

    void expect_header_edit_noticed(const std::string& device) const {
        write("my headers/factor.h", "#define FACTOR 1\n");
        EXPECT_EQ(calibrate(0, device).at("outcome"), "ok");
        EXPECT_EQ(served().at("stale"), false);
        write("my headers/factor.h", "#define FACTOR 2\n");
        EXPECT_EQ(served().at("stale"), true);
        EXPECT_EQ(calibrate(1, device).at("outcome"), "wrong_result");
        EXPECT_EQ(perfcal({"predict", "scale", "n=1050"}).status, 3);
        write("my headers/factor.h", "#define FACTOR 1\n");
        EXPECT_EQ(served().at("stale"), false);
    }

    void expect_device_header_edit_noticed(const std::string& backend) const {
        write("forced.h", "#define NAME(x) #x\n");
        write_variant("#include NAME(factor.h)", "if (i < len) y[i] = FACTOR * ONE * a * x[i];",
                      "'-isystem', 'my headers', '-include forced.h', '-D', 'ONE=1'", backend);
        expect_header_edit_noticed(backend + "0");
    }

    const std::string by_factor = "a *= FACTOR;" + sound_loop;
};

TEST_F(Identity, AnEditToAHeaderIsNoticedHoweverItWasFound) {
    for (const char* options :
         {"'-I', 'my headers'", "'-O2 -isystem my headers'", "'--include-directory=my headers'", ""}) {
        SCOPED_TRACE(options);
        std::filesystem::remove(database());
        if (*options == '\0') environment["CPATH"] = folder / "my headers";
        write_variant("#include <factor.h>", by_factor, options);
        expect_header_edit_noticed("cpu");
    }
}

TEST_F(Identity, AnEditToAHeaderThatAMacroNamesIsNoticedOnOpenCl) {
    expect_device_header_edit_noticed("opencl");
}

TEST_F(Identity, AnEditToAHeaderThatAMacroNamesIsNoticedOnCuda) {
    REQUIRE_BACKEND("cuda");
    expect_device_header_edit_noticed("cuda");
}

TEST_F(Identity, SoIsAHeaderThatIsForcedHiddenOrBehindAnotherLink) {
    write("v1/factor.h", "#define FACTOR ONE\n");
    write("v2/factor.h", "#define FACTOR 2\n");
    write("one.h", "#define ONE 1\n");
    shell("ln -s v1 current");
    write_variant("#include <factor.h>", by_factor, "'-Ifirst -Icurrent -include one.h'");
    EXPECT_EQ(calibrate().at("outcome"), "ok");
    for (const auto& [change, undoing] :
         {std::pair{"ln -sfn v2 current", "ln -sfn v1 current"}, {"cp -r v2 first", "rm -r first"}}) {
        shell(change);
        EXPECT_EQ(served().at("stale"), true) << change;
        shell(undoing);
        EXPECT_EQ(served().at("stale"), false) << change;
    }
}

TEST_F(Identity, TheCompilerCountsAndNotHowItIsNamed) {
    write_variant("", sound_loop, "");
    calibrate();
    environment.insert({{"CC", "cc"}, {"CXX", "another"}});
    EXPECT_EQ(served().at("stale"), false);
    std::filesystem::permissions(write("bin/cc", ""), std::filesystem::perms::owner_all);
    environment["PATH"] = folder / "bin";
    EXPECT_EQ(served().at("stale"), true);
}

TEST_F(Identity, AStaticLibraryIsPartOfTheCode) {
    const auto build = [&](int factor) {
        write("lib/factor.c", fmt::format("int factor(void) {{ return {}; }}", factor));
        shell("cd lib && cc -c -fPIC factor.c && ar rcs libfactor.a factor.o");
    };
    write_variant("int factor(void);", "a *= factor();" + sound_loop, "'-L', 'lib', '-l', 'factor'");
    build(1);
    calibrate();
    shell("mkdir copy && cp -r *.c scale.toml lib copy");
    EXPECT_EQ(served("copy/scale.toml").at("stale"), false);
    shell("echo >> copy/lib/libfactor.a");
    EXPECT_EQ(perfcal({"predict", "copy/scale.toml", "n=1050"}).status, 3);
    build(2);
    EXPECT_EQ(served().at("stale"), true);
    EXPECT_EQ(calibrate(1).at("outcome"), "wrong_result");
}

TEST_F(Identity, TheLibraryThatWouldBeLoadedChoosesTheModel) {
    build_waiting_library("quick", 1);
    build_waiting_library("slow", 30'000);
    write_variant("void work(void);", "work();" + sound_loop, "'-Lquick', '-lwork'");
    calibrate();
    environment["LD_LIBRARY_PATH"] = folder / "quick:/nowhere";
    EXPECT_EQ(served().at("stale"), false) << "another way to the same file";
    environment["LD_LIBRARY_PATH"] = folder / "slow";
    EXPECT_EQ(served().at("stale"), true);
    calibrate();
    EXPECT_GE(served().at("time_us"), 30'000);
    environment.erase("LD_LIBRARY_PATH");
    EXPECT_LT(served().at("time_us"), 30'000);
    EXPECT_EQ(served().at("stale"), false);
}

TEST_F(Identity, SoDoTheVariablesThatItsLibrariesRead) {
    build_waiting_library("quick", 1);
    write_variant("void work(void);", "work();" + sound_loop, "'-Lquick', '-lwork'");
    environment.insert({{"WORK_TOKEN", "not to be stored"}, {"WORK_ROOT", "/opt/work"}});
    calibrate();
    EXPECT_EQ(sql("SELECT count(*) FROM build WHERE environment LIKE '%WORK%'"), Words{"0"});
    environment.insert({{"OMP_NUM_THREADS", "7"}, {"POCL_DEVICES", "basic"}});
    EXPECT_EQ(served().at("stale"), false);
    environment["WORK_MODE"] = "careful";
    EXPECT_THAT(perfcal({"predict", "scale", "n=1050"}).err, HasSubstr("WORK_MODE was '', and is 'careful'"));
    EXPECT_EQ(calibrate().at("status"), "measured");
    EXPECT_EQ(served().at("stale"), false);
    environment.erase("WORK_MODE");
    EXPECT_EQ(served().at("stale"), false);
}

TEST_F(Identity, AnotherListOfOpenClDriversMakesTheirModelsStale) {
    write_variant("", "if (i < len) y[i] = a * x[i];", "", "opencl");
    calibrate(0, "opencl0");
    environment["OCL_ICD_VENDORS"] = write("vendors/other.icd", "libother.so\n").parent_path();
    EXPECT_EQ(served().at("stale"), true);
}

TEST_F(Identity, APathMeansThatManifest) {
    write_variant("", sound_loop, "");
    shell("for copy in first second unmeasured moved; do mkdir $copy && cp *.c scale.toml $copy; done");
    write("second/v.c", replaced(read_file(folder / "v.c"), sound_loop, "usleep(30000);" + sound_loop));
    write("unmeasured/v.c", read_file(folder / "v.c") + "// edited\n");
    calibrate(0, "cpu", "first/scale.toml");
    calibrate(0, "cpu", "second/scale.toml");
    EXPECT_LT(served("first/scale.toml").at("time_us"), 30'000);
    EXPECT_LT(served("moved/scale.toml").at("time_us"), 30'000);
    EXPECT_GE(served("second/scale.toml").at("time_us"), 30'000);
    EXPECT_EQ(perfcal({"predict", "unmeasured/scale.toml", "n=1050"}).status, 3);
}

}  // namespace
}  // namespace perfcal::test
