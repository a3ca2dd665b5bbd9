#include <sstream>

#include "core/text.h"
#include "formats/starpu/bus_files.h"
#include "formats/starpu/footprint.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class Starpu : public Program {
public:
    Starpu() {
        environment.insert({{"STARPU_HOSTNAME", "node"},
                            {"STARPU_PERF_MODEL_DIR", folder / "models"},
                            {"OPENBLAS_NUM_THREADS", "1"}});
    }

    json exported(const std::string& mapping_text, int status = 0) const {
        return answer({"export", "starpu", "--app", write("app.toml", mapping_text), "--dir", "models"},
                      status);
    }

    Finished run(const fs::path& other, const Words& arguments = {}) {
        const fs::path own = std::exchange(program, other);
        Finished finished = perfcal(arguments);
        program = own;
        return finished;
    }

    /// Up to the end of the line.
    static std::vector<double> numbers_after(const std::string& text, const std::string& start) {
        const size_t first = text.find(start) + start.size();
        std::istringstream line(text.substr(first, text.find('\n', first) - first));
        return {std::istream_iterator<double>(line), {}};
    }

    const std::string mapping = R"(sizes = [{ name = "n", values = [1024, 100000, 500000] }]
        [[task]]
        symbol = "copy"
        codelet = "stream"
        sizes = { n = "n" }
        terms = ["n"]
        buffers = [{ type = "vector", shape = ["n"], element_bytes = 4 }])";
};

TEST_F(Starpu, FootprintsAreThoseThatStarpuComputes) {
    const auto footprint = [&](const std::string& keys) {
        const auto path = write("app.toml", "[[task]]\nsymbol = 's'\ncodelet = 'c'\n" + keys);
        return starpu::footprint_of(read_application(path).tasks.at(0), {});
    };
    EXPECT_EQ(footprint(""), 0);
    EXPECT_EQ(footprint("size_base = 1048576"), 0xf8186006);
    EXPECT_EQ(footprint("buffers = [{ type = 'void' }]"), 0xb4059432);
    EXPECT_EQ(footprint("buffers = [{ type = 'block', shape = [16, 32, 64], element_bytes = 4 }]"),
              0x80aa02dd);
    EXPECT_EQ(footprint("buffers = [{ type = 'matrix', shape = [128, 256], element_bytes = 4 },"
                        "{ type = 'vector', shape = [256], element_bytes = 4 }, { type = 'variable', "
                        "element_bytes = 8 }]"),
              0xa3097bf1);
}

TEST_F(Starpu, TimesFarBeyondTheMeasuredSizesAreCalledRough) {
    Machine::with_gpu().store(database());
    const auto warnings = [&](const std::string& text) {
        return perfcal({"export", "starpu", "--app", write("app.toml", text), "--dir", "models"}).err;
    };
    EXPECT_THAT(warnings(mapping), testing::Not(HasSubstr("rough")));
    EXPECT_THAT(warnings(replace_all(mapping, "500000", "2000000000")), HasSubstr("rough"));
}

