#include <algorithm>
#include <cmath>

#include "core/call.h"
#include "core/error.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "spec/data_file.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

using Sees = ExpressionReader::Sees;

constexpr size_t most_members = 256;

ManifestTable argument_table(const toml::node& node) {
    return {node,
            "an argument",
            {"name", "type", "value", "fields", "count", "access", "range", "fill", "file", "rows",
             "diagonal", "symbol", "texture", "rtol", "atol", "expected"}};
}

Arithmetic arithmetic_of(ElementType type) {
    return is_integer(type) ? Arithmetic::integer : Arithmetic::real;
}

StoredArray array_in(const ManifestTable& table, std::string_view key, const std::filesystem::path& folder) {
    const auto type = read_choice<ElementType>(table, "type");
    const auto path = tidy_path(folder / table.text(key, "\"x.npy\""));
    try {
        return read_array_header(path, type);
    } catch (const Error& error) {
        table.fail(key, error.what());
    }
}

Expression constant(size_t value) {
    return {std::to_string(value), {}, Arithmetic::integer};
}

class ParameterReader {
public:
    ParameterReader(const toml::node& node, const Codelet& codelet)
        : table_(argument_table(node)),
          codelet_(codelet),
          expressions_{codelet},
          parameter_{table_.text("name", "\"x\""), ElementType::u8, Access::value, constant(1)} {}

    Parameter read(const std::optional<ManifestTable>& reference) {
        const bool is_buffer = table_.has("count") || table_.has("file");
        if (int{is_buffer} + int{table_.has("value")} + int{table_.has("fields")} != 1 ||
            (table_.has("value") && table_.has("access"))) {
            table_.fail("value",
                        "give an argument either a 'value' (a scalar), a 'count' and 'access' (a buffer), "
                        "or 'fields' (a struct)");
        }
        is_buffer ? read_buffer() : table_.has("fields") ? read_struct() : read_value();
        for (const char* key : {"range", "fill", "rows", "texture", "expected"}) {
            if (table_.has(key) && (!is_buffer || parameter_.access == Access::local))
                table_.fail(key, fmt::format("only a buffer has '{}'; take it out", key));
        }
        if (table_.has("diagonal")) read_diagonal();
        if (table_.has("symbol")) read_symbol();
        const auto tolerance = [&](std::string_view key) -> std::optional<Expression> {
            if (table_.has(key)) return expressions_.amount(table_, key, Arithmetic::real, 0);
            if (reference && reference->has(key))
                return expressions_.amount(*reference, key, Arithmetic::real, 0);
            return std::nullopt;
        };
        parameter_.tolerance = {tolerance("rtol"), tolerance("atol")};
        return std::move(parameter_);
    }

private:
    /// A list is an array or a vector. One value of a complex type is its real part.
    void add_members(const ManifestTable& table, const std::string& name) {
        const auto type = read_choice<ElementType>(table, "type");
        table.at("value", "0");
        const auto values = table.list("value", most_members);
        for (const auto* value : values) {
            parameter_.members.push_back(
                {name, component_of(type),
                 expressions_.read(*value, "value", arithmetic_of(type), Sees::tunables)});
        }
        if (is_complex(type) && values.size() == 1)
            parameter_.members.push_back({name, component_of(type), constant(0)});
        if (values.empty() || (is_complex(type) && values.size() > 1 && values.size() % 2 != 0))
            table.fail("value",
                       "a list of values needs one at least, and a complex number two: [real, imaginary]");
        if (parameter_.members.size() > most_members)
            table.fail("value", fmt::format("a struct has {} numbers at most; pass the rest in a buffer",
                                            most_members));
    }

    void read_value() {
        const auto type = read_choice<ElementType>(table_, "type");
        if (is_complex(type) || table_.at("value", "").is_array())
            return add_members(table_, parameter_.name);
        parameter_.type = type;
        parameter_.amount =
            expressions_.amount(table_, "value", arithmetic_of(type), -INFINITY, Sees::counters);
    }

    void read_struct() {
        if (table_.has("type")) table_.fail("type", "a struct has no 'type'; give each of its fields one");
        for (const auto* node : table_.list("fields", most_members)) {
            const ManifestTable field(*node, "a field", {"name", "type", "value"});
            add_members(field, parameter_.name + "." + field.text("name", "\"x\""));
        }
        if (parameter_.members.empty())
            table_.fail("fields",
                        R"(a struct needs a field, such as { name = "n", type = "i32", value = "n" })");
        if (!table_.has("access")) return;
        parameter_.access = from_name<Access>(table_.choice("access", {"read"})).value();
        std::vector<Field> fields;
        for (const auto& member : parameter_.members) fields.push_back({member.name, member.type});
        parameter_.amount = constant(Layout(fields).bytes);
    }

