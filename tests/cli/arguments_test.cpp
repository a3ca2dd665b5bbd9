#include <numeric>

#include "tests/support/kernels.h"

namespace perfcal::test {

INSTANTIATE_TEST_SUITE_P(On, GpuKernels, testing::Values("opencl", "cuda"),
                         [](const auto& each) { return each.param; });

TEST_P(GpuKernels, LocalMemoryIsSizedByATunableAndAFaultInItIsCaught) {
    write("r.c",
          "void r(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = (i ^ 1) < n ? x[i ^ 1] : "
          "0; }");
    write_kernels(R"(
#ifdef __OPENCL_VERSION__
KERNEL swap(int n, G float* x, G float* y, local float* tile) {
#else
KERNEL swap(int n, float* x, float* y) {
    extern __shared__ float tile[];
#endif
    tile[PAD + L] = I < n ? x[I] : 0;
    BARRIER;
    if (I < n) y[I] = tile[PAD + (L ^ MASK)];
})");
    const auto swap = [](int pad, int mask) {
        return entry("swap", fmt::format("tunables = {{ PAD = [{}], MASK = [{}] }}", pad, mask));
    };
    expect_kernels(x_and_y("f32", "{ name = 'tile', type = 'f32', count = 'PAD + 64', access = 'local' }") +
                       "reference = { source = 'r.c', entry = 'r' }",
                   {{"sound", swap(0, 1)},
                    {"large", swap(is_cuda() ? 20000 : 4000, 1)},  // above the 48 KiB that CUDA gives unasked
                    {"wrong", swap(0, 2), "wrong_result", "y[0] is"},
                    {"too_large", swap(100'000'000, 1), "unsupported", "needs 4000002"}});
}

TEST_P(GpuKernels, AStructGoesByValueAsCLaysItOut) {
    write("p.h",
          "typedef struct { char tag; double gain; int offsets[3]; } P;\ntypedef struct { float gain; } "
          "Short;\n");
    write("r.c",
          "#include \"p.h\"\nvoid r(int n, float* x, float* y, P p) { for (int i = 0; i < n; ++i) y[i] = 0.5 "
          "* x[i] + n + p.tag; }");
    write_kernels(R"(#include "p.h"
KERNEL sound(int n, G float* x, G float* y, P p) { if (I < n) y[I] = p.gain * x[I] + p.offsets[2] + 7; }
KERNEL wrong(int n, G float* x, G float* y, P p) { if (I < n) y[I] = p.gain * x[I] + p.offsets[1] + 7; }
KERNEL number(int n, G float* x, G float* y, float p) {})");
    expect_kernels(
        x_and_y("f32", R"({ name = 'p', fields = [{ name = 'tag', type = 'i8', value = 7 },
            { name = 'gain', type = 'f64', value = 0.5 }, { name = 'offsets', type = 'i32', value = [1, 2, 'n'] }] })") +
            "reference = { source = 'r.c', entry = 'r' }",
        {{"sound", entry("sound")},
         {"wrong", entry("wrong"), "wrong_result", "y[0] is"},
         {"number", entry("number"), "launch_error",
          "parameter 4 of number is float (f32), and the manifest's 'p' is a struct of 32 bytes"}});
}

TEST_P(GpuKernels, AMismatchNamesTheFunctionTheArgumentAndBothTypes) {
    write_kernels(R"(typedef double Real;
KERNEL sound(unsigned n, G const float* x, G float* y) { if (I < n) y[I] = x[I]; }
KERNEL wide(int n, G const Real* x, G float* y) {}
KERNEL real(float n, G const float* x, G float* y) {}
KERNEL order(G const float* x, int n, G float* y) {}
KERNEL few(int n, G float* y) {})");
    expect_kernels(
        x_and_y("f32"),
        {{"sound", entry("sound")},
         {"wide", entry("wide"), "launch_error", "(f64), and the manifest's 'x' is a buffer of f32"},
         {"real", entry("real"), "launch_error",
          "parameter 1 of real is float (f32), and the manifest's 'n' is i32"},
         {"order", entry("order"), "launch_error", "parameter 1 of order"},
         {"reordered", entry("sound", "args = ['n', 'y', 'x']"), "wrong_result",
          "changed a read-only input: x"},
         {"few", entry("few"), "launch_error",
          "few has 2 parameters (int, float*), and the manifest gives it 3 arguments (n, x, y)"}});
}

