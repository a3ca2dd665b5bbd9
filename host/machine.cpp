#include "host/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <sstream>

#include "core/text.h"
#include "core/units.h"
#include "host/cgroups.h"

namespace perfcal {
namespace {

utsname system_names() {
    utsname result{};
    uname(&result);
    return result;
}

int64_t free_on_machine() {
    std::ifstream meminfo("/proc/meminfo");
    for (std::string word; meminfo >> word;) {
        int64_t amount = 0;
        if (word == "MemAvailable:" && meminfo >> amount) return amount * kib;
    }
    return sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::string host_name() {
    return environment("PERFCAL_HOST", system_names().nodename);
}

std::string os_kernel() {
    const utsname system = system_names();
    return fmt::format("{} {}", system.sysname, system.release);
}

int usable_threads() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int usable_cores() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return usable_threads();
    std::set<std::string> cores;
    for (int thread = 0; thread < CPU_SETSIZE; ++thread) {
        if (!CPU_ISSET(thread, &allowed)) continue;
        std::string siblings = std::to_string(thread);
        std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", thread)) >>
            siblings;
        cores.insert(siblings);
    }
    return static_cast<int>(cores.size());
}

int64_t physical_memory() {
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

int64_t available_memory() {
    rlimit address_space{};
    getrlimit(RLIMIT_AS, &address_space);
    const auto addressable = static_cast<int64_t>(std::min<rlim_t>(address_space.rlim_cur, INT64_MAX));
    return std::min({free_on_machine(), cgroup_memory_left(), addressable});
}

double others_cpu_seconds() {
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
    double seconds = ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
    for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(whose, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime})
            seconds -= static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    }
    return seconds;
}

}  // namespace perfcal
