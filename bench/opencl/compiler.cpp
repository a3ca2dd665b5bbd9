#include "bench/opencl/compiler.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>
#include <list>

#include "bench/worker/fault.h"
#include "core/compiler_options.h"
#include "core/text.h"
#include "host/descriptor.h"
#include "host/fingerprint.h"
#include "host/includes.h"
#include "host/source_text.h"

namespace perfcal::opencl {
namespace {

constexpr std::array plain_types{"char", "uchar", "short", "ushort", "int",
                                 "uint", "long",  "ulong", "float",  "double"};
constexpr std::array vector_endings{"", "2", "4"};

/// Names for folders that drivers cannot mishandle, as they do spaces and quotes in paths. They are
/// descriptors, with the same numbers in every process, or the drivers' caches would miss.
class FolderAliases {
public:
    std::string alias_of(const std::filesystem::path& folder) {
        const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY));
        const int number = descriptors_.emplace_back(fcntl(opened.get(), F_DUPFD, 200)).get();
        return folders_.emplace(fmt::format("/proc/self/fd/{}", number), folder).first->first;
    }

    std::string include(const std::filesystem::path& file) {
        return fmt::format("#include \"{}/{}\"\n", alias_of(file.parent_path()), file.filename().string());
    }

    std::string with_real_names(std::string text) const {
        for (const auto& [alias, folder] : folders_) text = replace_all(text, alias, folder);
        return text;
    }

private:
    std::list<Descriptor> descriptors_;
    std::map<std::string, std::string> folders_;
};

/// Drivers split their options at spaces, each has its own idea of quotes, and few force an include. A
/// definition with either, and such an include, go into the source.
std::pair<std::string, std::string> preamble_and_options(const Program& program, FolderAliases& aliases) {
    std::string definitions;
    std::string includes;
    std::vector<std::string> others;
    for (const auto& option : program.options) {
        const size_t equals = option.find('=');
        const auto named = path_option(option);
        if (named && named->kind == PathOption::Kind::include_folder) {
            others.push_back("-I" + aliases.alias_of(named->path));
        } else if (named && named->kind == PathOption::Kind::forced_include) {
            includes += aliases.include(named->path);
        } else if (option.starts_with("-D") && equals != std::string::npos &&
                   option.find_first_of(" \t\"'\\") != std::string::npos &&
                   is_identifier(option.substr(2, equals - 2))) {
            definitions +=
                fmt::format("#define {} {}\n\n", option.substr(2, equals - 2), option.substr(equals + 1));
        } else {
            others.push_back(option);
        }
    }
    return {definitions + includes, join(others, " ")};
}

cl::Program compile_with(const Context& context, const Program& program, const std::string& appended) {
    FolderAliases aliases;
    std::string sources;
    for (const std::filesystem::path source : program.sources) {
        // It is included, not passed as text, so that its own includes are found and the log names it.
        const auto unwrapped = unwrapped_text(source);
        sources += unwrapped ? fmt::format("#line 1 \"{}/{}\"\n{}\n", aliases.alias_of(source.parent_path()),
                                           source.filename().string(), *unwrapped)
                             : aliases.include(source);
    }
    const auto [preamble, options] = preamble_and_options(program, aliases);
    // NVIDIA's cache does not notice when an included file changes; the hash makes it.
    cl::Program built(context.handle, fmt::format("{}{}{}// {}\n", preamble, sources, appended,
                                                  hash_files(with_possible_includes(program))));
    if (const cl_int status = built.build({context.device}, (options + " -cl-kernel-arg-info").c_str());
        status != CL_SUCCESS) {
        const std::string log =
            aliases.with_real_names(trim(built.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device)));
        throw Fault(
            Outcome::compile_error,
            log.empty() ? fmt::format("clBuildProgram failed with error {}", status) : first_error(log), log);
    }
    return built;
}

/// A driver gives a typedef's name, and not what it stands for. So the compiler works that out, as the group
/// size of a kernel that never runs. Empty unless it is a number or a short vector.
std::string resolve_typedef(const Context& context, const Program& program, const std::string& name) {
    for (const auto& file : scan_includes(program).files) {
        const bool is_struct =
            join(tokens_of(read_file(file)), " ").find(fmt::format("}} {} ;", name)) != std::string::npos;
        if (is_struct) return "";
    }
    std::vector<std::string> candidates{""};
    std::string number = "1";
    for (const std::string type : plain_types) {
        if (type == "double" && context.device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0) continue;
        for (const char* ending : vector_endings) {
            number += fmt::format(" + {}*__builtin_types_compatible_p({}, {}{})", candidates.size(), name,
                                  type, ending);
            candidates.push_back(type + ending);
        }
    }
    try {
        const cl::Kernel probe(
            compile_with(
                context, program,
                fmt::format(
                    "kernel __attribute__((reqd_work_group_size({}, 1, 1))) void perfcal_probe(void) {{}}\n",
                    number)),
            "perfcal_probe");
        const size_t found = probe.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(context.device)[0] - 1;
        return found < candidates.size() ? candidates[found] : "";
    } catch (const Fault&) {
        return "";  // not every compiler has that builtin
    }
}

}  // namespace

cl::Program compile(const Context& context, const Program& program) {
    return compile_with(context, program, "");
}

DeclaredTypes parameters_of(const cl::Kernel& kernel, const Context& context, const Program& program,
                            Typedefs& typedefs) {
    DeclaredTypes parameters;
    for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
        cl_int status = CL_SUCCESS;
        const bool is_local =
            kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i, &status) == CL_KERNEL_ARG_ADDRESS_LOCAL;
        const std::string spelling =
            status != CL_SUCCESS ? ""
                                 : (is_local ? "local " : "") + kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i);
        DeclaredType& type = parameters.emplace_back(declared_type(spelling));
        const std::string name = base_name_of(spelling);
        const bool is_opaque =
            type.kind == DeclaredType::Kind::image || type.kind == DeclaredType::Kind::sampler;
        if (type.element || is_opaque || !is_identifier(name) || name == "void") continue;
        if (!typedefs.contains(name)) typedefs[name] = resolve_typedef(context, program, name);
        if (typedefs[name].empty()) continue;
        type = declared_type(replace_all(spelling, name, typedefs[name]));
        type.spelling = spelling;
    }
    return parameters;
}

}  // namespace perfcal::opencl
