// Prints the microseconds of one linear-algebra built-in's call, made directly: perfcal-plain-blas dsyrk
// 8192. tests/perf/score.py runs it at sizes that take seconds, so one execution is enough.

#include <cblas.h>
#include <fmt/format.h>
#include <lapacke.h>

#include <chrono>
#include <random>
#include <string_view>
#include <vector>

namespace {

template <class T, class Gemm, class Syrk, class Trsm, class Potrf>
double execution_us(std::string_view name, int n, Gemm gemm, Syrk syrk, Trsm trsm, Potrf potrf) {
    const auto side = static_cast<size_t>(n);
    std::vector<T> a(side * side);
    std::minstd_rand random(side);
    std::uniform_real_distribution<T> any(-1, 1);
    for (T& value : a) value = any(random);
    std::vector<T> b = a;
    std::vector<T> c = a;
    for (size_t i = 0; i < side; ++i) b[i * (side + 1)] = static_cast<T>(2 * n);

    const auto start = std::chrono::steady_clock::now();
    if (name == "gemm")
        gemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, -1, a.data(), n, b.data(), n, 1, c.data(), n);
    if (name == "syrk") syrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, -1, a.data(), n, 1, c.data(), n);
    if (name == "trsm")
        trsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n, n, 1, b.data(), n, c.data(),
             n);
    if (name == "potrf") potrf(LAPACK_COL_MAJOR, 'L', n, b.data(), n);
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    const auto n = static_cast<int>(std::strtol(argv[2], nullptr, 10));
    fmt::print("{}\n", argv[1][0] == 's' ? execution_us<float>(argv[1] + 1, n, cblas_sgemm, cblas_ssyrk,
                                                               cblas_strsm, LAPACKE_spotrf_work)
                                         : execution_us<double>(argv[1] + 1, n, cblas_dgemm, cblas_dsyrk,
                                                                cblas_dtrsm, LAPACKE_dpotrf_work));
}
