#pragma once

#include "report/html/chart.h"
#include "report/html/page_data.h"

namespace perfcal::html {

/// One whole HTML file, which refers to no other.
std::string draw_page(PageData& data);

/// One whole SVG file, with the figure's times. It needs `has_extent`.
std::string draw_picture(const Figure& figure, Database& database);

/// That of the page, which styles the charts too.
Markup style_sheet();

enum class Grade { pass, warning, fail };
constexpr auto names(Grade /*tag*/) {
    return std::array{"pass", "warning", "fail"};
}

/// The verdict's grounds, the worst first; at least one.
std::vector<std::pair<Grade, std::string>> judge(const PageData& data);

// The page's sections. Each is empty if it has nothing to show. The palette holds the devices' colours.

Markup verdict_section(const PageData& data);
Markup health_section(const PageData& data);
Markup failures_section(const PageData& data);
Markup comparison_section(const PageData& data);
Markup fleet_section(const PageData& data);
Markup runs_section(const PageData& data);
Markup machine_section(const PageData& data, Palette& palette);
Markup changes_section(const PageData& data, Palette& palette);
Markup codelets_section(PageData& data, Palette& palette);
Markup transfers_section(PageData& data, Palette& palette);
Markup links_section(const PageData& data);
Markup roofline_section(const PageData& data, Palette& palette);
Markup tuning_section(PageData& data);

}  // namespace perfcal::html
