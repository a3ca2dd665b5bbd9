#include <algorithm>
#include <set>

#include "core/backend.h"
#include "core/call.h"
#include "core/compiler_options.h"
#include "core/declared_type.h"
#include "core/error.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "host/source_text.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

constexpr size_t most_tunable_values = 4096;

void require_file(const toml::node& node, std::string_view key, const std::filesystem::path& path) {
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable))
        fail_at(node, fmt::format("the {} {} does not exist; paths are relative to the manifest", key,
                                  path.string()));
}

/// A definition that is the same at every size becomes an option.
void read_definitions(const ManifestTable& function, const Codelet& codelet, Program& program,
                      std::vector<Definition>& definitions) {
    if (!function.has("defines")) return;
    if (program.is_prebuilt())
        function.fail("defines", "a library is not compiled; take 'defines' out, or give a 'source'");
    const ManifestTable table = function.open_table("defines", most_entries, R"({ N = "n" })");
    Names taken;
    for (const auto& name : table.keys()) {
        const toml::node& node = table.at(name, "");
        claim_identifier(node, name, taken);
        const std::string text = definition_text(node, name);
        const bool is_variable = std::ranges::any_of(tokens_of(text), [&](const std::string& token) {
            return std::ranges::count(codelet.info.sizes, token, &SizeRange::name) +
                       std::ranges::count(codelet.variables, token, &Variable::name) !=
                   0;
        });
        // The compiler knows a variant's own tunable, which may be a word.
        const bool is_alias =
            function.has("tunables") && function.open_table("tunables", most_entries, "").has(text);
        if (is_variable && !is_alias) {
            const auto arithmetic =
                text.find('.') == std::string::npos ? Arithmetic::integer : Arithmetic::real;
            definitions.push_back({name, ExpressionReader{codelet}.read(node, name, arithmetic,
                                                                        ExpressionReader::Sees::tunables)});
        } else {
            program.options.push_back(fmt::format("-D{}={}", name, text));
        }
    }
}

Program read_program(const ManifestTable& table, const Codelet& codelet,
                     std::vector<Definition>& definitions) {
    const std::filesystem::path folder = codelet.manifest.parent_path();
    Program program;
    if (table.has("library")) program.library = tidy_path(folder / table.text("library", ""));
    for (const auto* node : table.list("source", most_entries))
        require_file(*node, "source",
                     program.sources.emplace_back(tidy_path(folder / scalar_text(*node, "source"))));
    if (program.sources.empty() == program.library.empty())
        table.fail("library", R"(give either source = "file" or library = "libname.so")");
    Names typed;
    for (const auto* option : table.list("options", most_entries))
        typed.push_back(scalar_text(*option, "options"));
    for (auto& option : normalised_options(typed, folder)) {
        const bool is_source = option.starts_with('/') && language_of(option) && !program.is_prebuilt();
        (is_source ? program.sources : program.options).push_back(std::move(option));
    }
    read_definitions(table, codelet, program, definitions);
    return program;
}

std::vector<Tunable> read_tunables(const ManifestTable& variant, Names& variables) {
    if (!variant.has("tunables")) return {};
    const ManifestTable table = variant.open_table("tunables", most_entries, "{ BLOCK = [256, 128] }");
    std::vector<Tunable> tunables;
    for (const auto& key : table.keys()) {
        claim_identifier(table.at(key, ""), key, variables);
        Tunable& tunable = tunables.emplace_back(Tunable{key, {}});
        for (const auto* value : table.list(key, most_tunable_values))
            tunable.values.push_back(definition_text(*value, key));
        if (tunable.values.empty())
            table.fail(key, fmt::format("the tunable '{}' has no values; list at least its default", key));
    }
    return tunables;
}

/// A CUDA kernel has no parameter for its dynamic shared memory, so its `args` may well leave that out.
void imply_shared_memory(const Codelet& codelet, Variant& variant) {
    const auto is_local = [&](size_t place) { return codelet.parameters[place].access == Access::local; };
    const std::vector<Step*> launches = launches_of(variant);
    const bool is_declared = std::ranges::any_of(variant.program.sources, [](const std::string& source) {
        return join(tokens_of(read_file(source)), " ").find("extern __shared__") != std::string::npos;
    });
    if (!is_declared || std::ranges::any_of(launches, [&](const Step* each) {
            return std::ranges::any_of(each->arguments, is_local);
        }))
        return;
    for (size_t place = 0; place < codelet.parameters.size(); ++place) {
        for (Step* launch : is_local(place) ? launches : std::vector<Step*>{})
            launch->arguments.push_back(place);
    }
}

