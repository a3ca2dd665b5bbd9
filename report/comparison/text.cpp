#include "core/text.h"

#include <fmt/format.h>

#include <regex>

#include "report/comparison/sections.h"

namespace perfcal {
namespace {

/// Names and drivers' messages must not become markup, links or HTML.
std::string markdown_text(std::string_view text) {
    std::string result;
    for (const char c : one_line(valid_text(replace_all(std::string(text), " -> ", " → ")))) {
        if (std::string_view("\\`*_[]<>&#|!~$@").find(c) != std::string::npos) result += '\\';
        result += c;
    }
    // What would start a list, or be taken for an address.
    static const std::regex lead_in(R"((^ *(?=[-+])|^ *\d+(?=[.)])|\w(?=://)|www(?=\.)))", std::regex::icase);
    return std::regex_replace(result, lead_in, R"($1\)");
}

}  // namespace

std::string comparison_text(const RunComparison& comparison) {
    std::string text = describe_sides(comparison) + "\n";
    for (const auto& [title, items] : describe_comparison(comparison)) {
        text += "\n" + title + "\n";
        for (const auto& item : items) {
            text += "  " + item.text + "\n";
            for (const auto& note : item.notes) text += "      " + note + "\n";
        }
    }
    return printable(text + "\n" + describe_verdict(comparison) + "\n");
}

std::string comparison_markdown(const RunComparison& comparison) {
    std::string text = fmt::format("# {}\n\n**{}**\n", markdown_text(describe_sides(comparison)),
                                   markdown_text(describe_verdict(comparison)));
    for (const auto& [title, items] : describe_comparison(comparison)) {
        text += "\n## " + title + "\n\n";
        for (const auto& item : items) {
            text += "- " + markdown_text(item.text) + "\n";
            for (const auto& note : item.notes) text += "  - " + markdown_text(note) + "\n";
        }
    }
    return text;
}

}  // namespace perfcal
