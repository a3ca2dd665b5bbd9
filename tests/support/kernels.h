#pragma once

#include "tests/support/program.h"

namespace perfcal::test {

/// One variant, and what perfcal should make of it.
struct Expectation {
    std::string name;
    std::string keys;  ///< of its table, but for its name, back end and source
    std::string outcome = "ok";
    std::string cause;  ///< a part of it
};

/// Runs small codelets whose source is written once for CUDA and OpenCL.
class KernelTest : public ProgramTest {
public:
    static std::string device_of(const std::string& backend) {
        return backend == "cpu" ? backend : backend + "0";
    }

    /// `I` is the thread's index in the whole launch, and `L` that in its group.
    void write_kernels(const std::string& text) const {
        write("k.cu", R"(
#ifdef __OPENCL_VERSION__
#define KERNEL kernel void
#define G global
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define KERNEL __global__ void
#define G
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define L ((int)threadIdx.x)
#define BARRIER __syncthreads()
#endif
)" + text);
    }

    /// `head` is the manifest but for its name and its variants, which are all of that source.
    void write_codelet(const std::string& head, const std::string& backend, const std::string& source,
                       const std::vector<Expectation>& variants) const {
        std::string text = "name = 'k'\n" + head;
        for (const auto& each : variants)
            text += fmt::format("\n[[variant]]\nname = '{}'\nbackend = '{}'\nsource = {}\n{}\n", each.name,
                                backend, source, each.keys);
        write("k.toml", text);
    }

    /// Calibrates k.toml, checks each variant's outcome, and gives the results.
    json expect_results(const std::string& backend, const std::vector<Expectation>& variants) const {
        const Finished run = perfcal(
            {"calibrate", "k.toml", "--device", device_of(backend), "--budget", "200s", "--force", "--json"});
        const json answered = json::parse(run.out);
        EXPECT_TRUE(answered.contains("results")) << run.out;
        json results = answered.value("results", json::array());
        for (const auto& each : variants) {
            const json result = row(results, "variant", each.name);
            EXPECT_EQ(result.at("outcome"), each.outcome) << result;
            EXPECT_THAT(result.value("cause", ""), HasSubstr(each.cause)) << each.name;
        }
        return results;
    }

    json prediction(Words words) const {
        words.insert(words.begin(), {"predict", "k"});
        return answer(words).at("predictions").at(0);
    }

    json expect_codelet(const std::string& head, const std::string& backend, const std::string& source,
                        const std::vector<Expectation>& variants) const {
        write_codelet(head, backend, source, variants);
        return expect_results(backend, variants);
    }
};

/// The parameter is the back end.
class GpuKernels : public KernelTest, public testing::WithParamInterface<std::string> {
public:
    void SetUp() override { REQUIRE_BACKEND(GetParam()); }

    json expect_kernels(const std::string& head, const std::vector<Expectation>& variants) const {
        return expect_codelet(head, GetParam(), "'k.cu'", variants);
    }

    bool is_cuda() const { return GetParam() == "cuda"; }
};

class CudaKernels : public KernelTest {
public:
    void SetUp() override { REQUIRE_BACKEND("cuda"); }
};

inline const std::string two_sizes = "sizes = [{ name = 'n', values = [192, 1000] }]\n";
inline const std::string in_groups = "groups = ['ceil_div(n, 64)']\ngroup_size = [64]\n";

/// n, an input x and an output y of that type, and more.
inline std::string x_and_y(const std::string& type, const std::string& more = "") {
    return two_sizes + fmt::format(R"(args = [{{ name = 'n', type = 'i32', value = 'n' }},
        {{ name = 'x', type = '{0}', count = 'n', access = 'read' }},
        {{ name = 'y', type = '{0}', count = 'n', access = 'write' }}, {1}]
)",
                                   type, more);
}

inline std::string entry(const std::string& name, const std::string& more = "") {
    return fmt::format("entry = '{}'\n{}{}", name, in_groups, more);
}

/// The bytes of a `.npy` file.
template <class T>
std::string npy_bytes(const std::string& type, const std::string& shape, const std::vector<T>& values) {
    const std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}\n", type, shape);
    return std::string("\x93NUMPY\x01", 7) + '\0' + static_cast<char>(header.size()) + '\0' + header +
           std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace perfcal::test
