#include "cli/calibration/session.h"

#include <csignal>
#include <random>

#include "bench/supervisor/discovery.h"
#include "cli/calibration/runner.h"
#include "cli/installation.h"
#include "cli/output.h"
#include "core/error.h"
#include "core/machine.h"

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
      start(now_s()),
      seed(options.seed.value_or(std::random_device{}())),
      database_path(std::filesystem::absolute(common.database_path())) {
    catch_interrupts();
}

void Session::measure(const Selection& selection, RunKind kind,
                      const std::function<void(std::deque<Series>&)>& adjust) {
    std::optional<RunWriter> writer;
    try {
        Progress progress(start, start + options.budget_s);
        progress.begin("finding devices");
        inventory = discover(private_folder(), selection.backends(), stop_if_interrupted);
        if (inventory.topology.cores == 0) {
            throw Error("the CPU back end is unavailable, and every other needs it; see `perfcal devices`");
        }
        series = selection.series(inventory);
        if (adjust) adjust(series);
        if (!series.empty()) {
            writer.emplace(database.emplace(Database::open_for_writing(database_path)),
                           RunRecord{options.label, host_name(), common.command_line, version(), seed,
                                     options.budget_s, options.timeout_s, inventory.topology, kind});
            run_id = writer->run_id();
            for (auto& each : series) each.earlier_cells = database->count_cells_like(each.record());
            Runner(options, inventory.topology, seed, start + options.budget_s, *writer, progress,
                   stop_if_interrupted)
                .run(series);
        }
        absent = selection.absent_devices(inventory);
    } catch (const Interrupted&) {
        was_interrupted = true;
    }
    if (writer) writer->finish(was_interrupted ? RunStatus::interrupted : RunStatus::complete);
    for (const auto& [device, reason, remedy] : absent)
        warn(fmt::format("{} is unavailable: {}; {}", device, reason, remedy));
}

double Session::seconds() const {
    return now_s() - start;
}

ExitStatus Session::exit_status() const {
    bool is_incomplete = was_interrupted || !absent.empty();
    for (const auto& each : series) {
        if (each.results.failure && is_fault(each.results.failure->outcome)) return ExitStatus::finding;
        is_incomplete = is_incomplete || each.results.failure;
    }
    return is_incomplete ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal
