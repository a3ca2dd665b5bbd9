#include <fmt/core.h>

#include <algorithm>

#include "bench/cuda/compiler.h"
#include "bench/cuda/device.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/text.h"

namespace perfcal::cuda {
namespace {

std::vector<void*> addresses_of(std::span<const Region> buffers) {
    std::vector<void*> addresses;
    for (const auto& buffer : buffers) addresses.push_back(reinterpret_cast<void*>(address_of(buffer)));
    return addresses;
}

std::array<unsigned, 3> extents(const std::vector<size_t>& given) {
    std::array<unsigned, 3> result{1, 1, 1};
    std::ranges::copy(given, result.begin());
    return result;
}

class SourceKernel final : public Kernel {
public:
    SourceKernel(const Context& context, const Function& function)
        : context_(context), kernel_(compile(context, read_file(function.path), function)) {}

    Launch bind(const Call& call, std::span<const Region> buffers) override {
        auto arguments =
            std::make_shared<std::vector<RawArgument>>(raw_arguments(call, addresses_of(buffers)));
        check_parameters(call, *arguments);
        std::vector<void*> values;
        for (auto& argument : *arguments) values.push_back(argument.bytes.data());
        return {[this, arguments, values, grid = extents(call.groups),
                 block = extents(call.group_size)]() mutable {
            context_.activate();
            CUDA_CALL(cuLaunchKernel, kernel_, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0,
                      context_.stream, values.data(), nullptr);
        }};
    }

    Properties details() const override {
        const auto read = [&](CUfunction_attribute which) {
            int value = 0;
            CUDA_CALL(cuFuncGetAttribute, &value, which, kernel_);
            return std::to_string(value);
        };
        return {{"registers", read(CU_FUNC_ATTRIBUTE_NUM_REGS)},
                {"shared_bytes", read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)},
                {"private_bytes", read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)}};
    }

private:
    /// A launch would read whatever lies beyond arguments that are too few or too narrow.
    void check_parameters(const Call& call, const std::vector<RawArgument>& arguments) const {
        using GetParameter = CUresult (*)(CUfunction, size_t, size_t*, size_t*);
        const auto get_parameter =
            reinterpret_cast<GetParameter>(optional_driver_symbol("cuFuncGetParamInfo"));
        if (get_parameter == nullptr) return;  // before CUDA 12.4
        size_t count = 0;
        for (size_t offset = 0, size = 0; get_parameter(kernel_, count, &offset, &size) == CUDA_SUCCESS;
             ++count) {
            if (count < arguments.size() && size != arguments[count].size) {
                throw Fault(Outcome::launch_error,
                            fmt::format("the kernel takes {} bytes for '{}', and the manifest gives {}", size,
                                        call.arguments[count].name, arguments[count].size));
            }
        }
        require_parameter_count(count, call);
    }

    const Context& context_;
    CUfunction kernel_;
};

class LibraryKernel final : public Kernel {
public:
    LibraryKernel(const Context& context, const Function& function)
        : context_(context), function_(load_function(function)) {}

    Launch bind(const Call& call, std::span<const Region> buffers) override {
        std::vector<void*> addresses = addresses_of(buffers);
        addresses.push_back(context_.stream);
        return {[this, bound = std::make_shared<HostCall>(function_, call, addresses)] {
            context_.activate();
            (*bound)();
        }};
    }

private:
    const Context& context_;
    void* function_;
};

}  // namespace

std::unique_ptr<Kernel> build_kernel(const Context& context, const Function& function) {
    if (function.is_library) return std::make_unique<LibraryKernel>(context, function);
    return std::make_unique<SourceKernel>(context, function);
}

}  // namespace perfcal::cuda
