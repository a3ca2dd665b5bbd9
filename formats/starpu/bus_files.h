#pragma once

#include <optional>
#include <string>
#include <vector>

namespace perfcal::starpu {

/// StarPU measures the bus again, and overwrites every bus file, unless these counts are the ones it finds.
struct BusConfig {
    int cores = 0;
    int numa_nodes = 1;
    int cuda_devices = 0;
    int opencl_devices = 0;
    bool has_other_devices = false;  ///< whose rows follow
};

/// From each memory (the row) to each other: NUMA nodes, then CUDA devices, then OpenCL's. NaN is unknown.
using BusMatrix = std::vector<std::vector<double>>;

/// Nothing if the text is no such file.
std::optional<BusConfig> parse_bus_config(const std::string& text);

/// Square, with `nodes` rows or as many more as hold all the text's numbers.
BusMatrix parse_bus_matrix(const std::string& text, size_t nodes);

std::string bus_config_text(const BusConfig& config);
std::string bus_matrix_text(const BusMatrix& matrix);

/// Each device's NUMA nodes, the one with the fastest links first.
std::string bus_affinity_text(const BusConfig& config, const BusMatrix& bandwidth);

/// For the two files that describe the machine to SimGrid. StarPU on real hardware only sees that they exist.
inline constexpr const char* bus_platform_text =
    "<!-- Written by perfcal, so that StarPU does not measure the bus. For SimGrid, delete this file and "
    "run\n"
    "     the application once on the machine. -->\n";

}  // namespace perfcal::starpu
