#include "bench/supervisor/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <tuple>
#include <utility>

#include "bench/protocol/channel.h"
#include "core/error.h"
#include "core/stopwatch.h"
#include "core/text.h"
#include "core/units.h"
#include "host/environment.h"

namespace perfcal {
namespace {

constexpr size_t kept_output = 8 * kib;
constexpr int brief_wait_ms = 50;

/// The reading end, then the writing end.
std::pair<Descriptor, Descriptor> make_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// The parent-death signal reaches only the child itself. This has the kernel kill its whole group, a
/// compiler's passes or a kernel's forks included, when the parent's end of the pipe closes.
void kill_group_when_closed(int parent_pipe) {
    const int inherited = fcntl(parent_pipe, F_DUPFD, worker_channel_fd + 1);
    fcntl(inherited, F_SETOWN, -getpid());
    fcntl(inherited, F_SETSIG, SIGKILL);
    fcntl(inherited, F_SETFL, O_ASYNC);
}

std::vector<std::string> environment_with(Properties variables) {
    variables.merge(environment_variables());
    std::vector<std::string> settings;
    for (const auto& [name, value] : variables) settings.push_back(fmt::format("{}={}", name, value));
    return settings;
}

/// As `exec` takes them.
std::vector<char*> null_terminated(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    for (const auto& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

[[noreturn]] void exec_in_child(char* const* command, char* const* settings, pid_t parent, int parent_pipe,
                                int output, int channel) {
    // Its own group keeps the terminal's Ctrl-C away from it, and lets one signal reach its descendants.
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    kill_group_when_closed(parent_pipe);
    if (getppid() != parent) _exit(could_not_run);
    const rlimit no_core_dumps{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dumps);

    // A copy first, in case the channel has one of the numbers that are replaced below.
    const int channel_copy = channel >= 0 ? fcntl(channel, F_DUPFD_CLOEXEC, worker_channel_fd + 1) : -1;
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (channel_copy >= 0) dup2(channel_copy, worker_channel_fd);
    execvpe(command[0], command, settings);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], std::strerror(errno));
    _exit(could_not_run);
}

}  // namespace

Child::Child(const std::vector<std::string>& command, int channel, const Properties& variables) {
    // Daemons such as slurmd pass none, and a compiler then finds neither its passes nor the linker.
    setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 0);
    const std::vector<char*> words = null_terminated(command);
    const std::vector<std::string> own_environment = environment_with(variables);
    const std::vector<char*> settings = null_terminated(own_environment);

    Descriptor childs_output;
    Descriptor childs_parent_pipe;
    std::tie(output_pipe_, childs_output) = make_pipe();
    std::tie(childs_parent_pipe, parent_pipe_) = make_pipe();
    fcntl(output_pipe_.get(), F_SETFL, O_NONBLOCK);

    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw Error("cannot start {}: {}", command[0], std::strerror(errno));
    if (pid_ == 0)
        exec_in_child(words.data(), settings.data(), parent, childs_parent_pipe.get(), childs_output.get(),
                      channel);
}

bool Child::wait_briefly(int other_fd, bool may_wait) {
    std::array<pollfd, 2> watched{{{output_pipe_.get(), POLLIN, 0}, {other_fd, POLLIN, 0}}};
    // With nothing left to watch, the child is just ending.
    const bool is_ending = output_pipe_.get() < 0 && other_fd < 0;
    const int wait_ms = is_ending ? 1 : brief_wait_ms;
    poll(watched.data(), watched.size(), may_wait ? wait_ms : 0);
    if (watched[0].revents != 0) read_output();
    return watched[1].revents != 0;
}

double Child::cpu_seconds() const {
    clockid_t clock = 0;
    timespec time{};
    if (status_ || clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void Child::read_output() {
    if (output_pipe_.get() < 0) return;
    std::array<char, 64 * kib> block;  // all that a pipe holds
    const ssize_t count = read(output_pipe_.get(), block.data(), block.size());
    if (count == 0) output_pipe_ = Descriptor();
    if (count <= 0) return;
    output_.append(block.data(), count);
    if (output_.size() > kept_output) output_.erase(0, output_.size() - kept_output);
}

bool Child::has_ended() const {
    // Not reaped yet: its pid must stay taken until its group has been signalled.
    siginfo_t info{};
    return status_ || waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool Child::wait_for_end(double seconds, const Tick& tick) {
    for (const Stopwatch waited; !has_ended(); wait_briefly()) {
        if (waited.seconds() > seconds) return false;
        if (tick) tick();
    }
    return true;
}

int Child::kill() {
    if (!status_) {
        ::kill(-pid_, SIGKILL);
        ::kill(pid_, SIGKILL);
        // A process stuck in a driver may never die, and must not take the run with it.
        int status = SIGKILL;
        if (wait_for_end(5, {})) waitpid(pid_, &status, 0);
        status_ = status;
    }
    return *status_;
}

std::string Child::take_output() {
    read_output();
    return trim(printable(std::exchange(output_, {})));
}

std::optional<std::string> output_of(const std::vector<std::string>& command) {
    Child child(command);
    if (!child.wait_for_end(5, {}) || child.kill() != 0) return std::nullopt;
    return child.take_output();
}

std::string describe_status(int status) {
    if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
    // glibc has their names only from 2.32. These are Linux's on x86 and Arm.
    static const std::vector<std::string> names = split(
        "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP "
        "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS RT");
    return fmt::format("SIG{} ({})", names[std::min<size_t>(WTERMSIG(status), names.size()) - 1],
                       strsignal(WTERMSIG(status)));
}

}  // namespace perfcal
