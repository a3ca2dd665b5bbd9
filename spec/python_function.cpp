// The manifest that the Python package writes for a function. It is no format for users.

#include "core/backend.h"
#include "spec/manifest.h"
#include "spec/manifest_parts.h"

namespace perfcal {
namespace {

constexpr size_t most_command_words = 4096;  // they include the module search path

}  // namespace

bool is_python_function(const std::filesystem::path& manifest) {
    return manifest.filename() == "python-function.toml";
}

Codelet read_python_function(const std::filesystem::path& path, const toml::table& table) {
    const ManifestTable root(table, "the function",
                             {"name", "sizes", "flops", "bytes", "tunables", "require", "backend", "identity",
                              "compiles_ahead", "worker"});
    Codelet codelet{.manifest = std::filesystem::absolute(path)};
    read_info(root, codelet);
    add_variables(root, codelet);
    // The manifest itself has paths that differ in each run.
    codelet.files = {codelet.manifest.parent_path() / root.text("identity", "")};
    codelet.info.source_hash = hash_files(codelet.files);

    Variant& variant = codelet.variants.emplace_back(
        Variant{.name = "python", .backend = root.text("backend", ""), .declared_at = codelet.manifest});
    variant.program = {.sources = {codelet.files[0]},
                       .toolchain = Toolchain::driver,
                       .compiles_ahead = root.flag("compiles_ahead")};
    for (const auto* word : root.list("worker", most_command_words))
        variant.program.interpreter.push_back(scalar_text(*word, "worker"));
    read_search_space(root, codelet, variant);
    return codelet;
}

}  // namespace perfcal
