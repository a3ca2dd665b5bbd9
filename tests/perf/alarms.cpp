// How often `compare` cries wolf, and what it catches, on random halves of a file of unchanged processes.

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <set>

#include "formats/measurement_csv.h"
#include "models/comparison/comparison.h"
#include "tests/perf/dataset.h"

namespace perfcal::perf {
namespace {

constexpr int splits = 1000;
constexpr double planted = 1.05;

RunSet half_of(const std::vector<PlainSeries>& all, const std::set<int>& processes) {
    RunSet set{"half", {{.status = RunStatus::complete, .record = {.kind = RunKind::imported}}}};
    for (const auto& plain : all) {
        SeriesResults& series = set.series.emplace_back();
        series.record.codelet.name = plain.codelet;
        series.record.device.id = "device";
        for (const auto& name : plain.size_names) series.record.codelet.sizes.push_back({name});
        for (const auto& row : plain.rows) {
            if (!processes.contains(row.process)) continue;
            const Sizes sizes(row.sizes.begin(), row.sizes.begin() + std::ssize(plain.size_names));
            series.times.emplace_back(plain_time(sizes, row.time_us)).process = row.process;
        }
    }
    return set;
}

bool is_caught(const RunSet& before, RunSet after, size_t series, const Sizes& sizes) {
    for (auto& time : after.series[series].times) time.summary.median_us *= time.sizes == sizes ? planted : 1;
    return std::ranges::any_of(compare_runs(before, after).series[series].cells, [&](const CellChange& cell) {
        return cell.sizes == sizes && cell.change == Change::slower;
    });
}

void run(const std::filesystem::path& file) {
    const std::vector<PlainSeries> all = read_measurements(file, {});
    std::set<int> known;
    for (const auto& row : all[0].rows) known.insert(row.process);
    std::vector<int> processes(known.begin(), known.end());
    const auto middle = processes.begin() + std::ssize(processes) / 2;

    std::mt19937 random(1);
    std::map<Verdict, int> verdicts;
    std::map<size_t, std::map<Sizes, int>> caught;
    constexpr int plantings = splits / 5;
    for (int split = 0; split < splits; ++split) {
        std::ranges::shuffle(processes, random);
        const RunSet before = half_of(all, {processes.begin(), middle});
        const RunSet after = half_of(all, {middle, processes.end()});
        const RunComparison comparison = compare_runs(before, after);
        ++verdicts[comparison.verdict];
        for (size_t series = 0; split < plantings && series < all.size(); ++series) {
            for (const auto& cell : comparison.series[series].cells) {
                caught[series][cell.sizes] += is_caught(before, after, series, cell.sizes) ? 1 : 0;
            }
        }
    }
    fmt::print("{} processes; of {} comparisons, {} raised a false alarm and {} were incomplete.\n",
               processes.size(), splits, verdicts[Verdict::regression], verdicts[Verdict::incomplete]);
    fmt::print("A slowdown of {:.0f}% in one cell is caught, of {} times:\n{:<16}{:>12}{:>12}\n",
               100 * (planted - 1), plantings, "", "on average", "worst cell");
    for (const auto& [series, cells] : caught) {
        double total = 0;
        int worst = plantings;
        for (const auto& [sizes, count] : cells) {
            total += count;
            worst = std::min(worst, count);
        }
        fmt::print("{:<16}{:>11.1f}%{:>11.1f}%\n", all[series].codelet,
                   100 * total / plantings / static_cast<double>(cells.size()), 100.0 * worst / plantings);
    }
}

}  // namespace
}  // namespace perfcal::perf

int main(int argc, char** argv) try {
    if (argc != 2) throw std::invalid_argument("usage: perfcal-alarms FILE.csv");
    perfcal::perf::run(argv[1]);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
