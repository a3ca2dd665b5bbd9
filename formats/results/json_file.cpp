#include "formats/results/json_file.h"

#include <cmath>
#include <unordered_map>

#include "core/json.h"
#include "core/text.h"
#include "host/chunks.h"

namespace perfcal {
namespace {

constexpr size_t deepest = 128;

/// Turns the text into strict JSON as it comes, line for line.
class JsonRepairer {
public:
    explicit JsonRepairer(const std::filesystem::path& path) : path_(path) {}

    void take(std::string_view chunk) {
        for (const char c : chunk) {
            is_in_string_ ? take_quoted(c) : take_bare(c);
            line_ += c == '\n' ? 1 : 0;
        }
    }

    /// What came before the object keeps only its lines.
    void pass_over(std::string_view title) { take(std::string(std::ranges::count(title, '\n'), '\n')); }

    std::string finish() {
        end_word();
        // Kernel Tuner closes its cache only when it ends well. The last entry may have a comma or not.
        if (keys_.size() == 2 && !is_in_string_ && keys_[0].contains("tune_params_keys") &&
            keys_[0].contains("cache")) {
            text_.erase(text_.find_last_not_of(" \t\r\n,") + 1);
            text_ += "}}";
        }
        return std::move(text_);
    }

private:
    void take_quoted(char c) {
        if (is_escaped_ && std::string_view("\"\\/bfnrtu").find(c) == std::string_view::npos) text_ += '\\';
        // "\users" is no escape either.
        if (text_.ends_with("\\u") && was_unicode_escape_ &&
            std::isxdigit(static_cast<unsigned char>(c)) == 0)
            text_.insert(text_.size() - 1, 1, '\\');
        was_unicode_escape_ = is_escaped_ && c == 'u';
        is_in_string_ = is_escaped_ || c != '"';
        is_escaped_ = !is_escaped_ && c == '\\';
        if (!is_in_string_) string_end_ = text_.size();
        text_ += c;
    }

    void take_bare(char c) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '+' || c == '.') {
            ++word_length_;
        } else {
            end_word();
            is_in_string_ = c == '"';
            if (is_in_string_) string_start_ = string_end_ = text_.size() + 1;
            if (c == '{' || c == '[') keys_.emplace_back();
            if ((c == '}' || c == ']') && !keys_.empty()) keys_.pop_back();
            if (c == ':' && !keys_.empty()) end_key();
        }
        if (keys_.size() > deepest) {
            throw Error(
                "{}:{}: it is nested more than {} deep, as no benchmark's results are; name another file",
                path_.string(), line_, deepest);
        }
        text_ += c;
    }

    /// A parser keeps only the last of equal keys, so each repeat gets a name of its own. A cache may repeat
    /// a configuration, and Google Benchmark writes a counter such as "threads" after its own field.
    void end_key() {
        const size_t start = std::exchange(string_start_, 0);
        if (start == 0) return;  // the parser will say what is wrong
        const std::string key = text_.substr(start, string_end_ - start);
        const int copy = ++keys_.back()[key];
        if (copy == 1) return;
        if (keys_.size() == 1)
            throw Error("{}:{}: \"{:.40}\" is there twice; give each result a file", path_.string(), line_,
                        key);
        text_.insert(string_end_, fmt::format(" ({})", copy));
    }

    void end_word() {
        const size_t start = text_.size() - std::exchange(word_length_, 0);
        std::string_view word = std::string_view(text_).substr(start);
        if (word.starts_with('-')) word.remove_prefix(1);
        for (const std::string_view unwritable : {"nan", "inf", "infinity"}) {
            if (!same_but_for_case(word, unwritable)) continue;
            text_.replace(start, std::string::npos, "null");
            return;
        }
    }

    const std::filesystem::path& path_;
    std::string text_;
    size_t line_ = 1;
    size_t word_length_ = 0;
    size_t string_start_ = 0;  ///< of the last string's text, until it is taken as a key
    size_t string_end_ = 0;
    std::vector<std::unordered_map<std::string, int>>
        keys_;  ///< and their counts, in each open object or list
    bool is_in_string_ = false;
    bool is_escaped_ = false;
    bool was_unicode_escape_ = false;
};

}  // namespace

size_t start_of_json(std::string_view start) {
    const size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first != std::string_view::npos && (start[first] == '{' || start.substr(first).starts_with("[[") ||
                                            start.substr(first).starts_with("[{")))
        return first;
    const size_t alone = std::min(start.find("\n{\n"), start.find("\n{\r\n"));
    return alone == std::string_view::npos ? alone : alone + 1;
}

nlohmann::json read_json_file(const std::filesystem::path& path) {
    require_fair_size(path);
    JsonRepairer repairer(path);
    bool is_first = true;
    read_in_chunks(path, "JSON", [&](std::string_view chunk) {
        const size_t start =
            std::exchange(is_first, false) ? std::min(start_of_json(chunk), chunk.size()) : 0;
        repairer.pass_over(chunk.substr(0, start));
        repairer.take(chunk.substr(start));
    });
    const std::string text = repairer.finish();
    try {
        return nlohmann::json::parse(text);
    } catch (const nlohmann::json::parse_error& error) {
        const std::string_view read = std::string_view(text).substr(0, error.byte - 1);
        const std::string_view what = error.what();
        throw Error("{}:{}: {}", path.string(), std::ranges::count(read, '\n') + 1,
                    error.byte > text.size()
                        ? "the JSON is cut short; let the benchmark finish, or copy the file again"
                        : fmt::format("{}; mend the JSON there", what.substr(what.find(": ") + 2, 200)));
    } catch (const nlohmann::json::exception& error) {
        throw Error("{}: {}; mend the JSON", path.string(), std::string_view(error.what()).substr(0, 200));
    }
}

void JsonPlace::fail(std::string_view problem, std::string_view remedy) const {
    throw Error("{}: {}; {}", place, problem, remedy);
}

bool JsonPlace::has(const std::string& name) const {
    const auto found = value.find(name);
    return found != value.end() && !found->is_null();
}

JsonPlace JsonPlace::operator[](const std::string& name) const {
    if (!value.contains(name)) fail(fmt::format("\"{}\" is missing", name));
    return {value.at(name), fmt::format("{}{}{}", place, is_root ? ": " : ".", name), name, false};
}

std::vector<JsonPlace> JsonPlace::items() const {
    if (!value.is_structured() && !value.is_null()) fail("a list is expected");
    std::vector<JsonPlace> all;
    for (const auto& item : value.items())
        all.push_back({item.value(), fmt::format("{}[{}]", place, item.key()),
                       value.is_object() ? item.key() : "", false});
    return all;
}

std::string JsonPlace::text() const {
    if (value.is_structured() || value.is_null()) fail("a name or a number is expected");
    return value.is_string() ? value.get<std::string>() : value.dump();
}

double JsonPlace::number() const {
    if (value.is_null()) return NAN;
    if (value.is_number()) return value.get<double>();
    const auto number = value.is_string() ? parse_plain(value.get<std::string>()) : std::nullopt;
    if (!number) fail("a number is expected");
    return *number;
}

}  // namespace perfcal
