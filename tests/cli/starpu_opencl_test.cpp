#include "tests/support/starpu_export.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class StarpuOpencl : public Starpu {
public:
    /// A driver that only lists one processor. Its name puts it before PoCL in perfcal's ids, and the loader
    /// puts PoCL's two devices first.
    void add_second_driver() {
        write("driver.c", R"(#include <CL/cl_icd.h>
            #include <string.h>
            static cl_icd_dispatch table, *platform = &table, *device = &table;
            static cl_int give(const void* from, size_t bytes, void* to, size_t* size) {
                if (to) memcpy(to, from, bytes);
                if (size) *size = bytes;
                return CL_SUCCESS;
            }
            static cl_int of_platform(cl_platform_id id, cl_platform_info name, size_t n, void* to, size_t* size) {
                const char* text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                   : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2 x" : "Another";
                return give(text, strlen(text) + 1, to, size);
            }
            static cl_int of_device(cl_device_id id, cl_device_info name, size_t n, void* to, size_t* size) {
                const cl_ulong number = name == CL_DEVICE_PLATFORM ? (cl_ulong)&platform : CL_DEVICE_TYPE_CPU;
                const int is_text = name >= CL_DEVICE_NAME && name <= CL_DEVICE_EXTENSIONS;
                return is_text ? give("other", 6, to, size) : give(&number, n, to, size);
            }
            static cl_int devices(cl_platform_id id, cl_device_type type, cl_uint n, cl_device_id* to, cl_uint* count) {
                if (!(type & CL_DEVICE_TYPE_CPU)) return CL_DEVICE_NOT_FOUND;
                if (to) *to = (cl_device_id)&device;
                if (count) *count = 1;
                return CL_SUCCESS;
            }
            static cl_int keep(cl_device_id id) { return CL_SUCCESS; }
            static cl_int platforms(cl_uint n, cl_platform_id* to, cl_uint* count) {
                table = (cl_icd_dispatch){.clGetPlatformInfo = of_platform, .clGetDeviceIDs = devices,
                                          .clGetDeviceInfo = of_device, .clRetainDevice = keep,
                                          .clReleaseDevice = keep};
                if (to) *to = (cl_platform_id)&platform;
                if (count) *count = 1;
                return CL_SUCCESS;
            }
            void* clGetExtensionFunctionAddress(const char* name) {
                return !strcmp(name, "clGetPlatformInfo") ? (void*)of_platform
                       : !strcmp(name, "clIcdGetPlatformIDsKHR") ? (void*)platforms : NULL;
            })");
        ASSERT_EQ(run("/bin/sh", {"-c", "cc -shared -fPIC driver.c -o driver.so"}).status, 0);
        write("vendors/other.icd", (folder / "driver.so").string() + "\n");
        fs::copy("/etc/OpenCL/vendors/pocl.icd", folder / "vendors");
        environment["OCL_ICD_VENDORS"] = folder / "vendors";
    }

    /// Stores `stream` on each of the devices that are present, with these times at any size.
    void store_on_present(const std::map<std::string, double>& times_us) const {
        const json present = answer({"devices"}).at("devices");
        Machine machine;
        for (const auto& [id, time_us] : times_us) {
            const json found = row(present, "id", id);
            machine.add(id, time_us, 0).device = {
                id, "opencl", found.at("name"), found.at("driver"), "host", found.at("hardware")};
        }
        machine.store(database());
    }

    /// Of the entry for 1024 elements, rounded; 0 if there is none.
    double opencl_time_us(int index) const {
        const auto entries = entries_on(starpu::WorkerType::opencl, index);
        return entries.empty() ? 0 : std::round(numbers_after(entries.at(0xa3d3725e).text, "a3d3725e").at(2));
    }
};

TEST_F(StarpuOpencl, OpenclDevicesGetTheirOwnModelsInTheLoadersOrder) {
    REQUIRE_BACKEND("opencl");
    environment.insert({{"POCL_DEVICES", "basic pthread"}, {"STARPU_OPENCL_ON_CPUS", "1"}});
    add_second_driver();
    ASSERT_EQ(row(answer({"devices"}).at("devices"), "id", "opencl0").at("name"), "other");
    store_on_present({{"opencl0", 10}, {"opencl1", 20}, {"opencl2", 30}});
    const auto times_us = [&](const Words& flags = {}) {
        fs::remove_all(folder / "models");
        Words words{"export", "starpu", "--app", write("app.toml", mapping)};
        words.insert(words.end(), flags.begin(), flags.end());
        perfcal(words);
        return std::vector{opencl_time_us(0), opencl_time_us(1), opencl_time_us(2)};
    };
    EXPECT_THAT(times_us(), testing::ElementsAre(20, 30, 10));
    environment["POCL_DEVICES"] = "pthread";
    environment["OCL_ICD_VENDORS"] = "pocl.icd";
    EXPECT_THAT(times_us(), testing::ElementsAre(30, 0, 0));
    // Of another machine's two drivers, the order is not known.
    EXPECT_THAT(times_us({"--host", "node"}), testing::ElementsAre(0, 0, 0));
}

TEST_F(StarpuOpencl, ANewOpenclDeviceDoesNotInheritTheEntriesAtItsIndex) {
    REQUIRE_BACKEND("opencl");
    environment.insert(
        {{"POCL_DEVICES", "pthread"}, {"OCL_ICD_VENDORS", "pocl.icd"}, {"STARPU_OPENCL_ON_CPUS", "1"}});
    store_on_present({{"opencl0", 30}});
    exported(mapping);
    EXPECT_EQ(opencl_time_us(0), 30);
    environment["POCL_DEVICES"] = "basic pthread";
    exported(mapping);
    EXPECT_EQ(opencl_time_us(0), 0);
    EXPECT_EQ(opencl_time_us(1), 30);
}

}  // namespace
}  // namespace perfcal::test
