#include "bench/worker/machine_map.h"

#include <sched.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

Bitmap empty_bitmap() {
    return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

hwloc_topology_t load_topology() {
    hwloc_topology_t map = nullptr;
    // Without the flag, discovery visits every core, those outside the job too.
    if (hwloc_topology_init(&map) != 0 ||
        hwloc_topology_set_flags(map, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(map) != 0) {
        throw Error("hwloc cannot read this machine's topology");
    }
    return map;
}

void restrict_to_binding(hwloc_topology_t map) {
    const Bitmap bound = empty_bitmap();
    if (hwloc_get_cpubind(map, bound.get(), HWLOC_CPUBIND_THREAD) == 0)
        hwloc_topology_restrict(map, bound.get(), 0);
}

/// Those that hold some of the job's threads, unless they are memory.
std::vector<hwloc_obj_t> objects(hwloc_topology_t map, hwloc_obj_type_t type) {
    std::vector<hwloc_obj_t> found;
    for (hwloc_obj_t each = nullptr; (each = hwloc_get_next_obj_by_type(map, type, each)) != nullptr;) {
        if (type == HWLOC_OBJ_NUMANODE || hwloc_bitmap_iszero(each->cpuset) == 0) found.push_back(each);
    }
    return found;
}

/// The system's numbers, in hwloc's logical order. A GPU's memory may be a node too, and so may each of its
/// partitions, which are empty until they are used.
std::vector<int> host_memory_nodes(hwloc_topology_t map) {
    auto nodes = objects(map, HWLOC_OBJ_NUMANODE);
    const auto leave_out = [&](const auto& is_unfit) {
        if (!std::ranges::all_of(nodes, is_unfit)) std::erase_if(nodes, is_unfit);
    };
    leave_out([](hwloc_obj_t node) {
        return node->subtype != nullptr && std::string_view(node->subtype) == "GPUMemory";
    });
    leave_out([](hwloc_obj_t node) { return node->attr->numanode.local_memory == 0; });
    std::vector<int> numbers;
    for (const auto* node : nodes) numbers.push_back(static_cast<int>(node->os_index));
    return numbers;
}

/// The lowest of the nodes in the smallest part of the machine that has both the core and one of them.
int nearest_node(hwloc_obj_t core, const std::vector<int>& nodes) {
    const std::set<int> ascending(nodes.begin(), nodes.end());
    for (hwloc_obj_t part = core; part != nullptr; part = part->parent) {
        for (const int node : ascending) {
            if (hwloc_bitmap_isset(part->nodeset, node) != 0) return node;
        }
    }
    return nodes.front();
}

/// What Linux says of one Arm core, by hwloc's names. hwloc 2.9 reads none of it on 64-bit systems, and on
/// others only a package's first core.
Properties arm_numbers(unsigned thread) {
    static const Properties names{{"CPU implementer", "CPUImplementer"},
                                  {"CPU part", "CPUPart"},
                                  {"CPU variant", "CPUVariant"},
                                  {"CPU revision", "CPURevision"}};
    std::ifstream file(environment("HWLOC_FSROOT") + "/proc/cpuinfo");
    Properties numbers;
    bool is_the_thread = false;
    for (std::string line; std::getline(file, line);) {
        const std::string field = trim(line.substr(0, line.find(':')));
        const std::string value = trim(line.substr(line.find(':') + 1));
        if (field == "processor") is_the_thread = value == std::to_string(thread);
        if (is_the_thread && names.contains(field)) numbers[names.at(field)] = value;
    }
    return numbers;
}

/// Arm's cores have no name but the numbers in their MIDR register, or one that every such core has.
std::string model_of(hwloc_topology_t map, hwloc_obj_t thread) {
    Properties known = core_kind_properties(map, thread->cpuset);
    for (const auto* part = thread; part != nullptr; part = part->parent) {
        for (unsigned i = 0; i < part->infos_count; ++i)
            known.emplace(part->infos[i].name, part->infos[i].value);
    }
    const std::string name = trim(value_of(known, "CPUModel"));
    // The file takes long to read on a large x86 machine.
    if (name.empty() || name.starts_with("ARM")) {
        for (const auto& [field, number] : arm_numbers(thread->os_index)) known[field] = number;
    }
    if (!known.contains("CPUImplementer")) return name.empty() ? "CPU" : name;
    return fmt::format("{} (implementer {}, part {}, variant {}, revision {})", name.empty() ? "Arm" : name,
                       known["CPUImplementer"], known["CPUPart"], known["CPUVariant"], known["CPURevision"]);
}

}  // namespace

MachineMap::MachineMap() : map_(load_topology(), hwloc_topology_destroy) {
    // These come first: restricting reorders the nodes, and hides the kinds of core that the job lacks.
    summary_.numa_nodes = host_memory_nodes(map_.get());
    std::map<int, CoreSpeed> speeds;
    for (const auto* thread : objects(map_.get(), HWLOC_OBJ_PU))
        speeds[static_cast<int>(thread->os_index)] = CoreSpeed::of(map_.get(), thread->cpuset);
    restrict_to_binding(map_.get());

    const auto threads = objects(map_.get(), HWLOC_OBJ_PU);
    const auto cores = objects(map_.get(), HWLOC_OBJ_CORE);
    for (auto* core : cores.empty() ? threads : cores) {
        const int node = nearest_node(core, summary_.numa_nodes);
        cores_.push_back(
            {hwloc_bitmap_first(core->cpuset), node, hwloc_bitmap_isset(core->nodeset, node) != 0});
    }
    choose_measuring_core(speeds);
    summary_.packages = static_cast<int>(objects(map_.get(), HWLOC_OBJ_PACKAGE).size());
    summary_.cores = static_cast<int>(cores_.size());
    summary_.threads = static_cast<int>(threads.size());
    for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
        const auto caches = objects(map_.get(), level);
        if (caches.empty()) continue;
        const auto& cache = caches.front()->attr->cache;
        summary_.caches[fmt::format("L{}", cache.depth)] =
            fmt::format("{} x {}", caches.size(), format_bytes(static_cast<double>(cache.size)));
    }
}

