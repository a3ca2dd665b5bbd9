#pragma once

#include "engine/executor.h"

namespace perfcal::engine {

/// Whether it is an input that the manifest leaves free to hold any value of an integer type.
bool is_free_integer(const Argument& argument);

/// Finds how much of their types a codelet's integer inputs can take. The reference decides, in a worker of
/// its own: it cannot take values on which it crashes, hangs, leaves a buffer or gives no finite result.
class WideIntegers {
public:
    explicit WideIntegers(Executor& executor) : worker_(executor.worker(host_backend)) {}

    /// The job with each free integer as wide as may be; nothing if none can be. `strict_reference` is the
    /// reference built to crash on an overflow too, and `usual_s` what its usual values take.
    std::optional<KernelJob> widen(KernelJob job, const HostFunction& strict_reference, uint32_t seed,
                                   double usual_s, Tick tick);

    /// "keys from 0 to 2^31 - 1"
    static std::string describe(const KernelJob& job);

private:
    struct Widths {
        std::optional<HostFunction> build;  ///< the strictest build that takes the usual values
        std::vector<IntegerWidth> widths;   ///< of each argument, as last found
    };

    bool takes(KernelJob job, const HostFunction& reference, uint32_t seed, double usual_s);

    void search_widths(KernelJob& job, const HostFunction& reference, uint32_t seed, double usual_s);

    Tick tick_;
    std::unique_ptr<Worker> worker_;
    std::map<std::string, Widths> of_reference_;
};

}  // namespace perfcal::engine
