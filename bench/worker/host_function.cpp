#include "bench/worker/host_function.h"

#include <fmt/format.h>

#include <exception>

#include "bench/worker/fault.h"

namespace perfcal {
namespace {

/// A narrow real goes as its bits.
ffi_type* ffi_type_of(ElementType type) {
    if (is_small_float(type)) return size_of(type) == 1 ? &ffi_type_uint8 : &ffi_type_uint16;
    const std::array types{&ffi_type_float,  &ffi_type_double, &ffi_type_sint8,  &ffi_type_uint8,
                           &ffi_type_sint16, &ffi_type_uint16, &ffi_type_sint32, &ffi_type_uint32,
                           &ffi_type_sint64, &ffi_type_uint64};
    return types.at(static_cast<size_t>(type));
}

void require_prototype(const Prototype& prototype, const std::string& entry, std::span<const Passed> passed,
                       const HostCall::Extra& extra) {
    const DeclaredTypes& parameters = prototype.parameters;
    const bool lacks_extra = extra.is_optional && (parameters.size() <= passed.size() ||
                                                   parameters.back().kind != DeclaredType::Kind::pointer ||
                                                   parameters.back().element);
    require_fit(entry, parameters, passed, lacks_extra ? 0 : extra.pointers.size());
    if (extra.returns_real &&
        (prototype.result.kind != DeclaredType::Kind::number || prototype.result.element != ElementType::f64))
        throw Misfit(
            fmt::format("{} returns {}; a check must return a double", entry, prototype.result.spelling));
}

}  // namespace

HostCall::HostCall(const HostEntry& function, const EntryCall& launch, const Call& call,
                   std::span<void* const> addresses, const Extra& extra)
    : function_(function.address), passed_(passed_by(launch, call)) {
    const auto& prototype = function.prototype;
    if (prototype) require_prototype(*prototype, launch.entry, passed_, extra);
    for (size_t i = 0; i < passed_.size(); ++i) {
        Passed& each = passed_[i];
        each.argument->is_buffer() ? add_pointer(addresses[each.place])
                                   : add_value(each, prototype ? &prototype->parameters[i] : nullptr);
    }
    for (void* pointer : extra.pointers) add_pointer(pointer);
    for (const size_t i : prototype ? prototype->strings : Places{})
        add_pointer(reinterpret_cast<void*>(std::max(passed_[i].value.size(), passed_[i].argument->count)));
    if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, types_.size(),
                     extra.returns_real ? &ffi_type_double : &ffi_type_void, types_.data()) != FFI_OK)
        throw Fault(Outcome::unsupported, "libffi cannot call a function with these arguments");
}

void HostCall::add_pointer(void* address) {
    types_.push_back(&ffi_type_pointer);
    values_.push_back(&pointers_.emplace_back(address));
}

void HostCall::add_value(Passed& passed, const DeclaredType* parameter) {
    const Argument& argument = *passed.argument;
    if (parameter != nullptr && parameter->is_reference) return add_pointer(passed.value.data());
    ffi_type* type = nullptr;
    if (!argument.fields.empty()) {
        auto& [whole, members] = structs_.emplace_back();
        for (const auto& field : argument.fields) members.push_back(ffi_type_of(field.type));
        members.push_back(nullptr);
        type = &(whole = {0, 0, FFI_TYPE_STRUCT, members.data()});
    } else if (parameter != nullptr && parameter->element && is_small_float(*parameter->element)) {
        // The compiler's own narrow reals go in the low bits of a float's register.
        passed.value.resize(sizeof(float));
        type = &ffi_type_float;
    } else {
        type = ffi_type_of(argument.type);
    }
    types_.push_back(type);
    values_.push_back(passed.value.data());
}

double HostCall::operator()() {
    double result = 0;
    // libffi 3.4 leaves a large struct's entry pointing at a copy on its own stack.
    used_values_ = values_;
    try {
        ffi_call(&interface_, FFI_FN(function_), &result, used_values_.data());
    } catch (const std::bad_alloc&) {
        std::terminate();  // the function's own is its crash, and only the worker's skips a size
    }
    return result;
}

double call_function(const HostFunction& function, const Call& call, std::span<void* const> addresses,
                     const HostCall::Extra& extra) {
    return HostCall(load_entry(function.program, function.entry), {function.entry, function.arguments}, call,
                    addresses, extra)();
}

}  // namespace perfcal
