#include "spec/t1.h"

#include <algorithm>
#include <random>

#include "core/declared_type.h"
#include "core/json.h"
#include "core/text.h"
#include "core/tuning.h"
#include "host/fingerprint.h"
#include "spec/manifest_parts.h"
#include "spec/python_expression.h"
#include "spec/toml_text.h"

namespace perfcal {
namespace {

using nlohmann::json;

constexpr int deepest_t1 = 32;
constexpr int most_default_tries = 200'000;

/// A value in the file. The JSON library keeps no lines, so a message's is found again in the text.
struct T1Node {
    [[noreturn]] void fail(std::string_view message) const {
        const auto line =
            1 + std::count(file_text.begin(), file_text.begin() + static_cast<ptrdiff_t>(offset), '\n');
        throw Error("{}:{}: {}{}", path.string(), line, key.empty() ? "" : key + ": ", message);
    }

    /// In any letter case. Null counts as absent.
    std::optional<T1Node> find(const std::string& name) const {
        if (!value.is_object()) fail("this must be an object, in braces");
        for (const auto& [own, member] : value.items()) {
            if (!same_but_for_case(own, name) || member.is_null()) continue;
            const size_t at = file_text.find('"' + own + '"', offset);
            return T1Node{member, name, at != std::string::npos ? at : offset, path, file_text};
        }
        return std::nullopt;
    }

    T1Node operator[](const std::string& name) const {
        if (auto found = find(name)) return *found;
        fail(fmt::format("there is no \"{}\", which a T1 file needs here; add it", name));
    }

    /// A lone value counts as one, and an absent key as none.
    std::vector<T1Node> items(const std::string& name) const {
        const auto list = find(name);
        if (!list || !list->value.is_array()) return list ? std::vector{*list} : std::vector<T1Node>{};
        if (list->value.size() > most_entries)
            list->fail(fmt::format("keep to {} entries at most", most_entries));
        std::vector<T1Node> all;
        size_t at = list->offset;
        for (const auto& item : list->value) {
            if (item.is_object()) at = std::min(file_text.find('{', at + 1), file_text.size());
            all.push_back({item, name, at, path, file_text});
        }
        return all;
    }

    std::string text() const { return value.is_string() ? value.get<std::string>() : json_text(value); }

    std::string word(const std::string& name, const std::string& fallback = "") const {
        const auto found = find(name);
        return found ? lower_case(found->text()) : fallback;
    }

    template <class Reader>
    auto read(Reader reader) const {
        try {
            return reader(text());
        } catch (const Error& error) {
            fail(error.what());
        }
    }

    const json& value;
    std::string key;
    size_t offset;
    const std::filesystem::path& path;
    const std::string& file_text;
};

class T1Reader {
public:
    explicit T1Reader(const T1Node& root)
        : root_(root), space_(root["ConfigurationSpace"]), kernel_(root["KernelSpecification"]) {}

    T1Problem read() {
        for (const auto& node : space_.items("TuningParameters")) read_tunable(node);
        read_sizes();
        for (const auto& node : space_.items("Conditions")) require_.push_back(formula(node["Expression"]));
        choose_allowed_default();
        for (const auto& node : kernel_.items("Arguments")) read_argument(node);
        for (const auto& node : kernel_.items("ReferenceArguments")) {
            const T1Node target = node["TargetName"];
            if (std::ranges::count(buffers_, target.text()) == 0)
                target.fail("no vector has this name; " + suggest(target.text(), buffers_));
        }
        if (kernel_.word("SharedMemory", "0") != "0" && backend() == "cuda")
            add_argument("shared_memory", fmt::format(R"(type = "u8", count = {}, access = "local")",
                                                      toml_value(formula(kernel_["SharedMemory"]))));
        std::vector<std::string> sizes;
        for (const auto& [size, value] : fixed_sizes_)
            sizes.push_back(fmt::format(R"({{ name = "{}", values = [{}] }})", size, toml_value(value)));
        T1Problem problem{fmt::format("name  = {}\nsizes = [{}]\nargs  = [\n{}]\n\n[[variant]]\n{}",
                                      toml_string(name()), join(sizes, ", "), join(arguments_, ""),
                                      variant())};
        for (const auto& node : root_.items("Budget")) read_budget(node, problem);
        return problem;
    }

private:
    std::string formula(const T1Node& node, bool takes_greatest = false) const {
        PythonNames names = names_;
        names.takes_greatest = takes_greatest;
        std::vector<std::string> variables{"nx", "ny", "nz"};
        for (const auto& [tunable, values] : names.tunables) variables.push_back(tunable);
        return node.read([&](const std::string& text) {
            return Expression(translate_python(text, names), variables, Arithmetic::integer).text();
        });
    }

