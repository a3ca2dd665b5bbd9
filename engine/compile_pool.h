#pragma once

#include <list>

#include "engine/run.h"

namespace perfcal::engine {

/// Compiles kernels for one device, several at once, into caches in which its worker finds them.
class CompilePool {
public:
    /// For a search, the kernels are alike, so one that takes far longer than the others has hung, and every
    /// one gets an answer. Else a worker that fails is not replaced, and some kernels may be left.
    CompilePool(Run& run, const DeviceInfo& device, int cores, Tick tick, bool is_for_a_search);

    /// How many it compiles at once.
    size_t width() const { return width_; }

    /// Queues it, unless it is done or under way.
    void start(const Program& kernel);

    /// Until that is true, or nothing is left to do.
    void wait(const std::function<bool()>& is_enough);

    bool is_done(const Program& kernel) const { return done_.contains(kernel); }

    /// Nothing unless it is known not to compile.
    std::optional<Failure> failure_of(const Program& kernel) const {
        return is_done(kernel) ? done_.at(kernel) : std::nullopt;
    }

    double last_s() const { return last_s_; }

    double timeout_s() const { return timeout_s_; }

    /// Drops what is queued. What is under way goes on, since a new worker takes longer to start.
    void cancel() { queue_.clear(); }

    void stop();

private:
    struct Slot {
        std::unique_ptr<Worker> worker;
        std::optional<Program> kernel;
        double start_s = 0;
        bool is_retired = false;
    };

    void compile_on_host();
    void advance(Slot& slot);
    void note(const Program& kernel, const Failure* failure, double start_s);

    Run& run_;
    const DeviceInfo& device_;
    Tick tick_;
    bool is_for_a_search_;
    size_t width_;
    std::vector<Program> queue_;
    std::list<Slot> slots_;
    std::map<Program, std::optional<Failure>> done_;
    double timeout_s_;
    double last_s_ = 0;
    double slowest_s_ = 0;
};

/// Compiles the series' device kernels on every core. What fails, or is not done in time, is left to their
/// workers.
void compile_ahead(Run& run, const std::vector<Series*>& all, const Budget& budget);

}  // namespace perfcal::engine
