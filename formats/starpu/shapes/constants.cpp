// Fills in what a guess leaves open: its constant sides, and the sizes of its elements.

#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.h"
#include "formats/starpu/shapes/shapes.h"

namespace perfcal::starpu {
namespace {

/// A footprint settles 32 bits of the constants, and each further bit doubles the solutions to try.
constexpr int most_unknown_bits = 44;
constexpr size_t most_free_bits = 12;
constexpr size_t most_mixed_buffers = 6;  // with more, all elements must have one size
constexpr std::array<int64_t, 5> usual_element_bytes{4, 8, 16, 2, 1};

/// A constant side, and which unknown it is.
struct OpenSide {
    size_t buffer = 0;
    size_t axis = 0;
    int unknown = 0;
};

/// If they are `shared`, all arrays have one constant, and all variables one size.
std::vector<OpenSide> open_sides(const Guess& guess, bool are_shared) {
    std::vector<OpenSide> open;
    std::map<size_t, int> unknowns;
    for (size_t buffer = 0; buffer < guess.size(); ++buffer) {
        for (size_t axis = 0; axis < guess[buffer]->sides.size(); ++axis) {
            if (guess[buffer]->sides[axis] != nullptr) continue;
            const size_t key = are_shared ? guess[buffer]->interface == Interface::variable : open.size();
            open.push_back({buffer, axis, unknowns.try_emplace(key, unknowns.size()).first->second});
        }
    }
    return open;
}

/// Each set of the columns whose sum over GF(2) is `target`, as a bit for each column.
std::vector<uint64_t> solutions_of(const std::vector<uint32_t>& columns, uint32_t target) {
    using Sum = std::pair<uint32_t, uint64_t>;  // its value, and its columns
    std::array<Sum, 33> by_width{};
    const auto reduced = [&](Sum sum) {
        while (sum.first != 0 && by_width[std::bit_width(sum.first)].first != 0) {
            const Sum& pivot = by_width[std::bit_width(sum.first)];
            sum = {sum.first ^ pivot.first, sum.second ^ pivot.second};
        }
        return sum;
    };
    std::vector<uint64_t> sums_to_zero;
    for (size_t i = 0; i < columns.size(); ++i) {
        const Sum rest = reduced({columns[i], uint64_t{1} << i});
        rest.first == 0 ? sums_to_zero.push_back(rest.second)
                        : void(by_width[std::bit_width(rest.first)] = rest);
    }
    const Sum rest = reduced({target, 0});
    if (rest.first != 0) return {};
    std::vector<uint64_t> all{rest.second};
    for (const uint64_t free : std::span(sums_to_zero).first(std::min(sums_to_zero.size(), most_free_bits))) {
        for (size_t i = 0, count = all.size(); i < count; ++i) all.push_back(all[i] ^ free);
    }
    return all;
}

/// How the buffers' elements make up each observation's size.
class ElementBytes {
public:
    /// Its buffers have these sides at that observation.
    void add(const Guess& guess, const std::vector<Sides>& sides, int64_t size) {
        Row& row = rows_.emplace_back(Row{{}, static_cast<double>(size)});
        for (size_t i = 0; i < guess.size(); ++i) {
            const auto own = std::span(sides[i]).first(guess[i]->sides.size());
            const double count = std::accumulate(own.begin(), own.end(), 1.0, std::multiplies{});
            if (guess[i]->interface == Interface::variable) {
                row.bytes -= count;
            } else if (guess[i]->interface != Interface::none) {
                row.counts.push_back(count);
            }
        }
    }

    /// One for each array. Powers of two are preferred, and among those one size for all.
    std::optional<Sizes> solve() const {
        const Row& first = rows_.front();
        const double elements = std::accumulate(first.counts.begin(), first.counts.end(), 0.0);
        if (first.bytes < elements) return std::nullopt;
        Sizes trial(first.counts.size(), elements > 0 ? static_cast<int64_t>(first.bytes / elements) : 0);
        std::optional<Sizes> unusual;
        const auto is_usual = [&] {
            if (!fits(trial)) return false;
            if (!unusual) unusual = trial;
            return std::ranges::all_of(trial, [](uint64_t bytes) { return std::has_single_bit(bytes); });
        };
        if (is_usual()) return trial;
        if (trial.size() < 2 || trial.size() > most_mixed_buffers) return unusual;
        const auto ways = static_cast<size_t>(std::pow(usual_element_bytes.size(), trial.size() - 1));
        for (size_t way = 0; way < ways * trial.size(); ++way) {
            choose(trial, way / ways, way % ways);
            if (is_usual()) return trial;
        }
        return unusual;
    }

private:
    struct Row {
        std::vector<double> counts;  ///< of each array's elements
        double bytes = 0;            ///< of the arrays
    };

