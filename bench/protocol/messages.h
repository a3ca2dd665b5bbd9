#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/activity.h"
#include "core/call.h"
#include "core/device_info.h"
#include "core/measurement.h"
#include "core/probe.h"
#include "core/transfer.h"

namespace perfcal {

/// In a library that perfcal compiled, the variable that points to that one of the program's entries.
inline std::string entry_pointer(size_t place) {
    return "perfcal_entry_" + std::to_string(place);
}

/// In one that nvcc compiled, the function that turns such a pointer into the driver's handle of the kernel.
inline constexpr const char* cuda_handle_of = "perfcal_cuda_handle_of";

/// A worker that crashes prints the first before its stack, and may add the second with a buffer's name.
inline constexpr std::string_view stack_mark = "\nperfcal: the stack at the crash:\n";
inline constexpr std::string_view cut_address_mark =
    "perfcal: the faulting address has only the low 32 bits of ";

/// The outputs that an earlier job has saved, one after another.
struct SavedOutputs {
    std::string path;
    int64_t serial = 0;  ///< changes with the file's contents
    std::string origin;  ///< whose they are, for messages
    Verification verification = Verification::agreement;
    bool has_sensitivity = false;  ///< after the outputs, a double for each of their components
};

/// Host code has its library by the time that a worker sees it.
struct KernelJob {
    Program program;
    std::optional<HostFunction> init;

    // What the outputs are held against: one of these three at most.
    std::optional<HostFunction> reference;
    std::optional<SavedOutputs> saved;
    bool repeats = false;  ///< those of its own first execution

    std::string saves_to;            ///< a file for its outputs
    bool saves_sensitivity = false;  ///< to its inputs' rounding errors, there too
    bool probes_outputs = false;     ///< to learn whether it reads any before it writes them

    std::optional<HostFunction> check;  ///< either this or the equations
    std::vector<Equation> equations;
    Call call;
    bool loaded = false;
    bool outputs_have_gaps = false;      ///< the reference is known to leave elements unwritten
    std::string driver_library;          ///< the device's, if it has one
    bool tries_reference_alone = false;  ///< to learn whether it can take these inputs; nothing else runs
};

struct TransferJob {
    TransferPath path;
    size_t bytes = 0;
};

/// A probe that is a copy.
struct ProbeJob {
    ProbeKind kind = ProbeKind::async_copies;
    std::string variant;
    size_t size = 0;
    int numa_node = 0;
};

/// Writes patterns to a device's free memory and reads them back. Nothing is timed.
struct MemoryJob {
    int64_t most_bytes = 0;
    double seconds = 0;  ///< it covers less memory if it would take longer
};

/// A Python function, which only a worker that its program's interpreter has started can run.
struct PythonJob {
    Program program;
    std::vector<std::string> size_names;
    Sizes sizes;
    bool with_reference = true;
};

using Job = std::variant<KernelJob, TransferJob, ProbeJob, MemoryJob, PythonJob>;

struct Sampling {
    std::vector<Cache> caches{Cache::warm};  ///< with none, the cell is only checked
    double seconds = 0.01;                   ///< the most to spend on one clock in one cache state
    double precision = 0.01;                 ///< stop once the median's interval is this close to it
    int checks = 1;  ///< checked executions after the samples: this many, or what `checking_s` allows
    double checking_s = 0;
    bool watches_host = false;     ///< the control loops are timed beside the samples
    bool on_device_clock = true;   ///< as well as on the host's
    double give_up_us = INFINITY;  ///< work that is slower than this gets one sample, and no second check
    bool measures_power = false;
    bool tries_fresh_data = true;  ///< to learn whether the processor memorises an input that is repeated
    int slow_start = 0;            ///< so many executions at the start are expected to be far too slow
    double one_suffices_s = long_execution_s;  ///< an execution that takes this long needs only one sample
    bool is_first_the_sample = false;  ///< for slow work: the checked execution is timed, and none follows
    bool counts_cycles = false;        ///< for the clock at which the fastest sample ran
    bool must_repeat = false;  ///< on a device that digests them, every execution's outputs are the same bits
};

/// Asks for one cell. It is complete in itself, so a new worker can take over from a dead one.
struct CellRequest {
    int ordinal = 0;
    int64_t memory_bytes = 0;
    uint64_t seed = 0;
    Sampling sampling;
    Job job;
    bool outlives_wrong_result = false;  ///< the worker is not replaced after one
    bool may_verify_on_device =
        true;  ///< the device may run kernels of perfcal's own to fill and check its memory
};

/// Asks for a kernel to be compiled into a cache, for another worker to run.
struct CompileRequest {
    int ordinal = 0;
    Properties hardware;  ///< the device's, so that a compiler that needs no more can leave the driver alone
    Program program;
};

struct Compiled {};

struct ListRequest {};

/// Asks whether others are using a device. It needs no context, and so adds no use of its own.
struct UseRequest {
    std::string resource;
};

struct Use {
    bool by_others = false;
};

struct SensorRequest {
    std::string resource;
};

using WorkerRequest = std::variant<ListRequest, UseRequest, SensorRequest, CompileRequest, CellRequest>;

/// What a kernel has loaded. It is told before the kernel runs, so that a crash has it too.
struct Loaded {
    Fingerprints libraries;
    std::string run_path;  ///< the folders in which they look for each other, between colons
};

struct Measured {
    Measurement measurement;
    Costs costs;
    Properties details;  ///< registers, shared memory, the route of a copy
    bool outputs_have_gaps = false;
    std::string no_power;  ///< why none was measured, if it was asked for
    ActivityTimes activity_times{};
    bool needs_sensitivity = false;  ///< the saved outputs lack it, so nothing has been measured
    bool has_fresh_data = false;     ///< each timed execution had inputs of its own
    int slow_start = 0;              ///< samples at the start that took over twice as long as the last
    int64_t tested_bytes = 0;        ///< by a `MemoryJob`
    int64_t free_bytes = 0;          ///< before it, if the device tells
};

/// Why a size is skipped when an allocation of the worker's own throws. The worker is then replaced, since
/// the exception may have passed through a driver.
inline constexpr const char* worker_out_of_memory = "the host has too little memory for the worker";

using CellResult = std::variant<Measured, Skipped, Failure>;

/// A `Phase` restarts the deadline; anything but that and `Loaded` ends the request. A worker goes back to
/// `start` while it builds the kernels that fill and check a device's memory.
using Reply = std::variant<Phase, Inventory, Use, Sensors, Compiled, CellResult, Loaded>;

std::string encode(const WorkerRequest& request);
std::string encode(const Reply& reply);

/// These throw `Error` on malformed bytes.
WorkerRequest decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);

}  // namespace perfcal
