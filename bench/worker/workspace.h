#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "bench/worker/device_verifier.h"
#include "core/units.h"

namespace perfcal {

/// Of the zones before and after each region. The odd 512 bytes keep buffers with power-of-two sizes out of
/// each other's cache sets.
inline constexpr size_t guard_bytes = 32 * kib + 512;

class Comparison;
struct HostContents;

/// A block of memory that cells reuse, because allocating, pinning and faulting in cost more than most cells.
class Arena {
public:
    using Allocator = std::function<std::unique_ptr<Memory>(size_t)>;

    /// It takes up to `headroom` times what is needed, and no more than `limit` unless that is needed.
    explicit Arena(Allocator allocate, size_t limit = SIZE_MAX, size_t headroom = 1)
        : allocate_(std::move(allocate)), limit_(limit), headroom_(headroom) {}

    /// One region for each size, each between two guard zones. Earlier regions become invalid.
    std::vector<Region> partition(const std::vector<size_t>& sizes);

    /// Whatever its last user says that it holds. The same sizes are always partitioned alike, so the next
    /// user may find that still there; `partition` clears this.
    std::shared_ptr<HostContents> contents;

private:
    Allocator allocate_;
    size_t limit_;
    size_t headroom_;
    size_t capacity_ = 0;
    std::unique_ptr<Memory> memory_;
};

/// A device with its memory, and the means to fill and inspect that memory wherever it lies.
class Workspace {
public:
    /// Both are called from several threads, with a slice and its offset in the region.
    using Producer = std::function<void(std::span<std::byte>, size_t)>;
    using Inspector = std::function<void(std::span<const std::byte>, size_t)>;

    /// Called when a verifier is first of use. It may give none.
    using MakeVerifier = std::function<std::unique_ptr<DeviceVerifier>(Device&)>;

    Workspace(const MachineMap& machine, std::unique_ptr<Device> device, size_t memory_limit,
              MakeVerifier make_verifier);

    Device& device() { return *device_; }
    Arena& on_device() { return on_device_; }
    Arena& on_host() { return on_host_; }
    Arena& pageable_on(int node);

    /// A second `slot` is for a copy that runs beside another.
    Arena& pinned_on(int node, int slot);

    void write(Region region, const Producer& produce) { visit(region, Direction::write, produce); }
    void inspect(Region region, const Inspector& look) { visit(region, Direction::read, look); }

    void fill(Region region, const Pattern& pattern);

    /// On the host, byte for byte.
    void compare(Region region, const Pattern& pattern, Comparison& comparison);

    /// Null unless the device fills and digests the region itself, which is quicker than copying it.
    DeviceVerifier* verifier_for(Region region);

    /// Nothing unless it does. A digest that is as expected spares an inspection, and one that is not calls
    /// for one.
    std::optional<Digest> digest(Region region, ElementType type = ElementType::u8);

    void copy_from_host(Region region, const std::byte* source);

    /// Pinned memory for copies that are queued together; anything else that is done here overwrites it.
    std::byte* staging(size_t piece = 0);

    /// The seconds since the last call that went to setting itself up, and say nothing of another size.
    double take_one_off_s() { return std::exchange(one_off_s_, 0); }

private:
    enum class Direction { read, write };

    /// Works on the region in place if the host can reach it, and else piece by piece in pinned memory.
    void visit(Region region, Direction direction, const Producer& work);

    const MachineMap& machine_;
    std::unique_ptr<Device> device_;  // first, so that it outlives the memory below
    Arena on_device_;
    Arena on_host_;
    std::map<int, Arena> pageable_;
    std::map<std::pair<int, int>, Arena> pinned_;
    std::unique_ptr<Memory> staging_;
    double one_off_s_ = 0;
    MakeVerifier make_verifier_;
    std::optional<std::unique_ptr<DeviceVerifier>> verifier_;  ///< null inside if it has proved unfit
};

}  // namespace perfcal
