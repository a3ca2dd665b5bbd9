// Scores the served models on recorded times, beside StarPU's forms and log-log interpolation.

#include <fmt/format.h>
#include <sys/resource.h>

#include <boost/math/statistics/linear_regression.hpp>
#include <random>
#include <set>

#include "core/stopwatch.h"
#include "models/families/history.h"
#include "models/families/power_laws.h"
#include "models/fitting/fit.h"
#include "tests/perf/dataset.h"

namespace perfcal::perf {
namespace {

using Figures = std::vector<double>;
using LogTime = std::function<double(const Sizes&)>;

/// Prints a row of percentages for each dataset, then the means of those with one size and with several.
void print_table(const std::string& heading, const std::vector<Dataset>& datasets,
                 const std::function<Figures(const Dataset&)>& figures_of) {
    const auto print_row = [](const std::string& name, const Figures& sums, double count) {
        fmt::print("{:<30}", name);
        for (const double sum : sums) fmt::print("{:8.2f}", 100 * sum / count);
        fmt::print("\n");
    };
    std::map<std::string, std::pair<Figures, double>> totals;
    for (const auto& dataset : datasets) {
        const Figures figures = figures_of(dataset);
        if (figures.empty()) continue;
        if (totals.empty()) fmt::print("\n{}\n", heading);
        print_row(dataset.name, figures, 1);
        const bool is_link = dataset.name.starts_with("h2d") || dataset.name.starts_with("d2h");
        auto& [sums, count] = totals[dataset.codelet.sizes.size() > 1 ? "mean, several sizes"
                                     : is_link                        ? "mean, host links"
                                                                      : "mean, one size"];
        sums.resize(figures.size());
        std::ranges::transform(sums, figures, sums.begin(), std::plus{});
        ++count;
    }
    for (const auto& [name, total] : totals) print_row(name, total.first, total.second);
}

/// Appends the median and the 90th percentile.
void add_errors(Figures& figures, const std::vector<StoredTime>& test, const LogTime& log_time) {
    std::vector<double> errors;
    for (const auto& time : test) errors.push_back(std::log(time.summary.median_us) - log_time(time.sizes));
    const Accuracy accuracy = accuracy_of(errors);
    figures.insert(figures.end(), {accuracy.median, accuracy.p90});
}

/// The errors and the coverage of the table, as a database would serve it.
Figures score_model(const CodeletInfo& codelet, const Points& points, const std::vector<StoredTime>& test) {
    const TimeTable table = TimeTable::from_bytes(fit_model(codelet, points).table.to_bytes()).value();
    Figures figures;
    add_errors(figures, test, [&](const Sizes& sizes) { return std::log(table.predict(sizes).time_us); });
    const auto inside = std::ranges::count_if(test, [&](const StoredTime& time) {
        const Estimate estimate = table.predict(time.sizes);
        return estimate.low_us <= time.summary.median_us && time.summary.median_us <= estimate.high_us;
    });
    figures.push_back(static_cast<double>(inside) / static_cast<double>(test.size()));
    return figures;
}

/// Least squares on log axes, with no care for outliers, as StarPU fits it.
LogTime plain_power_law(std::span<const Observation> observations) {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const auto& each : observations) {
        xs.push_back(each.log_volume());
        ys.push_back(each.log_time);
    }
    const auto line = boost::math::statistics::simple_ordinary_least_squares(xs, ys);
    return [line](const Sizes& sizes) { return line.first + line.second * std::log(volume(sizes)); };
}

template <class Fitted>
LogTime fitted(const Observations& observations) {
    return [fit = Fitted(observations)](const Sizes& sizes) { return fit.log_time(locate(sizes)); };
}

Figures within_range(const Dataset& dataset) {
    const Points points = pool_visits(dataset.train);
    const Observations observations = points.observations();
    Figures figures = score_model(dataset.codelet, points, dataset.test);
    add_errors(figures, dataset.test, plain_power_law(observations.all));
    add_errors(figures, dataset.test, fitted<OffsetPowerLaw>(observations));
    add_errors(figures, dataset.test, fitted<History>(observations));
    return figures;
}

/// How far the table is from the model that it stands for, at the test sizes that it interpolates.
Figures table_against_model(const Dataset& dataset) {
    const Model model = fit_model(dataset.codelet, pool_visits(dataset.train));
    std::vector<StoredTime> full;
    for (const auto& time : dataset.test) {
        if (model.table.predict(time.sizes).basis != Basis::interpolated) continue;
        full.push_back(
            plain_time(time.sizes, std::exp(model.regression->log_times({locate(time.sizes)})[0])));
    }
    Figures figures;
    if (!full.empty())
        add_errors(figures, full,
                   [&](const Sizes& sizes) { return std::log(model.table.predict(sizes).time_us); });
    return figures;
}

Figures beyond_range(const Dataset& dataset) {
    Points points = pool_visits(dataset.train);
    points.all.resize(points.all.size() * 3 / 4);
    std::vector<StoredTime> test = dataset.test;
    std::erase_if(test,
                  [&](const auto& time) { return volume(time.sizes) <= volume(points.all.back().sizes); });
    if (test.empty() || points.all.size() < 4) return {};
    Figures figures = score_model(dataset.codelet, points, test);
    add_errors(figures, test, plain_power_law(points.observations().all));
    return figures;
}

/// On made-up times with a floor, a cliff, an alignment effect and noise.
void time_fit(size_t count, size_t dimensions) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> octaves(4, dimensions == 1 ? 28 : 13);
    std::lognormal_distribution<double> noise(0, 0.02);
    std::vector<StoredTime> times;
    for (std::set<Sizes> seen; seen.size() < count;) {
        Sizes sizes(dimensions);
        for (auto& size : sizes) size = std::llround(std::exp2(octaves(random)));
        const double work =
            1e-4 * volume(sizes) * (volume(sizes) > 1e7 ? 2 : 1) * (sizes[0] % 2 == 0 ? 1 : 1.2);
        if (seen.insert(sizes).second) times.push_back(plain_time(sizes, (5 + work) * noise(random)));
    }
    const double start = now_s();
    const Model model = fit_model({.sizes = std::vector<SizeRange>(dimensions, {"n"})}, pool_visits(times));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("{:>6} points of {} size(s): {:6.2f} s, {:4} MB at the peak so far, a table of {} bytes\n",
               count, dimensions, now_s() - start, usage.ru_maxrss / 1024, model.table.to_bytes().size());
}

