#include "host/hardware.h"

#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class Hardware : public Sandbox {
public:
    /// Each slot is its bank's name and its own; an empty one is marked by a leading "-".
    double memory_of(const std::vector<std::pair<std::string, std::string>>& slots) const {
        std::string text = "I:123\nE:MEMORY_ARRAY_NUM_DEVICES=4\n";
        for (size_t i = 0; i < slots.size(); ++i) {
            const auto& [bank, name] = slots[i];
            const std::string key = fmt::format("E:MEMORY_DEVICE_{}_", i);
            text += fmt::format("{0}BANK_LOCATOR={1}\n{0}LOCATOR={2}\n", key, bank, name);
            text += name.starts_with('-') ? key + "PRESENT=0\n"
                                          : fmt::format(
                                                "{0}SIZE=34359738368\n{0}DATA_WIDTH=64\n{0}SPEED_MTS=4800\n{"
                                                "0}CONFIGURED_SPEED_MTS=3200\n",
                                                key);
        }
        write("run/udev/data/+dmi:id", text);
        return memory_channels_gb_per_s(folder);
    }
};

TEST_F(Hardware, CountsFilledChannelsAndNeverGuessesThem) {
    EXPECT_EQ(memory_channels_gb_per_s(folder), 0);
    EXPECT_DOUBLE_EQ(memory_of({{"P0 CHANNEL A", "DIMM 0"},
                                {"P0 CHANNEL A", "DIMM 1"},
                                {"P1 CHANNEL A", "DIMM 0"},
                                {"P1 CHANNEL B", "-DIMM 0"}}),
                     51.2);
    EXPECT_DOUBLE_EQ(memory_of({{"P0_Node0_Channel1_Dimm0", "A"}, {"P0_Node0_Channel10_Dimm0", "B"}}), 51.2);
    EXPECT_DOUBLE_EQ(memory_of({{"BANK 0", "ChannelA-DIMM0"}, {"BANK 1", "ChannelA-DIMM1"}}), 25.6);
    EXPECT_EQ(memory_of({{"Not Specified", "A1"}, {"Not Specified", "A2"}}), 0);
}

TEST_F(Hardware, ALinkIsAsGoodAsItsWorstPortAndHiddenInAVirtualMachine) {
    std::string port = "sys/devices/pci0000:00";
    for (const auto& [name, speed, width] : {std::tuple{"/0000:00:01.0", "16.0", "16"},
                                             {"/0000:01:00.0", "32.0", "8"},
                                             {"/0000:02:00.0", "32.0", "16"}}) {
        port += name;
        write(port + "/max_link_speed", fmt::format("{} GT/s PCIe\n", speed));
        write(port + "/max_link_width", "16\n");
        write(port + "/current_link_speed", "2.5 GT/s PCIe\n");
        write(port + "/current_link_width", fmt::format("{}\n", width));
    }
    create_directories(folder / "sys/bus/pci/devices");
    create_directory_symlink(folder / port, folder / "sys/bus/pci/devices/0000:02:00.0");
    const auto link = [&](const char* address, LinkState state) {
        const PcieLink found = pcie_link(address, state, folder);
        return std::pair(found.generation, found.width);
    };
    EXPECT_EQ(link("0000:02:00.0", LinkState::best), std::pair(4, 16));
    EXPECT_EQ(link("0000:02:00.0", LinkState::current), std::pair(1, 8));
    EXPECT_EQ(link("0000:09:00.0", LinkState::best), std::pair(0, 0));
    EXPECT_TRUE(is_pci_path_visible("0000:02:00.0", folder));
    write("proc/cpuinfo", "flags\t: fpu hypervisor avx\n");
    EXPECT_FALSE(is_pci_path_visible("0000:02:00.0", folder));
}

TEST_F(Hardware, ReadsTheBaseClockAndTheErrorCounts) {
    EXPECT_EQ(base_clock_mhz(3, folder), 0);
    write("sys/devices/system/cpu/cpu3/acpi_cppc/nominal_freq", "2450\n");
    EXPECT_EQ(base_clock_mhz(3, folder), 2450);
    write("sys/devices/system/cpu/cpu3/cpufreq/base_frequency", "2100000\n");
    EXPECT_EQ(base_clock_mhz(3, folder), 2100);

    write("sys/devices/system/edac/mc/power/control", "auto\n");
    EXPECT_FALSE(uncorrected_memory_errors(folder));
    write("sys/devices/system/edac/mc/mc0/ue_count", "0\n");
    write("sys/devices/system/edac/mc/mc1/ue_count", "3\n");
    EXPECT_EQ(uncorrected_memory_errors(folder), 3);
}

}  // namespace
}  // namespace perfcal::test
