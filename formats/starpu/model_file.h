#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfcal::starpu {

/// StarPU's numbers for them.
enum class WorkerType { cpu = 0, cuda = 1, opencl = 2 };

struct Entry {
    int64_t size = 0;  ///< in bytes, unless the application has a `size_base`
    double flops = 0;
    double mean_us = 0;
    double deviation_us = 0;
};

/// All that StarPU knows of one implementation on one device. The power law follows from the entries.
struct Implementation {
    std::map<uint32_t, Entry> entries;                ///< by footprint
    std::array<double, 3> offset_law{NAN, NAN, NAN};  ///< a, b and c of a * size^b + c
    std::vector<double> coefficients;                 ///< of a multiple regression, the constant first
};

/// By type of worker and index of device, in the order of the application's implementations.
using ModelFile = std::map<std::pair<WorkerType, int>, std::vector<Implementation>>;

/// The format of StarPU 1.3 and later, and the name of its folder.
inline constexpr int format_version = 45;

std::string model_text(const ModelFile& file);

}  // namespace perfcal::starpu
