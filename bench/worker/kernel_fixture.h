#pragma once

#include "bench/worker/expected_outputs.h"
#include "bench/worker/fixture.h"
#include "bench/worker/task.h"

namespace perfcal {

/// A codelet's variant with seeded inputs, and expected outputs or a cheap check to judge it by.
class KernelFixture final : public Fixture {
public:
    /// Makes the inputs, runs the reference and the setup, and adds what they cost to `costs`.
    KernelFixture(const MachineMap& machine, Workspace& workspace, Kernel& kernel, const KernelJob& job,
                  uint64_t seed, const Announce& announce, Costs& costs);

    void reset_outputs() override;
    void verify(Measured& result) override;
    void tear_down();

    bool must_repeat = false;  ///< as in `Sampling`

private:
    void prepare_expected(Costs& costs);
    void set_up();
    void restore_inputs();

    /// From the outputs as they are, outside the sampling loop.
    void execute();

    void judge_outputs(Measured& result);
    Verification verification() const;
    void keep_as_expected(size_t index, Measured& result);

    /// Returns whether the output differs from the one fetched before.
    bool fetch_output(size_t index);
    void fetch_all_outputs();

    /// Returns the residual as a share of its tolerance.
    double run_cheap_check();
    double call_check();
    double residual_of_equations();

    const KernelJob& job_;
    const Announce& announce_;
    CallData data_;
    Task task_;
    ExpectedOutputs expected_;
    std::vector<std::optional<Digest>> digests_;  ///< of outputs that are known to be right
    int executions_judged_ = 0;
    bool has_passed_check_ = false;
};

}  // namespace perfcal
