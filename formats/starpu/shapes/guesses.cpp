#include "formats/starpu/shapes/guesses.h"

#include <fmt/format.h>

#include <cmath>

namespace perfcal::starpu {
namespace {

// A guess that is half as likely has one more bit. The bits only order the search, and decide between guesses
// that give the same footprints.
constexpr double constant_bits = 2.5;
constexpr double repeated_side_bits = 1;  // as in a square
constexpr double most_buffer_bits = 19;   // the search never gets further

struct SideText {
    std::string text;
    double bits = 0;
};

void add_multiples(std::vector<SideText>& all, const std::string& size, double bits) {
    for (const int factor : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 32, 64}) {
        const double more = factor == 2 || factor == 4 ? 3 : factor == 3 || factor == 8 ? 4.5 : 7.5;
        all.push_back({fmt::format("{}*{}", factor, size), bits + more});
        all.push_back({fmt::format("{}/{}", size, factor), bits + more + 1.5});
    }
}

std::vector<SideText> side_texts(const std::vector<Application::Size>& sizes, const Hints& hints) {
    std::vector<SideText> all;
    const double bits = 1 + std::log2(sizes.size());
    for (auto size = sizes.begin(); size != sizes.end(); ++size) {
        const std::string& name = size->name;
        all.push_back({name, bits});
        add_multiples(all, name, bits);
        // Halos and ends.
        for (const char* offset : {"+ 1", "+ 2", "- 1", "- 2", "+ 4"})
            all.push_back({fmt::format("{} {}", name, offset), bits + 5.5});
        for (const int64_t number : hints.numbers) {
            all.push_back({fmt::format("{}*{}", number, name), bits + 2.5});
            all.push_back({fmt::format("{}/{}", name, number), bits + 2.5});
            all.push_back({fmt::format("ceil_div({}, {})", name, number), bits + 4});
        }
        // A tile that is kept as a vector.
        for (auto other = size; other != sizes.end(); ++other) {
            const std::string area = fmt::format("{}*{}", name, other->name);
            all.push_back({area, bits + 4});
            add_multiples(all, area, bits + 5);
        }
    }
    for (const auto& text : hints.expressions) {
        all.push_back({text, 3.6});
        for (const int64_t number : hints.numbers) all.push_back({fmt::format("({})/{}", text, number), 6});
    }
    std::ranges::stable_sort(all, {}, &SideText::bits);
    return all;
}

/// Equal for two formulas that mean the same; empty for one that is no side at the least sizes.
std::vector<double> sample_values(const Expression& side, const std::vector<Application::Size>& sizes) {
    SizeValues values;
    for (const auto& size : sizes) values.push_back(static_cast<double>(size.values.front()));
    if (!(side.evaluate(values) >= 1)) return {};
    std::vector<double> results;
    for (const double first : {1009, 4096, 7920}) {
        for (size_t axis = 0; axis < values.size(); ++axis)
            values[axis] = first * static_cast<double>(2 * axis + 1) + std::pow(axis, 3);
        results.push_back(side.evaluate(values));
    }
    return results;
}

using WeighedSides = std::vector<std::pair<const Expression*, double>>;

/// Adds each way to give it the sides that it lacks.
void add_buffers(std::vector<BufferGuess>& all, const BufferGuess& start, size_t axes,
                 const WeighedSides& sides) {
    if (start.sides.size() == axes) return all.push_back(start);
    for (const auto& [side, own_bits] : sides) {
        const bool is_repeat = side != nullptr && std::ranges::count(start.sides, side) != 0;
        const double bits = start.bits + (is_repeat ? repeated_side_bits : own_bits);
        if (bits > most_buffer_bits) continue;
        BufferGuess longer{start.interface, start.sides, bits};
        longer.sides.push_back(side);
        add_buffers(all, longer, axes, sides);
    }
}

}  // namespace

Sides BufferGuess::sides_at(const SizeValues& values) const {
    Sides results{};
    for (size_t axis = 0; axis < sides.size(); ++axis) {
        const double value = sides[axis] != nullptr ? sides[axis]->evaluate(values) : 0;
        results[axis] = value > 0 && value <= UINT32_MAX ? static_cast<uint32_t>(value) : 0;
    }
    return results;
}

int64_t count_constants(const Guess& guess) {
    int64_t count = 0;
    for (const auto* buffer : guess) count += std::ranges::count(buffer->sides, nullptr);
    return count;
}

uint32_t footprint_at(const Guess& guess, const SizeValues& values) {
    uint32_t footprint = 0;
    for (const auto* buffer : guess) footprint = footprint_after(footprint, buffer->hash_at(values));
    return footprint;
}

Guesses::Guesses(const Application& application, const Hints& hints) {
    const std::vector<Application::Size>& sizes = application.sizes;
    const std::vector<std::string> size_names = application.size_names();
    const std::vector<SideText> texts = side_texts(sizes, hints);
    sides_.reserve(texts.size());  // the buffers point into it
    WeighedSides weighed;
    std::set<std::vector<double>> seen{std::vector<double>{}};
    for (const auto& [text, bits] : texts) {
        Expression side(text, size_names, Arithmetic::integer);
        if (seen.insert(sample_values(side, sizes)).second)
            weighed.emplace_back(&sides_.emplace_back(std::move(side)), bits);
    }
    buffers_ = {{Interface::variable, {nullptr}, 2.5}, {Interface::none, {}, 5}};
    add_buffers(buffers_, {Interface::variable, {}, 5.5}, 1, weighed);
    weighed.emplace_back(nullptr, constant_bits);
    add_buffers(buffers_, {Interface::vector, {}, 1.5}, 1, weighed);
    add_buffers(buffers_, {Interface::matrix, {}, 1}, 2, weighed);
    add_buffers(buffers_, {Interface::block, {}, 3}, 3, weighed);
    std::ranges::stable_sort(buffers_, {}, &BufferGuess::bits);
    next_.push({0, 0, buffers_[0].bits});
}

std::span<const Guesses::Node> Guesses::first(size_t count) {
    while (nodes_.size() < count) {
        const Node node = next_.top();
        next_.pop();
        // Its first child, and its next sibling.
        next_.push({static_cast<uint32_t>(nodes_.size()), 0, node.bits + buffers_[0].bits});
        if (const uint32_t other = node.buffer + 1; other < buffers_.size())
            next_.push({node.parent, other, nodes_[node.parent].bits + buffers_[other].bits});
        buffers_in_use_ = std::max<size_t>(buffers_in_use_, node.buffer + 1);
        nodes_.push_back(node);
    }
    return std::span(nodes_).first(count);
}

std::vector<uint32_t> Guesses::hashes_at(const SizeValues& values) const {
    std::vector<uint32_t> hashes;
    for (const auto& buffer : std::span(buffers_).first(buffers_in_use_))
        hashes.push_back(buffer.hash_at(values));
    return hashes;
}

Guess Guesses::backwards(uint32_t node) const {
    Guess guess;
    for (; node != 0; node = nodes_[node].parent) guess.push_back(&buffers_[nodes_[node].buffer]);
    return guess;
}

}  // namespace perfcal::starpu
