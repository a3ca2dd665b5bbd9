#include <sstream>

#include "core/text.h"
#include "db/run_writer.h"
#include "db/sqlite.h"
#include "formats/starpu/bus_files.h"
#include "formats/starpu/footprint.h"
#include "formats/starpu/model_folder.h"
#include "host/machine.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class Starpu : public ProgramTest {
public:
    Starpu() {
        environment.insert({{"STARPU_HOSTNAME", "node"},
                            {"STARPU_PERF_MODEL_DIR", folder / "models"},
                            {"OPENBLAS_NUM_THREADS", "1"}});
    }

    json exported(const std::string& mapping_text, int status = 0) const {
        return answer({"export", "starpu", "--app", write("app.toml", mapping_text), "--dir", "models"},
                      status);
    }

    Finished run(const fs::path& other, const Words& arguments = {}) {
        const fs::path own = std::exchange(program, other);
        Finished finished = perfcal(arguments);
        program = own;
        return finished;
    }

    /// Up to the end of the line.
    static std::vector<double> numbers_after(const std::string& text, const std::string& start) {
        const size_t first = text.find(start) + start.size();
        std::istringstream line(text.substr(first, text.find('\n', first) - first));
        return {std::istream_iterator<double>(line), {}};
    }

    starpu::ModelFile copy_model() const {
        return starpu::parse_model("copy", read_file(folder / "models/codelets/45/copy.node"));
    }

    /// Of the first implementation; none if the file lacks the device.
    std::map<uint32_t, starpu::Implementation::Line> entries_on(starpu::WorkerType type, int index) const {
        for (const auto& [devices, implementations] : copy_model()) {
            if (devices == std::vector<starpu::Combination::Device>{{static_cast<int>(type), index}})
                return implementations.at(0).entries;
        }
        return {};
    }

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

    const std::string mapping = R"(sizes = [{ name = "n", values = [1024, 100000, 500000] }]
        [[task]]
        symbol = "copy"
        codelet = "stream"
        sizes = { n = "n" }
        terms = ["n"]
        buffers = [{ type = "vector", shape = ["n"], element_bytes = 4 }])";
};

TEST_F(Starpu, FootprintsAreThoseThatStarpuComputes) {
    const auto footprint = [&](const std::string& keys) {
        const auto path = write("app.toml", "[[task]]\nsymbol = 's'\ncodelet = 'c'\n" + keys);
        return starpu::footprint_of(read_application(path).tasks.at(0), {});
    };
    EXPECT_EQ(footprint(""), 0);
    EXPECT_EQ(footprint("size_base = 1048576"), 0xf8186006);
    EXPECT_EQ(footprint("buffers = [{ type = 'void' }]"), 0xb4059432);
    EXPECT_EQ(footprint("buffers = [{ type = 'block', shape = [16, 32, 64], element_bytes = 4 }]"),
              0x80aa02dd);
    EXPECT_EQ(footprint("buffers = [{ type = 'matrix', shape = [128, 256], element_bytes = 4 },"
                        "{ type = 'vector', shape = [256], element_bytes = 4 }, { type = 'variable', "
                        "element_bytes = 8 }]"),
              0xa3097bf1);
}

TEST_F(Starpu, TimesFarBeyondTheMeasuredSizesAreCalledRough) {
    Machine::with_gpu().store(database());
    const auto warnings = [&](const std::string& text) {
        return perfcal({"export", "starpu", "--app", write("app.toml", text), "--dir", "models"}).err;
    };
    EXPECT_THAT(warnings(mapping), testing::Not(HasSubstr("rough")));
    EXPECT_THAT(warnings(replace_all(mapping, "500000", "2000000000")), HasSubstr("rough"));
}

