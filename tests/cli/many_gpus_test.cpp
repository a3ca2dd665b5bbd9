// The CUDA back end on the stand-ins of tests/stand_ins, with the real NVRTC.

#include "core/text.h"
#include "formats/starpu/bus_files.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using testing::IsEmpty;

class StandInGpus : public ProgramTest {
public:
    void SetUp() override {
        const auto libraries = build_folder() / "lib/stand-ins";
        if (!std::filesystem::exists(libraries / "cuda/libcuda.so.1"))
            GTEST_SKIP() << "needs a build with the CUDA Toolkit's headers";
        environment["LD_LIBRARY_PATH"] = fmt::format("{0}:{0}/cuda", libraries.string());
        environment["STAND_IN_FOLDER"] = folder;
        environment["OPENBLAS_NUM_THREADS"] = "1";
        if (cards().at(0).at("software").value("nvrtc", "").empty()) GTEST_SKIP() << "needs NVRTC";
    }

    void TearDown() override { EXPECT_EQ(read_file(folder / "broken_rules"), ""); }

    void use(const std::string& description) { environment["STAND_IN_GPUS"] = description; }

    std::vector<json> cards() const {
        const json all = answer({"devices"}).at("devices");
        std::vector<json> found;
        std::ranges::copy_if(all, std::back_inserter(found),
                             [](const json& each) { return each.at("backend") == "cuda"; });
        return found;
    }

    /// Whose status may be any but that of an error.
    json whatever_the_verdict(Words arguments) const {
        arguments.insert(arguments.end(), {"--device", "cuda", "--json"});
        const Finished finished = perfcal(arguments);
        EXPECT_NE(finished.status, 2) << finished.err;
        return json::parse(finished.out);
    }

    json calibrate(Words arguments, int status = 0) const {
        arguments.insert(arguments.begin(), "calibrate");
        arguments.insert(arguments.end(), {"--device", "cuda", "--target-error", "90%"});
        return answer(arguments, status).at("results");
    }

    /// On any one card at any time.
    std::string most_contexts() const { return std::ranges::max(split(read_file(folder / "contexts"))); }

    Words count_of_peer_links(const char* run_kind) const {
        return sql(fmt::format("SELECT count(DISTINCT device || variant) FROM series JOIN codelet ON "
                               "codelet.id = codelet_id "
                               "JOIN run ON run.id = run_id JOIN cell ON series_id = series.id JOIN timing "
                               "ON cell_id = cell.id "
                               "WHERE name = 'peer' AND kind = '{}'",
                               run_kind)
                       .c_str());
    }
};

class EightGpus : public StandInGpus, public testing::WithParamInterface<std::string> {
public:
    EightGpus() { use("count=8 islands=4 display " + GetParam()); }

    static std::string allowed_contexts() { return GetParam() == "exclusive" ? "1" : "2"; }
};

TEST_P(EightGpus, AreCalibratedPlacedOnAndExported) {
    const json results = calibrate({"triad", "peer", "h2d_pinned", "d2h_pinned"});
    EXPECT_EQ(results.size(), 3 * 8 + 56);
    for (const auto& result : results) EXPECT_GE(result.at("measured_sizes"), 2) << result;
    EXPECT_EQ(sql("SELECT count(*) FROM series WHERE details ->> 'route' = 'direct'"), Words{"24"});
    EXPECT_EQ(sql("SELECT count(*) FROM series WHERE details ->> 'route' = 'staged'"), Words{"32"});
    EXPECT_EQ(most_contexts(), allowed_contexts());

    const json placed = answer({"place", "triad", "n=100000", "--data-on", "cuda5", "--results-stay"});
    EXPECT_EQ(placed.at("candidates").size(), 8);
    EXPECT_EQ(row(placed.at("candidates"), "device", "cuda5").at("transfer_us"), 0);
    EXPECT_GT(row(placed.at("candidates"), "device", "cuda2").at("transfer_us"), 0);

    write("app.toml", R"(sizes = [{ name = "n", values = [100000] }]
        [[task]]
        symbol = "triad"
        codelet = "triad"
        sizes = { n = "n" }
        buffers = [{ type = "vector", shape = ["n"], element_bytes = 8 }])");
    environment["STARPU_HOSTNAME"] = "node";
    whatever_the_verdict({"export", "starpu", "--app", "app.toml", "--dir", "models"});
    const auto bandwidth = starpu::parse_bus_matrix(read_file(folder / "models/bus/node.bandwidth"), 0);
    ASSERT_EQ(bandwidth.size(), 9);
    for (const auto& from : bandwidth)
        EXPECT_EQ(std::ranges::count_if(from, [](double each) { return each > 0; }), 8);
}

