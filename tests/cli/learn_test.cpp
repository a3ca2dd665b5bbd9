#include <csignal>

#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Learn : public ProgramTest {
public:
    Learn() {
        environment.insert({{"STARPU_HOSTNAME", "node"},
                            {"STARPU_PERF_MODEL_DIR", folder / "models"},
                            {"STARPU_SCHED", "dmdas"},
                            {"STARPU_NCPU", "1"},
                            {"OPENBLAS_NUM_THREADS", "1"}});
    }

    /// The words are separated by spaces. TASKS is tests/support/starpu_tasks.c, and EXAMPLES/ Debian's.
    static Words words_of(const std::string& text) {
        Words words = split(text);
        for (auto& word : words) {
            word = replace_all(word, "TASKS", (build_folder() / "bin/starpu-tasks").string());
            word =
                replace_all(word, "EXAMPLES", std::filesystem::path(STARPU_CHOLESKY).parent_path().string());
        }
        return words;
    }

    json learnt(const std::string& text, int status = 0) const {
        const Finished finished = perfcal(words_of("learn starpu --json --dir models " + text));
        EXPECT_EQ(finished.status, status) << finished.out << finished.err;
        json output = json::parse(finished.out);
        EXPECT_EQ(output_faults({"learn", "starpu"}, output), "");
        return output;
    }

    /// Whether StarPU finds the models lacking.
    bool calibrates(const std::string& text) {
        const Words words = words_of(text);
        const std::filesystem::path own = std::exchange(program, words[0]);
        const Finished finished = perfcal({words.begin() + 1, words.end()});
        program = own;
        EXPECT_EQ(finished.status, 0) << finished.err;
        return finished.err.find("not calibrated enough") != std::string::npos;
    }

    static std::string buffers_of(const json& result, const std::string& symbol) {
        Words all;
        const json found = row(result.at("symbols"), "symbol", symbol);
        for (const auto& codelet : found.at("codelets")) all.push_back(codelet.at("buffers"));
        return join(all, "; ");
    }

    double time_us(const std::string& text) const {
        return answer(words_of("predict " + text)).at("predictions").at(0).at("time_us");
    }

    std::map<std::string, std::string> files_under(const std::string& name) const {
        std::map<std::string, std::string> texts;
        for (const auto& file : std::filesystem::recursive_directory_iterator(folder / name)) {
            if (file.is_regular_file())
                texts[file.path().lexically_relative(folder / name)] = read_file(file);
        }
        return texts;
    }

    /// As StarPU writes them, for one core: footprint, bytes, time and samples.
    void write_history(const std::string& name,
                       const std::vector<std::tuple<const char*, int, double, int>>& entries) const {
        std::string text =
            fmt::format("45\n1\n1\n0\n0\n1\n1\n{}\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n", entries.size());
        for (const auto& [footprint, bytes, us, samples] : entries)
            text += fmt::format("{} {} 0 {:e} 0 {:e} {:e} {}\n", footprint, bytes, us, samples * us,
                                samples * us * us, samples);
        write("models/codelets/45/" + name, text);
    }

    /// Tiles of 128, 320 and 960, at 1 ns for each tile^3.
    void write_cholesky_history() const {
        write_history("chol_model_11.node", {{"3e921964", 65536, 2097, 10},
                                             {"cea37d6d", 409600, 32768, 4},
                                             {"617e5fe6", 3686400, 884736, 12}});
        write_history("chol_model_21.node",
                      {{"353646dc", 131072, 2097, 10}, {"ff82dda0", 7372800, 884736, 10}});
        write_history("chol_model_22.node",
                      {{"b50b6605", 196608, 2097, 10}, {"24c84a50", 11059200, 884736, 10}});
    }
};

