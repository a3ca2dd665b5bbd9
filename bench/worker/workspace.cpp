#include "bench/worker/workspace.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "bench/worker/host_memory.h"
#include "bench/worker/machine_map.h"
#include "bench/worker/parallel.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t alignment = 512;  // what OpenCL drivers ask of a sub-buffer
// The odd 512 bytes keep buffers with power-of-two sizes out of each other's cache sets.
constexpr size_t guard_bytes = 32 * kib + alignment;
constexpr size_t staging_bytes = 64 * mib;

Region guard_before(Region region) {
    return {region.memory, region.offset - guard_bytes, guard_bytes};
}

Region guard_after(Region region) {
    return region.part(region.bytes, guard_bytes);
}

/// Each zone has values of its own, so that copying one buffer's guard over another's shows.
Pattern guard_pattern(Region zone, ElementType type, uint64_t seed) {
    return {Pattern::Kind::guard, type, mix(seed, zone.offset)};
}

}  // namespace

std::vector<Region> Arena::carve(const std::vector<size_t>& sizes) {
    contents.clear();
    std::vector<Region> regions;
    size_t end = 0;
    for (const size_t bytes : sizes) {
        regions.push_back({nullptr, end + guard_bytes, bytes});
        if (bytes != 0) end += (bytes + alignment - 1) / alignment * alignment + 2 * guard_bytes;
    }
    if (end > capacity_) {
        memory_.reset();
        capacity_ = 0;
        // Grow by doubling, but not for the guard zones around a power of two.
        const size_t roomy = std::bit_ceil(end - std::min<size_t>(end, mib)) + mib;
        const size_t capacity = std::max(end, std::min(roomy, limit_));
        memory_ = allocate_(capacity);
        capacity_ = capacity;
    }
    for (auto& region : regions) region.memory = region.bytes != 0 ? memory_.get() : nullptr;
    return regions;
}

Workspace::Workspace(const MachineMap& machine, std::unique_ptr<Device> device, size_t memory_limit)
    : machine_(machine),
      device_(std::move(device)),
      on_device_([this](size_t bytes) { return device_->allocate(bytes); }, memory_limit),
      on_host_([](size_t bytes) { return std::make_unique<HostMemory>(bytes); }) {}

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

std::byte* Workspace::staging() {
    if (!staging_) staging_ = device_->allocate_pinned(staging_bytes);
    return staging_->on_host();
}

void Workspace::visit(Region region, Direction direction, const Producer& work) {
    std::byte* const direct = region.on_host();
    const bool is_staged = direct == nullptr;
    const size_t step = is_staged ? staging_bytes : region.bytes;
    for (size_t start = 0; start < region.bytes; start += step) {
        const Region part = region.part(start, std::min(step, region.bytes - start));
        std::byte* const data = is_staged ? staging() : direct;
        if (is_staged && direction == Direction::read) {
            device_->download(data, part);
            device_->finish();
        }
        for_slices(part.bytes, [&](size_t at, size_t length) { work({data + at, length}, start + at); });
        if (is_staged && direction == Direction::write) {
            device_->upload(part, data);
            device_->finish();
        }
    }
}

void Workspace::fill(Region region, const Pattern& pattern) {
    write(region, [&](std::span<std::byte> slice, size_t offset) { pattern.fill(slice, offset); });
}

void Workspace::copy_from_host(Region region, const std::byte* source) {
    write(region, [&](std::span<std::byte> slice, size_t offset) {
        std::memcpy(slice.data(), source + offset, slice.size());
    });
}

void Workspace::write_guards(Region region, ElementType type, uint64_t seed) {
    for (const Region zone : {guard_before(region), guard_after(region)}) {
        fill(zone, guard_pattern(zone, type, seed));
    }
}

void Workspace::check_guards(Region region, ElementType type, uint64_t seed, std::string_view name) {
    std::vector<std::byte> expected(guard_bytes);
    for (const Region zone : {guard_before(region), guard_after(region)}) {
        guard_pattern(zone, type, seed).fill(expected, 0);
        Comparison comparison(type);
        inspect(zone, [&](std::span<const std::byte> slice, size_t offset) {
            comparison.exact(slice, offset, &expected[offset]);
        });
        if (comparison.wrong_count() == 0) continue;
        const auto width = static_cast<int64_t>(size_of(type));
        const int64_t index =
            (static_cast<int64_t>(zone.offset) - static_cast<int64_t>(region.offset)) / width +
            static_cast<int64_t>(comparison.first_wrong());
        throw Fault(Outcome::wrong_result,
                    fmt::format("wrote {} of {}, at {}[{}]", index < 0 ? "before the start" : "past the end",
                                name, name, index));
    }
}

}  // namespace perfcal