void MachineMap::choose_measuring_core(const std::map<int, CoreSpeed>& speeds) {
    const auto speed_of = [&](const Core& core) { return speeds.at(core.first_thread); };
    const CoreSpeed best_in_job = speed_of(std::ranges::max(cores_, std::less{}, speed_of));
    const auto merit = [&](const Core& core) {
        return std::pair(!speed_of(core).is_far_below(best_in_job), core.has_local_memory);
    };
    // Of the first node that has such cores, the last: the first core serves the most interrupts.
    const Core first = *std::ranges::max_element(cores_, {}, merit);
    measuring_core_ = *std::find_if(cores_.rbegin(), cores_.rend(), [&](const Core& core) {
        return core.numa_node == first.numa_node && merit(core) == merit(first);
    });

    CoreSpeed best = best_in_job;
    for (const auto& [thread, speed] : speeds) best = std::max(best, speed);
    if (std::ranges::any_of(speeds, [&](const auto& each) { return each.second.is_far_below(best); }))
        core_kind_ = best_in_job.is_far_below(best) ? "efficiency" : "performance";
}

std::string MachineMap::cpu_model() const {
    return model_of(map_.get(), hwloc_get_pu_obj_by_os_index(map_.get(), measuring_core_.first_thread));
}

std::set<int> MachineMap::nodes_of_cores() const {
    std::set<int> nodes;
    for (const auto& core : cores_) nodes.insert(core.numa_node);
    return nodes;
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
    const Bitmap nodes = empty_bitmap();
    for (const int node : nodes_of_cores()) hwloc_bitmap_set(nodes.get(), node);
    hwloc_set_area_membind(map_.get(), address, bytes, nodes.get(), HWLOC_MEMBIND_INTERLEAVE,
                           HWLOC_MEMBIND_BYNODESET);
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