void choose_toolchain(const ManifestTable& table, Variant& variant) {
    Program& program = variant.program;
    if (variant.backend == host_backend || program.is_prebuilt()) return;
    const std::vector<Step*> launches = launches_of(variant);
    const auto on_host =
        std::ranges::count_if(launches, [](const Step* each) { return each->groups.empty(); });
    if (variant.backend == "cuda") {
        const bool needs_nvcc = on_host > 0 || std::ranges::any_of(program.sources, has_cuda_host_code);
        program.toolchain = needs_nvcc ? Toolchain::nvcc : Toolchain::driver;
    } else if (on_host == 0) {
        program.toolchain = Toolchain::driver;
    } else if (on_host == std::ssize(launches)) {
        program.options.emplace_back(
            std::ranges::find(backends, variant.backend, &Backend::name)->host_link_option);
    } else {
        table.fail("source",
                   "some entries are kernels and some host functions; launch the kernels from the host code");
    }
}

void add_loop_inputs(const std::vector<Step>& steps, std::set<size_t>& taken,
                     std::vector<const Expression*>& bounds) {
    for (const auto& step : steps) {
        if (step.flagged) taken.insert(step.flagged->flag);
        if (const auto& loop = step.counted) {
            taken.insert(loop->swapped.begin(), loop->swapped.end());
            bounds.insert(bounds.end(), {&loop->from, &loop->to, &loop->step});
        }
        add_loop_inputs(step.body, taken, bounds);
    }
}

double read_capability(const ManifestTable& table, const std::string& backend) {
    constexpr double greatest = 30;  // so that 89, as in sm_89, is caught
    if (backend != "cuda") table.fail("capability", "only a cuda variant has a 'capability'; remove it");
    const auto value = parse_plain(trim(scalar_text(table.at("capability", ""), "capability")));
    if (!value || !(*value >= 1 && *value <= greatest))
        table.fail("capability",
                   "'capability' is the least compute capability that it needs; write it as 8.9");
    return *value;
}

/// perfcal reaches a symbol through a kernel that it launches itself.
void require_symbols_taken(const ManifestTable& table, const Codelet& codelet, const Variant& variant,
                           const std::set<size_t>& taken) {
    for (size_t place = 0; place < codelet.parameters.size(); ++place) {
        const Parameter& parameter = codelet.parameters[place];
        if (parameter.symbol.empty() || taken.contains(place)) continue;
        if (std::ranges::count(tokens_of(joined_text(variant.program.sources)),
                               base_name_of(parameter.symbol)) != 0) {
            table.fail("args", fmt::format("host code fills its own symbols; add '{}' to its 'args', and "
                                           "copy that to {} in a 'setup'",
                                           parameter.name, parameter.symbol));
        }
    }
}

/// A library is not compiled, so a tunable reaches it only through an argument or a loop.
void require_use_of_tunables(const ManifestTable& table, const Codelet& codelet, const Variant& variant,
                             std::vector<const Expression*> expressions) {
    for (const size_t place : variant.taken) {
        expressions.push_back(&codelet.parameters[place].amount);
        for (const auto& member : codelet.parameters[place].members) expressions.push_back(&member.value);
    }
    for (const auto& tunable : variant.tunables) {
        const size_t place =
            codelet.info.sizes.size() +
            (std::ranges::find(codelet.variables, tunable.name, &Variable::name) - codelet.variables.begin());
        if (std::ranges::none_of(expressions, [&](const Expression* each) {
                return std::ranges::count(each->used_variables(), place) != 0;
            })) {
            table.fail(
                "tunables",
                fmt::format(
                    R"(a library is not compiled, so '{0}' changes nothing; pass it as an argument with value = "{0}", give a 'source', or take it out)",
                    tunable.name));
        }
    }
}

}  // namespace

