// A product whose reference is too slow, so that its larger sizes are made and checked on the device.

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class DeviceCheck : public ProgramTest, public testing::WithParamInterface<std::string> {
public:
    /// PoCL poses as a GPU, since a device on the host's cores leaves all but huge buffers to the host.
    void pose_as_gpu(const std::string& faults = "") {
        environment["LD_PRELOAD"] = build_folder() / "lib/libfaulty_driver.so";
        environment["DRIVER_FAULT"] = "poses_as_gpu " + faults;
    }

    /// Each variation's body follows a sound one, and runs at the largest size only.
    json calibrate(const std::vector<Variation>& variations, int status) const {
        const bool is_cuda = GetParam() == "cuda";
        write("reference.c", R"(#include <unistd.h>
            void product(int m, int n, const float *a, const float *b, float *c) {
                usleep(m * n * 12);
                for (int j = 0; j < n; ++j) for (int i = 0; i < m; ++i) {
                    c[j * m + i] = 0;
                    for (int k = 0; k < 160; ++k) c[j * m + i] += a[k * m + i] * b[k * n + j];
                }
            })");
        std::string manifest = R"(name = "product"
            sizes = [{ name = "m", from = 16, to = 1024 }, { name = "n", from = 16, to = 512 }]
            args = [{ name = "m", type = "i32", value = "m" }, { name = "n", type = "i32", value = "n" },
                    { name = "a", type = "f32", count = "160*m", rows = "m", diagonal = 3, access = "read" },
                    { name = "b", type = "f32", count = "160*n", rows = "n", access = "read" },
                    { name = "c", type = "f32", count = "m*n", rows = "m", access = "write" }]
            reference = { source = "reference.c", entry = "product", atol = 1e-4 }
            check = { equations = "c = a*b'", tolerance = 1e-3 }
            )";
        for (const auto& variation : variations) {
            const std::string file = variation.name + (is_cuda ? ".cu" : ".cl");
            write(file, fmt::format(
                            R"({0} void product(int m, int n, {1} float *a, {1} float *b, {1} float *c) {{
                    int at = {2};
                    if (at >= m * n) return;
                    float sum = 0;
                    for (int k = 0; k < 160; ++k) sum += a[k * m + at % m] * b[k * n + at / m];
                    c[at] = sum;
                    if (m == 1024 && n == 512 && at == 77777) {{ {3} }}
                }})",
                            is_cuda ? "#include <math.h>\n__global__" : "kernel", is_cuda ? "" : "global",
                            is_cuda ? "blockIdx.x * 64 + threadIdx.x" : "get_global_id(0)", variation.body));
            manifest += fmt::format(
                "[[variant]]\nname = '{}'\nbackend = '{}'\nsource = '{}'\nentry = 'product'\n"
                "groups = ['ceil_div(m*n, 64)']\ngroup_size = [64]\n",
                variation.name, GetParam(), file);
        }
        write("product.toml", manifest);
        return answer({"calibrate", "product.toml", "--device", GetParam() + "0", "--timeout", "3s", "--at",
                       "m=1024", "--at", "n=512", "--target-error", "90%"},
                      status)
            .at("results");
    }
};

TEST_P(DeviceCheck, FindsEachFaultAndPassesTheSoundVariant) {
    REQUIRE_BACKEND(GetParam());
    pose_as_gpu();
    const std::vector<Variation> variations{
        {"sound", ""},
        {"one_wrong", "c[at] += 0.01f;", "wrong_result", "residual is"},
        {"nan", "c[at] = NAN;", "wrong_result", "c[77777] is nan"},
        {"spoils_input", "b[160 * 512 - 1] = 2;", "wrong_result", "read-only input: b[81919]"},
        {"writes_past", "c[m * n] = 0;", "wrong_result", "past the end of c"}};
    const json results = calibrate(variations, 1);
    for (const auto& variation : variations) {
        const json result = row(results, "variant", variation.name);
        EXPECT_EQ(result.at("outcome"), variation.outcome) << result;
        EXPECT_THAT(result.value("cause", ""), HasSubstr(variation.cause));
    }
    EXPECT_EQ(row(results, "variant", "sound").at("verification"), "residual");
}

