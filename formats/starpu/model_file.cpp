#include "formats/starpu/model_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"

namespace perfcal::starpu {
namespace {

/// Plain least squares, because StarPU fits it again from these sums with each new sample.
std::optional<std::string> power_law_line(const Predictions& predictions) {
    constexpr int samples = trusted_samples;
    double x = 0;
    double xx = 0;
    double y = 0;
    double xy = 0;
    int count = 0;
    int64_t least = INT64_MAX;
    int64_t greatest = 0;
    for (const auto& [footprint, entry] : predictions.entries) {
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
    if (static_cast<double>(least) >= 0.9 * static_cast<double>(greatest)) return std::nullopt;
    const double beta = (count * xy - x * y) / (count * xx - x * x);
    return fmt::format("{} {} {} {} {} {} {} {} {}", x, xx, y, xy, std::exp((y - beta * x) / count), beta,
                       count, least, greatest);
}

void append(std::string& text, const Implementation& implementation) {
    text += fmt::format("# entries\n{}\n", implementation.entries.size());
    text += fmt::format("# power law: four sums, alpha, beta, samples, least and greatest size\n{}\n",
                        implementation.power_law);
    text += fmt::format("# a * size^b + c\n{}\n", implementation.offset_law);
    text += fmt::format("# multiple regression: a count and coefficients\n{}\n", implementation.coefficients);
    text += "# footprint, size, flops, mean (us), deviation, sum, sum of squares, samples\n";
    for (const auto& [footprint, line] : implementation.entries) text += line.text + "\n";
}

}  // namespace

std::string Arch::device_id() const {
    if (type == WorkerType::cpu) return "cpu";
    return fmt::format("{}{}", type == WorkerType::cuda ? "cuda" : "opencl", index);
}

std::optional<Arch> Combination::arch(size_t implementation) const {
    if (devices.size() != 1 || devices[0].cores != 1 ||
        devices[0].type > static_cast<int>(WorkerType::opencl))
        return std::nullopt;
    const auto type = static_cast<WorkerType>(devices[0].type);
    return Arch{type, type == WorkerType::cpu ? 0 : static_cast<int>(devices[0].index), implementation};
}

Implementation::Line Implementation::Line::of(uint32_t footprint, const Entry& entry, int64_t samples) {
    const auto& [size, flops, mean, deviation] = entry;
    const auto count = static_cast<double>(samples);
    return {
        fmt::format("{:08x}\t{}\t{:.9e}\t{:.9e}\t{:.9e}\t{:.9e}\t{:.9e}\t{}", footprint, size, flops, mean,
                    deviation, count * mean, count * (mean * mean + deviation * deviation), samples),
        samples, size, mean};
}

bool Implementation::Line::is_as_exported() const {
    return samples == trusted_samples && split(text).at(3) == fmt::format("{:.9e}", mean_us);
}

void Implementation::update(const Predictions& predictions) {
    for (const auto& [footprint, entry] : predictions.entries) {
        if (!predictions.unwritten.contains(footprint))
            entries[footprint] = Line::of(footprint, entry, trusted_samples);
    }
    // The two laws share the first one's range of sizes.
    if (const auto line = power_law_line(predictions)) {
        power_law = *line;
        offset_law = fmt::format("{}", fmt::join(predictions.offset_law, " "));
    }
    if (const auto& numbers = predictions.coefficients; !numbers.empty())
        coefficients = fmt::format("{} {}", numbers.size(), fmt::join(numbers, " "));
}

size_t Implementation::withdraw(const std::function<bool(uint32_t footprint)>& is_chosen) {
    const size_t count = std::erase_if(entries, [&](const auto& each) { return is_chosen(each.first); });
    if (count > 0) *this = {.entries = std::move(entries)};
    return count;
}

std::string model_text(const ModelFile& file) {
    std::string text =
        fmt::format("# Written by perfcal. Format:\n{}\n# devices\n{}\n", format_version, file.size());
    for (const auto& [devices, implementations] : file) {
        text += fmt::format("\n# {}: its type, index and cores\n{}\n",
                            devices.size() == 1 ? "one device" : "of each device", devices.size());
        for (const auto& [type, index, cores] : devices)
            text += fmt::format("{}\n{}\n{}\n", type, index, cores);
        text += fmt::format("# implementations\n{}\n", implementations.size());
        for (const auto& implementation : implementations) append(text, implementation);
    }
    return text;
}

}  // namespace perfcal::starpu
