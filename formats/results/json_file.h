#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <vector>

#include "core/error.h"

namespace perfcal {

/// Where the object opens, after whatever a program printed before it; `npos` if this is not JSON.
size_t start_of_json(std::string_view start);

/// As benchmarks really write it: NaN and infinities become null, a Windows path may have bare backslashes,
/// a key that repeats becomes "key (2)", and a Kernel Tuner cache need not be closed. Throws `Error`, soon
/// for a file that is too large or deep.
nlohmann::json read_json_file(const std::filesystem::path& path);

/// A value that knows where it is. What is absent or of the wrong type throws `Error`.
struct JsonPlace {
    /// Null counts as absent.
    bool has(const std::string& name) const;
    JsonPlace operator[](const std::string& name) const;

    /// Of a list or an object; null has none.
    std::vector<JsonPlace> items() const;

    /// Of a string, a number or a truth value.
    std::string text() const;
    std::string text(const std::string& name, const std::string& fallback) const {
        return has(name) ? (*this)[name].text() : fallback;
    }

    /// Also of a string that is one; null is NaN.
    double number() const;

    [[noreturn]] void fail(std::string_view problem,
                           std::string_view remedy = "mend it, or let the tool write the file again") const;

    const nlohmann::json& value;
    std::string place;  ///< "a.json: benchmarks[3].name"
    std::string key;    ///< if it is an object's member
    bool is_root = true;
};

}  // namespace perfcal
