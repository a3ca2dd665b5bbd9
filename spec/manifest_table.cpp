#include "spec/manifest_table.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "core/backend.h"
#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "spec/t1.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_size_values = 100'000;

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

int64_t read_size(const toml::node& node, std::string_view key) {
    // "As large as fits" is a fair thing to write; such sizes are skipped later, with the reason.
    const auto* whole = node.as_integer();
    if (whole != nullptr && whole->get() > 0) {
        return std::min(whole->get(), static_cast<int64_t>(largest_exact));
    }
    const std::string text = scalar_text(node, key);
    try {
        return parse_size(text);
    } catch (const Error& error) {
        fail_at(node, fmt::format("'{}': {}", key, error.what()));
    }
}

}  // namespace

Names backend_names() {
    Names all;
    for (const auto& backend : backends) all.emplace_back(backend.name);
    return all;
}

std::string read_manifest_text(const fs::path& path) {
    if (access(path.c_str(), R_OK) != 0 || !fs::is_regular_file(path)) {
        throw Error("{}: not a readable file; check the path, or start a codelet with `perfcal new NAME`",
                    path.string());
    }
    if (fs::file_size(path) > mib) {
        throw Error("{}: it may be 1 MiB at most; keep data out of it", path.string());
    }
    return read_file(path);
}

toml::table parse_codelet_file(const fs::path& path) {
    if (!is_t1_file(path)) return parse_manifest_file(path);
    return toml::parse(read_t1(path).manifest, path.string() + ", as a manifest");
}

toml::table parse_manifest_file(const fs::path& path) {
    const std::string text = read_manifest_text(path);
    refuse_deep_keys(text, path);
    try {
        return toml::parse(text, path.string());
    } catch (const toml::parse_error& error) {
        throw Error("{}:{}: {}; it must be TOML in UTF-8, with words and expressions in straight quotes",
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
    if (node.value<std::string_view>() == "?")
        fail_at(node, fmt::format("'{}' is still \"?\"; fill it in", key));
    if (const auto* text = node.as_string()) return trim(text->get());
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "1" : "0";
    if (const auto* real = node.as_floating_point()) return fmt::format("{}", real->get());
    fail_at(node, fmt::format("'{}' must be a number or a quoted string", key));
}

std::string definition_text(const toml::node& node, std::string_view key) {
    // 2.0 must stay a real, or 1/F would divide as integers do.
    const auto* real = node.as_floating_point();
    std::string text = real != nullptr ? fmt::format("{:#}", real->get()) : scalar_text(node, key);
    if (one_line(text) != text)
        fail_at(node, fmt::format("a value of '{}' has a control character; write it on one line", key));
    return text;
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

void claim_identifier(const toml::node& node, const std::string& name, std::vector<std::string>& taken) {
    if (!is_identifier(name)) {
        fail_at(node, fmt::format("'{}' is not a valid name; use letters, digits and _, as in C", name));
    }
    if (std::ranges::find(taken, name) != taken.end()) {
        fail_at(node, fmt::format("the name '{}' is used twice; rename one", name));
    }
    taken.push_back(name);
}

SizeRange read_range(const toml::node& node, std::vector<std::string>& taken) {
    const ManifestTable table(node, "a size", {"name", "from", "to", "multiple_of", "values"});
    const std::string name = table.text("name", "\"n\"");
    claim_identifier(node, name, taken);
    if (table.has("values")) {
        if (table.keys().size() > 2)
            table.fail("values", "a size has either 'values' or 'from' and 'to'; take one out");
        std::set<int64_t> values;
        for (const auto* value : table.list("values", most_size_values))
            values.insert(read_size(*value, "values"));
        if (values.empty()) table.fail("values", "there are no values; add some, such as [960, 1440]");
        return {name, *values.begin(), *values.rbegin(), 1, {values.begin(), values.end()}};
    }
    const int64_t from = read_size(table.at("from", "1024"), "from");
    const int64_t to = read_size(table.at("to", "1024"), "to");
    const int64_t step =
        table.has("multiple_of") ? read_size(table.at("multiple_of", "1024"), "multiple_of") : 1;
    if (from > to) {
        table.fail("from", fmt::format("the range of '{}' is empty: from = {} is above to = {}; swap them",
                                       name, from, to));
    }
    SizeRange range{name, (from + step - 1) / step * step, to / step * step, step};
    if (range.from > range.to) {
        table.fail("multiple_of",
                   fmt::format("the range of '{}' is empty: no multiple of {} lies from {} to {}; widen it",
                               name, step, from, to));
    }
    return range;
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

bool ManifestTable::flag(std::string_view key) const {
    if (has(key) && !at(key, "").is_boolean()) fail(key, fmt::format("'{}' must be true or false", key));
    return has(key) && at(key, "").value_or(false);
}

ManifestTable ManifestTable::open_table(std::string_view key, size_t most, std::string_view example) const {
    const toml::node& node = at(key, example);
    if (!node.is_table() || node.as_table()->size() > most)
        fail_at(node, fmt::format("'{}' must be a table of at most {} names: {}", key, most, example));
    std::vector<std::string> names;
    for (const auto& [name, value] : *node.as_table()) names.emplace_back(name.str());
    return {node, std::string(key), names};
}

std::vector<std::string> ManifestTable::keys() const {
    std::vector<std::string> all;
    for (const auto& [key, value] : *table_) all.emplace_back(key.str());
    return all;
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
