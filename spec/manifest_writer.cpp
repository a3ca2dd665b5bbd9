#include <sstream>

#include "core/compiler_options.h"
#include "spec/manifest.h"
#include "spec/manifest_table.h"

namespace perfcal {
namespace {

toml::array texts_of(const std::vector<Expression>& expressions) {
    toml::array texts;
    for (const auto& expression : expressions) texts.push_back(expression.text());
    return texts;
}

toml::table argument_table(const Parameter& parameter) {
    toml::table table{{"name", parameter.name}, {"type", name_of(parameter.type)}};
    table.insert(parameter.access == Access::value ? "value" : "count", parameter.amount.text());
    if (parameter.access != Access::value) table.insert("access", name_of(parameter.access));
    if (const auto& rtol = parameter.tolerance.rtol; rtol && is_output(parameter.access))
        table.insert("rtol", rtol->text());
    if (const auto& atol = parameter.tolerance.atol; atol && is_output(parameter.access))
        table.insert("atol", atol->text());
    if (!parameter.range.empty()) table.insert("range", texts_of(parameter.range));
    if (parameter.rows) table.insert("rows", parameter.rows->text());
    if (parameter.diagonal) table.insert("diagonal", parameter.diagonal->text());
    return table;
}

}  // namespace

std::string write_manifest(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const std::function<std::string(const std::filesystem::path&)>& relocate) {
    const auto function_table = [&](const Function& function) {
        toml::array options;
        for (const auto& option : function.options) {
            const auto named = path_option(option);
            const bool is_copied = named && named->kind != PathOption::Kind::library_folder;
            options.push_back(is_copied ? named->flag + relocate(named->path) : option);
        }
        return toml::table{{function.is_library ? "library" : "source", relocate(function.path)},
                           {"entry", function.entry},
                           {"options", options}};
    };
    toml::array sizes;
    for (const auto& [name, from, to, multiple_of] : codelet.info.sizes) {
        sizes.push_back(
            toml::table{{"name", name}, {"from", from}, {"to", to}, {"multiple_of", multiple_of}});
    }
    toml::array arguments;
    for (const auto& parameter : codelet.parameters) arguments.push_back(argument_table(parameter));
    toml::table tunables;
    for (const auto& [name, value] : configuration) tunables.insert(name, toml::array{value});

    toml::table only = function_table(variant.function);
    only.insert("name", variant.name);
    only.insert("backend", variant.backend);
    only.insert("tunables", tunables);
    only.insert("require", texts_of(variant.require));
    only.insert("groups", texts_of(variant.groups));
    only.insert("group_size", texts_of(variant.group_size));

    toml::table root{{"name", codelet.info.name},
                     {"sizes", sizes},
                     {"args", arguments},
                     {"reference", function_table(codelet.reference)},
                     {"variant", toml::array{only}}};
    if (!codelet.info.flops.empty()) root.insert("flops", codelet.info.flops);
    if (codelet.init) root.insert("init", function_table(*codelet.init));
    if (codelet.check) {
        toml::array equations;
        for (const auto& equation : codelet.check->equations) equations.push_back(equation.text);
        toml::table check = codelet.check->function ? function_table(*codelet.check->function)
                                                    : toml::table{{"equations", equations}};
        check.insert("tolerance", codelet.check->tolerance.text());
        root.insert("check", check);
    }
    std::ostringstream text;
    text << root << '\n';
    return text.str();
}

}  // namespace perfcal
