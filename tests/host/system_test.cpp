#include "host/system.h"

#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using System = Sandbox;

TEST_F(System, NamesEachDisplayDriverOnce) {
    write("sys/module/nvidia/version", "580.178.04\n");
    write("sys/module/i915/refcnt", "1\n");
    write("sys/class/drm/version", "drm 1.1.0\n");
    for (const auto& [card, module] :
         {std::pair{"card0", "i915"}, {"card1", "nvidia"}, {"renderD128", "i915"}}) {
        const auto driver = folder / "sys/class/drm" / card / "device/driver";
        create_directories(driver);
        create_directory_symlink(folder / "sys/module" / module, driver / "module");
    }
    write("proc/cpuinfo", "model\t: 85\nmodel name\t: A: B\nmicrocode\t: 0x2b\n\nmicrocode\t: 0x2c\n");
    const Properties system = describe_system(folder);
    EXPECT_EQ(system.at("display_driver"), "i915, nvidia 580.178.04");
    EXPECT_EQ(system.at("processor"), "A: B");
    EXPECT_EQ(system.at("microcode"), "0x2b");
    EXPECT_EQ(describe_system(folder / "nothing").at("display_driver"), "");
}

TEST_F(System, TellsALibraryFromAnotherVersionsKernelModule) {
    const auto mismatch = [](const char* library, const char* module) {
        return driver_mismatch(
            {.id = "cuda0", .software = {{"driver_library", library}, {"kernel_module", module}}});
    };
    EXPECT_THAT(mismatch("/compat/libcuda.so.590.1", "580.178.04"),
                AllOf(HasSubstr("590.1"), HasSubstr("580.178.04")));
    EXPECT_EQ(mismatch("/lib/libcuda.so.580.178.04", "580.178.04"), "");
    EXPECT_EQ(mismatch("/lib/libcuda.so.1", "580.178.04"), "");
    EXPECT_EQ(mismatch("/lib/libcuda.so.580.178.04", ""), "");
}

}  // namespace
}  // namespace perfcal::test
