// What is derived from the flags, and so cannot disagree with them: the man page and the shells' completion.

#include <sstream>

#include "cli/flags/command_line.h"
#include "cli/installation.h"
#include "cli/lookup.h"
#include "core/backend.h"
#include "core/text.h"

namespace perfcal {
namespace {

std::string roff(const std::string& text) {
    return replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

bool takes_value(const CLI::Option& option) {
    return option.get_items_expected_max() > 0;
}

Words spellings_of(const CLI::Option& option) {
    Words spellings;
    for (const auto& name : option.get_snames()) spellings.push_back(fmt::format("-{}", name));
    for (const auto& name : option.get_lnames()) spellings.push_back(fmt::format("--{}", name));
    return spellings;
}

std::string options_in_roff(const Command& command) {
    std::string text;
    for (const auto* option : command.get_options()) {
        const Command* parent = command.get_parent();
        if (parent != nullptr && parent->get_option_no_throw(option->get_name()) != nullptr) continue;
        const bool is_word = option->get_positional();
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                            is_word ? "" : roff(join(spellings_of(*option), ", ")),
                            is_word                ? option->get_name(true)
                            : takes_value(*option) ? option->get_type_name()
                                                   : "",
                            roff(option->get_description()));
    }
    return replace_all(text, "\\fB\\fR ", "");
}

std::string commands_in_roff(const Command& parent) {
    std::string text;
    for (const auto* command : subcommands_of(parent)) {
        if (const std::string inner = commands_in_roff(*command); !inner.empty()) {
            text += inner;
            continue;
        }
        text += fmt::format(".SS \"{}\"\n{}.\n{}.PP\n.nf\n{}\n.fi\n", full_name(*command),
                            roff(command->get_description()), options_in_roff(*command),
                            roff(command->get_footer()));
    }
    return text;
}

/// Names from the installation and the database, for a value of that type.
Words stored_names(const std::string& type, const CommonOptions& common) {
    Database database = Database::open_for_reading(common.database_path());
    Words names;
    if (type == "DEVICE") {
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

}  // namespace

std::string man_page(const Command& root) {
    return fmt::format(R"(.TH PERFCAL 1 "" "perfcal {}" "User Commands"
.nh
.ad l
.SH NAME
perfcal \- calibrate, tune and qualify CPUs and GPUs for schedulers
.SH SYNOPSIS
.B perfcal
.I COMMAND
[\fIOPTIONS\fR]
.SH DESCRIPTION
{}
A codelet is one computation, with variants for the CPU, CUDA and OpenCL. Defaults are in square brackets.
.PP
.nf
{}
.fi
.SH OPTIONS
{}.SH COMMANDS
{}.SH SEE ALSO
The manual, in share/doc/perfcal beside the program's bin folder.
)",
                       version(), roff(root.get_description()), roff(root.get_footer()),
                       options_in_roff(root), commands_in_roff(root));
}

Words completions(const Command& root, const Words& words) {
    const Command* command = &root;
    const CLI::Option* awaiting = nullptr;  // a flag whose value comes next
    CommonOptions common;
    for (const auto& word : std::span(words).first(words.size() - 1)) {
        const CLI::Option* given = std::exchange(awaiting, nullptr);
        if (given != nullptr) {
            if (given->check_name("--db")) common.database = word;
        } else if (word.starts_with('-')) {
            const CLI::Option* flag = command->get_option_no_throw(word);
            if (flag != nullptr && takes_value(*flag)) awaiting = flag;
        } else {
            const auto named =
                command->get_subcommands([&](const Command* each) { return each->check_name(word); });
            if (!named.empty()) command = named[0];
        }
    }

    const std::string& start = words.back();
    const auto positionals = command->get_options(&CLI::Option::get_positional);
    Words all;
    if (awaiting != nullptr) {
        all = values_of(awaiting->get_type_name(), common);
    } else if (start.starts_with('-')) {
        for (const auto* option : command->get_options())
            std::ranges::move(spellings_of(*option), std::back_inserter(all));
    } else if (!positionals.empty()) {
        all = values_of(positionals[0]->get_name(true), common);
    } else {
        for (const auto* each : subcommands_of(*command)) all.push_back(each->get_name());
    }
    std::set<std::string> fitting(all.begin(), all.end());
    std::erase_if(fitting, [&](const auto& each) { return !is_fair_name(each) || !each.starts_with(start); });
    return {fitting.begin(), fitting.end()};
}

}  // namespace perfcal
