#include "core/task_graph.h"

#include <algorithm>
#include <tuple>

#include "core/error.h"

namespace perfcal {
namespace {

/// Leaves one use of each piece of data.
void merge_uses(std::vector<TaskGraph::Use>& uses) {
    std::ranges::sort(uses, {}, &TaskGraph::Use::data);
    size_t kept = 0;
    for (const auto use : uses) {
        if (kept == 0 || uses[kept - 1].data != use.data) {
            uses[kept++] = use;
        } else if (uses[kept - 1].access != use.access) {
            uses[kept - 1].access = Access::readwrite;
        }
    }
    uses.resize(kept);
}

void add_data_dependencies(TaskGraph& graph) {
    std::vector<std::optional<uint32_t>> writer(graph.data_bytes.size());
    std::vector<std::vector<uint32_t>> readers(graph.data_bytes.size());
    for (uint32_t id = 0; id < graph.tasks.size(); ++id) {
        TaskGraph::Task& task = graph.tasks[id];
        merge_uses(task.uses);
        for (const auto& [data, access] : task.uses) {
            if (writer[data]) task.after.push_back(*writer[data]);
            if (is_output(access)) {
                task.after.insert(task.after.end(), readers[data].begin(), readers[data].end());
                readers[data].clear();
                writer[data] = id;
            } else {
                readers[data].push_back(id);
            }
        }
    }
}

/// A task, and how many of those that it waits for have been followed.
using Step = std::pair<uint32_t, size_t>;

[[noreturn]] void report_cycle(const TaskGraph& graph, const std::vector<Step>& path, uint32_t first) {
    constexpr ptrdiff_t most_named = 6;
    const auto start = std::ranges::find(path, first, &Step::first);
    std::string chain;
    for (auto step = start + 1; step != path.end() && step - start <= most_named; ++step) {
        chain += fmt::format("'{}', which waits for ", graph.tasks[step->first].name);
    }
    if (path.end() - start > most_named + 1) chain += "others, which wait for ";
    throw Error(
        "{} is in a cycle: it waits for {}'{}'; remove an 'after', or list tasks that share data in the "
        "order in which they run",
        graph.where(graph.tasks[first]), chain, graph.tasks[first].name);
}

/// Depth first, without recursion: a chain may be millions long.
std::vector<uint32_t> topological_order(const TaskGraph& graph) {
    enum class Mark : uint8_t { unseen, on_path, done };
    std::vector<Mark> marks(graph.tasks.size());
    std::vector<uint32_t> order;
    std::vector<Step> path;
    const auto enter = [&](uint32_t task) {
        if (marks[task] == Mark::on_path) report_cycle(graph, path, task);
        if (marks[task] == Mark::done) return;
        marks[task] = Mark::on_path;
        path.emplace_back(task, 0);
    };
    for (uint32_t root = 0; root < graph.tasks.size(); ++root) {
        for (enter(root); !path.empty();) {
            auto& [task, followed] = path.back();
            if (followed < graph.tasks[task].after.size()) {
                enter(graph.tasks[task].after[followed++]);
            } else {
                marks[task] = Mark::done;
                order.push_back(task);
                path.pop_back();
            }
        }
    }
    return order;
}

}  // namespace

bool TaskGraph::Kind::operator<(const Kind& other) const {
    return std::tie(sizes, codelet, size_names, has_own_data, variants) <
           std::tie(other.sizes, other.codelet, other.size_names, other.has_own_data, other.variants);
}

uint32_t TaskGraph::intern(const Kind& kind) {
    const auto [entry, is_new] = place_of_kind_.try_emplace(kind, kinds.size());
    if (is_new) kinds.push_back(kind);
    return entry->second;
}

std::string TaskGraph::where(const Task& task) const {
    return fmt::format("{}:{}: task '{}'", source, task.line, task.name);
}

void TaskGraph::link() {
    add_data_dependencies(*this);
    order = topological_order(*this);
}

}  // namespace perfcal
