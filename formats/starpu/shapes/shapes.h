#pragma once

// Works out a task's buffers from the footprints and sizes that StarPU has recorded.
//
// A footprint is linear over the bits of its buffers' sides. So the difference between one task's footprints
// at two sizes depends only on the sides that grow, which are searched for. What is left is a system of
// equations in the constant sides, and the bytes then give the sizes of the elements.

#include <tuple>

#include "formats/starpu/shapes/guesses.h"

namespace perfcal::starpu {

/// A footprint that StarPU has recorded.
struct Observation {
    SizeValues values;  ///< of the run that gave it; empty if they are unknown
    uint32_t footprint = 0;
    int64_t size = 0;

    bool operator==(const Observation&) const = default;
    bool operator<(const Observation& other) const {
        return std::tie(values, footprint, size) < std::tie(other.values, other.footprint, other.size);
    }
};

/// Whether the task has that footprint and size at those values.
bool explains(const Application::Task& task, const Observation& observation);

/// The task with the guess's buffers that explains them all, if there is one.
std::optional<Application::Task> complete(const Guess& guess, std::span<const Observation> observations);

/// Tasks that explain one symbol's observations, or as many as can be explained. Each holds at three sizes,
/// or at all if there are fewer. They have only their `buffers` or their `size_base`.
std::vector<Application::Task> find_shapes(const std::set<Observation>& observations,
                                           const Application& application, Guesses& guesses,
                                           const std::function<void()>& tick);

/// A symbol whose sizes are not known, as in a folder that StarPU has filled.
struct UnknownSizes {
    std::vector<Observation> observations;
    std::vector<Application::Task> tasks;
};

/// Finds the tasks, and gives each observation that one explains its values. A size is taken to be the
/// smallest side that varies. Once `has_time` says no, only the likeliest shapes are tried.
void find_shapes_and_sizes(std::map<std::string, UnknownSizes>& symbols, const Application& application,
                           Guesses& guesses, const std::function<bool()>& has_time);

}  // namespace perfcal::starpu
