#include "host/host_load.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "host/machine.h"

namespace perfcal {
namespace {

double own_seconds() {
    double total = 0;
    for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(whose, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
            total += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
        }
    }
    return total;
}

}  // namespace

double HostLoad::others_seconds() const {
    cpu_set_t usable{};
    sched_getaffinity(0, sizeof usable, &usable);
    double ticks = 0;
    std::ifstream statistics("/proc/stat");
    std::string line;
    std::getline(statistics, line);  // the total
    while (std::getline(statistics, line) && line.starts_with("cpu")) {
        std::istringstream fields(line.substr(3));
        int thread = 0;
        std::array<double, 8> spent{};  // user, nice, system, idle, I/O, two kinds of interrupt, stolen
        fields >> thread;
        for (double& each : spent) fields >> each;
        if (CPU_ISSET(thread, &usable)) ticks += spent[0] + spent[1] + spent[2] + spent[7];
    }
    return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - own_seconds() -
           (of_children_ ? of_children_() : 0);
}

double HostLoad::of_others() const {
    constexpr double tick_error_s = 0.03;
    const double threads = usable_threads();
    const double used_s = others_seconds() - start_s_;
    const double seconds = watch_.seconds();
    const bool matters = used_s - tick_error_s > std::max(0.3, 0.05 * threads) * seconds;
    return matters ? std::min(1.0, used_s / (threads * seconds)) : 0;
}

}  // namespace perfcal
