#include "bench/worker/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "core/text.h"
#include "host/descriptor.h"

namespace perfcal {
namespace {

using Members = std::vector<std::pair<size_t, ElementType>>;

constexpr size_t most_known_members = 1024;

/// libdw's entries are small handles, which its functions take by address.
struct Die {
    int tag() const { return dwarf_tag(&raw); }
    bool has(unsigned attribute) const { return dwarf_hasattr_integrate(&raw, attribute) != 0; }

    size_t bytes() const {
        Dwarf_Word size = 0;
        return dwarf_aggregate_size(&raw, &size) == 0 ? size : 0;
    }

    std::string text(unsigned attribute) const {
        Dwarf_Attribute found;
        const char* value = dwarf_formstring(dwarf_attr_integrate(&raw, attribute, &found));
        return value != nullptr ? value : "";
    }

    Dwarf_Word number(unsigned attribute) const {
        Dwarf_Attribute found;
        Dwarf_Word value = 0;
        return dwarf_formudata(dwarf_attr_integrate(&raw, attribute, &found), &value) == 0 ? value : 0;
    }

    /// Nothing for `void`.
    std::optional<Die> type() const {
        Dwarf_Attribute found;
        Die other;
        return dwarf_formref_die(dwarf_attr_integrate(&raw, DW_AT_type, &found), &other.raw) != nullptr
                   ? std::optional(other)
                   : std::nullopt;
    }

    /// Behind any typedefs and qualifiers.
    std::optional<Die> plain_type() const {
        std::optional<Die> other = type();
        return other && dwarf_peel_type(&other->raw, &other->raw) == 0 ? other : std::nullopt;
    }

    std::vector<Die> children() const {
        std::vector<Die> all;
        Die child;
        for (int status = dwarf_child(&raw, &child.raw); status == 0;
             status = dwarf_siblingof(&child.raw, &child.raw))
            all.push_back(child);
        return all;
    }

    bool is_record() const {
        return tag() == DW_TAG_structure_type || tag() == DW_TAG_class_type || tag() == DW_TAG_union_type;
    }

