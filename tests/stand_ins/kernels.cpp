// Stands in for libcuda's modules and launches. It checks the code that the real NVRTC makes, but cannot run
// it: it does the work of a few kernels that it knows by name, and for any other does nothing.

#include <elf.h>

#include <array>
#include <cstring>

#include "tests/stand_ins/driver_state.h"

using namespace stand_in;

namespace {

void require_runnable(const char* image) {
    const int driver = setting("driver", 13020);
    const int capability = setting("capability", 90);
    if (std::string_view(image).starts_with(ELFMAG)) {
        // CUDA 13 changed the header's layout, which CUDA 12 has only from Blackwell on.
        const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
        const bool is_new = header.e_ident[EI_ABIVERSION] >= 8;
        const auto architecture = static_cast<int>(header.e_flags >> (is_new ? 8 : 0) & 0xff);
        require(architecture / 10 == capability / 10 && architecture <= capability,
                CUDA_ERROR_NO_BINARY_FOR_GPU, "the machine code is for another architecture");
        require(!is_new || architecture >= 100 || driver >= 13000, CUDA_ERROR_INVALID_IMAGE,
                "CUDA 13's machine code needs its driver");
        return;
    }
    const auto after = [&](const std::string& words) {
        return std::atof(std::strstr(image, words.c_str()) + words.size());
    };
    const double release = after("tools, release ");
    require(release <= (driver - driver % 1000) / 1e3 + driver % 1000 / 1e2 + 0.01,
            CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver");
    require(after(".target sm_") <= capability, CUDA_ERROR_INVALID_PTX,
            "the PTX is for a newer architecture");
}

template <class T>
T* buffer(void* argument, int64_t count) {
    return reinterpret_cast<T*>(resolve(*static_cast<CUdeviceptr*>(argument), count * sizeof(T), current));
}

void run(const std::string& name, void** arguments) {
    const auto is = [&](const char* kernel) { return name.find(kernel) != std::string::npos; };
    if (is("triad")) {
        const int64_t count = *static_cast<int64_t*>(arguments[0]);
        const double scale = *static_cast<double*>(arguments[1]);
        const auto* b = buffer<double>(arguments[2], count);
        std::transform(b, b + count, buffer<double>(arguments[3], count), buffer<double>(arguments[4], count),
                       [&](double x, double y) { return x + scale * y; });
    } else if (is("touch")) {
        const auto* in = buffer<unsigned>(arguments[0], 32);
        std::transform(in, in + 32, buffer<unsigned>(arguments[1], 32), [](unsigned x) { return x + 1; });
    } else if (is("stamp")) {
        const int64_t nanoseconds = std::chrono::steady_clock::now().time_since_epoch().count();
        std::ranges::copy(std::array{nanoseconds / 1000, nanoseconds}, *static_cast<int64_t**>(arguments[0]));
    }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): cuda.h's
extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return call(__func__, [&] {
        require_runnable(static_cast<const char*>(image));
        *module = new CUmod_st{current_context()};
    });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return call(__func__, [&] {
        require_current(module);
        log("kernels", name);
        *function = new CUfunc_st{current, name};
    });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction /*function*/) {
    return call(__func__, [&] {
        *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? setting("threads", 1024)
                 : which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? 48 << 10
                                                                            : 0;
    });
}

CUresult cuLaunchKernel(CUfunction function, unsigned /*grid_x*/, unsigned /*grid_y*/, unsigned /*grid_z*/,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned /*shared_bytes*/,
                        CUstream stream, void** arguments, void** /*extra*/) {
    return call(__func__, [&] {
        static const unsigned most_threads = setting("threads", 1024);
        require_current(function);
        require_current(stream);
        require(block_x * block_y * block_z <= most_threads, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                "the block is too large");
        run(function->name, arguments);
    });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
