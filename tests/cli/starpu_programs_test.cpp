#include "formats/starpu/bus_files.h"
#include "tests/support/starpu_export.h"

namespace perfcal::test {
namespace {

TEST_F(Starpu, DebiansCholeskyFindsItselfCalibrated) {
    answer({"calibrate", "spotrf", "strsm", "ssyrk", "sgemm", "--device", "cpu", "--budget", "10s",
            "--target-error", "50%"});
    environment["STARPU_SCHED"] = "dmda";
    const Words tiles_of_96{"-size", "384", "-nblocks", "4"};
    ASSERT_THAT(run(STARPU_CHOLESKY, tiles_of_96).err, HasSubstr("not calibrated enough"));
    ASSERT_EQ(run(STARPU_CHOLESKY, {"-size", "400", "-nblocks", "8"}).status, 0);  // no tile of the export's
    const json result = answer({"export", "starpu", "--app", "cholesky"});
    EXPECT_NE(result.at("backup"), nullptr);
    std::map<std::string, std::string> texts;
    for (const std::string file : result.at("files")) texts[file] = read_file(file);
    EXPECT_EQ(texts.size(), 7);
    EXPECT_THAT(texts, testing::Contains(testing::Pair(HasSubstr("chol_model_22"), HasSubstr("e058c0c3"))));
    for (const Words& arguments : {tiles_of_96, Words{"-size", "672", "-nblocks", "3"}}) {
        const Finished finished = run(STARPU_CHOLESKY, arguments);
        EXPECT_EQ(finished.status, 0);
        EXPECT_THAT(finished.err, testing::Not(HasSubstr("calibrat")));
    }
    for (const auto& [file, text] : texts) EXPECT_EQ(read_file(file), text) << file;
}

TEST_F(Starpu, TheExamplesRun) {
    REQUIRE_BACKEND("opencl");
    const auto example = [&](const std::string& name) {
        return run(build_folder() / "bin" / ("example-" + name));
    };
    EXPECT_THAT(example("fortran").err, HasSubstr("run `perfcal calibrate`"));
    answer({"calibrate", "triad", "--device", "cpu,opencl0", "--budget", "20s", "--target-error", "50%"});
    const double time_us =
        answer({"predict", "triad", "n=1e6", "--device", "cpu"}).at("predictions").at(0).at("time_us");
    for (const char* name : {"c", "fortran"})
        EXPECT_THAT(example(name).out, AllOf(HasSubstr(fmt::format("one core: {:.1f} us", time_us)),
                                             HasSubstr("task 4: worker")));
    EXPECT_THAT(example("cpp").out, HasSubstr("corrected: "));

    environment.insert({{"STARPU_OPENCL_ON_CPUS", "1"}, {"STARPU_NCPU", "1"}, {"STARPU_NOPENCL", "1"}});
    const json files = exported(replaced(mapping, "stream", "triad")).at("files");
    const std::string bandwidth = read_file(folder / "models/bus/node.bandwidth");
    const Finished finished = run(build_folder() / "bin" / "example-starpu", {"--feedback"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.out, AllOf(testing::ContainsRegex("[1-9][0-9]* tasks on CPU"),
                                    testing::ContainsRegex("[1-9][0-9]* tasks on OpenCL")));
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("not calibrated")));
    // StarPU writes these two whenever it has measured the bus for want of a file.
    EXPECT_EQ(read_file(folder / "models/bus/node.affinity"), "# GPU\tNUMA0\t\n0\t0\t\n");
    EXPECT_EQ(read_file(folder / "models/bus/node.platform.xml"), starpu::bus_platform_text);
    EXPECT_EQ(files.size(), 7);
    EXPECT_EQ(read_file(folder / "models/bus/node.bandwidth"), bandwidth);
    EXPECT_EQ(sql("SELECT DISTINCT device FROM observation JOIN series ON series.id = series_id ORDER BY 1"),
              (Words{"cpu", "opencl0"}));
}

}  // namespace
}  // namespace perfcal::test
