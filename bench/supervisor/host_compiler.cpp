#include "bench/supervisor/host_compiler.h"

#include <sys/wait.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <sstream>

#include "bench/supervisor/build_commands.h"
#include "bench/supervisor/prebuilt.h"
#include "core/error.h"
#include "core/text.h"
#include "host/environment.h"
#include "host/fingerprint.h"
#include "host/includes.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

struct Compilation {
    Program program;
    fs::path library;
    std::deque<BuildCommand> commands;  ///< that are still to start
    std::unique_ptr<Child> child;

    void start_next() {
        child = std::make_unique<Child>(commands.front());
        commands.pop_front();
    }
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
        return failure(Outcome::unsupported,
                       log + "; install a compiler, or name one in CC, CXX, FC or CUDACXX");
    }
    const bool is_internal = log.find("internal compiler error") != std::string::npos;
    return failure(is_internal ? Outcome::crash : Outcome::compile_error, first_error(log));
}

Program built(Program program, const fs::path& library) {
    program.library = library;
    return program;
}

/// A prebuilt program is known to be sound, so if it does not compile, the compiler is missing or incomplete.
HostBuild after_failure(const Program& program, const Failure& failure, double timeout_s) {
    if (failure.outcome == Outcome::timeout) return {failure, {}, timeout_s};
    const auto library = failure.outcome != Outcome::crash ? find_prebuilt(program) : std::nullopt;
    if (!library) return {failure};
    return {built(program, *library), {{*library, fingerprint(*library)}}};
}

}  // namespace

void record_host_compiler(DeviceIdentity& device) {
    BuildCommand command = compiler_for(Language::c);
    command.emplace_back("--version");
    const auto text = output_of(command);
    if (!text) return;
    device.software["compiler"] = text->substr(0, text->find('\n'));
    if (const fs::path file = find_program(command[0]); !file.empty()) device.files[file] = fingerprint(file);
}

/// Empty if it cannot be cached.
std::string HostCompiler::key_of(const Program& program) {
    std::vector<std::string> parts;
    for (const auto& source : program.sources) {
        const Language language = language_in(program, source);
        if (parts.emplace_back(cache_.key_of(compiler_for(language), program.options)).empty()) return "";
        parts.push_back(join(compile_command(language, cache_), "\n"));
    }
    // A new header may hide one that the compiler read last time.
    Program searched = program;
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
        std::istringstream folders(environment(name));
        for (std::string folder; std::getline(folders, folder, ':');)
            searched.options.push_back("-I" + (fs::current_path() / folder).string());
    }
    for (const auto& file : scan_includes(searched).files) parts.push_back(file);
    return join({join(parts, "\n"), join(program.entries, "\n"), join(program.options, "\n")}, "\n\n");
}

void HostCompiler::compile(const std::vector<Program>& programs, size_t jobs, double timeout_s,
                           const Tick& tick) {
    std::list<Compilation> running;
    const auto advance_oldest = [&] {
        Compilation& job = running.front();
        if (const auto failure = finish(*job.child, timeout_s, tick)) {
            builds_[job.program] = after_failure(job.program, *failure, timeout_s);
        } else if (job.commands.empty()) {
            builds_[job.program] = {built(job.program, job.library),
                                    cache_.store(key_of(job.program), job.library)};
        } else {
            job.start_next();
            return running.splice(running.end(), running, running.begin());
        }
        running.pop_front();
    };
    for (const auto& program : programs) {
        if (program.is_prebuilt()) builds_[program] = {program};
        const bool is_known = builds_.contains(program) && build_of(program).timed_out_s >= timeout_s;
        if (is_known || std::ranges::count(running, program, &Compilation::program) != 0) continue;
        const fs::path library = folder_.path() / fmt::format("{}.so", started_++);
        if (auto inputs = cache_.restore(key_of(program), library)) {
            builds_[program] = {built(program, library), std::move(*inputs)};
            continue;
        }
        while (!running.empty() && running.size() >= jobs) advance_oldest();
        const fs::path folder =
            program.toolchain == Toolchain::nvcc ? fs::path(opened_folder_.path()) : folder_.path();
        running
            .emplace_back(
                Compilation{program, library, build_commands(program, folder / library.filename(), cache_)})
            .start_next();
    }
    while (!running.empty()) advance_oldest();
}

}  // namespace perfcal
