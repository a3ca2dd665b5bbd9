#pragma once

#include <array>

#include "core/records.h"

namespace perfcal {

/// What one node last showed of one variant on one device, in little enough memory to hold a fleet's.
struct NodeSeries {
    struct Time {
        std::array<int64_t, most_sizes> sizes{};
        float time_us = 0;
        Clock clock = Clock::host;
        Cache cache = Cache::warm;
    };

    std::string device;
    std::string codelet;
    std::string variant;
    std::string code;  ///< equal wherever the times should be: the sources, the parameters and how it was run
    std::vector<std::string> size_names;
    bool is_on_host = false;
    bool gives_model = false;
    bool was_asked_for = true;
    std::vector<Time> times;  ///< one for each size, clock and cache state; none that is in doubt
    std::optional<Failure> failure;
    Sizes failed_at;
    uint8_t disturbances = 0;               ///< tags that so many of its times have that the rest are suspect
    uint8_t left_out_for = 0;               ///< their tags, if half or more of its times are left out
    std::optional<Properties> environment;  ///< the variables that its code reads, if they are known

    bool has_fault() const { return failure && is_fault(failure->outcome); }
    bool has_run() const { return !failure || has_fault(); }
};

struct Node {
    std::string host;
    std::vector<DeviceIdentity> devices;  ///< by id, without what tells one card from another of its model
    std::vector<NodeSeries> series;
    std::vector<Absence> absent;  ///< by its newest run
    bool is_finished = true;      ///< the same
};

/// A node's devices, learnt from its newest series back. Ranks that are each given a GPU of their own all
/// call it by one id. The newest of those cards keeps the id, and the others are named like
/// "cuda0@pci:0000:3b:00.0".
class NodeDevices {
public:
    /// The device's name in the node; nothing if it has since been replaced, or given another stack.
    std::optional<std::string> name_of(const SeriesResults& series);

    bool has_backend(const std::string& backend) const;

    std::vector<DeviceIdentity> kinds() const;

private:
    struct Slot {
        DeviceIdentity device;
        std::string origin;
        std::string label;
        std::string name;
    };

    std::vector<Slot> slots_;
};

/// Of one host's runs, oldest first and at least one, and their series. The newest decides each device's
/// stack.
Node describe_node(const std::vector<StoredRun>& runs, const std::vector<SeriesResults>& series);

/// The device as its siblings in other nodes have it too.
DeviceIdentity kind_of(DeviceIdentity device);

/// Without the node, group or card that follows an `@`, as in "cuda0@node7".
inline std::string plain_id(const std::string& device) {
    return device.substr(0, device.find('@'));
}

}  // namespace perfcal
