#include <unistd.h>

#include "engine/learning/learner.h"
#include "engine/workflows.h"
#include "formats/results/store.h"
#include "formats/starpu/export/steps.h"
#include "host/machine.h"
#include "serve/query/learnt.h"

namespace perfcal::engine {
namespace {

using starpu::ModelFolder;

/// Now, and not after a minute's work.
void require_writable_folder(const std::filesystem::path& folder) {
    std::filesystem::path existing = std::filesystem::absolute(folder);
    for (std::error_code unreadable; !std::filesystem::exists(existing, unreadable);)
        existing = existing.parent_path();
    if (!std::filesystem::is_directory(existing) || access(existing.c_str(), W_OK) != 0)
        throw Error("{} is not a writable folder; give another --dir", existing.string());
}

Symbols read_folder(const ModelFolder& folder, const Application& application,
                    const std::function<bool()>& has_time) {
    Symbols symbols;
    std::map<std::string, starpu::UnknownSizes> unknown;
    for (const auto& [name, history] : folder.read_history()) {
        symbols[name].add(history, {}, 0);
        std::ranges::copy(symbols[name].observations(), std::back_inserter(unknown[name].observations));
    }
    if (symbols.empty()) {
        const std::set<std::string> hosts = folder.hosts();
        throw Error("{} has no model files of the host {}; {}", folder.root.string(), folder.host,
                    hosts.empty() ? "name a program to run after --, or another --dir"
                                  : "give --host, such as " + *hosts.begin());
    }
    starpu::Guesses guesses(application, {});
    starpu::find_shapes_and_sizes(unknown, application, guesses, has_time);
    for (auto& [name, found] : unknown) {
        symbols[name].tasks = std::move(found.tasks);
        std::map<uint32_t, starpu::SizeValues> values;
        for (const auto& each : found.observations) values[each.footprint] = each.values;
        for (auto& time : symbols[name].times)
            time.observation.values = values.at(time.observation.footprint);
    }
    return symbols;
}

/// Whether the newest stored series has all these times, as when a folder is read again.
bool is_stored(const PlainSeries& series, Database& database) {
    std::set<std::pair<Sizes, float>> newest;  // samples are kept as floats
    for (const auto& each : database.read_series({series.codelet})) {
        if (each.record.device.id != series.device || each.record.variant != series.variant) continue;
        newest.clear();
        for (const auto& time : each.times) newest.emplace(time.sizes, time.summary.median_us);
    }
    return std::ranges::all_of(series.rows, [&](const PlainSeries::Row& row) {
        return newest.contains(
            {Sizes(row.sizes.begin(), row.sizes.begin() + std::ssize(series.size_names)), row.time_us});
    });
}

std::optional<int64_t> store_times(Results times, const Invocation& invocation) {
    Database database = Database::open_for_writing(invocation.database_path());
    std::erase_if(times.series, [&](const PlainSeries& series) { return is_stored(series, database); });
    std::optional<int64_t> run_id;
    if (!times.series.empty())
        run_id = store_import(std::move(times), database, invocation, {.role = SeriesRole::renewal});
    run_id ? fit_run(database, *run_id, usable_threads()) : fit_missing(database, usable_threads());
    return run_id;
}

void write_models(Learning& result, ModelFolder& folder, ModelFolder::Calibrated calibrated,
                  const Invocation& invocation) {
    // The times are under StarPU's own numbers for the devices.
    std::vector<starpu::Worker> workers;
    for (const auto& device : result.findings.devices)
        workers.push_back({device.device_id(), device.type, device.index});
    RuntimeModels models(invocation, {});
    const auto by_symbol = starpu::codelet_models(result.findings.mapping, workers, models);
    for (const auto& file : folder.revised(by_symbol, calibrated)) folder.write(file);
    for (const auto& [symbol, revisions] : by_symbol) {
        Learning::Written written{symbol};
        for (const auto& [worker, implementations] : revisions) {
            const size_t before = written.entries;
            for (const auto& each : implementations) written.entries += each.predictions.entries.size();
            if (written.entries > before)
                written.devices.push_back(starpu::Arch{worker.first, worker.second}.device_id());
        }
        result.symbols.push_back(std::move(written));
    }
}

}  // namespace

Learning learn_starpu(const LearnRequest& request, const Context& context) {
    const Invocation& invocation = context.invocation;
    const Application application{.sizes = read_size_words(request.sizes)};
    ModelFolder folder(request.folder, request.host, invocation);
    require_writable_folder(folder.root);
    Database::open_for_reading(invocation.database_path());  // refuses a damaged one now
    const bool is_from_folder = request.command.empty();
    Learning result{.folder = folder.root, .host = folder.host};
    std::optional<StarpuProgram> program;
    std::optional<Learner> learner;
    Symbols symbols;
    context.observer.on_start(request.budget_s);
    try {
        if (is_from_folder) {
            const Budget budget(context.executor, request.budget_s);
            context.observer.on_stage("finding buffers");
            symbols = read_folder(folder, application, [&] {
                context.tick();
                return !budget.is_spent();
            });
        } else {
            program.emplace(request.command, application, folder.read_bus(), invocation);
            learner.emplace(application, *program, context, request.budget_s).learn();
        }
    } catch (const Interrupted&) {
        result.was_interrupted = true;
    }
    context.observer.on_end();
    if (learner) {
        learner->find_all_shapes();
        symbols = std::move(learner->symbols);
        result.runs = std::move(learner->runs);
    }
    {
        Database database = Database::open_for_reading(invocation.database_path());
        const bool is_foreign = is_from_folder && folder.host != ModelFolder({}, "", invocation).host;
        const std::string machine = is_foreign ? "the host " + folder.host : kind_of_machine();
        result.findings = findings_of(symbols, application, machine, database, invocation);
    }
    if (result.findings.mapping.tasks.empty()) return result;
    result.run_id = store_times(result.findings.times, invocation);
    // Its models may reach only the smallest sizes.
    if (result.was_interrupted) return result;

    write_models(result, folder,
                 is_from_folder ? ModelFolder::Calibrated::kept : ModelFolder::Calibrated::replaced,
                 invocation);
    for (const auto& [ending, text] : program ? program->bus() : Properties{})
        folder.write(folder.bus_stem() + ending, text);
    const std::string name =
        is_from_folder ? "learnt" : std::filesystem::path(request.command[0]).filename().string();
    const std::filesystem::path mapping = fmt::format("perfcal/{}.{}.toml", name, folder.host);
    folder.write(mapping,
                 learnt_mapping_text(result.findings.mapping,
                                     is_from_folder ? "StarPU's own files" : shell_command(request.command)));
    result.mapping_file = folder.root / mapping;
    result.files = folder.written;
    result.backup = folder.backup;
    return result;
}

}  // namespace perfcal::engine