TEST_P(GpuKernels, ATextureIsFilteredAndAnImageWritten) {
    write("r.c", R"(void r(int n, float* x, float* y) {
        for (int i = 0; i < n; ++i) y[i] = (x[i] + x[i % 8 == 7 ? i : i + 1]) / 2; })");
    write_kernels(R"(
#ifdef __OPENCL_VERSION__
KERNEL blur(int n, read_only image2d_t x, sampler_t s, write_only image2d_t y) {
    if (I < n - LOST) write_imagef(y, (int2)(I % 8, I / 8), read_imagef(x, s, (float2)(I % 8 + SHIFT, I / 8 + 0.5f)));
}
#else
KERNEL blur(int n, cudaTextureObject_t x, cudaSurfaceObject_t y) {
    if (I < n - LOST) surf2Dwrite(tex2D<float>(x, I % 8 + SHIFT, I / 8 + 0.5f), y, 4 * (I % 8), I / 8);
}
#endif)");
    const auto blur = [](const char* shift, int lost) {
        return entry("blur", fmt::format("defines = {{ SHIFT = '{}', LOST = {} }}", shift, lost));
    };
    expect_kernels(two_sizes + R"(args = [{ name = 'n', type = 'i32', value = 'n' },
            { name = 'x', type = 'f32', count = 'n', access = 'read', texture = { width = 8, filter = 'linear' } },
            { name = 'y', type = 'f32', count = 'n', access = 'write', texture = { width = 8 } }]
            reference = { source = 'r.c', entry = 'r' })",
                   {{"sound", blur("1.0f", 0)},
                    {"shifted", blur("0.5f", 0), "wrong_result", "y[0] is"},
                    {"short", blur("1.0f", 1), "wrong_result", "y[191] is unwritten"}});
}

TEST_F(CudaKernels, SymbolsGetTheirBuffersStructsAndTextures) {
    write("r.c",
          "void r(int n, float* x, float* y, float* taps) { for (int i = 0; i < n; ++i) y[i] = 3 * x[i] * "
          "taps[i % 4]; }");
    write_kernels(R"(
#ifndef TAPS
#define TAPS 4
#endif
namespace filter { __constant__ float taps[TAPS]; }
__constant__ struct Settings { float gain; } settings;
texture<float, 1, cudaReadModeElementType> t_x;
KERNEL sound(int n, float* y) { if (I < n) y[I] = settings.gain * tex1Dfetch(t_x, I) * filter::taps[I % 4]; }
KERNEL wrong(int n, float* y) { if (I < n) y[I] = settings.gain * tex1Dfetch(t_x, I) * filter::taps[I % 3]; })");
    const std::string head = two_sizes + R"(args = [{ name = 'n', type = 'i32', value = 'n' },
        { name = 'x', type = 'f32', count = 'n', access = 'read', symbol = 't_x', texture = {} },
        { name = 'y', type = 'f32', count = 'n', access = 'write' },
        { name = 'taps', type = 'f32', count = 4, access = 'read', symbol = 'filter::taps' },
        { name = 's', fields = [{ name = 'gain', type = 'f32', value = 3 }], symbol = 'settings' }]
        reference = { source = 'r.c', entry = 'r', args = ['n', 'x', 'y', 'taps'] })";
    expect_codelet(head, "cuda", "'k.cu'",
                   {{"sound", entry("sound")},
                    {"wrong", entry("wrong"), "wrong_result", "y[3] is"},
                    {"small", entry("sound", "defines = { TAPS = 3 }"), "unsupported",
                     "'taps' has 16 bytes, and the symbol filter::taps has 12"},
                    {"renamed", entry("sound", "defines = { settings = 'other' }"), "launch_error",
                     "no __constant__ or __device__ variable 'settings'"}});
}

