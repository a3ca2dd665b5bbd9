#include "core/backend.h"
#include "core/text.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class Scheduling : public ProgramTest {
public:
    Scheduling() { Machine::with_gpu().store(database()); }

    json planned(const std::string& graph, Words flags = {}, int status = 0) const {
        flags.insert(flags.begin(), {"plan", write("graph.json", graph)});
        return answer(flags, status);
    }

    std::string refusal(const std::string& graph) const { return planned(graph, {}, 2).at("error"); }

    const std::string chain = R"({"data": {"x": 400000, "y": "800000"}, "tasks": [
        {"name": "a", "codelet": "stream", "sizes": {"n": 100000}, "reads": ["x"], "writes": ["y"]},
        {"name": "b\"", "codelet": "stream", "sizes": {"n": 1e5}, "reads": ["x", "y"], "writes": "y"}]})";
};

TEST_F(Scheduling, PlaceExplainsItselfAndFindsTheCrossover) {
    const json placed = answer({"place", "stream", "n=100000"});
    EXPECT_EQ(placed.at("device"), "cuda0");
    EXPECT_NEAR(placed.at("candidates").at(0).at("transfer_us"), 210, 2);
    ASSERT_EQ(placed.at("ranges").size(), 2);
    // n/100 = 20 + n/10000 + 4n/10000 + 8n/5000
    EXPECT_NEAR(placed.at("ranges").at(1).at("from_sizes").at("n"), 2532, 150);
    EXPECT_THAT(perfcal({"place", "stream", "n=2000"}).out,
                HasSubstr("cuda0 computes faster, but loses more to its copies"));
    EXPECT_EQ(answer({"place", "stream", "n=100000", "--queue", "cuda0=2ms"}).at("device"), "cpu");
    const json resident = answer({"place", "stream", "n=1000", "--data-on", "cuda0", "--results-stay"});
    EXPECT_EQ(resident.at("device"), "cuda0");
    EXPECT_EQ(resident.at("candidates").at(0).at("transfer_us"), 0);
    EXPECT_THAT(answer({"place", "stream", "n=1", "--data-on", "cuda9"}, 2).at("error"), HasSubstr("cuda9"));
}

TEST_F(Scheduling, PlanKeepsDataOnTheDeviceAndWritesATrace) {
    const json plan = planned(chain, {"--trace", "trace.json"});
    EXPECT_NEAR(plan.at("makespan_us"), 45 + 20 + 20 + 165, 2);
    EXPECT_EQ(row(plan.at("devices"), "device", "cuda0").at("share"), 1);
    const json events = json::parse(read_file(folder / "trace.json")).at("traceEvents");
    EXPECT_NEAR(row(events, "name", "b\"").at("ts"), 65, 1);
    EXPECT_EQ(std::ranges::count(events, "X", [](const json& event) { return event.at("ph"); }), 4);
    EXPECT_NEAR(planned(chain, {"--device", "cpu"}).at("makespan_us"), 2000, 5);
    planned(chain, {"--trace", "graph.json"}, 2);
}

TEST_F(Scheduling, TasksThatNameNoDataHaveTheirCodeletsBuffers) {
    const std::string task = R"({"Codelet": "stream", "Sizes": {"N": 100000}})";
    EXPECT_NEAR(planned("[" + task + "]").at("makespan_us"), 230, 2);
    const std::string four = fmt::format("\xEF\xBB\xBF[{0},\r\n{0},{0},{0}]", task);
    EXPECT_NEAR(planned(four, {"--device", "cpu"}).at("makespan_us"), 2000, 5);
    EXPECT_NEAR(planned(four, {"--device", "cpu", "--cores", "4", "--overhead", "100us"}).at("makespan_us"),
                1100, 5);
}

