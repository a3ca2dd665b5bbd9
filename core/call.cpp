#include "core/call.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.h"

namespace perfcal {
namespace {

std::vector<double> variables_of(const Variant& variant, const Configuration& configuration,
                                 const Sizes& sizes) {
    std::vector<double> values(sizes.begin(), sizes.end());
    for (const auto& tunable : variant.tunables)
        values.push_back(numeric_value(configuration.at(tunable.name)));
    return values;
}

double evaluate_within(const Expression& expression, const std::vector<double>& values, double least,
                       double most, std::string_view what) {
    const double result = expression.evaluate(values);
    if (std::isnan(result) || result < least || result > most) {
        throw Error("{} {}: \"{}\" is {:.16g}, outside {:.16g} to {:.16g}", what,
                    result > most ? "overflows" : "is out of range", expression.text(), result, least, most);
    }
    return result;
}

/// A value of the parameter's type.
double evaluate_value(const Expression& expression, const Parameter& parameter,
                      const std::vector<double>& values) {
    auto [least, most] = with_type(parameter.type, [](auto zero) {
        using Limits = std::numeric_limits<decltype(zero)>;
        return std::pair<double, double>(Limits::lowest(), Limits::max());
    });
    if (!is_real(parameter.type) && parameter.access == Access::value) {
        least = std::max(least, -largest_exact);
        most = std::min(most, largest_exact);
    }
    return evaluate_within(expression, values, least, most,
                           fmt::format("the {} value of '{}'", name_of(parameter.type), parameter.name));
}

Argument resolve_argument(const Parameter& parameter, const std::vector<double>& values) {
    Argument argument{parameter.name, parameter.type, parameter.access};
    if (!argument.is_buffer()) {
        argument.value = evaluate_value(parameter.amount, parameter, values);
        return argument;
    }
    const auto what = fmt::format("the count of '{}'", parameter.name);
    argument.count = static_cast<size_t>(evaluate_within(parameter.amount, values, 1, largest_exact, what));
    const auto& [rtol, atol] = parameter.tolerance;
    argument.rtol =
        rtol ? evaluate_within(*rtol, values, 0, largest_exact, "rtol") : default_rtol(parameter.type);
    argument.atol = atol ? evaluate_within(*atol, values, 0, largest_exact, "atol") : 0;
    argument.follows_scale = !atol;
    argument.rows =
        parameter.rows
            ? static_cast<size_t>(evaluate_within(*parameter.rows, values, 1, largest_exact, "rows"))
            : argument.count;
    if (argument.count % argument.rows != 0) {
        throw Error("'{}' has {} elements, which do not fill columns of {} rows", parameter.name,
                    argument.count, argument.rows);
    }
    if (parameter.diagonal) {
        constexpr double largest = std::numeric_limits<float>::max();
        argument.diagonal =
            static_cast<float>(evaluate_within(*parameter.diagonal, values, -largest, largest,
                                               fmt::format("the diagonal of '{}'", parameter.name)));
    }
    if (parameter.range.empty()) return argument;
    const auto [least, greatest] =
        argument.range.emplace(evaluate_value(parameter.range[0], parameter, values),
                               evaluate_value(parameter.range[1], parameter, values));
    if (least > greatest)
        throw Error("the range of '{}' is empty: {:g} to {:g}", parameter.name, least, greatest);
    return argument;
}

std::vector<size_t> resolve_extents(const std::vector<Expression>& extents, const std::vector<double>& values,
                                    std::string_view what) {
    std::vector<size_t> result;
    for (const auto& extent : extents) {
        result.push_back(static_cast<size_t>(evaluate_within(extent, values, 1, INT32_MAX, what)));
    }
    return result;
}

struct MatrixShape {
    size_t rows = 0;
    size_t columns = 0;
};

MatrixShape shape_of(const Product& product, const std::vector<Argument>& arguments) {
    std::optional<MatrixShape> so_far;
    for (const Factor& factor : product.factors) {
        const Argument& matrix = arguments.at(factor.argument);
        if (!matrix.is_buffer()) continue;
        MatrixShape own{matrix.rows, matrix.columns()};
        if (factor.is_transposed) std::swap(own.rows, own.columns);
        if (factor.part == MatrixPart::symmetric && own.rows != own.columns)
            throw Error("'{}' is {} x {}, and a symmetric matrix is square", matrix.name, own.rows,
                        own.columns);
        if (so_far && so_far->columns != own.rows) {
            throw Error("{} columns are multiplied by the {} rows of '{}'", so_far->columns, own.rows,
                        matrix.name);
        }
        so_far = {so_far ? so_far->rows : own.rows, own.columns};
    }
    if (!so_far) throw Error("a term has no matrix");
    return *so_far;
}

}  // namespace

size_t columns_of(const Equation& equation, const std::vector<Argument>& arguments) {
    const MatrixShape first = shape_of(equation.products.front(), arguments);
    for (const Product& product : equation.products) {
        const auto [rows, columns] = shape_of(product, arguments);
        if (rows != first.rows || columns != first.columns)
            throw Error("one term is {} x {}, and another {} x {}", first.rows, first.columns, rows, columns);
    }
    return first.columns;
}

Configuration default_configuration(const Variant& variant) {
    return adapted_to(variant, Configuration{});
}

Function configured_function(const Variant& variant, const Configuration& configuration) {
    Function function = variant.function;
    for (const auto& [name, value] : configuration) {
        function.options.push_back(fmt::format("-D{}={}", name, value));
    }
    return function;
}

const Expression* unmet_requirement(const Variant& variant, const Configuration& configuration,
                                    const Sizes& sizes) {
    const std::vector<double> values = variables_of(variant, configuration, sizes);
    const auto unmet = std::ranges::find_if(
        variant.require, [&](const Expression& each) { return each.evaluate(values) == 0; });
    return unmet != variant.require.end() ? &*unmet : nullptr;
}

Call resolve_call(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                  const Sizes& sizes) {
    if (const Expression* unmet = unmet_requirement(variant, configuration, sizes))
        throw Error("it requires {}", unmet->text());
    const std::vector<double> values = variables_of(variant, configuration, sizes);
    Call call;
    for (const auto& parameter : codelet.parameters) {
        call.arguments.push_back(resolve_argument(parameter, values));
    }
    call.groups = resolve_extents(variant.groups, values, "the number of groups");
    call.group_size = resolve_extents(variant.group_size, values, "the group size");
    if (codelet.check) {
        call.check_tolerance =
            evaluate_within(codelet.check->tolerance, values, 0, largest_exact, "tolerance");
        for (const auto& equation : codelet.check->equations) columns_of(equation, call.arguments);
    }
    return call;
}

std::vector<Function> checking_functions(const Codelet& codelet) {
    std::vector functions{codelet.reference};
    if (codelet.init) functions.push_back(*codelet.init);
    if (codelet.check && codelet.check->function) functions.push_back(*codelet.check->function);
    return functions;
}

}  // namespace perfcal
