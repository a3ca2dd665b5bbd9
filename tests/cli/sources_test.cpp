#include "tests/support/kernels.h"

namespace perfcal::test {
namespace {

const std::string doubling_reference =
    "reference = { source = 'r.c', entry = 'r', args = ['n', 'x', 'y'] }\n";

void write_doubling(const Sandbox& sandbox) {
    sandbox.write("r.c",
                  "void r(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = 2 * x[i]; }");
}

}  // namespace

using Sources = KernelTest;

TEST_F(Sources, SeveralFilesInSeveralLanguagesLinkAndAnEditOfAnyIsSeen) {
    write_doubling(*this);
    write("gain.cpp", "#include <string>\nextern \"C\" float gain() { return std::stof(\"2\"); }");
    write("k.c",
          "float gain(void);\nstatic void k(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = "
          "gain() * x[i]; }");
    expect_codelet(x_and_y("f32") + doubling_reference, "cpu", "['gain.cpp', 'k.c']",
                   {{"listed", "entry = 'k'"}});
    expect_codelet(x_and_y("f32") + doubling_reference, "cpu", "'k.c'",
                   {{"as_option", "entry = 'k'\noptions = ['gain.cpp']"}});
    write("gain.cpp", "extern \"C\" float gain() { return 3; }");
    expect_results("cpu", {{"as_option", "", "wrong_result"}});
}

TEST_F(Sources, AHostPrototypeIsHeldAgainstTheManifest) {
    write("k.cpp", R"(#include <complex>
using Real = float;
struct Pair { int count; float gain; };
template <class T> void sound(const int& n, const T* x, T y[]) { for (int i = 0; i < n; ++i) y[i] = x[i]; }
void narrow(int n, const Real* x, Real* y) {}
void wide(long n, double* x, double* y) {}
void nested(int n, double** x, double* y) {}
void paired(int n, double* x, double* y, Pair p) {}
void few(int n, double* x) {})");
    const std::string args = "\nargs = ['n', 'x', 'y']";
    const std::string head = x_and_y("f64",
                                     "{ name = 'p', fields = [{ name = 'a', type = 'f32', value = 1 }, { "
                                     "name = 'b', type = 'i32', value = 1 }] }");
    expect_codelet(
        head, "cpu", "'k.cpp'",
        {{"sound", "entry = 'sound<double>'" + args},
         {"narrow", "entry = 'narrow'" + args, "launch_error",
          "parameter 2 of narrow is const float* (f32), and the manifest's 'x' is a buffer of f64"},
         {"wide", "entry = 'wide'" + args, "launch_error",
          "parameter 1 of wide is long int (i64), and the manifest's 'n' is i32"},
         {"nested", "entry = 'nested'" + args, "launch_error", "double**"},
         {"paired", "entry = 'paired'", "launch_error",
          "Pair, of 8 bytes (i32, f32), and the manifest's 'p' is a struct of 8 bytes (f32, i32)"},
         {"few", "entry = 'few'" + args, "launch_error", "few has 2 parameters"}});
    write_doubling(*this);
    expect_codelet(
        head + doubling_reference, "cpu", "'k.cpp'",
        {{"sound", "entry = 'sound<double>'" + args, "launch_error", "parameter 2 of r is float* (f32)"}});
}

TEST_F(Sources, FortranTakesScalarsByReferenceInModulesAndOutOfThem) {
    write_doubling(*this);
    write("kinds.f90", "module kinds\n  integer, parameter :: wp = 4\nend module\n");
    write("k.f90", R"(module kernels
  use kinds
contains
  subroutine Twice(n, x, y)
    integer, intent(in) :: n
    real(wp), intent(in) :: x(n)
    real(wp), intent(out) :: y(n)
    y = GAIN * x
  end subroutine
  subroutine bound(n, x, y) bind(c, name="other_name")
    integer, value :: n
    real :: x(*), y(*)
    y(1:n) = 2 * x(1:n)
  end subroutine
  subroutine assumed(n, x, y)
    real :: x(:), y(:)
  end subroutine
  subroutine wide(n, x, y)
    real(8) :: x(n), y(n)
  end subroutine
end module
)");
    write("old.f",
          "      SUBROUTINE OLD(N, X,\n     &  Y)\n      REAL X(N), Y(N)\n      Y = 2 * X\n      END\n");
    const auto keys = [](const std::string& name, int gain = 2) {
        return fmt::format("entry = '{}'\ntunables = {{ GAIN = [{}] }}", name, gain);
    };
    expect_codelet(
        x_and_y("f32") + doubling_reference, "cpu", "['kinds.f90', 'k.f90', 'old.f']",
        {{"twice", keys("Twice")},
         {"bound", keys("bound")},
         {"old", keys("OLD")},
         {"wrong", keys("twice", 3), "wrong_result"},
         {"assumed", keys("assumed"), "launch_error", "plain arrays"},
         {"wide", keys("wide"), "launch_error", "(f64), and the manifest's 'x' is a buffer of f32"},
         {"absent", keys("absent"), "compile_error", "no public subroutine 'absent'"}});
}

TEST_F(Sources, FortranTakesCharactersWithTheirLengths) {
    write_doubling(*this);
    write("k.f90",
          "subroutine k(side, n, x, y)\ncharacter(*) :: side\nreal :: x(n), y(n)\nif (side == 'L' .and. "
          "len(side) == 1) y = 2 * x\nend subroutine\n");
    expect_codelet(x_and_y("f32", R"({ name = 'side', type = 'u8', value = "'L'" })") + doubling_reference,
                   "cpu", "'k.f90'", {{"k", "entry = 'k'\nargs = ['side', 'n', 'x', 'y']"}});
}

TEST_F(Sources, AWholeProgramsFileNeedsOnlyWhatTheKernelCalls) {
    write("k.c",
          "void parse(void);\nvoid k(int n, char* x, char* y) { __builtin_memcpy(y, x, 4 * n); }\nvoid "
          "needy(int n, float* x, float* y) { parse(); }\nint main() { parse(); }");
    expect_codelet(x_and_y("f32"), "cpu", "'k.c'",
                   {{"k", "entry = 'k'"}, {"needy", "entry = 'needy'", "compile_error", "parse"}});
}

TEST_F(Sources, SetupAndTeardownRunUntimedAroundEachSizeWithTheVariantsStatics) {
    write_doubling(*this);
    write("k.c", R"(#include <stdlib.h>
#include <unistd.h>
static float* planned;
void plan(int n, float* x, float* y, float* gain) {
    if (planned) abort();
    for (int i = 0; i < n; ++i) x[i] = y[i] = 0;
    *(planned = gain) = 2;
    usleep(200000);
}
void run(int n, float* x, float* y, float* gain) { for (int i = 0; i < n; ++i) y[i] = *planned * x[i]; }
void forget(int n, float* x, float* y, float* gain) { planned = 0; }
void fail(int n, float* x, float* y, float* gain) { abort(); })");
    expect_codelet(
        x_and_y("f32", "{ name = 'gain', type = 'f32', count = 1, access = 'scratch' }") + doubling_reference,
        "cpu", "'k.c'",
        {{"planned", "entry = 'run'\nsetup = 'plan'\nteardown = 'forget'"},
         {"unplanned", "entry = 'run'", "crash"},
         {"failing", "entry = 'run'\nsetup = 'plan'\nteardown = 'fail'", "crash", "SIGABRT"}});
    EXPECT_LT(prediction({"n=1000", "--variant", "planned"}).at("time_us"), 200000);
}

TEST_F(Sources, InitSharesTheStaticsOfFunctionsFromItsOwnFile) {
    write("k.c", R"(static float* table; static float two[] = {2};
void init(int n, float* x, float* y) { table = two; }
void k(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = *table * x[i]; })");
    expect_codelet(
        x_and_y("f32") +
            "init = { source = 'k.c', entry = 'init' }\nreference = { source = 'k.c', entry = 'k' }",
        "cpu", "'k.c'", {{"k", "entry = 'k'\ntunables = { UNUSED = [1] }"}});
}

TEST_F(Sources, ALibrarysTunableIsAnArgumentsValue) {
    write(
        "k.c",
        "void k(int n, float* x, float* y, int step) { for (int i = 0; i < n; i += step) y[i] = 2 * x[i]; }");
    ASSERT_EQ(
        std::system(fmt::format("cc -shared -fPIC -o {0}/k.so {0}/k.c", shell_word(folder.string())).c_str()),
        0);
    const std::string text = "name = 'k'\n" +
                             x_and_y("f32", "{ name = 'step', type = 'i32', value = 'STEP' }") +
                             "[[variant]]\nname = 'k'\nbackend = 'cpu'\nlibrary = 'k.so'\nentry = "
                             "'k'\ntunables = { STEP = [1, 2] }";
    write("k.toml", text);
    const json trace = answer({"tune", "k.toml", "--device", "cpu", "--at", "n=192", "--evaluations", "2",
                               "--budget", "200s"})
                           .at("trace");
    EXPECT_EQ(row(trace, "outcome", "wrong_result").at("config").at("STEP"), 2);
    write("k.toml", replaced(text, "STEP = [1, 2]", "STEP = [1], BLOCK = [1, 2]"));
    EXPECT_THAT(perfcal({"codelets", "k.toml"}).err,
                HasSubstr("a library is not compiled, so 'BLOCK' changes nothing"));
}

TEST_P(GpuKernels, SourcesAreJoinedInOrderAndMayBeWrappedAsStrings) {
    write_doubling(*this);
    write_kernels("#define GAIN 2\n");
    write("part.h",
          "// For C++ to include.\nR\"(\nKERNEL k(int n, G float* x, G float* y) { if (I < n) y[I] = GAIN * "
          "x[I]; }\n)\"\n// The end.\n");
    expect_codelet(x_and_y("f32") + doubling_reference, GetParam(), "['k.cu', 'part.h']",
                   {{"k", entry("k")}});
}

TEST_P(GpuKernels, HostCodeIsCompiledWithItsTunablesAndLaunchesItsOwnWork) {
    write("r.c", "void r(int n, float* x, float* y) { for (int i = 0; i < n; ++i) y[i] = x[i]; }");
    write("host.cu", R"(#include <vector>
__global__ void copy(int n, const float* x, float* y) { for (int i = threadIdx.x; i < n; i += 64) y[i] = x[i]; }
void k(int n, const float* x, float* y, cudaStream_t stream) { copy<<<1, 64, 0, stream>>>(n - LOST, x, y); }
void plain(int n, const float* x, float* y) { copy<<<1, 64>>>(n, x, y); }
int main() {})");
    write("host.c", R"(#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
void k(int n, cl_mem x, cl_mem y, cl_command_queue queue) { clEnqueueCopyBuffer(queue, x, y, 0, 0, 4 * (n - LOST), 0, 0, 0); })");
    const std::string sound = "tunables = { LOST = [0] }\n";
    std::vector<Expectation> variants{
        {"sound", sound + "entry = 'k'"},
        {"short", "entry = 'k'\ntunables = { LOST = [1] }", "wrong_result", "y[191] is unwritten"}};
    if (is_cuda())
        variants.insert(variants.end(),
                        {{"plain", sound + "entry = 'plain'"},
                         {"kernel", sound + "entry = 'copy'\ngroups = [1]\ngroup_size = [64]"}});
    expect_codelet(x_and_y("f32") + doubling_reference, GetParam(), is_cuda() ? "'host.cu'" : "'host.c'",
                   variants);
}

TEST_F(CudaKernels, CubCooperativeGroupsAndHalvesCompile) {
    write("k.cu", R"(#include <float.h>
#include <stdint.h>
#include <cooperative_groups.h>
#include <cub/cub.cuh>
#include <cuda_fp16.h>
#define I ((int)(blockIdx.x * 64 + threadIdx.x))
__global__ void serial(int n, const __half* x, __half* y, __half gain) {
    float sum = 0;
    for (int j = I / 64 * 64; j < min(n, I / 64 * 64 + 64); ++j) sum += __half2float(x[j]);
    if (I < n) y[I] = __float2half(2 * sum);
}
template <int threads> __global__ void grouped(int n, const __half* x, __half* y, __half gain) {
    __shared__ typename cub::BlockReduce<float, threads>::TempStorage storage;
    __shared__ float total;
    const float sum = cub::BlockReduce<float, threads>(storage).Sum(I < n ? __half2float(x[I]) : 0);
    if (threadIdx.x == 0) total = fminf(sum, FLT_MAX);
    cooperative_groups::this_grid().sync();
    if (I < n) y[I] = gain * __float2half(total);
})");
    expect_codelet(x_and_y("f16", "{ name = 'gain', type = 'f16', value = 2 }"), "cuda", "'k.cu'",
                   {{"serial", entry("serial")}, {"grouped", entry("grouped<64>", "cooperative = true")}});
}

}  // namespace perfcal::test
