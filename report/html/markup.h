#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace perfcal::html {

/// HTML. Text gets into it only through `markup`, and so is always escaped.
class Markup {
public:
    Markup& operator+=(const Markup& more) {
        source_ += more.source_;
        return *this;
    }
    friend Markup operator+(Markup a, const Markup& b) { return a += b; }

    bool is_empty() const { return source_.empty(); }
    const std::string& source() const { return source_; }

    /// For what perfcal itself has written.
    static Markup trusted(std::string source) {
        Markup result;
        result.source_ = std::move(source);
        return result;
    }

private:
    std::string source_;
};

std::string escaped(std::string_view text);
inline std::string escaped(const Markup& part) {
    return part.source();
}
template <class Number>
requires std::is_arithmetic_v<Number> Number escaped(Number number) {
    return number;
}

/// As `fmt::format`, with every argument escaped for an element or a quoted attribute, unless it is `Markup`.
template <class... Args>
Markup markup(fmt::format_string<decltype(escaped(std::declval<Args>()))...> pattern, const Args&... args) {
    return Markup::trusted(fmt::format(pattern, escaped(args)...));
}

inline Markup text(std::string_view words) {
    return markup("{}", words);
}

/// These give nothing for an empty body.
Markup note(std::string_view words);
Markup side_by_side(const Markup& body);
Markup folded(std::string_view summary, const Markup& body);

/// What the filter shows or hides, by the codelet's name.
Markup card(std::string_view codelet, const Markup& heading, const Markup& body);

/// It scrolls sideways on a narrow screen.
class Table {
public:
    /// A heading that starts with `>` is that of a column of numbers.
    explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}

    void add(const std::vector<Markup>& cells);

    /// Nothing if there are no rows.
    Markup draw() const;

private:
    std::vector<std::string> headings_;
    Markup rows_;
};

}  // namespace perfcal::html
