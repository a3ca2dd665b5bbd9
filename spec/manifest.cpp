#include "spec/manifest.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/backend.h"
#include "core/compiler_options.h"
#include "core/error.h"
#include "core/probe.h"
#include "core/text.h"
#include "core/transfer.h"
#include "host/fingerprint.h"
#include "host/includes.h"
#include "spec/manifest_equations.h"
#include "spec/manifest_table.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr size_t most_entries = 64;  // arguments, tunables, requirements or options
constexpr size_t most_variants = 256;
constexpr size_t most_tunable_values = 4096;

std::string read_plain_name(const ManifestTable& table) {
    std::string name = table.text("name", "\"my_name\"");
    if (!is_plain_name(name)) {
        table.fail("name", fmt::format("'{}' is not a valid name; use letters, digits, _, - and .", name));
    }
    return name;
}

class ManifestReader {
public:
    ManifestReader(const fs::path& path, const toml::table& root)
        : root_(root, "the manifest",
                {"name", "description", "sizes", "flops", "bytes", "args", "reference", "init", "check",
                 "variant"}),
          folder_(fs::weakly_canonical(fs::absolute(path).parent_path())) {
        codelet_.manifest = folder_ / path.filename();
    }

    Codelet read() {
        read_info();
        const ManifestTable reference(root_.at("reference", R"({ source = "file.c", entry = "function" })"),
                                      "the reference", function_keys({"rtol", "atol"}));
        codelet_.reference = read_host_function(reference);
        read_parameters(reference);
        if (root_.has("init")) {
            codelet_.init = read_host_function({root_.at("init", ""), "init", function_keys({})});
        }
        if (root_.has("check")) read_check();
        for (const auto* node : root_.list("variant", most_variants)) read_variant(*node);
        if (codelet_.variants.empty()) {
            root_.fail("variant", "the manifest has no variant; add a [[variant]] table");
        }
        codelet_.files.push_back(codelet_.manifest);
        codelet_.info.source_hash = hash_files(codelet_.files);
        return std::move(codelet_);
    }

private:
    static Names function_keys(Names more) {
        more.insert(more.begin(), {"source", "library", "entry", "options"});
        return more;
    }

    /// An amount that is meaningless at both ends of the range is a mistake, not a size to skip.
    Expression read_amount(const ManifestTable& table, std::string_view key, Arithmetic arithmetic,
                           double least) const {
        Expression amount = read_expression(table.at(key, "1e-5"), key, size_names_, arithmetic);
        for (const auto end : {&SizeRange::from, &SizeRange::to}) {
            std::vector<double> values;
            for (const auto& range : codelet_.info.sizes) values.push_back(static_cast<double>(range.*end));
            if (const double value = amount.evaluate(values); std::isfinite(value) && value >= least) {
                return amount;
            }
        }
        table.fail(
            key, fmt::format("'{}' is \"{}\", which is out of range; make it a finite number{}", key,
                             amount.text(), std::isfinite(least) ? fmt::format(", {} or more", least) : ""));
    }

    Expression real_expression(const ManifestTable& table, std::string_view key) const {
        return read_amount(table, key, Arithmetic::real, 0);
    }

    void read_info() {
        CodeletInfo& info = codelet_.info;
        info.name = read_plain_name(root_);
        if (is_transfer_name(info.name) || is_probe_name(info.name)) {
            root_.fail("name", fmt::format("'{}' names perfcal's own transfers or probes; choose another",
                                           info.name));
        }
        if (root_.has("description")) info.description = printable(root_.text("description", ""));
        for (const auto* node : root_.list("sizes", most_sizes)) {
            info.sizes.push_back(read_range(*node, size_names_));
        }
        if (info.sizes.empty()) {
            root_.fail("sizes",
                       R"(there are no sizes; add sizes = [{ name = "n", from = 1024, to = 65536 }])");
        }
        if (root_.has("flops")) info.flops = real_expression(root_, "flops").text();
        if (root_.has("bytes")) info.bytes = real_expression(root_, "bytes").text();
    }

    Function read_function(const ManifestTable& table) const {
        if (table.has("source") == table.has("library")) {
            table.fail("library", R"(give either source = "file" or library = "libname.so")");
        }
        Function function;
        function.is_library = table.has("library");
        const char* key = function.is_library ? "library" : "source";
        function.path = tidy_path(folder_ / table.text(key, ""));
        if (!function.is_library) require_file(table, key, function.path);
        function.entry = table.text("entry", "\"function_name\"");
        const auto allowed = [](unsigned char c) {
            return std::isalnum(c) != 0 ||
                   std::string_view("_:<>, ").find(static_cast<char>(c)) != std::string::npos;
        };
        if (function.entry.empty() || !std::ranges::all_of(function.entry, allowed)) {
            table.fail("entry", R"('entry' must be a function's name, such as "saxpy" or "scale<float>")");
        }
        Names typed;
        for (const auto* option : table.list("options", most_entries))
            typed.push_back(scalar_text(*option, "options"));
        function.options = normalised_options(typed, folder_);
        return function;
    }