    std::string name() const {
        const std::string entry = kernel_["KernelName"].text();
        const auto general = root_.find("General");
        const auto given = general ? general->find("BenchmarkName") : std::nullopt;
        return given && is_plain_name(given->text()) ? given->text()
                                                     : base_name_of(entry.substr(0, entry.find('<')));
    }

    std::string backend() const {
        std::string language = kernel_.word("Language");
        if (language != "cuda" && language != "opencl")
            kernel_["Language"].fail("perfcal runs \"CUDA\" and \"OpenCL\"; use one of those");
        return language;
    }

    /// Kernel Tuner also looks in the folder above.
    std::string file_in(const T1Node& node) const {
        const std::filesystem::path folder = std::filesystem::absolute(root_.path).parent_path();
        std::error_code unreadable;
        for (const auto& base : {folder, folder / ".."}) {
            if (is_regular_file(base / node.text(), unreadable)) return tidy_path(base / node.text());
        }
        node.fail(fmt::format("{} does not exist; paths are relative to the T1 file",
                              (folder / one_line(node.text())).string()));
    }

    void read_tunable(const T1Node& node) {
        const std::string tunable = node["Name"].text();
        if (!is_identifier(tunable) || names_.tunables.contains(tunable))
            node["Name"].fail("give each parameter a name of its own, of letters, digits and _");
        std::vector<std::string> values;
        for (auto& value : node["Values"].read(evaluate_python_list)) {
            if (node.word("Type") == "float" && value.find_first_not_of("-0123456789") == std::string::npos)
                value += ".0";
            if (std::ranges::count(values, value) == 0) values.push_back(std::move(value));
        }
        if (values.empty()) node["Values"].fail("there are no values; list one at least");
        for (const auto& given : node.items("Default")) {
            const std::string text =
                given.value.is_boolean() ? (given.value.get<bool>() ? "1" : "0") : given.text();
            const auto usual = std::ranges::find_if(values, [&](const auto& each) {
                return each == text || numeric_value(each) == numeric_value(text);
            });
            if (usual != values.end()) std::rotate(values.begin(), usual, usual + 1);
        }
        names_.tunables[tunable] = values;
    }

    void read_sizes() {
        std::vector<std::string>& problem = names_.lists["ProblemSize"];
        const std::vector<T1Node> given = kernel_.items("ProblemSize");
        if (given.size() > 3) given[0].fail("give three sizes at most");
        for (const auto& node : given) {
            const std::string value = formula(node);
            const std::string size = std::array{"nx", "ny", "nz"}.at(problem.size());
            const bool is_fixed = parse_plain(value) && !names_.tunables.contains(size);
            problem.push_back(is_fixed ? size : fmt::format("({})", value));
            if (is_fixed) fixed_sizes_[size] = value;
        }
        if (fixed_sizes_.empty()) fixed_sizes_["problem"] = "1";
    }

    /// Every other configuration is held against the default, and published files' defaults break their own
    /// conditions. This takes one that is near: it changes a few values at first, and more as that fails.
    void choose_allowed_default() {
        std::vector<std::string> variables;
        std::vector<std::vector<std::string>*> lists;
        for (auto& [tunable, values] : names_.tunables) {
            variables.push_back(tunable);
            lists.push_back(&values);
        }
        for (const auto& [size, value] : fixed_sizes_) variables.push_back(size);
        std::vector<Expression> conditions;
        for (const auto& text : require_) {
            conditions.emplace_back(text, variables, Arithmetic::integer);
        }
        std::mt19937 random;
        for (int tried = 0; tried < most_default_tries && !lists.empty(); ++tried) {
            std::vector<size_t> places(lists.size());
            for (int changes = (tried + 999) / 1000; changes > 0; --changes) {
                const size_t which = random() % lists.size();
                places[which] = random() % lists[which]->size();
            }
            std::vector<double> values;
            for (size_t i = 0; i < lists.size(); ++i)
                values.push_back(numeric_value(lists[i]->at(places[i])));
            for (const auto& [size, value] : fixed_sizes_) values.push_back(numeric_value(value));
            if (std::ranges::any_of(conditions,
                                    [&](const Expression& each) { return each.evaluate(values) == 0; }))
                continue;
            for (size_t i = 0; i < lists.size(); ++i) std::swap(lists[i]->front(), lists[i]->at(places[i]));
            return;
        }
    }

