#pragma once

#include "report/plot/axis.h"
#include "serve/snapshot.h"

namespace perfcal {

// What is drawn of a codelet, in the terminal or on a page.

/// One variant on one device.
struct Curve {
    const SeriesRecord* record = nullptr;
    const VariantModel* model = nullptr;  ///< null for a qualification's times, which have none
    std::vector<Point> points;            ///< by volume; at least one

    /// The model along the figure's path, as far as it was measured.
    std::vector<std::pair<Sizes, Estimate>> line;
};

/// From these sizes up, another device computes it sooner.
struct Crossover {
    Sizes sizes;
    double time_us = 0;
    std::string from;
    std::string to;
};

struct Figure {
    std::vector<Curve> curves;  ///< at least one, and all have the same sizes' names
    std::vector<Crossover> crossovers;
    std::vector<Sizes> path;  ///< on which all sizes grow together; empty if hardly any point lies on it

    const CodeletInfo& codelet() const { return curves.front().record->codelet; }

    /// Whether there is more than one size to draw.
    bool has_extent() const;

    /// Whether these are of so different a shape from the path's that the lines say little about them.
    bool is_off_path(const Sizes& sizes) const;
};

/// The geometric mean.
double abscissa(const Sizes& sizes);
Axis size_axis(const CodeletInfo& codelet);

/// "From n=4096, cuda0 is faster than cpu"
std::string describe(const Crossover& crossover, const CodeletInfo& codelet);

/// At most `most` of the places from 0 to `count - 1`, evenly spread, with both ends.
std::vector<size_t> thinned(size_t count, size_t most);

/// By codelet. They point into the snapshot.
std::vector<Figure> make_figures(const Snapshot& snapshot, const Conditions& conditions);

}  // namespace perfcal
