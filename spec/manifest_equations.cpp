#include <algorithm>
#include <set>

#include "core/call.h"
#include "core/error.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

constexpr size_t most_equations = 16;

/// Small sizes that all differ, so that a matrix that is the wrong way round shows.
Sizes unlike_sizes(const std::vector<SizeRange>& ranges) {
    Sizes sizes;
    for (const auto& range : ranges) {
        int64_t size = range.from;
        while (std::ranges::count(sizes, size) != 0 && size < range.to)
            size = range.values.empty() ? size + range.multiple_of
                                        : *std::ranges::upper_bound(range.values, size);
        sizes.push_back(size);
    }
    return sizes;
}

void require_sense(const Factor& factor, const Parameter& parameter) {
    const bool is_plain = factor.part == MatrixPart::whole && !factor.is_old && !factor.is_transposed;
    if (parameter.access == Access::value && !is_plain)
        throw Error("'{}' is a scalar; write only its name", parameter.name);
    if (!parameter.members.empty() || is_complex(parameter.type))
        throw Error("'{}' is complex or a struct; check it with a function", parameter.name);
    if (parameter.access == Access::scratch || parameter.access == Access::local)
        throw Error("'{}' is a workspace, and has no values to check", parameter.name);
    if (factor.is_old && parameter.access != Access::readwrite)
        throw Error("only a readwrite buffer has old contents; write {} alone", parameter.name);
}

void require_fit(const Equation& equation, const Codelet& codelet) {
    const Sizes sizes = unlike_sizes(codelet.info.sizes);
    try {
        std::vector<Argument> arguments;
        for (const auto& parameter : codelet.parameters)
            arguments.push_back(resolve_argument(parameter, variable_values(codelet, {}, sizes)));
        columns_of(equation, arguments);
    } catch (const Error& error) {
        throw Error("at {}, {}; check the 'rows' of the arguments, and the transposes",
                    codelet.info.describe(sizes), error.what());
    }
}

}  // namespace

std::vector<Equation> read_equations(const ManifestTable& check, const Codelet& codelet) {
    std::vector<std::string> argument_names;
    for (const auto& parameter : codelet.parameters) argument_names.push_back(parameter.name);
    std::vector<Equation> equations;
    std::set<size_t> tested;
    for (const auto* node : check.list("equations", most_equations)) {
        const std::string text = scalar_text(*node, "equations");
        try {
            const Equation& equation = equations.emplace_back(parse_equation(text, argument_names));
            for (const Product& product : equation.products) {
                for (const Factor& factor : product.factors) {
                    require_sense(factor, codelet.parameters[factor.argument]);
                    if (!factor.is_old) tested.insert(factor.argument);
                }
            }
            require_fit(equation, codelet);
        } catch (const Error& error) {
            fail_at(*node, fmt::format("in an equation, {}", error.what()));
        }
    }
    for (size_t i = 0; i < argument_names.size(); ++i) {
        if (is_output(codelet.parameters[i].access) && !tested.contains(i)) {
            check.fail("equations",
                       fmt::format("no equation tests the output '{}'; add one, or check with a function",
                                   argument_names[i]));
        }
    }
    return equations;
}

}  // namespace perfcal
