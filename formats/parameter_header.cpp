#include "formats/parameter_header.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/expression.h"
#include "core/text.h"

namespace perfcal {
namespace {

std::string identifier(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return text;
}

/// Whatever could end it, or start a comment or a trigraph, is escaped.
std::string literal(const std::string& text) {
    std::string quoted = "\"";
    for (const unsigned char c : text) {
        const bool is_plain = c >= ' ' && c < 127 &&
                              std::string_view("\"\\?").find(static_cast<char>(c)) == std::string_view::npos;
        quoted += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
    }
    return quoted + '"';
}

enum class Type { whole, real, text };
constexpr std::array type_names{"long long ", "double ", "const char *"};

/// The narrowest that holds the tunable's value in every configuration.
Type type_of(const std::string& tunable, const std::vector<Configuration>& all) {
    Type type = Type::whole;
    for (const auto& configuration : all) {
        const double number = numeric_value(configuration.at(tunable));
        if (!std::isfinite(number)) return Type::text;
        if (configuration.at(tunable).find('.') != std::string::npos || number != std::floor(number) ||
            std::abs(number) > largest_exact)
            type = Type::real;
    }
    return type;
}

std::string initialiser(const Configuration& configuration, const std::vector<Configuration>& all) {
    std::vector<std::string> values;
    for (const auto& [name, value] : configuration) {
        const Type type = type_of(name, all);
        values.push_back(type == Type::text    ? literal(value)
                         : type == Type::whole ? fmt::format("{:.0f}", numeric_value(value))
                                               : fmt::format("{:#}", numeric_value(value)));
    }
    return fmt::format("{{{}}}", join(values, ", "));
}

/// Statements that move `chosen` off any configuration that may not be given, to the defaults or to null.
std::string refusals(const ServedTuning& served, const std::vector<Configuration>& all,
                     const std::vector<std::string>& sizes) {
    const auto defaults = std::ranges::find(all, served.record.constraints.defaults);
    std::string others;
    std::string last;
    for (auto each = all.begin(); each != all.end(); ++each) {
        std::vector<std::string> violations;
        if (const auto found = served.conditions.find(*each); found != served.conditions.end()) {
            for (const auto& condition : found->second)
                violations.push_back(c_expression(condition, sizes) + " == 0");
            if (violations.empty()) continue;
        }
        (each == defaults ? last : others) += fmt::format(
            "    if (chosen == &all[{}]{}) chosen = {};\n", each - all.begin(),
            violations.empty() ? "" : " && (" + join(violations, " ||\n        ") + ")",
            each == defaults || defaults == all.end() ? "0"
                                                      : fmt::format("&all[{}]", defaults - all.begin()));
    }
    return others + last;
}

/// Imports of different sizes need not agree.
void require_same_tunables(const SeriesRecord& record, const std::vector<Configuration>& all) {
    const auto name = &Configuration::value_type::first;
    for (const auto& each : all) {
        if (std::ranges::equal(each, all.front(), {}, name, name)) continue;
        throw Error(
            "{} has [{}] at some sizes and [{}] at others, and a header needs one set of tunables; import "
            "each set under its own --codelet",
            series_label(record), describe(all.front()), describe(each));
    }
}

void write_function(std::ostream& out, const std::string& name, const ServedTuning& served) {
    const SeriesRecord& record = served.record;
    const Tuning& tuning = record.tuning;
    std::vector<Configuration> all = tuning.configurations();
    for (const auto& [configuration, conditions] : served.conditions) {
        if (std::ranges::count(all, configuration) == 0) all.push_back(configuration);
    }
    require_same_tunables(record, all);
    const auto address = [&](const Configuration& each) {
        return fmt::format("&all[{}]", std::ranges::find(all, each) - all.begin());
    };
    std::vector<std::string> sizes;
    for (const auto& size : record.codelet.size_names()) sizes.push_back("size_" + identifier(size));

    out << fmt::format("\n#define {}_DEVICE {}\n\ntypedef struct {}_parameters {{\n", name,
                       literal(record.device.name), name);
    for (const auto& [tunable, value] : all.front()) {
        out << fmt::format("    {}{};\n", type_names.at(static_cast<size_t>(type_of(tunable, all))),
                           identifier(tunable));
    }
    out << fmt::format("}} {0}_parameters;\n\nstatic inline const {0}_parameters *{0}(long long {1}) {{\n",
                       name, join(sizes, ", long long "));
    out << fmt::format("    static const {}_parameters all[] = {{\n", name);
    for (const auto& configuration : all) out << "        " << initialiser(configuration, all) << ",\n";
    out << fmt::format("    }};\n    const double product = (double){};\n", join(sizes, " * (double)"));
    out << fmt::format("    const {}_parameters *chosen = {};\n", name,
                       address(tuning.ranges[0].configuration));
    for (const auto& [from, configuration] : std::span(tuning.ranges).subspan(1))
        out << fmt::format("    if (product >= {:.1f}) chosen = {};\n", from, address(configuration));
    for (const auto& [exact, configuration] : tuning.exceptions) {
        std::vector<std::string> tests;
        for (size_t i = 0; i < sizes.size(); ++i)
            tests.push_back(fmt::format("{} == {}", sizes[i], exact.at(i)));
        out << fmt::format("    if ({}) chosen = {};\n", join(tests, " && "), address(configuration));
    }
    if (tuning.ranges.size() == 1) out << "    (void)product;\n";
    out << refusals(served, all, sizes) << "    return chosen;\n}\n";
}

}  // namespace

std::vector<std::string> write_parameter_header(std::ostream& out, const std::vector<ServedTuning>& tunings) {
    out << "/* Tuned parameters, from `perfcal export header`. Each function is named for a codelet, a "
           "variant and a\n"
           " * device, and takes the codelet's sizes in the manifest's order. Where the tuned parameters are "
           "not\n"
           " * known to be right it gives the defaults, or null if those may not run either. */\n"
        << c_expression_support();
    std::vector<std::string> names;
    for (const auto& served : tunings) {
        const SeriesRecord& record = served.record;
        std::string name = identifier(
            fmt::format("perfcal_{}_{}_{}", record.codelet.name, record.variant, record.device.id));
        while (std::ranges::count(names, name) != 0) name += "_2";
        names.push_back(name);
        out << fmt::format("\n#ifndef {}_DEVICE", name);
        write_function(out, name, served);
        out << "#endif\n";
    }
    return names;
}

}  // namespace perfcal
