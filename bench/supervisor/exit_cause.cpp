
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <sstream>

#include "bench/protocol/messages.h"
#include "bench/supervisor/child.h"
#include "core/text.h"
#include "host/fingerprint.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// These only pass a fault on: a `memcpy` that crashes was given its addresses by someone.
bool is_runtime_library(const fs::path& file) {
    constexpr std::array stems{"libc.so",    "libc-",   "libpthread", "libstdc++",      "libgcc_s",
                               "libgomp.so", "libffi.", "ld-linux",   "perfcal-worker-"};
    const std::string name = file.filename();
    return std::ranges::any_of(stems, [&](const char* stem) { return name.starts_with(stem); });
}

/// Frames read "file(symbol+offset)[address]", innermost first.
fs::path innermost_library(const std::string& stack) {
    std::istringstream lines(stack);
    for (std::string line; std::getline(lines, line);) {
        const size_t bracket = line.rfind('(');
        if (bracket == std::string::npos || !line.ends_with(']')) continue;
        if (fs::path file = line.substr(0, bracket); !is_runtime_library(file)) return file;
    }
    return {};
}

std::string name_library(const std::string& stack, const std::optional<Program>& kernel) {
    fs::path library = innermost_library(stack);
    // A function that ends in a call leaves no frame.
    if (library.empty() && kernel) library = kernel->library;
    const bool is_compiled_here =
        kernel && !kernel->is_prebuilt() && library.parent_path() == fs::path(kernel->library).parent_path();
    if (library.empty() || is_compiled_here) return "";
    std::error_code gone;
    const fs::path file = fs::canonical(library, gone);
    const std::string version = version_in_name(gone ? library : file);
    return fmt::format(" in {} ({})", library.lexically_normal().string(),
                       version.empty() ? "no version in its name; fingerprint " + fingerprint(library)
                                       : "version " + version);
}

/// An assertion, even if a compiler's stack dump follows it; else, if `any_line`, the last line.
std::string last_words(const std::string& output, bool any_line) {
    const size_t assertion = lower_case(output).rfind("assertion");
    if (assertion == std::string::npos && !any_line) return "";
    const size_t start = output.rfind('\n', assertion) + 1;
    return trim(output.substr(start, std::min<size_t>(output.find('\n', start) - start, 400)));
}

}  // namespace

std::string cause_of_death(int status, const std::string& output, const std::optional<Program>& kernel) {
    const std::string text = "\n" + output;
    const size_t mark = std::min(text.rfind(stack_mark), text.size());
    const std::string stack = text.substr(mark);
    std::string cause = describe_status(status);
    if (!stack.empty()) cause += name_library(stack, kernel);
    if (const size_t cut = stack.find(cut_address_mark); cut != std::string::npos) {
        const size_t name = cut + cut_address_mark.size();
        return fmt::format("{}: the address of {} was cut to 32 bits", cause,
                           stack.substr(name, stack.find('\n', name) - name));
    }
    // Assertions, loaders and libraries that give up all say why as they go.
    const std::string words =
        last_words(trim(text.substr(0, mark)), WIFEXITED(status) || WTERMSIG(status) == SIGABRT);
    return words.empty() ? cause : cause + ": " + words;
}

}  // namespace perfcal
