#pragma once

#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "core/argument.h"
#include "core/tuning.h"

namespace perfcal {

inline constexpr size_t most_launches = 20'000;  // in one execution, with counted loops unrolled

/// One launch of a kernel, or one call of a host function.
struct EntryCall {
    std::string entry;
    Places arguments;
    std::vector<size_t> groups;  ///< none for a host function
    std::vector<size_t> group_size;
    bool is_cooperative = false;
    std::vector<std::pair<size_t, double>> counted_values;  ///< of the arguments that a loop's counter sets

    size_t threads_in_a_group() const {
        return std::reduce(group_size.begin(), group_size.end(), size_t{1}, std::multiplies());
    }
};

/// The launches from `first` up to `end` run again while they set the flag.
struct Repetition {
    size_t first = 0;
    size_t end = 0;
    size_t flag = 0;
    int64_t most_passes = 0;
};

/// A variant at one size, with every expression evaluated.
struct Call {
    std::vector<Argument> arguments;
    std::vector<EntryCall> launches;
    std::vector<Repetition> repetitions;
    std::optional<EntryCall> setup;
    std::optional<EntryCall> teardown;
    Places ends_in;  ///< the buffer that has each argument's name after all swaps
    double check_tolerance = 0;
};

Configuration default_configuration(const Variant& variant);

/// With the configuration and the variant's own definitions among its options.
Program configured_program(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const Sizes& sizes);

/// With its definitions among its program's options.
HostFunction configured_function(const Codelet& codelet, HostFunction function, const Sizes& sizes);

/// The first of the variant's requirements that these break; null if they meet all.
const Expression* unmet_requirement(const Variant& variant, const Configuration& configuration,
                                    const Sizes& sizes);

/// Throws `Error` with the reason if the variant cannot be called at these sizes.
Call resolve_call(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                  const Sizes& sizes);

/// What the codelet's expressions see. A counter is 0.
std::vector<double> variable_values(const Codelet& codelet, const Configuration& configuration,
                                    const Sizes& sizes);

/// The places of the counters that the expression reads, among those values.
Places counters_in(const Codelet& codelet, const Expression& expression);

/// Its reference, init function and check, as far as it has them, each with what messages call it.
std::vector<std::pair<const HostFunction*, const char*>> host_functions(const Codelet& codelet);

/// Whether the manifest gives the right values of every output.
bool has_all_expected(const Codelet& codelet);

/// The length of the vectors that the equation's products can be applied to. Throws `Error` if its matrices
/// do not fit together.
size_t columns_of(const Equation& equation, const std::vector<Argument>& arguments);

}  // namespace perfcal
