// How near to the optimum a search comes on recorded spaces, and what its own steps cost.

#include "engine/search/search.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "core/stopwatch.h"
#include "formats/space_file.h"

namespace perfcal::perf {
namespace {

using namespace tune;

constexpr std::array<size_t, 3> checkpoints{50, 100, 200};
using Scores = std::array<double, checkpoints.size()>;

/// The mean of best time / found time at each checkpoint.
Scores score(const RecordedSpace& recording, Strategy strategy, int seeds) {
    double optimum = INFINITY;
    for (const auto& [candidate, time] : recording.times_us)
        optimum = std::min(optimum, time.value_or(INFINITY));
    const Replay replay(recording);
    Scores scores{};
    for (int seed = 1; seed <= seeds; ++seed) {
        const std::vector<Evaluation> trace = replay.run(strategy, seed, checkpoints.back());
        for (size_t i = 0; i < checkpoints.size(); ++i) {
            double found = INFINITY;
            for (const auto& each : std::span(trace).first(std::min(checkpoints[i], trace.size()))) {
                found = std::min(found, each.time.value_or(INFINITY));
            }
            scores[i] += optimum / found / seeds;
        }
    }
    return scores;
}

void print_row(const std::string& name, const Scores& model, const Scores& random) {
    fmt::print("{:<32} {:.3f} {:.3f} {:.3f}    {:.3f} {:.3f} {:.3f}\n", name, model[0], model[1], model[2],
               random[0], random[1], random[2]);
    std::fflush(stdout);
}

void score_folder(const std::filesystem::path& folder, int seeds) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() == ".csv") files.push_back(entry.path());
    }
    if (files.empty()) throw Error("{} has no .csv files", folder.string());
    std::ranges::sort(files);
    fmt::print(
        "best time / found time after 50, 100 and 200 evaluations, over {} seeds\n{:<32} {:<20} random\n",
        seeds, "", "model");
    std::array<Scores, 2> means{};
    for (const auto& file : files) {
        const RecordedSpace recording = read_space(file, {});
        const std::array both{score(recording, Strategy::model, seeds),
                              score(recording, Strategy::random, seeds)};
        print_row(file.stem(), both[0], both[1]);
        for (size_t i = 0; i < checkpoints.size(); ++i) {
            for (const int which : {0, 1})
                means[which][i] += both[which][i] / static_cast<double>(files.size());
        }
    }
    print_row("mean", means[0], means[1]);
}

/// A made-up space with ten values for each tunable, in which some configurations fail.
void time_steps(int tunables) {
    Variant variant;
    std::vector<std::string> names{"n"};
    for (int i = 0; i < tunables; ++i) {
        names.push_back(fmt::format("T{}", i));
        variant.tunables.push_back({names.back(), {"1", "2", "3", "4", "6", "8", "12", "16", "24", "32"}});
    }
    variant.require.emplace_back("T0*T1 <= 1024", names, Arithmetic::integer);
    const Stopwatch starting;
    const Space space = space_of(variant, {{1}});
    Search search(space, Strategy::model, 1);
    auto candidate = search.ask();
    const double start_s = starting.seconds();

    fmt::print("{:.0e} configurations: starts in {:.3f} s; a step takes", space.size(), start_s);
    for (const size_t until : {200, 1000}) {
        const size_t first = search.evaluations().size();
        const Stopwatch stepping;
        for (; search.evaluations().size() < until; candidate = search.ask()) {
            const Candidate& places = candidate.value();
            double time = 1;
            for (size_t i = 0; i < places.size(); ++i)
                time += std::abs(std::sin(places[i] * 0.4 + static_cast<double>(i)));
            search.tell(places, places[0] + places[2] > 14 ? std::nullopt : std::optional(time));
        }
        fmt::print(" {:.1f} ms up to {},", 1e3 * stepping.seconds() / static_cast<double>(until - first),
                   until);
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print(" in {} MB\n", usage.ru_maxrss / 1000);
}

}  // namespace
}  // namespace perfcal::perf

int main(int argc, char** argv) try {
    if (argc < 2 || argc > 3) throw perfcal::Error("usage: perfcal-search FOLDER_OF_SPACES [SEEDS]");
    perfcal::perf::time_steps(9);
    perfcal::perf::time_steps(5);
    perfcal::perf::score_folder(argv[1], argc > 2 ? std::stoi(argv[2]) : 20);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
