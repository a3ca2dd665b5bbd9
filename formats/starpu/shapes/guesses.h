#pragma once

// The lists of buffers that a task might have, the likeliest first.

#include <algorithm>
#include <functional>
#include <queue>
#include <set>

#include "formats/starpu/footprint.h"

namespace perfcal::starpu {

/// A value for each of an application's sizes.
using SizeValues = std::vector<double>;

/// What a program's command suggests of its buffers' sides.
struct Hints {
    std::vector<std::string> expressions;  ///< over the sizes
    std::set<int64_t> numbers;             ///< such as a count of blocks
};

/// A guess at one buffer. Its element's size is not part of a footprint, and is left open, like the value of
/// each constant side.
struct BufferGuess {
    Interface interface = Interface::vector;
    std::vector<const Expression*> sides;  ///< null for a constant
    double bits = 0;                       ///< how unlikely it is

    /// With 0 for each constant.
    Sides sides_at(const SizeValues& values) const;
    uint32_t hash_at(const SizeValues& values) const { return hash_of_buffer(interface, sides_at(values)); }
};

using Guess = std::vector<const BufferGuess*>;

int64_t count_constants(const Guess& guess);

/// With 0 for each constant.
uint32_t footprint_at(const Guess& guess, const SizeValues& values);

/// A tree of guesses: each is its parent with one more buffer, and the root has none.
class Guesses {
public:
    struct Node {
        uint32_t parent = 0;
        uint32_t buffer = 0;
        double bits = 0;

        bool operator>(const Node& other) const { return bits > other.bits; }
    };

    Guesses(const Application& application, const Hints& hints);
    Guesses(const Guesses&) = delete;
    Guesses& operator=(const Guesses&) = delete;

    /// The likeliest `count`, in that order, and so each after its parent.
    std::span<const Node> first(size_t count);

    /// Of each buffer that those made so far can have.
    std::vector<uint32_t> hashes_at(const SizeValues& values) const;

    /// Its buffers, from the last to the first.
    Guess backwards(uint32_t node) const;

private:
    std::vector<Expression> sides_;
    std::vector<BufferGuess> buffers_;  ///< the likeliest first
    size_t buffers_in_use_ = 0;
    std::vector<Node> nodes_{1};
    std::priority_queue<Node, std::vector<Node>, std::greater<>> next_;
};

}  // namespace perfcal::starpu
