// Times libperfcal beside StarPU's look-up of a history entry, on models of recorded times.

#include <benchmark/benchmark.h>
#include <starpu.h>

#include <array>
#include <fstream>
#include <perfcal/perfcal.hpp>
#include <random>

#include "tests/perf/sample_databases.h"

namespace {

namespace fs = std::filesystem;
using perfcal::perf::SampleDatabases;

constexpr size_t query_count = 16384;  // too many for the branch predictor to learn, or a scheduler to keep
constexpr uint32_t tile = 960;

/// Seeded, and spread evenly over the log of each size.
std::vector<int64_t> random_sizes(size_t count, double least, double greatest) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> logs(std::log(least), std::log(greatest));
    std::vector<int64_t> sizes(query_count * count);
    for (auto& size : sizes) size = std::llround(std::exp(logs(random)));
    return sizes;
}

/// The first few, over and over, as a tiled algorithm has them.
std::vector<int64_t> repeated(std::vector<int64_t> sizes) {
    const size_t period = 8 * sizes.size() / query_count;
    for (size_t i = period; i < sizes.size(); ++i) sizes[i] = sizes[i - period];
    return sizes;
}

/// A task with three buffers, and a history entry for it. It must outlive StarPU.
struct StarpuTask {
    void prepare() {
        model.type = STARPU_HISTORY_BASED;
        model.symbol = "speed";
        codelet.nbuffers = 3;
        codelet.model = &model;
        starpu_task_init(&task);
        task.cl = &codelet;
        for (int i = 0; i < codelet.nbuffers; ++i)
            starpu_matrix_data_register(&task.handles[i], -1, 0, tile, tile, tile, sizeof(double));
        arch = starpu_worker_get_perf_archtype(0, STARPU_NMAX_SCHED_CTXS);
        starpu_task_expected_length(&task, arch, 0);
        for (int sample = 0; sample < 20; ++sample)
            starpu_perfmodel_update_history(&model, &task, arch, 0, 0, 100);
        if (starpu_task_expected_length(&task, arch, 0) != 100)
            throw std::runtime_error("StarPU has no entry");
    }

    starpu_perfmodel model{};
    starpu_codelet codelet{};
    starpu_task task{};
    starpu_perfmodel_arch* arch = nullptr;
};

/// Its best case: it hashes a task's buffers once, and keeps the result.
void look_up(benchmark::State& state, StarpuTask* known) {
    for ([[maybe_unused]] auto pass : state) {
        for (int64_t i = 0; i < state.range(0); ++i)
            starpu_task_expected_length(&known->task, known->arch, 0);
    }
}

void predict(benchmark::State& state, const perfcal_model* model, const std::vector<int64_t>& sizes) {
    const size_t count = sizes.size() / query_count;
    perfcal_estimate estimate{};
    size_t query = 0;
    for ([[maybe_unused]] auto pass : state) {
        if (perfcal_predict(model, &sizes[query++ % query_count * count], count, &estimate) != PERFCAL_OK)
            state.SkipWithError(perfcal_last_error());
    }
}

void observe(benchmark::State& state, const perfcal_model* model, const std::vector<int64_t>& sizes) {
    size_t query = 0;
    for ([[maybe_unused]] auto pass : state)
        perfcal_observe(model, nullptr, &sizes[query++ % query_count], 1, 50);
}

/// Each task is placed, and ends when 32 more have been.
void place(benchmark::State& state, const perfcal::Models* models, const char* codelet,
           const std::vector<int64_t>& sizes) {
    const size_t count = sizes.size() / query_count;
    const perfcal::Scheduler scheduler(*models);
    std::array<perfcal_placement, 32> placements{};
    size_t query = 0;
    for ([[maybe_unused]] auto pass : state) {
        const int64_t* these = &sizes[query % query_count * count];
        const auto bytes = [&](size_t a, size_t b) {
            return count > 1 ? 8 * these[a] * these[b] : 8 * these[0];
        };
        std::array<perfcal_buffer, 3> buffers{
            {{bytes(0, 2), PERFCAL_HOST_MEMORY, PERFCAL_READ},
             {bytes(1, 2), PERFCAL_HOST_MEMORY | (2U << query % 8), PERFCAL_READ},
             {bytes(0, 1), PERFCAL_HOST_MEMORY, PERFCAL_READWRITE}}};
        perfcal_placement& placement = placements[query % placements.size()];
        if (query++ >= placements.size()) scheduler.ended(placement);
        placement = scheduler.place({codelet, these, count, buffers.data(), buffers.size()}, 0);
    }
}

