#include "db/sqlite.h"
#include "formats/starpu/bus_files.h"
#include "tests/support/starpu_export.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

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

}  // namespace
}  // namespace perfcal::test
