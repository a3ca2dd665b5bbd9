#include "engine/learning/program.h"

#include <sys/wait.h>

#include "bench/supervisor/child.h"

namespace perfcal::engine {
namespace {

/// No folder that StarPU may search has files of this host.
constexpr const char* private_host = "perfcal-learning";

constexpr size_t shown_output_lines = 12;

}  // namespace

StarpuProgram::StarpuProgram(const std::vector<std::string>& words, const Application& application,
                             const Properties& bus, const Invocation& invocation)
    : command_(words, application), folder_(scratch_.path(), private_host, invocation) {
    for (const auto& [ending, text] : bus) folder_.write(folder_.bus_stem() + ending, text);
}

StarpuProgram::Result StarpuProgram::run(const starpu::SizeValues& values,
                                         const std::map<std::string, starpu::Steering>& by_symbol,
                                         starpu::Outliers outliers, double limit_s, Executor& executor,
                                         const Tick& tick) {
    std::filesystem::remove_all(folder_.root / "codelets");
    for (const auto& [symbol, steering] : by_symbol)
        folder_.write(folder_.file_of(symbol), steering.file_text());

    last_command_ = command_.at(values);
    const double start_s = executor.now_s();
    ProgramEnd end = executor.run_program(
        last_command_, starpu::steering_variables(folder_.root, folder_.host, outliers), limit_s, tick);
    Result result{end.status.has_value(), executor.now_s() - start_s};
    last_output_ = std::move(end.output);
    if (!end.status) return result;
    if (WIFSIGNALED(*end.status)) fail("died of " + describe_status(*end.status));
    if (*end.status != 0) fail(describe_status(*end.status));

    result.history = folder_.read_history();
    for (const auto& each : by_symbol) {
        const starpu::Steering& steering = each.second;
        if (read_file(folder_.root / folder_.file_of(each.first)) == steering.file_text())
            result.history.erase(each.first);
        if (!result.history.contains(each.first)) continue;
        std::erase_if(result.history.at(each.first).entries, [&](const auto& entry) {
            return steering.has_made_up(entry.arch, entry.footprint, entry.samples);
        });
    }
    if (std::ranges::all_of(result.history, [](const auto& each) { return each.second.is_empty(); })) {
        fail(
            "wrote no model; a codelet needs a starpu_perfmodel with a symbol, and the program must call "
            "starpu_shutdown");
    }
    return result;
}

void StarpuProgram::fail(const std::string& what) const {
    std::vector<std::string> lines = split(last_output_, "\n");
    lines.erase(lines.begin(),
                lines.end() - static_cast<ptrdiff_t>(std::min(lines.size(), shown_output_lines)));
    throw Error("`{}` {}. {}", shell_command(last_command_), what,
                lines.empty() ? "It printed nothing" : "Its last output:\n  " + join(lines, "\n  "));
}

}  // namespace perfcal::engine
