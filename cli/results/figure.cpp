#include <fmt/format.h>

#include "cli/results/results.h"

namespace perfcal {
namespace {

constexpr size_t columns = 68;
constexpr size_t rows = 18;
constexpr size_t label_width = 9;
constexpr std::string_view symbols = "ox*#@%&=ABCDEFGHJKLMNPQRSTUVWYZ";

size_t column_at(double place) {
    return std::lround(place * (columns - 1));
}

size_t row_at(double place) {
    return std::lround((1 - place) * (rows - 1));
}

void print_size_axis(const Axis& axis) {
    std::string rule(columns, '-');
    std::string labels;
    for (const auto& [place, label] : axis.ticks(7)) {
        rule[column_at(place)] = '+';
        const size_t start = label_width + 1 + column_at(place) - label.size() / 2;
        if (start > labels.size()) labels += std::string(start - labels.size(), ' ') + label;
    }
    print_line(fmt::format("{:>{}}+{}", "", label_width, rule));
    print_line(labels);
    print_line(fmt::format("{:>{}}", axis.title, label_width + (columns + axis.title.size()) / 2));
}

}  // namespace

void print_figure(const Figure& figure) {
    if (!figure.has_extent()) return;
    Axis size = size_axis(figure.codelet());
    Axis time("time", Unit::microseconds);
    for (const auto& curve : figure.curves) {
        for (const auto& point : curve.points) {
            size.include(abscissa(point.sizes));
            time.include(point.time_us);
        }
    }

    std::vector<std::string> canvas(rows, std::string(columns, ' '));
    const auto put = [&](const Sizes& sizes, double time_us, char symbol) {
        canvas[row_at(time.place(time_us))][column_at(size.place(abscissa(sizes)))] = symbol;
    };
    for (const auto& curve : figure.curves) {
        for (const auto& [sizes, estimate] : curve.line) put(sizes, estimate.time_us, '.');
    }
    std::vector<std::string> key;
    for (const auto& curve : figure.curves) {
        const char symbol = symbols[key.size() % symbols.size()];
        for (const auto& point : curve.points) put(point.sizes, point.time_us, symbol);
        key.push_back(fmt::format("{} {} on {}", symbol, curve.record->variant, device_label(*curve.record)));
    }
    key.emplace_back(". the model");

    std::vector<std::string> labels(rows);
    for (const auto& [place, label] : time.ticks(7)) labels[row_at(place)] = label + " ";
    print_line();
    for (size_t row = 0; row < rows; ++row) {
        print_line(fmt::format("{:>{}}{}{}", labels[row], label_width, labels[row].empty() ? '|' : '+',
                               canvas[row].erase(canvas[row].find_last_not_of(' ') + 1)));
    }
    print_size_axis(size);
    for (const auto& entry : key) print_line(fmt::format("{:>{}}{}", "", label_width, entry));
    for (const auto& crossover : figure.crossovers) print_line(describe(crossover, figure.codelet()) + ".");
}

}  // namespace perfcal
