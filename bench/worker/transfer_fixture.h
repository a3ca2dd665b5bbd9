#pragma once

#include <optional>

#include "bench/worker/fixture.h"
#include "bench/worker/guard_zones.h"
#include "bench/worker/machine_map.h"

namespace perfcal {

/// One path's copy, from a source of random bytes to a destination in which every byte differs.
class TransferFixture final : public Fixture {
public:
    /// `peer` is the destination's workspace, for a copy between devices. Adds its route and cost to
    /// `result`.
    TransferFixture(const MachineMap& machine, Workspace& workspace, Workspace* peer, const TransferJob& job,
                    uint64_t seed, Measured& result);

    void reset_outputs() override;
    void verify(Measured& result) override;

private:
    struct Copy {
        Region to;
        Region from;
        Workspace* destination;
        uint64_t seed;
        std::optional<Digest> digest;  ///< of what is sent, if the destination can take one
    };

    void plan_host_copy(const TransferJob& job);
    void plan_duplex(const TransferJob& job);
    void plan_peer_copy(const TransferJob& job, Workspace& peer, Properties& details);
    void add_copy(Region to, Region from, Workspace& destination);

    Workspace& workspace_;
    uint64_t seed_;
    std::optional<MachineMap::OnNode> on_node_;
    std::vector<Copy> copies_;
    std::vector<GuardZones> guard_zones_;  ///< of each copy's destination
};

}  // namespace perfcal
