#pragma once

#include "bench/worker/call_data.h"
#include "bench/worker/real_output.h"

namespace perfcal {

/// The values that a call's outputs should have, and how close they must come.
class ExpectedOutputs {
public:
    /// `execute` runs the variant once more, from the starting contents that are on the device.
    ExpectedOutputs(CallData& data, std::function<void()> execute)
        : data_(data), execute_(std::move(execute)), slacks_(data.arguments.size()) {}

    /// From the reference, the saved outputs and the manifest's own values.
    void prepare();

    /// Throws `Fault` if that output is wrong.
    void compare_output(size_t index, const std::optional<Digest>& digest, Measured& result);

    /// Writes the job's own outputs, which are in `expected`, for other jobs to be held against.
    void save();

private:
    void run_reference();
    HostContents::Match match(size_t index);
    std::unique_ptr<Comparison> compare(size_t index, double rtol, double atol,
                                        const std::vector<double>& slack = {}) const;
    RealOutput as_real(size_t index) const;
    double input_magnitude() const;

    /// That output, for the inputs as the host now has them.
    std::vector<std::byte> evaluate(size_t index);
    std::vector<double> measure_sensitivity(size_t index);

    /// Never the variant's own, or the less stable it were, the more it would be allowed. Empty if nothing
    /// else can tell.
    std::vector<double> sensitivity_of(size_t index);

    CallData& data_;
    std::function<void()> execute_;
    std::vector<std::vector<double>> slacks_;  ///< of each output's components, once they have been needed
};

/// Whether nothing has been written to any of it.
bool is_unwritten(const Argument& argument, const std::byte* data);

}  // namespace perfcal
