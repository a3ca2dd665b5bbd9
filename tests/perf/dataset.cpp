#include "tests/perf/dataset.h"

#include <random>
#include <set>

#include "formats/measurement_csv.h"

namespace perfcal::perf {
namespace {

namespace fs = std::filesystem;

/// Nothing unless the file is one series of times.
std::optional<Dataset> read_one(const fs::path& path) {
    std::vector<PlainSeries> all;
    try {
        all = read_measurements(path, {.decimal_mark = '.'});
    } catch (const Error&) {
        return std::nullopt;
    }
    if (all.size() != 1 || all[0].size_names.empty()) return std::nullopt;
    Dataset dataset{path.stem().string()};
    dataset.codelet.name = dataset.name;
    for (const auto& name : all[0].size_names) dataset.codelet.sizes.push_back({name});
    for (const auto& row : all[0].rows) {
        const auto sizes = std::span(row.sizes).first(all[0].size_names.size());
        dataset.train.push_back(plain_time({sizes.begin(), sizes.end()}, row.time_us));
    }
    return dataset;
}

void split(Dataset& dataset, size_t most_sizes_seen) {
    std::vector<Point> points = pool_visits(dataset.train).all;
    std::set<Sizes> seen{points.front().sizes, points.back().sizes};
    std::mt19937_64 random(1);
    while (seen.size() < std::min(most_sizes_seen, points.size() / 2)) {
        seen.insert(points[random() % points.size()].sizes);
    }
    for (auto& time : std::exchange(dataset.train, {})) {
        (seen.contains(time.sizes) ? dataset.train : dataset.test).push_back(std::move(time));
    }
}

}  // namespace

std::map<std::string, std::vector<Dataset>> read_datasets(const fs::path& root, size_t most_sizes_seen) {
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
        if (entry.path().extension() == ".csv") files.insert(entry.path());
    }
    std::map<std::string, std::vector<Dataset>> groups;
    for (const auto& file : files) {
        fs::path folder = file.parent_path();
        auto dataset = folder.filename() != "test" ? read_one(file) : std::nullopt;
        if (!dataset) continue;
        if (folder.filename() == "train") {
            folder = folder.parent_path();
            dataset->test = read_one(folder / "test" / file.filename()).value_or(Dataset{}).train;
        } else {
            split(*dataset, most_sizes_seen);
        }
        if (!dataset->test.empty())
            groups[fs::relative(folder, root).string()].push_back(std::move(*dataset));
    }
    return groups;
}

StoredTime plain_time(const Sizes& sizes, double time_us) {
    return {sizes, Clock::host, Cache::warm, Verification::none, {time_us, time_us, time_us}};
}

}  // namespace perfcal::perf
