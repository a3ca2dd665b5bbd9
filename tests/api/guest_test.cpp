// libperfcal lives in other people's processes.

#include <dlfcn.h>
#include <unistd.h>

#include <cfenv>
#include <perfcal/perfcal.hpp>
#include <sstream>

#include "core/text.h"
#include "db/sqlite.h"
#include "tests/support/machine.h"
#include "tests/support/sandbox.h"

namespace {
thread_local size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(size_t bytes) {
    ++allocations;
    if (void* memory = std::malloc(bytes)) return memory;
    throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, size_t /*bytes*/) noexcept {
    std::free(memory);
}

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class Guest : public Sandbox {
public:
    Guest() { Machine::with_gpu().store(database()); }

    Words symbols(const char* which) {
        program = "/usr/bin/nm";
        std::istringstream lines(perfcal({"-D", "-j", which, library}).out);
        return {std::istream_iterator<std::string>(lines), {}};
    }

    fs::path library = build_folder() / "lib" / "libperfcal.so";
};

TEST_F(Guest, ExportsOnlyItsOwnNamesAndCallsNothingThatEndsOrTakesOverAProcess) {
    const Words exported = symbols("--defined-only");
    EXPECT_THAT(exported,
                AllOf(testing::Contains("perfcal_open"), testing::Each(testing::StartsWith("perfcal_"))));
    EXPECT_THAT(symbols("--undefined-only"),
                testing::Each(testing::Not(testing::MatchesRegex(
                    "(_?exit|abort|signal|sigaction|dlopen|fork|printf|puts|stderr|stdout)@.*"))));
}

TEST_F(Guest, BringsNoOpenMpRuntime) {
    program = "/usr/bin/ldd";
    EXPECT_THAT(perfcal({library}).out, AllOf(HasSubstr("sqlite"), testing::Not(HasSubstr("omp."))));
}

TEST_F(Guest, RaisesNothingThatAHostMayTrap) {
    Connection(database(), Connection::Mode::open).script("DELETE FROM model");
    std::feclearexcept(FE_ALL_EXCEPT);
    const api::Models models(database().c_str());
    const api::Model model = models.find("stream", "cuda0").value();
    const api::Scheduler scheduler(models, {"cpu", "cuda0", "cuda1"});
    for (const int64_t n : {int64_t{1}, int64_t{5000}, INT64_MAX}) {
        model.observe({n}, model.predict({n}).time_us);
        perfcal_buffer buffer{n, PERFCAL_HOST_MEMORY, PERFCAL_READWRITE | PERFCAL_RETURN};
        perfcal_placement placement = scheduler.place({"stream", &n, 1, &buffer, 1}, 0);
        scheduler.ended(placement);
    }
    models.flush();
    EXPECT_EQ(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW), 0);
}

TEST_F(Guest, PredictsAndPlacesWithoutAllocating) {
    const api::Models models(database().c_str());
    const api::Model model = models.find("stream", "cpu").value();
    const api::Scheduler scheduler(models);
    int64_t n = 5;
    perfcal_buffer buffer{4096, PERFCAL_HOST_MEMORY, PERFCAL_READ};
    const perfcal_task task{"stream", &n, 1, &buffer, 1};
    const size_t at_first = allocations;
    scheduler.place(task, 0);
    const size_t once_known = allocations;
    for (n = 1; n < 1'000'000'000; n *= 10) {
        model.predict({n});
        scheduler.place(task, 0);
    }
    EXPECT_EQ(allocations, once_known);
    EXPECT_GT(once_known, at_first);
}

TEST_F(Guest, IsUnloadedByDlclose) {
    const fs::path copy = folder / "libcopy.so";
    fs::copy(library, copy);
    for (int pass = 0; pass < 2; ++pass) {
        void* handle = dlopen(copy.c_str(), RTLD_NOW | RTLD_DEEPBIND);
        ASSERT_NE(handle, nullptr) << dlerror();
        const auto open = reinterpret_cast<decltype(&perfcal_open)>(dlsym(handle, "perfcal_open"));
        perfcal_models* models = nullptr;
        EXPECT_EQ(open("/no/such.db", &models), PERFCAL_BAD_DATABASE);
        EXPECT_EQ(open(database().c_str(), &models), PERFCAL_OK);
        reinterpret_cast<decltype(&perfcal_close)>(dlsym(handle, "perfcal_close"))(models);
        dlclose(handle);
        EXPECT_EQ(dlopen(copy.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
    }
}

TEST_F(Guest, ReadsADatabaseThatItCannotWrite) {
    const auto as_a_stranger = [&] {
        // Permissions do not bind root.
        if (getuid() == 0 && setuid(65534) != 0) _exit(2);
        const api::Models models(database().c_str());
        const api::Model model = models.find("stream", "cpu").value();
        model.observe({1000}, model.predict({1000}).time_us);
        _exit(perfcal_flush(models.get()) == PERFCAL_BAD_DATABASE ? 0 : 1);
    };
    fs::permissions(database(), fs::perms{0444});
    fs::permissions(folder, fs::perms{0555});
    EXPECT_EXIT(as_a_stranger(), testing::ExitedWithCode(0), "^$");
    fs::permissions(folder, fs::perms{0700});
}

TEST_F(Guest, ADamagedOrNewerDatabaseIsAStatus) {
    const std::string sound = read_file(database());
    const auto status_of = [&](const std::string& bytes) {
        perfcal_models* models = nullptr;
        const perfcal_status status = perfcal_open(write("other.db", bytes).c_str(), &models);
        perfcal_close(models);
        return status;
    };
    EXPECT_EQ(status_of(sound.substr(0, sound.size() / 2)), PERFCAL_BAD_DATABASE);
    EXPECT_EQ(status_of(std::string(sound).replace(63, 1, "\x7f")), PERFCAL_BAD_DATABASE);
    EXPECT_THAT(perfcal_last_error(), HasSubstr("newer"));
    for (size_t start = 100; start + 64 < sound.size(); start += 997) {
        EXPECT_THAT(status_of(std::string(sound).replace(start, 64, 64, '\x55')),
                    testing::AnyOf(PERFCAL_OK, PERFCAL_BAD_DATABASE));
    }
}

}  // namespace
}  // namespace perfcal::test
