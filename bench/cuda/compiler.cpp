#include "bench/cuda/compiler.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <cmath>
#include <cstring>
#include <filesystem>

#include "bench/cuda/stand_ins.h"
#include "bench/cuda/toolkit.h"
#include "bench/worker/fault.h"
#include "core/compiler_options.h"
#include "core/text.h"
#include "host/code_cache.h"
#include "host/fingerprint.h"
#include "host/includes.h"
#include "host/source_text.h"

#define NVRTC_FUNCTION(name) reinterpret_cast<decltype(&(name))>(toolkit_.nvrtc_symbol(#name))
#define NVRTC_CALL(name, ...) require(NVRTC_FUNCTION(name)(__VA_ARGS__))

namespace perfcal::cuda {
namespace {

class Compilation {
public:
    Compilation(const Toolkit& toolkit, const std::string& source, const std::string& name)
        : toolkit_(toolkit), destroy_(NVRTC_FUNCTION(nvrtcDestroyProgram)) {
        const auto headers = stand_in_headers(source);
        std::vector<const char*> names;
        std::vector<const char*> texts;
        for (const auto& [header, text] : headers) {
            names.push_back(header.c_str());
            texts.push_back(text.c_str());
        }
        NVRTC_CALL(nvrtcCreateProgram, &handle_, source.c_str(), name.c_str(), static_cast<int>(names.size()),
                   texts.data(), names.data());
    }
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;
    ~Compilation() { destroy_(&handle_); }

    /// Gives the symbol of each expression, a line for each.
    std::string run(const std::vector<std::string>& options, const std::vector<std::string>& expressions) {
        for (const auto& each : expressions) NVRTC_CALL(nvrtcAddNameExpression, handle_, each.c_str());
        std::vector<const char*> texts;
        for (const auto& option : options) texts.push_back(option.c_str());
        if (NVRTC_FUNCTION(nvrtcCompileProgram)(handle_, static_cast<int>(texts.size()), texts.data()) !=
            NVRTC_SUCCESS) {
            const std::string log =
                trim(fetch(NVRTC_FUNCTION(nvrtcGetProgramLogSize), NVRTC_FUNCTION(nvrtcGetProgramLog)));
            throw Fault(Outcome::compile_error, first_error(log), log);
        }
        std::string symbols;
        for (const auto& each : expressions) {
            const char* symbol = nullptr;
            NVRTC_CALL(nvrtcGetLoweredName, handle_, each.c_str(), &symbol);
            symbols += std::string(symbol) + '\n';
        }
        return symbols;
    }

    std::string machine_code() const {
        return fetch(NVRTC_FUNCTION(nvrtcGetCUBINSize), NVRTC_FUNCTION(nvrtcGetCUBIN));
    }
    std::string ptx() const { return fetch(NVRTC_FUNCTION(nvrtcGetPTXSize), NVRTC_FUNCTION(nvrtcGetPTX)); }

private:
    void require(nvrtcResult result) const {
        if (result != NVRTC_SUCCESS)
            throw Fault(Outcome::compile_error, NVRTC_FUNCTION(nvrtcGetErrorString)(result));
    }

    /// A log or a binary, through the pair of functions that give its size and its bytes.
    std::string fetch(nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                      nvrtcResult (*get_bytes)(nvrtcProgram, char*)) const {
        size_t size = 0;
        require(get_size(handle_, &size));
        std::string bytes(size, '\0');
        require(get_bytes(handle_, bytes.data()));
        return bytes;
    }

