#include "core/codelet_info.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/expression.h"
#include "core/text.h"

namespace perfcal {
namespace {

double evaluate(const CodeletInfo& codelet, const std::string& text, Arithmetic arithmetic,
                const Sizes& sizes) {
    if (text.empty()) return 0;
    const std::vector<double> values(sizes.begin(), sizes.end());
    const double result = Expression(text, codelet.size_names(), arithmetic).evaluate(values);
    return std::isfinite(result) && result > 0 ? result : 0;
}

}  // namespace

std::vector<std::string> CodeletInfo::size_names() const {
    std::vector<std::string> result;
    for (const auto& size : sizes) result.push_back(size.name);
    return result;
}

bool CodeletInfo::goes_beyond(const Sizes& values) const {
    return volume(largest_sizes()) > volume(values);
}

Sizes CodeletInfo::smallest_sizes() const {
    Sizes result;
    for (const auto& size : sizes) result.push_back(size.from);
    return result;
}

Sizes CodeletInfo::largest_sizes() const {
    Sizes result;
    for (const auto& size : sizes) result.push_back(size.to);
    return result;
}

std::optional<Sizes> CodeletInfo::in_order(const std::vector<std::string>& names,
                                           std::span<const int64_t> values) const {
    if (names.size() != sizes.size()) return std::nullopt;
    Sizes result;
    for (const auto& size : sizes) {
        const auto place = place_of_name(names, size.name);
        if (!place) return std::nullopt;
        result.push_back(values[*place]);
    }
    return result;
}

std::string CodeletInfo::describe(const Sizes& values) const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < values.size(); ++i) {
        parts.push_back(fmt::format("{}={}", sizes.at(i).name, values[i]));
    }
    return join(parts, " ");
}

double CodeletInfo::flops_at(const Sizes& values) const {
    return evaluate(*this, flops, Arithmetic::real, values);
}

double CodeletInfo::bytes_at(const Sizes& values) const {
    return evaluate(*this, bytes, Arithmetic::real, values);
}

double CodeletInfo::bytes_of(const BufferInfo& buffer, const Sizes& values) const {
    return evaluate(*this, buffer.bytes, Arithmetic::integer, values);
}

double CodeletInfo::memory_at(const Sizes& values) const {
    if (buffers.empty()) return bytes_at(values);
    double total = 0;
    for (const auto& buffer : buffers) total += bytes_of(buffer, values);
    return total;
}

double volume(const Sizes& sizes) {
    double product = 1;
    for (const int64_t size : sizes) product *= static_cast<double>(size);
    return product;
}

bool SizeRange::allows(int64_t size) const {
    return values.empty() ? size % multiple_of == 0 : std::ranges::binary_search(values, size);
}

int64_t nearest_allowed(const SizeRange& range, double size) {
    if (!range.values.empty()) {
        return std::ranges::min(range.values, {}, [&](int64_t value) {
            return std::max(static_cast<double>(value) / size, size / static_cast<double>(value));
        });
    }
    return std::max<int64_t>(1, std::llround(size / static_cast<double>(range.multiple_of))) *
           range.multiple_of;
}

TaskBuffers::TaskBuffers(const CodeletInfo& codelet) {
    for (const auto& buffer : codelet.buffers)
        buffers_.emplace_back(Expression(buffer.bytes, codelet.size_names(), Arithmetic::integer),
                              buffer.access);
}

std::vector<TaskBuffers::Buffer> TaskBuffers::at(const Sizes& sizes) const {
    const std::vector<double> values(sizes.begin(), sizes.end());
    std::vector<Buffer> all;
    for (const auto& [bytes, access] : buffers_)
        all.push_back(
            {static_cast<int64_t>(std::min(largest_exact, std::max(1.0, bytes.evaluate(values)))), access});
    return all;
}

}  // namespace perfcal
