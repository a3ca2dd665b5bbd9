#include "bench/worker/host_function.h"

#include <fmt/core.h>

#include <cstring>

#include "bench/worker/fault.h"

namespace perfcal {
namespace {

template <class T>
RawArgument raw(T value) {
    RawArgument argument{{}, sizeof value};
    std::memcpy(argument.bytes.data(), &value, sizeof value);
    return argument;
}

ffi_type* ffi_type_of(ElementType type) {
    const std::array types{&ffi_type_float,  &ffi_type_double, &ffi_type_sint8,  &ffi_type_uint8,
                           &ffi_type_sint16, &ffi_type_uint16, &ffi_type_sint32, &ffi_type_uint32,
                           &ffi_type_sint64, &ffi_type_uint64};
    static_assert(types.size() == names(ElementType{}).size());
    return types.at(static_cast<size_t>(type));
}

}  // namespace

std::vector<RawArgument> raw_arguments(const Call& call, std::span<void* const> addresses) {
    std::vector<RawArgument> result;
    for (void* address : addresses) result.push_back(raw(address));
    for (size_t i = 0; i < call.arguments.size(); ++i) {
        const Argument& argument = call.arguments[i];
        if (argument.is_buffer()) continue;
        result.at(i) = with_type(argument.type,
                                 [&](auto zero) { return raw(static_cast<decltype(zero)>(argument.value)); });
    }
    return result;
}

void require_parameter_count(size_t count, const Call& call) {
    if (count == call.arguments.size()) return;
    throw Fault(Outcome::launch_error,
                fmt::format("the kernel has {} parameters, and the manifest {} arguments", count,
                            call.arguments.size()));
}

HostCall::HostCall(void* function, const Call& call, std::span<void* const> addresses, Returns returns)
    : function_(function), arguments_(raw_arguments(call, addresses)) {
    for (size_t i = 0; i < arguments_.size(); ++i) {
        const bool is_scalar = i < call.arguments.size() && !call.arguments[i].is_buffer();
        types_.push_back(is_scalar ? ffi_type_of(call.arguments[i].type) : &ffi_type_pointer);
        values_.push_back(arguments_[i].bytes.data());
    }
    if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, types_.size(),
                     returns == Returns::real ? &ffi_type_double : &ffi_type_void, types_.data()) != FFI_OK) {
        throw Fault(Outcome::unsupported, "libffi cannot call a function with these arguments");
    }
}

double HostCall::operator()() {
    double result = 0;
    ffi_call(&interface_, FFI_FN(function_), &result, values_.data());
    return result;
}

}  // namespace perfcal
