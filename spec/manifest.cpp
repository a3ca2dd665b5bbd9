#include "spec/manifest.h"

#include <algorithm>

#include "core/backend.h"
#include "core/compiler_options.h"
#include "core/error.h"
#include "core/probe.h"
#include "core/text.h"
#include "core/transfer.h"
#include "host/fingerprint.h"
#include "host/includes.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_variants = 256;

bool is_same_build(const Program& one, const Program& other) {
    return !one.is_prebuilt() && std::tie(one.sources, one.toolchain, one.options) ==
                                     std::tie(other.sources, other.toolchain, other.options);
}

Expression real_expression(const ManifestTable& table, std::string_view key, const Codelet& codelet) {
    return ExpressionReader{codelet}.amount(table, key, Arithmetic::real, 0);
}

class ManifestReader {
public:
    ManifestReader(const fs::path& path, const toml::table& root)
        : root_(root, "the manifest",
                {"name", "description", "sizes", "flops", "bytes", "args", "reference", "init", "check",
                 "variant"}) {
        codelet_.manifest = fs::weakly_canonical(fs::absolute(path).parent_path()) / path.filename();
        if (root_.has("reference"))
            reference_.emplace(root_.at("reference", ""), "the reference", variant_keys({"rtol", "atol"}));
        for (const auto* node : root_.list("variant", most_variants))
            variants_.emplace_back(*node, "a variant",
                                   variant_keys({"name", "tunables", "capability", "require"}));
    }

    Codelet read() {
        read_info(root_, codelet_);
        for (const auto& table : variants_) add_variables(table, codelet_);
        if (reference_) add_variables(*reference_, codelet_);
        read_parameters();
        if (reference_) read_reference(*reference_);
        if (root_.has("init"))
            codelet_.init = read_host_function({root_.at("init", ""), "init", function_keys({})}, codelet_);
        if (root_.has("check")) read_check();
        read_variants();
        for (auto* function :
             {&codelet_.reference, &codelet_.init, codelet_.check ? &codelet_.check->function : nullptr}) {
            if (function != nullptr && *function) pin_tunables(**function);
        }
        if (codelet_.init) share_statics_with(*codelet_.init);
        list_files();
        return std::move(codelet_);
    }

private:
    void read_parameters() {
        Names taken;
        for (const auto* node : root_.list("args", most_entries)) {
            Parameter parameter = read_parameter(*node, codelet_, reference_);
            claim_identifier(*node, parameter.name, taken);
            if (is_input(parameter.access) || is_output(parameter.access))
                codelet_.info.buffers.push_back({parameter.name, parameter.access, bytes_text(parameter)});
            codelet_.parameters.push_back(std::move(parameter));
        }
        if (std::ranges::none_of(codelet_.parameters, is_output, &Parameter::access))
            root_.fail("args",
                       R"(no argument is an output to check; give one access = "write" or "readwrite")");
    }

    void read_reference(const ManifestTable& table) {
        const std::string backend =
            table.has("backend") ? table.choice("backend", backend_names()) : std::string(host_backend);
        if (backend != host_backend || table.has("launches") || table.has("setup") || table.has("teardown")) {
            codelet_.reference_variant = read_variant(table, "reference", backend, codelet_);
            return;
        }
        require_outputs(table, codelet_.reference.emplace(read_host_function(table, codelet_)).arguments,
                        codelet_, "the reference");
    }

    void read_check() {
        const ManifestTable table(root_.at("check", ""), "check", function_keys({"equations", "tolerance"}));
        CheapCheck check{real_expression(table, "tolerance", codelet_)};
        if (!table.has("equations")) {
            check.function = read_host_function(table, codelet_);
        } else if (std::ranges::any_of(function_keys({}), [&](const auto& key) { return table.has(key); })) {
            table.fail("equations", "a check is either a function or 'equations'; take one out");
        } else {
            check.equations = read_equations(table, codelet_);
        }
        codelet_.check = std::move(check);
    }

    void read_variants() {
        for (const auto& table : variants_) {
            const std::string name = read_plain_name(table);
            const std::string backend = table.choice("backend", backend_names());
            if (std::ranges::any_of(codelet_.variants, [&](const Variant& other) {
                    return other.name == name && other.backend == backend;
                }))
                table.fail("name", fmt::format("two {} variants are named '{}'; rename one", backend, name));
            codelet_.variants.push_back(read_variant(table, name, backend, codelet_));
        }
        if (variants_.empty()) root_.fail("variant", "the manifest has no variant; add a [[variant]] table");
    }

    /// A tunable must not change the result, so what judges that gets arguments of its own, with the
    /// defaults.
    void pin_tunables(HostFunction& function) {
        const std::vector<double> usual = variable_values(codelet_, {}, {});
        for (size_t& place : function.arguments) {
            Parameter own = codelet_.parameters[place];
            std::vector<Expression*> expressions{&own.amount};
            for (auto& member : own.members) expressions.push_back(&member.value);
            std::erase_if(expressions, [&](const Expression* each) {
                return each->used_variables().empty() ||
                       each->used_variables().back() < codelet_.info.sizes.size();
            });
            if (expressions.empty()) continue;
            for (Expression* each : expressions) *each = each->with_last_fixed(usual);
            own.symbol.clear();
            place = codelet_.parameters.size();
            codelet_.parameters.push_back(std::move(own));
        }
    }

