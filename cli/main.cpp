#include <csignal>

#include "cli/flags/run.h"
#include "db/sqlite.h"

int main(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN);  // so that a write past `ulimit -f` fails, and is explained
    perfcal::stop_sqlite_statistics();
    return perfcal::run_command_line({argv, argv + argc});
}
