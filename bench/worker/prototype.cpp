#include "bench/worker/prototype.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/worker/fault.h"
#include "core/text.h"

namespace perfcal {
namespace {

/// A sign changes no bits, and C has long held its narrow reals in integers.
bool is_compatible(ElementType declared, ElementType given) {
    const ElementType one = component_of(declared);
    const ElementType other = component_of(given);
    const bool has_plain_bits = (is_integer(one) && (is_integer(other) || is_small_float(other))) ||
                                (is_small_float(one) && is_integer(other));
    return one == other || (has_plain_bits && size_of(one) == size_of(other));
}

bool fits_value(const DeclaredType& parameter, const Argument& argument) {
    const std::vector<Field> fields =
        argument.fields.empty() ? std::vector{Field{"", argument.type}} : argument.fields;
    const Layout layout(fields);
    if (parameter.bytes != 0 && parameter.bytes != layout.bytes) return false;
    if (parameter.members.empty()) {
        return !parameter.element || std::ranges::all_of(fields, [&](const Field& each) {
            return is_compatible(*parameter.element, each.type);
        });
    }
    return std::ranges::all_of(parameter.members, [&](const auto& member) {
        const auto at = std::ranges::find(layout.offsets, member.first);
        return at != layout.offsets.end() &&
               is_compatible(member.second, fields[at - layout.offsets.begin()].type);
    });
}

/// Structs that a manifest cannot spell are given as integers.
bool fits_elements(const DeclaredType& parameter, const Argument& argument) {
    if (!argument.fields.empty()) return parameter.members.empty() || fits_value(parameter, argument);
    const bool is_opaque =
        is_integer(argument.type) && parameter.is_to_record &&
        (size_of(argument.type) == 1 || !parameter.element || is_integer(*parameter.element));
    // A `char*` is any memory, as a `void*` is.
    return is_opaque || base_name_of(parameter.spelling) == "char" || !parameter.element ||
           is_compatible(*parameter.element, argument.type);
}

bool fits(const DeclaredType& parameter, const Argument& argument) {
    using enum DeclaredType::Kind;
    if (argument.access == Access::local)
        return parameter.kind == local_pointer && fits_elements(parameter, argument);
    const bool is_by_value =
        parameter.kind == unknown || parameter.kind == number || parameter.kind == record;
    if (argument.access == Access::value) return is_by_value && fits_value(parameter, argument);
    if (parameter.kind == pointer || parameter.is_reference) return fits_elements(parameter, argument);
    return argument.texture && parameter.kind == image;
}

std::string describe_given(const Argument& argument) {
    std::vector<std::string> types;
    for (const auto& field : argument.fields) types.emplace_back(name_of(field.type));
    std::string type = types.empty() ? std::string(name_of(argument.type))
                                     : fmt::format("a struct of {} bytes ({})", Layout(argument.fields).bytes,
                                                   some_of(types, 12));
    if (argument.access == Access::value) return type;
    return fmt::format("{} of {}", argument.access == Access::local ? "local memory" : "a buffer", type);
}

std::string describe_declared(const DeclaredType& parameter) {
    std::vector<std::string> types;
    for (const auto& [offset, type] : parameter.members) types.emplace_back(name_of(type));
    if (parameter.kind != DeclaredType::Kind::number && parameter.bytes != 0)
        return fmt::format("{}, of {} bytes{}", parameter.spelling, parameter.bytes,
                           types.empty() ? "" : fmt::format(" ({})", some_of(types, 12)));
    return parameter.element ? fmt::format("{} ({})", parameter.spelling, name_of(*parameter.element))
                             : parameter.spelling;
}

const char* remedy_for_misfit(const DeclaredType& parameter, const Argument& argument) {
    using enum DeclaredType::Kind;
    if (parameter.kind == local_pointer && argument.access != Access::local)
        return "give it access = \"local\"";
    if (parameter.kind == image) return "give it a 'texture'";
    if (parameter.kind == other)
        return "a manifest has no such type, so call it from a function that takes plain arrays";
    if (parameter.kind == pointer && argument.access == Access::value && !argument.fields.empty())
        return "to pass its address, add access = \"read\"";
    return "change it to fit, or check the order of the 'args'";
}

[[noreturn]] void fail_to_fit(const std::string& entry, size_t place, const DeclaredType& parameter,
                              const Argument& argument) {
    throw Misfit(fmt::format("parameter {} of {} is {}, and the manifest's '{}' is {}; {}", place + 1, entry,
                             describe_declared(parameter), argument.name, describe_given(argument),
                             remedy_for_misfit(parameter, argument)));
}

}  // namespace

std::vector<Passed> passed_by(const EntryCall& launch, const Call& call, bool has_local_parameters) {
    std::vector<Passed> all;
    for (const size_t place : launch.arguments) {
        const Argument& argument = call.arguments.at(place);
        if (argument.access == Access::local && !has_local_parameters) continue;
        Passed& passed = all.emplace_back(Passed{place, &argument});
        if (argument.access != Access::value) continue;
        const auto counted =
            std::ranges::find(launch.counted_values, place, &std::pair<size_t, double>::first);
        passed.value = counted == launch.counted_values.end()
                           ? value_bytes(argument)
                           : value_bytes({.type = argument.type, .value = counted->second});
    }
    return all;
}

void require_fit(const std::string& entry, std::span<const DeclaredType> parameters,
                 std::span<const Passed> arguments, size_t more) {
    if (parameters.size() != arguments.size() + more) {
        std::vector<std::string> types;
        std::vector<std::string> names;
        for (const auto& each : parameters) types.push_back(each.spelling);
        for (const auto& each : arguments) names.push_back(each.argument->name);
        throw Misfit(fmt::format(
            "{} has {} ({}), and the manifest gives it {} ({}){}; name those that it "
            "takes in its own 'args'",
            entry, counted(types.size(), "parameter"), join(types, ", "), counted(names.size(), "argument"),
            join(names, ", "), more > 0 ? " and " + counted(more, "more pointer") : ""));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (!fits(parameters[i], *arguments[i].argument))
            fail_to_fit(entry, i, parameters[i], *arguments[i].argument);
    }
}

void fail_for_size(const std::string& entry, size_t place, DeclaredType parameter, size_t bytes,
                   const Argument& argument) {
    parameter.bytes = bytes;
    if (bytes == 0) parameter.spelling += ", of another size";
    fail_to_fit(entry, place, parameter, argument);
}

}  // namespace perfcal