    Function read_host_function(const ManifestTable& table) {
        Function function = read_function(table);
        if (function.is_library) require_file(table, "library", function.path);
        std::ranges::copy(files_of(function), std::back_inserter(codelet_.files));
        return function;
    }

    static void require_file(const ManifestTable& table, std::string_view key, const fs::path& path) {
        std::error_code unreadable;
        if (!fs::is_regular_file(path, unreadable)) {
            table.fail(key, fmt::format("the {} {} does not exist; paths are relative to the manifest", key,
                                        path.string()));
        }
    }

    void read_parameters(const ManifestTable& reference) {
        Names taken;
        for (const auto* node : root_.list("args", most_entries)) {
            const ManifestTable table(
                *node, "an argument",
                {"name", "type", "value", "count", "access", "range", "rows", "diagonal", "rtol", "atol"});
            claim_identifier(*node, table.text("name", "\"x\""), taken);
            const Parameter& added = codelet_.parameters.emplace_back(read_parameter(table, reference));
            if (added.access != Access::value) {
                codelet_.info.buffers.push_back(
                    {added.name, added.access,
                     fmt::format("floor({}) * {}", added.amount.text(), size_of(added.type))});
            }
        }
        if (std::ranges::none_of(codelet_.parameters, is_output, &Parameter::access)) {
            root_.fail("args",
                       R"(no argument is an output to check; give one access = "write" or "readwrite")");
        }
    }

    Parameter read_parameter(const ManifestTable& table, const ManifestTable& reference) const {
        constexpr auto types = names(ElementType{});
        const auto type = from_name<ElementType>(table.choice("type", {types.begin(), types.end()})).value();
        const bool is_scalar = table.has("value");
        if (is_scalar == table.has("count") || (is_scalar && table.has("access"))) {
            table.fail("value",
                       "give an argument either a 'value' (a scalar) or a 'count' and 'access' (a buffer)");
        }
        const Access access =
            is_scalar ? Access::value
                      : from_name<Access>(table.choice("access", {"read", "write", "readwrite"})).value();
        const char* key = is_scalar ? "value" : "count";
        const auto arithmetic = is_scalar && is_real(type) ? Arithmetic::real : Arithmetic::integer;
        const auto tolerance = [&](std::string_view which) -> std::optional<Expression> {
            if (table.has(which)) return real_expression(table, which);
            if (reference.has(which)) return real_expression(reference, which);
            return std::nullopt;
        };
        Parameter parameter{table.text("name", ""),
                            type,
                            access,
                            read_amount(table, key, arithmetic, is_scalar ? -INFINITY : 1),
                            Tolerance{tolerance("rtol"), tolerance("atol")},
                            read_value_range(table, type, access)};
        if (table.has("rows")) {
            if (is_scalar) table.fail("rows", "only a buffer has 'rows'; take it out");
            parameter.rows = read_amount(table, "rows", Arithmetic::integer, 1);
        }
        if (table.has("diagonal")) {
            if (!parameter.rows || !is_input(access) || !is_real(type))
                table.fail("diagonal",
                           "only a real input with 'rows' has a 'diagonal'; give it those, or take this out");
            parameter.diagonal = read_amount(table, "diagonal", Arithmetic::real, -INFINITY);
        }
        return parameter;
    }

    void read_check() {
        const ManifestTable table(root_.at("check", ""), "check", function_keys({"equations", "tolerance"}));
        CheapCheck check{real_expression(table, "tolerance")};
        if (!table.has("equations")) {
            check.function = read_host_function(table);
        } else if (std::ranges::any_of(function_keys({}), [&](const auto& key) { return table.has(key); })) {
            table.fail("equations", "a check is either a function or 'equations'; take one out");
        } else {
            check.equations = read_equations(table, codelet_);
        }
        codelet_.check = std::move(check);
    }

