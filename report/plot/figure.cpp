#include "report/plot/figure.h"

#include <fmt/ranges.h>

#include "sched/placement/crossovers.h"
#include "serve/query/coverage.h"

namespace perfcal {
namespace {

constexpr int stops_on_line = 160;
constexpr int fewest_points_on_path = 3;

/// From the box's least corner to its greatest.
std::vector<Sizes> diagonal(const Box& box, size_t dimensions) {
    std::vector<Sizes> path;
    for (int stop = 0; stop <= stops_on_line; ++stop) {
        Sizes sizes;
        for (size_t axis = 0; axis < dimensions; ++axis) {
            const double size = box.low[axis] * std::exp2(box.octaves(axis) * stop / stops_on_line);
            sizes.push_back(std::llround(std::clamp(well_aligned(size), box.low[axis], box.high[axis])));
        }
        if (path.empty() || path.back() != sizes) path.push_back(sizes);
    }
    return path;
}

/// The models of one device's variants.
struct DeviceCurves {
    std::string device;
    std::vector<TimeTable> tables;

    Estimate predict(const Sizes& sizes) const {
        std::vector<Estimate> all;
        for (const auto& table : tables) all.push_back(table.predict(sizes));
        return std::ranges::min(all, {}, [](const Estimate& each) {
            return std::pair(each.basis == Basis::extrapolated, each.time_us);
        });
    }
};

std::vector<Crossover> find_crossovers(const std::vector<DeviceCurves>& devices_curves,
                                       const std::vector<Sizes>& path) {
    const auto times_at = [&](const Sizes& sizes) {
        std::vector<double> times;
        for (const auto& device_curves : devices_curves)
            times.push_back(device_curves.predict(sizes).time_us);
        return times;
    };
    // Each lies outside the other's interval.
    const auto is_clear = [&](const Sizes& sizes, size_t winner, size_t loser) {
        const Estimate fast = devices_curves[winner].predict(sizes);
        const Estimate slow = devices_curves[loser].predict(sizes);
        return fast.high_us < slow.time_us && fast.time_us < slow.low_us;
    };
    const std::vector<FastestRange> fastest_ranges = find_fastest_ranges(path, times_at, is_clear);
    std::vector<Crossover> crossovers;
    for (size_t i = 1; i < fastest_ranges.size(); ++i) {
        const Sizes& sizes = fastest_ranges[i].from;
        const DeviceCurves& loser = devices_curves[fastest_ranges[i - 1].device];
        const DeviceCurves& winner = devices_curves[fastest_ranges[i].device];
        const Estimate estimate = winner.predict(sizes);
        if (std::max(estimate.basis, loser.predict(sizes).basis) != Basis::extrapolated)
            crossovers.push_back({sizes, estimate.time_us, loser.device, winner.device});
    }
    return crossovers;
}

void trace_models(Figure& figure) {
    Box box;
    for (const auto& curve : figure.curves) {
        if (curve.model == nullptr) continue;
        box.include(curve.model->table.range.box.low);
        box.include(curve.model->table.range.box.high);
    }
    if (std::isinf(box.low[0])) return;
    figure.path = diagonal(box, figure.codelet().sizes.size());
    std::vector<DeviceCurves> devices_curves;
    for (auto& curve : figure.curves) {
        if (curve.model == nullptr) continue;
        const std::string& device = curve.record->device.id;
        if (devices_curves.empty() || devices_curves.back().device != device)
            devices_curves.push_back({device});
        TimeTable& table = devices_curves.back().tables.emplace_back(curve.model->table);
        table.measured = {};  // those are the marks, and would be spikes in the line
        for (const auto& sizes : figure.path) {
            if (const Estimate estimate = table.predict(sizes); estimate.basis != Basis::extrapolated)
                curve.line.emplace_back(sizes, estimate);
        }
    }
    // A copy has its device already.
    if (!is_transfer_name(figure.codelet().name))
        figure.crossovers = find_crossovers(devices_curves, figure.path);
}

/// A path that misses the measurements would only fade them all.
void drop_path_if_bare(Figure& figure) {
    const auto is_on_path = [&](const Point& point) { return !figure.is_off_path(point.sizes); };
    ptrdiff_t count = 0;
    for (const auto& curve : figure.curves) count += std::ranges::count_if(curve.points, is_on_path);
    if (count < fewest_points_on_path) figure.path.clear();
}

std::vector<Curve> unmodelled_curves(const Snapshot& snapshot, const Conditions& conditions) {
    std::vector<Curve> curves;
    for (const auto& pool : latest_pools(snapshot.series(), conditions)) {
        const SeriesRecord& record = pool.record();
        const DeviceModel* model = snapshot.find(record.codelet.name, record.device.id);
        if (model == nullptr || model->variant(record.variant) == nullptr)
            curves.push_back({&record, nullptr, pool.points().all});
    }
    return curves;
}

}  // namespace

double abscissa(const Sizes& sizes) {
    return sizes.empty() ? 1 : std::pow(volume(sizes), 1 / static_cast<double>(sizes.size()));
}

bool Figure::has_extent() const {
    const double first = volume(curves.front().points.front().sizes);
    return std::ranges::any_of(curves, [&](const Curve& curve) {
        return volume(curve.points.front().sizes) != first || volume(curve.points.back().sizes) != first;
    });
}

bool Figure::is_off_path(const Sizes& sizes) const {
    if (path.empty() || sizes.size() < 2) return false;
    const Sizes& alike = *std::ranges::lower_bound(path.begin(), path.end() - 1, volume(sizes), {},
                                                   [](const Sizes& each) { return volume(each); });
    return !std::ranges::equal(sizes, alike, [](int64_t a, int64_t b) { return a <= 2 * b && b <= 2 * a; });
}

Axis size_axis(const CodeletInfo& codelet) {
    const std::vector<std::string> names = codelet.size_names();
    const std::string list = fmt::format("{}", fmt::join(names, ", "));
    return {names.size() > 1 ? "geometric mean of " + list : list,
            list == "bytes" ? Unit::bytes : Unit::number};
}

std::string describe(const Crossover& crossover, const CodeletInfo& codelet) {
    return fmt::format("From {}, {} is faster than {}", codelet.describe(crossover.sizes), crossover.to,
                       crossover.from);
}

std::vector<size_t> thinned(size_t count, size_t most) {
    std::vector<size_t> places(std::min(count, most));
    for (size_t i = 1; i < places.size(); ++i) places[i] = i * (count - 1) / (places.size() - 1);
    return places;
}

std::vector<Figure> make_figures(const Snapshot& snapshot, const Conditions& conditions) {
    // An import may give a codelet other sizes than it has on another device.
    std::map<std::pair<std::string, std::vector<std::string>>, Figure> of_codelet;
    const auto add = [&](Curve curve) {
        const CodeletInfo& codelet = curve.record->codelet;
        of_codelet[{codelet.name, codelet.size_names()}].curves.push_back(std::move(curve));
    };
    for (const auto& model : snapshot.models()) {
        for (const auto& variant : model.variants)
            add({&variant.pool.record(), &variant, variant.pool.points().all});
    }
    for (auto& curve : unmodelled_curves(snapshot, conditions)) add(std::move(curve));

    std::vector<Figure> figures;
    for (auto& [codelet, figure] : of_codelet) {
        trace_models(figure);
        drop_path_if_bare(figure);
        figures.push_back(std::move(figure));
    }
    return figures;
}

}  // namespace perfcal
