#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <list>

#include "bench/protocol/channel.h"
#include "bench/worker/copy_probe.h"
#include "bench/worker/crash_report.h"
#include "bench/worker/fault.h"
#include "bench/worker/fixture.h"
#include "bench/worker/inputs.h"
#include "bench/worker/kernel_fixture.h"
#include "bench/worker/libraries.h"
#include "bench/worker/memory_test.h"
#include "bench/worker/process_state.h"
#include "bench/worker/python_fixture.h"
#include "bench/worker/sensors.h"
#include "bench/worker/transfer_fixture.h"
#include "core/error.h"
#include "core/stopwatch.h"
#include "host/fingerprint.h"

namespace perfcal {
namespace {

/// Answers requests, and keeps devices, memory and compiled kernels from one to the next.
class Server {
public:
    Server(const Driver& driver, const Channel& channel) : driver_(driver), channel_(channel) {}

    Reply answer(const ListRequest& /*request*/) const {
        Inventory inventory{machine_.topology()};
        driver_.list(machine_, inventory);
        return inventory;
    }

    Reply answer(const UseRequest& request) const {
        return Use{driver_.is_in_use != nullptr && request.resource.starts_with(pci_resource) &&
                   driver_.is_in_use(request.resource.substr(pci_resource.size()))};
    }

    static Reply answer(const SensorRequest& request) { return read_sensors(request.resource); }

    Reply answer(const CompileRequest& request) {
        return guarded([&] {
            if (request.program.is_python()) {
                compile_in_python(request, announce_);
                return Compiled{};
            }
            announce_(Phase::compile);
            if (driver_.compile_ahead != nullptr)
                driver_.compile_ahead(request.ordinal, request.hardware, request.program);
            return Compiled{};
        });
    }

    Reply answer(const CellRequest& request) {
        return guarded([&] {
            take_activity_times();
            Measured result;
            std::visit([&](const auto& job) { run(request, job, result); }, request.job);
            for (auto& [ordinal, workspace] : workspaces_)
                result.costs.handling = std::max(result.costs.handling - workspace.take_one_off_s(), 1e-6);
            result.activity_times = take_activity_times();
            return CellResult{result};
        });
    }

    /// A core that has slept launches more slowly for a while, and an accelerator's next cell comes soon.
    void spin_for_next_request() {
        constexpr double longest_s = 3e-3;
        if (workspaces_.empty() || workspaces_.begin()->second.device().is_host()) return;
        pollfd requests{worker_channel_fd, POLLIN, 0};
        for (const Stopwatch waiting; waiting.seconds() < longest_s && poll(&requests, 1, 0) == 0;) continue;
    }

private:
    Reply guarded(const std::function<Reply()>& work) {
        try {
            phase_ = Phase::start;
            watch_addresses({}, {});
            return work();
        } catch (const Misfit& misfit) {
            return CellResult{Failure{misfit.outcome, phase_, misfit.what(), "", true}};
        } catch (const Fault& fault) {
            return CellResult{
                Failure{fault.outcome, phase_, fault.what(), fault.log, false, fault.is_harmless}};
        } catch (const TooLarge& excess) {
            return CellResult{Skipped{.reason = excess.what(), .largest_group = excess.largest_group}};
        } catch (const SkipSize& skip) {
            return CellResult{Skipped{skip.what()}};
        } catch (const DeviceBusy& busy) {
            return CellResult{Skipped{busy.what(), true}};
        } catch (const std::bad_alloc&) {
            return CellResult{Skipped{worker_out_of_memory}};
        }
    }

    struct Built {
        Program program;
        std::unique_ptr<Kernel> kernel;
        Loaded loaded;
    };

    void run(const CellRequest& request, const KernelJob& job, Measured& result) {
        if (job.tries_reference_alone) return try_reference(job, request.seed, announce_);
        Workspace& workspace = open(request.ordinal, request);
        std::optional<ProcessState> state;
        if (job.program.has_host_code()) state.emplace();
        announce_(Phase::compile);
        const Stopwatch building;
        const Built& built = build(workspace.device(), job);
        result.costs.first_use = building.seconds();
        channel_.send(encode(Reply{built.loaded}));
        KernelFixture fixture(machine_, workspace, *built.kernel, job, request.seed, announce_, result.costs);
        fixture.must_repeat = request.sampling.must_repeat;
        fixture.is_timed_singly = job.program.has_host_code();
        watch_addresses(job.call.arguments, fixture.device_buffers);
        try {
            measure(fixture, workspace.device(), request.sampling, announce_, result);
        } catch (const NeedsSensitivity&) {
            result.needs_sensitivity = true;
        }
        fixture.tear_down();
        result.details.merge(built.kernel->details());
    }

