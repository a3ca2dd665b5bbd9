#include "bench/supervisor/build_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "bench/protocol/messages.h"
#include "core/text.h"
#include "host/environment.h"
#include "host/signatures.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

void append(BuildCommand& command, const BuildCommand& more) {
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

/// nvcc hands its arguments to a shell, and splits them at commas. So what it is told has no text of the
/// user's: definitions and includes go into the stub, and other paths through links.
class UsersOptions {
public:
    UsersOptions(const Program& program, const fs::path& folder) {
        for (const auto& option : program.options) {
            auto named = path_option(option);
            if (program.toolchain == Toolchain::nvcc && moves_to_stub(option)) continue;
            if (named && program.toolchain == Toolchain::nvcc) {
                const fs::path link =
                    folder / fmt::format("link{}{}", for_link.size(),
                                         named->flag.empty() ? named->path.extension().string() : "");
                fs::create_symlink(std::exchange(named->path, link), link);
            }
            const BuildCommand words = !named ? BuildCommand{option}
                                       : named->flag.starts_with("-i")
                                           ? BuildCommand{named->flag, named->path}
                                           : BuildCommand{named->flag + named->path.string()};
            append(for_link, words);
            if (!option.starts_with('/')) append(for_compiler, words);
            // What it was linked with is found again as it loads, after LD_LIBRARY_PATH.
            if (named && named->kind == PathOption::Kind::library_folder)
                append(for_link, {"-Xlinker", "-rpath=" + named->path.string()});
        }
    }

    BuildCommand for_compiler;
    BuildCommand for_link;
    std::string definitions;  ///< these two are lines for nvcc's stubs
    std::string includes;

private:
    bool moves_to_stub(const std::string& option) {
        const size_t equals = std::min(option.find('='), option.size());
        if (option.starts_with("-D")) {
            definitions += fmt::format("#define {} {}\n", option.substr(2, equals - 2),
                                       equals < option.size() ? option.substr(equals + 1) : "1");
        } else if (option.starts_with("-U")) {
            definitions += fmt::format("#undef {}\n", option.substr(2));
        } else if (option.starts_with("-include")) {
            includes += fmt::format("#include \"{}\"\n", option.substr(std::strlen("-include")));
        } else {
            return false;
        }
        return true;
    }
};

/// Beside `native`, another `-march` would keep this processor's instructions.
BuildCommand for_its_processor(BuildCommand command, const Program& program) {
    if (std::ranges::any_of(program.options,
                            [](const std::string& each) { return each.starts_with("-march="); }))
        std::erase(command, "-march=native");
    return command;
}

BuildCommand link_command(const Program& program, const BuildCommand& objects, const BuildCommand& options,
                          const fs::path& library, LibraryCache& cache) {
    std::set<Language> languages;
    for (const auto& source : program.sources) languages.insert(language_in(program, source));
    const Language driver = *languages.rbegin();
    BuildCommand command = compile_command(driver, cache);
    append(command, objects);
    append(command, {"-shared", "-o", library});
    append(command, options);
    for (const char* option : {"-z", "defs", "-Bsymbolic", "--enable-new-dtags"})
        append(command, {"-Xlinker", option});
    if (cache.can_linker_list(compiler_for(driver == Language::cuda ? Language::cpp : driver)))
        append(command, {"-Xlinker", LibraryCache::linker_listing(library)});
    if (driver == Language::fortran && languages.contains(Language::cpp)) command.emplace_back("-lstdc++");
    if (driver == Language::cuda && languages.contains(Language::fortran)) command.emplace_back("-lgfortran");
    command.emplace_back("-lm");
    return command;
}

}  // namespace

BuildCommand compiler_for(Language language) {
    const auto [variable, usual] = compiler_names(language);
    if (BuildCommand named = split(environment(variable)); !named.empty()) return named;
    // The toolkit that perfcal was built with may not be on this machine.
    return {language == Language::cuda && fs::exists(PERFCAL_NVCC) ? PERFCAL_NVCC : usual};
}

Language language_in(const Program& program, const fs::path& source) {
    const auto own = language_of(source);
    if (own == Language::fortran) return Language::fortran;
    return program.toolchain == Toolchain::nvcc ? Language::cuda
           : own == Language::cpp               ? Language::cpp
                                                : Language::c;
}

BuildCommand compile_command(Language language, LibraryCache& cache) {
    BuildCommand command = compiler_for(language);
    if (language == Language::cuda) {
        append(command, {"-O3", "-w", "-Xcompiler", "-fPIC,-fopenmp,-fno-gnu-unique"});
        return command;
    }
    if (language == Language::cpp) {
        // GCC would have all libraries share the statics of inline functions and templates.
        if (cache.description_of(command).find("gcc version") != std::string::npos)
            command.emplace_back("-fno-gnu-unique");
        command.emplace_back("-std=gnu++2a");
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

std::deque<BuildCommand> build_commands(const Program& program, const fs::path& library,
                                        LibraryCache& cache) {
    const fs::path folder = LibraryCache::work_folder(library);
    fs::create_directory(folder);
    const UsersOptions options(program, folder);
    // A whole program's file calls much that the kernel does not, so only what the entries reach is linked.
    const auto is_fortran = [](const std::string& source) {
        return language_of(source) == Language::fortran;
    };
    const bool is_pruned = std::ranges::none_of(program.sources, is_fortran) &&
                           std::ranges::any_of(program.sources, [](const std::string& source) {
                               return find_function(source, "main").has_value();
                           });
    std::deque<BuildCommand> commands;
    BuildCommand objects;
    for (const auto& source : program.sources) {
        const Language language = language_in(program, source);
        const std::string stem = folder / std::to_string(objects.size());
        BuildCommand& command =
            commands.emplace_back(for_its_processor(compile_command(language, cache), program));
        if (language == Language::fortran) {
            append(command, {source, "-J", folder});
        } else {
            command.push_back(stem + (is_c_in(program, source)     ? ".c"
                                      : language == Language::cuda ? ".cu"
                                                                   : ".cpp"));
            std::ofstream stub(command.back());
            if (language == Language::cuda)
                stub << options.definitions << options.includes << "#include \"" << source << "\"\n";
            stub << stub_for(source, program);
        }
        append(command, {"-c", "-o", objects.emplace_back(stem + ".o"), "-MD", "-MF", stem + ".d"});
        append(command, options.for_compiler);
        if (is_pruned && language == Language::cuda) command.emplace_back("-Xcompiler");
        if (is_pruned) command.emplace_back("-ffunction-sections");
        command.emplace_back("-g");  // the prototypes are read from what this adds

        // After the headers that the options force.
        if (language == Language::c || language == Language::cpp) append(command, {"-include", source});
    }
    commands.push_back(link_command(program, objects, options.for_link, library, cache));
    if (is_pruned) {
        std::ofstream(folder / "exports") << "{ global: perfcal_*; local: *; };\n";
        append(commands.back(), {"-Xlinker", "--gc-sections", "-Xlinker",
                                 "--version-script=" + (folder / "exports").string()});
    }
    return commands;
}

}  // namespace perfcal