TEST_F(Learn, DebiansExamplesFindThemselvesCalibratedAtSizesThatNeverRan) {
    for (const std::string command :
         {"cholesky_implicit -size {4*t} -nblocks 4", "lu_example_double -size {4*t} -nblocks 4 -piv",
          "cg -n {4*t} -nblocks 4 -maxiter 5", "sgemm -size {4*t} -nblocks 4"}) {
        const json result = learnt("--size t=64:96:2 --budget 100s -- EXAMPLES/" + command);
        int unseen = 66;
        while (std::ranges::count(result.at("runs"), json{{"t", unseen}}) != 0) unseen += 2;
        ASSERT_LT(unseen, 96);
        EXPECT_FALSE(calibrates("EXAMPLES/" + replace_all(command, "{4*t}", std::to_string(4 * unseen))))
            << command;
    }
    EXPECT_TRUE(calibrates("EXAMPLES/cholesky_implicit -size 800 -nblocks 4"));
    // StarPU 1.3 has no symbol for syrk.
    EXPECT_EQ(answer({"plan", "--app", "cholesky", "n=640", "tile=80"}).at("learnt"), true);
}

TEST_F(Learn, FindsShapesImplementationsAndTimesWithoutTheWarmUp) {
    const std::string symbols = " mixed second halves law based once k.v2 triad matrix_power";
    const json result = learnt("--size n=64:256:16 --budget 100s -- TASKS {n} 1" + symbols);
    EXPECT_EQ(buffers_of(result, "mixed"), "matrix(n, 2*n), vector(3*n), block(n, 10, 3), variable(24)");
    EXPECT_EQ(buffers_of(result, "halves"), "vector(n); vector(n/2)");
    EXPECT_EQ(buffers_of(result, "based"), "size_base(3*n*n/2)");
    EXPECT_EQ(row(result.at("symbols"), "symbol", "mixed").at("entries"), 2 * 13);
    EXPECT_EQ(row(result.at("symbols"), "symbol", "triad").at("codelets").at(0).at("codelet"), "triad-2");
    // They spin by the clock, so a busy machine hardly shows.
    EXPECT_NEAR(time_us("mixed n=208 --variant impl0"), 1832, 900);
    EXPECT_NEAR(time_us("mixed n=208 --variant impl1"), 408, 200);

    const auto written = files_under("models/codelets");
    EXPECT_FALSE(calibrates("TASKS 240 1" + symbols));
    EXPECT_EQ(files_under("models/codelets"), written);
    answer({"export", "starpu", "--app", result.at("mapping"), "--dir", "again"});
    EXPECT_EQ(files_under("again/codelets"), written);
}

TEST_F(Learn, TakesSeveralSizes) {
    const json result =
        learnt("--size rows=100:180:20 --size width=32,48 --budget 100s -- TASKS {rows} {width} product");
    EXPECT_EQ(buffers_of(result, "product"), "matrix(rows, width), matrix(width, width)");
    EXPECT_FALSE(calibrates("TASKS 160 48 product"));
    answer({"export", "starpu", "--app", result.at("mapping"), "--dir", "again"});
    EXPECT_EQ(files_under("again/codelets"), files_under("models/codelets"));
}

TEST_F(Learn, FindsTheImplementationsOfASymbolThatOnlyLargeSizesHave) {
    const json result = learnt("--size n=64:512:64 --budget 100s -- TASKS {n} 1 plain late");
    EXPECT_EQ(row(result.at("symbols"), "symbol", "late").at("entries"), 2 * 8);
    EXPECT_FALSE(calibrates("TASKS 448 1 plain late"));
}

TEST_F(Learn, TimesEveryDeviceAndKeepsHugeTasksOffTheCore) {
    REQUIRE_BACKEND("opencl");
    environment.insert(
        {{"STARPU_OPENCL_ON_CPUS", "1"}, {"STARPU_NOPENCL", "2"}, {"POCL_DEVICES", "basic pthread"}});
    // One run of the largest on the core would take over two hours.
    const json result =
        learnt("--size n=64,96,128,256,512,1024,2048,4096 --budget 100s -- TASKS {n} 1 cubic");
    EXPECT_EQ(result.at("symbols").at(0).at("devices"), json({"cpu", "opencl0", "opencl1"}));
    for (const std::string device : {"opencl0", "opencl1"})
        EXPECT_EQ(
            answer({"predict", "cubic", "n=4096", "--device", device}).at("predictions").at(0).at("basis"),
            "measured");
    EXPECT_GT(time_us("cubic n=4096 --device cpu"), 5e7);
    // Its first two tasks take 30 ms each, on whichever device.
    write("task.json", R"([{"codelet": "cubic", "sizes": {"n": 1024}}])");
    for (const std::string device : {"opencl0", "opencl1"}) {
        const json plan = answer({"plan", "task.json", "--device", device});
        EXPECT_NEAR(plan.at("warm_up_us"), 70'000, 20'000);
        EXPECT_NEAR(plan.at("makespan_us"), plan.at("warm_up_us").get<double>() + 1224, 600);
    }
    const std::string bandwidth = read_file(folder / "models/bus/node.bandwidth");
    EXPECT_FALSE(calibrates("TASKS 2048 1 cubic"));
    EXPECT_EQ(read_file(folder / "models/bus/node.bandwidth"), bandwidth);
}

