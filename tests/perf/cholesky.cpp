// Runs a real StarPU Cholesky on the CPU at each tile of a plan, and compares the makespans:
//   perfcal plan --app cholesky n=7680 --device cpu --json | OPENBLAS_NUM_THREADS=1 perfcal-cholesky

#include <cblas.h>
#include <fmt/format.h>
#include <lapacke.h>
#include <perfcal/starpu.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <perfcal/perfcal.hpp>
#include <random>

namespace {

constexpr int passes = 5;

float* tile_of(void* buffer) {
    return reinterpret_cast<float*>(STARPU_MATRIX_GET_PTR(buffer));
}

int side_of(void* buffer) {
    return static_cast<int>(STARPU_MATRIX_GET_NX(buffer));
}

// The calls that the built-in codelets make.

void potrf(void** tiles, void* /*arguments*/) {
    const int n = side_of(tiles[0]);
    if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'L', n, tile_of(tiles[0]), n) != 0) std::abort();
}

void trsm(void** tiles, void* /*arguments*/) {
    const int n = side_of(tiles[0]);
    cblas_strsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n, n, 1, tile_of(tiles[0]),
                n, tile_of(tiles[1]), n);
}

void syrk(void** tiles, void* /*arguments*/) {
    const int n = side_of(tiles[0]);
    cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, -1, tile_of(tiles[0]), n, 1, tile_of(tiles[1]),
                n);
}

void gemm(void** tiles, void* /*arguments*/) {
    const int n = side_of(tiles[0]);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, -1, tile_of(tiles[0]), n, tile_of(tiles[1]),
                n, 1, tile_of(tiles[2]), n);
}

size_t cube(starpu_task* task, int64_t* sizes) {
    perfcal_starpu_length(task, sizes);
    sizes[1] = sizes[2] = sizes[0];
    return 3;
}

/// It reads all its tiles and writes the last. StarPU asks libperfcal what it costs.
class Kernel {
public:
    Kernel(const perfcal::Models& models, const char* name, starpu_cpu_func_t function, int tiles) {
        codelet_.cpu_funcs[0] = function;
        codelet_.nbuffers = tiles;
        for (int i = 0; i < tiles; ++i) codelet_.modes[i] = i + 1 < tiles ? STARPU_R : STARPU_RW;
        perfcal::check(perfcal_starpu_attach(&model_, models.get(), name, &codelet_,
                                             tiles == 3 ? cube : perfcal_starpu_length));
    }

    void submit(int priority, std::initializer_list<starpu_data_handle_t> tiles) {
        starpu_task* task = starpu_task_create();
        task->cl = &codelet_;
        task->priority = priority;
        std::ranges::copy(tiles, task->handles);
        if (starpu_task_submit(task) != 0) throw std::runtime_error("StarPU has no worker for a task");
    }

private:
    starpu_codelet codelet_{};
    perfcal_starpu_model model_{};
};

/// The lower tiles of a positive-definite matrix, each in one piece.
class Matrix {
public:
    Matrix(int n, int tile) : count((n + tile - 1) / tile) {
        std::minstd_rand random(1);
        std::uniform_real_distribution<float> values(-1, 1);
        const auto side = static_cast<size_t>(tile);
        for (int i = 0; i < count; ++i) {
            for (int j = 0; j <= i; ++j) {
                std::vector<float>& numbers = tiles_.emplace_back(side * side);
                std::ranges::generate(numbers, [&] { return values(random); });
                for (size_t d = 0; i == j && d < side; ++d)
                    numbers[d * side + d] = static_cast<float>(count * tile);
                starpu_matrix_data_register(&handles_.emplace_back(), STARPU_MAIN_RAM,
                                            reinterpret_cast<uintptr_t>(numbers.data()), tile, tile, tile,
                                            sizeof(float));
            }
        }
    }
    ~Matrix() { std::ranges::for_each(handles_, starpu_data_unregister); }

    starpu_data_handle_t operator()(int i, int j) const { return handles_[i * (i + 1) / 2 + j]; }

    int count;

private:
    std::vector<std::vector<float>> tiles_;
    std::vector<starpu_data_handle_t> handles_;
};

struct Cholesky {
    explicit Cholesky(const perfcal::Models& models)
        : factor(models, "spotrf", potrf, 1),
          solve(models, "strsm", trsm, 2),
          square(models, "ssyrk", syrk, 2),
          multiply(models, "sgemm", gemm, 3) {}

    double makespan_us(const Matrix& a) {
        const double start_us = starpu_timing_now();
        for (int k = 0; k < a.count; ++k) {
            factor.submit(-3 * k, {a(k, k)});
            for (int i = k + 1; i < a.count; ++i) solve.submit(-2 * k - i, {a(k, k), a(i, k)});
            for (int j = k + 1; j < a.count; ++j) {
                square.submit(-k - 2 * j, {a(j, k), a(j, j)});
                for (int i = j + 1; i < a.count; ++i)
                    multiply.submit(-k - j - i, {a(i, k), a(j, k), a(i, j)});
            }
        }
        starpu_task_wait_for_all();
        return starpu_timing_now() - start_us;
    }

    Kernel factor;
    Kernel solve;
    Kernel square;
    Kernel multiply;
};

void compare(const nlohmann::json& plan, Cholesky& cholesky) {
    std::map<int, std::array<double, passes>> times_us;
    for (int pass = 0; pass < passes; ++pass) {
        for (const auto& row : plan.at("tiles"))
            times_us[row.at("tile")][pass] = cholesky.makespan_us(Matrix(plan.at("n"), row.at("tile")));
    }
    std::map<int, double> medians_us;
    fmt::print("{:>6}{:>14}{:>14}{:>8}\n", "tile", "planned, ms", "measured, ms", "error");
    for (const auto& row : plan.at("tiles")) {
        const int tile = row.at("tile");
        const double planned_us = row.at("makespan_us");
        std::ranges::sort(times_us[tile]);
        const double measured_us = medians_us[tile] = times_us[tile][passes / 2];
        fmt::print("{:6}{:14.1f}{:14.1f}{:+7.1f}%\n", tile, planned_us / 1e3, measured_us / 1e3,
                   100 * (planned_us / measured_us - 1));
    }
    const auto [best, best_us] =
        *std::ranges::min_element(medians_us, {}, [](const auto& entry) { return entry.second; });
    fmt::print("The recommended tile, {}, took {:.1f}% longer than the best, {}.\n",
               plan.at("tile").get<int>(), 100 * (medians_us[plan.at("tile")] / best_us - 1), best);
}

}  // namespace

int main() try {
    const auto plan = nlohmann::json::parse(std::cin);
    const perfcal::Models models;
    setenv("STARPU_SCHED", "dmdas", 0);
    setenv("STARPU_NCUDA", "0", 1);
    setenv("STARPU_NOPENCL", "0", 1);
    if (starpu_init(nullptr) != 0) throw std::runtime_error("StarPU does not start");
    fmt::print("{} workers\n", starpu_worker_get_count());
    Cholesky cholesky(models);
    compare(plan, cholesky);
    starpu_shutdown();
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
