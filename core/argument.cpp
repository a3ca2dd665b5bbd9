#include "core/argument.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.h"

namespace perfcal {
namespace {

size_t next_multiple(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

/// An integer that is passed must be exact; the end of a range need not be.
double evaluate_as(ElementType type, const Expression& expression, std::span<const double> values,
                   std::string_view name, bool is_exact = true) {
    auto [least, most] = limits_of(type);
    if (is_integer(type) && is_exact) {
        least = std::max(least, -largest_exact);
        most = std::min(most, largest_exact);
    }
    return evaluate_within(expression, values, least, most,
                           fmt::format("the {} value of '{}'", name_of(type), name));
}

size_t evaluate_count(const Expression& expression, std::span<const double> values, std::string_view what) {
    return static_cast<size_t>(evaluate_within(expression, values, 1, largest_exact, what));
}

Texture resolve_texture(const Parameter& parameter, size_t count, std::span<const double> values) {
    Texture texture{parameter.texture.value()};
    const auto divide = [&](size_t part, std::string_view unit) {
        if (count % part != 0)
            throw Error("the texture '{}' does not divide into {} of {}", parameter.name, unit, part);
        count /= part;
    };
    divide(texture.format.channels, "texels");
    for (const auto& extent : parameter.texture_extents)
        divide(texture.extents.emplace_back(evaluate_count(extent, values, "a texture's side")), "sides");
    texture.extents.push_back(count);
    return texture;
}

void resolve_shape(const Parameter& parameter, std::span<const double> values, Argument& argument) {
    argument.count =
        evaluate_count(parameter.amount, values, fmt::format("the count of '{}'", parameter.name));
    argument.rows = parameter.rows ? evaluate_count(*parameter.rows, values, "rows") : argument.count;
    if (argument.count % argument.rows != 0) {
        throw Error("'{}' has {} elements, which do not fill columns of {} rows", parameter.name,
                    argument.count, argument.rows);
    }
    if (parameter.texture) argument.texture = resolve_texture(parameter, argument.count, values);
}

void resolve_start(const Parameter& parameter, std::span<const double> values, Argument& argument) {
    argument.file = parameter.file;
    if (parameter.diagonal) {
        constexpr double largest = std::numeric_limits<float>::max();
        argument.diagonal =
            static_cast<float>(evaluate_within(*parameter.diagonal, values, -largest, largest,
                                               fmt::format("the diagonal of '{}'", parameter.name)));
    }
    if (parameter.range.empty()) return;
    const auto end = [&](size_t which) {
        return evaluate_as(parameter.type, parameter.range[which], values, parameter.name, false);
    };
    const auto [least, greatest] = argument.range.emplace(end(0), end(1));
    if (least > greatest)
        throw Error("the range of '{}' is empty: {:g} to {:g}", parameter.name, least, greatest);
}

}  // namespace

Layout::Layout(std::span<const Field> fields) {
    size_t alignment = 1;
    for (const auto& field : fields) {
        alignment = std::max(alignment, size_of(field.type));
        bytes = offsets.emplace_back(next_multiple(bytes, size_of(field.type))) + size_of(field.type);
    }
    bytes = next_multiple(bytes, alignment);
}

std::vector<std::byte> value_bytes(const Argument& argument) {
    const std::array number{Field{"", argument.type, argument.value}};
    const auto fields = argument.fields.empty() ? std::span<const Field>(number) : argument.fields;
    const Layout layout(fields);
    std::vector<std::byte> bytes(layout.bytes);
    for (size_t i = 0; i < fields.size(); ++i) {
        with_type(fields[i].type, [&](auto zero) {
            const auto value = static_cast<decltype(zero)>(fields[i].value);
            std::memcpy(&bytes[layout.offsets[i]], &value, sizeof value);
        });
    }
    return bytes;
}

double default_rtol(ElementType type) {
    return with_real_type(type, []<class T>(T /*zero*/) {
        if constexpr (std::is_class_v<T>) {
            // Sixteen bits are computed in, and round twice in a short formula. Eight are only stored.
            return (sizeof(T) == 2 ? 2 : 1) * T::epsilon;
        } else {
            return sizeof(T) == sizeof(double) ? 1e-12 : 1e-5;
        }
    });
}

double evaluate_within(const Expression& expression, std::span<const double> values, double least,
                       double most, std::string_view what) {
    const double result = expression.evaluate(values);
    if (std::isnan(result) || result < least || result > most) {
        throw Error("{} {}: \"{}\" is {:.16g}, outside {:.16g} to {:.16g}", what,
                    result > most ? "overflows" : "is out of range", expression.text(), result, least, most);
    }
    return result;
}

Argument resolve_argument(const Parameter& parameter, std::span<const double> values) {
    Argument argument{parameter.name, parameter.type, parameter.access};
    argument.symbol = parameter.symbol;
    for (const auto& [name, type, value] : parameter.members)
        argument.fields.push_back({name, type, evaluate_as(type, value, values, name)});
    if (parameter.access == Access::value) {
        if (parameter.members.empty())
            argument.value = evaluate_as(parameter.type, parameter.amount, values, parameter.name);
        return argument;
    }
    resolve_shape(parameter, values, argument);
    resolve_start(parameter, values, argument);
    const auto& [rtol, atol] = parameter.tolerance;
    argument.rtol =
        rtol ? evaluate_within(*rtol, values, 0, largest_exact, "rtol") : default_rtol(parameter.type);
    argument.atol = atol ? evaluate_within(*atol, values, 0, largest_exact, "atol") : 0;
    argument.follows_scale = !atol;
    argument.expected_file = parameter.expected_file;
    argument.expected_value = parameter.expected_value;
    return argument;
}

}  // namespace perfcal
