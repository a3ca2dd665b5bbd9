#include "cli/measuring/session.h"

#include <csignal>
#include <random>

#include "bench/supervisor/discovery.h"
#include "cli/output.h"
#include "core/error.h"
#include "core/json.h"
#include "host/code_cache.h"
#include "host/installation.h"
#include "host/machine.h"
#include "host/system.h"

namespace perfcal {
namespace {

struct Interrupted {};

volatile std::sig_atomic_t is_interrupted = 0;

/// Ctrl-C, a batch system's SIGTERM or a lost terminal ends the run in good order; a second ends it at once.
void catch_interrupts() {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { is_interrupted = 1; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // unless under nohup
    // Whoever started perfcal may ignore this, and the workers' exit statuses would be lost.
    std::signal(SIGCHLD, SIG_DFL);
}

void stop_if_interrupted() {
    if (is_interrupted != 0) throw Interrupted{};
}

}  // namespace

Session::Session(const CommonOptions& common_options, const CalibrateOptions& own_options)
    : common(common_options),
      options(own_options),
      shard(options.shard_folder.empty()
                ? nullptr
                : std::make_unique<Shard>(options.shard_folder, common.command_line)),
      start(now_s()),
      seed(options.seed.value_or(std::random_device{}())),
      database_path(shard ? shard->database_path() : std::filesystem::absolute(common.database_path())) {
    catch_interrupts();
    take_activity_times();
}

RunRecord Session::record(RunKind kind) const {
    RunRecord run{options.label,
                  host_name(),
                  common.command_line,
                  version(),
                  seed,
                  options.budget_s,
                  options.timeout_s,
                  inventory.topology,
                  kind,
                  describe_system(),
                  gaps,
                  options.target_error};
    for (const auto& [backend, reason, remedy] : inventory.unavailable) {
        run.absent.push_back({backend, "", fmt::format("{}; {}", reason, remedy)});
    }
    return run;
}

void Session::leave_to_other_ranks(const Workflow& workflow) {
    const auto is_done = [&](const Series& each) { return shard->has_measured(each.device->identity); };
    is_redundant = !series.empty() && std::ranges::all_of(series, is_done);
    // What a comparison lacks, it would call missing.
    if (is_redundant || !workflow.is_stored_if_empty) std::erase_if(series, is_done);
    if (is_redundant) warn(fmt::format("another rank has measured these devices of {}", host_name()));
}

void Session::publish() {
    if (!shard) return;
    if (database) shard->publish();
    database_path = shard->path();
}

void Session::measure(const Selection& selection, const Workflow& workflow) {
    std::optional<RunWriter> writer;
    try {
        Progress progress(start, start + options.budget_s + workflow.extra_s);
        progress.begin("finding devices");
        inventory = discover(private_folder(), selection.backends(), stop_if_interrupted,
                             workflow.reuses_workers ? &spare_workers : nullptr);
        if (inventory.topology.cores == 0) {
            throw Error("the CPU back end is unavailable, and every other needs it; see `perfcal devices`");
        }
        series = selection.series(inventory);
        if (workflow.adjust) workflow.adjust(series);
        if (shard) leave_to_other_ranks(workflow);
        if (workflow.kind && !is_redundant && (!series.empty() || workflow.is_stored_if_empty)) {
            run_id = writer
                         .emplace(database.emplace(Database::open_for_writing(database_path)),
                                  record(*workflow.kind))
                         .run_id();
        }
        const auto tick = [&] {
            stop_if_interrupted();
            if (writer) writer->commit_if_due();
            progress.update();
        };
        if (!series.empty()) workflow.run({writer ? &*writer : nullptr, progress, tick});
        absent = selection.absent_devices(inventory);
    } catch (const Interrupted&) {
        was_interrupted = true;
    }
    spare_workers.clear();
    trim_code_cache();
    if (writer) writer->finish(was_interrupted ? RunStatus::interrupted : RunStatus::complete);
    for (const auto& [device, reason, remedy] : absent)
        warn(fmt::format("{} is unavailable: {}; {}", device, reason, remedy));
}

double Session::seconds() const {
    return now_s() - start;
}

void Session::describe_in(Json& object) const {
    object["unavailable"] = unavailable_json(absent.empty() ? inventory.unavailable : absent);
    object["interrupted"] = was_interrupted;
    object["elapsed_us"] = std::round(seconds() * 1e6);
    object["run"] = database ? Json(run_id) : Json();
    object["label"] = text_or_null(options.label);
    object["seed"] = seed;
    object["database"] = database_path.string();
}

ExitStatus Session::exit_status() const {
    bool is_incomplete = was_interrupted || !absent.empty();
    for (const auto& each : series) {
        if (each.results.has_fault()) return ExitStatus::finding;
        is_incomplete = is_incomplete || each.results.failure;
    }
    return is_incomplete ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal
