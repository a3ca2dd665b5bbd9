#include "formats/manifest_draft.h"

#include <algorithm>
#include <set>

#include "core/backend.h"
#include "core/compiler_options.h"
#include "core/declared_type.h"
#include "core/error.h"
#include "core/text.h"
#include "formats/source_functions.h"
#include "host/fingerprint.h"
#include "host/source_text.h"
#include "spec/t1.h"
#include "spec/toml_text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

SourceFunction chosen_function(std::vector<SourceFunction> all, const DraftRequest& request) {
    const std::string& wanted = request.entry.empty() ? request.name : request.entry;
    const auto named = std::ranges::find_if(all, [&](const SourceFunction& each) {
        return same_but_for_case(each.name, base_name_of(wanted.substr(0, wanted.find('<'))));
    });
    const bool has_kernel = std::ranges::any_of(all, &SourceFunction::is_kernel);
    if (named != all.end() && (named->is_kernel || !has_kernel || !request.entry.empty())) return *named;
    const bool has_public =
        std::ranges::any_of(all, [](const auto& each) { return !each.is_static && each.name != "main"; });
    std::erase_if(all, [&](const SourceFunction& each) {
        return has_kernel ? !each.is_kernel
                          : each.name == "main" || each.parameters.empty() || (has_public && each.is_static);
    });
    if (all.size() == 1 && request.entry.empty()) return all[0];
    std::vector<std::string> names;
    for (const auto& each : all) names.push_back(each.name);
    const std::string file = request.source.string();
    if (all.empty())
        throw Error(
            "{} defines no function that perfcal can find; if a macro hides it, define that with "
            "--option=-DNAME",
            file);
    if (request.entry.empty())
        throw Error("{} has several functions; choose with --entry: {}", file, some_of(names, 20));
    throw Error("{} has no function '{}'; {}", file, request.entry, suggest(request.entry, names));
}

bool is_whole_number(const SourceParameter& parameter) {
    const DeclaredType type = declared_type(parameter.type);
    return type.kind == DeclaredType::Kind::number && is_integer(type.element.value()) &&
           size_of(*type.element) >= 4;
}

/// As in an array's bounds, `x_min:x_max`.
bool is_lower_bound(const std::string& name) {
    return lower_case(name).ends_with("_min");
}

bool sounds_like_a_size(const std::string& name) {
    static const std::set<std::string> usual{"n",  "m",  "k",  "w",   "h",   "nx",  "ny", "nz",
                                             "ni", "nj", "nk", "len", "row", "col", "dim"};
    const std::string word = lower_case(name);
    return usual.contains(word) || word.starts_with("num") || word.starts_with("n_") ||
           std::ranges::any_of(
               std::array{"size", "count", "length", "width", "height", "depth", "rows", "cols", "points"},
               [&](const char* end) { return word.ends_with(end); });
}

class DraftWriter {
public:
    DraftWriter(const DraftRequest& request, const fs::path& folder, SourceFunction function)
        : request_(request),
          folder_(fs::weakly_canonical(fs::absolute(folder))),
          function_(std::move(function)) {
        std::vector<std::string> whole;
        for (const auto& each : function_.parameters) {
            if (is_whole_number(each) && !is_lower_bound(each.name)) whole.push_back(each.name);
            for (const auto& member : each.members) {
                if (each.access == Access::value && is_whole_number(member) &&
                    sounds_like_a_size(member.name))
                    whole.push_back(member.name);
            }
        }
        std::ranges::copy_if(whole, std::back_inserter(sizes_), [&](const std::string& name) {
            const bool is_in_a_count = std::ranges::any_of(function_.parameters, [&](const auto& each) {
                return std::ranges::count(tokens_of(each.count), name) != 0;
            });
            return is_identifier(name) && std::ranges::count(sizes_, name) == 0 &&
                   (whole.size() == 1 || is_in_a_count || sounds_like_a_size(name));
        });
        sizes_.resize(std::clamp<size_t>(sizes_.size(), 1, most_sizes), "n");
        is_elementwise_ = whole.size() == 1;
    }

    ManifestDraft write() {
        std::vector<std::string> sizes;
        const bool is_square =
            sizes_.size() > 1 || std::ranges::any_of(function_.parameters, [](const auto& each) {
                return each.count.find('*') != std::string::npos;
            });
        for (const auto& name : sizes_)
            sizes.push_back(fmt::format(R"({{ name = "{}", {} }})", name,
                                        is_square ? "from = 32, to = 2048" : "from = 1024, to = 16777216"));
        draft_.guessed.emplace_back(fmt::format("the sizes ({}) and their ranges", join(sizes_, ", ")));
        std::string arguments;
        for (const auto& each : function_.parameters) arguments += argument_line(each);
        for (SourceParameter each : function_.symbols) {
            each.access = each.count.empty() ? Access::value : Access::read;
            arguments += argument_line(each, ", symbol = " + toml_string(each.name));
        }
        if (function_.has_dynamic_shared_memory)
            arguments += argument_line({"shared_memory", "unsigned char*", Access::local});
        draft_.text = fmt::format("name  = {}\nsizes = [{}]\nargs  = [\n{}]\n\n[[variant]]\n{}",
                                  toml_string(request_.name), join(sizes, ", "), arguments, variant());
        return std::move(draft_);
    }

private:
    std::string unknown(const std::string& what) {
        draft_.unknown.push_back(what);
        return "\"?\"";
    }

    std::string guessed(const std::string& what, std::string value) {
        draft_.guessed.push_back(what);
        return value;
    }

    std::string number_keys(const SourceParameter& parameter, const std::string& name) {
        const DeclaredType type = declared_type(parameter.type);
        if (!type.element) {
            const std::string own_type = unknown("the type of " + name);
            return fmt::format("type = {}, value = {}", own_type, unknown("the value of " + name));
        }
        const bool is_size = is_whole_number(parameter) && std::ranges::count(sizes_, parameter.name) != 0;
        std::string value = is_size                     ? toml_string(parameter.name)
                            : is_lower_bound(name)      ? guessed("the value of " + name, "1")
                            : is_integer(*type.element) ? unknown("the value of " + name)
                                                        : guessed("the value of " + name, "0.5");
        const double lanes = parameter.count.empty() ? static_cast<double>(type.bytes) /
                                                           static_cast<double>(size_of(*type.element))
                                                     : parse_plain(parameter.count).value_or(1);
        if (lanes > 1 && lanes <= 64)
            value = fmt::format("[{}]", join(std::vector(static_cast<size_t>(lanes), value), ", "));
        return fmt::format(R"(type = "{}", value = {})", name_of(*type.element), value);
    }

    std::string count_of(const SourceParameter& parameter, size_t lanes) {
        const std::string what = "the count of " + parameter.name;
        const std::string factor = lanes > 1 ? fmt::format("{}*", lanes) : "";
        std::string count = parameter.count;
        for (const auto& token : tokens_of(parameter.count))
            count = is_lower_bound(token) ? replace_all(count, token, "1") : count;
        try {
            count = Expression(count, sizes_, Arithmetic::integer).text();
            return toml_value(lanes > 1 ? fmt::format("{}({})", factor, count) : count);
        } catch (const Error&) {
            return is_elementwise_ && parameter.access != Access::local
                       ? guessed(what, toml_string(factor + sizes_[0]))
                       : unknown(what);
        }
    }

    /// A vector or a struct of one type of number is so many of those, and any other struct is bytes.
    std::string buffer_keys(const SourceParameter& parameter) {
        const DeclaredType each = declared_type(base_name_of(parameter.type));
        std::optional<ElementType> element = each.element;
        size_t lanes = element ? each.bytes / size_of(*element) : parameter.members.size();
        for (const auto& member : parameter.members) {
            const DeclaredType type = declared_type(member.type);
            if (type.kind != DeclaredType::Kind::number || (element && element != type.element)) lanes = 0;
            element = lanes != 0 ? type.element : ElementType::u8;
        }
        const bool is_texture =
            each.kind == DeclaredType::Kind::image || base_name_of(parameter.type) == "cudaTextureObject_t";
        const std::string type =
            element ? toml_string(std::string(name_of(*element))) : unknown("the type of " + parameter.name);
        const std::string count =
            lanes == 0 ? unknown("the count of " + parameter.name) : count_of(parameter, lanes);
        std::string keys =
            fmt::format(R"(type = {}, count = {}, access = "{}")", type, count,
                        name_of(parameter.access == Access::value ? Access::read : parameter.access));
        if (parameter.access == Access::readwrite)
            draft_.guessed.push_back("the access of " + parameter.name);
        if (is_texture)
            keys += fmt::format(", texture = {{ width = {} }}", unknown("the width of " + parameter.name));
        return keys;
    }