TEST_F(Learn, NamesWhatItCannotCoverAndWritesTheRest) {
    const json result = learnt("--size n=64:160:32 --budget 100s -- TASKS {n} 1 callback plain", 3);
    EXPECT_THAT(row(result.at("uncovered"), "symbol", "callback").at("reason"),
                HasSubstr("footprint callback"));
    EXPECT_FALSE(calibrates("TASKS 128 1 plain"));
    EXPECT_FALSE(std::filesystem::exists(folder / "models/codelets/45/callback.node"));
}

TEST_F(Learn, ABadProgramIsNamedAndChangesNothing) {
    write_cholesky_history();
    const auto before = files_under("models");
    const auto error = [&](const std::string& command) -> std::string {
        return learnt("--size n=64:256:32 --budget 100s -- " + command, 2).at("error");
    };
    EXPECT_THAT(error("TASKS {n} 1 plain abort"), AllOf(HasSubstr("SIGABRT"), HasSubstr("too large for me")));
    EXPECT_THAT(error("TASKS {n} 1 plain hang"), AllOf(HasSubstr("hangs"), HasSubstr("too large for me")));
    EXPECT_THAT(error("TASKS 64 {n} plain"), HasSubstr("ignores the size"));
    EXPECT_THAT(error("TASKS 64 1 plain"), HasSubstr("ignores the size n"));
    EXPECT_THAT(error("echo {n} {2*n}x {\"n\":1} $HOME >file"),
                AllOf(HasSubstr("wrote no model"), HasSubstr("\n  64 128x {\"n\":1} $HOME >file")));
    EXPECT_THAT(error("./missing {n}"), HasSubstr("cannot run ./missing"));
    EXPECT_THAT(error("TASKS {n*tile}"), HasSubstr("{n*tile} in the command"));
    EXPECT_THAT(learnt("--size n=64:256:32 --budget 1s -- sleep {n}", 2).at("error"), HasSubstr("hangs"));
    for (const std::string size :
         {"n", "n=", "n=9:1", "n=0:8", "n=1::2", "n=1:2:3:4", "1=2:3", "n=1:1e9", "n=1:2 --size N=1:2"})
        EXPECT_THAT(learnt("--size " + size + " -- TASKS {n} 1 plain", 2).at("error"), HasSubstr("--size "))
            << size;
    EXPECT_EQ(files_under("models"), before);
    EXPECT_FALSE(std::filesystem::exists(database()));
}

TEST_F(Learn, AnInterruptionLeavesTheFolderAlone) {
    write("slow", "echo >>started; exec sleep 100");
    const pid_t process =
        start({"learn", "starpu", "--size", "n=1:9", "--dir", "models", "--", "sh", "slow", "{n}"});
    ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / "started"); }));
    kill(process, SIGINT);
    EXPECT_EQ(finish(process).status, 3);
    EXPECT_FALSE(std::filesystem::exists(folder / "models"));
}

TEST_F(Learn, ExtendsAFolderThatStarpuHasFilledAndKeepsItsEntries) {
    write_cholesky_history();
    write_history("chol_model_11.other", {{"3e921964", 65536, 1, 10}});
    const json result = learnt("--size tile=64:512:32");
    EXPECT_EQ(buffers_of(result, "chol_model_22"), "3 x matrix(tile, tile)");
    EXPECT_EQ(result.at("symbols").size(), 3);
    EXPECT_NEAR(time_us("chol_model_22 tile=400"), 64000, 3000);
    EXPECT_THAT(read_file(folder / "models/codelets/45/chol_model_11.node"),
                HasSubstr("3e921964 65536 0 2.097000e+03"));
    EXPECT_FALSE(calibrates("EXAMPLES/cholesky_implicit -size 768 -nblocks 4"));
    EXPECT_THAT(learnt("--size tile=64:512:32 --host absent", 2).at("error"), HasSubstr("give --host"));
}

