#include "bench/supervisor/build_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "bench/protocol/messages.h"
#include "core/text.h"
#include "host/signatures.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

void append(Command& command, const Command& more) {
    command.insert(command.end(), more.begin(), more.end());
}

bool is_c_in(const Program& program, const std::string& source) {
    return language_in(program, source) == Language::c || language_of(source) == Language::c;
}

/// The one that is seen to define it, or else the first.
const std::string& source_of(const std::string& entry, const Program& program) {
    const auto found = std::ranges::find_if(program.sources, [&](const std::string& source) {
        return program.sources.size() == 1 || find_function(source, entry);
    });
    return found != program.sources.end() ? *found : program.sources.front();
}

/// A source is compiled inside a stub that exports a pointer to each entry. So an entry may be static,
/// mangled or a template, a name that is wrong is the compiler's error, and the pointer's type is the
/// prototype.
std::string stub_for(const std::string& source, const Program& program) {
    constexpr const char* exported = "__attribute__((visibility(\"default\")))";
    std::string text;
    for (size_t i = 0; i < program.entries.size(); ++i) {
        if (source_of(program.entries[i], program) != source) continue;
        const std::string type =
            is_c_in(program, source) ? fmt::format("__typeof__(&{})", program.entries[i]) : "auto";
        text += fmt::format("#line 1 \"the manifest's entry\"\n{} {} {} = &{};\n", exported, type,
                            entry_pointer(i), program.entries[i]);
    }
    if (!text.empty() && program.toolchain == Toolchain::nvcc && !is_c_in(program, source)) {
        text += fmt::format(
            "extern \"C\" __attribute__((weak)) {} void *{}(const void *kernel) {{\n"
            "cudaFunction_t handle = 0; cudaGetFuncBySymbol(&handle, kernel); return handle; }}\n",
            exported, cuda_handle_of);
    }
    return text;
}

/// Files to link are left out of a compilation. Not every compiler takes a long flag joined to its path.
Command users_options(const Program& program, bool is_link) {
    Command options;
    for (const auto& option : program.options) {
        const auto named = path_option(option);
        if (named && named->flag.starts_with("-i")) {
            append(options, {named->flag, named->path});
        } else if (is_link || !option.starts_with('/')) {
            options.push_back(option);
        }
    }
    return options;
}

Command link_command(const Program& program, const Command& objects, const fs::path& library,
                     LibraryCache& cache) {
    std::set<Language> languages;
    for (const auto& source : program.sources) languages.insert(language_in(program, source));
    const Language driver = *languages.rbegin();
    Command command = compile_command(driver, cache);
    append(command, objects);
    append(command, {"-shared", "-o", library});
    append(command, users_options(program, true));
    Command for_linker{"-z", "defs", "-Bsymbolic", "--enable-new-dtags",
                       LibraryCache::linker_listing(library)};
    // What it was linked with is found again as it loads, after LD_LIBRARY_PATH.
    for (const auto& folder : paths_in(program.options, PathOption::Kind::library_folder))
        for_linker.push_back("-rpath=" + folder.string());
    for (const auto& option : for_linker) append(command, {"-Xlinker", option});
    if (driver == Language::fortran && languages.contains(Language::cpp)) command.emplace_back("-lstdc++");
    if (driver == Language::cuda && languages.contains(Language::fortran)) command.emplace_back("-lgfortran");
    command.emplace_back("-lm");
    return command;
}

}  // namespace

Command compiler_for(Language language) {
    static const std::map<Language, std::pair<const char*, const char*>> all{
        {Language::c, {"CC", "cc"}},
        {Language::cpp, {"CXX", "c++"}},
        {Language::fortran, {"FC", "gfortran"}},
        {Language::cuda, {"CUDACXX", PERFCAL_NVCC}}};
    const auto [variable, usual] = all.at(language);
    if (Command named = split(environment(variable)); !named.empty()) return named;
    // The toolkit that perfcal was built with may not be on this machine.
    return {fs::exists(fs::path("/") / usual) ? usual : fs::path(usual).filename().string()};
}

Language language_in(const Program& program, const fs::path& source) {
    const auto own = language_of(source);
    if (own == Language::fortran) return Language::fortran;
    return program.toolchain == Toolchain::nvcc ? Language::cuda
           : own == Language::cpp               ? Language::cpp
                                                : Language::c;
}

Command compile_command(Language language, LibraryCache& cache) {
    Command command = compiler_for(language);
    if (language == Language::cuda) {
        append(command, {"-O3", "-w", "-Xcompiler", "-fPIC,-fopenmp,-fno-gnu-unique"});
        return command;
    }
    if (language == Language::cpp) {
        // GCC would have all libraries share the statics of inline functions and templates.
        if (cache.description_of(command).find("gcc version") != std::string::npos)
            command.emplace_back("-fno-gnu-unique");
        command.emplace_back("-std=gnu++20");
    } else if (language == Language::fortran) {
        append(command, {"-cpp", "-ffree-line-length-none"});
    } else {
        // Newer compilers turn these warnings into errors.
        append(command, {"-std=gnu17", "-Wno-implicit-function-declaration", "-Wno-implicit-int",
                         "-Wno-incompatible-pointer-types", "-Wno-int-conversion"});
    }
    append(command, {"-O3", "-march=native", "-fopenmp", "-fPIC", "-fno-semantic-interposition", "-w",
                     "-fmax-errors=3"});
    return command;
}

std::deque<Command> build_commands(const Program& program, const fs::path& library, LibraryCache& cache) {
    const fs::path folder = LibraryCache::work_folder(library);
    fs::create_directory(folder);
    std::deque<Command> commands;
    Command objects;
    for (const auto& source : program.sources) {
        const Language language = language_in(program, source);
        const std::string stem = folder / std::to_string(objects.size());
        Command& command = commands.emplace_back(compile_command(language, cache));
        if (language == Language::fortran) {
            append(command, {source, "-J", folder});
        } else {
            command.push_back(stem + (is_c_in(program, source)     ? ".c"
                                      : language == Language::cuda ? ".cu"
                                                                   : ".cpp"));
            std::ofstream(command.back()) << stub_for(source, program);
        }
        append(command, {"-c", "-o", objects.emplace_back(stem + ".o"), "-MD", "-MF", stem + ".d"});
        append(command, users_options(program, false));
        command.emplace_back("-g");  // the prototypes are read from what this adds
        if (language != Language::fortran)
            append(command, {"-include", source});  // after the headers that the options force
    }
    commands.push_back(link_command(program, objects, library, cache));
    return commands;
}

}  // namespace perfcal