    /// Code from the init function's own sources sees what it has left in their statics, as it would in one
    /// library. A variant is compiled apart, with its tunables, and so has it run once more.
    void share_statics_with(HostFunction& init) {
        std::vector<Program*> together;
        for (auto* other : {&codelet_.reference, codelet_.check ? &codelet_.check->function : nullptr}) {
            if (other == nullptr || !*other || !is_same_build((*other)->program, init.program) ||
                !(*other)->definitions.empty() || !init.definitions.empty())
                continue;
            init.program.entries.push_back((*other)->entry);
            together.push_back(&(*other)->program);
        }
        for (Program* program : together) *program = init.program;
        for (auto& variant : codelet_.variants) {
            if (variant.backend == host_backend && !init.program.is_prebuilt() &&
                variant.program.sources == init.program.sources && init.definitions.empty())
                variant.program.entries.push_back(init.entry);
        }
    }

    void list_files() {
        std::vector<fs::path>& files = codelet_.files;
        for (const auto& [function, role] : host_functions(codelet_))
            std::ranges::copy(files_of(function->program), std::back_inserter(files));
        // Every other variant's verdict depends on it.
        if (!codelet_.reference) {
            const Variant& first =
                codelet_.reference_variant ? *codelet_.reference_variant : codelet_.variants.front();
            std::ranges::copy(files_of(first.program), std::back_inserter(files));
        }
        std::ranges::copy(data_files_of(codelet_), std::back_inserter(files));
        files.push_back(codelet_.manifest);
        codelet_.info.source_hash = hash_files(files);
    }

    ManifestTable root_;
    std::optional<ManifestTable> reference_;
    std::vector<ManifestTable> variants_;
    Codelet codelet_;
};

}  // namespace

std::string read_plain_name(const ManifestTable& table) {
    std::string name = table.text("name", "\"my_name\"");
    if (!is_plain_name(name))
        table.fail("name", fmt::format("'{}' is not a valid name; use letters, digits, _, - and .", name));
    return name;
}

void read_info(const ManifestTable& root, Codelet& codelet) {
    CodeletInfo& info = codelet.info;
    info.name = read_plain_name(root);
    if (is_transfer_name(info.name) || is_probe_name(info.name))
        root.fail("name",
                  fmt::format("'{}' names perfcal's own transfers or probes; choose another", info.name));
    if (root.has("description")) info.description = printable(root.text("description", ""));
    Names taken;
    for (const auto* node : root.list("sizes", most_sizes))
        info.sizes.push_back(read_codelet_size(*node, root, codelet.manifest.parent_path(), taken));
    if (info.sizes.empty())
        root.fail("sizes", R"(there are no sizes; add sizes = [{ name = "n", from = 1024, to = 65536 }])");
    if (root.has("flops")) info.flops = real_expression(root, "flops", codelet).text();
    if (root.has("bytes")) info.bytes = real_expression(root, "bytes", codelet).text();
}

Codelet read_manifest(const fs::path& path) {
    if (is_python_function(path) && !fs::exists(path))
        throw Error("it is a Python function, whose code is not kept; measure it from Python again");
    const toml::table root = parse_codelet_file(path);
    return is_python_function(path) ? read_python_function(path, root) : ManifestReader(path, root).read();
}

std::string bytes_text(const Parameter& buffer) {
    return fmt::format("floor({}) * {}", buffer.amount.text(), size_of(buffer.type));
}

std::vector<fs::path> files_of(const Program& program) {
    if (program.is_prebuilt()) return {program.library};
    std::vector<fs::path> files = scan_includes(program).files;
    std::ranges::copy(paths_in(program.options, PathOption::Kind::other_file), std::back_inserter(files));
    return files;
}

std::vector<fs::path> data_files_of(const Codelet& codelet) {
    std::vector<fs::path> files;
    for (const auto& parameter : codelet.parameters) {
        for (const auto& file : {parameter.file, parameter.expected_file}) {
            if (file) files.emplace_back(file->path);
        }
    }
    return files;
}

Fingerprints sources_of(const Codelet& codelet, const Variant& variant) {
    Fingerprints sources;
    for (const auto& file : codelet.files) sources[file] = fingerprint(file);
    for (const auto& file : files_of(variant.program)) sources[file] = fingerprint(file);
    return sources;
}

bool has_its_code(const Variant& variant) {
    return !variant.program.is_prebuilt() || fs::is_regular_file(variant.program.library);
}

void require_library(const Variant& variant) {
    if (has_its_code(variant)) return;
    throw Error("{}: the library {} does not exist; build it first (paths are relative to the manifest)",
                variant.declared_at, variant.program.library);
}

}  // namespace perfcal
