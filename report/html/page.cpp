#include "report/html/page.h"

#include "core/text.h"
#include "host/installation.h"
#include "report/wording.h"

namespace perfcal::html {
namespace {

Markup asset(const char* name) {
    const std::filesystem::path file = private_folder() / "report" / name;
    std::string source = read_file(file);
    if (source.empty()) throw Error("{} is missing; install perfcal again", file.string());
    return Markup::trusted(std::move(source));
}

std::string title_of(const PageData& data) {
    std::set<std::string> hosts;
    for (const auto& run : data.side.runs) hosts.insert(run.record.host);
    const std::string where = data.nodes.empty() ? some_names(hosts) : counted(data.nodes.size(), "node");
    return data.side.name.empty() ? where : fmt::format("{}, {}", where, data.side.name);
}

}  // namespace

Markup style_sheet() {
    return asset("page.css");
}

std::string draw_page(PageData& data) {
    Palette palette;
    Markup links;
    Markup body;
    const auto add = [&](const char* id, const char* title, const Markup& contents) {
        if (contents.is_empty()) return;
        links += markup("<a href='#{}'>{}</a>", id, title);
        body += markup("<section id='{}'><h2>{}</h2>\n{}</section>\n", id, title, contents);
    };
    add("health", "Health", health_section(data));
    add("failures", "Failures", failures_section(data));
    add("comparison", "Comparison", comparison_section(data));
    add("fleet", "Fleet", fleet_section(data));
    add("runs", "Runs", runs_section(data));
    add("machine", "Machine", machine_section(data, palette));
    add("changes", "Changes", changes_section(data, palette));
    add("codelets", "Codelets", codelets_section(data, palette));
    add("transfers", "Transfers", transfers_section(data, palette));
    add("links", "Links", links_section(data));
    add("roofline", "Roofline", roofline_section(data, palette));
    add("tuning", "Tuning", tuning_section(data));

    return markup(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>perfcal: {0}</title>
<style>
{1}</style>
</head>
<body>
<header><h1>perfcal: {0}</h1><p class="note">Results up to {2} UTC, drawn by perfcal {3}.</p></header>
{4}
<nav><div>{5}</div>
<input id="filter" type="search" placeholder="Find a codelet" aria-label="Find a codelet" hidden></nav>
<main>
<p id="no-match" hidden>No codelet has that in its name.</p>
{6}</main>
{7}<div id="tip" role="tooltip" hidden></div>
<script>
{8}</script>
</body>
</html>
)",
                  title_of(data), style_sheet(), short_date(data.side.runs.back()), version(),
                  verdict_section(data), links, body, shape_definitions(), asset("page.js"))
        .source();
}

}  // namespace perfcal::html