    std::vector<Expression> read_value_range(const ManifestTable& table, ElementType type,
                                             Access access) const {
        if (!table.has("range")) return {};
        if (!is_input(access)) table.fail("range", "only a buffer that is read has a 'range'; take it out");
        std::vector<Expression> ends;
        for (const auto* end : table.list("range", most_entries)) {
            ends.push_back(read_expression(*end, "range", size_names_,
                                           is_real(type) ? Arithmetic::real : Arithmetic::integer));
        }
        if (ends.size() != 2)
            table.fail("range", R"('range' is the least and the greatest value, such as [0, "n - 1"])");
        const Sizes top = codelet_.info.largest_sizes();
        if (const std::vector<double> values(top.begin(), top.end());
            !(ends[0].evaluate(values) <= ends[1].evaluate(values)))
            table.fail("range", "'range' is empty; give the least value first");
        return ends;
    }

    static std::vector<Tunable> read_tunables(const ManifestTable& variant, Names& variables) {
        if (!variant.has("tunables")) return {};
        const toml::node& node = variant.at("tunables", "");
        if (!node.is_table() || node.as_table()->size() > most_entries) {
            fail_at(node,
                    fmt::format("'tunables' must be a table of at most {} lists: {{ BLOCK = [256, 128] }}",
                                most_entries));
        }
        Names keys;
        for (const auto& [key, values] : *node.as_table()) keys.emplace_back(key.str());
        const ManifestTable table(node, "tunables", keys);
        std::vector<Tunable> tunables;
        for (const auto& key : keys) {
            claim_identifier(table.at(key, ""), key, variables);
            Tunable& tunable = tunables.emplace_back(Tunable{key, {}});
            for (const auto* value : table.list(key, most_tunable_values)) {
                // 2.0 must stay a real, or 1/F would divide as integers do.
                const auto* real = value->as_floating_point();
                const std::string& text = tunable.values.emplace_back(
                    real != nullptr ? fmt::format("{:#}", real->get()) : scalar_text(*value, key));
                if (one_line(text) != text)
                    fail_at(
                        *value,
                        fmt::format("a value of '{}' has a control character; write it on one line", key));
            }
            if (tunable.values.empty()) {
                table.fail(key,
                           fmt::format("the tunable '{}' has no values; list at least its default", key));
            }
        }
        return tunables;
    }

    void read_variant(const toml::node& node) {
        const ManifestTable table(
            node, "a variant",
            function_keys({"name", "backend", "tunables", "require", "groups", "group_size"}));
        Names backend_names;
        for (const auto& backend : backends) backend_names.emplace_back(backend.name);
        Variant variant{read_plain_name(table), table.choice("backend", backend_names), read_function(table)};
        variant.declared_at = location(table.at(variant.function.is_library ? "library" : "source", ""));
        for (const auto& other : codelet_.variants) {
            if (other.name == variant.name && other.backend == variant.backend) {
                table.fail("name", fmt::format("two {} variants are named '{}'; rename one", variant.backend,
                                               variant.name));
            }
        }
        Names variables = size_names_;
        variant.tunables = read_tunables(table, variables);
        const auto expressions = [&](std::string_view key, size_t most) {
            std::vector<Expression> result;
            for (const auto* element : table.list(key, most)) {
                result.push_back(read_expression(*element, key, variables, Arithmetic::integer));
            }
            return result;
        };
        variant.require = expressions("require", most_entries);
        variant.groups = expressions("groups", 3);
        variant.group_size = expressions("group_size", 3);
        const bool is_launched = variant.backend != host_backend && !variant.function.is_library;
        if (is_launched && (variant.groups.empty() || variant.groups.size() != variant.group_size.size())) {
            table.fail("groups",
                       "a kernel needs 'groups' and 'group_size' with equally many entries, such as "
                       R"x(groups = ["ceil_div(n, 256)"] and group_size = [256])x");
        }
        codelet_.variants.push_back(std::move(variant));
    }

    ManifestTable root_;
    fs::path folder_;
    Names size_names_;
    Codelet codelet_;
};

}  // namespace

Codelet read_manifest(const fs::path& path) {
    const toml::table root = parse_manifest_file(path);
    return ManifestReader(path, root).read();
}

std::vector<fs::path> files_of(const Function& function) {
    if (function.is_library) return {function.path};
    std::vector<fs::path> files = scan_includes(function.path, function.options).files;
    std::ranges::copy(paths_in(function.options, PathOption::Kind::other_file), std::back_inserter(files));
    return files;
}

Fingerprints sources_of(const Codelet& codelet, const Variant& variant) {
    Fingerprints sources;
    for (const auto& file : codelet.files) sources[file] = fingerprint(file);
    for (const auto& file : files_of(variant.function)) sources[file] = fingerprint(file);
    return sources;
}

void require_library(const Variant& variant) {
    if (variant.function.is_library && !fs::is_regular_file(variant.function.path)) {
        throw Error("{}: the library {} does not exist; build it first (paths are relative to the manifest)",
                    variant.declared_at, variant.function.path);
    }
}

}  // namespace perfcal
