#include "bench/worker/process_state.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <filesystem>

#include "host/environment.h"

namespace perfcal {
namespace {

constexpr int reset_signal = SIGURG;  // harmless by default, and it does not queue up where it is blocked

/// A thread goes on with the registers that its handler leaves in the context.
void reset_in_context(int /*signal*/, siginfo_t* /*info*/, void* context) {
    [[maybe_unused]] mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    registers.fpregs->mxcsr = 0x1f80;
    registers.fpregs->cwd = 0x037f;
#elif defined(__aarch64__)
    reinterpret_cast<fpsimd_context*>(registers.__reserved)->fpcr = 0;
#endif
}

}  // namespace

void reset_floating_point() {
    std::fesetenv(FE_DFL_ENV);
    struct sigaction action {};
    action.sa_sigaction = reset_in_context;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(reset_signal, &action, nullptr);
    // A sleeping thread takes its signal before it runs anything else, so there is nothing to wait for.
    std::error_code gone;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", gone)) {
        if (const int thread = std::stoi(task.path().filename()); thread != syscall(SYS_gettid))
            syscall(SYS_tgkill, getpid(), thread, reset_signal);
    }
}

ProcessState::ProcessState() : variables_(environment_variables()) {
    sched_getaffinity(0, sizeof cores_, &cores_);
}

ProcessState::~ProcessState() {
    reset_floating_point();
    sched_setaffinity(0, sizeof cores_, &cores_);
    if (environment_variables() == variables_) return;
    clearenv();
    for (const auto& [name, value] : variables_) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace perfcal