    void add_argument(const std::string& argument, const std::string& keys, bool is_passed = true) {
        arguments_.push_back(fmt::format("  {{ name = {}, {} }},\n", toml_string(argument), keys));
        if (is_passed) passed_.push_back(argument);
    }

    /// A vector or a custom type is so many of a plain one.
    static std::pair<ElementType, size_t> type_of(const T1Node& node) {
        const std::string word = node.word("Type");
        if (word == "custom")
            return {ElementType::u8, static_cast<size_t>(std::clamp(
                                         parse_plain(node["TypeSize"].text()).value_or(1), 1.0, 1e9))};
        const DeclaredType type = declared_type(
            word.find("int") != std::string::npos && word != "int" && word != "uint" ? word + "_t" : word);
        if (!type.element || type.bytes == 0)
            node["Type"].fail(
                "this is not one of T1's types; use one such as \"float\", \"float4\" or \"int32\"");
        return {*type.element, type.bytes / size_of(*type.element)};
    }

    std::string contents_of(const T1Node& node, bool is_expected) const {
        const std::string kind = node.word("FillType", "random");
        if (kind == "constant")
            return fmt::format(", {} = {}", is_expected ? "expected" : "fill",
                               toml_value(formula(node["FillValue"])));
        if (kind == "binaryraw")
            return fmt::format(", {} = {}", is_expected ? "expected" : "file",
                               toml_string(file_in(node["DataSource"])));
        if (kind != "random" || is_expected)
            node["FillType"].fail(
                "perfcal runs no script or generator, and reads no HDF; save the values raw, and use "
                "\"BinaryRaw\"");
        const double greatest = numeric_value(node.word("FillValue"));
        return greatest > 0 ? fmt::format(", range = [0, {}]", toml_value(fmt::format("{}", greatest))) : "";
    }

    std::string expected_of(const std::string& argument) const {
        for (const auto& node : kernel_.items("ReferenceArguments")) {
            if (node["TargetName"].text() != argument) continue;
            if (!node.find("ValidationThreshold")) return contents_of(node, true);
            const bool is_relative = node.word("ValidationMethod") == "sidebysiderelativecomparison";
            return fmt::format("{}, {} = {}, {} = 0", contents_of(node, true), is_relative ? "rtol" : "atol",
                               toml_value(formula(node["ValidationThreshold"])),
                               is_relative ? "atol" : "rtol");
        }
        return "";
    }

    void read_argument(const T1Node& node) {
        const std::string argument =
            node.find("Name") ? node["Name"].text() : fmt::format("argument{}", arguments_.size() + 1);
        const auto [type, lanes] = type_of(node);
        const std::string memory = node.word("MemoryType");
        std::string keys = fmt::format("type = \"{}\"", name_of(type));
        if (memory == "symbol" || node.word("MemType") == "constant")
            keys += ", symbol = " + toml_string(argument);
        if (memory == "scalar" || (memory == "symbol" && !node.find("Size"))) {
            const std::string value = formula(node["FillValue"]);
            return add_argument(
                argument,
                keys + ", value = " +
                    (lanes == 1 ? toml_value(value)
                                : toml_list(std::vector(std::min<size_t>(lanes, 4096), value))),
                memory == "scalar");
        }
        if (memory != "vector" && memory != "local" && memory != "symbol")
            node["MemoryType"].fail(R"(use "Scalar", "Vector", "Local" or "Symbol")");
        const std::string count = formula(node["Size"], memory != "local");
        keys += ", count = " + toml_value(lanes == 1 ? count : fmt::format("{}*({})", lanes, count));
        static const std::map<std::string, std::string> accesses{
            {"readonly", "read"}, {"writeonly", "write"}, {"readwrite", "readwrite"}};
        const auto access =
            accesses.find(node.word("AccessType", memory == "symbol" ? "readonly" : "readwrite"));
        if (access == accesses.end())
            node["AccessType"].fail(R"(use "ReadOnly", "WriteOnly" or "ReadWrite")");
        keys += fmt::format(", access = \"{}\"", memory == "local" ? "local" : access->second);
        if (memory != "local" && access->second != "write") keys += contents_of(node, false);
        buffers_.push_back(argument);
        add_argument(argument, keys + expected_of(argument), memory != "symbol");
    }