TEST_F(Starpu, EntriesRegressionsAndTheBusHoldThePredictions) {
    Machine::with_gpu().store(database());
    EXPECT_EQ(exported(mapping).at("files").size(), 7);
    const std::string text = read_file(folder / "models/codelets/45/copy.node");
    const std::string on_gpu = text.substr(text.rfind("# one device"));
    EXPECT_THAT(on_gpu, HasSubstr("\n1\n1\n0\n1\n"));
    const auto near = [](double value) { return testing::DoubleNear(value, 0.02 * value + 1e-3); };
    const auto entry = numbers_after(on_gpu, "a3d3725e");
    EXPECT_THAT(entry,
                testing::ElementsAre(4096, 2048, near(10.1), testing::Gt(0), near(101), testing::Gt(0), 10));
    EXPECT_THAT(numbers_after(on_gpu, "+ c\n"), testing::ElementsAre(near(2.5e-5), near(1), near(10)));
    EXPECT_THAT(numbers_after(on_gpu, "coefficients\n"), testing::ElementsAre(2, near(10), near(1e-4)));
    const auto law = numbers_after(text, "greatest size\n");
    EXPECT_THAT(law.at(4) * std::pow(400'000, law[5]), near(1000));

    const auto bandwidth = starpu::parse_bus_matrix(read_file(folder / "models/bus/node.bandwidth"), 2);
    EXPECT_THAT(bandwidth, testing::ElementsAre(testing::ElementsAre(0, near(10'000)),
                                                testing::ElementsAre(near(5000), 0)));
}

TEST_F(Starpu, KeepsStarpusCountsAndOtherLinksAndBacksUpWhatItReplaces) {
    Machine::with_gpu().store(database());
    const std::string matrix = "# to 0\n0\t1\t2\tnan\n3\t0\t4\tnan\n5\t6\t0\tnan\n";
    write("models/bus/node.config", "# counts\n8 # CPUs\n1\n2\n0\n0\n0\n");
    for (const char* name : {"models/bus/node.latency", "models/bus/node.bandwidth", "elsewhere"})
        write(name, matrix);
    fs::create_directories(folder / "models/codelets/45");
    fs::create_symlink(folder / "elsewhere", folder / "models/codelets/45/copy.node");
    write("models/bus/node.affinity", "its own");
    const json result = exported(mapping);
    EXPECT_EQ(result.at("files").size(), 5);
    EXPECT_EQ(read_file(folder / "models/bus/node.affinity"), "its own");
    EXPECT_EQ(read_file(folder / result.at("backup") / "bus/node.latency"), matrix);
    EXPECT_EQ(read_file(folder / "elsewhere"), matrix);
    EXPECT_THAT(starpu::parse_bus_matrix(read_file(folder / "models/bus/node.latency"), 3)[0],
                testing::ElementsAre(0, testing::DoubleNear(5, 0.1), 2));
    EXPECT_EQ(exported(mapping).at("backup"), nullptr);
}

TEST_F(Starpu, KeepsTheEntriesImplementationsAndDevicesThatItDoesNotReplace) {
    Machine::with_gpu().store(database());
    const std::string learnt = "0badf00d\t200            \tnan\t7.616720e+00\t1.5\t76.1672\t602.6\t10";
    const std::string laws = "1 2 3 4 0.5 1.25 40 100 9000\n# a b c\nnan\tnan\t-nan\n";
    for (const std::string format : {"44", "45"}) {
        const std::string start = laws + (format == "45" ? "2\t1.5\t2.5\n" : "");
        const std::string one = "1\n" + start + learnt + "\n\n";
        // A core under another index, a second GPU, four cores together, and a core with a GPU.
        const std::string text = fmt::format(
            "# version\n{0}\n4\n1\n0\n3\n1\n2\n2\n{1}{2}\nA3D3725E 4096 99 0 990 98010 10\n{3}"
            "1\n1\n1\n1\n1\n{3}1\n0\n0\n4\n1\n{3}2\n0\n0\n1\n1\n0\n1\n1\n{3}",
            format, start, learnt, one);
        write("models/codelets/45/copy.node", text);
        const starpu::ModelFile before = starpu::parse_model("", text);
        exported(mapping);
        const starpu::ModelFile after = copy_model();
        ASSERT_EQ(after.size(), 5);
        EXPECT_TRUE(std::equal(before.begin() + 1, before.end(), after.begin() + 1));
        EXPECT_EQ(after[0].implementations.at(1), before[0].implementations.at(1));
        const auto& on_core = after[0].implementations[0].entries;
        EXPECT_EQ(on_core.size(), 4);
        EXPECT_EQ(on_core.at(0x0badf00d).text, learnt);
        EXPECT_NEAR(numbers_after(on_core.at(0xa3d3725e).text, "a3d3725e").at(2), 10.24, 0.2);

        answer({"export", "starpu", "--app", "app.toml", "--device", "cpu"});
        EXPECT_EQ(copy_model(), after);
    }
}

TEST_F(Starpu, AFileThatCannotBeReadIsNamedAndBackedUp) {
    Machine::with_gpu().store(database());
    const std::string start = "45\n1\n1\n0\n0\n1\n1\n2\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n";
    for (const char* entries :
         {"1 4 0 5 0 50 250 10\n", "1 4 0 5,5 0 50 250 10\n", "1 4 0 5 nan 50 250 10\n"}) {
        write("models/codelets/45/copy.node", start + entries);
        const Finished finished =
            perfcal({"export", "starpu", "--app", write("app.toml", mapping), "--json"});
        EXPECT_THAT(finished.err, HasSubstr("copy.node:12: expected an entry"));
        const std::string backup = json::parse(finished.out).at("backup");
        EXPECT_EQ(read_file(backup + "/codelets/45/copy.node"), start + entries);
        EXPECT_EQ(copy_model().size(), 2);
    }
}

TEST_F(Starpu, ARefusedSizeLosesItsExportedEntryAndTheLawsButNotALearntOne) {
    const auto entry = [](int64_t size) { return starpu::Entry{size, 0, 5, 0}; };
    const std::pair cpu(starpu::WorkerType::cpu, 0);
    starpu::ModelFile file;
    starpu::revise(file, {{cpu, {{{{{1, entry(10)}, {2, entry(200)}, {3, entry(300)}, {4, entry(400)}}}}}}},
                   {});
    starpu::Implementation& only = file.at(0).implementations.at(0);
    const std::set<starpu::EntryKey> own{{starpu::Arch{}, 1}, {starpu::Arch{}, 2}, {starpu::Arch{}, 4}};
    ASSERT_NE(only.power_law, starpu::Implementation{}.power_law);
    EXPECT_EQ(starpu::revise(file, {{cpu, {{{{{1, entry(10)}}}, {2, 3}}}}}, own).withdrawn, 1);
    EXPECT_THAT(only.entries, testing::ElementsAre(testing::Key(1), testing::Key(3), testing::Key(4)));
    EXPECT_EQ(only.power_law, starpu::Implementation{}.power_law);
}

TEST_F(Starpu, TheListSaysWhichEntriesMayBeWithdrawn) {
    const Invocation invocation{};
    const auto opened = [&] { return starpu::ModelFolder(folder / "models", "node", invocation); };
    const auto as_starpu_writes = [&](const std::vector<std::pair<int, int>>& footprints_and_samples) {
        std::string text = fmt::format("45\n1\n1\n0\n0\n1\n1\n{}\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n",
                                       footprints_and_samples.size());
        for (const auto& [footprint, samples] : footprints_and_samples)
            text += fmt::format("{} 4 0 5 0 {} {} {}\n", footprint, 5 * samples, 25 * samples, samples);
        write("models/codelets/45/copy.node", text);
    };
    const auto revise_with = [&](const starpu::Revision& revision) {
        starpu::Revisions revisions;
        revisions[{starpu::WorkerType::cpu, 0}].push_back(revision);
        starpu::ModelFolder models = opened();
        models.write(models.revised({{"copy", revisions}}).at(0));
        return entries_on(starpu::WorkerType::cpu, 0);
    };
    using testing::Key;
    // With no list, 1 and 2 may be release 1.0.0's.
    as_starpu_writes({{1, 10}, {2, 10}, {3, 25}});
    starpu::Revision first{.refused = {1, 3}};
    first.predictions.entries[4] = {4, 0, 5, 0};
    EXPECT_THAT(revise_with(first), testing::ElementsAre(Key(2), Key(3), Key(4)));
    EXPECT_EQ(opened().read_history().at("copy").exported, 1);

    // StarPU adds samples to the prediction, and calibrates 5.
    as_starpu_writes({{2, 10}, {3, 25}, {4, 12}, {5, 10}});
    EXPECT_THAT(revise_with({.is_all_refused = true}), testing::ElementsAre(Key(3), Key(5)));
}

TEST_F(Starpu, WhatWasExportedForADeviceThatIsNoLongerServedIsWithdrawn) {
    Machine::with_gpu().store(database());
    exported(mapping);
    const auto on_core = entries_on(starpu::WorkerType::cpu, 0);
    const auto miscompute_on = [&](const std::string& device) {
        Database opened = Database::open_for_writing(database());
        RunWriter writer(opened, {.host = host_name()});
        writer.add(timed_series(device, "v", {}).record,
                   {{1000}, 1, 1, Failure{Outcome::wrong_result, Phase::verify, "y[0] is wrong"}});
        writer.finish(RunStatus::complete);
    };
    fs::remove(database());
    Machine host;
    host.add("cpu", 0, 1e-2);
    host.store(database());
    exported(mapping);
    EXPECT_EQ(entries_on(starpu::WorkerType::cuda, 0).size(), 3);

    miscompute_on("cuda0");
    EXPECT_THAT(perfcal({"export", "starpu", "--app", "app.toml"}).err, HasSubstr("copy.node loses 3 times"));
    EXPECT_EQ(copy_model().size(), 1);
    EXPECT_EQ(entries_on(starpu::WorkerType::cpu, 0), on_core);

    fs::remove(database());
    miscompute_on("cpu");
    exported(mapping, 3);
    EXPECT_THAT(copy_model(), testing::IsEmpty());
}

TEST_F(Starpu, TheBusKeepsOtherKindsOfDeviceAndThoseNotAskedFor) {
    Machine::with_gpu().store(database());
    const auto first_row = [&](const char* config, const Words& flags) {
        write("models/bus/node.config", config);
        for (const char* name : {"models/bus/node.latency", "models/bus/node.bandwidth"})
            write(name, "0\t1\t2.12345678\tnan\n3\t0\t4\tnan\n5\t6\t0\tnan\n");
        Words words{"export", "starpu", "--app", write("app.toml", mapping)};
        words.insert(words.end(), flags.begin(), flags.end());
        answer(words);
        const auto matrix = starpu::parse_bus_matrix(read_file(folder / "models/bus/node.latency"), 0);
        EXPECT_THAT(matrix.at(2), testing::ElementsAre(5, 6, 0));
        return matrix[0];
    };
    const auto replaced_row = testing::ElementsAre(0, testing::DoubleNear(5, 0.1), 2.12345678);
    EXPECT_THAT(first_row("8\n1\n1\n0\n0\n1\n", {}), replaced_row);
    EXPECT_THAT(first_row("8 # CPUs\n2 # CUDA\n0 # OpenCL\n0 # MIC\n", {}), replaced_row);
    EXPECT_THAT(first_row("8\n1\n1\n0\n0\n1\n", {"--device", "cpu"}), testing::ElementsAre(0, 1, 2.12345678));
}

TEST_F(Starpu, TheBusHasNumaNodesInTheirLogicalOrder) {
    Machine machine;
    machine.add("cpu", 0, 1e-2);
    for (const auto kind : {TransferKind::h2d_pinned, TransferKind::d2h_pinned}) {
        machine.link(kind, "cuda0", 1000, "numa0");
        machine.link(kind, "cuda0", 8000, "numa8");
    }
    machine.store(database());
    Connection(database(), Connection::Mode::open)
        .run("UPDATE run SET topology = json_set(topology, '$.numa_nodes', json('[8,0]'))");
    const auto from_gpu = [&](size_t numa_nodes) {
        write("models/bus/node.config", fmt::format("8\n{}\n1\n0\n0\n0\n", numa_nodes));
        const starpu::BusMatrix sevens(numa_nodes + 1, std::vector(numa_nodes + 1, 7.0));
        for (const char* name : {"models/bus/node.latency", "models/bus/node.bandwidth"})
            write(name, starpu::bus_matrix_text(sevens));
        exported(mapping);
        return starpu::parse_bus_matrix(read_file(folder / "models/bus/node.bandwidth"), 0).back();
    };
    EXPECT_THAT(from_gpu(2),
                testing::ElementsAre(testing::DoubleNear(8000, 160), testing::DoubleNear(1000, 20), 0));
    EXPECT_THAT(from_gpu(3), testing::ElementsAre(7, 7, 7, 0));
}

TEST_F(Starpu, OpenclDevicesGetTheirOwnModelsInTheLoadersOrder) {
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

TEST_F(Starpu, ANewOpenclDeviceDoesNotInheritTheEntriesAtItsIndex) {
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

TEST_F(Starpu, ABadMappingWritesNothingAndAMissingModelNamesItsCommand) {
    Machine::with_gpu().store(database());
    for (const char* symbol : {"../../escape", "/tmp/escape", "..", ""})
        EXPECT_THAT(exported(replaced(mapping, "copy", symbol), 2).at("error"), HasSubstr("app.toml:3"));
    EXPECT_THAT(exported(replaced(mapping, "{ n =", "{ m ="), 2).at("error"), HasSubstr("app.toml:2"));
    EXPECT_THAT(exported(replaced(mapping, "shape = [\"n\"]", "shape = [\"n - 2000\"]"), 2).at("error"),
                HasSubstr("1 or more"));
    EXPECT_THAT(exported(replaced(mapping, "stream", "straem"), 2).at("error"),
                HasSubstr("did you mean 'stream'"));
    EXPECT_THAT(exported(mapping + "\nvariants = { cpu = ['w'] }", 2).at("error"),
                HasSubstr("the variant 'w'"));
    answer({"export", "starpu", "--app", "cholesky", "--host", "../up"}, 2);
    EXPECT_FALSE(fs::exists(folder / "models"));
    EXPECT_EQ(exported(replaced(mapping, "stream", "triad"), 3).at("missing").at(0).at("command"),
              "perfcal calibrate triad");
}

TEST_F(Starpu, NobodyIsToldToCalibrateAnImportedCodelet) {
    Machine::with_gpu().store(database());
    answer({"import", write("times.csv", "codelet,n,time_us\nrowsum,1000,1\nrowsum,100000,100\n"), "--device",
            "cpu"});
    const json on_gpu = exported(replaced(mapping, "stream", "rowsum")).at("missing").at(0);
    EXPECT_EQ(on_gpu.at("command"), "perfcal learn starpu --help");
    const json nowhere = answer({"export", "starpu", "--app", "app.toml", "--device", "cuda0"}, 3);
    EXPECT_EQ(nowhere.at("missing").at(0).at("command"), on_gpu.at("command"));
}

TEST_F(Starpu, DebiansCholeskyFindsItselfCalibrated) {
    answer({"calibrate", "spotrf", "strsm", "ssyrk", "sgemm", "--device", "cpu", "--budget", "10s",
            "--target-error", "50%"});
    environment["STARPU_SCHED"] = "dmda";
    const Words tiles_of_96{"-size", "384", "-nblocks", "4"};
    ASSERT_THAT(run(STARPU_CHOLESKY, tiles_of_96).err, HasSubstr("not calibrated enough"));
    ASSERT_EQ(run(STARPU_CHOLESKY, {"-size", "400", "-nblocks", "8"}).status, 0);  // no tile of the export's
    const json result = answer({"export", "starpu", "--app", "cholesky"});
    EXPECT_NE(result.at("backup"), nullptr);
    std::map<std::string, std::string> texts;
    for (const std::string file : result.at("files")) texts[file] = read_file(file);
    EXPECT_EQ(texts.size(), 7);
    EXPECT_THAT(texts, testing::Contains(testing::Pair(HasSubstr("chol_model_22"), HasSubstr("e058c0c3"))));
    for (const Words& arguments : {tiles_of_96, Words{"-size", "672", "-nblocks", "3"}}) {
        const Finished finished = run(STARPU_CHOLESKY, arguments);
        EXPECT_EQ(finished.status, 0);
        EXPECT_THAT(finished.err, testing::Not(HasSubstr("calibrat")));
    }
    for (const auto& [file, text] : texts) EXPECT_EQ(read_file(file), text) << file;
}

TEST_F(Starpu, TheExamplesRun) {
    REQUIRE_BACKEND("opencl");
    const auto example = [&](const std::string& name) {
        return run(build_folder() / "bin" / ("example-" + name));
    };
    EXPECT_THAT(example("fortran").err, HasSubstr("run `perfcal calibrate`"));
    answer({"calibrate", "triad", "--device", "cpu,opencl0", "--budget", "20s", "--target-error", "50%"});
    const double time_us =
        answer({"predict", "triad", "n=1e6", "--device", "cpu"}).at("predictions").at(0).at("time_us");
    for (const char* name : {"c", "fortran"})
        EXPECT_THAT(example(name).out, AllOf(HasSubstr(fmt::format("one core: {:.1f} us", time_us)),
                                             HasSubstr("task 4: worker")));
    EXPECT_THAT(example("cpp").out, HasSubstr("corrected: "));

    environment.insert({{"STARPU_OPENCL_ON_CPUS", "1"}, {"STARPU_NCPU", "1"}, {"STARPU_NOPENCL", "1"}});
    const json files = exported(replaced(mapping, "stream", "triad")).at("files");
    const std::string bandwidth = read_file(folder / "models/bus/node.bandwidth");
    const Finished finished = run(build_folder() / "bin" / "example-starpu", {"--feedback"});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.out, AllOf(testing::ContainsRegex("[1-9][0-9]* tasks on CPU"),
                                    testing::ContainsRegex("[1-9][0-9]* tasks on OpenCL")));
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("not calibrated")));
    // StarPU writes these two whenever it has measured the bus for want of a file.
    EXPECT_EQ(read_file(folder / "models/bus/node.affinity"), "# GPU\tNUMA0\t\n0\t0\t\n");
    EXPECT_EQ(read_file(folder / "models/bus/node.platform.xml"), starpu::bus_platform_text);
    EXPECT_EQ(files.size(), 7);
    EXPECT_EQ(read_file(folder / "models/bus/node.bandwidth"), bandwidth);
    EXPECT_EQ(sql("SELECT DISTINCT device FROM observation JOIN series ON series.id = series_id ORDER BY 1"),
              (Words{"cpu", "opencl0"}));
}

}  // namespace
}  // namespace perfcal::test
