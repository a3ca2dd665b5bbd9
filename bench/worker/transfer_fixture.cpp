#include "bench/worker/transfer_fixture.h"

#include <fmt/format.h>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_memory.h"
#include "core/stopwatch.h"

namespace perfcal {

TransferFixture::TransferFixture(const MachineMap& machine, Workspace& workspace, Workspace* peer,
                                 const TransferJob& job, uint64_t seed, Measured& result)
    : workspace_(workspace), seed_(seed) {
    const ActivityTimer timer(Activity::making_inputs);
    Device& device = workspace.device();
    const Stopwatch preparing;
    // A device without a clock of its own is the host's core, which stays where it is pinned.
    if (!device.timing_methods().empty()) on_node_.emplace(machine, job.path.numa_node);

    if (job.path.kind == TransferKind::d2d) {
        device_buffers = workspace.on_device().partition({job.bytes, job.bytes});
        add_copy(device_buffers[0], device_buffers[1], workspace);
        launch.run = [&device, copy = copies_[0]] { device.copy(copy.to, copy.from); };
    } else if (job.path.kind == TransferKind::duplex) {
        plan_duplex(job);
    } else if (job.path.kind == TransferKind::peer) {
        plan_peer_copy(job, *peer, result.details);
    } else {
        plan_host_copy(job);
    }
    result.costs.handling += preparing.seconds();
}

void TransferFixture::plan_host_copy(const TransferJob& job) {
    const TransferKind kind = job.path.kind;
    const bool is_pinned = kind == TransferKind::h2d_pinned || kind == TransferKind::d2h_pinned;
    Arena& arena =
        is_pinned ? workspace_.pinned_on(job.path.numa_node, 0) : workspace_.pageable_on(job.path.numa_node);
    const Region host = arena.partition({job.bytes})[0];
    device_buffers = workspace_.on_device().partition({job.bytes});
    const Region remote = device_buffers[0];
    Device& device = workspace_.device();
    if (kind == TransferKind::h2d_pinned || kind == TransferKind::h2d_pageable) {
        add_copy(remote, host, workspace_);
        launch.run = [&device, host, remote] { device.upload(remote, host.on_host()); };
    } else {
        add_copy(host, remote, workspace_);
        launch.run = [&device, host, remote] { device.download(host.on_host(), remote); };
    }
    // The host does much of a pageable copy's work, out of the device's sight.
    has_device_time = is_pinned;
}

void TransferFixture::plan_duplex(const TransferJob& job) {
    device_buffers = workspace_.on_device().partition({job.bytes, job.bytes});
    add_copy(device_buffers[0], workspace_.pinned_on(job.path.numa_node, 0).partition({job.bytes})[0],
             workspace_);
    add_copy(workspace_.pinned_on(job.path.numa_node, 1).partition({job.bytes})[0], device_buffers[1],
             workspace_);
    launch.run = [&device = workspace_.device(), up = copies_[0], down = copies_[1]] {
        device.upload(up.to, up.from.on_host());
        device.use_queue(1);
        device.download(down.to.on_host(), down.from);
        device.use_queue(0);
    };
    has_device_time = false;
}

void TransferFixture::plan_peer_copy(const TransferJob& job, Workspace& peer, Properties& details) {
    device_buffers = workspace_.on_device().partition({job.bytes});
    const Region from = device_buffers[0];
    const Region to = peer.on_device().partition({job.bytes})[0];
    add_copy(to, from, peer);
    has_device_time = false;
    if (auto direct = workspace_.device().direct_copy(peer.device(), to, from)) {
        details["route"] = "direct";
        launch = std::move(*direct);
        return;
    }
    details["route"] = "staged";
    std::byte* stage = workspace_.pinned_on(job.path.numa_node, 0).partition({job.bytes})[0].on_host();
    launch.run = [&source = workspace_.device(), &destination = peer.device(), stage, to, from] {
        source.download(stage, from);
        source.finish();
        destination.upload(to, stage);
        destination.finish();
    };
}

void TransferFixture::add_copy(Region to, Region from, Workspace& destination) {
    const uint64_t seed = mix(seed_, copies_.size());
    const Pattern sent{Pattern::Kind::bytes, ElementType::u8, seed};
    workspace_.fill(from, sent);
    evict_for_upload(workspace_.device(), from);
    is_slow_after_a_check |= to.on_host() != nullptr && !workspace_.device().is_host();
    guard_zones_.push_back({destination, {{to, ElementType::u8, "destination"}}, seed});
    copies_.push_back({to, from, &destination, seed,
                       destination.verifier_for(to) != nullptr
                           ? std::optional(Digest{digest_of(sent, to.bytes)})
                           : std::nullopt});
}

void TransferFixture::reset_outputs() {
    for (const auto& copy : copies_) {
        copy.destination->fill(copy.to, {Pattern::Kind::inverted_bytes, ElementType::u8, copy.seed});
    }
}

void TransferFixture::verify(Measured& result) {
    for (const auto& copy : copies_) {
        Comparison comparison(ElementType::u8);
        const Pattern sent{Pattern::Kind::bytes, ElementType::u8, copy.seed};
        if (!copy.digest || copy.destination->digest(copy.to) != copy.digest)
            copy.destination->compare(copy.to, sent, comparison);
        if (comparison.wrong_count() != 0) {
            throw Fault(Outcome::wrong_result, fmt::format("the byte at offset {} {} ({} of {} bytes wrong)",
                                                           comparison.first_wrong(), comparison.complaint(),
                                                           comparison.wrong_count(), copy.to.bytes));
        }
    }
    for (const auto& zones : guard_zones_) zones.check();
    result.measurement.verification = Verification::full;
}

}  // namespace perfcal
