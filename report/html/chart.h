#pragma once

#include <deque>
#include <map>

#include "report/html/markup.h"
#include "report/plot/axis.h"

namespace perfcal::html {

/// Colour and shape go together, so that no series is told by its colour alone.
struct Style {
    size_t colour = 0;
    size_t dash = 0;
};

/// Gives each name the next colour, for the whole page.
class Palette {
public:
    size_t colour_of(const std::string& name) {
        return colours_.try_emplace(name, colours_.size()).first->second;
    }

private:
    std::map<std::string, size_t> colours_;
};

struct Mark {
    double x = 0;
    double y = 0;
    std::string tip;  ///< shown on hover
    bool is_hollow = false;
    std::string label;  ///< written beside it, if there is room
    bool is_faint = false;
};

struct Interval {
    double x = 0;
    double low = 0;
    double high = 0;
};

struct Layer {
    Style style;
    std::vector<Mark> marks;
    std::vector<std::pair<double, double>> line;
    std::vector<Interval> band;  ///< these two do not stretch the axes
    std::vector<Interval> whiskers;
};

/// An SVG plot, which needs no script.
struct Chart {
    std::string description;  ///< for those who cannot see it
    Axis x;
    Axis y;
    std::deque<Layer> layers;
    std::vector<Mark> rules;  ///< each is a ring on an upright line; from left to right
    double baseline = NAN;    ///< a level line

    Layer& add(Style style) { return layers.emplace_back(Layer{style}); }
    Markup draw();
};

/// A sample of the style, for a key.
Markup swatch(Style style);

/// The shapes that every chart of the page refers to.
Markup shape_definitions();

}  // namespace perfcal::html
