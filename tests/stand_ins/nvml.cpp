// Stands in for NVIDIA's management library: sound cards, but for what $NVML_FAULT names.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>

#include "tests/stand_ins/cards.h"

namespace {

bool is_planted(std::string_view name) {
    const char* faults = std::getenv("NVML_FAULT");
    return faults != nullptr && std::string_view(faults).find(name) != std::string_view::npos;
}

template <class Number>
int give(Number* to, unsigned value) {
    *to = value;
    return 0;
}

constexpr int not_supported = 3;
constexpr int no_permission = 4;
constexpr int insufficient_size = 7;

struct Process {
    unsigned pid;
    unsigned long long memory;
    unsigned gpu_instance, compute_instance;
};

struct ProcessSample {
    unsigned pid;
    unsigned long long timestamp_us;
    unsigned percent, memory_percent, encoder_percent, decoder_percent;
};

int card_of(void* device) {
    return static_cast<int>(reinterpret_cast<intptr_t>(device));
}

/// In the last second, whether or not they have ended since. With `neighbour`, process 1 is always at work.
std::vector<unsigned> recent_users(void* device) {
    std::vector<unsigned> users(stand_in::setting("neighbour"), 1);
    for (const auto& trace : stand_in::traces_on(card_of(device))) {
        if (std::chrono::file_clock::now() - last_write_time(trace) < std::chrono::seconds(1))
            users.push_back(std::stoi(trace.filename()));
    }
    return users;
}

int list(const std::vector<unsigned>& processes, unsigned* count, Process* to) {
    if (stand_in::setting("mig") != 0) return no_permission;
    const unsigned room = *count;
    *count = processes.size();
    if (room < *count) return insufficient_size;
    std::ranges::transform(processes, to, [](unsigned pid) { return Process{pid}; });
    return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NVML's names
extern "C" {

int nvmlInit_v2() {
    return 0;
}
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
    const intptr_t bus = std::strtol(address + sizeof "0000", nullptr, 16);
    *device = reinterpret_cast<void*>(bus - stand_in::first_bus);  // whatever CUDA_VISIBLE_DEVICES says
    return 0;
}

int nvmlDeviceGetMigMode(void* /*device*/, unsigned* now, unsigned* pending) {
    return give(now, stand_in::setting("mig")) + give(pending, stand_in::setting("mig"));
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, Process* to) {
    std::vector<unsigned> processes = stand_in::processes_on(card_of(device));
    processes.resize(processes.size() + stand_in::setting("neighbour"), 1);
    return list(processes, count, to);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void* /*device*/, unsigned* count, Process* to) {
    return list(std::vector<unsigned>(stand_in::setting("display"), 2), count, to);
}

int nvmlDeviceGetUtilizationRates(void* device, unsigned* percent) {
    return stand_in::setting("mig") != 0 ? not_supported
                                         : give(percent, recent_users(device).empty() ? 0 : 100);
}

int nvmlDeviceGetProcessUtilization(void* device, ProcessSample* to, unsigned* count,
                                    unsigned long long /*since*/) {
    if (stand_in::setting("no_samples") != 0) return not_supported;
    const std::vector<unsigned> users = recent_users(device);
    std::ranges::transform(users, to, [](unsigned pid) { return ProcessSample{.pid = pid, .percent = 100}; });
    return give(count, users.size());
}

#define GIVES(name, value)                                    \
    int nvmlDeviceGet##name(void* /*device*/, unsigned* to) { \
        return give(to, value);                               \
    }

// So slow a link that any copy keeps up with it.
GIVES(MaxPcieLinkGeneration, 1)
GIVES(CurrPcieLinkGeneration, 1)
GIVES(MaxPcieLinkWidth, 2)
GIVES(CurrPcieLinkWidth, is_planted("half_width") ? 1 : 2)
GIVES(ComputeMode, stand_in::setting("exclusive") != 0 ? 3 : 0)
GIVES(PowerManagementDefaultLimit, 700'000)
GIVES(EnforcedPowerLimit, is_planted("low_cap") ? 400'000 : 700'000)

int nvmlDeviceGetTotalEccErrors(void* /*device*/, int type, int counter, unsigned long long* errors) {
    // Corrected errors, and those from before the last reset, are no fault.
    return give(errors, type != 1 || counter != 0 ? 9 : is_planted("uncorrected") ? 2 : 0);
}

int nvmlDeviceGetRemappedRows(void* /*device*/, unsigned* after_corrected, unsigned* after_uncorrected,
                              unsigned* is_pending, unsigned* has_failed) {
    if (is_planted("crash")) std::abort();
    return give(after_corrected, 1) + give(after_uncorrected, 0) +
           give(is_pending, is_planted("pending_row") ? 1 : 0) + give(has_failed, 0);
}
}
// NOLINTEND(readability-identifier-naming)
