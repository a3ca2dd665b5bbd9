#pragma once

#include <hwloc.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bench/worker/core_kinds.h"
#include "core/device_info.h"

namespace perfcal {

/// The cores and memory that this job may use, as hwloc sees them, and binding to them.
class MachineMap {
public:
    struct Core {
        int first_thread;  ///< the operating system's number
        int numa_node;     ///< the nearest host memory that the job may use
        bool has_local_memory;
    };

    MachineMap();

    /// Its NUMA nodes are the host's memory alone, in hwloc's logical order.
    const Topology& topology() const { return summary_; }
    std::string cpu_model() const;

    /// The core that the `cpu` device runs on: one of the job's fastest kind.
    Core measuring_core() const { return measuring_core_; }
    std::vector<Core> other_cores() const;

    /// Of that core, "performance" or "efficiency"; empty where the cores are all of one kind.
    const std::string& core_kind() const { return core_kind_; }

    /// The nodes that memory is interleaved over. A node with no core may be a GPU's memory.
    std::set<int> nodes_of_cores() const;

    /// The job's NUMA node nearest to a PCI address such as "0000:3b:00.0".
    int node_near(const std::string& pci_address) const;

    void pin_this_thread(Core core) const;

    /// Puts it on that core without pinning it, so that the threads that it starts are free.
    void move_this_thread(Core core) const;

    /// These place pages that are not yet touched. The first says whether the system allowed it.
    bool bind_memory(void* address, size_t bytes, int node) const;
    void interleave_memory(void* address, size_t bytes) const;

    /// Keeps the calling thread, and the memory that it allocates, on a node until destroyed.
    class OnNode {
    public:
        OnNode(const MachineMap& machine, int node);
        OnNode(const OnNode&) = delete;
        OnNode& operator=(const OnNode&) = delete;
        ~OnNode();

    private:
        hwloc_topology_t map_ = nullptr;  ///< null on a machine with one node
    };

private:
    /// The speeds are those of the whole machine's threads.
    void choose_measuring_core(const std::map<int, CoreSpeed>& speeds);

    bool has_one_node() const { return summary_.numa_nodes.size() <= 1; }

    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> map_;
    Topology summary_;
    std::vector<Core> cores_;
    Core measuring_core_{};
    std::string core_kind_;
};

}  // namespace perfcal
