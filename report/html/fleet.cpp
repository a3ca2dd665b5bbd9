// A fleet's findings, and heat maps of how each node's times lie to its group's.

#include "core/node_list.h"
#include "core/statistics.h"
#include "core/units.h"
#include "report/html/page.h"
#include "report/wording.h"

namespace perfcal::html {
namespace {

constexpr size_t most_findings = 200;
constexpr size_t most_mapped_groups = 8;
constexpr size_t most_detailed_nodes = 16;
constexpr size_t most_columns = 60;

constexpr double map_width = 520;  // as a chart's
constexpr double name_room = 110;

/// Where each shade of page.css ends, as a share of the group's time.
constexpr std::array shade_limits{-0.10, -0.03, 0.03, 0.07, 0.15, 0.40};

/// What is said of a node, from the least to the most grave.
enum class Flag { none, slower, missing, failing };
constexpr auto names(Flag /*tag*/) {
    return std::array{"", "slower", "missing", "failing"};
}
constexpr std::array flag_symbols{"", "▲", "?", "✕"};

struct Tile {
    std::optional<double> excess;  ///< as a logarithm
    Flag flag = Flag::none;
};

/// One node on one device.
struct Row {
    const Node* node = nullptr;
    Tile whole;
    std::map<std::string, Tile> series;
};

Markup draw_tile(const Tile& tile, const std::string& name, double x, double y, double side) {
    std::string tip = name;
    std::string shade = "blank";
    if (tile.excess) {
        const double share = std::expm1(*tile.excess);
        tip += fmt::format("\n{} against its group", signed_percent(share));
        shade = fmt::format("heat{}", std::ranges::lower_bound(shade_limits, share) - shade_limits.begin());
    }
    Markup symbol;
    if (tile.flag != Flag::none) {
        tip += fmt::format("\n{}", name_of(tile.flag));
        symbol = markup("<text class='flag' x='{:.1f}' y='{:.1f}' font-size='{:.1f}'>{}</text>",
                        x + side / 2 - 0.5, y + 0.72 * side, 0.8 * side,
                        flag_symbols.at(static_cast<size_t>(tile.flag)));
    }
    return markup(
        "<rect class='{0}' x='{1:.1f}' y='{2:.1f}' width='{3:.1f}' "
        "height='{3:.1f}'><title>{4}</title></rect>{5}\n",
        shade, x, y, side - 1, tip, symbol);
}

Markup draw_map(const std::string& title, double width, double height, const Markup& body) {
    return markup(
        "<svg class='map' viewBox='0 0 {:.0f} {:.0f}' role='img' aria-label='{}'><text class='name' "
        "y='16'>{}</text>{}</svg>\n",
        width, height, title, title, body);
}

/// A square for each node, in the order of their names.
Markup draw_overview(const std::string& device, const std::vector<Row>& rows) {
    const size_t across =
        10 * std::max<size_t>(2, std::lround(std::sqrt(1.6 * static_cast<double>(rows.size())) / 10));
    const double side = map_width / static_cast<double>(across);
    Markup tiles;
    double y = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
        const size_t line = i / across;
        y = 26 + side * static_cast<double>(line);
        tiles +=
            draw_tile(rows[i].whole, rows[i].node->host, side * static_cast<double>(i % across), y, side);
    }
    return draw_map(device + ": every node's median", map_width, y + side, tiles);
}

std::string shortened(const std::string& name) {
    constexpr size_t most_bytes = 20;
    return name.size() > most_bytes ? name.substr(0, most_bytes - 1) + "…" : name;
}

/// A row for each of the nodes that stand out most, and a column for each series.
Markup draw_detail(const std::string& device, std::vector<Row> rows) {
    const bool is_cut = rows.size() > most_detailed_nodes;
    if (is_cut) {
        std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) {
            return std::pair(row.whole.flag, std::abs(row.whole.excess.value_or(0)));
        });
        rows.resize(most_detailed_nodes);
    }
    std::map<std::string, Flag> gravest;
    for (const auto& row : rows) {
        for (const auto& [name, tile] : row.series) gravest[name] = std::max(gravest[name], tile.flag);
    }
    std::vector<std::string> columns;
    for (const auto& [name, flag] : gravest) columns.push_back(name);
    if (columns.size() > most_columns) {
        std::ranges::stable_sort(columns, std::greater{}, [&](const auto& name) { return gravest.at(name); });
        columns.resize(most_columns);
    }

    const std::string whole = "(the whole device)";
    columns.insert(columns.begin(), whole);
    for (auto& row : rows) row.series[whole] = row.whole;

    constexpr double side = 15;
    const auto x_of = [](size_t column) { return name_room + side * static_cast<double>(column); };
    Markup body;
    double y = 26;
    for (const auto& row : rows) {
        const std::string& host = row.node->host;
        body +=
            markup("<text class='small end' x='{}' y='{}'>{}</text>", name_room - 5, y + 11, shortened(host));
        for (size_t i = 0; i < columns.size(); ++i) {
            const auto found = row.series.find(columns[i]);
            body += draw_tile(found != row.series.end() ? found->second : Tile{},
                              fmt::format("{}\n{}", host, columns[i]), x_of(i), y, side);
        }
        y += side;
    }
    for (size_t i = 0; i < columns.size(); ++i) {
        body += markup("<text class='small end' transform='translate({} {})rotate(-55)'>{}</text>",
                       x_of(i) + 10, y + 6, shortened(columns[i]));
    }
    return draw_map(device + (is_cut ? ": the nodes that stand out most" : ": each node's series"),
                    std::max(map_width, x_of(columns.size())), y + name_room - 10, body);
}

