#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <string>

#include "core/call.h"

namespace perfcal {

/// Integers always are.
bool are_finite(ElementType type, std::span<const std::byte> data);

/// Compares a buffer, slice by slice and from any thread, and remembers the first element that is wrong.
/// A slice starts `offset` bytes into the buffer; `expected` is the matching slice.
class Comparison {
public:
    explicit Comparison(ElementType type) : type_(type) {}

    /// Every bit must match.
    void exact(std::span<const std::byte> actual, size_t offset, const std::byte* expected);

    /// Reals must be within tolerance and not NaN, and integers equal. Elements that the reference
    /// leaves unwritten must be unwritten. `slack`, if given, adds to the tolerance of each of the slice's
    /// components. A complex element's `rtol` goes by its modulus.
    void close(std::span<const std::byte> actual, size_t offset, const std::byte* expected, double rtol,
               double atol, const double* slack = nullptr);

    /// With nothing to compare to: no real is NaN, or unwritten unless `allow_gaps`.
    void plausible(std::span<const std::byte> actual, size_t offset, bool allow_gaps);

    size_t wrong_count() const { return wrong_count_; }
    size_t first_wrong() const { return first_.index; }

    /// "is 1.5, expected 2.5", of the first wrong element.
    const std::string& complaint() const { return first_.complaint; }

    bool expects_nan() const { return first_.expects_nan; }

    /// The largest error among the elements that passed, as a share of its tolerance.
    double largest_error() const { return largest_error_; }

    /// How many elements both sides left unwritten.
    size_t gap_count() const { return gap_count_; }

private:
    struct Findings;
    struct Wrong {
        size_t index = 0;
        std::string complaint;
        bool expects_nan = false;
    };

    void merge(const Findings& findings, const std::byte* actual, size_t offset, const std::byte* expected);

    ElementType type_;
    std::mutex mutex_;
    size_t wrong_count_ = 0;
    size_t gap_count_ = 0;
    double largest_error_ = 0;
    Wrong first_;
};

}  // namespace perfcal
