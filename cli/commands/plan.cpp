#include "cli/output.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "formats/chrome_trace.h"
#include "host/whole_file.h"
#include "sched/graph/costing.h"
#include "sched/graph/tiles.h"
#include "serve/query/learnt.h"

namespace perfcal {
namespace {

void write_trace(std::ostream& out, const Plan& plan, const Platform& platform) {
    ChromeTrace trace(out);
    for (size_t id = 0; id < plan.graph.tasks.size(); ++id) {
        const TaskGraph::Task& task = plan.graph.tasks[id];
        const Schedule::Run& run = plan.schedule.runs[id];
        const Platform::Device& device = platform.devices()[run.device];
        trace.add(device.is_one_core ? fmt::format("cpu core {}", run.core) : device.identity.id, task.name,
                  plan.graph.kinds[task.kind].codelet, run.start_us, run.duration_us);
    }
    for (const auto& copy : plan.schedule.copies) {
        trace.add(platform.channel_name(copy.channel), format_bytes(static_cast<double>(copy.bytes)),
                  "for " + plan.graph.tasks[copy.task].name, copy.start_us, copy.duration_us);
    }
    trace.finish();
}

Json device_shares(const Plan& plan, const Platform& platform, int cores) {
    std::vector<int64_t> tasks(platform.devices().size());
    std::vector<double> busy_us(tasks.size());
    for (const auto& run : plan.schedule.runs) {
        ++tasks[run.device];
        busy_us[run.device] += run.duration_us;
    }
    Json rows = Json::array();
    for (const size_t place : plan.candidates) {
        const int workers = platform.devices()[place].is_one_core ? cores : 1;
        rows.push_back(
            {{"device", platform.devices()[place].identity.id},
             {"workers", workers},
             {"tasks", tasks[place]},
             {"share", static_cast<double>(tasks[place]) / static_cast<double>(plan.graph.tasks.size())},
             {"busy_us", busy_us[place]},
             {"utilisation", busy_us[place] / (workers * plan.schedule.makespan_us)}});
    }
    return rows;
}

/// Plans each tile, lists them in `result`, and gives the shortest plan.
std::optional<Plan> plan_application(const Application& application, const Tiling& tiling,
                                     const RuntimeModels& models, Costing& costing, Json& result) {
    const std::map<int64_t, Application> learnt =
        with_learnt_codelets(application, tiling.tiles, models.catalogue());
    std::optional<Plan> best;
    result["n"] = tiling.n;
    result["learnt"] = !learnt.empty();
    for (const int64_t tile : tiling.tiles) {
        // Other times could not be compared with the learnt ones.
        if (!learnt.empty() && !learnt.contains(tile)) {
            models.invocation.warn(
                fmt::format("tile {} is left out: no learnt size has its buffers' shapes", tile));
            continue;
        }
        TaskGraph graph =
            (learnt.empty() ? application : learnt.at(tile)).unroll(tile, tiling.tiles_a_side(tile));
        if (graph.tasks.empty()) throw Error("{}: its loops make no task; check their ends", graph.source);
        graph.link();
        std::optional<Plan> plan = costing.schedule(std::move(graph));
        if (!plan) return std::nullopt;
        result["tiles"].push_back({{"tile", tile},
                                   {"tasks", plan->graph.tasks.size()},
                                   {"makespan_us", plan->schedule.makespan_us},
                                   {"padded", tiling.n % tile != 0},
                                   {"extrapolated", plan->is_extrapolated}});
        if (best && best->schedule.makespan_us <= plan->schedule.makespan_us) continue;
        best = std::move(plan);
        result["tile"] = tile;
    }
    return best;
}

void print_tiles(const Json& result) {
    Table table({">tile", ">tasks", ">makespan", ""});
    for (const auto& row : result.at("tiles")) {
        std::vector<std::string> notes;
        if (row.at("tile") == result.at("tile")) notes.emplace_back("recommended");
        for (const char* note : {"padded", "extrapolated"}) {
            if (row.at(note)) notes.emplace_back(note);
        }
        table.add({row.at("tile").dump(), row.at("tasks").dump(), format_time(row.at("makespan_us")),
                   join(notes, ", ")});
    }
    print_line();
    table.print();
}

void print_plan(const Json& result) {
    print_line(fmt::format("The makespan{} is {}{}.\n",
                           result.contains("tile") ? " on tiles of " + result.at("tile").dump() : "",
                           format_time(result.at("makespan_us")),
                           result.at("extrapolated") ? ", from partly extrapolated times" : ""));
    if (const double warm_up_us = result.at("warm_up_us"); warm_up_us > 0)
        print_line(fmt::format("Of that, {} is warm-up, which a process pays only once.\n",
                               format_time(warm_up_us)));
    if (result.value("learnt", false))
        print_line("The times are those that were learnt from the application.\n");
    Table table({"device", ">workers", ">tasks", ">share", ">busy"});
    for (const auto& row : result.at("devices")) {
        const auto percent = [&](const char* key) {
            return fmt::format("{:.0f}%", 100 * row.at(key).get<double>());
        };
        table.add({row.at("device"), row.at("workers").dump(), row.at("tasks").dump(), percent("share"),
                   percent("utilisation")});
    }
    table.print();
    if (result.value("tiles", Json()).size() > 1) print_tiles(result);
    if (result.contains("file"))
        print_line("\nOpen " + result.at("file").get<std::string>() + " in Perfetto.");
}

}  // namespace

ExitStatus run_plan(const CommonOptions& common, const QueryOptions& query, const PlanOptions& options) {
    const bool is_file = options.application.empty();
    if (is_file && options.words.size() != 1)
        throw Error("name one task graph in JSON, or an application, as in --app cholesky n=23040");
    RuntimeModels models(common, query);
    for (const auto& word : query.devices) {
        if (std::ranges::none_of(models.devices(), std::bind_front(means_device, word)))
            models.gaps.add({}, {word}, "no model");
    }
    const int cores = options.cores.value_or(models.catalogue().topology().cores);
    const Application application = is_file ? Application{} : find_application(options.application);
    Overheads overheads = is_file ? Overheads{} : runtime_overheads(models.catalogue(), query.cache);
    overheads.warm_up_us = application.warm_up_us;
    overheads.per_task_us = options.overhead_us.value_or(overheads.per_task_us);
    Costing costing(models, query, cores, overheads);

    Json result = {{"makespan_us", nullptr}};
    const std::optional<Plan> plan =
        is_file ? costing.schedule(read_task_graph(options.words[0]))
                : plan_application(application, choose_tiling(application, options.words), models, costing,
                                   result);
    if (!plan) return finish_with_gaps(common, models.gaps, {{"makespan_us", nullptr}});
    result.update({{"makespan_us", plan->schedule.makespan_us},
                   {"warm_up_us", plan->warm_up_us},
                   {"tasks", plan->graph.tasks.size()},
                   {"extrapolated", plan->is_extrapolated},
                   {"devices", device_shares(*plan, costing.platform(), cores)}});
    if (!options.trace.empty()) {
        if (std::error_code absent; std::filesystem::equivalent(options.trace, plan->graph.source, absent))
            throw Error("{} is the input; write the trace to another file", options.trace.string());
        write_whole_file(options.trace,
                         [&](std::ostream& out) { write_trace(out, *plan, costing.platform()); });
        result["file"] = options.trace.string();
    }
    if (!common.json) print_plan(result);
    return finish_with_gaps(common, models.gaps, std::move(result));
}

}  // namespace perfcal
