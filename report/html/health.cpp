// One machine's measures beside their expected values. A fleet's findings are listed with its nodes.

#include "report/health.h"

#include "report/html/page.h"

namespace perfcal::html {

Markup health_section(const PageData& data) {
    if (data.standings.empty() || !data.nodes.empty()) return {};
    const Standing& standing = data.standings.begin()->second;
    Markup findings;
    Table table({"device", "check", ">measured", ">expected", "unit", ">share", "status", ""});
    for (const auto& check : standing.checks) {
        const auto [measured, expected, share] = figures_of(check);
        const Markup status =
            check.is_finding() ? markup("<b>{}</b>", status_text(check)) : text(status_text(check));
        table.add({text(check.device), text(check.name), text(measured), text(expected), text(check.unit),
                   text(share), status,
                   markup("<span class='wraps'>{}</span>", check.is_finding() ? "" : check.cause)});
        if (check.is_finding())
            findings +=
                markup("<li>{}{}</li>\n", describe_check(check), note("Next: " + check.next_step + "."));
    }
    return (findings.is_empty() ? findings : markup("<ul class='findings'>{}</ul>", findings)) +
           table.draw() +
           note(standing.last_check ? "Expected values come from the machine's own ratings and peaks."
                                    : "These are a calibration's rates at the largest sizes that it reached, "
                                      "so only a gross shortfall is marked. "
                                      "`perfcal check` is far stricter, and tests more.");
}

}  // namespace perfcal::html