std::string column_of(const NodeSeries& series) {
    return series.codelet + "/" + series.variant;
}

Row row_of(const Node& node, const std::string& device, const NodeGroup& group) {
    Row row{&node};
    std::vector<double> excesses;
    const auto flag = [&](const NodeSeries* series, Flag what) {
        row.whole.flag = std::max(row.whole.flag, what);
        if (series != nullptr) row.series[column_of(*series)].flag = what;
    };
    for (const auto& series : node.series) {
        if (series.device != device) continue;
        Tile& tile = row.series[column_of(series)];
        if (const auto found = group.speeds.excess.find(&series); found != group.speeds.excess.end())
            tile.excess = excesses.emplace_back(found->second);
        if (series.has_fault()) flag(&series, Flag::failing);
    }
    if (!excesses.empty()) row.whole.excess = median(excesses);
    for (const auto& slowdown : group.speeds.slowdowns) {
        if (slowdown.node == &node && slowdown.device == device) flag(slowdown.series, Flag::slower);
    }
    for (const auto& lack : group.lacks) {
        if (lack.node == &node && (lack.device == device || lack.device.empty()))
            flag(nullptr, Flag::missing);
    }
    return row;
}

Markup draw_maps(const NodeGroup& group) {
    std::set<std::string> devices;
    for (const auto& device : group.devices) devices.insert(device.id);
    Markup maps;
    for (const auto& device : devices) {
        std::vector<Row> rows;
        for (const Node* node : group.nodes) rows.push_back(row_of(*node, device, group));
        if (rows.size() > most_detailed_nodes) maps += draw_overview(device, rows);
        maps += draw_detail(device, std::move(rows));
    }
    return side_by_side(maps);
}

Markup draw_key() {
    Markup key;
    for (size_t shade = 0; shade <= shade_limits.size(); ++shade) {
        const bool is_last = shade == shade_limits.size();
        key += markup("<span><i class='heat{}'></i> {} {:+.0f}%</span> ", shade, is_last ? "over" : "to",
                      100 * shade_limits.at(is_last ? shade - 1 : shade));
    }
    key += markup("<span><i class='blank'></i> not compared</span> ");
    for (size_t flag = 1; flag < flag_symbols.size(); ++flag)
        key += markup("<span>{} {}</span> ", flag_symbols.at(flag), names(Flag{}).at(flag));
    return markup("<p class='key'>{}</p>", key);
}

}  // namespace

Markup fleet_section(const PageData& data) {
    const std::vector<FleetFindings::Line>& lines = data.fleet.lines;
    Markup findings;
    for (const auto& line : std::span(lines).first(std::min(lines.size(), most_findings))) {
        findings += markup("<li><b>{} {}</b>: {}", line.mark, fold_node_list(line.hosts), line.text);
        for (const auto& each : line.notes) findings += note(each);
        findings += markup("</li>\n");
    }
    Markup body = findings.is_empty() ? findings : markup("<ul class='findings'>{}</ul>", findings);
    if (lines.size() > most_findings)
        body += markup("<p class='note'><code>perfcal fleet --json</code> has {} more.</p>",
                       lines.size() - most_findings);

    for (size_t i = 0; i < data.groups.size(); ++i) {
        const Item words = describe_group(data.groups, i);
        body += markup("<h3>{}</h3>", words.text);
        for (const auto& line : words.notes) body += note(line);
        if (i < most_mapped_groups) body += draw_key() + draw_maps(data.groups[i]);
    }
    return body;
}

}  // namespace perfcal::html
