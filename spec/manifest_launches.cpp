#include <algorithm>
#include <cctype>

#include "core/backend.h"
#include "core/call.h"
#include "core/error.h"
#include "core/text.h"
#include "host/signatures.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

constexpr size_t deepest_loop = 4;
constexpr const char* usual_most_passes = "10000";

ManifestTable launch_table(const toml::node& node) {
    return {node,
            "a launch",
            {"entry", "args", "groups", "group_size", "cooperative", "launches", "repeat", "for", "from",
             "to", "step", "swap", "while", "at_most"}};
}

size_t place_of_argument(const toml::node& node, std::string_view key, const Codelet& codelet) {
    Names all;
    for (const auto& parameter : codelet.parameters) all.push_back(parameter.name);
    const std::string name = scalar_text(node, key);
    const auto found = std::ranges::find(all, name);
    if (found != all.end()) return found - all.begin();
    fail_at(node, fmt::format("'{}' is not one of the manifest's args; declare it there, or {}",
                              one_line(name), replace_all(suggest(name, all), "did you mean", "write")));
}

/// The first counter that the expression reads and that is not running; nothing if there is none.
std::optional<std::string> idle_counter(const Expression& expression, const Codelet& codelet,
                                        const Places& running) {
    for (const size_t place : counters_in(codelet, expression)) {
        if (std::ranges::count(running, place) == 0)
            return codelet.variables[place - codelet.info.sizes.size()].name;
    }
    return std::nullopt;
}

class LaunchReader {
public:
    LaunchReader(const ManifestTable& table, const Codelet& codelet, const Variant& variant)
        : top_(table), codelet_(codelet), variant_(variant) {}

    std::vector<Step> steps_in(const ManifestTable& table, size_t depth = 0) {
        if (table.has("entry") && table.has("launches"))
            table.fail("launches", "give either an 'entry' or 'launches'; take one out");
        if (!table.has("launches")) return {launch_in(table, "entry")};
        if (depth > deepest_loop)
            table.fail("launches", fmt::format("loops nest {} deep at most; flatten one", deepest_loop));
        std::vector<Step> steps;
        for (const auto* node : table.list("launches", most_entries))
            steps.push_back(step_in(launch_table(*node), depth + 1));
        if (steps.empty())
            table.fail("launches", R"(there are no launches; add one, such as { entry = "first" })");
        return steps;
    }

    /// What it leaves out is the variant's.
    Step launch_in(const ManifestTable& table, std::string_view key) const {
        const auto source_of = [&](std::string_view wanted) -> const ManifestTable& {
            return table.has(wanted) ? table : top_;
        };
        Step step{read_entry(table, key), read_arguments(source_of("args"), codelet_, counters_)};
        if (variant_.backend == host_backend || variant_.program.is_prebuilt()) return step;
        for (const auto& [name, extents] :
             {std::pair{"groups", &step.groups}, {"group_size", &step.group_size}}) {
            for (const auto* node : source_of(name).list(name, 3))
                extents->push_back(expression_in(*node, name));
        }
        step.is_cooperative = source_of("cooperative").flag("cooperative");
        if (step.is_cooperative && variant_.backend != "cuda")
            table.fail("cooperative", "only a CUDA launch is 'cooperative'; take it out");
        if (is_host_function(step, key)) return {step.entry, step.arguments};
        if (step.groups.empty() || step.groups.size() != step.group_size.size()) {
            table.fail("groups",
                       "a kernel needs 'groups' and 'group_size' with equally many entries, such as "
                       R"x(groups = ["ceil_div(n, 256)"] and group_size = [256])x");
        }
        return step;
    }

private:
    /// Its source must show that, so that a kernel whose groups were forgotten is not taken for one.
    bool is_host_function(const Step& step, std::string_view key) const {
        if (key == "entry" && !(step.groups.empty() && step.group_size.empty())) return false;
        return std::ranges::any_of(variant_.program.sources, [&](const std::string& source) {
            const auto function = find_function(source, step.entry);
            return function && !function->is_kernel;
        });
    }

    Expression expression_in(const toml::node& node, std::string_view key) const {
        Expression expression =
            ExpressionReader{codelet_}.read(node, key, Arithmetic::integer, ExpressionReader::Sees::counters);
        if (const auto idle = idle_counter(expression, codelet_, counters_))
            fail_at(node, fmt::format("'{}' reads the counter '{}' outside its loop; move it into that loop",
                                      key, *idle));
        return expression;
    }

    Expression expression_or(const ManifestTable& table, std::string_view key, const char* usual) const {
        return table.has(key) ? expression_in(table.at(key, ""), key)
                              : Expression(usual, {}, Arithmetic::integer);
    }

    Step step_in(const ManifestTable& table, size_t depth) {
        const int kinds = int{table.has("repeat")} + int{table.has("for")} + int{table.has("while")};
        if (kinds > 1)
            table.fail("while", "a loop has one of 'repeat', 'for' and 'while'; take the others out");
        for (const auto& [key, has_loop] : {std::pair{"from", table.has("for")},
                                            {"to", table.has("for")},
                                            {"step", table.has("for")},
                                            {"swap", kinds == 1 && !table.has("while")},
                                            {"at_most", table.has("while")},
                                            {"launches", kinds == 1}}) {
            if (table.has(key) && !has_loop)
                table.fail(key, fmt::format("'{}' does not belong here; a loop is 'repeat' or 'for' with "
                                            "'from' and 'to', either with 'swap', or 'while' with 'at_most'",
                                            key));
        }
        if (kinds == 0) return launch_in(table, "entry");
        Step loop;
        const Places outer_counters = counters_;
        const bool was_in_flag_loop = is_in_flag_loop_;
        if (table.has("while")) {
            loop.flagged = flag_loop_in(table);
        } else {
            loop.counted = counted_loop_in(table);
        }
        loop.body = steps_in(table, depth);
        counters_ = outer_counters;
        is_in_flag_loop_ = was_in_flag_loop;
        return loop;
    }

