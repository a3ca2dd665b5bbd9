#include <algorithm>

#include "cli/output.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/probe.h"
#include "core/text.h"
#include "engine/selection.h"
#include "serve/query/lookup.h"
#include "spec/manifest.h"

namespace perfcal {
namespace {

std::vector<Codelet> known_codelets(const CodeletFinder& finder) {
    std::vector<Codelet> codelets;
    for (const auto& [name, manifest] : finder.built_ins()) codelets.push_back(read_manifest(manifest));
    for (const auto& [name, manifest] : finder.measured()) {
        try {
            codelets.push_back(read_manifest(manifest));
        } catch (const Error& error) {
            warn(fmt::format("{} was measured earlier, but its manifest cannot be read now: {}", name,
                             error.what()));
        }
    }
    return codelets;
}

Json codelet_json(const Codelet& codelet) {
    Json sizes = Json::array();
    for (const auto& [name, from, to, multiple_of, values] : codelet.info.sizes) {
        sizes.push_back({{"name", name}, {"from", from}, {"to", to}, {"multiple_of", multiple_of}});
        if (!values.empty()) sizes.back()["values"] = values;
    }
    Json variants = Json::array();
    for (const auto& variant : codelet.variants) {
        Json tunables = Json::object();
        for (const auto& [name, values] : variant.tunables)
            std::ranges::transform(values, std::back_inserter(tunables[name]), tunable_json);
        variants.push_back({{"name", variant.name}, {"backend", variant.backend}, {"tunables", tunables}});
    }
    return {{"name", codelet.info.name},
            {"description", text_or_null(codelet.info.description)},
            {"manifest", codelet.manifest.string()},
            {"sizes", sizes},
            {"variants", variants}};
}

std::vector<std::string> codelet_row(const Codelet& codelet) {
    std::vector<std::string> backends;
    for (const auto& variant : codelet.variants) {
        if (std::ranges::count(backends, variant.backend) == 0) backends.push_back(variant.backend);
    }
    const CodeletInfo& info = codelet.info;
    return {info.name, join(info.size_names(), ","), join(backends, " "),
            info.description.empty() ? codelet.manifest.string() : info.description};
}

}  // namespace

ExitStatus run_codelets(const CommonOptions& common, const std::vector<std::string>& codelets) {
    Database database = Database::open_for_reading(common.database_path());
    const CodeletFinder finder(database);
    std::vector<Codelet> listed = codelets.empty() ? known_codelets(finder) : std::vector<Codelet>{};
    std::vector<std::pair<std::string, CodeletInfo>> others;  // each with what it is
    const std::vector<std::string> groups{std::string(all_transfers), std::string(all_probes)};
    for (const auto& word : codelets.empty() ? groups : codelets) {
        if (!is_transfer_name(word) && !is_probe_name(word)) {
            listed.push_back(engine::read_codelet_for(word, finder.manifest_of(word)));
            continue;
        }
        for (const auto& name : finder.names_of(word)) {
            if (const auto kind = from_name<TransferKind>(name))
                others.emplace_back("transfer", transfer_info(*kind));
            if (const auto kind = from_name<ProbeKind>(name)) others.emplace_back("probe", probe_info(*kind));
        }
    }

    Json object{{"codelets", Json::array()}, {"transfers", Json::array()}, {"probes", Json::array()}};
    Table table({"codelet", "sizes", "back ends", ""});
    for (const auto& codelet : listed) {
        object["codelets"].push_back(codelet_json(codelet));
        table.add(codelet_row(codelet));
    }
    for (const auto& [what, info] : others) {
        object[what + "s"].push_back({{"name", info.name}, {"description", info.description}});
        table.add({info.name, info.sizes[0].name, "(" + what + ")", info.description});
    }
    common.json ? print_json(object) : table.print();
    return ExitStatus::ok;
}

}  // namespace perfcal
