#include "spec/application.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/error.h"

namespace perfcal {
namespace {

/// Calls `visit` with the bounds of each pass of the innermost loop. `values` holds those of the variables.
void for_each_range(const Application::Task& task, std::vector<double>& values,
                    const std::function<void(double from, double to)>& visit) {
    if (task.loops.empty()) return visit(0, 0);
    const size_t depth = values.size() - Application::loop_variables.size();
    const double from = task.loops[depth].from.evaluate(values);
    const double to = task.loops[depth].to.evaluate(values);
    if (!(std::abs(from) <= most_tasks && std::abs(to) <= most_tasks)) {
        throw Error("{}: a loop runs from {} to {}; keep its ends within {}", task.location, from, to,
                    most_tasks);
    }
    // An empty loop is visited too, so that its passes are counted.
    if (depth + 1 == task.loops.size() || from > to) return visit(from, to);
    for (values.push_back(from); values.back() <= to; ++values.back()) for_each_range(task, values, visit);
    values.pop_back();
}

/// Counts without making them, so that too many are refused at once.
size_t count_tasks(const Application& application, int64_t tiles) {
    double count = 0;
    double passes = 0;
    for (int64_t step = 0; step < tiles; ++step) {
        for (const auto& task : application.tasks) {
            std::vector values{static_cast<double>(tiles), static_cast<double>(step)};
            for_each_range(task, values, [&](double from, double to) {
                count += std::max(0.0, std::floor(to - from + 1));
                if (std::max(count, ++passes / 4) <= most_tasks) return;
                throw Error("{} tiles a side make over {} tasks; take a larger tile", tiles, most_tasks);
            });
        }
    }
    return static_cast<size_t>(count);
}

class Unroller {
public:
    Unroller(const Application& application, int64_t tile) : application_(application) {
        graph_.source = application.path;
        const std::array sizes{static_cast<double>(tile)};
        for (const auto& task : application.tasks) {
            kinds_.push_back(graph_.intern({.codelet = task.codelet,
                                            .size_names = task.size_names,
                                            .sizes = task.whole(task.sizes, sizes),
                                            .variants = task.variants}));
            bytes_.emplace_back();
            for (const auto& buffer : task.buffers) bytes_.back().push_back(task.bytes_of(buffer, sizes));
        }
    }

    TaskGraph unroll(int64_t tiles) {
        graph_.tasks.reserve(count_tasks(application_, tiles));
        for (int64_t step = 0; step < tiles; ++step) {
            for (size_t which = 0; which < kinds_.size(); ++which) {
                std::vector values{static_cast<double>(tiles), static_cast<double>(step)};
                for_each_range(application_.tasks[which], values, [&](double from, double to) {
                    for (values.push_back(from); values.back() <= to; ++values.back()) add(which, values);
                    values.pop_back();
                });
            }
        }
        return std::move(graph_);
    }

private:
    void add(size_t which, std::span<const double> values) {
        const Application::Task& task = application_.tasks[which];
        const auto indices = values.subspan(1, 1 + task.loops.size());
        TaskGraph::Task& added = graph_.tasks.emplace_back(TaskGraph::Task{
            fmt::format("{}({})", task.codelet, fmt::join(indices, ",")), kinds_[which], task.line});
        for (const auto& buffer : task.buffers) {
            at_.clear();
            for (const auto& index : buffer.at) at_.push_back(index.evaluate(values));
            const auto [entry, is_new] = data_at_.try_emplace(at_, graph_.data_bytes.size());
            if (is_new) graph_.data_bytes.push_back(bytes_[which][added.uses.size()]);
            added.uses.push_back({entry->second, buffer.access});
        }
    }

    const Application& application_;
    TaskGraph graph_;
    std::vector<uint32_t> kinds_;
    std::vector<std::vector<int64_t>> bytes_;  ///< of each task's buffers
    std::map<std::vector<double>, uint32_t> data_at_;
    std::vector<double> at_;
};

}  // namespace

std::vector<size_t> Application::Task::used_sizes() const {
    std::set<size_t> used;
    const auto add = [&](const Expression& each) {
        std::ranges::copy(each.used_variables(), std::inserter(used, used.end()));
    };
    if (size_base) add(*size_base);
    for (const auto& buffer : buffers) {
        std::ranges::for_each(buffer.shape, add);
        add(buffer.element_bytes);
    }
    return {used.begin(), used.end()};
}

int64_t Application::Task::whole(const Expression& expression, std::span<const double> values) const {
    const double value = expression.evaluate(values);
    if (!(value >= 1 && value <= largest_exact && value == std::floor(value))) {
        throw Error("{}: \"{}\" is {} at the sizes [{}]; it must be a whole number, 1 or more", location,
                    expression.text(), value, fmt::join(values, ", "));
    }
    return static_cast<int64_t>(value);
}

Sizes Application::Task::whole(const std::vector<Expression>& expressions,
                               std::span<const double> values) const {
    Sizes results;
    for (const auto& expression : expressions) results.push_back(whole(expression, values));
    return results;
}

int64_t Application::Task::bytes_of(const Buffer& buffer, std::span<const double> values) const {
    if (buffer.interface == Interface::none) return 0;
    const Sizes shape = whole(buffer.shape, values);
    const auto element = static_cast<double>(whole(buffer.element_bytes, values));
    // A sparse matrix has a 32-bit column for each value, and a 32-bit start for each row.
    const double bytes = buffer.interface == Interface::csr ? static_cast<double>(shape[0]) * (element + 4) +
                                                                  4 * static_cast<double>(shape[1] + 1)
                                                            : volume(shape) * element;
    if (bytes > largest_exact) throw Error("{}: a buffer has {:g} bytes; check its shape", location, bytes);
    return static_cast<int64_t>(bytes);
}

std::vector<std::string> Application::size_names() const {
    std::vector<std::string> all;
    for (const auto& size : sizes) all.push_back(size.name);
    return all;
}

std::vector<std::vector<double>> Application::combinations() const {
    std::vector<std::vector<double>> all(1);
    for (const auto& size : sizes) {
        for (const auto& start : std::exchange(all, {})) {
            for (const int64_t value : size.values)
                all.emplace_back(start).push_back(static_cast<double>(value));
        }
    }
    return all;
}

TaskGraph Application::unroll(int64_t tile, int64_t tiles) const {
    for (const auto& task : tasks) {
        if (std::ranges::any_of(task.buffers, [](const Buffer& buffer) { return buffer.at.empty(); })) {
            throw Error(
                R"({}: to be planned, each buffer must say which tile it is; add at = ["step", "step"])",
                task.location);
        }
    }
    return Unroller(*this, tile).unroll(tiles);
}

}  // namespace perfcal
