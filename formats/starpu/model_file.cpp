#include "formats/starpu/model_file.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace perfcal::starpu {
namespace {

/// The least that StarPU trusts. More would slow its own learning.
constexpr int samples = 10;

/// Plain least squares, because StarPU fits it again from these sums with each new sample.
std::string power_law_line(const Implementation& implementation) {
    double x = 0;
    double xx = 0;
    double y = 0;
    double xy = 0;
    int count = 0;
    int64_t least = INT64_MAX;
    int64_t greatest = 0;
    for (const auto& [footprint, entry] : implementation.entries) {
        if (entry.size == 0) continue;
        const double log_size = std::log(entry.size);
        x += samples * log_size;
        xx += samples * log_size * log_size;
        y += samples * std::log(entry.mean_us);
        xy += samples * log_size * std::log(entry.mean_us);
        count += samples;
        least = std::min(least, entry.size);
        greatest = std::max(greatest, entry.size);
    }
    // StarPU uses no regression over a narrower range.
    if (static_cast<double>(least) >= 0.9 * static_cast<double>(greatest)) return "0 0 0 0 nan nan 0 0 0";
    const double beta = (count * xy - x * y) / (count * xx - x * x);
    return fmt::format("{} {} {} {} {} {} {} {} {}", x, xx, y, xy, std::exp((y - beta * x) / count), beta,
                       count, least, greatest);
}

void append(std::string& text, const Implementation& implementation) {
    text += fmt::format("# entries\n{}\n", implementation.entries.size());
    text += fmt::format("# power law: four sums, alpha, beta, samples, least and greatest size\n{}\n",
                        power_law_line(implementation));
    text += fmt::format("# a * size^b + c\n{}\n", fmt::join(implementation.offset_law, " "));
    text += fmt::format("# multiple regression: a count and coefficients\n{}",
                        implementation.coefficients.size());
    for (const double coefficient : implementation.coefficients) text += fmt::format(" {}", coefficient);
    text += "\n# footprint, size, flops, mean (us), deviation, sum, sum of squares, samples\n";
    for (const auto& [footprint, entry] : implementation.entries) {
        const auto& [size, flops, mean, deviation] = entry;
        text += fmt::format("{:08x}\t{}\t{:.9e}\t{:.9e}\t{:.9e}\t{:.9e}\t{:.9e}\t{}\n", footprint, size,
                            flops, mean, deviation, samples * mean,
                            samples * (mean * mean + deviation * deviation), samples);
    }
}

}  // namespace

std::string model_text(const ModelFile& file) {
    std::string text =
        fmt::format("# Written by perfcal. Format:\n{}\n# devices\n{}\n", format_version, file.size());
    for (const auto& [device, implementations] : file) {
        text +=
            fmt::format("\n# one device: its type, index and cores\n1\n{}\n{}\n1\n# implementations\n{}\n",
                        static_cast<int>(device.first), device.second, implementations.size());
        for (const auto& implementation : implementations) append(text, implementation);
    }
    return text;
}

}  // namespace perfcal::starpu
