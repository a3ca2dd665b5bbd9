// Stands in for libcuda's devices and contexts. It has only functions that CUDA 12.0's driver has.

#include <cstring>

#include "tests/stand_ins/driver_state.h"

using namespace stand_in;

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): cuda.h's
#undef cuDeviceGetUuid
extern "C" {

CUresult cuDriverGetVersion(int* version) {
    *version = setting("driver", 13020);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult status, const char** name) {
    *name = status == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : nullptr;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*status*/, const char** text) {
    *text = "from the stand-in";
    return CUDA_SUCCESS;
}

// NVRTC asks for the driver's cache by this.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*name*/) {
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned /*flags*/) {
    is_initialised = !visible_cards().empty();
    return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int* count) {
    return call(__func__, [&] { *count = static_cast<int>(visible_cards().size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return call(__func__, [&] {
        card_of(ordinal);
        *device = ordinal;
    });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice /*device*/) {
    return call(__func__,
                [&] { std::snprintf(name, room, "Stand-in%s", setting("mig") != 0 ? " MIG 1g" : ""); });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    return call(__func__, [&] {
        *uuid = {{static_cast<char>(card_of(device)), static_cast<char>(setting("mig"))}};
    });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
    return call(__func__, [&] { *bytes = card_bytes; });
}

// So slow a card that any host keeps up with it.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
    return call(__func__, [&] {
        static const int capability = setting("capability", 90);
        static const int usual_mode = setting("exclusive") != 0 ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : 0;
        static const int prohibited = setting("prohibited", -1);
        const int card = card_of(device);
        switch (which) {
            case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: *value = first_bus + card; break;
            case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = capability / 10; break;
            case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = capability % 10; break;
            case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
                *value = card == prohibited ? CU_COMPUTEMODE_PROHIBITED : usual_mode;
                break;
            case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 1; break;
            case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
            case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: *value = 1000; break;
            case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
            case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
            case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; break;
            case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: *value = 2; break;
            default: *value = 0;
        }
    });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    return call(__func__, [&] {
        const int card = card_of(device);
        require(card != setting("prohibited", -1), CUDA_ERROR_UNKNOWN, "the compute mode prohibits contexts");
        if (!contexts.contains(card)) {
            require(setting("exclusive") == 0 || processes_on(card).empty(), CUDA_ERROR_DEVICE_UNAVAILABLE,
                    "another process has this exclusive device");
            leave_trace(&(contexts[card] = {card}));
            log("contexts", std::to_string(processes_on(card).size()));
        }
        *context = &contexts.at(card);
    });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return call(__func__, [&] { current = context; });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
    return call(__func__, [&] { *can = can_reach(card_of(device), card_of(peer)) ? 1 : 0; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
    return call(__func__, [&] {
        require(can_reach(current_context()->card, peer->card), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED,
                "cuDeviceCanAccessPeer says no");
        return current->peers.insert(peer).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
