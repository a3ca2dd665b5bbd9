// Reads a mapping file into an `Application`.

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "spec/application.h"
#include "spec/manifest_table.h"

namespace perfcal {
namespace {

constexpr size_t longest_list = 1024;  // tasks, or a task's symbols or buffers
constexpr size_t most_loops = 4;
constexpr size_t longest_symbol = 100;  // StarPU cuts whole paths at 255

Application::Size read_size_values(const toml::node& node, Names& taken) {
    const SizeRange range = read_range(node, taken);
    Application::Size size{range.name, range.values};
    if (!size.values.empty()) return size;
    // One past the limit is enough to be refused.
    for (int64_t value = range.from; value <= range.to && size.values.size() <= most_combinations;
         value += range.multiple_of) {
        size.values.push_back(value);
    }
    return size;
}

std::vector<Expression> read_list(const ManifestTable& table, std::string_view key, const Names& variables,
                                  Arithmetic arithmetic = Arithmetic::integer) {
    std::vector<Expression> expressions;
    for (const auto* node : table.list(key, longest_list))
        expressions.push_back(read_expression(*node, key, variables, arithmetic));
    return expressions;
}

Application::Buffer read_buffer(const toml::node& node, const Names& sizes, const Names& indices) {
    const ManifestTable table(node, "a buffer", {"type", "shape", "element_bytes", "access", "at"});
    const auto interface = read_choice<Interface>(table, "type");
    Application::Buffer buffer{
        interface, read_list(table, "shape", sizes),
        interface == Interface::none
            ? Expression("1", {}, Arithmetic::integer)
            : read_expression(table.at("element_bytes", "4"), "element_bytes", sizes, Arithmetic::integer)};
    const std::array<Names, names(Interface{}).size()> shapes{
        {{"nx", "ny"}, {"nx", "ny", "nz"}, {"nx"}, {"nonzeros", "rows"}, {}, {}}};
    if (const Names& wanted = shapes.at(static_cast<size_t>(interface));
        buffer.shape.size() != wanted.size()) {
        table.fail("shape", fmt::format("a {} needs shape = [{}]", name_of(interface), join(wanted, ", ")));
    }
    if (table.has("access"))
        buffer.access = from_name<Access>(table.choice("access", {"read", "write", "readwrite"})).value();
    buffer.at = read_list(table, "at", indices);
    return buffer;
}

Names read_symbols(const ManifestTable& table, const char* key) {
    Names symbols;
    table.at(key, "\"the symbol of the task's starpu_perfmodel\"");
    for (const auto* node : table.list(key, longest_list)) {
        const std::string& symbol = symbols.emplace_back(scalar_text(*node, key));
        if (!is_fair_symbol(symbol)) {
            fail_at(
                *node,
                fmt::format(
                    "the symbol '{}' cannot name a file; use up to {} characters, with no / and no . first",
                    symbol, longest_symbol));
        }
    }
    if (symbols.empty()) table.fail(key, "a task needs a symbol at least");
    return symbols;
}

void read_codelet_sizes(const ManifestTable& table, const Names& variables, Application::Task& task) {
    if (!table.has("sizes")) return;
    const auto* sizes = table.at("sizes", "").as_table();
    if (sizes == nullptr)
        table.fail("sizes", R"(a task's 'sizes' gives each of its codelet's: sizes = { n = "tile" })");
    for (const auto& [name, node] : *sizes) {
        task.size_names.emplace_back(name.str());
        task.sizes.push_back(read_expression(node, name.str(), variables, Arithmetic::integer));
    }
}

void read_variants(const ManifestTable& table, Application::Task& task) {
    if (!table.has("variants")) return;
    const ManifestTable variants(table.at("variants", ""), "'variants'", backend_names());
    for (const auto& key : backend_names()) {
        if (!variants.has(key)) continue;
        auto& names = task.variants[key];
        for (const auto* node : variants.list(key, longest_list)) names.push_back(scalar_text(*node, key));
    }
}

std::map<std::string, double> read_warm_up(const ManifestTable& root) {
    std::map<std::string, double> times_us;
    if (!root.has("warm_up")) return times_us;
    const ManifestTable table(root.at("warm_up", ""), "'warm_up'", backend_names());
    for (const auto& key : backend_names()) {
        if (!table.has(key)) continue;
        const std::string text = scalar_text(table.at(key, ""), key);
        try {
            times_us[key] = 1e6 * parse_delay(text);
        } catch (const Error& error) {
            table.fail(key, error.what());
        }
    }
    return times_us;
}

Application::Task read_task(const toml::node& node, const Names& sizes) {
    const ManifestTable table(node, "a task",
                              {"symbol", "energy_symbol", "codelet", "sizes", "buffers", "size_base", "terms",
                               "variants", "loops", "runs_as"});
    Application::Task task{location(node), node.source().begin.line, read_symbols(table, "symbol"),
                           table.text("codelet", "\"a name\"")};
    if (table.has("energy_symbol")) {
        task.energy_symbols = read_symbols(table, "energy_symbol");
        if (std::ranges::find_first_of(task.energy_symbols, task.symbols) != task.energy_symbols.end())
            table.fail("energy_symbol", "the energy needs a symbol of its own");
    } else {
        for (const auto& symbol : task.symbols) task.energy_symbols.push_back(symbol + "_energy");
    }
    if (table.has("runs_as")) task.runs_as = table.text("runs_as", "\"a symbol\"");
    read_codelet_sizes(table, sizes, task);
    read_variants(table, task);
    if (table.has("size_base"))
        task.size_base = read_expression(table.at("size_base", ""), "size_base", sizes, Arithmetic::integer);
    task.terms = read_list(table, "terms", sizes, Arithmetic::real);

    Names indices(Application::loop_variables.begin(), Application::loop_variables.end());
    for (const auto* each : table.list("loops", most_loops)) {
        const ManifestTable loop(*each, "a loop", {"name", "from", "to"});
        task.loops.push_back(
            {read_expression(loop.at("from", "0"), "from", indices, Arithmetic::integer),
             read_expression(loop.at("to", "\"tiles - 1\""), "to", indices, Arithmetic::integer)});
        claim_identifier(*each, loop.text("name", "\"i\""), indices);
    }
    for (const auto* each : table.list("buffers", longest_list))
        task.buffers.push_back(read_buffer(*each, sizes, indices));
    return task;
}

}  // namespace

bool is_fair_symbol(std::string_view symbol) {
    return is_fair_name(symbol) && symbol.size() <= longest_symbol && !symbol.starts_with('.') &&
           symbol.find('/') == std::string::npos;
}

Application read_application(const std::filesystem::path& path) {
    const toml::table file = parse_manifest_file(path);
    const ManifestTable root(file, "the mapping", {"sizes", "task", "warm_up"});
    Application application{.path = path, .warm_up_us = read_warm_up(root)};
    Names sizes;
    size_t combinations = 1;
    for (const auto* node : root.list("sizes", most_sizes)) {
        combinations *= application.sizes.emplace_back(read_size_values(*node, sizes)).values.size();
        if (combinations > most_combinations) {
            fail_at(*node, fmt::format("the sizes have over {} combinations; add a multiple_of, or list "
                                       "them: values = [960, 1440]",
                                       most_combinations));
        }
    }
    for (const auto* node : root.list("task", longest_list))
        application.tasks.push_back(read_task(*node, sizes));
    if (application.tasks.empty())
        root.fail("task", "there are no tasks; add a [[task]] with a symbol, a codelet, sizes and buffers");
    return application;
}

}  // namespace perfcal