TEST_F(Starpu, EntriesRegressionsAndTheBusHoldThePredictions) {
    Machine::with_gpu().store(database());
    EXPECT_EQ(exported(mapping).at("files").size(), 4);
    const std::string text = read_file(folder / "models/codelets/45/copy.node");
    const std::string on_gpu = text.substr(text.rfind("# one device"));
    EXPECT_THAT(on_gpu, HasSubstr("\n1\n1\n0\n1\n"));
    const auto near = [](double value) { return testing::DoubleNear(value, 0.02 * value + 1e-3); };
    const auto entry = numbers_after(on_gpu, "a3d3725e");
    EXPECT_THAT(entry,
                testing::ElementsAre(4096, 2048, near(10.1), testing::Gt(0), near(101), testing::Gt(0), 10));
    EXPECT_THAT(numbers_after(on_gpu, "+ c\n"), testing::ElementsAre(near(2.5e-5), near(1), near(10)));
    EXPECT_THAT(numbers_after(on_gpu, "coefficients\n"), testing::ElementsAre(2, near(10), near(1e-4)));
    const auto law = numbers_after(text, "greatest size\n");
    EXPECT_THAT(law.at(4) * std::pow(400'000, law[5]), near(1000));

    const auto bandwidth = starpu::parse_bus_matrix(read_file(folder / "models/bus/node.bandwidth"), 2);
    EXPECT_THAT(bandwidth, testing::ElementsAre(testing::ElementsAre(0, near(10'000)),
                                                testing::ElementsAre(near(5000), 0)));
}

TEST_F(Starpu, KeepsStarpusCountsAndOtherLinksAndBacksUpWhatItReplaces) {
    Machine::with_gpu().store(database());
    const std::string matrix = "# to 0\n0\t1\t2\tnan\n3\t0\t4\tnan\n5\t6\t0\tnan\n";
    write("models/bus/node.config", "# counts\n8 # CPUs\n1\n2\n0\n0\n0\n");
    for (const char* name : {"models/bus/node.latency", "models/bus/node.bandwidth", "elsewhere"})
        write(name, matrix);
    fs::create_directories(folder / "models/codelets/45");
    fs::create_symlink(folder / "elsewhere", folder / "models/codelets/45/copy.node");
    const json result = exported(mapping);
    EXPECT_EQ(result.at("files").size(), 3);
    EXPECT_EQ(read_file(folder / result.at("backup") / "bus/node.latency"), matrix);
    EXPECT_EQ(read_file(folder / "elsewhere"), matrix);
    EXPECT_THAT(starpu::parse_bus_matrix(read_file(folder / "models/bus/node.latency"), 3)[0],
                testing::ElementsAre(0, testing::DoubleNear(5, 0.1), 2));
    EXPECT_EQ(exported(mapping).at("backup"), nullptr);
}

TEST_F(Starpu, ABadMappingWritesNothingAndAMissingModelNamesItsCommand) {
    Machine::with_gpu().store(database());
    for (const char* symbol : {"../../escape", "/tmp/escape", "..", ""})
        EXPECT_THAT(exported(replaced(mapping, "copy", symbol), 2).at("error"), HasSubstr("app.toml:3"));
    EXPECT_THAT(exported(replaced(mapping, "{ n =", "{ m ="), 2).at("error"), HasSubstr("app.toml:2"));
    EXPECT_THAT(exported(replaced(mapping, "shape = [\"n\"]", "shape = [\"n - 2000\"]"), 2).at("error"),
                HasSubstr("1 or more"));
    EXPECT_THAT(exported(replaced(mapping, "stream", "straem"), 2).at("error"),
                HasSubstr("did you mean 'stream'"));
    EXPECT_THAT(exported(mapping + "\nvariants = { cpu = ['w'] }", 2).at("error"),
                HasSubstr("the variant 'w'"));
    answer({"export", "starpu", "--app", "cholesky", "--host", "../up"}, 2);
    EXPECT_FALSE(fs::exists(folder / "models"));
    EXPECT_EQ(exported(replaced(mapping, "stream", "triad"), 3).at("missing").at(0).at("command"),
              "perfcal calibrate triad");
}

TEST_F(Starpu, DebiansCholeskyFindsItselfCalibrated) {
    answer({"calibrate", "spotrf", "strsm", "ssyrk", "sgemm", "--device", "cpu", "--budget", "10s",
            "--target-error", "50%"});
    environment["STARPU_SCHED"] = "dmda";
    const Words tiles_of_96{"-size", "384", "-nblocks", "4"};
    ASSERT_THAT(run(STARPU_CHOLESKY, tiles_of_96).err, HasSubstr("not calibrated enough"));
    const json result = answer({"export", "starpu", "--app", "cholesky"});
    EXPECT_NE(result.at("backup"), nullptr);
    std::map<std::string, std::string> texts;
    for (const std::string file : result.at("files")) texts[file] = read_file(file);
    EXPECT_EQ(texts.size(), 7);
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
    EXPECT_EQ(files.size(), 4);
    EXPECT_EQ(read_file(folder / "models/bus/node.bandwidth"), bandwidth);
    EXPECT_EQ(sql("SELECT DISTINCT device FROM observation JOIN series ON series.id = series_id ORDER BY 1"),
              (Words{"cpu", "opencl0"}));
}

}  // namespace
}  // namespace perfcal::test
