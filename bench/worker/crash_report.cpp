#include "bench/worker/crash_report.h"

#include <execinfo.h>
#include <unistd.h>

#include <csignal>

#include "bench/protocol/messages.h"
#include "core/units.h"

namespace perfcal {
namespace {

struct WatchedBuffer {
    uintptr_t address = 0;
    size_t bytes = 0;
    std::array<char, 64> name{};
};

// Not on the heap, which the crash may have spoilt.
std::array<WatchedBuffer, 64> watched;
std::array<std::byte, 64 * kib> handler_stack;

void say(std::string_view text) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void report_cut_address(uintptr_t address) {
    // With or without its sign. The lowest addresses come from null pointers.
    const uintptr_t high_half = address >> 32;
    if ((high_half != 0 && high_half != UINT32_MAX) || address < 64 * kib) return;
    for (const auto& buffer : watched) {
        if (static_cast<uint32_t>(address - buffer.address) >= buffer.bytes) continue;
        say(cut_address_mark);
        say(buffer.name.data());
        return say("\n");
    }
}

void report(int signal, siginfo_t* info, void* /*context*/) {
    say(stack_mark);
    std::array<void*, 16> frames{};
    backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
    if (signal == SIGSEGV) report_cut_address(reinterpret_cast<uintptr_t>(info->si_addr));
    raise(signal);  // delivered on return, to the default action
}

void report_on(int signal) {
    struct sigaction action {};
    action.sa_sigaction = report;
    action.sa_flags = SA_SIGINFO | SA_RESETHAND | SA_ONSTACK;
    sigaction(signal, &action, nullptr);
}

}  // namespace

void report_crashes() {
    void* frame = nullptr;
    backtrace(&frame, 1);  // its first call loads the unwinder, which a handler must not do
    const stack_t stack{handler_stack.data(), 0, handler_stack.size()};
    sigaltstack(&stack, nullptr);
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) report_on(signal);
}

void reclaim_aborts() {
    report_on(SIGABRT);
}

void watch_addresses(std::span<const Argument> arguments, std::span<const Region> buffers) {
    watched = {};
    for (size_t i = 0; i < std::min(buffers.size(), watched.size()); ++i) {
        if (buffers[i].on_host() == nullptr) continue;
        watched[i] = {reinterpret_cast<uintptr_t>(buffers[i].on_host()), buffers[i].bytes};
        arguments[i].name.copy(watched[i].name.data(), watched[i].name.size() - 1);
    }
}

}  // namespace perfcal