TEST_P(DeviceCheck, OutputsThatHavePassedDoNotExcuseTheNextConfiguration) {
    REQUIRE_BACKEND(GetParam());
    pose_as_gpu();
    write_scale(GetParam(), {{"v", "if (i < len) y[i] = a * x[i] + (MODE % 2 == 1 && i == len - 1);"}});
    write("scale.toml", read_file(folder / "scale.toml") + "tunables = { MODE = [0, 1, 2, 3] }\n");
    const json run = answer({"tune", "scale.toml", "--device", GetParam() + "0", "--at", "n=100001",
                             "--strategy", "exhaustive", "--evaluations", "4", "--timings"});
    ASSERT_EQ(run.at("trace").size(), 4);
    for (const auto& each : run.at("trace"))
        EXPECT_EQ(each.at("outcome"),
                  each.at("config").at("MODE").get<int>() % 2 == 1 ? "wrong_result" : "ok");
    EXPECT_GT(run.at("timings").at("checking_us"), 0);
}

TEST_P(DeviceCheck, NarrowRealsAndIntegersAreMadeAndCheckedAsOnTheHost) {
    REQUIRE_BACKEND(GetParam());
    pose_as_gpu();
    const bool is_cuda = GetParam() == "cuda";
    for (const auto& [type, bits] : std::map<std::string, std::string>{{"f16", "short"},
                                                                       {"bf16", "short"},
                                                                       {"f8e4m3", "char"},
                                                                       {"f8e5m2", "char"},
                                                                       {"i8", "char"},
                                                                       {"i32", "int"}}) {
        write("reference.c",
              fmt::format("#include <unistd.h>\nvoid turn(int n, {0} *a, {0} *b) {{ usleep(n * n * 12);"
                          "for (int i = 0; i < n * n; ++i) b[i] = a[i % n * n + i / n]; }}",
                          bits));
        write("turn.cu", fmt::format("{0} void turn(int n, {1} {2} *a, {1} {2} *b) {{ int i = {3};"
                                     "if (i < n * n && !(FAULT == 2 && i == 777777)) b[i] = a[i % n * n + i "
                                     "/ n] ^ (FAULT == 1 && i == 777777 ? 1 << (8 * sizeof *a - 2) : 0); }}",
                                     is_cuda ? "__global__" : "kernel", is_cuda ? "" : "global", bits,
                                     is_cuda ? "blockIdx.x * 64 + threadIdx.x" : "get_global_id(0)"));
        std::string manifest = fmt::format(R"(name = "turn_{0}"
            sizes = [{{ name = "n", from = 16, to = 1024 }}]
            args = [{{ name = "n", type = "i32", value = "n" }},
                    {{ name = "a", type = "{0}", count = "n*n", rows = "n", access = "read" }},
                    {{ name = "b", type = "{0}", count = "n*n", rows = "n", access = "write" }}]
            reference = {{ source = "reference.c", entry = "turn" }}
            check = {{ equations = "b = a'", tolerance = 1e-6 }}
            )",
                                           type);
        for (const int fault : {0, 1, 2}) {
            manifest += fmt::format(
                "[[variant]]\nname = 'v{0}'\nbackend = '{1}'\nsource = 'turn.cu'\nentry = 'turn'\ndefines = "
                "{{ FAULT = {0} }}\n"
                "groups = ['ceil_div(n*n, 64)']\ngroup_size = [64]\n",
                fault, GetParam());
        }
        write("turn.toml", manifest);
        const json results = answer({"calibrate", "turn.toml", "--device", GetParam() + "0", "--timeout",
                                     "3s", "--at", "n=1024", "--target-error", "90%"},
                                    1)
                                 .at("results");
        EXPECT_EQ(results.at(0).at("verification"), "residual") << results;
        EXPECT_EQ(results.at(1).at("outcome"), "wrong_result") << type;
        EXPECT_EQ(results.at(2).at("outcome"), "wrong_result") << type;
    }
}

using DeviceCheckOnFaultyDriver = DeviceCheck;

TEST_P(DeviceCheckOnFaultyDriver, ALostMultiplicationNeitherCondemnsNorPasses) {
    REQUIRE_BACKEND(GetParam());
    pose_as_gpu("loses_large_multiplications");
    const json results = calibrate({{"sound", ""}, {"one_wrong", "c[at] += 0.01f;"}}, 1);
    EXPECT_EQ(row(results, "variant", "sound").at("outcome"), "ok");
    EXPECT_THAT(row(results, "variant", "one_wrong").at("cause"), HasSubstr("residual is 0.0"));
    EXPECT_TRUE(exists(folder / "lost")) << "the device was never asked to multiply";
}

const auto backend_name = [](const auto& each) { return each.param; };
INSTANTIATE_TEST_SUITE_P(On, DeviceCheck, testing::Values("opencl", "cuda"), backend_name);
INSTANTIATE_TEST_SUITE_P(On, DeviceCheckOnFaultyDriver, testing::Values("opencl"), backend_name);

}  // namespace
}  // namespace perfcal::test
