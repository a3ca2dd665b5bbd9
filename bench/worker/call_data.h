#pragma once

#include "bench/protocol/messages.h"
#include "bench/worker/comparison.h"
#include "bench/worker/guard_zones.h"

namespace perfcal {

/// The inputs and expected outputs that the host holds, and what is known of them. The next cell may use
/// both.
struct HostContents {
    /// An output's place among the arguments, its hash, and its `rtol`, `atol` and `follows_scale`.
    using Output = std::tuple<size_t, uint64_t, double, double, bool>;

    struct Match {
        double error = 0;  ///< as a share of the tolerance
        bool has_gaps = false;
    };

    std::string description;                  ///< of all that they depend on
    std::map<size_t, uint64_t> input_hashes;  ///< by place
    std::map<Output, Match> matches;          ///< the outputs that have passed
};

/// A call's buffers on the host and on the device, and their starting contents.
///
/// Where no host code needs a buffer, a device with a verifier makes and checks it alone. At the first sign
/// of a fault there, the host makes all the data and judges.
class CallData {
public:
    /// Allocates them.
    CallData(Workspace& workspace, const KernelJob& job, uint64_t seed);

    /// Whether the host still has these inputs and expected outputs from the last cell. A search runs many
    /// kernels in a row on the same data, and the reference may cost more than all of them.
    bool is_prepared() const { return is_prepared_; }
    void note_prepared();

    /// On the host.
    void make_inputs();

    /// Moves the host's real inputs by that relative error, until they are made again.
    void perturb_inputs(double error, uint64_t draw);

    /// Writes the guard zones, and marks workspaces as unwritten.
    void guard();

    void upload_inputs();

    /// Queues the copies that undo an execution's changes to its inputs.
    void restore();

    /// Marks the buffer as unwritten.
    void poison(size_t index);

    /// Puts other random inputs in place, the same for the same number. Number 0 are the usual ones.
    void write_draw(uint64_t draw);

    /// Returns whether any buffer had been left on the device. Outputs are still to be fetched.
    bool bring_to_host();

    /// Throws `Fault` if a guard zone or a read-only input has changed.
    void check_untouched();

    /// On the device: where an input's starting contents are, and where an output is after an execution.
    Region start_of(size_t index) const;
    Region result_of(size_t index) const { return on_device[job.call.ends_in[index]]; }

    std::vector<std::byte> fetch(Region region) const;

    /// For a host function: read-only inputs, and `written` for all other buffers.
    std::vector<void*> host_addresses(const std::vector<Region>& written) const;

    Workspace& workspace;
    const KernelJob& job;
    const std::vector<Argument>& arguments;
    const uint64_t seed;

    // One region for each argument, empty where it does not apply.
    std::vector<Region> on_device;
    std::vector<Region> inputs;    ///< on the host: starting contents
    std::vector<Region> expected;  ///< on the host: the right outputs, and the host functions' workspaces
    std::vector<Region> fetched;   ///< on the host: the variant's outputs, for a check
    std::vector<bool> is_left_on_device;
    std::shared_ptr<HostContents> contents;

private:
    std::unique_ptr<Comparison> compare_exactly(size_t index, const std::byte* wanted) const;
    void check_unchanged(size_t index);

    bool is_prepared_;
    bool has_made_inputs_ = is_prepared_;
    std::vector<Region> initial_;  ///< on the device: starting contents of the buffers that are restored
    std::optional<GuardZones> guard_zones_;
    std::vector<std::optional<Digest>> digests_;  ///< of read-only inputs
    std::vector<std::vector<std::byte>> drawn_;   ///< the last draw of inputs
    uint64_t draw_ = 0;                           ///< its number; 0 stands for `inputs`
};

inline std::span<std::byte> bytes_of(Region region) {
    return {region.on_host(), region.bytes};
}

/// Whether the job has or makes values that outputs are held against.
bool has_expected_outputs(const KernelJob& job);

inline bool has_check(const KernelJob& job) {
    return job.check || !job.equations.empty();
}

/// Throws `Fault` with the first wrong element, if there is one.
void fail_if_wrong(const Comparison& comparison, const Argument& argument, std::string_view before = "",
                   std::string_view after = "");

}  // namespace perfcal
