#include "tests/support/simulator.h"

#include "host/installation.h"

namespace perfcal::test {
namespace {

constexpr double polling_step_s = 0.05;
constexpr size_t samples_until_precise = 9;

Work work_of(const Job& job) {
    if (const auto* copy = std::get_if<TransferJob>(&job))
        return {.name = std::string(name_of(copy->path.kind)), .bytes = static_cast<double>(copy->bytes)};
    if (const auto* probe = std::get_if<ProbeJob>(&job))
        return {.name = std::string(name_of(probe->kind)),
                .bytes = std::min(static_cast<double>(probe->size), 1e7)};
    if (std::holds_alternative<MemoryJob>(job)) return {.name = "memory_test"};
    const auto& kernel = std::get<KernelJob>(job);
    Work work{kernel.program.entries.at(0)};
    for (const auto& option : kernel.program.options) {
        if (const size_t equals = option.find('='); option.starts_with("-D") && equals != std::string::npos)
            work.configuration[option.substr(2, equals - 2)] = option.substr(equals + 1);
    }
    for (const auto& argument : kernel.call.arguments) {
        work.bytes += static_cast<double>(argument.bytes());
        if (!argument.is_buffer()) work.scalars[argument.name] = argument.value;
    }
    return work;
}

bool is_dense(const Work& work) {
    return std::ranges::any_of(std::array{"gemm", "potrf", "trsm", "syrk"},
                               [&](const char* name) { return work.name.find(name) != std::string::npos; });
}

SimulatedDevice simulated_gpu(const std::string& id, double gflop_per_s) {
    SimulatedDevice gpu(id, tiled_roofline(gflop_per_s, 4000));
    gpu.reference_cost = roofline(100, 10);
    gpu.launch_us = 8;
    gpu.sample_noise = 0.01;
    gpu.process_noise = 0.003;
    gpu.start_s = 0.4;
    gpu.request_s = 1.2e-3;  // the waits of a cell with no data, as an H200 has them
    gpu.handling_bytes_per_s = 8e9;
    gpu.own_handling_bytes_per_s = 400e9;
    return gpu;
}

/// The built-ins' CUDA variants need their library, which a build without the toolkit lacks.
bool has_cuda() {
    return std::filesystem::exists(private_folder() / "kernels/linear_algebra/cublas.so");
}

Verification verification_of(const Job& job) {
    const auto* kernel = std::get_if<KernelJob>(&job);
    if (kernel == nullptr || kernel->reference) return Verification::full;
    return kernel->check || !kernel->equations.empty() ? Verification::residual : Verification::guards;
}

/// A phase's limit, and how long it may go on once the budget has ended.
std::pair<double, double> limits_of(Phase phase, const Deadlines& deadlines) {
    if (phase == Phase::execute) return {deadlines.execution, deadlines.execution_grace};
    const std::map<Phase, double> limits{{Phase::start, deadlines.start},
                                         {Phase::compile, deadlines.compile},
                                         {Phase::reference, deadlines.reference}};
    return {limits.contains(phase) ? limits.at(phase) : deadlines.handling, deadlines.grace};
}

}  // namespace

double fma_loop_flops(const Work& work) {
    return 2 * 96 * 4096 * work.scalars.at("len");
}

CostModel roofline(double gflop_per_s, double gb_per_s) {
    return [=](const Work& work) {
        if (work.name == "fma_loop") return fma_loop_flops(work) / gflop_per_s / 1e3;
        const double side = std::sqrt(work.bytes / 24);  // of three square matrices
        return std::max(is_dense(work) ? 2 * side * side * side / gflop_per_s : 0, work.bytes / gb_per_s) /
               1e3;
    };
}

CostModel tiled_roofline(double gflop_per_s, double gb_per_s) {
    return [=](const Work& work) {
        if (!is_dense(work)) return 2 + work.bytes / gb_per_s / 1e3;
        const double n = work.scalars.at("n");
        const auto size = [&](const char* name) {
            return work.scalars.contains(name) ? work.scalars.at(name) : n;
        };
        double least_us = INFINITY;
        for (const double tile : {32, 64, 128}) {
            const double waves = std::ceil(std::ceil(size("m") / tile) * std::ceil(n / tile) / 132);
            least_us = std::min(least_us,
                                waves * 132 * 2 * tile * (tile + 24) * (size("k") + 64) / gflop_per_s / 1e3);
        }
        return 2 + least_us * (std::fmod(size("m"), 2) != 0 ? 1.2 : 1);
    };
}

CostModel recorded_costs(const CodeletInfo& codelet, const std::vector<StoredTime>& times) {
    std::map<double, double> by_bytes;
    for (const auto& time : times) by_bytes[codelet.memory_at(time.sizes)] = time.summary.median_us;
    return [by_bytes](const Work& work) {
        const auto above = by_bytes.lower_bound(work.bytes);
        if (above == by_bytes.begin()) return above->second;
        const auto& [bytes, time_us] = *std::prev(above);
        if (above == by_bytes.end()) return time_us * work.bytes / bytes;
        return time_us * std::pow(above->second / time_us,
                                  std::log(work.bytes / bytes) / std::log(above->first / bytes));
    };
}

SimulatedDevice::SimulatedDevice(const std::string& id, CostModel own_cost, bool is_on_host)
    : cost(std::move(own_cost)) {
    const std::string backend(backend_of_id(id));
    const std::string resource =
        is_on_host || backend == host_backend ? std::string(host_resource) : "pci:" + id;
    info.identity = {id, backend, "simulated " + id, "driver 1", resource, {{"model", id}}};
    info.ordinal = backend == host_backend ? static_cast<int>(id != host_backend) : id.back() - '0';
    info.memory_bytes = int64_t{32} << 30;
    info.is_one_core = id == host_backend;
}

std::vector<SimulatedDevice> five_devices() {
    std::vector all{SimulatedDevice("cpu", roofline(70, 12)), SimulatedDevice("cpu-all", roofline(900, 90)),
                    simulated_gpu(has_cuda() ? "cuda0" : "opencl2", 55'000), simulated_gpu("opencl0", 30'000),
                    SimulatedDevice("opencl1", roofline(10, 40), true)};
    all[3].info.identity.resource = all[2].info.identity.resource;
    for (auto& device : all) {
        if (!runs_on_host(device.info.identity)) continue;
        device.launch_us = device.info.is_one_core ? 0.1 : 8;
        device.sample_noise = 0.05;
        device.process_noise = 0.03;
        device.start_s = 0.05;
        device.reference_cost = roofline(100, 10);
    }
    return all;
}

std::vector<SimulatedDevice> identical_gpus(int count) {
    std::vector<SimulatedDevice> all;
    for (int i = 0; i < count; ++i) {
        DeviceIdentity& identity =
            all.emplace_back(simulated_gpu(fmt::format("{}{}", has_cuda() ? "cuda" : "opencl", i), 55'000))
                .info.identity;
        identity.name = "simulated card";
        identity.hardware = {{"model", identity.name}, {"uuid", identity.id}};
    }
    return all;
}

/// Works out a request's whole course when it is first polled, and gives the answer once the clock is there.
class Simulator::SimulatedWorker : public Worker {
public:
    SimulatedWorker(Simulator& machine, std::string_view backend) : machine_(machine), backend_(backend) {}

    void send(WorkerRequest request) override {
        request_ = std::move(request);
        end_s_ = machine_.now_s_;
        answer_.reset();
        checks = 0;
        state = State::busy;
        is_starting_ = process_ == 0;
        if (!is_starting_) return;
        process_ = ++machine_.processes;
        ++process_count;
    }

    std::optional<Answer> poll(const Deadlines& deadlines, bool may_wait) override {
        if (!answer_)
            answer_ = std::visit([&](const auto& request) { return serve(request, deadlines); }, request_);
        if (may_wait) machine_.now_s_ = std::clamp(end_s_, machine_.now_s_, machine_.now_s_ + polling_step_s);
        if (machine_.now_s_ < end_s_) return std::nullopt;
        state = State::idle;
        if (std::holds_alternative<Failure>(*answer_) || std::holds_alternative<CutOff>(*answer_)) stop();
        return answer_;
    }

    void stop() override {
        state = State::stopped;
        process_ = 0;
        factors_.clear();
    }

    double cpu_seconds() const override { return 0; }

private:
    const SimulatedDevice& device_at(int ordinal) const {
        return *std::ranges::find_if(machine_.devices, [&](const SimulatedDevice& each) {
            return each.info.identity.backend == backend_ && each.info.ordinal == ordinal;
        });
    }

    double noise(double deviation) {
        return std::exp(deviation * std::normal_distribution<>()(machine_.random_));
    }

    /// Gives the answer if the phase ends the request.
    std::optional<Answer> spend(Phase phase, double seconds, const std::optional<Failure>& fault,
                                const Deadlines& deadlines) {
        const bool is_struck = fault && fault->phase == phase;
        const auto [limit_s, grace_s] = limits_of(phase, deadlines);
        const double needed_s = is_struck && fault->outcome == Outcome::timeout ? INFINITY : seconds;
        const double until_cut_off_s = std::max(deadlines.cut_off_at - end_s_, grace_s);
        end_s_ += std::min({needed_s, limit_s, until_cut_off_s});
        if (until_cut_off_s < std::min(needed_s, limit_s)) return CutOff{phase, until_cut_off_s};
        if (needed_s > limit_s) return Failure{Outcome::timeout, phase, "not finished"};
        return is_struck ? std::optional<Answer>(*fault) : std::nullopt;
    }

    double compile_s(const SimulatedDevice& device, const Program& kernel) {
        return !kernel.has_host_code() && machine_.compiled_for_devices_.insert(kernel).second
                   ? device.compile_s
                   : 0;
    }

    static Answer serve(const ListRequest& /*request*/, const Deadlines& /*deadlines*/) {
        return Inventory{};
    }

    const SimulatedDevice& device_on(const std::string& resource) const {
        return *std::ranges::find(machine_.devices, resource,
                                  [](const SimulatedDevice& each) { return each.info.identity.resource; });
    }

    Answer serve(const UseRequest& request, const Deadlines& /*deadlines*/) {
        end_s_ += is_starting_ ? device_on(request.resource).start_s : 0;
        return Use{device_on(request.resource).is_used_by_others};
    }

    Answer serve(const SensorRequest& request, const Deadlines& /*deadlines*/) const {
        return device_on(request.resource).sensors(end_s_);
    }

    Answer serve(const CompileRequest& request, const Deadlines& deadlines) {
        const SimulatedDevice& device = device_at(request.ordinal);
        end_s_ += is_starting_ ? device.start_s : 0;
        const auto fault = device.fault ? device.fault(work_of(KernelJob{request.program})) : std::nullopt;
        return spend(Phase::compile, compile_s(device, request.program), fault, deadlines)
            .value_or(Compiled{});
    }

    Answer serve(const CellRequest& request, const Deadlines& deadlines) {
        // A reference is tried on the host, which need not be among the devices.
        const auto* kernel = std::get_if<KernelJob>(&request.job);
        const SimulatedDevice& device = kernel != nullptr && kernel->tries_reference_alone
                                            ? machine_.devices.front()
                                            : device_at(request.ordinal);
        if (device.refuses_cells) return Skipped{.reason = "another program has it", .is_busy = true};
        const double start_s = end_s_;
        Answer answer = run_cell(device, request, deadlines);
        machine_.busy_s[device.info.identity.id] += end_s_ - start_s;
        return answer;
    }

    Answer run_cell(const SimulatedDevice& device, const CellRequest& request, const Deadlines& deadlines) {
        Work work = work_of(request.job);
        std::tie(work.process, work.now_s) = std::pair(process_, end_s_);
        const auto* kernel = std::get_if<KernelJob>(&request.job);
        const Verification verification = verification_of(request.job);
        auto fault = device.fault ? device.fault(work) : std::nullopt;
        if (fault && fault->outcome == Outcome::wrong_result && verification == Verification::guards)
            fault.reset();
        if (const auto* memory = std::get_if<MemoryJob>(&request.job))
            return spend(Phase::verify, 1, fault, deadlines)
                .value_or(Measured{.tested_bytes = memory->most_bytes});

        const double factor =
            factors_.try_emplace({work.name, work.configuration}, noise(device.process_noise)).first->second;
        const double device_us = factor * device.cost(work);
        const bool needs_host = kernel == nullptr || kernel->reference || kernel->check || kernel->init;
        const Costs costs{1e-6 * (device_us + device.launch_us),
                          kernel != nullptr && kernel->reference ? 1e-6 * device.reference_cost(work) : 0,
                          device.request_s + work.bytes / (needs_host ? device.handling_bytes_per_s
                                                                      : device.own_handling_bytes_per_s),
                          kernel != nullptr ? compile_s(device, kernel->program) + 1e-4 : 0};
        if (kernel != nullptr && kernel->tries_reference_alone)
            return spend(Phase::reference, costs.reference, {}, deadlines).value_or(Measured{});
        loaded = Loaded{};
        for (const auto& [phase, seconds] : {std::pair{Phase::start, is_starting_ ? device.start_s : 0},
                                             {Phase::compile, costs.first_use},
                                             {Phase::prepare, costs.handling},
                                             {Phase::reference, costs.reference},
                                             {Phase::execute, costs.execution},
                                             {Phase::verify, 0.0}}) {
            checks += phase == Phase::verify ? 1 : 0;
            if (auto answer = spend(phase, seconds, fault, deadlines)) return std::move(*answer);
        }
        if (request.sampling.is_first_the_sample)
            return Measured{{verification, 0,
                             std::vector(request.sampling.caches.size(),
                                         Timing{.samples_us = {1e6 * costs.execution}, .tags = {0}})},
                            costs};
        end_s_ += costs.execution + std::min(request.sampling.checking_s,
                                             request.sampling.checks * (costs.execution + costs.handling));
        const double counted_mhz = request.sampling.counts_cycles
                                       ? device.sensors(work.now_s).clock_mhz * device.clock_share(work)
                                       : 0;
        return Measured{
            {verification, 0, sample(device, request.sampling, device_us), {static_cast<float>(counted_mhz)}},
            costs};
    }

    std::vector<Timing> sample(const SimulatedDevice& device, const Sampling& sampling, double device_us) {
        const double execution_s = 1e-6 * (device_us + device.launch_us);
        const auto count = static_cast<size_t>(
            std::clamp<double>(sampling.seconds / execution_s,
                               static_cast<double>(fewest_samples(execution_s, sampling.one_suffices_s)),
                               samples_until_precise));
        std::vector<Timing> timings;
        for (const Cache cache : sampling.caches) {
            for (const Clock clock : {Clock::host, Clock::device}) {
                if (clock == Clock::device && (backend_ == host_backend || !sampling.on_device_clock))
                    continue;
                Timing& timing = timings.emplace_back(
                    Timing{clock, cache, Method::wall, 1, {}, std::vector<uint8_t>(count)});
                const double time_us = device_us + (clock == Clock::host ? device.launch_us : 0);
                while (timing.samples_us.size() < count)
                    timing.samples_us.push_back(time_us * noise(device.sample_noise));
                // Short executions are timed in batches.
                end_s_ += static_cast<double>(count) * std::max(execution_s, 1e-4);
            }
        }
        return timings;
    }

    Simulator& machine_;
    std::string backend_;
    WorkerRequest request_;
    std::optional<Answer> answer_;
    double end_s_ = 0;  ///< of the request, as far as it has been worked out
    int process_ = 0;   ///< 0 if none is running
    bool is_starting_ = false;
    std::map<std::pair<std::string, Configuration>, double> factors_;
};

Inventory Simulator::find_devices(const std::set<std::string>& only, bool /*keeps_workers*/,
                                  const Tick& /*tick*/) {
    Inventory inventory{{1, cores, cores, {0}}};
    for (const auto& device : devices) {
        const std::string& backend = device.info.identity.backend;
        if (only.empty() || only.contains(backend) || backend == host_backend)
            inventory.devices.push_back(device.info);
    }
    return inventory;
}

std::unique_ptr<Worker> Simulator::worker(std::string_view backend) {
    return std::make_unique<SimulatedWorker>(*this, backend);
}

void Simulator::compile(const std::vector<Program>& programs, size_t jobs, double /*timeout_s*/,
                        const Tick& /*tick*/) {
    size_t count = 0;
    for (const auto& program : programs)
        count += builds_.try_emplace(program, HostBuild{program}).second && !program.is_prebuilt() ? 1 : 0;
    now_s_ += host_compile_s * std::ceil(static_cast<double>(count) / static_cast<double>(jobs));
}

std::string digest_of(const engine::RunResult& run) {
    std::string text;
    for (const auto& series : run.series) {
        text += series.results.failure ? describe_failure(series.results) : series_label(series.record());
        for (const auto& time : series.results.times)
            text +=
                fmt::format(" {} {}", series.record().codelet.describe(time.sizes), time.summary.median_us);
    }
    return hash_text(text);
}

}  // namespace perfcal::test