using Arguments = KernelTest;

TEST_F(Arguments, AWorkspaceHasGuardZonesAndIsNeitherComparedNorMoved) {
    write("k.c", R"(
void sound(int n, float* x, float* y, float* w) { for (int i = 0; i < n; ++i) y[i] = w[i] = x[i]; }
void other(int n, float* x, float* y, float* w) { for (int i = 0; i < n; ++i) w[i] = -(y[i] = x[i]); }
void beyond(int n, float* x, float* y, float* w) { sound(n, x, y, w); w[n] = 0; }
void stale(int n, float* x, float* y, float* w) { for (int i = 0; i < n; ++i) y[i] = w[i] += x[i]; })");
    expect_codelet(x_and_y("f32", "{ name = 'w', type = 'f32', count = 'n', access = 'scratch' }") +
                       "reference = { source = 'k.c', entry = 'sound' }",
                   "cpu", "'k.c'",
                   {{"other", "entry = 'other'"},
                    {"beyond", "entry = 'beyond'", "wrong_result", "wrote past the end of w"},
                    {"stale", "entry = 'stale'", "wrong_result", "it reads w before it writes it"}});
    EXPECT_THAT(sql("SELECT buffers FROM codelet").at(0),
                AllOf(HasSubstr("\"y\""), testing::Not(HasSubstr("\"w\""))));
}

TEST_F(Arguments, AnOutputThatIsReadBeforeItIsWrittenIsNamedThoughTheReferenceDoesSoToo) {
    for (const auto& [type, c_type] : {std::pair{"i32", "int"}, {"f32", "float"}}) {
        write("k.c",
              fmt::format("void sum(int n, {0}* x, {0}* y) {{ for (int i = 0; i < n; ++i) y[i] += x[i]; }}",
                          c_type));
        for (const char* reference : {"", "reference = { source = 'k.c', entry = 'sum' }"})
            expect_codelet(x_and_y(type) + reference, "cpu", "'k.c'",
                           {{"sum", "entry = 'sum'", "wrong_result", "it reads y before it writes it"}});
    }
    expect_codelet(replaced(x_and_y("f32"), "access = 'write'", "access = 'readwrite', fill = 0"), "cpu",
                   "'k.c'", {{"sum", "entry = 'sum'"}});
}

TEST_F(Arguments, TheReferenceGetsATunablesDefault) {
    write(
        "k.c",
        "void k(int n, float* x, float* y, int turns) { for (int i = 0; i < n; ++i) y[i] = turns * x[i]; }");
    expect_codelet(x_and_y("f32", "{ name = 'turns', type = 'i32', value = 'TURNS' }") +
                       "reference = { source = 'k.c', entry = 'k' }",
                   "cpu", "'k.c'",
                   {{"usual", "entry = 'k'\ntunables = { TURNS = [4] }"},
                    {"lazy", "entry = 'k'\ntunables = { TURNS = [1] }", "wrong_result"}});
}

TEST_F(Arguments, ComplexNumbersAreHeldByTheirModulus) {
    write("k.c", R"(#include <complex.h>
#define EACH(name, value) void name(int n, float complex* x, float complex* y, float complex a) { for (int i = 0; i < n; ++i) y[i] = value; }
EACH(r, (2 + 3 * I) * x[i]) EACH(sound, a * x[i]) EACH(close, a * x[i] * (1 + 5e-5 * I)) EACH(conjugate, conjf(a * x[i])))");
    expect_codelet(x_and_y("c64", "{ name = 'a', type = 'c64', value = [2, 3] }") +
                       "reference = { source = 'k.c', entry = 'r', rtol = 1e-4, atol = 0 }",
                   "cpu", "'k.c'",
                   {{"sound", "entry = 'sound'"},
                    {"close", "entry = 'close'"},
                    {"conjugate", "entry = 'conjugate'", "wrong_result", "y[0] is ("}});
}

