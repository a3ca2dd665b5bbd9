#include "engine/compile_pool.h"

#include "core/units.h"

namespace perfcal::engine {
namespace {

// A compilation has hung after so many seconds, and so many times the slowest that has ended.
constexpr double least_compile_timeout_s = 5;
constexpr double greatest_compile_slowdown = 10;

constexpr int most_compilers = 14;
constexpr int64_t device_bytes_for_each = 2 * gib;  // a context may hold a quarter of this
constexpr size_t fewest_kernels = 3;                // fewer would not repay the start of a worker
constexpr double polling_s = 2e-3;

}  // namespace

CompilePool::CompilePool(Run& run, const DeviceInfo& device, int cores, Tick tick, bool is_for_a_search)
    : run_(run),
      device_(device),
      tick_(std::move(tick)),
      is_for_a_search_(is_for_a_search),
      width_(std::clamp<int64_t>(
          device.compiles_in_context ? device.memory_bytes / device_bytes_for_each : cores, 1,
          std::clamp(cores, 1, most_compilers))),
      timeout_s_(run.request.compile_timeout_s) {}

void CompilePool::start(const Program& kernel) {
    // Only the device's own worker can have the card, so that one compiles it.
    if (device_.is_exclusive && device_.compiles_in_context && !kernel.has_host_code()) done_[kernel];
    if (kernel.is_python() && !kernel.compiles_ahead) done_[kernel];
    if (!is_done(kernel) && std::ranges::count(queue_, kernel) == 0 &&
        std::ranges::count(slots_, std::optional(kernel), &Slot::kernel) == 0)
        queue_.push_back(kernel);
}

void CompilePool::note(const Program& kernel, const Failure* failure, double start_s) {
    done_[kernel] = failure != nullptr ? std::optional(*failure) : std::nullopt;
    if (!is_for_a_search_ || (failure != nullptr && failure->outcome == Outcome::timeout)) return;
    last_s_ = run_.executor.now_s() - start_s;
    slowest_s_ = std::max(slowest_s_, last_s_);
    timeout_s_ = std::min(run_.request.compile_timeout_s,
                          std::ceil(least_compile_timeout_s + greatest_compile_slowdown * slowest_s_));
}

void CompilePool::compile_on_host() {
    const double start_s = run_.executor.now_s();
    run_.executor.compile(queue_, run_.topology().threads, timeout_s_, tick_);
    for (const auto& kernel : std::exchange(queue_, {}))
        note(kernel, std::get_if<Failure>(&run_.executor.build_of(kernel).result), start_s);
}

void CompilePool::advance(Slot& slot) {
    if (slot.kernel) {
        const auto answer = slot.worker->poll({.compile = timeout_s_}, false);
        if (!answer) return;
        // Any other failure is found again, and judged, when the kernel is run.
        const auto* failure = std::get_if<Failure>(&*answer);
        const bool is_certain = failure != nullptr && failure->phase == Phase::compile &&
                                failure->outcome != Outcome::launch_error;
        note(*std::exchange(slot.kernel, {}), is_certain ? failure : nullptr, slot.start_s);
        slot.is_retired =
            !is_for_a_search_ && failure != nullptr && failure->outcome != Outcome::compile_error;
    }
    if (queue_.empty() || slot.is_retired) return;
    slot.worker->send(CompileRequest{device_.ordinal, device_.identity.hardware, queue_.front()});
    slot.kernel = std::move(queue_.front());
    slot.start_s = run_.executor.now_s();
    queue_.erase(queue_.begin());
}

void CompilePool::wait(const std::function<bool()>& is_enough) {
    const ActivityTimer timer(Activity::compiling);
    if (std::ranges::any_of(queue_, &Program::has_host_code)) return compile_on_host();
    for (;;) {
        for (auto& slot : slots_) advance(slot);
        while (!queue_.empty() && slots_.size() < width_)
            advance(slots_.emplace_back(Slot{run_.executor.worker(device_.identity.backend)}));
        if (is_enough() ||
            std::ranges::none_of(slots_, [](const Slot& slot) { return slot.kernel.has_value(); }))
            return;
        tick_();
        run_.executor.sleep(polling_s);
    }
}

void CompilePool::stop() {
    cancel();
    slots_.clear();
}

void compile_ahead(Run& run, const std::vector<Series*>& all, const Budget& budget) {
    const int cores = run.topology().cores;
    std::map<const DeviceInfo*, std::vector<Program>> of_device;
    for (const auto* series : all) {
        const Variant* variant = series->variant;
        if (variant == nullptr || variant->program.has_host_code() || !variant->definitions.empty()) continue;
        for (const auto& configuration : series->record().tuning.configurations())
            of_device[series->device].push_back(configured_program(*series->codelet, *variant, configuration,
                                                                   series->record().codelet.largest_sizes()));
    }
    for (const auto& [device, kernels] : of_device) {
        if (cores == 1 || kernels.size() < fewest_kernels || budget.is_spent()) continue;
        CompilePool pool(run, *device, cores, run.tick, false);
        for (const auto& kernel : kernels) pool.start(kernel);
        pool.wait([&] { return budget.is_spent(); });
    }
}

}  // namespace perfcal::engine