Names function_keys(Names more) {
    more.insert(more.begin(), {"source", "library", "entry", "options", "args", "defines"});
    return more;
}

Names variant_keys(Names more) {
    more.insert(more.end(),
                {"backend", "groups", "group_size", "cooperative", "launches", "setup", "teardown"});
    return function_keys(std::move(more));
}

void add_variables(const ManifestTable& variant, Codelet& codelet) {
    const auto add = [&](const Variable& variable, const toml::node& node) {
        const auto known = std::ranges::find(codelet.variables, variable.name, &Variable::name);
        if (known == codelet.variables.end()) return codelet.variables.push_back(variable);
        if (known->is_counter != variable.is_counter)
            fail_at(node,
                    fmt::format("'{}' is both a tunable and a loop's counter; rename one", variable.name));
    };
    Names taken = codelet.info.size_names();
    for (const auto& [name, values] : read_tunables(variant, taken))
        add({name, numeric_value(values.front())}, variant.at("tunables", ""));
    for (const auto& [name, node] : counters_of(variant)) {
        taken = codelet.info.size_names();
        claim_identifier(*node, name, taken);
        add({name, 0, true}, *node);
    }
}

void require_outputs(const ManifestTable& table, const Places& taken, const Codelet& codelet,
                     std::string_view who) {
    for (size_t place = 0; place < codelet.parameters.size(); ++place) {
        const Parameter& parameter = codelet.parameters[place];
        if (is_output(parameter.access) && std::ranges::count(taken, place) == 0)
            table.fail(
                "args",
                fmt::format(
                    R"({} does not take the output '{}'; add it to its 'args', or make it access = "scratch")",
                    who, parameter.name));
    }
}

void read_search_space(const ManifestTable& table, const Codelet& codelet, Variant& variant) {
    Names variables = codelet.info.size_names();
    variant.tunables = read_tunables(table, variables);
    for (const auto* node : table.list("require", most_entries))
        variant.require.push_back(read_expression(*node, "require", variables, Arithmetic::integer));
}

HostFunction read_host_function(const ManifestTable& table, const Codelet& codelet) {
    HostFunction function{.entry = read_entry(table, "entry"), .arguments = read_arguments(table, codelet)};
    function.program = read_program(table, codelet, function.definitions);
    function.program.entries = {function.entry};
    if (function.program.is_prebuilt())
        require_file(table.at("library", ""), "library", function.program.library);
    return function;
}

Variant read_variant(const ManifestTable& table, std::string name, std::string backend,
                     const Codelet& codelet) {
    Variant variant{std::move(name), std::move(backend)};
    Program& program = variant.program = read_program(table, codelet, variant.definitions);
    variant.declared_at = location(table.at(program.is_prebuilt() ? "library" : "source", ""));
    read_search_space(table, codelet, variant);
    if (table.has("capability")) variant.capability = read_capability(table, variant.backend);
    read_launches(table, codelet, variant);
    choose_toolchain(table, variant);
    const bool has_cuda_kernel =
        variant.backend == "cuda" &&
        std::ranges::any_of(launches_of(variant), [](const Step* each) { return !each->groups.empty(); });
    if (has_cuda_kernel && std::ranges::count(codelet.parameters, Access::local, &Parameter::access) != 0)
        imply_shared_memory(codelet, variant);

    std::set<size_t> taken;
    for (const Step* launch : launches_of(variant)) {
        if (std::ranges::count(program.entries, launch->entry) == 0) program.entries.push_back(launch->entry);
        taken.insert(launch->arguments.begin(), launch->arguments.end());
    }
    for (size_t place = 0; place < codelet.parameters.size() && has_cuda_kernel; ++place) {
        if (!codelet.parameters[place].symbol.empty()) taken.insert(place);
    }
    if (variant.backend == "cuda" && !has_cuda_kernel) require_symbols_taken(table, codelet, variant, taken);
    std::vector<const Expression*> bounds;
    add_loop_inputs(variant.steps, taken, bounds);
    variant.taken = {taken.begin(), taken.end()};
    require_outputs(table, variant.taken, codelet, fmt::format("'{}'", variant.name));
    if (program.is_prebuilt()) require_use_of_tunables(table, codelet, variant, bounds);
    return variant;
}

}  // namespace perfcal