TEST_F(Learn, APlanNeverMixesLearntTimesWithOthers) {
    write_history("s.node", {{"3e921964", 65536, 2097, 10}, {"617e5fe6", 3686400, 884736, 10}});
    learnt("--size tile=64:512:32");
    answer({"import", write("other.csv", "n,time_us\n100,1\n1000,1\n"), "--codelet", "other", "--device",
            "cpu"});
    // Only an even side of bytes has as many bytes as some side of floats.
    write("app.toml", R"(sizes = [{ name = "tile", values = [256, 257, 512] }]
        [[task]]
        symbol = "s"
        codelet = "other"
        sizes = { n = "tile" }
        buffers = [{ type = "matrix", shape = ["tile", "tile"], element_bytes = 1, at = ["step"] }])");
    const json plan = answer({"plan", "--app", "app.toml", "n=512", "tile=256,257"});
    EXPECT_EQ(plan.at("learnt"), true);
    EXPECT_EQ(plan.at("tiles").size(), 1);
    EXPECT_GT(plan.at("makespan_us"), 2000);
    EXPECT_EQ(answer({"plan", "--app", "app.toml", "n=512", "tile=257"}).at("learnt"), false);
}

TEST_F(Learn, AFolderGetsItsOwnTimesWhateverWasLearntBefore) {
    for (const double factor : {1, 6, 1}) {
        write_history("s.node",
                      {{"3e921964", 65536, factor * 2097, 10}, {"617e5fe6", 3686400, factor * 884736, 10}});
        learnt("--size tile=64:512:32");
        EXPECT_NEAR(time_us("s tile=400"), factor * 64000, factor * 3000);
    }
    write_history("s.other", {{"3e921964", 65536, 1, 10}, {"617e5fe6", 3686400, 9, 10}});
    EXPECT_EQ(
        learnt("--size tile=64:512:32 --host other").at("symbols").at(0).at("codelets").at(0).at("codelet"),
        "s-2");
}

TEST_F(Learn, ItsPredictionsNeverComeBackAsMeasurements) {
    write_cholesky_history();
    learnt("--size tile=64:512:32");
    const auto cells = [&] { return sql("SELECT count(*) FROM cell").at(0); };
    ASSERT_EQ(cells(), "7");
    // StarPU adds to the entries of 96, and writes all in its own way.
    environment.insert({{"STARPU_CALIBRATE", "1"}, {"STARPU_HISTORY_MAX_ERROR", "1000000"}});
    calibrates("EXAMPLES/cholesky_implicit -size 384 -nblocks 4");
    ASSERT_THAT(read_file(folder / "models/codelets/45/chol_model_22.node"),
                testing::Not(HasSubstr("perfcal")));
    learnt("--size tile=64:512:32");
    EXPECT_EQ(cells(), "7");
    EXPECT_EQ(answer({"import", "models", "--db", "other.db"}).at("imported"), 6);

    // A file that StarPU has started afresh is its own again.
    environment["STARPU_CALIBRATE"] = "2";
    calibrates("EXAMPLES/cholesky_implicit -size 384 -nblocks 4");
    EXPECT_THAT(learnt("--size tile=64:512:32", 3).at("uncovered").at(0).at("reason"),
                HasSubstr("one size only"));
}

TEST_F(Learn, AnExportHoldsNoMeasurements) {
    Machine::with_gpu().store(database());
    write("app.toml", R"(sizes = [{ name = "n", values = [1000, 2000, 4000] }]
        task = [{ symbol = "copy", codelet = "stream", sizes = { n = "n" }, buffers = [{ type = "vector", shape = ["n"], element_bytes = 4 }] }])");
    answer({"export", "starpu", "--app", "app.toml"});
    std::filesystem::remove_all(folder / "models/perfcal");  // as the first release left it
    EXPECT_THAT(learnt("--size n=1000:4000:1000", 3).at("uncovered").at(0).at("reason"),
                HasSubstr("only perfcal's predictions"));
}

}  // namespace
}  // namespace perfcal::test
