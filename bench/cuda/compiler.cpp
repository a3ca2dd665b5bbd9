#include "bench/cuda/compiler.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <cmath>
#include <cstring>
#include <filesystem>

#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/compiler_options.h"
#include "core/text.h"
#include "host/code_cache.h"
#include "host/fingerprint.h"
#include "host/includes.h"

namespace perfcal::cuda {
namespace {

// NVRTC has no standard headers. With these stand-ins, a kernel written for nvcc compiles unchanged.
// The namespace lets a source declare the same names itself.
constexpr const char* prelude_name = "perfcal_prelude.h";
constexpr const char* prelude = R"(#pragma once
namespace perfcal_prelude {
typedef signed char int8_t;  typedef unsigned char uint8_t;
typedef short int16_t;       typedef unsigned short uint16_t;
typedef int int32_t;         typedef unsigned uint32_t;
typedef long long int64_t;   typedef unsigned long long uint64_t;
typedef long intptr_t;       typedef unsigned long uintptr_t;
}
using namespace perfcal_prelude;
namespace std { using namespace perfcal_prelude; using ::size_t; using ::ptrdiff_t; }
)";
constexpr const char* math_header = R"(#pragma once
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_PI 3.14159265358979323846
)";
constexpr std::array empty_headers{"stdint.h", "cstdint", "stddef.h", "cstddef", "stdio.h",        "cstdio",
                                   "stdlib.h", "cstdlib", "assert.h", "cassert", "cuda_runtime.h", "cuda.h"};

void check_nvrtc(nvrtcResult result) {
    if (result != NVRTC_SUCCESS) throw Fault(Outcome::compile_error, nvrtcGetErrorString(result));
}

int capability_of(CUdevice device) {
    return 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// The newest architecture that both NVRTC and the device know.
int target_architecture(int capability) {
    int count = 0;
    check_nvrtc(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(count);
    check_nvrtc(nvrtcGetSupportedArchs(known.data()));
    std::erase_if(known, [&](int architecture) { return architecture > capability; });
    if (known.empty()) {
        throw Fault(Outcome::unsupported,
                    fmt::format("NVRTC {} no longer compiles for sm_{}; use an older toolkit",
                                compiler_version(), capability));
    }
    return known.back();
}

class Program {
public:
    Program(const std::string& source, const std::string& name) {
        std::vector<const char*> names{prelude_name, "math.h", "cmath"};
        std::vector<const char*> texts{prelude, math_header, "#include <math.h>\n"};
        names.insert(names.end(), empty_headers.begin(), empty_headers.end());
        texts.resize(names.size(), "");
        check_nvrtc(nvrtcCreateProgram(&handle_, source.c_str(), name.c_str(), static_cast<int>(names.size()),
                                       texts.data(), names.data()));
    }
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() { nvrtcDestroyProgram(&handle_); }

    nvrtcProgram get() const { return handle_; }

    /// A log or a binary, through the pair of functions that give its size and its bytes.
    std::string fetch(nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                      nvrtcResult (*get_bytes)(nvrtcProgram, char*)) const {
        size_t size = 0;
        check_nvrtc(get_size(handle_, &size));
        std::string bytes(size, '\0');
        check_nvrtc(get_bytes(handle_, bytes.data()));
        return bytes;
    }

private:
    nvrtcProgram handle_ = nullptr;
};

/// The kernel's symbol, a zero byte, and the image that the driver loads.
std::string run_compiler(int capability, const std::string& source, const Function& function) {
    const int target = target_architecture(capability);
    // For a device newer than NVRTC, the driver finishes the job from PTX.
    const bool is_native = target == capability;
    std::vector<std::string> options{
        fmt::format("--gpu-architecture={}_{}", is_native ? "sm" : "compute", target),
        "--device-as-default-execution-space",
        fmt::format("--pre-include={}", prelude_name),
        "--include-path=" + std::filesystem::path(function.path).parent_path().string(),
        fmt::format("--include-path={}", PERFCAL_CUDA_INCLUDE_DIR),
    };
    for (const auto& option : function.options) {
        // NVRTC has one spelling for each of these, and always optimises: nvcc's -O is for host code.
        const auto named = path_option(option);
        if (named && named->kind == PathOption::Kind::include_folder) {
            options.push_back("--include-path=" + named->path.string());
        } else if (option.starts_with("-include")) {
            options.push_back("--pre-include=" + option.substr(std::strlen("-include")));
        } else if (option.size() != 3 || !option.starts_with("-O")) {
            options.push_back(option);
        }
    }
    std::vector<const char*> option_texts;
    for (const auto& option : options) option_texts.push_back(option.c_str());

    const Program program(source, function.path);
    // A name expression finds the kernel whether it is extern "C", mangled or a template.
    check_nvrtc(nvrtcAddNameExpression(program.get(), function.entry.c_str()));
    if (nvrtcCompileProgram(program.get(), static_cast<int>(options.size()), option_texts.data()) !=
        NVRTC_SUCCESS) {
        const std::string log = trim(program.fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
        throw Fault(Outcome::compile_error, first_error(log), log);
    }
    const char* symbol = nullptr;
    check_nvrtc(nvrtcGetLoweredName(program.get(), function.entry.c_str(), &symbol));
    return std::string(symbol) + '\0' +
           (is_native ? program.fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN)
                      : program.fetch(nvrtcGetPTXSize, nvrtcGetPTX));
}

/// All that the binary depends on.
std::string cache_key(int capability, const std::string& source, const Function& function) {
    static const std::string compiler = fingerprint(compiler_library());
    return join({compiler, prelude, math_header, std::to_string(capability), source,
                 hash_files(with_possible_includes(function.path, function.options)), function.entry,
                 join(function.options, "\n")},
                "\n");
}

std::string binary_of(int capability, const std::string& source, const Function& function) {
    const std::string key = cache_key(capability, source, function);
    std::string binary = read_cached_code(key);
    if (!binary.empty()) return binary;
    binary = run_compiler(capability, source, function);
    // A file may have been saved meanwhile.
    if (key == cache_key(capability, source, function)) cache_code(key, binary);
    return binary;
}

}  // namespace

void compile_ahead(int /*ordinal*/, const Properties& hardware, const Function& function) {
    binary_of(std::stoi(replace_all(hardware.at("capability"), ".", "")), read_file(function.path), function);
}

CUfunction compile(const Context& context, const std::string& source, const Function& function) {
    const std::string binary = binary_of(capability_of(context.device), source, function);
    const std::string symbol = binary.substr(0, binary.find('\0'));
    const std::string image = binary.substr(symbol.size() + 1);

    context.activate();
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    CUresult result = CUDA_FUNCTION(cuModuleLoadData)(&module, image.data());
    if (result == CUDA_SUCCESS) result = CUDA_FUNCTION(cuModuleGetFunction)(&kernel, module, symbol.c_str());
    if (result != CUDA_SUCCESS) {
        throw Fault(Outcome::compile_error, fmt::format("the driver cannot load '{}' as a kernel: {}",
                                                        function.entry, describe(result)));
    }
    return kernel;
}

std::string compiler_version() {
    int major = 0;
    int minor = 0;
    check_nvrtc(nvrtcVersion(&major, &minor));
    return fmt::format("{}.{}", major, minor);
}

std::string compiler_library() {
    return library_at(dlsym(RTLD_NEXT, "nvrtcVersion"));
}

}  // namespace perfcal::cuda