    mutable Dwarf_Die raw{};
};

std::string spelling_of(const std::optional<Die>& type) {
    if (!type) return "void";
    if (std::string name = type->text(DW_AT_name); !name.empty()) return name;
    const std::string inner = spelling_of(type->type());
    switch (type->tag()) {
        case DW_TAG_pointer_type: return inner + "*";
        case DW_TAG_reference_type: return inner + "&";
        case DW_TAG_array_type: return inner + (type->has(DW_AT_data_location) ? "(:)" : "[]");
        case DW_TAG_const_type: return inner.ends_with('*') ? inner : "const " + inner;
        default: return type->is_record() ? "a struct" : inner;
    }
}

std::optional<ElementType> number_type_of(const Die& type) {
    if (type.tag() != DW_TAG_base_type && type.tag() != DW_TAG_enumeration_type) return std::nullopt;
    const size_t bits = 8 * type.bytes();
    switch (type.tag() == DW_TAG_base_type ? type.number(DW_AT_encoding) : Dwarf_Word{DW_ATE_signed}) {
        case DW_ATE_float:
            return from_name<ElementType>((type.text(DW_AT_name) == "__bf16" ? "bf" : "f") +
                                          std::to_string(bits));
        case DW_ATE_complex_float: return from_name<ElementType>('c' + std::to_string(bits));
        case DW_ATE_signed:
        case DW_ATE_signed_char: return from_name<ElementType>('i' + std::to_string(bits));
        default: return from_name<ElementType>('u' + std::to_string(bits));
    }
}

/// Returns false if the type holds anything but numbers.
bool add_numbers(const std::optional<Die>& type, size_t offset, Members& all) {
    if (!type || all.size() > most_known_members) return false;
    if (const auto number = number_type_of(*type)) {
        for (size_t at = 0; at < size_of(*number); at += size_of(component_of(*number)))
            all.emplace_back(offset + at, component_of(*number));
        return true;
    }
    if (type->tag() == DW_TAG_array_type) {
        const auto element = type->plain_type();
        const size_t step = element ? element->bytes() : 0;
        bool is_known = step > 0;
        for (size_t at = 0; is_known && at < type->bytes(); at += step)
            is_known = add_numbers(element, offset + at, all);
        return is_known;
    }
    return type->is_record() && type->tag() != DW_TAG_union_type &&
           std::ranges::all_of(type->children(), [&](const Die& member) {
               if ((member.tag() != DW_TAG_member && member.tag() != DW_TAG_inheritance) ||
                   member.has(DW_AT_external))
                   return true;
               return !member.has(DW_AT_bit_size) &&
                      add_numbers(member.plain_type(), offset + member.number(DW_AT_data_member_location),
                                  all);
           });
}

void describe_contents(const Die& type, DeclaredType& declared) {
    declared.element = number_type_of(type);
    declared.is_to_record = type.is_record();
    if (!declared.is_to_record || !add_numbers(type, 0, declared.members) || declared.members.empty())
        return declared.members.clear();
    const ElementType first = declared.members[0].second;
    if (std::ranges::all_of(declared.members, [&](const auto& each) { return each.second == first; }))
        declared.element = first;
}

DeclaredType declared_type_of(const Die& parameter) {
    using enum DeclaredType::Kind;
    DeclaredType declared{other, spelling_of(parameter.type())};
    std::optional<Die> type = parameter.plain_type();
    declared.is_reference = type && type->tag() == DW_TAG_reference_type;
    if (declared.is_reference) type = type->plain_type();
    if (!type || type->has(DW_AT_data_location)) return declared;
    if (type->tag() != DW_TAG_pointer_type && type->tag() != DW_TAG_array_type) {
        describe_contents(*type, declared);
        declared.kind = type->is_record() ? record : declared.element ? number : other;
        declared.bytes = type->bytes();
        return declared;
    }
    const bool is_pointer_by_reference =
        std::exchange(declared.is_reference, false) && type->tag() == DW_TAG_pointer_type;
    for (type = type->plain_type(); type && type->tag() == DW_TAG_array_type;) type = type->plain_type();
    if (is_pointer_by_reference || (type && type->tag() == DW_TAG_pointer_type)) return declared;
    declared.kind = pointer;
    if (type) describe_contents(*type, declared);
    return declared;
}

std::optional<Prototype> prototype_of(const Die& function) {
    Prototype prototype{.result = declared_type_of(function)};
    for (const Die& child : function.children()) {
        if (child.tag() == DW_TAG_unspecified_parameters) return std::nullopt;
        if (child.tag() != DW_TAG_formal_parameter || child.has(DW_AT_artificial)) continue;
        const auto type = child.plain_type();
        const bool is_string = type && type->tag() == DW_TAG_string_type;
        if (is_string) prototype.strings.push_back(prototype.parameters.size());
        prototype.parameters.push_back(
            is_string ? DeclaredType{DeclaredType::Kind::number, "character", ElementType::u8}
                      : declared_type_of(child));
    }
    return prototype;
}

using Matcher = std::function<std::optional<Prototype>(const Die&)>;

std::optional<Prototype> find_in_scope(const Die& scope, const Matcher& match) {
    for (const Die& child : scope.children()) {
        if (auto found = child.tag() == DW_TAG_module ? find_in_scope(child, match) : match(child))
            return found;
    }
    return std::nullopt;
}

std::optional<Prototype> find_in_library(const std::string& library, const Matcher& match) {
    const Descriptor file(open(library.c_str(), O_RDONLY | O_CLOEXEC));
    const std::unique_ptr<Dwarf, int (*)(Dwarf*)> all(dwarf_begin(file.get(), DWARF_C_READ), dwarf_end);
    Die unit;
    for (Dwarf_CU* at = nullptr;
         all && dwarf_get_units(all.get(), at, &at, nullptr, nullptr, &unit.raw, nullptr) == 0;) {
        if (auto found = find_in_scope(unit, match)) return found;
    }
    return std::nullopt;
}

}  // namespace

std::optional<Prototype> prototype_behind(const std::string& library, const std::string& pointer) {
    return find_in_library(library, [&](const Die& die) -> std::optional<Prototype> {
        if (die.tag() != DW_TAG_variable || die.text(DW_AT_name) != pointer) return std::nullopt;
        const auto type = die.plain_type();
        const auto function = type ? type->plain_type() : std::nullopt;
        return function && function->tag() == DW_TAG_subroutine_type ? prototype_of(*function) : std::nullopt;
    });
}

std::optional<Prototype> fortran_prototype(const std::string& library, const std::string& name) {
    return find_in_library(library, [&](const Die& die) -> std::optional<Prototype> {
        // Copies that were inlined or specialised have only an origin, and may lack parameters.
        const bool is_original = die.tag() == DW_TAG_subprogram && dwarf_hasattr(&die.raw, DW_AT_name) != 0 &&
                                 !die.has(DW_AT_declaration);
        auto prototype =
            is_original && same_but_for_case(die.text(DW_AT_name), name) ? prototype_of(die) : std::nullopt;
        if (prototype)
            prototype->symbol = die.text(die.has(DW_AT_linkage_name) ? DW_AT_linkage_name : DW_AT_name);
        return prototype;
    });
}

}  // namespace perfcal