void open(benchmark::State& state, const fs::path& database) {
    for ([[maybe_unused]] auto pass : state) const perfcal::Models models(database.c_str());
}

/// The whole command, on tasks of random sizes that each wait for two earlier ones.
void plan(benchmark::State& state, const SampleDatabases* databases) {
    const fs::path graph = databases->folder / "graph.json";
    std::mt19937_64 random(1);
    std::ofstream out(graph);
    for (int64_t task = 0; task < state.range(0); ++task) {
        out << (task == 0 ? "[" : ",\n") << R"({"codelet": "triad_f64", "sizes": {"n": )"
            << 4096 + random() % 100'000 * 100 << "}";
        if (task > 100)
            out << R"(, "after": [)" << task - 1 - random() % 100 << ", " << random() % task << "]";
        out << "}";
    }
    out << "]" << std::flush;
    setenv("PROGRAM", (fs::read_symlink("/proc/self/exe").parent_path() / "perfcal").c_str(), 1);
    setenv("GRAPH", graph.c_str(), 1);
    setenv("PERFCAL_DB", databases->eight_devices.c_str(), 1);
    for ([[maybe_unused]] auto pass : state) {
        if (std::system(R"("$PROGRAM" plan "$GRAPH" >/dev/null)") != 0) state.SkipWithError("plan failed");
    }
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (argc != 2) throw std::invalid_argument("usage: perfcal-speed DATA_FOLDER/gpu/h100 [--benchmark_...]");
    const SampleDatabases databases(argv[1]);
    setenv("STARPU_PERF_MODEL_DIR", databases.folder.c_str(), 1);
    setenv("STARPU_NCPU", "1", 1);
    setenv("STARPU_SILENT", "1", 1);
    if (starpu_init(nullptr) != 0) throw std::runtime_error("StarPU does not start");
    starpu_pause();
    StarpuTask known;
    known.prepare();

    const perfcal::Models models(databases.eight_devices.c_str());
    const perfcal_model* triad = models.find("triad_f64", "cuda0").value().get();
    const perfcal_model* gemm = models.find("dgemm_mnk", "cuda0").value().get();
    // Within the recorded ranges.
    const auto lengths = random_sizes(1, 4096, 3e7);
    const auto sides = random_sizes(3, 64, 3000);
    using benchmark::RegisterBenchmark;
    RegisterBenchmark("starpu_task_expected_length", look_up, &known)->Arg(1)->Arg(8);
    RegisterBenchmark("perfcal_predict/1 size", predict, triad, lengths);
    RegisterBenchmark("perfcal_predict/3 sizes", predict, gemm, sides);
    RegisterBenchmark("perfcal_observe", observe, triad, lengths);
    RegisterBenchmark("perfcal_place/8 devices/1 size", place, &models, "triad_f64", lengths);
    RegisterBenchmark("perfcal_place/8 devices/3 sizes", place, &models, "dgemm_mnk", sides);
    RegisterBenchmark("perfcal_place/8 devices/3 sizes, repeated", place, &models, "dgemm_mnk",
                      repeated(sides));
    RegisterBenchmark("perfcal_open/1000 models", open, databases.thousand_models)
        ->Unit(benchmark::kMillisecond);
    RegisterBenchmark("perfcal plan", plan, &databases)
        ->Arg(100'000)
        ->Arg(400'000)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
    benchmark::RunSpecifiedBenchmarks();
    starpu_resume();
    starpu_shutdown();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
