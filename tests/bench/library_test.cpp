// Host functions that launch their own work on a GPU back end, as a user would build them.

#include <utility>

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class LibraryVariant : public ProgramTest {
public:
    /// The library copies x to y through the driver that the worker has loaded. Returns the device clock's
    /// methods.
    Words measure(const std::string& backend, const std::string& source) {
        write_scale(backend, {{"copy", ""}}, "from = 4096, to = 16384, multiple_of = 4096");
        const std::string manifest = read_file(folder / "scale.toml");
        const size_t at = manifest.find("source = 'copy");
        write("scale.toml", replaced(replaced(manifest, manifest.substr(at, manifest.find('\n', at) - at),
                                              "library = 'libcopy.so'"),
                                     "2.0", "1.0"));
        write("copy.c", "#include <dlfcn.h>\n" + source);
        const auto perfcal_itself = std::exchange(program, "/usr/bin/cc");
        EXPECT_EQ(perfcal({"-shared", "-fPIC", "copy.c", "-o", "libcopy.so"}).status, 0);
        program = perfcal_itself;
        answer({"calibrate", "scale.toml", "--device", backend + "0"});
        return sql(
            "SELECT DISTINCT method FROM timing JOIN cell ON cell.id = cell_id "
            "JOIN series ON series.id = series_id WHERE clock = 'device' AND variant = 'copy'");
    }
};

TEST_F(LibraryVariant, GetsBuffersAndTheQueueOnOpenCl) {
    REQUIRE_BACKEND("opencl");
    EXPECT_EQ(measure("opencl", R"(
        int clEnqueueCopyBuffer(void *, void *, void *, long, long, long, int, void *, void *);
        void scale(long len, float a, void *x, void *y, void *queue) { clEnqueueCopyBuffer(queue, x, y, 0, 0, 4 * len, 0, 0, 0); })"),
              Words{"events"});
}

TEST_F(LibraryVariant, OneThatSynchronisesOnCudaIsTimedWithoutTheGate) {
    REQUIRE_BACKEND("cuda");
    EXPECT_EQ(measure("cuda", R"(
        void scale(long len, float a, void *x, void *y, void *stream) {
            void *driver = dlopen("libcuda.so.1", RTLD_NOW);
            ((int (*)(void *, void *, long, void *))dlsym(driver, "cuMemcpyDtoDAsync_v2"))(y, x, 4 * len, stream);
            ((int (*)(void *))dlsym(driver, "cuStreamSynchronize"))(stream);
        })"),
              Words{"events"});
}

}  // namespace
}  // namespace perfcal::test
