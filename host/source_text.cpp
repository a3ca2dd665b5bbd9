#include "host/source_text.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/text.h"

namespace perfcal {
namespace {

bool is_word_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
}

/// Where the quotation that opens at `start` ends. One that is never closed ends with its line.
size_t end_of_quotation(const std::string& text, size_t start) {
    size_t at = start + 1;
    while (at < text.size() && text[at] != text[start] && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
    return std::min(at, text.size());
}

}  // namespace

std::string without_comments(std::string text) {
    const auto blank = [&](size_t from, size_t to) {
        for (; from < to; ++from) text[from] = text[from] == '\n' ? '\n' : ' ';
        return to;
    };
    for (size_t at = 0; at < text.size();) {
        if (text.compare(at, 2, "//") == 0) {
            at = blank(at, std::min(text.find('\n', at), text.size()));
        } else if (text.compare(at, 2, "/*") == 0) {
            at = blank(at, std::min(text.find("*/", at + 2), text.size() - 2) + 2);
        } else if (text[at] == '"' || text[at] == '\'') {
            at = blank(at + 1, end_of_quotation(text, at)) + 1;
        } else {
            ++at;
        }
    }
    return text;
}

std::vector<std::string> tokens_of(const std::string& text) {
    std::vector<std::string> tokens;
    std::istringstream lines(replace_all(replace_all(without_comments(text), "\r", ""), "\\\n", " "));
    for (std::string line; std::getline(lines, line);) {
        if (trim(line).starts_with('#')) continue;
        for (auto at = line.begin(); at != line.end();) {
            const auto end =
                is_word_character(*at) ? std::find_if_not(at, line.end(), is_word_character) : at + 1;
            if (std::isspace(static_cast<unsigned char>(*at)) == 0) tokens.emplace_back(at, end);
            at = end;
        }
    }
    return tokens;
}

std::optional<std::string> unwrapped_text(const std::filesystem::path& source) {
    std::string text = read_file(source);
    if (text.find("R\"(") == std::string::npos) return std::nullopt;
    const size_t first = without_comments(text).find_first_not_of(" \t\r\n");
    const size_t last = text.rfind("\n)\"");
    if (last == std::string::npos || first > last || text.compare(first, 3, "R\"(") != 0) return std::nullopt;
    return text.erase(last + 1).erase(first, 3);
}

std::string joined_text(const std::vector<std::string>& sources) {
    std::string text;
    for (const auto& source : sources) {
        const std::string name = replace_all(replace_all(one_line(source), "\\", "/"), "\"", "'");
        if (!text.empty()) text += "\n#line 1 \"" + name + "\"\n";
        const auto unwrapped = unwrapped_text(source);
        text += unwrapped ? *unwrapped : read_file(source);
    }
    return text;
}

bool has_cuda_host_code(const std::filesystem::path& source) {
    std::istringstream lines(without_comments(read_file(source)));
    int conditions = 0;
    for (std::string line; std::getline(lines, line);) {
        const std::vector<std::string> words = split(line, " \t\r(");
        std::erase_if(line, [](unsigned char c) { return std::isspace(c) != 0; });
        conditions += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
        if (conditions > 0 || line.starts_with('#')) continue;
        if (line.find("<<<") != std::string::npos ||
            (std::ranges::count(words, "main") != 0 && line.find("main(") != std::string::npos))
            return true;
    }
    return false;
}

}  // namespace perfcal