TEST_P(EightGpus, AreCheckedAndQualified) {
    // Two cores cannot keep eight cards' rates steady, so only those may be found wanting.
    const json checks = whatever_the_verdict({"check", "--budget", "70s", "--burn", "0.2s"}).at("checks");
    for (const auto& check : checks) EXPECT_NE(check.at("status"), "failed") << check;
    EXPECT_EQ(count_of_peer_links("check"), Words{"56"});
    EXPECT_THAT(row(checks, "name", "gemm_bf16").at("cause").get<std::string>(),
                HasSubstr("unsupported: cublasLt"));
    EXPECT_GT(row(checks, "name", "dgemm").at("measured"), 0);

    const json qualified = whatever_the_verdict(
        {"qualify", "triad", "peer", "launch_latency", "--processes", "2", "--at", "bytes=5000"});
    EXPECT_THAT(qualified.at("busy"), IsEmpty());
    for (const auto& result : qualified.at("results")) EXPECT_EQ(result.at("outcome"), "ok") << result;
    EXPECT_EQ(count_of_peer_links("qualify"), Words{"56"});
    EXPECT_EQ(most_contexts(), allowed_contexts());
}

INSTANTIATE_TEST_SUITE_P(Modes, EightGpus, testing::Values("default", "exclusive"));

TEST_F(StandInGpus, OnlyAWorkingNeighbourMakesACardBusy) {
    for (const auto& [description, busy] : std::map<std::string, size_t>{{"display", 0},
                                                                         {"display no_samples", 0},
                                                                         {"neighbour", 1},
                                                                         {"neighbour no_samples", 1},
                                                                         {"neighbour mig", 0}}) {
        use(description);
        EXPECT_EQ(
            whatever_the_verdict({"qualify", "d2d", "--processes", "2", "--budget", "8s"}).at("busy").size(),
            busy)
            << description;
    }
}

TEST_F(StandInGpus, OnlyVisibleCardsAreUsedAndEachKeepsItsAddress) {
    use("count=8 prohibited=2");
    environment["CUDA_VISIBLE_DEVICES"] = "6,2,3,-1,4";
    const auto found = cards();
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[1].at("id"), "cuda2");
    EXPECT_EQ(found[1].at("hardware").at("pci"), "0000:13:00.0");
    EXPECT_THAT(perfcal({"devices"}).out, HasSubstr("cuda1's compute mode prohibits its use"));
    EXPECT_EQ(calibrate({"peer"}).size(), 2);
    for (int card = 0; card < 8; ++card)
        EXPECT_EQ(exists(folder / fmt::format("card{}", card)), card == 6 || card == 3) << card;
}

TEST_F(StandInGpus, APartOfACardIsAnotherDeviceAndIsNotHeldToTheWholeOnesLink) {
    const json whole = cards().at(0).at("hardware");
    use("count=2 mig");
    ASSERT_EQ(cards().size(), 1);
    EXPECT_NE(cards()[0].at("hardware").at("uuid"), whole.at("uuid"));
    const json checks = whatever_the_verdict({"check", "--budget", "5s"}).at("checks");
    for (const char* name : {"memory", "link_h2d"}) {
        EXPECT_GT(row(checks, "name", name).at("measured"), 0);
        EXPECT_EQ(row(checks, "name", name).at("status"), "unknown");
    }
}

