#pragma once

#include "bench/worker/comparison.h"
#include "bench/worker/fixture.h"
#include "bench/worker/guard_zones.h"

namespace perfcal {

/// A codelet's variant with seeded inputs, and the reference's outputs or a cheap check to judge it by.
///
/// Where no host function needs a buffer, a device with a verifier makes and checks it alone. At the first
/// sign of a fault there, the host makes all the data and judges.
class KernelFixture final : public Fixture {
public:
    /// Makes the inputs, runs the reference, and adds what both cost to `costs`.
    KernelFixture(const MachineMap& machine, Workspace& workspace, Kernel& kernel, const KernelJob& job,
                  uint64_t seed, const Announce& announce, Costs& costs);

    void reset_outputs() override;
    void verify(Measured& result) override;

private:
    void allocate();
    void make_inputs();
    void run_reference();
    void upload_inputs();
    void restore_in_place_buffers();
    void write_draw(uint64_t draw);

    /// Returns whether any buffer had been left on the device.
    bool bring_to_host();

    std::unique_ptr<Comparison> compare_exactly(size_t index, const std::byte* expected);
    void check_unchanged(size_t index);
    void compare_with_reference(size_t index, Measured& result);
    std::unique_ptr<Comparison> compare(size_t index, double rtol, double atol,
                                        const std::vector<double>& slack = {});
    std::unique_ptr<Comparison> compare_by_scale(size_t index);
    double input_magnitude() const;
    std::vector<double> sensitivity_of(size_t index, double input_error);
    bool fetch_output(size_t index);
    double run_cheap_check();
    double call_check();
    double residual_of_equations();

    /// On the device, where an input's starting contents go.
    Region start_of(size_t index) const;

    /// Host addresses for a host function: `inputs_` for arguments that `is_from_inputs`, else `outputs_`.
    std::vector<void*> host_addresses(bool (*is_from_inputs)(Access)) const;

    Workspace& workspace_;
    const KernelJob& job_;
    const std::vector<Argument>& arguments_;
    uint64_t seed_;

    // One region for each argument, empty where it does not apply.
    std::vector<Region> inputs_;   ///< on the host: starting contents
    std::vector<Region> outputs_;  ///< on the host: the reference's results, or else the variant's
    std::vector<Region> initial_;  ///< on the device: starting contents of read-write buffers
    std::vector<bool> is_left_on_device_;
    std::optional<GuardZones> guard_zones_;
    std::vector<std::optional<Digest>> digests_;  ///< of each buffer's contents that are known to be right
    std::vector<std::vector<double>> slacks_;     ///< of each output's elements, once they have been needed
    std::vector<std::vector<std::byte>> drawn_;   ///< the last draw of inputs
    uint64_t draw_ = 0;                           ///< its number; 0 stands for `inputs_`
    bool has_passed_check_ = false;
};

}  // namespace perfcal
