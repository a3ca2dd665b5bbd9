#include "core/compiler_options.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <sstream>
#include <utility>

#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// An option that takes a value.
struct ValueFlag {
    std::string_view spelling;
    std::string_view normal;
    std::optional<PathOption::Kind> kind;  ///< if the value is a path
};

// A spelling comes before any that it starts with.
constexpr std::array value_flags{
    ValueFlag{"-I", "-I", PathOption::Kind::include_folder},
    ValueFlag{"--include-path", "-I", PathOption::Kind::include_folder},
    ValueFlag{"--include-directory", "-I", PathOption::Kind::include_folder},
    ValueFlag{"-isystem", "-isystem", PathOption::Kind::include_folder},
    ValueFlag{"-iquote", "-iquote", PathOption::Kind::include_folder},
    ValueFlag{"-idirafter", "-idirafter", PathOption::Kind::include_folder},
    ValueFlag{"-include", "-include", PathOption::Kind::forced_include},
    ValueFlag{"--include", "-include", PathOption::Kind::forced_include},
    ValueFlag{"--pre-include", "-include", PathOption::Kind::forced_include},
    ValueFlag{"-imacros", "-imacros", PathOption::Kind::forced_include},
    ValueFlag{"-L", "-L", PathOption::Kind::library_folder},
    ValueFlag{"--library-directory", "-L", PathOption::Kind::library_folder},
    ValueFlag{"-Wl,-rpath,", "-Wl,-rpath,", PathOption::Kind::library_folder},
    ValueFlag{"-Wl,-rpath=", "-Wl,-rpath,", PathOption::Kind::library_folder},
    ValueFlag{"@", "@", PathOption::Kind::other_file},
    ValueFlag{"-D", "-D"},
    ValueFlag{"--define-macro", "-D"},
    ValueFlag{"-U", "-U"},
    ValueFlag{"--undefine-macro", "-U"},
    ValueFlag{"-l", "-l"},
};

const ValueFlag* flag_of(std::string_view option) {
    const auto* found = std::ranges::find_if(value_flags, [&](const ValueFlag& each) {
        return option.starts_with(each.spelling) && !option.substr(each.spelling.size()).starts_with('-');
    });
    return found != value_flags.end() ? found : nullptr;
}

/// Whether `rest`, which follows a space in `option`, is another option and not more of its value.
bool starts_another(std::string_view option, std::string_view rest) {
    if (rest.size() < 2 || rest[0] != '-') return false;
    if (!option.starts_with("-D"))
        return rest[1] == '-' || std::isalpha(static_cast<unsigned char>(rest[1])) != 0;
    // A definition may be a formula, such as "a -b".
    return option.find_first_of("\"'(") == std::string_view::npos && rest.size() > 2 &&
           (flag_of(rest) != nullptr || std::string_view("OWfmsc-").find(rest[1]) != std::string_view::npos);
}

std::vector<std::string> split_options(const std::vector<std::string>& typed) {
    std::vector<std::string> options;
    for (const auto& text : typed) {
        std::string rest = trim(text);
        for (size_t space = 0; (space = rest.find(' ', space + 1)) != std::string::npos;) {
            if (!starts_another(std::string_view(rest).substr(0, space),
                                std::string_view(rest).substr(space + 1)))
                continue;
            options.push_back(trim(rest.substr(0, space)));
            rest.erase(0, std::exchange(space, 0) + 1);
        }
        if (!rest.empty()) options.push_back(rest);
    }
    return options;
}

bool is_file_in(const fs::path& folder, const std::string& name) {
    std::error_code unreadable;
    return fs::is_regular_file(folder / name, unreadable);
}

std::string normalised(const ValueFlag& flag, std::string value, const fs::path& folder) {
    // A forced include that is not there is for the search path to find, and $ORIGIN is the loader's.
    const bool is_path = flag.kind && !value.starts_with('$') &&
                         (flag.kind != PathOption::Kind::forced_include || is_file_in(folder, value));
    if (is_path) value = folder / value;
    return std::string(flag.normal) + value;
}

}  // namespace

std::optional<Language> language_of(const fs::path& source) {
    using enum Language;
    static const std::map<std::string, Language> endings{
        {".c", c},         {".cpp", cpp},     {".cc", cpp},       {".cxx", cpp},     {".c++", cpp},
        {".hpp", cpp},     {".f", fortran},   {".for", fortran},  {".f77", fortran}, {".f90", fortran},
        {".f95", fortran}, {".f03", fortran}, {".f08", fortran},  {".cu", cuda},     {".cuh", cuda},
        {".cl", opencl},   {".ocl", opencl},  {".opencl", opencl}};
    if (source.extension() == ".C") return cpp;
    const auto found = endings.find(lower_case(source.extension().string()));
    return found != endings.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> normalised_options(const std::vector<std::string>& typed, const fs::path& folder) {
    const std::vector<std::string> split = split_options(typed);
    std::vector<std::string> options;
    for (auto option = split.begin(); option != split.end(); ++option) {
        if (const ValueFlag* flag = flag_of(*option)) {
            std::string value = trim(option->substr(flag->spelling.size()));
            if (flag->spelling.starts_with("--") && value.starts_with('=')) value.erase(0, 1);
            if (value.empty() && option + 1 != split.end()) value = *++option;
            options.push_back(normalised(*flag, value, folder));
        } else if (is_file_in(folder, *option)) {
            options.push_back(folder / *option);
        } else {
            std::istringstream words(*option);
            for (std::string word; words >> word;)
                options.push_back(is_file_in(folder, word) ? (folder / word).string() : word);
        }
    }
    return options;
}

std::optional<PathOption> path_option(const std::string& option) {
    if (option.starts_with('/')) return PathOption{PathOption::Kind::other_file, "", option};
    const ValueFlag* flag = flag_of(option);
    if (flag == nullptr || !flag->kind || option[flag->spelling.size()] != '/') return std::nullopt;
    return PathOption{*flag->kind, std::string(flag->spelling), option.substr(flag->spelling.size())};
}

std::vector<fs::path> paths_in(const std::vector<std::string>& options, PathOption::Kind kind) {
    std::vector<fs::path> paths;
    for (const auto& option : options) {
        if (const auto named = path_option(option); named && named->kind == kind)
            paths.push_back(named->path);
    }
    return paths;
}

}  // namespace perfcal
