#pragma once

// What the stand-in for libcuda knows within one process, and the rules of NVIDIA's Driver API manual.

#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "tests/stand_ins/cards.h"

// NOLINTBEGIN(readability-identifier-naming): cuda.h declares these
struct CUctx_st {
    int card = 0;
    std::set<CUcontext> peers;
    size_t used_bytes = 0;
    std::chrono::steady_clock::time_point traced_at;
    std::map<CUstream, std::chrono::steady_clock::time_point> busy_until;  ///< by `stand_in_occupy`
};

struct CUstream_st {
    CUcontext context;
};

struct CUevent_st {
    CUcontext context;
    std::chrono::steady_clock::time_point time;
};

struct CUmod_st {
    CUcontext context;
};

struct CUfunc_st {
    CUcontext context;
    std::string name;
};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {

inline constexpr size_t card_bytes = size_t{64} << 20;

struct Allocation {
    CUcontext context;
    size_t bytes;
};

struct BrokenRule {
    CUresult status;
    std::string rule;
};

inline bool is_initialised = false;
inline std::map<int, CUctx_st> contexts;  // by card
inline thread_local CUcontext current = nullptr;
inline std::map<CUdeviceptr, Allocation> allocations;

inline void require(bool holds, CUresult status, const char* rule) {
    if (!holds) throw BrokenRule{status, rule};
}

/// A call that breaks a rule fails, and is written down in case its caller takes no notice.
template <class Body>
CUresult call(const char* function, Body body) try {
    require(is_initialised, CUDA_ERROR_NOT_INITIALIZED, "cuInit comes first");
    if constexpr (std::is_void_v<decltype(body())>) {
        body();
        return CUDA_SUCCESS;
    } else {
        return body();
    }
} catch (const BrokenRule& broken) {
    log("broken_rules", function + (": " + broken.rule));
    return broken.status;
}

/// The list ends before its first entry that is no card. Of MIG's instances, a process sees only one.
inline std::vector<int> visible_cards() {
    const int count = setting("count", 1);
    std::string listed = variable("CUDA_VISIBLE_DEVICES");
    for (int card = 0; std::getenv("CUDA_VISIBLE_DEVICES") == nullptr && card < count; ++card)
        listed += std::to_string(card) + ",";
    std::ranges::replace(listed, ',', ' ');
    std::istringstream words(listed);
    std::vector<int> cards;
    for (int card = 0; words >> card && card >= 0 && card < count;) cards.push_back(card);
    if (setting("mig") != 0 && !cards.empty()) cards.resize(1);
    return cards;
}

inline int card_of(CUdevice device) {
    static const std::vector<int> cards = visible_cards();
    require(device >= 0 && device < std::ssize(cards), CUDA_ERROR_INVALID_DEVICE,
            "the device is not visible");
    return cards[device];
}

/// With `islands`, the cards can reach each other only in groups of that many.
inline bool can_reach(int card, int other) {
    const int island = setting("islands", 8);
    return card != other && card / island == other / island;
}

inline CUcontext current_context() {
    require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    return current;
}

/// Of a stream, an event, a module or a function.
template <class Handle>
void require_current(Handle handle) {
    require(handle == nullptr || handle->context == current_context(), CUDA_ERROR_INVALID_HANDLE,
            "it belongs to a context that is not current");
}

/// Where the bytes lie, which must be within one allocation that the context may use.
inline std::byte* resolve(CUdeviceptr address, size_t bytes, CUcontext context) {
    auto found = allocations.upper_bound(address);
    require(found != allocations.begin(), CUDA_ERROR_INVALID_VALUE, "it is not device memory");
    const auto& [start, allocation] = *--found;
    require(address + bytes <= start + allocation.bytes, CUDA_ERROR_INVALID_VALUE,
            "it is not within an allocation");
    require(allocation.context == context || context->peers.contains(allocation.context),
            CUDA_ERROR_ILLEGAL_ADDRESS, "the memory is another context's, and peer access is off");
    return on_host(reinterpret_cast<std::byte*>(address));
}

inline void leave_trace(CUcontext context) {
    const auto now = std::chrono::steady_clock::now();
    if (now - context->traced_at < std::chrono::milliseconds(100)) return;
    context->traced_at = now;
    std::filesystem::create_directories(folder_of(context->card));
    std::ofstream(folder_of(context->card) / std::to_string(getpid())) << "at work";
}

}  // namespace stand_in
