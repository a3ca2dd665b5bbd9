#include "core/call.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.h"

namespace perfcal {
namespace {

void define(const std::vector<Definition>& definitions, std::span<const double> values, Program& program) {
    for (const auto& [name, value] : definitions) {
        // What was written as a real stays one.
        const bool is_real = value.text().find('.') != std::string::npos;
        program.options.push_back(
            fmt::format(fmt::runtime(is_real ? "-D{}={:#}" : "-D{}={}"), name, value.evaluate(values)));
    }
}

/// Turns a variant's steps into a call's launches.
class Unroller {
public:
    Unroller(const Codelet& codelet, std::vector<double> values, Call& call)
        : codelet_(codelet), values_(std::move(values)), call_(call) {
        call.ends_in.resize(codelet.parameters.size());
        std::iota(call.ends_in.begin(), call.ends_in.end(), 0);
    }

    /// Among several, a launch of no groups is left out.
    void add(const std::vector<Step>& steps, bool is_in_loop = false) {
        for (const auto& step : steps) {
            if (step.counted) {
                add_counted(*step.counted, step.body);
            } else if (step.flagged) {
                add_flagged(*step.flagged, step.body);
            } else if (EntryCall launch = resolve(step, is_in_loop || steps.size() > 1 ? 0 : 1);
                       std::ranges::count(launch.groups, 0) == 0) {
                call_.launches.push_back(std::move(launch));
            }
            count_step(step.body.empty());
        }
    }

    EntryCall resolve(const Step& step, double fewest_groups = 1) const {
        EntryCall launch{step.entry,
                         {},
                         extents(step.groups, fewest_groups, "the number of groups"),
                         extents(step.group_size, 1, "the group size"),
                         step.is_cooperative};
        for (const size_t place : step.arguments) {
            launch.arguments.push_back(call_.ends_in[place]);
            const Parameter& parameter = codelet_.parameters[place];
            if (!counters_in(codelet_, parameter.amount).empty())
                launch.counted_values.emplace_back(place, resolve_argument(parameter, values_).value);
        }
        return launch;
    }

private:
    /// Loops count too, so that empty ones cannot go on for long.
    void count_step(bool is_launch) {
        if (++(is_launch ? launches_ : loops_) > most_launches)
            throw Error("it has over {} launches; use smaller sizes, or loop in host code", most_launches);
    }

    std::vector<size_t> extents(const std::vector<Expression>& all, double least,
                                std::string_view what) const {
        std::vector<size_t> result;
        for (const auto& extent : all)
            result.push_back(static_cast<size_t>(evaluate_within(extent, values_, least, INT32_MAX, what)));
        return result;
    }

    int64_t bound(const Expression& expression) const {
        return static_cast<int64_t>(
            evaluate_within(expression, values_, -largest_exact, largest_exact, "a loop's bound"));
    }

    void add_counted(const CountedLoop& loop, const std::vector<Step>& body) {
        const int64_t last = bound(loop.to);
        const int64_t step = bound(loop.step);
        if (step == 0) throw Error("a loop's step, \"{}\", is 0", loop.step.text());
        for (int64_t value = bound(loop.from); step > 0 ? value <= last : value >= last; value += step) {
            if (loop.counter) values_[*loop.counter] = static_cast<double>(value);
            add(body, true);
            if (!loop.swapped.empty())
                std::swap(call_.ends_in[loop.swapped[0]], call_.ends_in[loop.swapped[1]]);
        }
    }

    void add_flagged(const FlagLoop& loop, const std::vector<Step>& body) {
        const size_t first = call_.launches.size();
        add(body, true);
        if (call_.launches.size() > first)
            call_.repetitions.push_back({first, call_.launches.size(), loop.flag, bound(loop.most_passes)});
    }

