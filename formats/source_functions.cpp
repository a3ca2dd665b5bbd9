#include "formats/source_functions.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "bench/supervisor/build_commands.h"
#include "bench/supervisor/child.h"
#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "host/includes.h"
#include "host/scratch_folder.h"
#include "host/source_text.h"

namespace perfcal {
namespace {

constexpr size_t largest_source = 8 * mib;
constexpr double preprocessing_s = 10;

/// The user's own headers and then the source, with no `#include`: the system's headers would spell out the
/// types that are known by name, and a GPU's need not be on this machine.
std::string self_contained_text(const Program& program) {
    std::vector<std::filesystem::path> files = scan_includes(program).files;
    std::ranges::reverse(files);
    std::string text;
    for (const auto& file : files) {
        std::istringstream lines(joined_text({file}));
        for (std::string line; std::getline(lines, line);) {
            const std::string bare = replace_all(replace_all(line, " ", ""), "\t", "");
            const bool is_left_out = bare.starts_with("#include") || bare.starts_with("#error");
            text += (is_left_out ? line.substr(std::min(line.find("/*"), line.size())) : line) + '\n';
        }
    }
    return text;
}

}  // namespace

std::vector<SourceFunction> read_source_functions(const Program& program) {
    const std::filesystem::path source = program.sources.at(0);
    if (file_size(source) > largest_source)
        throw Error("{} is over {}; put the kernel in a file of its own", source.string(),
                    format_bytes(largest_source));
    const auto language = language_of(source);
    if (language == Language::fortran) return fortran_functions_in(source);

    const ScratchFolder folder;
    const std::string input = folder.path() / "in";
    const std::string output = folder.path() / "out";
    std::ofstream(input) << self_contained_text(program);
    BuildCommand command = compiler_for(Language::c);
    command.insert(command.end(), {"-E", "-P", "-w", "-undef", "-x", "c", input, "-o", output});
    if (language == Language::opencl) command.emplace_back("-D__OPENCL_VERSION__=120");
    if (language == Language::cuda) command.emplace_back("-D__CUDACC__");
    if (language == Language::cuda || language == Language::cpp)
        command.emplace_back("-D__cplusplus=201703L");
    std::ranges::copy_if(program.options, std::back_inserter(command),
                         [](const auto& each) { return each.starts_with("-D") || each.starts_with("-U"); });
    Child child(command);
    if (!child.wait_for_end(preprocessing_s, {}) || child.kill() != 0) {
        throw Error("{} cannot be preprocessed: {}; give what it needs with --option=-DNAME=VALUE",
                    source.string(), replace_all(first_error(child.take_output()), input, "line"));
    }
    return c_functions_in(read_file(output));
}

}  // namespace perfcal
