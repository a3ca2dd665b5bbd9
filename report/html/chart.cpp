#include "report/html/chart.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace perfcal::html {
namespace {

// In the units of the view box, which are about a pixel.
constexpr double chart_width = 520;
constexpr double chart_height = 330;
constexpr double plot_left = 66;
constexpr double plot_right = chart_width - 14;
constexpr double plot_top = 28;
constexpr double plot_bottom = chart_height - 46;
constexpr double letter_width = 6.6;
constexpr double letter_height = 13;
constexpr double label_gap = 7;
constexpr double least_bend = 0.2;

// As many as page.css has. Colours and shapes share no factor, so a pair of them repeats late.
constexpr size_t colours = 7;
constexpr size_t dashes = 4;
constexpr std::array shapes{"M-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0", "M-2.3-2.3h4.6v4.6h-4.6z",
                            "M0-3.2 3 2.2h-6z", "M0-3.2 3.2 0 0 3.2-3.2 0z", "M0 3.2 3-2.2h-6z"};

Markup group(Style style, const Markup& body) {
    return markup("<g class='series c{} d{}'>{}</g>\n", style.colour % colours, style.dash % dashes, body);
}

double width_of(const std::string& words) {
    return letter_width * static_cast<double>(words.size());
}

/// Beside `x`, in the row that starts at `y`.
Markup write_label(const std::string& words, double x, double y, bool is_leftward) {
    if (words.empty()) return {};
    return markup("<text class='label{}' x='{:.1f}' y='{:.1f}'>{}</text>", is_leftward ? " end" : "",
                  is_leftward ? x - label_gap : x + label_gap, y + letter_height - 3, words);
}

struct Area {
    double x = 0;
    double y = 0;
    double across = 0;
    double down = 0;

    bool meets(const Area& other) const {
        return x < other.x + other.across && other.x < x + across && y < other.y + other.down &&
               other.y < y + down;
    }
};

using Corners = std::vector<std::pair<double, double>>;

/// Leaves out those that lie on a straight stretch, which on a smooth model are most.
Markup list_corners(const Corners& all) {
    const auto is_straight = [&](size_t from, size_t to) {
        const auto [x0, y0] = all[from];
        const double across = all[to].first - x0;
        const double down = all[to].second - y0;
        for (size_t i = from + 1; i < to; ++i) {
            const double x = all[i].first - x0;
            const double y = all[i].second - y0;
            const double share =
                std::clamp((x * across + y * down) / (across * across + down * down), 0.0, 1.0);
            if (!(std::hypot(x - share * across, y - share * down) < least_bend)) return false;
        }
        return true;
    };
    Markup list;
    for (size_t i = 0, kept = 0; i < all.size(); ++i) {
        if (i > 0 && i + 1 < all.size() && is_straight(kept, i + 1)) continue;
        list += markup("{:.1f},{:.1f} ", all[i].first, all[i].second);
        kept = i;
    }
    return list;
}

class Painter {
public:
    explicit Painter(const Chart& chart) : chart_(chart) {}

    Markup frame() const {
        Markup grid;
        Markup words;
        for (const auto& [place, label] : chart_.x.ticks(6)) {
            const double x = std::lerp(plot_left, plot_right, place);
            grid += markup("M{:.1f} {}V{}", x, plot_top, plot_bottom);
            words += markup("<text x='{:.1f}' y='{}' class='middle'>{}</text>", x, plot_bottom + 18, label);
        }
        for (const auto& [place, label] : chart_.y.ticks(8)) {
            const double y = std::lerp(plot_bottom, plot_top, place);
            grid += markup("M{} {:.1f}H{}", plot_left, y, plot_right);
            words += markup("<text x='{}' y='{:.1f}' class='end'>{}</text>", plot_left - 6, y + 4, label);
        }
        words += markup("<text x='{}' y='{}' class='middle name'>{}</text>", (plot_left + plot_right) / 2,
                        chart_height - 8, chart_.x.title);
        words +=
            markup("<text x='{}' y='{}' class='name'>{}</text>", plot_left, plot_top - 10, chart_.y.title);
        Markup axes = markup("M{} {}V{}H{}", plot_left, plot_top, plot_bottom, plot_right);
        if (!std::isnan(chart_.baseline))
            axes += markup("M{} {:.1f}H{}", plot_left, y_of(chart_.baseline), plot_right);
        return markup("<path class='grid' d='{}'/><path class='axis' d='{}'/>{}\n", grid, axes, words);
    }

