#pragma once

// Only this folder sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"

namespace perfcal {

using Command = CLI::App;
using Words = std::vector<std::string>;

/// Every command, with its flags and help.
class CommandLine {
public:
    using Action = std::function<ExitStatus()>;

    CommandLine();

    /// `words` start with the program's name.
    ExitStatus run(const Words& words);

    Command& add(const std::string& name, const std::string& summary, const Words& examples,
                 const Action& action, Command* parent = nullptr);

    /// One that only holds others, which its help calls `kinds`.
    Command& add_parent(const std::string& name, const std::string& summary, const Words& examples,
                        const std::string& kinds);

    /// A place for a command's options, for as long as this lives.
    template <class Options>
    Options& keep(Options options = {}) {
        return *static_cast<Options*>(
            kept_.emplace_back(std::make_shared<Options>(std::move(options))).get());
    }

    const Command& root() const { return root_; }

    CommonOptions common;

private:
    void add_common(Command& command);
    std::string explain(const CLI::ParseError& error) const;

    Command root_{"perfcal measures what tasks and copies cost on CPUs and GPUs, and checks their results.",
                  "perfcal"};
    Action action_;
    std::vector<std::shared_ptr<void>> kept_;
};

void add_measuring_commands(CommandLine& line);
void add_reading_commands(CommandLine& line);
void add_keeping_commands(CommandLine& line);

std::vector<const Command*> subcommands_of(const Command& command);

bool takes_value(const CLI::Option& option);

/// "-o" and "--output"
Words spellings_of(const CLI::Option& option);

/// "perfcal export csv"
std::string full_name(const Command& command);

/// In roff.
std::string man_page(const Command& root);

/// What the last of the words after the program's name may become; nothing if it is a file's name.
Words completions(const Command& root, const Words& typed);

}  // namespace perfcal