    std::string argument_line(SourceParameter parameter, const std::string& more = "") {
        const std::string base = base_name_of(parameter.type);
        if (base == "sampler_t" || base == "cudaStream_t" || base == "cl_command_queue") return "";
        if (parameter.name.empty()) parameter.name = fmt::format("argument{}", ++unnamed_);
        if (base == "cl_mem") parameter.access = Access::readwrite;
        const size_t unknown_before = draft_.unknown.size();
        std::string keys;
        if (parameter.access != Access::value || base == "cudaTextureObject_t") {
            keys = buffer_keys(parameter);
        } else if (parameter.members.empty()) {
            keys = number_keys(parameter, parameter.name);
        } else {
            for (const auto& each : parameter.members)
                keys += fmt::format("    {{ name = {}, {} }},\n", toml_string(each.name),
                                    number_keys(each, parameter.name + "." + each.name));
            keys = fmt::format("fields = [\n{}  ]", keys);
        }
        return fmt::format("  {{ name = {}, {}{} }},{}\n", toml_string(parameter.name), keys, more,
                           draft_.unknown.size() > unknown_before ? "   # " + one_line(parameter.type) : "");
    }

    std::string relative(const fs::path& path) const { return tidy_path(path).lexically_proximate(folder_); }

    std::string variant() {
        const auto language = language_of(request_.source);
        const bool is_opencl =
            language == Language::opencl || std::ranges::any_of(function_.parameters, [](const auto& each) {
                return each.type == "cl_command_queue";
            });
        const std::string_view backend = is_opencl                                           ? "opencl"
                                         : language == Language::cuda || function_.is_kernel ? "cuda"
                                                                                             : host_backend;
        const bool has_arguments = request_.entry.find_first_of("<:") != std::string::npos;
        std::string text = fmt::format(
            "name    = {}\nbackend = \"{}\"\nsource  = {}\nentry   = ", toml_string(function_.name), backend,
            toml_string(relative(request_.source)));
        text += function_.is_template && !has_arguments
                    ? fmt::format("{}   # {}<...>", unknown("the entry with its template arguments"),
                                  function_.name)
                    : toml_string(has_arguments ? request_.entry : function_.name);
        std::vector<std::string> options = normalised_options(request_.options, fs::current_path());
        for (auto& option : options) {
            if (const auto named = path_option(option)) option = named->flag + relative(named->path);
        }
        if (!options.empty()) text += "\noptions = " + toml_list(options);
        if (!function_.is_kernel) return text + '\n';
        if (is_elementwise_ && function_.dimensions == 1)
            return text + guessed("the groups",
                                  fmt::format("\ngroups     = [\"ceil_div({}, 256)\"]\ngroup_size = [256]\n",
                                              sizes_[0]));
        const std::string list =
            join(std::vector(function_.dimensions, unknown("the groups and their size")), ", ");
        return text + fmt::format("\ngroups     = [{0}]\ngroup_size = [{0}]\n", list);
    }

    const DraftRequest& request_;
    fs::path folder_;
    SourceFunction function_;
    std::vector<std::string> sizes_;
    bool is_elementwise_ = false;  ///< it has one integer, which is likely every buffer's length
    int unnamed_ = 0;
    ManifestDraft draft_;
};

}  // namespace

ManifestDraft draft_manifest(const DraftRequest& request, const fs::path& folder) {
    if (is_t1_file(request.source)) {
        const std::string text = read_t1(request.source).manifest;
        return {"name  = " + toml_string(request.name) + text.substr(text.find('\n'))};
    }
    std::error_code unreadable;
    if (!is_regular_file(request.source, unreadable))
        throw Error("{}: not a readable file; check the path", request.source.string());
    const Program program{{tidy_path(request.source)},
                          "",
                          Toolchain::host,
                          normalised_options(request.options, fs::current_path())};
    return DraftWriter(request, folder, chosen_function(read_source_functions(program), request)).write();
}

}  // namespace perfcal
