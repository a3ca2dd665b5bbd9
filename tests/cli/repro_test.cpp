#include "core/text.h"
#include "tests/support/qualifying.h"

namespace perfcal::test {
namespace {

using Repro = Qualifying;

TEST_F(Repro, FindsTheSmallestSizeAndShowsTheFaultFromItsFolderAlone) {
    write_scale("cpu",
                {{"sound", sound_loop},
                 {"tiled", "#include <deep/limit.h>\n" + sound_loop + "if (len > LIMIT) y[LIMIT] = 9;"}});
    write("include/deep/limit.h", "#define LIMIT (TILE * 100 + 21)\n");
    write("scale.toml",
          read_file(folder / "scale.toml") + "options = ['-Iinclude']\ntunables = { TILE = [43, 8] }\n");
    qualify({"scale.toml", "--device", "cpu", "--label", "new", "--seed", "70"}, true);

    const json written = answer({"repro", "new", "scale", "--dir", "for vendor"});
    EXPECT_EQ(written.at("sizes"), json({{"n", 4322}}));
    EXPECT_THAT(read_file(folder / "for vendor/README.md"),
                AllOf(HasSubstr("y[4321] is 9, expected "), HasSubstr("seed 71"), HasSubstr("-DTILE=43"),
                      HasSubstr("os_kernel: Linux")));
    EXPECT_FALSE(exists(folder / "for vendor/src/sound.c"));
    EXPECT_THAT(answer({"repro", "--dir", "for vendor"}, 2).at("error"), HasSubstr("left untouched"));

    for (const char* original : {"include", "tiled.c", "reference.c", "scale.toml"})
        remove_all(folder / original);
    rename(folder / "for vendor", folder / "elsewhere");
    program = folder / "elsewhere/run.sh";
    const Finished shown = perfcal({});
    EXPECT_EQ(shown.status, 1) << shown.err;
    EXPECT_THAT(shown.out, HasSubstr(written.at("cause")));
}

TEST_F(Repro, SaysSoIfTheFaultIsGoneOrThereNeverWasOne) {
    EXPECT_THAT(answer({"repro"}, 2).at("error"), HasSubstr("no stored run has such a failure"));
    write_scale("cpu", {{"plain", sound_loop + if_broken("abort();")}}, "from = 64, to = 64");
    environment["BROKEN"] = "1";
    answer({"calibrate", "scale.toml", "--device", "cpu"}, 1);
    environment.erase("BROKEN");
    EXPECT_EQ(answer({"repro", "--budget", "1s"}, 3).at("reproduced"), false);
    EXPECT_THAT(read_file(folder / "repro-scale-plain-cpu/README.md"),
                AllOf(HasSubstr("SIGABRT"), HasSubstr("did not show again")));
}

TEST_F(Repro, PacksABuiltInAndACopy) {
    REQUIRE_BACKEND("opencl");
    environment["LD_PRELOAD"] = build_folder() / "lib" / "libfaulty_driver.so";
    environment["DRIVER_FAULT"] = "abort_compiling short_copy";
    qualify({"sgemm", "d2d", "--device", "opencl0", "--at", "bytes=5000"}, true);
    EXPECT_EQ(answer({"repro", "d2d", "--dir", "d2d"}).at("sizes").at("bytes"), 4096);
    answer({"repro", "sgemm", "--dir", "sgemm"});
    EXPECT_THAT(read_file(folder / "sgemm/output.txt"), HasSubstr("is_legal(node)"));
    EXPECT_TRUE(exists(folder / "sgemm/src/common/gpu.h"));
    for (const auto& [name, words] : {std::pair{"d2d", "offset 4095"}, {"sgemm", "is_legal(node)"}}) {
        program = folder / name / "run.sh";
        EXPECT_THAT(perfcal({}).out, HasSubstr(words));
    }
}

}  // namespace
}  // namespace perfcal::test
