#include "tests/support/kernels.h"

namespace perfcal::test {
namespace {

class NewFrom : public KernelTest {
public:
    /// The manifest, with single spaces.
    std::string draft(const std::string& file, const std::string& text, Words more = {}) const {
        write(file, text);
        std::filesystem::remove_all(folder / "k");
        more.insert(more.begin(), {"new", "k", "--from", file});
        answer(more);
        return join(split(read_file(folder / "k/k.toml")), " ");
    }

    void expect_to_run(const std::string& device) const {
        EXPECT_EQ(answer({"calibrate", "k/k.toml", "--device", device, "--budget", "1s"})
                      .at("results")
                      .at(0)
                      .at("outcome"),
                  "ok");
    }
};

TEST_F(NewFrom, AnElementwiseKernelRunsAsItIs) {
    EXPECT_THAT(draft("a.c",
                      "typedef double real;\nstatic real twice(real x) { return 2 * x; }\n"
                      "void axpy(long count, real a, real x[], real* y, real* z) { // y[0] = 1\n"
                      "for (long i = 0; i < count; ++i) { y[i] += a * x[i]; z[i] = x[i] >= 0; } }"),
                AllOf(HasSubstr(R"("x", type = "f64", count = "count", access = "read" })"),
                      HasSubstr(R"("y", type = "f64", count = "count", access = "readwrite")"),
                      HasSubstr(R"("z", type = "f64", count = "count", access = "write")")));
    expect_to_run("cpu");
    draft("a.cl",
          "kernel void a(global const float4* x, global float4* y, int n) { int i = get_global_id(0); if (i "
          "< n) y[i] = x[i]; }");
    expect_to_run("opencl0");
    EXPECT_THAT(
        draft(
            "a.f90",
            "module m\ncontains\nsubroutine flip(m, n, &\n a, b)\ninteger, intent(in) :: m, n\nreal(kind=8), "
            "intent(in) :: a(m, n)\n"
            "real(8), intent(out), dimension(n, 0:m-1) :: b\nb = transpose(a)\nend subroutine\nend module\n"),
        HasSubstr(R"("a", type = "f64", count = "m*n", access = "read")"));
    expect_to_run("cpu");
}

TEST_F(NewFrom, WhatASignatureCannotTellIsLeftToFillIn) {
    const std::string source = R"(
#ifdef SINGLE
#define REAL float
#endif
struct Settings { int width; REAL gain[2]; };
__constant__ float taps[3 * 3];
__device__ int helper(int x) { return x; }
__global__ void other(int n) {}
extern "C" __global__ void __launch_bounds__(256) blur(Settings s, int radius, const REAL* __restrict__ in, REAL* out) {
    extern __shared__ float tile[];
    out[threadIdx.y] = taps[0];
})";
    EXPECT_THAT(
        draft("b.cu", source, {"--entry", "blur", "--option=-DSINGLE"}),
        AllOf(
            HasSubstr(
                R"({ name = "width", type = "i32", value = "width" }, { name = "gain", type = "f32", value = [0.5, 0.5] })"),
            HasSubstr(R"("radius", type = "i32", value = "?")"),
            HasSubstr(R"(count = "3*3", access = "read", symbol = "taps")"), HasSubstr(R"(access = "local")"),
            HasSubstr(
                R"(backend = "cuda" source = "../b.cu" entry = "blur" options = ["-DSINGLE"] groups = ["?", "?"])")));
    EXPECT_THAT(perfcal({"codelets", "k/k.toml"}).err, HasSubstr("is still \"?\"; fill it in"));
    EXPECT_THAT(perfcal({"new", "again", "--from", "b.cu"}).err,
                HasSubstr("choose with --entry: other, blur"));
    EXPECT_THAT(perfcal({"new", "k", "--from", "b.cu", "--entry", "blur"}).err, HasSubstr("already exists"));
}

}  // namespace
}  // namespace perfcal::test
