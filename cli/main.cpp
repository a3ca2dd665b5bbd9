#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands/commands.h"
#include "db/sqlite.h"

namespace {

/// A write to a closed pipe, or past `ulimit -f`, then fails instead of ending a run that is not yet stored.
/// Child processes would inherit SIG_IGN, but not a handler.
void survive_failed_writes() {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) {};
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaction(signal, &action, nullptr);
}

/// After `2>&-`, the next file or socket to be opened would receive the messages. Writes to these still fail.
void reserve_standard_descriptors() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

}  // namespace

int main(int argc, char** argv) {
    reserve_standard_descriptors();
    survive_failed_writes();
    perfcal::stop_sqlite_statistics();
    return perfcal::run_command_line({argv, argv + argc});
}