TEST_F(Arguments, NarrowRealsMayBeOneStepOffAndNoMore) {
    for (const auto& [type, bits] :
         {std::pair{"f16", "short"}, {"bf16", "short"}, {"f8e4m3", "char"}, {"f8e5m2", "char"}}) {
        write("k.c", fmt::format("void k(int n, unsigned {0}* x, unsigned {0}* y) {{ for (int i = 0; i < n; "
                                 "++i) y[i] = x[i] + STEPS; }}",
                                 bits));
        const auto off_by = [](int steps) {
            return fmt::format("entry = 'k'\ndefines = {{ STEPS = {} }}", steps);
        };
        expect_codelet(x_and_y(type), "cpu", "'k.c'",
                       {{"exact", off_by(0)},
                        {"rounded", off_by(1)},
                        {"wrong", off_by(bits[0] == 's' ? 16 : 3), "wrong_result", "y["}});
    }
}

TEST_F(Arguments, FilesGiveInputsSizesAndExpectedOutputs) {
    std::vector<float> values(12);
    std::iota(values.begin(), values.end(), 1);
    write("x.npy", npy_bytes("<f4", "3, 4", values));
    write("gain.bin", std::string("\x02\0\0\0", 4));
    write("y.npy", npy_bytes("<f4", "3,", std::vector<float>{20, 52, 84}));
    write("k.c", R"(void k(int m, int n, float* x, int* gain, float* y) {
        for (int i = 0; i < m; ++i) { y[i] = 0; for (int j = FIRST; j < n; ++j) y[i] += *gain * x[i * n + j]; } })");
    const json results = expect_codelet(
        R"(sizes = [{ name = 'm', length_of = 'x', axis = 0 }, { name = 'n', length_of = 'x', axis = 1 }]
        args = [{ name = 'm', type = 'i32', value = 'm' }, { name = 'n', type = 'i32', value = 'n' },
                { name = 'x', type = 'f32', access = 'read', file = 'x.npy' }, { name = 'gain', type = 'i32', count = 1, access = 'read', file = 'gain.bin' },
                { name = 'y', type = 'f32', count = 'm', access = 'write', expected = 'y.npy' }])",
        "cpu", "'k.c'",
        {{"wrong", "entry = 'k'\ndefines = { FIRST = 1 }", "wrong_result", "y[0] is 18, expected 20"},
         {"sound", "entry = 'k'\ndefines = { FIRST = 0 }"}});
    EXPECT_EQ(row(results, "variant", "sound").at("verification"), "full");
    write("gain.bin", std::string("\x03\0\0\0", 4));
    EXPECT_EQ(prediction({"m=3", "n=4", "--variant", "sound"}).at("stale"), true);
}

TEST_F(Arguments, ListedSizesAreTheOnlyOnesMeasuredAndMayBeDefinitions) {
    write("k.c",
          "void k(float* x, float* y) { static float fixed[N]; for (int i = 0; i < N; ++i) y[i] = fixed[i] = "
          "x[i]; }");
    write("r.c", "void r(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = x[i]; }");
    expect_codelet(replaced(x_and_y("f32"), "[192, 1000]", "[4096, 64, 1000, 1001]") +
                       "reference = { source = 'r.c', entry = 'r' }",
                   "cpu", "'k.c'", {{"fixed", "entry = 'k'\nargs = ['x', 'y']\ndefines = { N = 'n' }"}});
    perfcal({"qualify", "k.toml", "--device", "cpu", "--budget", "2s"});
    perfcal({"validate", "k.toml", "--device", "cpu"});
    EXPECT_THAT(sql("SELECT DISTINCT sizes FROM cell"),
                testing::UnorderedElementsAre("[64]", "[1000]", "[1001]", "[4096]"));
    EXPECT_THAT(perfcal({"calibrate", "k.toml", "--at", "n=100"}).err,
                HasSubstr("one of 64, 1000, 1001, 4096"));
}

}  // namespace perfcal::test
