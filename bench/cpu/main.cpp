// The CPU back end: `cpu` is one pinned core, and `cpu-all` every core on one threaded call.

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "bench/cpu/thread_pools.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "bench/worker/host_memory.h"
#include "bench/worker/machine_map.h"
#include "core/records.h"
#include "core/text.h"
#include "host/hardware.h"
#include "host/machine.h"

namespace perfcal {
namespace {

constexpr int one_core = 0;
constexpr int all_cores = 1;

// Read at start-up, before it is overwritten.
const bool may_bind_threads = lower_case(trim(environment("OMP_PROC_BIND"))) != "false";

void do_nothing() {}

class CpuKernel final : public Kernel {
public:
    CpuKernel(Program program, const MachineMap& machine, int threads)
        : machine_(machine),
          program_(std::move(program)),
          library_(load_library(program_.library)),
          threads_(threads) {
        for (const auto& entry : program_.entries) load_entry(program_, entry);
    }

    Binding bind(const Call& call, std::span<const Region> buffers) override {
        // Another kernel in this process may have changed these.
        size_thread_pools(library_, threads_);
        if (threads_ > 1 && may_bind_threads) spread_thread_pools(library_, machine_);
        std::vector<void*> addresses;
        for (const auto& buffer : buffers) addresses.push_back(buffer.on_host());
        return {[this, &call, addresses](const EntryCall& launch) {
            const auto caller = [&](const HostEntry& function) {
                return [bound = std::make_shared<HostCall>(function, launch, call, addresses,
                                                           HostCall::Extra{})] { (*bound)(); };
            };
            const HostEntry& function = load_entry(program_, launch.entry);
            return Launch{caller(function),
                          caller({reinterpret_cast<void*>(&do_nothing), function.prototype})};
        }};
    }

    Properties details() const override {
        const auto chosen = reinterpret_cast<const char* (*)()>(dlsym(library_, "openblas_get_corename"));
        return chosen != nullptr ? Properties{{blas_code, chosen()}} : Properties{};
    }

private:
    const MachineMap& machine_;
    Program program_;
    void* library_;
    int threads_;
};

class CpuDevice final : public Device {
public:
    CpuDevice(const MachineMap& machine, int ordinal)
        : machine_(machine),
          is_one_core_(ordinal == one_core),
          threads_(is_one_core_ ? 1 : machine.topology().cores) {
        // Threading libraries read these as they load, which is after this.
        const std::string threads = std::to_string(threads_);
        for (const char* name :
             {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"}) {
            setenv(name, threads.c_str(), 1);
        }
        setenv("OMP_PROC_BIND", "false", 1);  // see `spread_thread_pools`
        if (is_one_core_) machine.pin_this_thread(machine.measuring_core());
    }

    std::unique_ptr<Memory> allocate(size_t bytes) override {
        auto memory = std::make_unique<HostMemory>(bytes);
        // Otherwise pages would lie wherever the threads that fill them happen to run.
        if (is_one_core_) {
            machine_.bind_memory(memory->on_host(), bytes, machine_.measuring_core().numa_node);
        } else {
            machine_.interleave_memory(memory->on_host(), bytes);
        }
        return memory;
    }

    std::unique_ptr<Memory> allocate_pinned(size_t bytes) override { return allocate(bytes); }
    void upload(Region to, const std::byte* from) override { std::memcpy(to.on_host(), from, to.bytes); }
    void download(std::byte* to, Region from) override { std::memcpy(to, from.on_host(), from.bytes); }
    void copy(Region to, Region from) override { upload(to, from.on_host()); }
    void finish() override {}

    std::unique_ptr<Kernel> build(const Program& program, const Call& /*call*/) override {
        return std::make_unique<CpuKernel>(program, machine_, threads_);
    }

    void flush_cache(std::span<const Region> regions) override {
        for (const auto& region : regions) {
            if (!evict(region.on_host(), region.bytes))
                throw Fault(Outcome::unsupported,
                            "perfcal cannot flush this processor's caches; use --cache warm");
        }
    }

    void settle() override {
        if (!is_one_core_ && may_bind_threads) machine_.move_this_thread(machine_.measuring_core());
    }

    bool is_host() const override { return true; }
    EnergyCounter energy_counter() override { return host_energy_counter(); }

    bool is_throttled() override {
        // Only Intel's driver keeps this count.
        const std::string events =
            read_file(fmt::format("/sys/devices/system/cpu/cpu{}/thermal_throttle/core_throttle_count",
                                  machine_.measuring_core().first_thread));
        return std::exchange(throttle_events_, events) != events;
    }

private:
    const MachineMap& machine_;
    bool is_one_core_;
    int threads_;
    std::string throttle_events_;
};

void list_devices(const MachineMap& machine, Inventory& inventory) {
    for (const int ordinal : {one_core, all_cores}) {
        DeviceInfo& device = inventory.devices.emplace_back();
        device.ordinal = ordinal;
        device.is_one_core = ordinal == one_core;
        device.memory_bytes = available_memory();
        device.numa_node = machine.measuring_core().numa_node;
        device.rating = {.clock_mhz = base_clock_mhz(machine.measuring_core().first_thread),
                         .vector_bits = vector_bits(),
                         .shares_host_memory = true};
        // Only all of a machine's cores can fill its memory channels.
        if (!device.is_one_core && usable_threads() == sysconf(_SC_NPROCESSORS_ONLN))
            device.rating.memory_gb_per_s = memory_channels_gb_per_s();

        const int cores = device.is_one_core ? 1 : machine.topology().cores;
        DeviceIdentity& identity = device.identity;
        identity.id = device.is_one_core ? "cpu" : "cpu-all";
        identity.name = machine.cpu_model() + ", " + counted(cores, "core");
        identity.driver = os_kernel();
        identity.resource = host_resource;
        identity.hardware = {{"model", machine.cpu_model()}, {"cores", std::to_string(cores)}};
        if (device.is_one_core && !machine.core_kind().empty())
            identity.hardware["core_kind"] = machine.core_kind();
    }
}

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal) {
    return std::make_unique<CpuDevice>(machine, ordinal);
}

}  // namespace
}  // namespace perfcal

int main() {
    return perfcal::serve({perfcal::list_devices, perfcal::open_device});
}