    /// Kernel Tuner's files give a problem's size and its divisors, and there their "GlobalSize" is not used.
    std::string groups_along(size_t axis, const std::string& local) const {
        const std::string letter(1, "XYZ"[axis]);
        const std::vector<std::string>& problem = names_.lists.at("ProblemSize");
        if (!problem.empty() && kernel_.find("GridDivX")) {
            std::vector<std::string> divisors;
            for (const auto& node : kernel_.items("GridDiv" + letter))
                divisors.push_back(fmt::format("({})", formula(node)));
            return axis < problem.size() ? fmt::format("ceil_div({}, {})", problem[axis],
                                                       divisors.empty() ? local : join(divisors, "*"))
                                         : "1";
        }
        const auto global = kernel_["GlobalSize"].find(letter);
        if (!global) return "1";
        return kernel_.word("GlobalSizeType", backend()) == "opencl"
                   ? fmt::format("ceil_div({}, {})", formula(*global), local)
                   : formula(*global);
    }

    std::string variant() const {
        std::vector<std::string> groups;
        std::vector<std::string> group_size;
        // Kernel Tuner's kernels count on these.
        std::vector<std::string> defines{"kernel_tuner = 1"};
        for (size_t axis = 0; axis < 3; ++axis) {
            const auto local = kernel_["LocalSize"].find(std::string(1, "XYZ"[axis]));
            groups.push_back(groups_along(axis, group_size.emplace_back(local ? formula(*local) : "1")));
            if (const std::string block = fmt::format("block_size_{}", "xyz"[axis]);
                !names_.tunables.contains(block))
                defines.push_back(block + " = " + toml_value(group_size.back()));
        }
        std::vector<std::string> options;
        for (const auto& node : kernel_.items("CompilerOptions")) options.push_back(node.text());
        std::string text = fmt::format(
            "name       = \"t1\"\nbackend    = \"{}\"\nsource     = {}\nentry      = {}\noptions    = "
            "{}\nargs       = {}\n"
            "groups     = {}\ngroup_size = {}\nrequire    = {}\n",
            backend(), toml_string(file_in(kernel_["KernelFile"])), toml_string(kernel_["KernelName"].text()),
            toml_list(options), toml_list(passed_), toml_list(groups), toml_list(group_size),
            toml_list(require_));
        if (kernel_.find("ProblemSize")) text += fmt::format("defines    = {{ {} }}\n", join(defines, ", "));
        text += "\n[variant.tunables]\n";
        for (const auto& [tunable, values] : names_.tunables)
            text += fmt::format("{} = {}\n", tunable, toml_list(values));
        return text;
    }

    void read_budget(const T1Node& node, T1Problem& problem) const {
        double value = numeric_value(node["BudgetValue"].text());
        if (!(value > 0)) node["BudgetValue"].fail("give a number above 0");
        const std::string kind = node.word("Type");
        if (kind == "tuningduration") {
            problem.seconds = value;
            return;
        }
        if (kind != "configurationcount" && kind != "configurationfraction")
            node["Type"].fail(R"(use "TuningDuration", "ConfigurationCount" or "ConfigurationFraction")");
        for (const auto& [tunable, values] : names_.tunables)
            value *= kind == "configurationfraction" ? static_cast<double>(values.size()) : 1;
        problem.evaluations = static_cast<size_t>(std::clamp(value, 1.0, 1e9));
    }

    T1Node root_;
    T1Node space_;
    T1Node kernel_;
    PythonNames names_;
    std::map<std::string, std::string> fixed_sizes_;
    std::vector<std::string> require_;
    std::vector<std::string> arguments_;  ///< their lines
    std::vector<std::string> passed_;
    std::vector<std::string> buffers_;
};

}  // namespace

bool is_t1_file(const std::filesystem::path& path) {
    return lower_case(path.extension().string()) == ".json";
}

T1Problem read_t1(const std::filesystem::path& path) {
    const std::string text = read_manifest_text(path);
    const auto within_depth = [&](int depth, json::parse_event_t /*event*/, const json& /*parsed*/) {
        if (depth > deepest_t1)
            throw Error("{}: it is nested over {} deep, as no T1 file is; name another file", path.string(),
                        deepest_t1);
        return true;
    };
    json root;
    try {
        root = json::parse(text, within_depth, true, true);
    } catch (const json::exception& error) {
        const auto* parsing = dynamic_cast<const json::parse_error*>(&error);
        std::string_view what = error.what();
        what.remove_prefix(parsing != nullptr ? what.find(": ") + 2
                                              : 0);  // the library's code, and the line again
        T1Node{root, "", parsing != nullptr ? std::min(parsing->byte, text.size()) : 0, path, text}.fail(
            fmt::format("{}; a T1 file is JSON in UTF-8", one_line(what)));
    }
    return T1Reader({root, "", 0, path, text}).read();
}

}  // namespace perfcal
