#include "bench/worker/machine_map.h"

#include <sched.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

hwloc_topology_t load_job_topology() {
    hwloc_topology_t map = nullptr;
    // Without the flag, discovery visits every core, those outside the job too.
    if (hwloc_topology_init(&map) != 0 ||
        hwloc_topology_set_flags(map, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(map) != 0) {
        throw Error("hwloc cannot read this machine's topology");
    }
    hwloc_bitmap_t bound = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(map, bound, HWLOC_CPUBIND_THREAD) == 0) hwloc_topology_restrict(map, bound, 0);
    hwloc_bitmap_free(bound);
    return map;
}

/// Those that hold some of the job's threads, unless they are memory.
std::vector<hwloc_obj_t> objects(hwloc_topology_t map, hwloc_obj_type_t type) {
    std::vector<hwloc_obj_t> found;
    for (hwloc_obj_t each = nullptr; (each = hwloc_get_next_obj_by_type(map, type, each)) != nullptr;) {
        if (type == HWLOC_OBJ_NUMANODE || hwloc_bitmap_iszero(each->cpuset) == 0) found.push_back(each);
    }
    return found;
}

}  // namespace

MachineMap::MachineMap() : map_(load_job_topology(), hwloc_topology_destroy) {
    const auto threads = objects(map_.get(), HWLOC_OBJ_PU);
    const auto cores = objects(map_.get(), HWLOC_OBJ_CORE);
    for (const auto* core : cores.empty() ? threads : cores) {
        cores_.push_back({hwloc_bitmap_first(core->cpuset), hwloc_bitmap_first(core->nodeset)});
    }
    summary_.packages = static_cast<int>(objects(map_.get(), HWLOC_OBJ_PACKAGE).size());
    summary_.cores = static_cast<int>(cores_.size());
    summary_.threads = static_cast<int>(threads.size());
    for (const auto* node : objects(map_.get(), HWLOC_OBJ_NUMANODE)) {
        summary_.numa_nodes.push_back(static_cast<int>(node->os_index));
    }
    for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
        const auto caches = objects(map_.get(), level);
        if (caches.empty()) continue;
        const auto& cache = caches.front()->attr->cache;
        summary_.caches[fmt::format("L{}", cache.depth)] =
            fmt::format("{} x {}", caches.size(), format_bytes(static_cast<double>(cache.size)));
    }
}

std::string MachineMap::cpu_model() const {
    auto holders = objects(map_.get(), HWLOC_OBJ_PACKAGE);
    holders.push_back(hwloc_get_root_obj(map_.get()));
    for (auto* holder : holders) {
        if (const char* model = hwloc_obj_get_info_by_name(holder, "CPUModel")) return trim(model);
    }
    return "CPU";
}

MachineMap::Core MachineMap::measuring_core() const {
    // The first node's last core: the first core serves the most interrupts.
    return *std::find_if(cores_.rbegin(), cores_.rend(),
                         [&](const Core& core) { return core.numa_node == cores_.front().numa_node; });
}

std::vector<MachineMap::Core> MachineMap::other_cores() const {
    std::vector<Core> others = cores_;
    others.erase(std::ranges::find(others, measuring_core().first_thread, &Core::first_thread));
    return others;
}

int MachineMap::node_near(const std::string& pci_address) const {
    int node = -1;
    if (!(std::ifstream("/sys/bus/pci/devices/" + pci_address + "/numa_node") >> node)) node = -1;
    return std::ranges::count(summary_.numa_nodes, node) != 0 ? node : measuring_core().numa_node;
}

void MachineMap::pin_this_thread(Core core) const {
    hwloc_set_cpubind(map_.get(), hwloc_get_pu_obj_by_os_index(map_.get(), core.first_thread)->cpuset,
                      HWLOC_CPUBIND_THREAD);
}

void MachineMap::move_this_thread(Core core) const {
    if (sched_getcpu() == core.first_thread) return;
    pin_this_thread(core);
    hwloc_set_cpubind(map_.get(), hwloc_topology_get_topology_cpuset(map_.get()), HWLOC_CPUBIND_THREAD);
}

bool MachineMap::bind_memory(void* address, size_t bytes, int node) const {
    return has_one_node() ||
           hwloc_set_area_membind(map_.get(), address, bytes,
                                  hwloc_get_numanode_obj_by_os_index(map_.get(), node)->nodeset,
                                  HWLOC_MEMBIND_BIND, HWLOC_MEMBIND_BYNODESET) == 0;
}

void MachineMap::interleave_memory(void* address, size_t bytes) const {
    if (has_one_node()) return;
    hwloc_set_area_membind(map_.get(), address, bytes, hwloc_topology_get_topology_cpuset(map_.get()),
                           HWLOC_MEMBIND_INTERLEAVE, 0);
}

MachineMap::OnNode::OnNode(const MachineMap& machine, int node) {
    if (machine.has_one_node()) return;
    map_ = machine.map_.get();
    const auto* object = hwloc_get_numanode_obj_by_os_index(map_, node);
    // This fails, and the thread stays, if the job has no core on the node.
    hwloc_set_cpubind(map_, object->cpuset, HWLOC_CPUBIND_THREAD);
    hwloc_set_membind(map_, object->nodeset, HWLOC_MEMBIND_BIND,
                      HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
}

MachineMap::OnNode::~OnNode() {
    if (map_ == nullptr) return;
    hwloc_set_cpubind(map_, hwloc_topology_get_topology_cpuset(map_), HWLOC_CPUBIND_THREAD);
    hwloc_set_membind(map_, hwloc_topology_get_topology_nodeset(map_), HWLOC_MEMBIND_DEFAULT,
                      HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
}

}  // namespace perfcal