void run(const std::filesystem::path& root, size_t most_sizes_seen) {
    fmt::print("Relative errors in percent: the median and the 90th percentile.\n");
    for (const auto& [group, datasets] : read_datasets(root, most_sizes_seen)) {
        print_table(fmt::format("{:<30}{:>16}{:>8}{:>16}{:>16}{:>16}", group, "perfcal", "inside", "a*x^b",
                                "a*x^b + c", "interpolation"),
                    datasets, within_range);
        print_table(fmt::format("{:<30}{:>16}", group + ", table against model", "difference"), datasets,
                    table_against_model);
        print_table(fmt::format("{:<30}{:>16}{:>8}{:>16}", group + ", top quarter unseen", "perfcal",
                                "inside", "a*x^b"),
                    datasets, beyond_range);
    }
    fmt::print("\nFitting, on one core\n");
    for (const size_t count : {40, 500, 50'000}) {
        for (const size_t dimensions : {1, 3}) time_fit(count, dimensions);
    }
}

}  // namespace
}  // namespace perfcal::perf

int main(int argc, char** argv) try {
    if (argc < 2) throw std::invalid_argument("usage: perfcal-accuracy DATA_FOLDER [MOST_TRAINING_SIZES]");
    perfcal::perf::run(argv[1], argc > 2 ? std::stoul(argv[2]) : 100);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
