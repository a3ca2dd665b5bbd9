#include "bench/cuda/library_hooks.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <map>

#include "bench/cuda/driver.h"
#include "bench/worker/fault.h"
#include "bench/worker/libraries.h"
#include "core/cuda_hooks.h"

namespace perfcal::cuda {
namespace {

/// What a library asked for as it loaded, which it does only once.
struct Loading {
    const Toolkit* toolkit = nullptr;
    std::vector<std::string> files;
    std::optional<Fault> fault;
};

Loading* under_way = nullptr;

/// Each library's numbers for the statuses that are no fault of the machine's.
struct Statuses {
    int out_of_memory;
    int wrong_architecture;
    int not_supported;
};

constexpr Statuses of_cublas{3, 8, 15};
constexpr Statuses of_cusolver{2, 4, 9};

}  // namespace

std::vector<std::string> load_with_toolkit(const std::string& library, const Toolkit& toolkit) {
    static std::map<std::string, Loading> all;
    under_way = &all.try_emplace(library, Loading{&toolkit}).first->second;
    load_library(library);
    if (const auto& fault = under_way->fault) throw Fault(*fault);
    return under_way->files;
}

}  // namespace perfcal::cuda

void* perfcal_cuda_library(const char* name) {
    using namespace perfcal;
    if (std::string_view(name) == "cuda") return dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    try {
        void* handle = cuda::under_way->toolkit->library(name);
        cuda::under_way->files.push_back(cuda::path_of_library(handle));
        return handle;
    } catch (const Fault& fault) {
        cuda::under_way->fault = fault;  // it must not pass through the loader
        return nullptr;
    }
}

void perfcal_cuda_fail(const char* function, int status) {
    using namespace perfcal;
    const bool is_solver = std::string_view(function).starts_with("cusolver");
    if (!is_solver && !std::string_view(function).starts_with("cublas"))
        cuda::check(static_cast<CUresult>(status), function);
    const cuda::Statuses& statuses = is_solver ? cuda::of_cusolver : cuda::of_cublas;
    if (status == statuses.out_of_memory) throw SkipSize(fmt::format("{} is out of memory", function));
    if (status == statuses.wrong_architecture || status == statuses.not_supported)
        throw Fault(Outcome::unsupported,
                    fmt::format("{} is not supported on this card (status {})", function, status));
    throw Fault(Outcome::launch_error, fmt::format("status {} from {}", status, function));
}