    FlagLoop flag_loop_in(const ManifestTable& table) {
        if (std::exchange(is_in_flag_loop_, true))
            table.fail("while", "a 'while' cannot be inside another; loop in host code");
        const size_t flag = place_of_argument(table.at("while", ""), "while", codelet_);
        const Parameter& parameter = codelet_.parameters[flag];
        if (parameter.access != Access::scratch && !is_output(parameter.access)) {
            table.fail(
                "while",
                fmt::format(
                    R"(the flag '{}' must be a buffer that a kernel sets; give it count = 1 and access = "scratch")",
                    parameter.name));
        }
        return {flag, expression_or(table, "at_most", usual_most_passes)};
    }

    CountedLoop counted_loop_in(const ManifestTable& table) {
        const char* last = table.has("for") ? "to" : "repeat";
        CountedLoop loop{std::nullopt,
                         table.has("for") ? expression_in(table.at("from", "0"), "from")
                                          : Expression("1", {}, Arithmetic::integer),
                         expression_in(table.at(last, "\"n - 1\""), last), expression_or(table, "step", "1"),
                         swapped_in(table)};
        if (!table.has("for")) return loop;
        const auto variable = std::ranges::find(codelet_.variables, table.text("for", ""), &Variable::name);
        const size_t place = codelet_.info.sizes.size() + (variable - codelet_.variables.begin());
        if (std::ranges::count(counters_, place) != 0)
            table.fail("for", "an outer loop has this counter; rename one");
        counters_.push_back(loop.counter.emplace(place));
        return loop;
    }

    Places swapped_in(const ManifestTable& table) const {
        Places places;
        for (const auto* node : table.list("swap", 2))
            places.push_back(place_of_argument(*node, "swap", codelet_));
        if (!table.has("swap")) return places;
        const auto fits = [&](size_t place) {
            const Parameter& one = codelet_.parameters[place];
            const Parameter& first = codelet_.parameters[places[0]];
            return (is_output(one.access) || one.access == Access::scratch) && !one.texture &&
                   one.symbol.empty() && one.type == first.type &&
                   replace_all(one.amount.text(), " ", "") == replace_all(first.amount.text(), " ", "");
        };
        if (places.size() != 2 || places[0] == places[1] || !std::ranges::all_of(places, fits))
            table.fail(
                "swap",
                "'swap' names two plain buffers of the same type and count, and neither may be only 'read'");
        if (is_in_flag_loop_)
            table.fail("swap", "nothing can 'swap' inside a 'while'; list two launches, one for each way");
        return places;
    }

    const ManifestTable& top_;
    const Codelet& codelet_;
    const Variant& variant_;
    Places counters_;  ///< of the loops around what is being read
    bool is_in_flag_loop_ = false;
};

void add_launches(std::vector<Step>& steps, std::vector<Step*>& all) {
    for (auto& step : steps) step.body.empty() ? all.push_back(&step) : add_launches(step.body, all);
}

}  // namespace

Places read_arguments(const ManifestTable& table, const Codelet& codelet, const Places& counters) {
    Places places;
    for (size_t i = 0; i < codelet.parameters.size() && !table.has("args"); ++i) {
        if (!idle_counter(codelet.parameters[i].amount, codelet, counters)) places.push_back(i);
    }
    for (const auto* node : table.list("args", most_entries)) {
        const Parameter& parameter =
            codelet.parameters[places.emplace_back(place_of_argument(*node, "args", codelet))];
        if (const auto idle = idle_counter(parameter.amount, codelet, counters))
            fail_at(*node, fmt::format("'{}' has a value only in a loop over '{}'; take it out here",
                                       parameter.name, *idle));
    }
    return places;
}

std::string read_entry(const ManifestTable& table, std::string_view key) {
    std::string entry = table.text(key, "\"function_name\"");
    const auto allowed = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("_:<>, ").find(static_cast<char>(c)) != std::string::npos;
    };
    if (entry.empty() || !std::ranges::all_of(entry, allowed))
        table.fail(key,
                   fmt::format(R"('{}' must be a function's name, such as "saxpy" or "scale<float>")", key));
    return entry;
}

std::vector<std::pair<std::string, const toml::node*>> counters_of(const ManifestTable& variant) {
    std::vector<std::pair<std::string, const toml::node*>> all;
    for (const auto* node : variant.list("launches", most_entries)) {
        const ManifestTable launch = launch_table(*node);
        if (launch.has("for")) all.emplace_back(launch.text("for", ""), node);
        std::ranges::move(counters_of(launch), std::back_inserter(all));
    }
    return all;
}

void read_launches(const ManifestTable& table, const Codelet& codelet, Variant& variant) {
    LaunchReader reader(table, codelet, variant);
    variant.steps = reader.steps_in(table);
    if (table.has("setup")) variant.setup = reader.launch_in(table, "setup");
    if (table.has("teardown")) variant.teardown = reader.launch_in(table, "teardown");
}

std::vector<Step*> launches_of(Variant& variant) {
    std::vector<Step*> all;
    add_launches(variant.steps, all);
    for (auto* each : {&variant.setup, &variant.teardown}) {
        if (*each) all.push_back(&**each);
    }
    return all;
}

}  // namespace perfcal