    const Toolkit& toolkit_;
    nvrtcResult (*destroy_)(nvrtcProgram*);
    nvrtcProgram handle_ = nullptr;
};

std::vector<std::string> nvrtc_options(const Program& program, const Toolkit& toolkit, bool is_native) {
    std::vector<std::string> options{
        fmt::format("--gpu-architecture={}_{}", is_native ? "sm" : "compute", toolkit.architecture),
        "--device-as-default-execution-space", fmt::format("--pre-include={}", prelude_name)};
    for (const std::filesystem::path source : program.sources)
        options.push_back("--include-path=" + source.parent_path().string());
    for (const auto& folder : header_folders(toolkit.nvrtc_path))
        options.push_back("--include-path=" + folder.string());
    for (const auto& option : program.options) {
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
    return options;
}

/// A line with each entry's symbol and one with its signature's, a zero byte, and the image that the driver
/// loads.
std::string run_compiler(int capability, const std::string& source, const Program& program) {
    const Toolkit& toolkit = toolkit_for(capability);
    // For a device newer than NVRTC, the driver finishes the job from PTX.
    const bool is_native = toolkit.architecture == capability;
    // A name expression finds the kernel whether it is extern "C", mangled or a template.
    std::vector<std::string> expressions;
    for (const auto& entry : program.entries)
        expressions.insert(expressions.end(),
                           {entry, fmt::format("{}<decltype({})>", signature_template, entry)});
    Compilation compilation(toolkit, source, program.sources.front());
    const std::string symbols = compilation.run(nvrtc_options(program, toolkit, is_native), expressions);
    return symbols + '\0' + (is_native ? compilation.machine_code() : compilation.ptx());
}

/// All that the binary depends on.
std::string cache_key(int capability, const std::string& source, const Program& program) {
    static FingerprintCache compilers;
    std::vector<std::string> parts{compilers.of(toolkit_for(capability).nvrtc_path),
                                   std::to_string(capability),
                                   source,
                                   hash_files(with_possible_includes(program)),
                                   join(program.entries, "\n"),
                                   join(program.options, "\n")};
    for (const auto& [name, text] : stand_in_headers(source)) parts.push_back(name + text);
    return join(parts, "\n");
}

std::string binary_of(int capability, const std::string& source, const Program& program) {
    toolkit_for(capability).require_compiler();
    const std::string key = cache_key(capability, source, program);
    std::string binary = read_cached_code(key);
    if (!binary.empty()) return binary;
    binary = run_compiler(capability, source, program);
    // A file may have been saved meanwhile.
    if (key == cache_key(capability, source, program)) cache_code(key, binary);
    return binary;
}

/// The symbol demangles as "void perfcal_signature<void (float*, int)>()".
DeclaredTypes parameters_in(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    if (!demangled)
        throw Fault(Outcome::compile_error,
                    fmt::format("the kernel's signature, {}, cannot be read", symbol));
    DeclaredTypes parameters;
    std::string type;
    int depth = 0;
    for (const char* c = std::strchr(demangled.get(), '(') + 1; depth >= 0; ++c) {
        depth += *c == '(' || *c == '<' ? 1 : *c == ')' || *c == '>' || *c == '\0' ? -1 : 0;
        if (depth > 0 || (depth == 0 && *c != ',')) {
            type += *c;
        } else if (!type.empty()) {
            parameters.push_back(declared_type(trim(std::exchange(type, ""))));
        }
    }
    return parameters;
}

}  // namespace

void compile_ahead(int /*ordinal*/, const Properties& hardware, const Program& program) {
    binary_of(std::stoi(replace_all(hardware.at("capability"), ".", "")), joined_text(program.sources),
              program);
}

std::map<std::string, LoadedKernel> compile(const Context& context, const std::string& source,
                                            const Program& program) {
    const std::string binary = binary_of(capability_of(context.device), source, program);
    const std::vector<std::string> symbols = split(binary.c_str());
    const std::string image = binary.substr(binary.find('\0') + 1);

    context.activate();
    CUmodule module = nullptr;
    CUresult result = CUDA_FUNCTION(cuModuleLoadData)(&module, image.data());
    std::map<std::string, LoadedKernel> kernels;
    for (size_t i = 0; i < program.entries.size(); ++i) {
        LoadedKernel& kernel = kernels[program.entries[i]];
        if (result == CUDA_SUCCESS)
            result = CUDA_FUNCTION(cuModuleGetFunction)(&kernel.handle, module, symbols.at(2 * i).c_str());
        if (result != CUDA_SUCCESS)
            throw Fault(Outcome::compile_error, fmt::format("the driver cannot load '{}' as a kernel: {}",
                                                            program.entries[i], describe(result)));
        kernel.parameters = parameters_in(symbols.at(2 * i + 1));
    }
    return kernels;
}

}  // namespace perfcal::cuda