TEST_F(Scheduling, ListsOnlyDevicesThatMayGetATaskAndCountsOneCardOnce) {
    Machine more;
    more.add("cpu-all", 0, 1e-3);
    for (const char* id : {"cuda1", "opencl0"}) {
        DeviceIdentity& device = more.add(id, 0, 1e-3).device;
        device.backend = backend_of_id(id);
        device.resource = "pci:0000:07:00.0";
    }
    more.store(database());
    const std::string task = R"({"codelet": "stream", "sizes": {"n": 100000}, "reads": []})";
    const std::string two = fmt::format("[{0}, {0}]", task);
    EXPECT_THAT(planned(two).at("devices").dump(), testing::Not(HasSubstr("cpu-all")));
    EXPECT_EQ(planned(two, {"--device", "cpu-all"}).at("devices").at(0).at("tasks"), 2);
    EXPECT_NEAR(planned(two, {"--device", "cuda1,opencl0"}).at("makespan_us"), 200, 2);
}

TEST_F(Scheduling, ABadGraphNamesTheLineAndTheTask) {
    const auto with = [&](const std::string& from, const std::string& to) {
        return refusal(replaced(chain, from, to));
    };
    EXPECT_THAT(with(R"("a",)", R"("a", "after": "b\"",)"),
                HasSubstr("graph.json:2: task 'a' is in a cycle"));
    EXPECT_THAT(with(R"("a",)", R"("a", "after": ["c"],)"), HasSubstr(":2: task 'a' is after 'c'"));
    EXPECT_THAT(with("stream", "straem"),
                AllOf(HasSubstr(":2: task 'a'"), HasSubstr("did you mean 'stream'")));
    EXPECT_THAT(with(R"("n": 100000)", R"("m": 5)"), HasSubstr("task 'a': stream on cpu has the sizes [n]"));
    EXPECT_THAT(with("1e5", "-1"), HasSubstr(":3: task 'b"));
    EXPECT_THAT(with("reads", "raeds"), HasSubstr("did you mean 'reads'"));
    EXPECT_THAT(with(R"("b\"")", R"("a")"), HasSubstr("the one on line 2"));
    EXPECT_THAT(with(R"(["y"])", R"(["z"])"), HasSubstr("uses 'z'"));
    EXPECT_THAT(with("]},", "]}"), HasSubstr("line 3"));
    EXPECT_THAT(refusal("[1]"), HasSubstr("looks like"));
    EXPECT_THAT(refusal(std::string(100, '[')), HasSubstr("nested"));
}

TEST_F(Scheduling, TooManyTasksAreRefused) {
    std::string graph = "[";
    for (int task = 0; task <= 10'000'000; ++task) graph += "{},";
    EXPECT_THAT(refusal(graph), HasSubstr("more than 10 million tasks"));
    EXPECT_THAT(answer({"plan", "--app", "cholesky", "n=1e6", "tile=32"}, 2).at("error"),
                HasSubstr("larger tile"));
}

TEST_F(Scheduling, EmptyLoopsDoNotRunForEver) {
    write("idle.toml", R"(sizes = [{ name = "tile", values = [1000] }]
        [[task]]
        symbol = "s"
        codelet = "stream"
        sizes = { n = "tile" }
        buffers = [{ type = "vector", shape = ["tile"], element_bytes = 4, at = ["i"] }]
        loops = [{ name = "i", from = 0, to = 9000000 }, { name = "j", from = 0, to = 9000000 },
                 { name = "k", from = 1, to = 0 }, { name = "l", from = 0, to = 1 }])");
    EXPECT_THAT(answer({"plan", "--app", "idle.toml", "n=1000"}, 2).at("error"), HasSubstr("larger tile"));
}

TEST_F(Scheduling, AMappingsWarmUpCountsOnlyIfThatBackEndGetsTasks) {
    const auto plan_with = [&](const std::string& warm_up, int status = 0) {
        write("app.toml", "warm_up = " + warm_up + R"(
            sizes = [{ name = "tile", values = [100000] }]
            [[task]]
            symbol = "s"
            codelet = "stream"
            sizes = { n = "tile" }
            buffers = [{ type = "vector", shape = ["tile"], element_bytes = 4, at = [0] }])");
        return answer({"plan", "--app", "app.toml", "n=100000", "--device", "cuda0"}, status);
    };
    EXPECT_NEAR(plan_with(R"({ cuda = "150ms" })").at("makespan_us"),
                plan_with(R"({ opencl = "1s" })").at("makespan_us").get<double>() + 150'000, 1);
    EXPECT_THAT(plan_with("{ cuda = 150 }", 2).at("error"), HasSubstr("app.toml:1"));
}

TEST_F(Scheduling, AnApplicationGetsOnlyTheVariantsThatItsMappingNames) {
    std::string times = "codelet,variant,n,time_us\n";
    for (const char* codelet : {"spotrf", "strsm", "ssyrk"}) times += fmt::format("{},any,64,100\n", codelet);
    times += "sgemm,cblas,64,900\nsgemm,packed,64,200\n";
    answer({"import", write("times.csv", times), "--device", "cpu"});
    // Three tiles a side make one product, and nine other tasks.
    const Words flags{"n=192", "tile=64", "--cores", "1", "--overhead", "0us"};
    const auto plan_with = [&](const std::string& application, int status = 0) {
        Words command{"plan", "--app", application};
        command.insert(command.end(), flags.begin(), flags.end());
        return answer(command, status);
    };
    EXPECT_NEAR(plan_with("cholesky").at("makespan_us"), 900 + 900, 1);
    const std::string shipped = read_file(build_folder() / "lib/perfcal/kernels/applications/cholesky.toml");
    write("both.toml", replaced(shipped, R"(["cblas"])", R"(["cblas", "packed"])"));
    EXPECT_NEAR(plan_with("both.toml").at("makespan_us"), 900 + 200, 1);
    write("typo.toml", replaced(shipped, R"(["cblas"])", R"(["cblass"])"));
    EXPECT_THAT(plan_with("typo.toml", 2).at("error"), HasSubstr("did you mean 'cblas'"));
}

TEST_F(Scheduling, ADeviceThatLacksTheMappingsVariantIsLeftOutAndNamed) {
    Machine machine;
    machine.add("cpu", 0, 1e-2, "other");
    machine.store(database());
    const auto plan_with = [&](const std::string& variants) {
        write("app.toml", fmt::format(R"(sizes = [{{ name = "tile", values = [100000] }}]
            [[task]]
            symbol = "copy"
            codelet = "stream"
            sizes = {{ n = "tile" }}
            buffers = [{{ type = "vector", shape = ["tile"], element_bytes = 4, at = [0] }}]
            variants = {{ cuda = [{}] }})",
                                      variants));
        return answer({"plan", "--app", "app.toml", "n=100000"});
    };
    const json on_gpu = plan_with("'v'");
    EXPECT_LT(on_gpu.at("makespan_us"), 500);
    EXPECT_THAT(on_gpu.at("missing"), testing::IsEmpty());
    const json on_core = plan_with("'other'");
    EXPECT_GT(on_core.at("makespan_us"), 1000);
    EXPECT_THAT(on_core.at("missing").at(0).at("reason"), HasSubstr("no model that the application can use"));
    EXPECT_EQ(on_core.at("missing").at(0).at("device"), "cuda0");
    const json without_cuda_code = plan_with("");
    EXPECT_EQ(without_cuda_code.at("makespan_us"), on_core.at("makespan_us"));
    EXPECT_THAT(without_cuda_code.at("missing"), testing::IsEmpty());
}

TEST_F(Scheduling, RecommendsATileOnceItHasModels) {
    const Words command{"plan", "--app", "cholesky", "n=4096", "--cores", "8"};
    EXPECT_EQ(answer(command, 3).at("missing").at(0).at("command"), "perfcal calibrate spotrf");
    std::string times = "codelet,n,time_us\n";
    for (const char* codelet : {"spotrf", "strsm", "ssyrk", "sgemm"}) {
        for (int n = 32; n <= 4096; n *= 2)
            times += fmt::format("{},{},{}\n", codelet, n, 90 + 1e-5 * n * n * n);
    }
    answer({"import", write("times.csv", times), "--device", "cpu"});
    const json plan = answer(command);
    // Small tiles lose to the cost of each task, and large ones leave cores idle.
    EXPECT_EQ(plan.at("tile"), 256);
    EXPECT_EQ(plan.at("tasks"), 16 + 120 + 120 + 560);
    EXPECT_NEAR(plan.at("tiles").back().at("makespan_us"), 100 + 1e-5 * 4096 * 4096 * 4096, 1);
}

}  // namespace
}  // namespace perfcal::test
