#include <fmt/format.h>

#include <sstream>

#include "core/compiler_options.h"
#include "core/text.h"
#include "host/source_text.h"
#include "spec/manifest.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

using Relocate = std::function<std::string(const std::filesystem::path&)>;

/// A lone value counts as a list of one.
std::vector<toml::node*> nodes_in(toml::table& table, std::string_view key) {
    std::vector<toml::node*> all;
    if (auto* array = table.get_as<toml::array>(key)) {
        for (auto& each : *array) all.push_back(&each);
    } else if (table.contains(key)) {
        all.push_back(table.get(key));
    }
    return all;
}

void relocate_files(toml::table& table, const std::filesystem::path& folder, const Relocate& relocate) {
    for (const char* key : {"source", "library", "file", "expected"}) {
        for (auto* node : nodes_in(table, key)) {
            if (auto* path = node->as_string()) *path = relocate(tidy_path(folder / trim(path->get())));
        }
    }
    Names typed;
    for (const auto* node : nodes_in(table, "options")) typed.push_back(scalar_text(*node, "options"));
    toml::array options;
    for (const auto& option : normalised_options(typed, folder)) {
        const auto named = path_option(option);
        const bool is_copied = named && named->kind != PathOption::Kind::library_folder;
        options.push_back(is_copied ? named->flag + relocate(named->path) : option);
    }
    if (!options.empty()) table.insert_or_assign("options", options);
}

toml::table with_tunables(toml::table variant, const Configuration& configuration) {
    toml::table tunables;
    for (const auto& [name, value] : configuration) tunables.insert(name, toml::array{value});
    variant.insert_or_assign("tunables", tunables);
    return variant;
}

/// Writes the usual values of variables that only other variants had.
void settle_variables(toml::node& node, const std::vector<Variable>& gone) {
    if (auto* text = node.as_string()) {
        std::vector<std::string> tokens = tokens_of(text->get());
        bool has_changed = false;
        for (auto& token : tokens) {
            const auto variable = std::ranges::find(gone, token, &Variable::name);
            if (variable != gone.end())
                token = fmt::format("({})", variable->is_counter ? 1 : variable->usual);
            has_changed |= variable != gone.end();
        }
        if (has_changed) *text = join(tokens, "");
    } else if (auto* table = node.as_table()) {
        for (const char* key : {"value", "count", "fields"}) {
            for (auto* each : nodes_in(*table, key)) settle_variables(*each, gone);
        }
    }
}

std::vector<Variable> variables_gone(const Codelet& codelet, const std::vector<toml::node*>& kept) {
    Codelet rest{codelet.info};
    for (const auto* node : kept)
        add_variables({*node, "",
                       variant_keys({"name", "tunables", "capability", "require", "rtol", "atol", "equations",
                                     "tolerance"})},
                      rest);
    std::vector<Variable> gone = codelet.variables;
    std::erase_if(gone, [&](const Variable& each) {
        return std::ranges::count(rest.variables, each.name, &Variable::name) != 0;
    });
    return gone;
}

}  // namespace

std::string write_manifest(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const Relocate& relocate) {
    toml::table root = parse_codelet_file(codelet.manifest);
    const std::vector<toml::node*> all = nodes_in(root, "variant");
    const Variant& first = codelet.variants.front();
    toml::array kept;
    if (!codelet.reference && !codelet.reference_variant &&
        (&variant != &first || configuration != default_configuration(first))) {
        toml::table table = with_tunables(*all.at(0)->as_table(), default_configuration(first));
        if (&variant == &first) table.insert_or_assign("name", first.name + "-default");
        kept.push_back(std::move(table));
    }
    kept.push_back(with_tunables(*all.at(&variant - &first)->as_table(), configuration));
    root.insert_or_assign("variant", std::move(kept));

    std::vector<toml::node*> functions;
    for (const char* key : {"variant", "reference", "init", "check"})
        std::ranges::copy(nodes_in(root, key), std::back_inserter(functions));
    const std::vector<Variable> gone = variables_gone(codelet, functions);
    for (auto* node : functions) relocate_files(*node->as_table(), codelet.manifest.parent_path(), relocate);
    for (auto* node : nodes_in(root, "args")) {
        relocate_files(*node->as_table(), codelet.manifest.parent_path(), relocate);
        settle_variables(*node, gone);
    }
    std::ostringstream text;
    text << root << '\n';
    return text.str();
}

}  // namespace perfcal