    void read_buffer() {
        parameter_.type = read_choice<ElementType>(table_, "type");
        const Access access = parameter_.access = read_choice<Access>(table_, "access", 1);
        const bool is_workspace = access == Access::scratch || access == Access::local;
        parameter_.amount = table_.has("count")
                                ? expressions_.amount(table_, "count", Arithmetic::integer, 1,
                                                      is_workspace ? Sees::tunables : Sees::sizes)
                                : constant(array_in(table_, "file", codelet_.manifest.parent_path()).count);
        read_start();
        if (table_.has("rows")) parameter_.rows = expressions_.amount(table_, "rows", Arithmetic::integer, 1);
        if (table_.has("texture")) read_texture();
        if (!table_.has("expected")) return;
        if (!is_output(access))
            table_.fail("expected", "only an output has 'expected' values; take them out");
        parameter_.expected_value = table_.at("expected", "").value<double>();
        if (!parameter_.expected_value) parameter_.expected_file = read_file_of("expected");
    }

    /// Where the count goes by the sizes, the smaller ones take the start of the file.
    DataFile read_file_of(std::string_view key) const {
        const StoredArray array = array_in(table_, key, codelet_.manifest.parent_path());
        const Expression& count = parameter_.amount;
        const double most = count.evaluate(variable_values(codelet_, {}, codelet_.info.largest_sizes()));
        const bool varies = std::ranges::any_of(count.used_variables(), [&](size_t place) {
            return place >= codelet_.info.sizes.size() ||
                   codelet_.info.sizes[place].from != codelet_.info.sizes[place].to;
        });
        if (const auto held = static_cast<double>(array.count); held < most || (held > most && !varies)) {
            table_.fail(
                key, fmt::format(
                         "{} holds {} elements of {}, and '{}' has {:.0f}{}; change its 'count' or the file",
                         array.file.path, array.count, name_of(parameter_.type), parameter_.name, most,
                         varies ? " at the largest sizes" : ""));
        }
        return array.file;
    }

    void read_start() {
        const char* given = nullptr;
        for (const char* key : {"range", "fill", "file"}) {
            if (!table_.has(key)) continue;
            if (!is_input(parameter_.access) && parameter_.access != Access::scratch)
                table_.fail(
                    key,
                    fmt::format("only a buffer that is read has a '{}'; take it out, or change the 'access'",
                                key));
            if (given != nullptr)
                table_.fail(key,
                            fmt::format("'{}' and '{}' both give its contents; take one out", given, key));
            given = key;
        }
        if (table_.has("file")) parameter_.file = read_file_of("file");
        const auto end_in = [&](const toml::node& node) {
            return expressions_.read(node, given, arithmetic_of(parameter_.type), Sees::sizes);
        };
        std::vector<Expression>& ends = parameter_.range;
        if (table_.has("fill")) ends.assign(2, end_in(table_.at("fill", "")));
        if (!table_.has("range")) return;
        for (const auto* end : table_.list("range", most_entries)) ends.push_back(end_in(*end));
        if (ends.size() != 2)
            table_.fail("range", R"('range' is the least and the greatest value, such as [0, "n - 1"])");
        if (const auto values = variable_values(codelet_, {}, codelet_.info.largest_sizes());
            !(ends[0].evaluate(values) <= ends[1].evaluate(values)))
            table_.fail("range", "'range' is empty; give the least value first");
    }

    void read_diagonal() {
        const bool is_real = parameter_.type == ElementType::f32 || parameter_.type == ElementType::f64;
        if (!parameter_.rows || !is_input(parameter_.access) || !is_real || parameter_.file)
            table_.fail("diagonal",
                        "only a random f32 or f64 input with 'rows' has a 'diagonal'; give it those, or take "
                        "this out");
        parameter_.diagonal = expressions_.amount(table_, "diagonal", Arithmetic::real, -INFINITY);
    }

    void read_symbol() {
        parameter_.symbol = table_.text("symbol", "");
        if (!std::ranges::all_of(split(parameter_.symbol, ":"), is_identifier) || parameter_.symbol.empty())
            table_.fail("symbol", R"('symbol' must be a variable's name, such as "d_taps")");
        if (parameter_.access == Access::local || !counters_in(codelet_, parameter_.amount).empty())
            table_.fail("symbol", "local memory and a loop's counter cannot be a 'symbol'; take it out");
    }

