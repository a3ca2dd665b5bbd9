#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/expression.h"
#include "core/names.h"

namespace perfcal {

/// One value for each of a codelet's sizes, in the manifest's order.
using Sizes = std::vector<int64_t>;

inline constexpr size_t most_sizes = 4;

struct SizeRange {
    std::string name;
    int64_t from = 1;  ///< both ends are multiples of `multiple_of`
    int64_t to = 1;
    int64_t multiple_of = 1;
    std::vector<int64_t> values;  ///< rising; if there are any, no other size can be run

    /// Whether it can be run, in the range or not.
    bool allows(int64_t size) const;
};

/// Of the sizes that it allows, the nearest. It may lie outside the range.
int64_t nearest_allowed(const SizeRange& range, double size);

/// `scratch` is a kernel's workspace, and `local` the memory that one group of its threads shares.
enum class Access { value, read, write, readwrite, scratch, local };
constexpr auto names(Access /*tag*/) {
    return std::array{"value", "read", "write", "readwrite", "scratch", "local"};
}
constexpr bool is_input(Access access) {
    return access == Access::read || access == Access::readwrite;
}
constexpr bool is_output(Access access) {
    return access == Access::write || access == Access::readwrite;
}

struct BufferInfo {
    std::string name;
    Access access = Access::read;
    std::string bytes;  ///< an integer expression
};

/// What the database keeps of a codelet or a transfer: enough to show, predict and place it by name.
struct CodeletInfo {
    std::string name;
    std::string description;
    std::string source_hash;
    std::vector<SizeRange> sizes;
    std::string flops;                ///< a real expression, or empty
    std::string bytes;                ///< the same
    std::vector<BufferInfo> buffers;  ///< its inputs and outputs

    std::vector<std::string> size_names() const;
    Sizes smallest_sizes() const;
    Sizes largest_sizes() const;
    bool goes_beyond(const Sizes& values) const;  ///< by `volume`

    /// The named values in its own order; nothing unless the names are its sizes', in any letter case.
    std::optional<Sizes> in_order(const std::vector<std::string>& names,
                                  std::span<const int64_t> values) const;

    /// "m=64 n=64 k=32"
    std::string describe(const Sizes& values) const;

    /// `flops` or `bytes` at the given sizes; 0 where the manifest does not give it.
    double flops_at(const Sizes& values) const;
    double bytes_at(const Sizes& values) const;

    double bytes_of(const BufferInfo& buffer, const Sizes& values) const;

    /// The size of all its buffers; of a transfer, the bytes that it moves.
    double memory_at(const Sizes& values) const;
};

/// The product of the sizes: orders the points of a codelet with several sizes from small to large.
double volume(const Sizes& sizes);

/// A codelet's buffers at any sizes, with their expressions parsed once.
class TaskBuffers {
public:
    struct Buffer {
        int64_t bytes = 1;
        Access access = Access::read;
    };

    explicit TaskBuffers(const CodeletInfo& codelet);

    std::vector<Buffer> at(const Sizes& sizes) const;

private:
    std::vector<std::pair<Expression, Access>> buffers_;
};

}  // namespace perfcal
