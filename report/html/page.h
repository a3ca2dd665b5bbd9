#pragma once

#include "report/html/chart.h"
#include "report/html/subject.h"

namespace perfcal::html {

/// One whole HTML file, which refers to no other.
std::string draw_page(Subject& subject);

enum class Grade { pass, warning, fail };
constexpr auto names(Grade /*tag*/) {
    return std::array{"pass", "warning", "fail"};
}

/// The verdict's grounds, the worst first; at least one.
std::vector<std::pair<Grade, std::string>> judge(const Subject& subject);

// The page's sections. Each is empty if it has nothing to show. The palette holds the devices' colours.

Markup verdict_section(const Subject& subject);
Markup failures_section(const Subject& subject);
Markup comparison_section(const Subject& subject);
Markup fleet_section(const Subject& subject);
Markup runs_section(const Subject& subject);
Markup machine_section(const Subject& subject, Palette& palette);
Markup changes_section(const Subject& subject, Palette& palette);
Markup codelets_section(Subject& subject, Palette& palette);
Markup transfers_section(Subject& subject, Palette& palette);
Markup links_section(const Subject& subject);
Markup roofline_section(const Subject& subject, Palette& palette);
Markup tuning_section(Subject& subject);

}  // namespace perfcal::html