    const Codelet& codelet_;
    std::vector<double> values_;
    Call& call_;
    size_t launches_ = 0;
    size_t loops_ = 0;
};

/// What another variant alone takes may have no meaning with this one's tunables.
bool is_needed(const Codelet& codelet, size_t place) {
    const Parameter& parameter = codelet.parameters[place];
    const bool has_equations = codelet.check && !codelet.check->equations.empty();
    return is_input(parameter.access) || is_output(parameter.access) ||
           (has_equations && parameter.access == Access::value) ||
           std::ranges::any_of(host_functions(codelet), [&](const auto& each) {
               return std::ranges::count(each.first->arguments, place) != 0;
           });
}

struct MatrixShape {
    size_t rows = 0;
    size_t columns = 0;
};

MatrixShape shape_of(const Product& product, const std::vector<Argument>& arguments) {
    std::optional<MatrixShape> so_far;
    for (const Factor& factor : product.factors) {
        const Argument& matrix = arguments.at(factor.argument);
        if (!matrix.is_buffer()) continue;
        MatrixShape own{matrix.rows, matrix.columns()};
        if (factor.is_transposed) std::swap(own.rows, own.columns);
        if (factor.part == MatrixPart::symmetric && own.rows != own.columns)
            throw Error("'{}' is {} x {}, and a symmetric matrix is square", matrix.name, own.rows,
                        own.columns);
        if (so_far && so_far->columns != own.rows) {
            throw Error("{} columns are multiplied by the {} rows of '{}'", so_far->columns, own.rows,
                        matrix.name);
        }
        so_far = {so_far ? so_far->rows : own.rows, own.columns};
    }
    if (!so_far) throw Error("a term has no matrix");
    return *so_far;
}

}  // namespace

size_t columns_of(const Equation& equation, const std::vector<Argument>& arguments) {
    const MatrixShape first = shape_of(equation.products.front(), arguments);
    for (const Product& product : equation.products) {
        const auto [rows, columns] = shape_of(product, arguments);
        if (rows != first.rows || columns != first.columns)
            throw Error("one term is {} x {}, and another {} x {}", first.rows, first.columns, rows, columns);
    }
    return first.columns;
}

Configuration default_configuration(const Variant& variant) {
    return adapted_to(variant, Configuration{});
}

std::vector<double> variable_values(const Codelet& codelet, const Configuration& configuration,
                                    const Sizes& sizes) {
    std::vector<double> values(sizes.begin(), sizes.end());
    for (const auto& variable : codelet.variables) {
        const auto own = configuration.find(variable.name);
        values.push_back(own != configuration.end() ? numeric_value(own->second) : variable.usual);
    }
    return values;
}

Places counters_in(const Codelet& codelet, const Expression& expression) {
    const size_t sizes = codelet.info.sizes.size();
    Places places = codelet.variables.empty() ? Places{} : expression.used_variables();
    std::erase_if(
        places, [&](size_t place) { return place < sizes || !codelet.variables[place - sizes].is_counter; });
    return places;
}

Program configured_program(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const Sizes& sizes) {
    Program program = variant.program;
    if (program.is_prebuilt()) return program;
    for (const auto& [name, value] : configuration)
        program.options.push_back(fmt::format("-D{}={}", name, value));
    define(variant.definitions, variable_values(codelet, configuration, sizes), program);
    return program;
}

HostFunction configured_function(const Codelet& codelet, HostFunction function, const Sizes& sizes) {
    define(std::exchange(function.definitions, {}), variable_values(codelet, {}, sizes), function.program);
    return function;
}

const Expression* unmet_requirement(const Variant& variant, const Configuration& configuration,
                                    const Sizes& sizes) {
    std::vector<double> values(sizes.begin(), sizes.end());
    for (const auto& tunable : variant.tunables)
        values.push_back(numeric_value(configuration.at(tunable.name)));
    const auto unmet = std::ranges::find_if(
        variant.require, [&](const Expression& each) { return each.evaluate(values) == 0; });
    return unmet != variant.require.end() ? &*unmet : nullptr;
}

Call resolve_call(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                  const Sizes& sizes) {
    if (const Expression* unmet = unmet_requirement(variant, configuration, sizes))
        throw Error("it requires {}", unmet->text());
    const std::vector<double> values = variable_values(codelet, configuration, sizes);
    Call call;
    for (const auto& parameter : codelet.parameters) {
        const size_t place = call.arguments.size();
        const bool is_taken = std::ranges::binary_search(variant.taken, place);
        const bool has_value =
            (is_taken || is_needed(codelet, place)) && counters_in(codelet, parameter.amount).empty();
        call.arguments.push_back(has_value ? resolve_argument(parameter, values)
                                           : Argument{parameter.name, parameter.type, parameter.access});
        call.arguments.back().is_taken = is_taken;
    }
    Unroller unroller(codelet, values, call);
    if (variant.setup) call.setup = unroller.resolve(*variant.setup);
    if (variant.teardown) call.teardown = unroller.resolve(*variant.teardown);
    unroller.add(variant.steps);
    if (call.launches.empty() && !variant.steps.empty()) throw Error("it launches nothing");
    if (codelet.check) {
        call.check_tolerance =
            evaluate_within(codelet.check->tolerance, values, 0, largest_exact, "tolerance");
        for (const auto& equation : codelet.check->equations) columns_of(equation, call.arguments);
    }
    return call;
}

std::vector<std::pair<const HostFunction*, const char*>> host_functions(const Codelet& codelet) {
    std::vector<std::pair<const HostFunction*, const char*>> functions;
    if (codelet.reference) functions.emplace_back(&*codelet.reference, "the reference");
    if (codelet.init) functions.emplace_back(&*codelet.init, "the init function");
    if (codelet.check && codelet.check->function)
        functions.emplace_back(&*codelet.check->function, "the check");
    return functions;
}

bool has_all_expected(const Codelet& codelet) {
    return std::ranges::all_of(codelet.parameters, [](const Parameter& each) {
        return !is_output(each.access) || each.expected_file || each.expected_value;
    });
}

}  // namespace perfcal
