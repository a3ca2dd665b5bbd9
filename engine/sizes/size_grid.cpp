#include "engine/sizes/size_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace perfcal::engine {
namespace {

double octaves(const SizeRange& range) {
    return std::log2(static_cast<double>(range.to) / static_cast<double>(range.from));
}

/// `position` runs from 0 to 1 on a log scale.
double size_at(const SizeRange& range, double position) {
    return static_cast<double>(range.from) * std::exp2(position * octaves(range));
}

int64_t steps_in(const SizeRange& range, double size) {
    return nearest_allowed(range, size) / range.multiple_of;
}

int64_t from_steps(const SizeRange& range, int64_t steps) {
    const int64_t size = std::clamp(steps * range.multiple_of, range.from, range.to);
    return range.values.empty() ? size : nearest_allowed(range, static_cast<double>(size));
}

int64_t awkward(const SizeRange& range, double size) {
    const int64_t odd = steps_in(range, size) | 1;
    return from_steps(range, odd * range.multiple_of > range.to ? odd - 2 : odd);
}

/// Keeps the four leading bits: 960, 1408, 1920.
int64_t aligned(const SizeRange& range, double size) {
    const auto steps = static_cast<uint64_t>(steps_in(range, size));
    const uint64_t grain = std::max<uint64_t>(1, std::bit_floor(steps) / 8);
    return from_steps(range, static_cast<int64_t>((steps + grain / 2) / grain * grain));
}

/// `count` is a power of two. Each size goes through that many steps from its first, in an order of its own.
std::vector<Sizes> consecutive(const std::vector<SizeRange>& ranges, const Sizes& first, int64_t count) {
    std::vector<Sizes> all;
    for (int64_t i = 0; i < count; ++i) {
        Sizes sizes;
        for (const auto& range : ranges) {
            const auto axis = std::ssize(sizes);
            sizes.push_back(
                from_steps(range, first[axis] / range.multiple_of + (i * (2 * axis + 1) + axis) % count));
        }
        if (std::ranges::count(all, sizes) == 0) all.push_back(sizes);
    }
    return all;
}

}  // namespace

std::vector<Sizes> small_remainders(const std::vector<SizeRange>& ranges) {
    constexpr int64_t count = 32;
    Sizes first;
    for (const auto& range : ranges) {
        // A tail should follow a whole block, unless the range is so short that its sizes may be costly.
        const int64_t block = count * range.multiple_of;
        first.push_back(range.to >= count * block ? std::max(range.from, block) : range.from);
    }
    return consecutive(ranges, first, count);
}

std::vector<Sizes> remainders_below(const std::vector<SizeRange>& ranges, const Sizes& top) {
    constexpr auto count = static_cast<int64_t>(fewest_remainders);
    Sizes first = top;
    for (size_t axis = 0; axis < top.size(); ++axis)
        first[axis] = std::max(ranges[axis].from, top[axis] - (count - 1) * ranges[axis].multiple_of);
    return consecutive(ranges, first, count);
}

std::vector<Sizes> doublings(const std::vector<SizeRange>& ranges) {
    double widest = 0;
    for (const auto& range : ranges) widest = std::max(widest, octaves(range));
    // Two steps an octave, so that rounding passes over no power of two.
    const int steps = 2 * static_cast<int>(std::ceil(widest)) + 1;
    std::vector<Sizes> result;
    for (int step = 0; step <= steps; ++step) {
        Sizes sizes;
        for (const auto& range : ranges) {
            const double power = std::exp2(std::round(std::log2(size_at(range, 1.0 * step / steps))));
            sizes.push_back(step == 0       ? range.from
                            : step == steps ? range.to
                                            : from_steps(range, steps_in(range, power)));
        }
        if (result.empty() || result.back() != sizes) result.push_back(sizes);
    }
    return result;
}

std::vector<Sizes> listed_sizes(const std::vector<SizeRange>& ranges) {
    constexpr size_t most = 64;
    std::vector<Sizes> all(1);
    for (const auto& range : ranges) {
        const Sizes values = range.from == range.to ? Sizes{range.from} : range.values;
        if (all.size() * values.size() > most) return {};
        for (const Sizes& start : std::exchange(all, {})) {
            for (const int64_t value : values) all.emplace_back(start).push_back(value);
        }
    }
    return all;
}

Sizes small_awkward(const std::vector<SizeRange>& ranges) {
    Sizes sizes;
    for (const auto& range : ranges) {
        // Each size gets another offset, so that a kernel that mixes two up is caught at once.
        const int64_t offset = (3 + 2 * std::ssize(sizes)) * range.multiple_of;
        sizes.push_back(awkward(range, static_cast<double>(range.from + offset)));
    }
    return sizes;
}

Sizes made_awkward(const std::vector<SizeRange>& ranges, Sizes sizes) {
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        sizes[axis] = awkward(ranges[axis], static_cast<double>(sizes[axis]));
    return sizes;
}

Sizes awkward_below(const std::vector<SizeRange>& ranges, Sizes sizes) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        const SizeRange& range = ranges[axis];
        const int64_t odd_steps = (sizes[axis] / range.multiple_of - 2 * static_cast<int64_t>(axis + 1)) | 1;
        if (range.values.empty())
            sizes[axis] = std::max(std::min(range.from, sizes[axis]), odd_steps * range.multiple_of);
    }
    return sizes;
}

Sizes nth_scattered(const std::vector<SizeRange>& ranges, int64_t index) {
    // Multiples of these irrationals, taken modulo 1, fill a cube evenly.
    static const std::array strides{(std::sqrt(5.0) - 1) / 2, std::sqrt(2.0), std::sqrt(3.0), std::sqrt(7.0)};
    Sizes sizes;
    for (const auto& range : ranges) {
        const double size =
            size_at(range, std::fmod(static_cast<double>(index + 1) * strides.at(sizes.size()), 1.0));
        sizes.push_back(is_aligned_place(index) ? aligned(range, size)
                                                : from_steps(range, steps_in(range, size)));
    }
    return sizes;
}

std::vector<Sizes> scattered(const std::vector<SizeRange>& ranges, int count, int skipped) {
    std::vector<Sizes> result;
    for (int i = skipped; i < skipped + count; ++i) result.push_back(nth_scattered(ranges, i));
    return result;
}

}  // namespace perfcal::engine
