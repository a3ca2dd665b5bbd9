#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "bench/cuda/compiler.h"
#include "bench/cuda/device.h"
#include "bench/cuda/library_hooks.h"
#include "bench/cuda/textures.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/text.h"
#include "host/source_text.h"

namespace perfcal::cuda {
namespace {

std::array<unsigned, 3> extents(const std::vector<size_t>& given) {
    std::array<unsigned, 3> result{1, 1, 1};
    std::ranges::copy(given, result.begin());
    return result;
}

std::vector<std::byte> handle_bytes(uint64_t handle) {
    const auto bytes = std::as_bytes(std::span(&handle, 1));
    return {bytes.begin(), bytes.end()};
}

int function_attribute(CUfunction kernel, CUfunction_attribute which) {
    int value = 0;
    CUDA_CALL(cuFuncGetAttribute, &value, which, kernel);
    return value;
}

/// In a block; it goes by the kernel's registers and launch bounds.
size_t most_threads(CUfunction kernel) {
    return function_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

/// A variable in a namespace has a mangled name.
std::string linker_name_of(const std::string& symbol) {
    const std::vector<std::string> parts = split(symbol, ":");
    std::string name = "_ZN";
    for (const auto& part : parts) name += std::to_string(part.size()) + part;
    return parts.size() == 1 ? parts[0] : name + 'E';
}

/// A launch would read whatever lies beyond a struct that is too small.
void require_sizes(const std::string& entry, const LoadedKernel& kernel, const std::vector<Passed>& passed) {
    using GetParameter = CUresult (*)(CUfunction, size_t, size_t*, size_t*);
    static const auto get_parameter =
        reinterpret_cast<GetParameter>(optional_driver_symbol("cuFuncGetParamInfo"));  // from CUDA 12.4
    for (size_t i = 0, offset = 0, size = 0; get_parameter != nullptr && i < passed.size(); ++i) {
        if (get_parameter(kernel.handle, i, &offset, &size) == CUDA_SUCCESS && size != passed[i].value.size())
            fail_for_size(entry, i, kernel.parameters[i], size, *passed[i].argument);
    }
}

/// A call's buffers, with the textures and symbols that they are copied to.
class BoundBuffers {
public:
    BoundBuffers(const Context& context, const Call& call, std::span<const Region> buffers)
        : context_(context), call_(call), buffers_(buffers.begin(), buffers.end()) {}

    std::vector<void*> addresses() const {
        std::vector<void*> all;
        for (const auto& buffer : buffers_) all.push_back(reinterpret_cast<void*>(address_of(buffer)));
        return all;
    }

    /// Each has its value, be that an address or a texture.
    std::vector<Passed> arguments_of(const EntryCall& launch, const LoadedKernel& kernel) {
        std::vector<Passed> passed = passed_by(launch, call_);
        // A kernel need not take what it finds in a symbol.
        if (passed.size() > kernel.parameters.size())
            std::erase_if(passed, [](const Passed& each) { return !each.argument->symbol.empty(); });
        DeclaredTypes parameters = kernel.parameters;
        for (size_t i = 0; i < std::min(parameters.size(), passed.size()); ++i) {
            const bool is_handle =
                parameters[i].kind == DeclaredType::Kind::number && parameters[i].element == ElementType::u64;
            if (is_handle && passed[i].argument->texture) parameters[i].kind = DeclaredType::Kind::image;
        }
        require_fit(launch.entry, parameters, passed);
        for (size_t i = 0; i < passed.size(); ++i) {
            const size_t place = passed[i].place;
            if (passed[i].argument->is_buffer())
                passed[i].value = handle_bytes(parameters[i].kind == DeclaredType::Kind::image
                                                   ? texture_at(place).handle()
                                                   : address_of(buffers_[place]));
        }
        require_sizes(launch.entry, kernel, passed);
        find_symbols(kernel.handle, passed);
        return passed;
    }

    void copy_in() const {
        for (const auto& [place, texture] : textures_) texture.copy_in();
        for (const auto& [address, place, value] : symbols_) {
            value.empty()
                ? CUDA_CALL(cuMemcpyDtoDAsync, address, address_of(buffers_[place]), buffers_[place].bytes,
                            context_.stream)
                : CUDA_CALL(cuMemcpyHtoDAsync, address, value.data(), value.size(), context_.stream);
        }
    }

    void copy_out() const {
        for (const auto& [place, texture] : textures_) texture.copy_out();
        for (const auto& [address, place, value] : symbols_) {
            if (value.empty() && is_output(call_.arguments[place].access))
                CUDA_CALL(cuMemcpyDtoDAsync, address_of(buffers_[place]), address, buffers_[place].bytes,
                          context_.stream);
        }
    }

    /// Throws `Fault` for a symbol that no launch so far has, and whose argument none takes either.
    void require_symbols() const {
        for (size_t place = 0; place < call_.arguments.size() && !modules_.empty(); ++place) {
            const Argument& argument = call_.arguments[place];
            if (argument.symbol.empty() || reached_.contains(place)) continue;
            throw Misfit(
                fmt::format("its source has no __constant__ or __device__ "
                            "variable '{}', for '{}'; check the 'symbol'",
                            argument.symbol, argument.name));
        }
    }

private:
    struct Symbol {
        CUdeviceptr address = 0;
        size_t place = 0;
        std::vector<std::byte> value;  ///< unless it gets the buffer's contents
    };

    const TextureObject& texture_at(size_t place) {
        return textures_.try_emplace(place, context_, call_.arguments[place], buffers_[place]).first->second;
    }

    void find_symbols(CUfunction kernel, const std::vector<Passed>& passed) {
        if (std::ranges::all_of(call_.arguments, &std::string::empty, &Argument::symbol)) return;
        for (const auto& each : passed) reached_.insert(each.place);
        CUmodule module = nullptr;
        CUDA_CALL(cuFuncGetModule, &module, kernel);
        if (!modules_.insert(module).second) return;
        for (size_t place = 0; place < call_.arguments.size(); ++place) {
            const Argument& argument = call_.arguments[place];
            Symbol symbol{.place = place};
            size_t room = 0;
            if (argument.symbol.empty() ||
                CUDA_FUNCTION(cuModuleGetGlobal)(&symbol.address, &room, module,
                                                 linker_name_of(argument.symbol).c_str()) != CUDA_SUCCESS)
                continue;
            if (!argument.is_buffer()) symbol.value = value_bytes(argument);
            if (argument.texture) symbol.value = handle_bytes(texture_at(place).handle());
            const size_t bytes = symbol.value.empty() ? argument.bytes() : symbol.value.size();
            const std::string both = fmt::format("'{}' has {} bytes, and the symbol {} has {}", argument.name,
                                                 bytes, argument.symbol, room);
            if (!symbol.value.empty() && bytes != room) throw Misfit(both + "; change its type to fit");
            if (bytes > room) throw SkipSize(both);
            symbols_.push_back(std::move(symbol));
            reached_.insert(place);
        }
    }

    const Context& context_;
    const Call& call_;
    std::vector<Region> buffers_;
    std::map<size_t, TextureObject> textures_;
    std::vector<Symbol> symbols_;
    std::set<CUmodule> modules_;
    std::set<size_t> reached_;  ///< the arguments that are passed, or have their symbol
};

class CudaKernel final : public Kernel {
public:
    CudaKernel(const Context& context, Program program) : context_(context), program_(std::move(program)) {
        if (!program_.has_host_code()) {
            kernels_ = compile(context, joined_text(program_.sources), program_);
            return;
        }
        opened_ = load_with_toolkit(program_.library, toolkit_for(capability_of(context.device)));
        for (const auto& entry : program_.entries) load_entry(program_, entry);
    }

    Binding bind(const Call& call, std::span<const Region> buffers) override {
        const auto bound = std::make_shared<BoundBuffers>(context_, call, buffers);
        return {[this, &call, bound](const EntryCall& launch) {
                    context_.activate();
                    return launch.groups.empty() ? host_launch(launch, call, *bound)
                                                 : kernel_launch(launch, call, bound);
                },
                [bound] {
                    bound->require_symbols();
                    bound->copy_in();
                },
                [bound] { bound->copy_out(); }};
    }

    /// The most that any of its kernels uses.
    Properties details() const override {
        Properties all;
        for (const auto& [name, which] : {std::pair{"registers", CU_FUNC_ATTRIBUTE_NUM_REGS},
                                          {"shared_bytes", CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
                                          {"private_bytes", CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES}}) {
            int most = 0;
            for (const auto& [entry, kernel] : kernels_)
                all[name] = std::to_string(most = std::max(most, function_attribute(kernel.handle, which)));
        }
        return all;
    }

    std::vector<std::string> opened_libraries() const override { return opened_; }

private:
    Launch host_launch(const EntryCall& launch, const Call& call, const BoundBuffers& bound) const {
        const HostCall::Extra stream{{context_.stream}, true};
        return {[this, function = std::make_shared<HostCall>(load_entry(program_, launch.entry), launch, call,
                                                             bound.addresses(), stream)] {
            context_.activate();
            (*function)();
        }};
    }

    /// One that nvcc compiled is known to the runtime in its own library.
    const LoadedKernel& kernel_named(const std::string& entry) {
        if (kernels_.contains(entry)) return kernels_.at(entry);
        const auto handle_of = reinterpret_cast<CUfunction (*)(const void*)>(
            dlsym(load_library(program_.library), cuda_handle_of));
        const auto& [address, prototype] = load_entry(program_, entry);
        CUfunction handle = handle_of != nullptr ? handle_of(address) : nullptr;
        if (handle == nullptr || !prototype)
            throw Misfit(fmt::format(
                "'{}' cannot be loaded as a kernel; if it is a host function, take its 'groups' out", entry));
        return kernels_[entry] = {handle, prototype->parameters};
    }

    unsigned reserve_shared_memory(const EntryCall& launch, const Call& call, CUfunction kernel) const {
        size_t bytes = 0;
        for (const size_t place : launch.arguments) {
            const Argument& argument = call.arguments[place];
            const size_t unit = size_of(argument.type);
            if (argument.access == Access::local) bytes = (bytes + unit - 1) / unit * unit + argument.bytes();
        }
        if (bytes == 0 ||
            std::cmp_less_equal(bytes,
                                function_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)))
            return bytes;
        const int room = attribute(context_.device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                         function_attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        if (std::cmp_greater(bytes, room))
            throw TooLarge(
                fmt::format("{} needs {} bytes of dynamic shared memory, and the device has room for {}",
                            launch.entry, bytes, room),
                most_threads(kernel));
        CUDA_CALL(cuFuncSetAttribute, kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  static_cast<int>(bytes));
        return bytes;
    }

    Launch kernel_launch(const EntryCall& launch, const Call& call,
                         const std::shared_ptr<BoundBuffers>& bound) {
        const LoadedKernel& kernel = kernel_named(launch.entry);
        const auto passed = std::make_shared<std::vector<Passed>>(bound->arguments_of(launch, kernel));
        const size_t threads = launch.threads_in_a_group();
        if (const size_t most = most_threads(kernel.handle); threads > most)
            throw TooLarge(fmt::format("{} has {} threads in a block, and the device allows it {}",
                                       launch.entry, threads, most),
                           most);
        std::vector<void*> values;
        for (auto& each : *passed) values.push_back(each.value.data());
        return {[this, bound, passed, values, handle = kernel.handle, grid = extents(launch.groups),
                 block = extents(launch.group_size),
                 shared = reserve_shared_memory(launch, call, kernel.handle),
                 is_cooperative = launch.is_cooperative]() mutable {
            context_.activate();
            is_cooperative ? CUDA_CALL(cuLaunchCooperativeKernel, handle, grid[0], grid[1], grid[2], block[0],
                                       block[1], block[2], shared, context_.stream, values.data())
                           : CUDA_CALL(cuLaunchKernel, handle, grid[0], grid[1], grid[2], block[0], block[1],
                                       block[2], shared, context_.stream, values.data(), nullptr);
        }};
    }

    const Context& context_;
    Program program_;
    std::map<std::string, LoadedKernel> kernels_;
    std::vector<std::string> opened_;
};

}  // namespace

std::unique_ptr<Kernel> build_kernel(const Context& context, const Program& program) {
    return std::make_unique<CudaKernel>(context, program);
}

}  // namespace perfcal::cuda
