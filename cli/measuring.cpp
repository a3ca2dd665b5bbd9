#include "cli/measuring.h"

#include <csignal>

#include "core/json.h"

namespace perfcal {
namespace {

std::stop_source interruption;

/// Ctrl-C, a batch system's SIGTERM or a lost terminal ends the run in good order; a second ends it at once.
std::stop_token catch_interrupts() {
    struct sigaction action {};
    // With no callback registered, this only changes an atomic.
    action.sa_handler = [](int /*signal*/) { interruption.request_stop(); };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // unless under nohup
    // Whoever started perfcal may ignore this, and the workers' exit statuses would be lost.
    std::signal(SIGCHLD, SIG_DFL);
    return interruption.get_token();
}

}  // namespace

Measuring::Measuring(const CommonOptions& common, const CalibrateOptions& options)
    : shard_(options.shard_folder.empty()
                 ? nullptr
                 : std::make_unique<Shard>(options.shard_folder, common.command_line)),
      context{common, *executor_, progress_, catch_interrupts(), shard_.get()} {
    take_activity_times();
}

Json run_json(const engine::RunResult& run, const engine::Request& request) {
    return {{"unavailable", unavailable_json(run.absent.empty() ? run.inventory.unavailable : run.absent)},
            {"interrupted", run.was_interrupted},
            {"elapsed_us", std::round(run.seconds * 1e6)},
            {"run", run.run_id},
            {"label", text_or_null(request.label)},
            {"seed", run.seed},
            {"database", run.database_path.string()}};
}

}  // namespace perfcal
