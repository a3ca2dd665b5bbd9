#pragma once

#include <random>

#include "engine/workflows.h"

namespace perfcal::test {

/// What a simulated device is asked to run.
struct Work {
    std::string name;  ///< the kernel's entry, or the kind of a copy, or "memory_test"
    Configuration configuration;
    std::map<std::string, double> scalars;
    double bytes = 0;
    int process = 0;  ///< counts the workers' processes on all devices
    double now_s = 0;
};

/// The microseconds of one execution, without its launch. Infinity is a hang.
using CostModel = std::function<double(const Work&)>;

/// Of the loop that finds the host's peak.
double fma_loop_flops(const Work& work);

/// Dense linear algebra goes at the first rate, and all else at the second.
CostModel roofline(double gflop_per_s, double gb_per_s);

/// The same, but that dense linear algebra runs in whole waves of tiles, and is slower at odd sizes, as on a
/// GPU.
CostModel tiled_roofline(double gflop_per_s, double gb_per_s);

/// Interpolates measured times by the bytes of their buffers, and goes on in proportion beyond them.
CostModel recorded_costs(const CodeletInfo& codelet, const std::vector<StoredTime>& times);

struct SimulatedDevice {
    /// The id decides the back end. `cpu` has one core, and `cpu-all` all of them.
    explicit SimulatedDevice(const std::string& id, CostModel own_cost = roofline(50, 10),
                             bool is_on_host = false);

    DeviceInfo info;
    CostModel cost;
    CostModel reference_cost = roofline(5, 5);
    double launch_us = 0;

    // Standard deviations, as shares of a time.
    double sample_noise = 0;
    double process_noise = 0;  ///< drawn for each kernel in each process

    // Overheads.
    double start_s = 0.01;    ///< of a process
    double compile_s = 0.05;  ///< of a kernel that the cache lacks
    double request_s = 3e-4;
    double handling_bytes_per_s = 4e9;
    double own_handling_bytes_per_s = 4e9;  ///< where no host function needs the data

    /// A wrong result shows only to the reference or the check, as a wrong value would.
    std::function<std::optional<Failure>(const Work&)> fault;
    bool is_used_by_others = false;
    bool refuses_cells = false;  ///< as a card in exclusive mode does while another program has it

    std::function<Sensors(double now_s)> sensors = [](double /*now_s*/) { return Sensors{}; };

    /// Of the sensors' clock, at which the work really runs.
    std::function<double(const Work&)> clock_share = [](const Work& /*work*/) { return 1; };
};

/// Two on the host's cores, a GPU through two back ends, and OpenCL on the host, as a usual node has them.
std::vector<SimulatedDevice> five_devices();

/// So many cards of one kind, through one back end.
std::vector<SimulatedDevice> identical_gpus(int count);

/// A machine that runs nothing. Its clock moves only by what its devices' work would take.
class Simulator : public engine::Executor {
public:
    explicit Simulator(std::vector<SimulatedDevice> own_devices, uint64_t seed = 1)
        : devices(std::move(own_devices)), random_(seed) {}

    double now_s() const override { return now_s_; }
    void sleep(double seconds) override { now_s_ += seconds; }
    Inventory find_devices(const std::set<std::string>& only, bool keeps_workers, const Tick& tick) override;
    std::unique_ptr<Worker> worker(std::string_view backend) override;
    void compile(const std::vector<Program>& programs, size_t jobs, double timeout_s,
                 const Tick& tick) override;
    const HostBuild& build_of(const Program& program) const override { return builds_.at(program); }
    engine::ProgramEnd run_program(const std::vector<std::string>& command, const Properties& /*variables*/,
                                   double /*limit_s*/, const Tick& /*tick*/) override {
        throw Error("a simulated machine cannot run {}", command.at(0));
    }
    int64_t available_memory() const override { return int64_t{64} << 30; }
    double others_cpu_seconds() const override { return host_load * cores * now_s_; }

    std::vector<SimulatedDevice> devices;
    int cores = 16;
    double host_load = 0;  ///< the share of them that others use
    double host_compile_s = 0.1;

    std::map<std::string, double> busy_s;  ///< what each device's cells have taken
    int processes = 0;

private:
    class SimulatedWorker;

    double now_s_ = 0;
    std::mt19937_64 random_;
    std::map<Program, HostBuild> builds_;
    std::set<Program> compiled_for_devices_;
};

/// Every time and failure of a run, to the last digit.
std::string digest_of(const engine::RunResult& run);

}  // namespace perfcal::test