    void run(const CellRequest& request, const TransferJob& job, Measured& result) {
        Workspace& workspace = open(request.ordinal, request);
        Workspace* peer = job.path.kind == TransferKind::peer ? &open(job.path.peer, request) : nullptr;
        announce_(Phase::prepare);
        TransferFixture fixture(machine_, workspace, peer, job, request.seed, result);
        measure(fixture, workspace.device(), request.sampling, announce_, result);
    }

    void run(const CellRequest& request, const ProbeJob& job, Measured& result) {
        Workspace& workspace = open(request.ordinal, request);
        announce_(Phase::prepare);
        const MachineMap::OnNode on_node(machine_, job.numa_node);
        CopyProbe fixture(workspace, job, request.seed);
        measure(fixture, workspace.device(), request.sampling, announce_, result);
    }

    void run(const CellRequest& request, const MemoryJob& job, Measured& result) {
        test_memory(open(request.ordinal, request), job, request.seed, announce_, result);
    }

    void run(const CellRequest& request, const PythonJob& job, Measured& result) {
        Device& device = open(request.ordinal, request).device();
        PythonFixture fixture(device, request, job, announce_, result.costs);
        channel_.send(encode(Reply{loaded_by_python()}));
        measure(fixture, device, request.sampling, announce_, result);
        channel_.send(encode(Reply{loaded_by_python()}));  // a call may import more
    }

    Workspace& open(int ordinal, const CellRequest& request) {
        const auto make_verifier = [this,
                                    may_verify_on_device = request.may_verify_on_device](Device& device) {
            const Phase before = phase_;
            announce_(Phase::start);
            auto verifier = may_verify_on_device ? DeviceVerifier::create(device) : nullptr;
            announce_(before);
            return verifier;
        };
        if (!workspaces_.contains(ordinal)) {
            const ActivityTimer timer(Activity::starting_workers);
            workspaces_.try_emplace(ordinal, machine_, driver_.open(machine_, ordinal), request.memory_bytes,
                                    make_verifier);
        }
        return workspaces_.at(ordinal);
    }

    const Built& build(Device& device, const KernelJob& job) {
        const auto found = std::ranges::find(built_, job.program, &Built::program);
        if (found != built_.end()) return *found;
        const ActivityTimer timer(Activity::loading_kernels);
        auto kernel = device.build(job.program, job.call);
        Loaded loaded;
        if (job.program.has_host_code()) add_dependencies(job.program.library, loaded);
        for (const auto& library : kernel->opened_libraries()) {
            loaded.libraries[library] = fingerprint(library);
            add_dependencies(library, loaded);
        }
        if (!job.driver_library.empty()) add_dependencies(job.driver_library, loaded);
        return built_.emplace_back(Built{job.program, std::move(kernel), std::move(loaded)});
    }

    void announce(Phase phase) {
        // Short executions share a message; the supervisor's deadline allows for that.
        if (phase == phase_ && since_announcement_.seconds() < 0.02) return;
        if (phase != phase_) reclaim_aborts();
        phase_ = phase;
        channel_.send(encode(Reply{phase}));
        since_announcement_ = {};
    }

    const Driver& driver_;
    const Channel& channel_;
    MachineMap machine_;
    std::map<int, Workspace> workspaces_;
    std::list<Built> built_;
    Phase phase_ = Phase::start;
    Stopwatch since_announcement_;
    Announce announce_ = [this](Phase phase) { announce(phase); };
};

}  // namespace

int serve(const Driver& driver) {
    struct stat channel_status {};
    if (fstat(worker_channel_fd, &channel_status) != 0 || !S_ISSOCK(channel_status.st_mode)) {
        fmt::print(stderr, "This is one of perfcal's workers; run perfcal itself.\n");
        return 2;
    }
    fcntl(worker_channel_fd, F_SETFD, FD_CLOEXEC);
    report_crashes();
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that a kernel's last words survive its crash
    // Idle OpenMP and OpenBLAS threads spin for tens of milliseconds by default, into the next cell's
    // samples. These are about a millisecond each.
    setenv("GOMP_SPINCOUNT", "30000", 0);
    setenv("OPENBLAS_THREAD_TIMEOUT", "21", 0);

    Channel channel{Descriptor(worker_channel_fd)};
    Server server(driver, channel);
    while (channel.read_more()) {
        while (const auto message = channel.next()) {
            channel.send(encode(std::visit([&](const auto& request) { return server.answer(request); },
                                           decode_request(*message))));
        }
        server.spin_for_next_request();
    }
    // Everything has been reported, and drivers have been known to crash in their teardown.
    std::_Exit(0);
}

}  // namespace perfcal
