#include "cli/results/results.h"
#include "core/json.h"
#include "core/text.h"
#include "host/whole_file.h"
#include "report/comparison/sections.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

std::optional<ComparisonFormat> format_of(const fs::path& file) {
    static const std::map<std::string, ComparisonFormat> endings{{".txt", ComparisonFormat::text},
                                                                 {".json", ComparisonFormat::json},
                                                                 {".md", ComparisonFormat::markdown},
                                                                 {".xml", ComparisonFormat::junit}};
    const auto found = endings.find(lower_case(file.extension().string()));
    return found != endings.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

void check_delivery(const CommonOptions& common, const Delivery& options, bool has_comparison) {
    if (!has_comparison && (options.format.value_or(ComparisonFormat::text) > ComparisonFormat::json ||
                            !options.files.empty())) {
        throw Error("--format and -o are for a comparison; add --against");
    }
    if (common.json && options.files.empty() &&
        options.format.value_or(ComparisonFormat::json) != ComparisonFormat::json) {
        throw Error("--json needs standard output for itself; name a file with -o");
    }
    for (const auto& file : options.files) {
        if (lower_case(file.extension().string()) == ".html")
            throw Error("{}: HTML comes from `perfcal report OLD NEW -o FILE`", file.string());
        if (!options.format && !format_of(file)) {
            throw Error("{}: its ending names no format; use .txt, .json, .md or .xml, or give --format",
                        file.string());
        }
        if (options.format && format_of(file).value_or(*options.format) != *options.format) {
            throw Error("{}: its ending names another format than --format; change one of them",
                        file.string());
        }
        require_writable(file);
    }
}

ExitStatus deliver_comparison(const CommonOptions& common, const Delivery& options,
                              const RunComparison& comparison, const Json& more) {
    const auto render = [&](ComparisonFormat format) {
        if (format == ComparisonFormat::text) return comparison_text(comparison);
        if (format == ComparisonFormat::markdown) return comparison_markdown(comparison);
        if (format == ComparisonFormat::junit) return comparison_junit(comparison);
        Json object = comparison_json(comparison);
        if (more.is_object()) object.update(more);
        return json_text(object, 2) + "\n";
    };
    for (const auto& file : options.files) {
        const ComparisonFormat format = options.format ? *options.format : format_of(file).value();
        write_whole_file(file, render(format));
    }
    const ComparisonFormat usual = common.json ? ComparisonFormat::json : ComparisonFormat::text;
    print_document(render(options.files.empty() ? options.format.value_or(usual) : usual));
    if (comparison.verdict == Verdict::regression) return ExitStatus::finding;
    return comparison.verdict == Verdict::pass ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
