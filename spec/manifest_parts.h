#pragma once

#include "core/codelet.h"
#include "spec/manifest_table.h"

namespace perfcal {

// The readers of a manifest's parts. Each sees the codelet as far as it has been read: its sizes and
// variables, and after those its parameters.

inline constexpr size_t most_entries = 64;  // arguments, tunables, requirements, options, sources or launches

/// An expression over the codelet's sizes and variables.
struct ExpressionReader {
    /// Each includes those before it.
    enum class Sees { sizes, tunables, counters };

    Expression read(const toml::node& node, std::string_view key, Arithmetic arithmetic, Sees sees) const;

    /// One that is meaningless at both ends of the range is a mistake, not a size to skip.
    Expression amount(const ManifestTable& table, std::string_view key, Arithmetic arithmetic, double least,
                      Sees sees = Sees::sizes) const;

    const Codelet& codelet;
};

std::string read_plain_name(const ManifestTable& table);

/// The name, the sizes, and what else goes into the codelet's `info` but its buffers and its hash.
void read_info(const ManifestTable& root, Codelet& codelet);

// In python_function.cpp.

Codelet read_python_function(const std::filesystem::path& path, const toml::table& table);

// In manifest_arguments.cpp.

/// A size of the manifest whose root that is. An argument's file may set it.
SizeRange read_codelet_size(const toml::node& node, const ManifestTable& root,
                            const std::filesystem::path& folder, Names& taken);

/// `reference`, if there is one, may have tolerances for all.
Parameter read_parameter(const toml::node& node, const Codelet& codelet,
                         const std::optional<ManifestTable>& reference);

// In manifest_equations.cpp.

/// The `equations` of a check. Together they must test every output.
std::vector<Equation> read_equations(const ManifestTable& check, const Codelet& codelet);

// In manifest_functions.cpp.

/// Those that every function's table may have, and more.
Names function_keys(Names more);
Names variant_keys(Names more);

/// Adds the table's tunables and its loops' counters.
void add_variables(const ManifestTable& variant, Codelet& codelet);

/// The variant's `tunables` and `require`.
void read_search_space(const ManifestTable& table, const Codelet& codelet, Variant& variant);

HostFunction read_host_function(const ManifestTable& table, const Codelet& codelet);
Variant read_variant(const ManifestTable& table, std::string name, std::string backend,
                     const Codelet& codelet);

/// Fails unless every output is among those places. `who` takes them.
void require_outputs(const ManifestTable& table, const Places& taken, const Codelet& codelet,
                     std::string_view who);

// In manifest_launches.cpp.

/// A table's `args`, or else all that have a value where those counters run.
Places read_arguments(const ManifestTable& table, const Codelet& codelet, const Places& counters = {});

std::string read_entry(const ManifestTable& table, std::string_view key);

/// The names of the counters of its loops, each with where it is.
std::vector<std::pair<std::string, const toml::node*>> counters_of(const ManifestTable& variant);

/// Fills in the variant's steps, setup and teardown.
void read_launches(const ManifestTable& table, const Codelet& codelet, Variant& variant);

/// Its launches in order, with those in loops and its setup and teardown.
std::vector<Step*> launches_of(Variant& variant);

}  // namespace perfcal
