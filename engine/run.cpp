#include "engine/run.h"

#include "core/error.h"
#include "host/installation.h"
#include "host/machine.h"
#include "host/system.h"

namespace perfcal::engine {
namespace {

constexpr double least_compiling_s = 10;  // whatever the budget

}  // namespace

ExitStatus RunResult::status() const {
    bool is_incomplete = was_interrupted || !absent.empty();
    for (const auto& each : series) {
        if (each.results.has_fault()) return ExitStatus::finding;
        is_incomplete = is_incomplete || (each.results.failure && !each.is_excused);
    }
    return is_incomplete ? ExitStatus::incomplete : ExitStatus::ok;
}

Run::Run(Request own_request, const Context& context, RunResult& own_result, double extra_s)
    : request(std::move(own_request)),
      result(own_result),
      executor(context.executor),
      observer(context.observer),
      budget(context.budget_of(request.budget_s)),
      tick([this] {
          context_.tick();
          if (writer) writer->commit_if_due();
      }),
      jobs(executor, topology()),
      context_(context) {
    result.seed = request.seed.value_or(std::random_device{}());
    result.database_path = context.shard != nullptr
                               ? context.shard->database_path()
                               : std::filesystem::absolute(context.invocation.database_path());
    observer.on_start(request.budget_s + extra_s);
}

void Run::until_stopped(const std::function<void()>& work) {
    try {
        work();
    } catch (const Interrupted&) {
        result.was_interrupted = true;
    }
    observer.on_end();
    wide_integers_.reset();
    executor.finish();
    if (writer) writer->finish(result.was_interrupted ? RunStatus::interrupted : RunStatus::complete);
    for (const auto& each : result.absent)
        context_.invocation.warn(
            fmt::format("{} is unavailable: {}; {}", each.backend, each.reason, each.remedy));
}

void Run::find_series(Purpose purpose, bool keeps_workers) {
    result.selection =
        std::make_unique<Selection>(request, purpose, context_.invocation, context_.shard != nullptr);
    if (purpose != Purpose::models) executor.use_fresh_compiler_caches();
    observer.on_stage("finding devices");
    result.inventory = executor.find_devices(result.selection->backends(), keeps_workers, tick);
    if (topology().cores == 0)
        throw Error("the CPU back end is unavailable, and every other needs it; see `perfcal devices`");
    result.series = result.selection->series(result.inventory);
    result.absent = result.selection->absent_devices(result.inventory);
}

bool Run::start(RunKind kind, const std::optional<std::vector<Absence>>& missing) {
    const auto is_another_ranks = [&](const Series& each) {
        return context_.shard != nullptr && context_.shard->has_measured(each.device->identity);
    };
    result.is_redundant = !result.series.empty() && std::ranges::all_of(result.series, is_another_ranks);
    // What a comparison lacks, it would call missing.
    if (result.is_redundant || !missing) std::erase_if(result.series, is_another_ranks);
    if (result.is_redundant)
        context_.invocation.warn(fmt::format("another rank has measured these devices of {}", host_name()));
    if (result.is_redundant || (result.series.empty() && !missing)) return false;

    RunRecord record{request.label,     host_name(), context_.invocation.command_line,
                     version(),         result.seed, request.budget_s,
                     request.timeout_s, topology(),  kind,
                     describe_system()};
    record.absent = missing.value_or(std::vector<Absence>{});
    record.target_error = request.target_error;
    for (const auto& each : result.inventory.unavailable)
        record.absent.push_back({each.backend, "", fmt::format("{}; {}", each.reason, each.remedy)});
    result.run_id = writer
                        .emplace(database.emplace(Database::open_for_writing(
                                     result.database_path, /*is_private=*/context_.shard != nullptr)),
                                 record)
                        .run_id();
    return !result.series.empty();
}

void Run::compile_host_code(const std::vector<Series*>& all, const Budget& within) {
    const ActivityTimer timer(Activity::compiling);
    jobs.compile(all, std::min(request.compile_timeout_s, std::max(within.left_s(), least_compiling_s)),
                 tick);
}

void Run::store(Series& series, const CellRecord& cell) {
    series.results.add(cell);
    writer.value().add(series.record(), cell);
    if (std::holds_alternative<Failure>(cell.result) && series.results.failures == 1)
        observer.on_failure(series.results);
}

void Run::store(const std::vector<HealthCheck>& checks) {
    if (database && !checks.empty()) database->write_checks(result.run_id.value(), checks);
}

std::vector<FittedModel> Run::fit_models() {
    return database ? fit_run(*database, result.run_id.value(), topology().cores)
                    : std::vector<FittedModel>{};
}

void Run::finish() {
    if (context_.shard != nullptr) {
        if (database) context_.shard->publish();
        result.database_path = context_.shard->path();
    }
    result.seconds = elapsed_s();
}

}  // namespace perfcal::engine
