#include "cli/comparison/report.h"

#include <unistd.h>

#include "cli/comparison/sections.h"
#include "cli/output_file.h"
#include "core/json.h"
#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

std::string as_text(const RunComparison& comparison) {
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

/// Names and drivers' messages must not become markup, links or HTML.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : one_line(valid_text(replace_all(std::string(text), " -> ", " → ")))) {
        if (std::string_view("\\`*_[]<>&#|!~$@").find(c) != std::string::npos) result += '\\';
        result += c;
    }
    return result;
}

std::string as_markdown(const RunComparison& comparison) {
    std::string text = fmt::format("# {}\n\n**{}**\n", escaped(describe_sides(comparison)),
                                   escaped(describe_verdict(comparison)));
    for (const auto& [title, items] : describe_comparison(comparison)) {
        text += "\n## " + title + "\n\n";
        for (const auto& item : items) {
            text += "- " + escaped(item.text) + "\n";
            for (const auto& note : item.notes) text += "  - " + escaped(note) + "\n";
        }
    }
    return text;
}

std::optional<ReportFormat> format_of(const fs::path& file) {
    static const std::map<std::string, ReportFormat> endings{{".txt", ReportFormat::text},
                                                             {".json", ReportFormat::json},
                                                             {".md", ReportFormat::markdown},
                                                             {".xml", ReportFormat::junit}};
    const auto found = endings.find(lower_case(file.extension().string()));
    return found != endings.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

void check_report_options(const CommonOptions& common, const ReportOptions& options, bool has_comparison) {
    if (!has_comparison &&
        (options.format.value_or(ReportFormat::text) > ReportFormat::json || !options.files.empty())) {
        throw Error("--format and -o are for a comparison; add --against");
    }
    if (common.json && options.files.empty() &&
        options.format.value_or(ReportFormat::json) != ReportFormat::json) {
        throw Error("--json needs standard output for itself; name a file with -o");
    }
    for (const auto& file : options.files) {
        if (!options.format && !format_of(file)) {
            throw Error("{}: its ending names no format; use .txt, .json, .md or .xml, or give --format",
                        file.string());
        }
        if (options.format && format_of(file).value_or(*options.format) != *options.format) {
            throw Error("{}: its ending names another format than --format; change one of them",
                        file.string());
        }
        if (fs::is_directory(file) ||
            (!fs::exists(file) && access(fs::absolute(file).parent_path().c_str(), W_OK) != 0)) {
            throw Error("{} cannot be written; name a file in a writable folder", file.string());
        }
    }
}

ExitStatus report_comparison(const CommonOptions& common, const ReportOptions& options,
                             const RunComparison& comparison, const Json& more) {
    const auto render = [&](ReportFormat format) {
        if (format == ReportFormat::text) return as_text(comparison);
        if (format == ReportFormat::markdown) return as_markdown(comparison);
        if (format == ReportFormat::junit) return comparison_junit(comparison);
        Json object = comparison_json(comparison);
        if (more.is_object()) object.update(more);
        return json_text(object, 2) + "\n";
    };
    for (const auto& file : options.files) {
        const ReportFormat format = options.format ? *options.format : format_of(file).value();
        write_whole_file(file, common.database_path(), [&](std::ostream& out) { out << render(format); });
    }
    const ReportFormat usual = common.json ? ReportFormat::json : ReportFormat::text;
    fmt::print("{}", render(options.files.empty() ? options.format.value_or(usual) : usual));
    if (comparison.verdict == Verdict::regression) return ExitStatus::finding;
    return comparison.verdict == Verdict::pass ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
