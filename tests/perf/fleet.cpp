// perfcal-fleet DATABASE NODES FOLDER [REPEATS.csv]
//
// Writes the shards of many nodes like the one that DATABASE calibrated, with the kernels of nodes 7, 77 and
// 177 slowed by 15%. Each node's noise is that of one of the recorded processes, or else 1%.
// scripts/check-fleet merges them.

#include <cmath>
#include <fstream>
#include <random>

#include "core/statistics.h"
#include "core/text.h"
#include "core/transfer.h"
#include "db/database.h"
#include "formats/measurement_csv.h"
#include "host/chunks.h"
#include "host/scratch_folder.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// For each process and codelet, its cells' times over all the processes' medians.
using Noise = std::vector<std::map<std::string, std::vector<double>>>;

Noise recorded_noise(const fs::path& file) {
    std::map<int, Noise::value_type> of_process;
    for (const auto& series : read_measurements(file, {})) {
        std::map<std::array<int64_t, most_sizes>, std::map<int, std::vector<double>>> cells;
        for (const auto& row : series.rows) cells[row.sizes][row.process].push_back(row.time_us);
        for (const auto& [sizes, processes] : cells) {
            std::vector<double> medians;
            for (const auto& [process, times] : processes) medians.push_back(median(times));
            for (const auto& [process, times] : processes)
                of_process[process][series.codelet].push_back(median(times) / median(medians));
        }
    }
    Noise noise;
    for (const auto& [process, factors] : of_process) noise.push_back(factors);
    return noise;
}

Noise plain_noise() {
    std::mt19937 random(1);
    Noise noise(16);
    for (auto& process : noise) {
        for (int i = 0; i < 8; ++i) process["any"].push_back(std::lognormal_distribution(0.0, 0.01)(random));
    }
    return noise;
}

/// The recorded codelet's own; else those of a link or a kernel, as it is one.
std::vector<double> factors_for(const std::string& codelet, const Noise::value_type& process,
                                std::mt19937& random) {
    std::vector<std::vector<double>> alike;
    for (const auto& [name, factors] : process) {
        if (name == codelet) return factors;
        if (is_link(name) == is_link(codelet) || process.size() == 1) alike.push_back(factors);
    }
    return alike.at(random() % alike.size());
}

void become_node(Connection& connection, int number, const Noise& noise) {
    std::mt19937 random(number);
    const auto& process = noise.at(random() % noise.size());
    const std::string host = fmt::format("node{:04}", number);
    Transaction transaction(connection, Transaction::Kind::write);
    connection.run("UPDATE run SET host = ?1, origin = ?1", {host});
    connection.run("UPDATE hardware SET properties = json_replace(properties, '$.uuid', ?)", {host});
    for (Rows series =
             connection.query("SELECT series.id, name FROM series JOIN codelet ON codelet.id = codelet_id");
         series.next();) {
        const std::vector<double> factors = factors_for(series.text(1), process, random);
        const bool is_slow = (number == 7 || number == 77 || number == 177) && !is_link(series.text(1));
        for (Rows cells = connection.query("SELECT id FROM cell WHERE series_id = ?", {series.integer(0)});
             cells.next();) {
            connection.run(
                "UPDATE timing SET median_us = median_us * ?1, low_us = low_us * ?1, high_us = high_us * ?1 "
                "WHERE cell_id = ?2",
                {factors.at(random() % factors.size()) * (is_slow ? 1.15 : 1), cells.integer(0)});
        }
    }
    connection.run("UPDATE run SET uuid = uuid || ?", {host});
    transaction.commit();
}

}  // namespace
}  // namespace perfcal

int main(int argc, char** argv) {
    using namespace perfcal;
    if (argc < 4) {
        fmt::print(stderr, "usage: perfcal-fleet DATABASE NODES FOLDER [REPEATS.csv]\n");
        return 2;
    }
    const Noise noise = argc > 4 ? recorded_noise(argv[4]) : plain_noise();
    const ScratchFolder scratch;
    const auto copy = scratch.path() / "node.db";
    std::filesystem::create_directories(argv[3]);
    for (int number = 1; number <= std::stoi(argv[2]); ++number) {
        std::filesystem::remove(copy);
        Database::open_for_reading(argv[1]).copy_to(copy);
        Connection connection(copy, Connection::Mode::open);
        connection.script("PRAGMA synchronous = OFF");
        become_node(connection, number, noise);
        std::ofstream(fmt::format("{}/node{:04}.db.gz", argv[3], number), std::ios::binary)
            << gzipped(read_file(copy));
    }
}
