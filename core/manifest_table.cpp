#include "core/manifest_table.h"

#include <unistd.h>

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// toml++ limits the nesting of brackets but not of dotted keys, on which it would exhaust the stack.
void refuse_deep_keys(const std::string& text, const fs::path& path) {
    constexpr int most_dots = 1000;
    int line = 1;
    int dots = 0;
    for (const char c : text) {
        if (c == '\n') {
            ++line;
            dots = 0;
        } else if (c == '.' && ++dots > most_dots) {
            throw Error("{}:{}: over {} dots in one line; flatten the key or split the line", path.string(),
                        line, most_dots);
        }
    }
}

}  // namespace

toml::table parse_manifest_file(const fs::path& path) {
    if (access(path.c_str(), R_OK) != 0 || !fs::is_regular_file(path)) {
        throw Error("{}: not a readable file; check the path, or start one with `perfcal new NAME`",
                    path.string());
    }
    if (fs::file_size(path) > mib) {
        throw Error("{}: a manifest may be 1 MiB at most; keep data in sources or make it in `init`",
                    path.string());
    }
    const std::string text = read_file(path);
    refuse_deep_keys(text, path);
    try {
        return toml::parse(text, path.string());
    } catch (const toml::parse_error& error) {
        throw Error("{}:{}: {}; a manifest is TOML in UTF-8, with words and expressions in straight quotes",
                    path.string(), error.source().begin.line, error.description());
    }
}

std::string location(const toml::node& node) {
    const auto& source = node.source();
    return fmt::format("{}:{}", source.path ? *source.path : "manifest", std::max(source.begin.line, 1U));
}

void fail_at(const toml::node& node, std::string_view message) {
    throw Error("{}: {}", location(node), message);
}

std::string scalar_text(const toml::node& node, std::string_view key) {
    if (const auto* text = node.as_string()) return trim(text->get());
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "1" : "0";
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    fail_at(node, fmt::format("'{}' must be a number or a quoted string", key));
}

Expression read_expression(const toml::node& node, std::string_view key,
                           const std::vector<std::string>& variables, Arithmetic arithmetic) {
    std::string text = scalar_text(node, key);
    try {
        return {std::move(text), variables, arithmetic};
    } catch (const Error& error) {
        fail_at(node, fmt::format("'{}': {}", key, error.what()));
    }
}

ManifestTable::ManifestTable(const toml::node& node, std::string what, const std::vector<std::string>& keys)
    : table_(node.as_table()), what_(std::move(what)) {
    if (table_ == nullptr) {
        fail_at(node, fmt::format("{} must be a table: {{ {} = ... }}", what_, keys.front()));
    }
    for (const auto& [key, value] : *table_) {
        if (std::ranges::find(keys, key.str()) == keys.end()) {
            fail_at(value,
                    fmt::format("unknown key '{}' in {}; {}", key.str(), what_, suggest(key.str(), keys)));
        }
    }
}

const toml::node& ManifestTable::at(std::string_view key, std::string_view example) const {
    if (!has(key)) fail(key, fmt::format("{} has no '{}'; add {} = {}", what_, key, key, example));
    return *table_->get(key);
}

std::string ManifestTable::text(std::string_view key, std::string_view example) const {
    return scalar_text(at(key, example), key);
}

std::string ManifestTable::choice(std::string_view key, const std::vector<std::string>& choices) const {
    const std::string typed = text(key, fmt::format("\"{}\"", join(choices, "\" or \"")));
    std::string chosen = lower_case(typed);
    if (std::ranges::find(choices, chosen) == choices.end()) {
        fail(key, fmt::format("unknown {} '{}'; use one of: {}", key, typed, join(choices, ", ")));
    }
    return chosen;
}

std::vector<const toml::node*> ManifestTable::list(std::string_view key, size_t most) const {
    if (!has(key)) return {};
    const auto* array = table_->get_as<toml::array>(key);
    if (array == nullptr) return {table_->get(key)};
    if (array->size() > most) {
        fail(key, fmt::format("'{}' has {} entries; keep to {} at most", key, array->size(), most));
    }
    std::vector<const toml::node*> elements;
    for (const auto& element : *array) elements.push_back(&element);
    return elements;
}

void ManifestTable::fail(std::string_view key, std::string_view message) const {
    fail_at(has(key) ? *table_->get(key) : *table_, message);
}

}  // namespace perfcal
