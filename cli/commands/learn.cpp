#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "engine/learning/program.h"

namespace perfcal {
namespace {

Json learning_json(const engine::Learning& result) {
    const Application& mapping = result.findings.mapping;
    Json object{{"symbols", Json::array()}, {"uncovered", Json::array()},
                {"runs", Json::array()},    {"mapping", text_or_null(result.mapping_file)},
                {"files", result.files},    {"backup", text_or_null(result.backup)},
                {"run", result.run_id},     {"interrupted", result.was_interrupted}};
    for (const auto& [symbol, devices, entries] : result.symbols) {
        Json codelets = Json::array();
        for (const auto& task : mapping.tasks) {
            if (task.symbols[0] == symbol)
                codelets.push_back({{"codelet", task.codelet}, {"buffers", engine::describe_buffers(task)}});
        }
        object["symbols"].push_back(
            {{"symbol", symbol}, {"devices", devices}, {"entries", entries}, {"codelets", codelets}});
    }
    for (const auto& [symbol, reason] : result.findings.uncovered)
        object["uncovered"].push_back({{"symbol", symbol}, {"reason", reason}});
    for (const auto& values : result.runs) {
        Json& sizes = object["runs"].emplace_back(Json::object());
        for (size_t axis = 0; axis < values.size(); ++axis)
            sizes[mapping.sizes[axis].name] = static_cast<int64_t>(values[axis]);
    }
    return object;
}

void print_learnt_series(const engine::Findings& findings) {
    Table table({"codelet", "buffers", "device", "variant", ">sizes", "largest"});
    std::string last;
    for (const auto& series : findings.times.series) {
        std::set<Sizes> timed;
        for (const auto& row : series.rows)
            timed.emplace(row.sizes.begin(), row.sizes.begin() + std::ssize(series.size_names));
        const bool is_new = std::exchange(last, series.codelet) != series.codelet;
        const auto task =
            std::ranges::find(findings.mapping.tasks, series.codelet, &Application::Task::codelet);
        table.add({is_new ? series.codelet : "", is_new ? engine::describe_buffers(*task) : "", series.device,
                   series.variant, std::to_string(timed.size()),
                   findings.times.codelets.at(series.codelet).describe(std::ranges::max(timed, {}, volume))});
    }
    table.print();
}

void print_learning(const engine::Learning& result) {
    print_learnt_series(result.findings);
    for (const auto& [symbol, reason] : result.findings.uncovered)
        print_line(fmt::format("NOT COVERED: {}: {}.", symbol, reason));
    if (result.files.empty()) {
        return print_line(
            fmt::format("{}{} is unchanged.",
                        result.was_interrupted ? "Interrupted. What was measured is stored, and " : "",
                        result.folder.string()));
    }
    size_t entries = 0;
    for (const auto& each : result.symbols) entries += each.entries;
    print_line(fmt::format(
        "\n{} entries of {} for the host {}{}. The mapping is {}.", entries,
        counted(result.symbols.size(), "symbol"), result.host,
        result.runs.empty() ? "" : ", from " + counted(result.runs.size(), "run") + " of the program",
        result.mapping_file.string()));
    print_starpu_usage(result.folder, result.backup);
}

}  // namespace

ExitStatus run_learn_starpu(const CommonOptions& common, const engine::LearnRequest& request) {
    const Measuring measuring(common, {});
    const engine::Learning result = engine::learn_starpu(request, measuring.context);
    if (common.json) {
        Json object = learning_json(result);
        object["elapsed_us"] =
            std::round(1e6 * (measuring.context.executor.now_s() - measuring.context.start_s));
        print_json(object);
    } else {
        print_learning(result);
    }
    return result.files.empty() || !result.findings.uncovered.empty() ? ExitStatus::incomplete
                                                                      : ExitStatus::ok;
}

}  // namespace perfcal