TEST_F(StandInGpus, WithNoToolkitThatSuitsTransfersRunAndTheRemedyIsGiven) {
    for (const auto& [description, reason] :
         std::map<std::string, std::string>{{"driver=11080", "needs a driver for CUDA 1"},
                                            {"capability=35", "no longer compiles for sm_35"}}) {
        use(description);
        const json lack = row(answer({"devices"}).at("unavailable"), "backend", "cuda");
        EXPECT_THAT(lack.at("reason").get<std::string>(),
                    AllOf(HasSubstr("only transfers run on cuda0"), HasSubstr(reason)));
        EXPECT_THAT(lack.at("remedy").get<std::string>(),
                    HasSubstr(description == "capability=35" ? "CUDA_HOME" : "525"));
        for (const auto& result : calibrate({"triad", "dgemm", "transfers"}, 3)) {
            const bool is_kernel = result.at("codelet") == "triad" || result.at("codelet") == "dgemm";
            EXPECT_EQ(result.at("outcome"), is_kernel ? "unsupported" : "ok") << result;
            EXPECT_THAT(result.value("cause", reason), HasSubstr(reason));
        }
    }
}

TEST_F(StandInGpus, ACardNewerThanTheToolkitGetsPtx) {
    use("capability=190 driver=19000");
    EXPECT_EQ(row(calibrate({"triad"}), "codelet", "triad").at("outcome"), "ok");
}

TEST_F(StandInGpus, TheToolkitThatSuitsIsFoundInAModuleOrAnEnvironment) {
    // Only this NVRTC knows the card, so it is chosen wherever it lies.
    use("capability=35");
    write("nvrtc.c",
          "int nvrtcVersion(int *major, int *minor) { *major = 12; *minor = 77; return 0; }\n"
          "int nvrtcGetNumSupportedArchs(int *count) { *count = 1; return 0; }\n"
          "int nvrtcGetSupportedArchs(int *all) { *all = 35; return 0; }\n");
    ASSERT_EQ(
        std::system(fmt::format("cd {} && cc -shared -fPIC nvrtc.c", shell_word(folder.string())).c_str()),
        0);
    for (const auto& [variable, below] : std::map<std::string, std::string>{
             {"CUDA_HOME", "lib64"},
             {"CONDA_PREFIX", "lib"},
             {"VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"},
             {"HOME", ".local/lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib"}}) {
        const auto prefix = folder / (variable + " [a,b]{c,d}*");
        EXPECT_EQ(cards().at(0).at("software").at("nvrtc"), "");
        write(prefix / below / "libnvrtc.so.12", read_file(folder / "a.out"));
        environment[variable] = prefix;
        EXPECT_EQ(cards().at(0).at("software").at("nvrtc"), "12.77") << variable;
        environment.erase(variable);
    }
}

TEST_F(StandInGpus, ALibrarysStatusIsNamedAndItsFileIsPartOfTheModel) {
    EXPECT_EQ(row(calibrate({"dgemm"}), "codelet", "dgemm").at("outcome"), "ok");
    EXPECT_THAT(sql("SELECT libraries FROM series").at(0), HasSubstr("stand-ins/cuda/libcublas.so.1"));
    for (const auto& [status, outcome] :
         std::map<int, std::string>{{8, "unsupported"}, {13, "launch_error"}}) {
        use(fmt::format("cublas_status={}", status));
        const json result = row(calibrate({"dgemm", "--force"}, status == 8 ? 3 : 1), "codelet", "dgemm");
        EXPECT_EQ(result.at("outcome"), outcome);
        EXPECT_THAT(result.at("cause").get<std::string>(),
                    AllOf(HasSubstr("cublasCreate"), HasSubstr(fmt::format("status {}", status))));
    }
}

TEST_F(StandInGpus, AKernelWithTooLargeABlockRunsWithASmallerOne) {
    use("threads=128");
    EXPECT_EQ(row(calibrate({"triad"}), "codelet", "triad").at("outcome"), "ok");
    EXPECT_THAT(sql("SELECT tuning FROM series WHERE variant = 'unrolled'").at(0),
                HasSubstr(R"("BLOCK":"128")"));
}

}  // namespace
}  // namespace perfcal::test
