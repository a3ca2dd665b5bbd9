#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "bench/worker/energy.h"
#include "core/call.h"
#include "core/device_info.h"
#include "core/measurement.h"

namespace perfcal {

class MachineMap;

/// One allocation.
class Memory {
public:
    virtual ~Memory() = default;

    /// Its address, if the host can read and write it directly.
    virtual std::byte* on_host() { return nullptr; }
};

struct Region {
    Memory* memory = nullptr;
    size_t offset = 0;
    size_t bytes = 0;

    Region part(size_t start, size_t length) const { return {memory, offset + start, length}; }
    std::byte* on_host() const {
        return memory != nullptr && memory->on_host() != nullptr ? memory->on_host() + offset : nullptr;
    }
};

/// Rows of `width` bytes, which start a pitch apart.
struct Rectangle {
    size_t width = 0;
    size_t rows = 0;
    size_t to_pitch = 0;
    size_t from_pitch = 0;
};

inline constexpr int queue_count = 4;

/// Tells the supervisor which phase has begun, which restarts its deadline.
using Announce = std::function<void(Phase)>;

/// Work that is ready to be queued again and again.
struct Launch {
    std::function<void()> run;

    /// Optional: the same call to an empty function. Its cost is perfcal's, and is taken off the times.
    std::function<void()> empty_run;

    /// Optional, for a driver that compiles at a launch and tells when it is done: does as `run`, and
    /// announces the compilation and then the execution.
    std::function<void(const Announce&)> watched_run;

    /// It waits for the device, or queues so much that the driver does, so it cannot be held behind a gate.
    bool waits = false;
};

/// A program's hold on a call's buffers.
struct Binding {
    /// Throws `Fault` if the entry's parameters do not fit.
    std::function<Launch(const EntryCall&)> launch_of;

    /// Optional: queue the copies of buffers into the textures and symbols of the launches so far, and back.
    std::function<void()> copy_in;
    std::function<void()> copy_out;
};

class Kernel {
public:
    virtual ~Kernel() = default;

    /// `buffers` has a region for each of the call's arguments, which is empty unless that is a buffer. The
    /// call must outlive the binding.
    virtual Binding bind(const Call& call, std::span<const Region> buffers) = 0;

    /// What the compiler made of it, such as registers per thread.
    virtual Properties details() const { return {}; }

    /// The files that its library has had opened by name, beside those that it is linked with.
    virtual std::vector<std::string> opened_libraries() const { return {}; }
};

/// All that a back end provides. Copies and launches are queued in order and done after `finish`.
/// Errors are thrown as `Fault`, a lack of memory as `SkipSize`, and another process's hold on the device as
/// `DeviceBusy`.
class Device {
public:
    virtual ~Device() = default;

    virtual std::unique_ptr<Memory> allocate(size_t bytes) = 0;
    virtual std::unique_ptr<Memory> allocate_pinned(size_t bytes) = 0;

    virtual void upload(Region to, const std::byte* from) = 0;
    virtual void download(std::byte* to, Region from) = 0;
    virtual void copy(Region to, Region from) = 0;

    /// Either region may be pinned memory on the host.
    virtual void copy_rectangle(Region to, Region from, const Rectangle& shape) {
        for (size_t row = 0; row < shape.rows; ++row) {
            copy(to.part(row * shape.to_pitch, shape.width), from.part(row * shape.from_pitch, shape.width));
        }
    }

    /// Copies go to this queue from now on, and may overlap those on others. Kernels and timing are on 0.
    virtual void use_queue(int /*index*/) {}

    /// A copy to another device of this back end that bypasses the host, if there is such a path.
    virtual std::optional<Launch> direct_copy(Device& /*peer*/, Region /*to*/, Region /*from*/) {
        return std::nullopt;
    }

    /// Compiles a program, or loads its library. `call` gives the parameters' types.
    virtual std::unique_ptr<Kernel> build(const Program& program, const Call& call) = 0;

    virtual void finish() = 0;

    /// While this is on, `finish` and `time` cover all that the process queues on the device, as a framework
    /// does on queues of its own.
    virtual void cover_all_queues(bool /*is_on*/) {}

    /// The ways to time work on the device's own clock, best first; none if the host's is the only clock.
    virtual std::vector<Method> timing_methods() const { return {}; }

    /// Microseconds that the device spends on what `enqueue` queues; nothing if the method cannot time it.
    virtual std::optional<double> time(Method /*method*/, const std::function<void()>& /*enqueue*/) {
        return std::nullopt;
    }

    /// Evicts the regions from the caches between the device and its memory.
    virtual void flush_cache(std::span<const Region> regions) = 0;

    /// The last step before a sample's clock starts.
    virtual void settle() {}

    /// Whether power or heat has been holding its clocks down.
    virtual bool is_throttled() { return false; }

    /// Whether work has to wait for another program's.
    virtual bool is_shared() { return false; }

    /// Whether it runs on the host's cores, and in its memory.
    virtual bool is_host() const = 0;

    virtual EnergyCounter energy_counter() = 0;

    /// 0 if it cannot tell.
    virtual double clock_mhz() { return 0; }

    /// While this is on, `time` also counts the device's cycles, from which `counted_mhz` gives the clock
    /// that the work last timed really ran at. A driver's own reading lags, and misses a dip of milliseconds.
    virtual void count_cycles(bool /*is_on*/) {}
    virtual double counted_mhz() const { return 0; }

    /// Of its memory; 0 if it cannot tell.
    virtual int64_t free_bytes() { return 0; }
};

/// A back end's entry points.
struct Driver {
    /// Fills in `devices` and `unavailable`.
    void (*list)(const MachineMap& machine, Inventory& inventory);
    std::unique_ptr<Device> (*open)(const MachineMap& machine, int ordinal);

    /// Optional: compiles a source, so that another process's `Device::build` of it is quick.
    void (*compile_ahead)(int ordinal, const Properties& hardware, const Program& program) = nullptr;

    /// Optional: whether any process is using the card at that PCI address.
    bool (*is_in_use)(const std::string& pci) = nullptr;
};

/// A worker's main loop.
int serve(const Driver& driver);

}  // namespace perfcal
