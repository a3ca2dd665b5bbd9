// The words that the shells' completion scripts offer.

#include "cli/flags/command_line.h"
#include "core/backend.h"
#include "core/text.h"
#include "host/installation.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

/// Names from the installation and the database, for a value of that type.
Words stored_names(const std::string& type, const CommonOptions& common) {
    Database database = Database::open_for_reading(common.database_path());
    Words names;
    if (type == "ID") {
        names = database.read_device_ids();
    } else if (type == "DEVICE") {
        names = database.read_device_ids();
        for (const auto& backend : backends) names.emplace_back(backend.name);
    } else if (type == "CODELET") {
        for (const auto& all : {built_in_manifests(), database.read_manifests()}) {
            for (const auto& [name, manifest] : all) names.push_back(name);
        }
        names.emplace_back(all_transfers);
    } else if (type == "LABEL" || type == "OLD" || type == "NEW") {
        for (const auto& run : database.read_runs()) names.push_back(run.record.label);
    }
    return names;
}

Words values_of(const std::string& type, const CommonOptions& common) {
    if (type == "MAPPING") return {"cholesky"};
    if (type.find('|') != std::string::npos) return CLI::detail::split(type, '|');
    try {
        return stored_names(type, common);
    } catch (const Error&) {
        return {};  // the command itself will say what is wrong with the database
    }
}

/// Makes two words of `--flag=value`, which bash gives as three and zsh as one.
Words with_values_apart(const Words& words) {
    Words apart;
    for (const auto& word : words) {
        const size_t sign = word.find('=');
        if (word == "=") {
            if (&word == &words.back()) apart.emplace_back();
        } else if (word.starts_with("--") && sign != std::string::npos) {
            apart.insert(apart.end(), {word.substr(0, sign), word.substr(sign + 1)});
        } else {
            apart.push_back(word);
        }
    }
    return apart;
}

/// What the finished words say of the next one.
struct Position {
    const Command* command = nullptr;
    const CLI::Option* awaiting = nullptr;  ///< a flag whose value comes next
    size_t operands = 0;
    CommonOptions common;

    void pass(const std::string& word) {
        if (const CLI::Option* given = std::exchange(awaiting, nullptr)) {
            if (given->check_name("--db")) common.database = word;
        } else if (word.starts_with('-')) {
            const CLI::Option* flag = command->get_option_no_throw(word);
            if (flag != nullptr && takes_value(*flag)) awaiting = flag;
        } else {
            const auto named =
                command->get_subcommands([&](const Command* each) { return each->check_name(word); });
            if (named.empty()) {
                ++operands;
            } else {
                command = named[0];
            }
        }
    }
};

}  // namespace

Words completions(const Command& root, const Words& typed) {
    const Words words = with_values_apart(typed);
    Position at{&root};
    for (const auto& word : std::span(words).first(words.size() - 1)) at.pass(word);

    const std::string& start = words.back();
    const auto positionals = at.command->get_options(&CLI::Option::get_positional);
    Words all;
    if (at.awaiting != nullptr) {
        all = values_of(at.awaiting->get_type_name(), at.common);
    } else if (start.starts_with('-')) {
        for (const auto* option : at.command->get_options())
            std::ranges::move(spellings_of(*option), std::back_inserter(all));
    } else if (!positionals.empty()) {
        all =
            values_of(positionals[std::min(at.operands, positionals.size() - 1)]->get_name(true), at.common);
    } else {
        for (const auto* each : subcommands_of(*at.command)) all.push_back(each->get_name());
    }
    std::set<std::string> fitting(all.begin(), all.end());
    std::erase_if(fitting, [&](const auto& each) { return !is_fair_name(each) || !each.starts_with(start); });
    return {fitting.begin(), fitting.end()};
}

}  // namespace perfcal
