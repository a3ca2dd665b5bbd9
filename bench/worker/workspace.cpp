#include "bench/worker/workspace.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_memory.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/parallel.h"
#include "core/activity.h"
#include "core/stopwatch.h"
#include "core/units.h"
#include "host/machine.h"

namespace perfcal {
namespace {

constexpr size_t alignment = 512;  // what OpenCL drivers ask of a sub-buffer
constexpr size_t piece_bytes = 16 * mib;

// Smaller regions always go through the host, which so checks every kernel by itself too. On the host's own
// cores, a verifier saves little, and takes a second to compile.
constexpr size_t least_for_verifier = 128 * kib;
constexpr size_t least_for_verifier_on_host = 256 * mib;

constexpr size_t headroom_on_host = 8;  // pages that are never touched cost nothing, and new ones are slow

}  // namespace

std::vector<Region> Arena::partition(const std::vector<size_t>& sizes) {
    contents.reset();
    std::vector<Region> regions;
    size_t end = 0;
    for (const size_t bytes : sizes) {
        regions.push_back({nullptr, end + guard_bytes, bytes});
        if (bytes != 0) end += (bytes + alignment - 1) / alignment * alignment + 2 * guard_bytes;
    }
    if (end > capacity_) {
        const ActivityTimer timer(Activity::allocating);
        memory_.reset();
        capacity_ = 0;
        // Grow by doubling, but not for the guard zones around a power of two.
        const size_t with_headroom = headroom_ * std::bit_ceil(end - std::min<size_t>(end, mib)) + mib;
        size_t capacity = std::max(end, std::min(with_headroom, limit_));
        try {
            memory_ = allocate_(capacity);
        } catch (const SkipSize&) {
            memory_ = allocate_(capacity = end);
        }
        capacity_ = capacity;
    }
    for (auto& region : regions) region.memory = region.bytes != 0 ? memory_.get() : nullptr;
    return regions;
}

Workspace::Workspace(const MachineMap& machine, std::unique_ptr<Device> device, size_t memory_limit,
                     MakeVerifier make_verifier)
    : machine_(machine),
      device_(std::move(device)),
      on_device_([this](size_t bytes) { return device_->allocate(bytes); }, memory_limit),
      on_host_([](size_t bytes) { return std::make_unique<HostMemory>(bytes); }, available_memory() / 4,
               headroom_on_host),
      make_verifier_(std::move(make_verifier)) {}

Arena& Workspace::pageable_on(int node) {
    if (machine_.topology().numa_nodes.size() == 1) return on_host_;
    const auto allocate = [this, node](size_t bytes) {
        auto memory = std::make_unique<HostMemory>(bytes);
        if (!machine_.bind_memory(memory->on_host(), bytes, node)) {
            throw SkipSize(fmt::format("the system refuses to place memory on NUMA node {}", node));
        }
        return memory;
    };
    return pageable_.try_emplace(node, allocate).first->second;
}

Arena& Workspace::pinned_on(int node, int slot) {
    // The caller's thread is on the node, and the driver's allocation follows it.
    const auto allocate = [this](size_t bytes) { return device_->allocate_pinned(bytes); };
    return pinned_.try_emplace({node, slot}, allocate).first->second;
}

std::byte* Workspace::staging(size_t piece) {
    if (!staging_) {
        const ActivityTimer timer(Activity::allocating);
        const Stopwatch watch;
        staging_ = device_->allocate_pinned(2 * piece_bytes);
        one_off_s_ += watch.seconds();
    }
    return staging_->on_host() + piece % 2 * piece_bytes;
}

void Workspace::visit(Region region, Direction direction, const Producer& work) {
    const auto work_on = [&](std::byte* data, size_t start, size_t bytes) {
        for_slices(bytes, [&](size_t at, size_t length) { work({data + at, length}, start + at); });
    };
    if (region.bytes == 0) return;
    if (region.on_host() != nullptr) return work_on(region.on_host(), 0, region.bytes);

    // One piece is copied while the host works on another.
    const size_t count = (region.bytes + piece_bytes - 1) / piece_bytes;
    const auto part = [&](size_t piece) {
        return region.part(piece * piece_bytes, std::min(piece_bytes, region.bytes - piece * piece_bytes));
    };
    if (direction == Direction::read) device_->download(staging(0), part(0));
    for (size_t piece = 0; piece < count; ++piece) {
        if (direction == Direction::read) {
            device_->finish();
            if (piece + 1 < count) device_->download(staging(piece + 1), part(piece + 1));
        }
        work_on(staging(piece), piece * piece_bytes, part(piece).bytes);
        if (direction == Direction::write) {
            if (piece > 0) device_->finish();
            device_->upload(part(piece), staging(piece));
        }
    }
    if (direction == Direction::write) device_->finish();
}

DeviceVerifier* Workspace::verifier_for(Region region) {
    if (region.on_host() != nullptr ||
        region.bytes < (device_->is_host() ? least_for_verifier_on_host : least_for_verifier))
        return nullptr;
    if (!verifier_) {
        const Stopwatch watch;
        verifier_ = make_verifier_(*device_);
        one_off_s_ += watch.seconds();
    }
    return verifier_->get();
}

std::optional<Digest> Workspace::digest(Region region, ElementType type) {
    DeviceVerifier* verifier = verifier_for(region);
    return verifier != nullptr ? std::optional(verifier->digest(region, type)) : std::nullopt;
}

void Workspace::fill(Region region, const Pattern& pattern) {
    if (region.offset % alignment == 0 && pattern.can_be_made_on_device() &&
        verifier_for(region) != nullptr) {
        if ((*verifier_)->fill(region, pattern)) return;
        verifier_->reset();
    }
    write(region, [&](std::span<std::byte> slice, size_t offset) { pattern.fill(slice, offset); });
}

void Workspace::compare(Region region, const Pattern& pattern, Comparison& comparison) {
    inspect(region, [&](std::span<const std::byte> slice, size_t offset) {
        pattern.for_pieces(offset, slice.size(), [&](std::span<const std::byte> expected, size_t at) {
            comparison.exact(slice.subspan(at - offset, expected.size()), at, expected.data());
        });
    });
}

void Workspace::copy_from_host(Region region, const std::byte* source) {
    write(region, [&](std::span<std::byte> slice, size_t offset) {
        std::memcpy(slice.data(), source + offset, slice.size());
    });
}

}  // namespace perfcal
