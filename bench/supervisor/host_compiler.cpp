#include "bench/supervisor/host_compiler.h"

#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <list>
#include <sstream>

#include "bench/protocol/messages.h"
#include "core/compiler_options.h"
#include "core/error.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "host/includes.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// As in make, $CC and $CXX may hold several words.
Words compiler(bool for_cpp) {
    const Words words = split(environment(for_cpp ? "CXX" : "CC"));
    return words.empty() ? Words{for_cpp ? "c++" : "cc"} : words;
}

/// The source is compiled inside a stub that exports a pointer to its entry. So the entry may be static,
/// mangled or a template, and a name that is wrong is the compiler's error.
Words prepare(Words command, const Function& function, const fs::path& library) {
    const fs::path stub = fs::path(library).replace_extension(is_cpp(function.path) ? ".cpp" : ".c");
    std::ofstream(stub) << fmt::format(
        "#line 1 \"the manifest's entry\"\n__attribute__((visibility(\"default\"))) void *{} = (void "
        "*)&{};\n",
        entry_pointer, function.entry);
    command.insert(command.end(), {stub, "-o", library});
    std::ranges::copy(LibraryCache::listing_options(library), std::back_inserter(command));
    command.insert(command.end(), function.options.begin(), function.options.end());
    command.insert(command.end(), {"-include", function.path});  // after the headers that the options force
    // What it was linked with is found again as it loads, after LD_LIBRARY_PATH.
    for (const auto& folder : paths_in(function.options, PathOption::Kind::library_folder))
        command.insert(command.end(), {"-Wl,--enable-new-dtags", "-Xlinker", "-rpath=" + folder.string()});
    command.emplace_back("-lm");
    return command;
}

struct Compilation {
    Compilation(const Words& command, Function own_source, const fs::path& own_library)
        : source(std::move(own_source)), library(own_library), child(prepare(command, source, own_library)) {}

    Function source;
    fs::path library;
    Child child;
};

std::optional<Failure> finish(Child& child, double timeout_s, const Tick& tick) {
    const bool has_ended = child.wait_for_end(timeout_s, tick);
    const int status = child.kill();
    if (has_ended && status == 0) return std::nullopt;
    const std::string log = child.take_output();
    const auto failure = [&](Outcome outcome, const std::string& cause) {
        return Failure{outcome, Phase::compile, cause, log};
    };
    if (!has_ended) return failure(Outcome::timeout, fmt::format("not finished after {:.3g} s", timeout_s));
    if (WIFSIGNALED(status)) {
        return failure(Outcome::crash, describe_status(status) + ": " + first_error(log));
    }
    if (WEXITSTATUS(status) == could_not_run) {
        return failure(Outcome::unsupported, log + "; install a compiler, or name one in CC and CXX");
    }
    const bool is_internal = log.find("internal compiler error") != std::string::npos;
    return failure(is_internal ? Outcome::crash : Outcome::compile_error, first_error(log));
}

}  // namespace

void record_host_compiler(DeviceIdentity& device) {
    Words command = compiler(false);
    command.emplace_back("--version");
    Child child(command);
    if (!child.wait_for_end(5, {}) || child.kill() != 0) return;
    const std::string text = child.take_output();
    device.software["compiler"] = text.substr(0, text.find('\n'));

    std::istringstream folders(environment("PATH"));
    for (std::string folder; std::getline(folders, folder, ':');) {
        const std::string file = fs::absolute(fs::path(folder) / command[0]);
        if (access(file.c_str(), X_OK) != 0) continue;
        device.files[file] = fingerprint(file);
        return;
    }
}

/// But for the files and the function's own options.
Words HostCompiler::command_for(const Function& function) {
    const bool cpp = is_cpp(function.path);
    Words command = compiler(cpp);
    if (cpp) {
        // GCC would have all libraries share the statics of inline functions and templates.
        if (cache_.description_of(command).find("gcc version") != std::string::npos)
            command.emplace_back("-fno-gnu-unique");
        command.emplace_back("-std=gnu++20");
    } else {
        // Newer compilers turn these warnings into errors.
        command.insert(command.end(),
                       {"-std=gnu17", "-Wno-implicit-function-declaration", "-Wno-implicit-int",
                        "-Wno-incompatible-pointer-types", "-Wno-int-conversion"});
    }
    command.insert(command.end(), {"-O3", "-march=native", "-fopenmp", "-fPIC", "-fno-semantic-interposition",
                                   "-shared", "-w", "-fmax-errors=3", "-Wl,-z,defs", "-Wl,-Bsymbolic"});
    return command;
}

/// Empty if it cannot be cached.
std::string HostCompiler::key_of(const Function& function) {
    std::string key = cache_.key_of(compiler(is_cpp(function.path)), function.options);
    if (key.empty()) return key;
    // A new header may hide one that the compiler read last time.
    Words searched = function.options;
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
        std::istringstream folders(environment(name));
        for (std::string folder; std::getline(folders, folder, ':');)
            searched.push_back("-I" + (fs::current_path() / folder).string());
    }
    for (const auto& file : scan_includes(function.path, searched).files) key += '\n' + file.string();
    return join({key, join(command_for(function), "\n"), function.entry, join(function.options, "\n")}, "\n");
}

void HostCompiler::compile(const std::vector<Function>& functions, size_t jobs, double timeout_s,
                           const Tick& tick) {
    std::list<Compilation> running;
    const auto finish_oldest = [&] {
        Compilation& job = running.front();
        if (const auto failure = finish(job.child, timeout_s, tick)) {
            builds_[job.source] = {*failure, {}, failure->outcome == Outcome::timeout ? timeout_s : INFINITY};
        } else {
            builds_[job.source] = {Function{job.library, true, entry_pointer},
                                   cache_.store(key_of(job.source), job.library)};
        }
        running.pop_front();
    };
    for (const auto& function : functions) {
        if (function.is_library) builds_[function] = {function};
        const bool is_known = builds_.contains(function) && build_of(function).timed_out_s >= timeout_s;
        if (is_known || std::ranges::count(running, function, &Compilation::source) != 0) continue;
        const fs::path library = folder_.path() / fmt::format("{}.so", started_++);
        if (auto inputs = cache_.restore(key_of(function), library)) {
            builds_[function] = {Function{library, true, entry_pointer}, std::move(*inputs)};
            continue;
        }
        if (!running.empty() && running.size() >= jobs) finish_oldest();
        running.emplace_back(command_for(function), function, library);
    }
    while (!running.empty()) finish_oldest();
}

}  // namespace perfcal
