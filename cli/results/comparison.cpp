#include "cli/results/results.h"
#include "core/json.h"
#include "report/comparison/sections.h"

namespace perfcal {

ExitStatus deliver_comparison(const CommonOptions& common, const Delivery& options,
                              const RunComparison& comparison, const Json& more) {
    deliver(common, options, [&](OutputFormat format) {
        if (format == OutputFormat::text) return comparison_text(comparison);
        if (format == OutputFormat::markdown) return comparison_markdown(comparison);
        if (format == OutputFormat::junit) return comparison_junit(comparison);
        Json object = comparison_json(comparison);
        if (more.is_object()) object.update(more);
        return json_text(object, 2) + "\n";
    });
    if (comparison.verdict == Verdict::regression) return ExitStatus::finding;
    return comparison.verdict == Verdict::pass ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
