#include "engine/executor.h"

#include <thread>

#include "host/code_cache.h"
#include "host/installation.h"
#include "host/machine.h"

namespace perfcal::engine {
namespace {

class HostExecutor : public Executor {
public:
    double now_s() const override { return perfcal::now_s(); }
    void sleep(double seconds) override {
        std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    }

    Inventory find_devices(const std::set<std::string>& only, bool keeps_workers, const Tick& tick) override {
        if (!can_write_caches()) use_fresh_compiler_caches();  // or PoCL would offer no device
        return discover(private_folder(), only, tick, keeps_workers ? &spares_ : nullptr);
    }

    std::unique_ptr<Worker> worker(std::string_view backend) override {
        if (auto spare = spares_.extract(std::string(backend))) return std::move(spare.mapped());
        return std::make_unique<WorkerProcess>(worker_executable(private_folder(), backend));
    }

    void compile(const std::vector<Program>& programs, size_t jobs, double timeout_s,
                 const Tick& tick) override {
        (compiler_ ? *compiler_ : compiler_.emplace()).compile(programs, jobs, timeout_s, tick);
    }

    const HostBuild& build_of(const Program& program) const override {
        return compiler_.value().build_of(program);
    }

    ProgramEnd run_program(const std::vector<std::string>& command, const Properties& variables,
                           double limit_s, const Tick& tick) override {
        Child child(command, -1, variables);
        const bool has_ended = child.wait_for_end(limit_s, tick);
        const int status = child.kill();
        return {has_ended ? std::optional(status) : std::nullopt, child.take_output()};
    }

    int64_t available_memory() const override { return perfcal::available_memory(); }
    double others_cpu_seconds() const override { return perfcal::others_cpu_seconds(); }
    void use_fresh_compiler_caches() override { keep_compiler_caches_in(caches_.emplace().path()); }

    void finish() override {
        spares_.clear();
        trim_code_cache();
    }

private:
    std::optional<ScratchFolder> caches_;
    std::optional<HostCompiler> compiler_;  ///< made when needed, as it takes a folder
    SpareWorkers spares_;
};

}  // namespace

std::unique_ptr<Executor> make_host_executor() {
    return std::make_unique<HostExecutor>();
}

}  // namespace perfcal::engine
