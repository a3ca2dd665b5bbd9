#include "bench/supervisor/prebuilt.h"
#include "core/error.h"
#include "engine/workflows.h"
#include "host/installation.h"
#include "host/machine.h"
#include "spec/manifest.h"

namespace perfcal::engine {
namespace {

/// With their default configurations.
std::set<Program> built_in_host_code() {
    std::set<Program> all;
    for (const auto& file : std::filesystem::recursive_directory_iterator(private_folder() / "kernels")) {
        if (file.path().extension() != ".toml" || file.path().parent_path().filename() == "applications")
            continue;
        const Codelet codelet = read_manifest(file.path());
        const Sizes sizes = codelet.info.largest_sizes();
        for (const auto& variant : codelet.variants)
            all.insert(configured_program(codelet, variant, default_configuration(variant), sizes));
        for (const auto& [function, role] : host_functions(codelet))
            all.insert(configured_function(codelet, *function, sizes).program);
    }
    std::erase_if(
        all, [](const Program& each) { return each.toolchain != Toolchain::host || each.is_prebuilt(); });
    return all;
}

}  // namespace

void prebuild_built_ins(Executor& executor) {
    std::vector<Program> programs;
    std::vector<std::filesystem::path> paths;
    for (const Program& program : built_in_host_code()) {
        for (const auto& instruction_set : prebuilt_instruction_sets()) {
            programs.emplace_back(program).options.push_back("-march=" + instruction_set);
            paths.push_back(prebuilt_path(program, instruction_set));
        }
    }
    executor.compile(programs, usable_threads(), Request{}.compile_timeout_s, {});
    for (size_t i = 0; i < programs.size(); ++i) {
        const auto& result = executor.build_of(programs[i]).result;
        if (const auto* failure = std::get_if<Failure>(&result))
            throw Error("{} does not compile: {}", programs[i].sources.front(), failure->cause);
        std::filesystem::create_directories(paths[i].parent_path());
        std::filesystem::copy_file(std::get<Program>(result).library, paths[i],
                                   std::filesystem::copy_options::overwrite_existing);
    }
}

}  // namespace perfcal::engine