    /// The digits give each array a usual size, but one, which gets what is left.
    void choose(Sizes& trial, size_t odd_one, size_t digits) const {
        const Row& first = rows_.front();
        double rest = first.bytes;
        for (size_t i = 0; i < trial.size(); ++i) {
            if (i == odd_one) continue;
            trial[i] = usual_element_bytes[digits % usual_element_bytes.size()];
            digits /= usual_element_bytes.size();
            rest -= static_cast<double>(trial[i]) * first.counts[i];
        }
        trial[odd_one] = static_cast<int64_t>(std::max(0.0, rest) / std::max(1.0, first.counts[odd_one]));
    }

    bool fits(const Sizes& trial) const {
        return std::ranges::count(trial, 0) == 0 && std::ranges::all_of(rows_, [&](const Row& row) {
                   return std::inner_product(row.counts.begin(), row.counts.end(), trial.begin(), 0.0) ==
                          row.bytes;
               });
    }

    std::vector<Row> rows_;
};

Application::Task task_of(const Guess& guess, const std::vector<Sides>& sides, const Sizes& element_bytes) {
    const auto number = [](int64_t value) {
        return Expression(std::to_string(value), {}, Arithmetic::integer);
    };
    Application::Task task;
    auto bytes = element_bytes.begin();
    for (size_t i = 0; i < guess.size(); ++i) {
        std::vector<Expression> shape;
        for (const Expression* side : guess[i]->sides)
            shape.push_back(side != nullptr ? *side : number(sides[i][shape.size()]));
        const Interface interface = guess[i]->interface;
        task.buffers.push_back(
            interface == Interface::variable
                ? Application::Buffer{interface, {}, shape[0]}
                : Application::Buffer{interface, shape, number(shape.empty() ? 1 : *bytes++)});
    }
    return task;
}

/// A guess whose constants are so many unknown numbers, packed into one.
class Equations {
public:
    Equations(const Guess& guess, std::vector<OpenSide> open, std::span<const Observation> observations)
        : guess_(guess), open_(std::move(open)), observations_(observations) {
        for (const auto& side : open_) unknowns_ = std::max(unknowns_, side.unknown + 1);
        // No side has more elements than the task has bytes.
        const int64_t least_size = std::ranges::min(observations, {}, &Observation::size).size;
        width_ = std::min({31, most_unknown_bits / std::max(1, unknowns_),
                           static_cast<int>(std::bit_width(static_cast<uint64_t>(least_size)))});
    }

    std::optional<Application::Task> solve() const {
        const Observation& first = observations_.front();
        const uint32_t without = footprint_with(0);
        std::vector<uint32_t> columns;
        for (int bit = 0; bit < unknowns_ * width_; ++bit)
            columns.push_back(footprint_with(uint64_t{1} << bit) ^ without);
        std::vector<uint64_t> solutions = solutions_of(columns, first.footprint ^ without);
        std::ranges::sort(solutions, {}, [&](uint64_t packed) { return std::popcount(packed); });
        for (const uint64_t packed : solutions) {
            if (std::ranges::any_of(open_, [&](const OpenSide& side) { return value_of(side, packed) == 0; }))
                continue;
            ElementBytes bytes;
            for (const auto& each : observations_)
                bytes.add(guess_, sides_with(packed, each.values), each.size);
            if (const auto found = bytes.solve())
                return task_of(guess_, sides_with(packed, first.values), *found);
        }
        return std::nullopt;
    }

private:
    uint32_t value_of(const OpenSide& side, uint64_t packed) const {
        return static_cast<uint32_t>(packed >> side.unknown * width_) & ((uint32_t{1} << width_) - 1);
    }

    std::vector<Sides> sides_with(uint64_t packed, const SizeValues& values) const {
        std::vector<Sides> sides;
        for (const auto* buffer : guess_) sides.push_back(buffer->sides_at(values));
        for (const auto& side : open_) sides[side.buffer][side.axis] = value_of(side, packed);
        return sides;
    }

    uint32_t footprint_with(uint64_t packed) const {
        const std::vector<Sides> sides = sides_with(packed, observations_.front().values);
        uint32_t footprint = 0;
        for (size_t i = 0; i < guess_.size(); ++i)
            footprint = footprint_after(footprint, hash_of_buffer(guess_[i]->interface, sides[i]));
        return footprint;
    }

    const Guess& guess_;
    std::vector<OpenSide> open_;
    std::span<const Observation> observations_;
    int unknowns_ = 0;
    int width_ = 0;  ///< of each, in bits
};

}  // namespace

bool explains(const Application::Task& task, const Observation& observation) try {
    return !observation.values.empty() && footprint_of(task, observation.values) == observation.footprint &&
           size_of(task, observation.values) == observation.size;
} catch (const Error&) {
    return false;  // it has no buffers at those values
}

std::optional<Application::Task> complete(const Guess& guess, std::span<const Observation> observations) {
    for (const bool are_shared : {true, false}) {
        auto task = Equations(guess, open_sides(guess, are_shared), observations).solve();
        if (task && std::ranges::all_of(observations, std::bind_front(explains, std::cref(*task))))
            return task;
    }
    return std::nullopt;
}

}  // namespace perfcal::starpu
