#include "bench/worker/host_function.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cfenv>
#include <cstring>
#include <filesystem>

#include "bench/protocol/messages.h"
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

const link_map* loaded(const char* name) {
    void* handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    link_map* map = nullptr;
    return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map : nullptr;
}

void add_dependencies(const link_map& library, Fingerprints& found) {
    const char* strings = nullptr;
    for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) strings = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    }
    for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
        const link_map* needed = entry->d_tag == DT_NEEDED ? loaded(strings + entry->d_un.d_val) : nullptr;
        if (needed == nullptr) continue;
        const std::string path = std::filesystem::absolute(needed->l_name);
        if (found.emplace(path, fingerprint(path)).second) add_dependencies(*needed, found);
    }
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

void* load_function(const Function& function) {
    // A library linked with -ffast-math turns on flush-to-zero as it loads, for every later kernel too.
    std::fenv_t floating_point{};
    std::fegetenv(&floating_point);
    void* library = dlopen(function.path.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&floating_point);
    if (library == nullptr) {
        throw Fault(Outcome::unsupported, fmt::format("its library cannot be loaded here: {}", dlerror()));
    }
    void* address = dlsym(library, function.entry.c_str());
    if (address == nullptr) {
        throw Fault(Outcome::compile_error,
                    fmt::format("{} has no function '{}'; in C++, declare it extern \"C\"", function.path,
                                function.entry));
    }
    return function.entry == entry_pointer ? *static_cast<void**>(address) : address;
}

Fingerprints dependencies_of(const std::string& library) {
    Fingerprints found;
    if (const link_map* map = loaded(library.c_str())) add_dependencies(*map, found);
    return found;
}

std::string library_at(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? std::filesystem::absolute(info.dli_fname).string() : "";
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