    void read_texture() {
        const ManifestTable table(
            table_.at("texture", ""), "a texture",
            {"width", "height", "channels", "filter", "address", "normalized", "unorm"});
        TextureFormat& format = parameter_.texture.emplace();
        if (table.has("channels")) format.channels = std::stoul(table.choice("channels", {"1", "2", "4"}));
        format.is_filtered = table.has("filter") && table.choice("filter", {"nearest", "linear"}) == "linear";
        if (table.has("address")) format.addressing = read_choice<Addressing>(table, "address");
        format.is_normalized = table.flag("normalized");
        format.is_unorm = table.flag("unorm");
        if (table.has("height")) table.at("width", "\"w\"");
        for (const char* side : {"width", "height"}) {
            if (table.has(side))
                parameter_.texture_extents.push_back(
                    expressions_.amount(table, side, Arithmetic::integer, 1));
        }
        const ElementType type = parameter_.type;
        if (type != ElementType::f32 && type != ElementType::f16 && (!is_integer(type) || size_of(type) > 4))
            table_.fail(
                "texture",
                "a texture holds f32, f16 or integers of up to 32 bits; use 'channels' for wider texels");
        if (format.is_unorm && (!is_integer(type) || size_of(type) > 2))
            table.fail("unorm", "only integers of 8 or 16 bits can be 'unorm'; take it out");
        if (format.is_filtered && is_integer(type) && !format.is_unorm)
            table.fail("filter", "integers cannot be filtered; add unorm = true, or use f32");
        if (format.addressing >= Addressing::wrap && !format.is_normalized)
            table.fail("address", "'wrap' and 'mirror' need coordinates from 0 to 1; add normalized = true");
    }

    ManifestTable table_;
    const Codelet& codelet_;
    ExpressionReader expressions_;
    Parameter parameter_;
};

}  // namespace

Expression ExpressionReader::read(const toml::node& node, std::string_view key, Arithmetic arithmetic,
                                  Sees sees) const {
    Names all = codelet.info.size_names();
    for (const auto& variable : codelet.variables) all.push_back(variable.name);
    Expression expression = read_expression(node, key, all, arithmetic);
    for (const size_t place : expression.used_variables()) {
        if (place < codelet.info.sizes.size()) continue;
        const bool is_counter = codelet.variables[place - codelet.info.sizes.size()].is_counter;
        if (sees >= (is_counter ? Sees::counters : Sees::tunables)) continue;
        fail_at(node,
                fmt::format("this '{}' cannot depend on '{}'; {}", key, all[place],
                            is_counter
                                ? "a counter is for a number's value, a launch's groups and a loop's bounds"
                                : "all variants share it, and a tunable is for values and for the counts of "
                                  "scratch and local memory"));
    }
    return expression;
}

Expression ExpressionReader::amount(const ManifestTable& table, std::string_view key, Arithmetic arithmetic,
                                    double least, Sees sees) const {
    Expression expression = read(table.at(key, "1e-5"), key, arithmetic, sees);
    for (const Sizes& sizes : {codelet.info.smallest_sizes(), codelet.info.largest_sizes()}) {
        const double value = expression.evaluate(variable_values(codelet, {}, sizes));
        if ((std::isfinite(value) && value >= least) || !counters_in(codelet, expression).empty())
            return expression;
    }
    table.fail(
        key, fmt::format("'{}' is \"{}\", which is out of range; make it a finite number{}", key,
                         expression.text(), std::isfinite(least) ? fmt::format(", {} or more", least) : ""));
}

SizeRange read_codelet_size(const toml::node& node, const ManifestTable& root,
                            const std::filesystem::path& folder, Names& taken) {
    if (!node.is_table() || !node.as_table()->contains("length_of")) return read_range(node, taken);
    const ManifestTable table(node, "a size that a file sets", {"name", "length_of", "axis"});
    const std::string name = table.text("name", "\"n\"");
    claim_identifier(node, name, taken);
    const std::string wanted = table.text("length_of", "");
    for (const auto* each : root.list("args", most_entries)) {
        const ManifestTable argument = argument_table(*each);
        if (argument.text("name", "\"x\"") != wanted) continue;
        const StoredArray array = array_in(argument, "file", folder);
        const auto axis = table.has("axis") ? table.at("axis", "").value<size_t>().value_or(SIZE_MAX) : 0;
        if (table.has("axis") && axis >= array.shape.size())
            table.fail("axis", fmt::format("{} has {}; count them from 0", array.file.path,
                                           counted(array.shape.size(), "dimension")));
        const int64_t length = table.has("axis") ? array.shape[axis] : array.count;
        return {name, length, length, 1, {length}};
    }
    table.fail("length_of", fmt::format("there is no argument '{}'; name one that has a 'file'", wanted));
}

Parameter read_parameter(const toml::node& node, const Codelet& codelet,
                         const std::optional<ManifestTable>& reference) {
    return ParameterReader(node, codelet).read(reference);
}

}  // namespace perfcal
