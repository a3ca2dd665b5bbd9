#include "bench/worker/machine_map.h"

#include <fmt/format.h>

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

/// Machines that are made with hwloc's own calls, and read back as XML.
class Topologies : public ProgramTest {
public:
    ~Topologies() override { unsetenv("HWLOC_XMLFILE"); }

    using Edit = std::function<void(hwloc_topology_t)>;

    MachineMap machine(const char* description, const Edit& edit) {
        hwloc_topology_t map = nullptr;
        hwloc_topology_init(&map);
        EXPECT_EQ(hwloc_topology_set_synthetic(map, description), 0);
        hwloc_topology_load(map);
        edit(map);
        const std::string file = environment["HWLOC_XMLFILE"] = folder / "machine.xml";
        hwloc_topology_export_xml(map, file.c_str(), 0);
        hwloc_topology_destroy(map);
        setenv("HWLOC_XMLFILE", file.c_str(), 1);
        return {};
    }

    /// Each kind is a list of threads and one property.
    MachineMap with_kinds(const char* description, const std::vector<Words>& kinds) {
        return machine(description, [&](hwloc_topology_t map) {
            for (Words kind : kinds) {
                hwloc_bitmap_t threads = hwloc_bitmap_alloc();
                hwloc_bitmap_list_sscanf(threads, kind[0].c_str());
                hwloc_info_s info{kind[1].data(), kind[2].data()};
                hwloc_cpukinds_register(map, threads, -1, 1, &info, 0);
                hwloc_bitmap_free(threads);
            }
        });
    }

    json cpu_hardware() const { return row(answer({"devices"}).at("devices"), "id", "cpu").at("hardware"); }
};

TEST_F(Topologies, TheMeasuringCoreIsOfTheFastestKind) {
    for (const Words& property :
         {Words{"CoreType", "IntelCore", "IntelAtom"}, Words{"FrequencyMaxMHz", "5000", "3900"},
          Words{"LinuxCapacity", "1024", "446"}}) {
        const auto measuring_thread = [&](const char* fast, const char* slow) {
            return with_kinds("pack:1 core:8 pu:1",
                              {{fast, property[0], property[1]}, {slow, property[0], property[2]}})
                .measuring_core()
                .first_thread;
        };
        EXPECT_EQ(measuring_thread("0-2", "3-7"), 2) << property[0];
        EXPECT_EQ(measuring_thread("4-5", "0-3,6-7"), 5) << property[0];
        EXPECT_EQ(cpu_hardware().at("core_kind"), "performance");
    }
}

TEST_F(Topologies, AFavouredCoreChangesNeitherTheCoreNorTheIdentity) {
    const MachineMap map =
        with_kinds("pack:2 numa:1 core:4 pu:1",
                   {{"1,5", "FrequencyMaxMHz", "5300"}, {"0,2-4,6-7", "FrequencyMaxMHz", "5100"}});
    EXPECT_EQ(map.measuring_core().first_thread, 3);
    EXPECT_EQ(cpu_hardware(), (json{{"cores", "1"}, {"model", "CPU"}}));
}

TEST_F(Topologies, UnlikeArmProcessorsHaveUnlikeNames) {
    const auto name_of_part = [&](const char* part) {
        return machine("pack:1 core:2 pu:1",
                       [&](hwloc_topology_t map) {
                           hwloc_obj_t package = hwloc_get_obj_by_type(map, HWLOC_OBJ_PACKAGE, 0);
                           hwloc_obj_add_info(package, "CPUImplementer", "0x41");
                           hwloc_obj_add_info(package, "CPUPart", part);
                       })
            .cpu_model();
    };
    EXPECT_NE(name_of_part("0xd0c"), name_of_part("0xd4f"));

    // Where hwloc has no numbers, Linux gives each core's.
    with_kinds("pack:1 core:2 pu:1", {});
    const char* core =
        "processor\t: {}\nCPU implementer\t: 0x41\nCPU variant\t: 0x3\nCPU part\t: {}\nCPU revision\t: 1\n\n";
    write("root/proc/cpuinfo",
          fmt::format(fmt::runtime(core), 0, "0xd05") + fmt::format(fmt::runtime(core), 1, "0xd0b"));
    const MachineMap map;
    setenv("HWLOC_FSROOT", (folder / "root").c_str(), 1);
    EXPECT_EQ(map.cpu_model(), "Arm (implementer 0x41, part 0xd0b, variant 0x3, revision 1)");
    unsetenv("HWLOC_FSROOT");
}

TEST_F(Topologies, OnlyTheHostsMemoryCountsAndOnlyTheCoresOwnIsInterleaved) {
    // Each package has a GPU's memory, its own, an empty partition of the GPU, and an expander.
    const std::string description = fmt::format("pack:2 {0} {0} {0} {0} core:2 pu:1", "[numa(memory=1GB)]");
    const MachineMap map = machine(description.c_str(), [](hwloc_topology_t edited) {
        for (const int first : {0, 4}) {
            hwloc_get_numanode_obj_by_os_index(edited, first)->subtype = strdup("GPUMemory");
            hwloc_get_numanode_obj_by_os_index(edited, first + 2)->attr->numanode.local_memory = 0;
        }
    });
    EXPECT_THAT(map.topology().numa_nodes, testing::ElementsAre(1, 3, 5, 7));
    EXPECT_THAT(map.nodes_of_cores(), testing::ElementsAre(1, 5));
    EXPECT_EQ(map.measuring_core().numa_node, 1);
}

TEST_F(Topologies, ACoreWithNoMemoryTakesTheNearestAndIsNotPreferred) {
    const auto with_memory_on = [&](const char* list) {
        return machine("pack:2 group:2 numa:1 core:1 pu:1", [&](hwloc_topology_t map) {
            hwloc_bitmap_t nodes = hwloc_bitmap_alloc();
            hwloc_bitmap_list_sscanf(nodes, list);
            hwloc_topology_restrict(map, nodes, HWLOC_RESTRICT_FLAG_BYNODESET);
            hwloc_bitmap_free(nodes);
        });
    };
    const MachineMap map = with_memory_on("0,3");
    EXPECT_EQ(map.measuring_core().first_thread, 0);
    std::vector<int> nodes;
    for (const auto& core : map.other_cores()) nodes.push_back(core.numa_node);
    EXPECT_THAT(nodes, testing::ElementsAre(0, 3, 3));

    with_memory_on("2-3");
    environment["HWLOC_THISSYSTEM"] = "1";
    answer({"calibrate", "triad", "--device", "cpu", "--budget", "2s"});
}

}  // namespace
}  // namespace perfcal::test