    Markup layer(const Layer& layer) const {
        Markup body;
        if (!layer.band.empty()) {
            Corners outline;
            for (const auto& each : layer.band) outline.emplace_back(x_of(each.x), y_of(each.high));
            std::for_each(layer.band.rbegin(), layer.band.rend(),
                          [&](const auto& each) { outline.emplace_back(x_of(each.x), y_of(each.low)); });
            body += markup("<polygon class='band' points='{}'/>", list_corners(outline));
        }
        Corners line;
        for (const auto& [x, y] : layer.line) line.emplace_back(x_of(x), y_of(y));
        if (!line.empty()) body += markup("<polyline class='line' points='{}'/>", list_corners(line));
        Markup whiskers;
        for (const auto& [x, low, high] : layer.whiskers)
            whiskers += markup("M{:.1f} {:.1f}V{:.1f}", x_of(x), y_of(low), y_of(high));
        if (!whiskers.is_empty()) body += markup("<path class='whisker' d='{}'/>", whiskers);
        for (const auto& mark : layer.marks) {
            const Markup look = mark.is_hollow || mark.is_faint
                                    ? markup(" class='{}'", mark.is_hollow ? "hollow" : "faint")
                                    : Markup();
            body += markup("<use href='#shape{}' x='{:.1f}' y='{:.1f}'{}><title>{}</title></use>\n",
                           layer.style.colour % shapes.size(), x_of(mark.x), y_of(mark.y), look, mark.tip);
        }
        return group(layer.style, body);
    }

    /// Each hangs from its label. Crowded ones step down, so that each label has a row to itself.
    Markup rules() const {
        Markup all;
        double head = plot_top;
        double taken_to = 0;
        for (const auto& mark : chart_.rules) {
            const double x = x_of(mark.x);
            const double across = label_gap + width_of(mark.label);
            const bool is_leftward = x + across > chart_width;
            const bool is_crowded = !mark.label.empty() && (is_leftward ? x - across : x) < taken_to;
            head = is_crowded && head < (plot_top + plot_bottom) / 2 ? head + letter_height : plot_top;
            taken_to = std::max(taken_to, is_leftward ? x : x + across);
            all += markup(
                "<path class='rule' d='M{0:.1f} {1}V{2}'/>"
                "<circle class='ring' cx='{0:.1f}' cy='{3:.1f}' r='6'><title>{4}</title></circle>{5}\n",
                x, head, plot_bottom, y_of(mark.y), mark.tip, write_label(mark.label, x, head, is_leftward));
        }
        return all;
    }

    Markup labels(const Layer& layer) {
        Markup all;
        for (const auto& mark : layer.marks) {
            if (!mark.label.empty()) taken_.push_back({x_of(mark.x) - 3, y_of(mark.y) - 3, 6, 6});
        }
        for (const auto& mark : layer.marks) all += label(mark.label, x_of(mark.x), y_of(mark.y));
        return all;
    }

private:
    double x_of(double value) const { return std::lerp(plot_left, plot_right, chart_.x.place(value)); }
    double y_of(double value) const { return std::lerp(plot_bottom, plot_top, chart_.y.place(value)); }

    /// In the first free place around the point. With none, the tip still names it.
    Markup label(const std::string& words, double x, double y) {
        if (words.empty()) return {};
        const double across = width_of(words);
        for (const double rise : {0.0, -1.0, 1.0, 2.0}) {
            for (const double gap : {label_gap, -label_gap}) {
                const Area area{gap > 0 ? x + gap : x + gap - across, y + (rise - 0.5) * letter_height,
                                across, letter_height};
                if (area.x < plot_left || area.x + across > chart_width || area.y + area.down > plot_bottom ||
                    std::ranges::any_of(taken_, [&](const Area& other) { return area.meets(other); }))
                    continue;
                taken_.push_back(area);
                const Markup leader =
                    markup("<path class='axis' d='M{:.1f} {:.1f}l{} {}'/>", x, y, gap, rise * letter_height);
                return (rise != 0 ? leader : Markup()) + write_label(words, x, area.y, gap < 0);
            }
        }
        return {};
    }

    const Chart& chart_;
    std::vector<Area> taken_;
};

}  // namespace

Markup Chart::draw() {
    y.include(baseline);
    for (const auto& layer : layers) {
        for (const auto& mark : layer.marks) x.include(mark.x), y.include(mark.y);
        for (const auto& [along, up] : layer.line) x.include(along), y.include(up);
    }
    Painter painter(*this);
    Markup body = painter.frame();
    for (const auto& layer : layers) body += painter.layer(layer);
    body += painter.rules();
    for (const auto& layer : layers) body += painter.labels(layer);
    return markup("<svg class='chart' viewBox='0 0 {} {}' role='img' aria-label='{}'>{}</svg>\n", chart_width,
                  chart_height, description, body);
}

Markup swatch(Style style) {
    return markup("<svg class='swatch' viewBox='0 -5 30 10' aria-hidden='true'>{}</svg>",
                  group(style, markup("<path class='line' d='M0 0H30'/><use href='#shape{}' x='15'/>",
                                      style.colour % shapes.size())));
}

Markup shape_definitions() {
    Markup paths;
    for (size_t i = 0; i < shapes.size(); ++i) paths += markup("<path id='shape{}' d='{}'/>", i, shapes[i]);
    return markup("<svg class='definitions' aria-hidden='true'><defs>{}</defs></svg>\n", paths);
}

}  // namespace perfcal::html
