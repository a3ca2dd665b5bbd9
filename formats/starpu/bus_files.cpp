#include "formats/starpu/bus_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "formats/numbers.h"

namespace perfcal::starpu {
namespace {

/// Without comments and empty lines.
BusMatrix rows_of(const std::string& text) {
    BusMatrix rows;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        std::vector<double> row;
        for (std::string word; words >> word;) row.push_back(parse_number(word, '.').value_or(NAN));
        if (!row.empty()) rows.push_back(std::move(row));
    }
    return rows;
}

}  // namespace

std::optional<BusConfig> parse_bus_config(const std::string& text) {
    BusMatrix rows = rows_of(text);
    // StarPU 1.2 has four counts, and none of NUMA nodes.
    if (rows.size() == 4) rows.insert(rows.begin() + 1, {1});
    const auto is_within = [&](size_t row, int least, int most) {
        return row < rows.size() && rows[row][0] >= least && rows[row][0] <= most;
    };
    if (!is_within(0, 1, 1 << 20) || !is_within(1, 1, 256) || !is_within(2, 0, 256) || !is_within(3, 0, 256))
        return std::nullopt;
    const auto count = [&](size_t row) { return static_cast<int>(rows[row][0]); };
    return BusConfig{count(0), count(1), count(2), count(3),
                     std::any_of(rows.begin() + 4, rows.end(), [](const auto& row) { return row[0] > 0; })};
}

BusMatrix parse_bus_matrix(const std::string& text, size_t nodes) {
    BusMatrix matrix = rows_of(text);
    for (size_t from = 0; from < matrix.size(); ++from) {
        for (size_t to = 0; to < matrix[from].size(); ++to) {
            if (!std::isnan(matrix[from][to])) nodes = std::max({nodes, from + 1, to + 1});
        }
    }
    constexpr size_t most_nodes = 1024;  // more than any counts call for, and a bound on a damaged file
    nodes = std::min(nodes, most_nodes);
    matrix.resize(nodes);
    for (auto& row : matrix) row.resize(nodes, NAN);
    return matrix;
}

std::string bus_config_text(const BusConfig& config) {
    // Each version of StarPU needs a line for every other kind of device that it knows, and ignores the rest.
    return fmt::format(
        "# Written by perfcal\n{} # cores\n{} # NUMA nodes\n{} # CUDA\n{} # OpenCL\n"
        "0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n",
        config.cores, config.numa_nodes, config.cuda_devices, config.opencl_devices);
}

std::string bus_affinity_text(const BusConfig& config, const BusMatrix& bandwidth) {
    std::vector<int> nodes(config.numa_nodes);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::string text = "# GPU\t";
    for (const int node : nodes) text += fmt::format("NUMA{}\t", node);
    for (int device = 0; device < config.cuda_devices + config.opencl_devices; ++device) {
        const int row = config.numa_nodes + device;
        std::ranges::sort(nodes, {}, [&](int node) {
            return std::pair(1 / bandwidth[node][row] + 1 / bandwidth[row][node], node);
        });
        text += fmt::format("\n{}\t", device < config.cuda_devices ? device : device - config.cuda_devices);
        for (const int node : nodes) text += fmt::format("{}\t", node);
    }
    return text + '\n';
}

std::string bus_matrix_text(const BusMatrix& matrix) {
    // StarPU drops a full matrix's last row and column, and takes no separator but one tab.
    const size_t side = std::max<size_t>(16, matrix.size() + 1);
    std::string text = "# Written by perfcal. A row for each source, a column for each destination.\n";
    for (size_t from = 0; from < side; ++from) {
        for (size_t to = 0; to < side; ++to) {
            text += std::max(from, to) < matrix.size() ? fmt::format("{}", matrix[from][to]) : "nan";
            text += to + 1 < side ? '\t' : '\n';
        }
    }
    return text;
}

}  // namespace perfcal::starpu
