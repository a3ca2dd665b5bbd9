#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/codelet_info.h"
#include "core/expression.h"

namespace perfcal {

using Names = std::vector<std::string>;

Names backend_names();

/// Parses a manifest's TOML, within the stated limits. Throws `Error`.
toml::table parse_manifest_file(const std::filesystem::path& path);

/// The same for a codelet, which may also be a T1 file.
toml::table parse_codelet_file(const std::filesystem::path& path);

/// Of a file that is within a manifest's limit. Throws `Error`.
std::string read_manifest_text(const std::filesystem::path& path);

/// "file:line"
std::string location(const toml::node& node);

/// Throws `Error` with `message` at the node's file and line.
[[noreturn]] void fail_at(const toml::node& node, std::string_view message);

/// A string, number or boolean as text.
std::string scalar_text(const toml::node& node, std::string_view key);

/// The same, as a compiler is to see it.
std::string definition_text(const toml::node& node, std::string_view key);

Expression read_expression(const toml::node& node, std::string_view key,
                           const std::vector<std::string>& variables, Arithmetic arithmetic);

/// Adds `name` to `taken`, if it is an identifier and a new one.
void claim_identifier(const toml::node& node, const std::string& name, std::vector<std::string>& taken);

/// From `from` and `to`, or from `values`. Claims its name too.
SizeRange read_range(const toml::node& node, std::vector<std::string>& taken);

/// One table of a manifest. Every accessor fails with the file, line and fix.
class ManifestTable {
public:
    /// `what` names the table in messages. Keys other than `keys` are refused.
    ManifestTable(const toml::node& node, std::string what, const std::vector<std::string>& keys);

    bool has(std::string_view key) const { return table_->contains(key); }

    /// `example` is a value to suggest if the key is missing.
    const toml::node& at(std::string_view key, std::string_view example) const;
    std::string text(std::string_view key, std::string_view example) const;

    /// False if it is absent.
    bool flag(std::string_view key) const;

    /// A table whose keys are the user's own names.
    ManifestTable open_table(std::string_view key, size_t most, std::string_view example) const;
    std::vector<std::string> keys() const;

    /// One of `choices`, in any letter case.
    std::string choice(std::string_view key, const std::vector<std::string>& choices) const;

    /// An array's elements; a lone value counts as one, and an absent key as none.
    std::vector<const toml::node*> list(std::string_view key, size_t most) const;

    /// Fails at the key's line, or at the table's if the key is absent.
    [[noreturn]] void fail(std::string_view key, std::string_view message) const;

private:
    const toml::table* table_;
    std::string what_;
};

/// By its name, in any letter case. The first `skipped` values are not offered.
template <NamedEnum Enum>
Enum read_choice(const ManifestTable& table, std::string_view key, size_t skipped = 0) {
    constexpr auto all = names(Enum{});
    return from_name<Enum>(table.choice(key, {all.begin() + skipped, all.end()})).value();
}

}  // namespace perfcal
