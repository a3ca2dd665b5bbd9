#include <csignal>

#include "cli/flags/run.h"

int main(int argc, char** argv) {
    std::signal(SIGXFSZ, SIG_IGN);  // so that a write past `ulimit -f` fails, and is explained
    return perfcal::run_command_line({argv, argv + argc});
}
