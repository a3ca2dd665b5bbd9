#include <csignal>
#include <random>

#include "bench/supervisor/discovery.h"
#include "cli/calibration/runner.h"
#include "cli/calibration/selection.h"
#include "cli/calibration/summary.h"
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

ExitStatus run_calibrate(const CommonOptions& common, const CalibrateOptions& options) {
    const double start = now_s();
    catch_interrupts();
    // Bad input is refused before the database is created or written.
    Database stored = Database::open_for_reading(common.database_path());
    const Selection selection(options, stored);

    Inventory inventory;
    std::deque<Series> series;
    Summary summary{options, inventory, series};
    summary.database = std::filesystem::absolute(common.database_path());
    summary.seed = options.seed.value_or(std::random_device{}());
    std::optional<Database> database;
    std::optional<RunWriter> writer;
    try {
        Progress progress(start, start + options.budget_s);
        progress.begin("finding devices");
        inventory = discover(private_folder(), selection.backends(), stop_if_interrupted);
        if (inventory.topology.cores == 0) {
            throw Error("the CPU back end is unavailable, and every other needs it; see `perfcal devices`");
        }
        series = selection.series(inventory);
        if (!series.empty()) {
            writer.emplace(database.emplace(Database::open_for_writing(summary.database)),
                           RunRecord{options.label, host_name(), common.command_line, version(), summary.seed,
                                     options.budget_s, options.timeout_s, inventory.topology});
            Runner(options, inventory.topology, summary.seed, start + options.budget_s, *writer, progress,
                   stop_if_interrupted)
                .run(series);
        }
        summary.absent = selection.absent_devices(inventory);
    } catch (const Interrupted&) {
        summary.was_interrupted = true;
    }
    if (writer) writer->finish(summary.was_interrupted ? RunStatus::interrupted : RunStatus::complete);
    summary.seconds = now_s() - start;

    for (const auto& [device, reason, remedy] : summary.absent) {
        warn(fmt::format("{} is unavailable: {}; {}", device, reason, remedy));
    }
    if (series.empty() && summary.exit_status() == ExitStatus::ok) {
        warn("nothing was measured: what was asked for has no variant on these devices");
    }
    common.json ? summary.print_as_json() : summary.print();
    return summary.exit_status();
}

}  // namespace perfcal
