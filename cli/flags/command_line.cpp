#include "cli/flags/command_line.h"

#include "cli/output.h"
#include "core/error.h"
#include "core/text.h"
#include "engine/workflows.h"
#include "host/installation.h"

namespace perfcal {
namespace {

constexpr const char* overview =
    R"(A codelet is one computation, such as dgemm. Its variants implement it for the CPU, CUDA or OpenCL.
`perfcal COMMAND --help` lists a command's flags, with their defaults in square brackets.

Examples:
  perfcal check                       is this machine healthy?
  perfcal calibrate                   measure everything on this machine, in a minute
  perfcal report                      draw the results on one page
  perfcal place dgemm m=960 n=960 k=960
  perfcal new blur && perfcal calibrate blur
  perfcal tune blur --device cuda0    find its fastest configurations
  perfcal qualify --label old         before a driver upgrade
  perfcal qualify --label new --against old
  srun perfcal calibrate --shard-dir shards && perfcal merge shards && perfcal fleet

Exit status:
  0  all well
  1  a fault, a slowdown or drift was found
  2  bad usage or input, or output that cannot be written
  3  something that was asked for is missing, unfinished or inconclusive)";

constexpr std::array<std::pair<const char*, const char*>, 7> commands_by_job{{
    {"Check a machine", "check devices"},
    {"Calibrate it", "calibrate show report predict validate"},
    {"Measure or tune your own kernel", "new codelets tune"},
    {"Feed a runtime", "learn export place plan feedback"},
    {"Compare drivers", "qualify compare history repro"},
    {"Calibrate a cluster", "merge fleet"},
    {"Look after the database", "runs import fit db"},
}};

class Help : public CLI::Formatter {
public:
    Help() {
        label("SUBCOMMAND", "COMMAND");
        label("Positionals", "Arguments");
    }

    std::string make_subcommands(const Command* command, CLI::AppFormatMode mode) const override {
        if (command->get_parent() != nullptr) return CLI::Formatter::make_subcommands(command, mode);
        std::string text;
        for (const auto& [job, names] : commands_by_job) {
            text += fmt::format("\n{}:\n", job);
            for (const auto& name : split(names, " ")) text += make_subcommand(command->get_subcommand(name));
        }
        return text;
    }

    /// Leaves out how often a word may come, which CLI11 writes like "(0x)".
    std::string make_option_usage(const CLI::Option* option) const override {
        const std::string word = option->get_name(true) + (option->get_items_expected_max() > 1 ? "..." : "");
        return option->get_required() ? word : fmt::format("[{}]", word);
    }

    /// Only a flag's value, without CLI11's notes such as "TEXT ... Excludes: --replay".
    std::string make_option_opts(const CLI::Option* option) const override {
        if (!option->nonpositional() || !takes_value(*option)) return "";
        return " " + option->get_type_name() + (option->get_required() ? " (required)" : "");
    }
};

Words names_under(const Command& command) {
    Words names;
    for (const auto* each : subcommands_of(command)) names.push_back(each->get_name());
    return names;
}

/// One that takes a single value and has several, on the command or those above it; null if there is none.
const CLI::Option* repeated_flag(const Command& command) {
    for (const auto* option : command.get_options()) {
        if (option->nonpositional() && option->get_items_expected_max() == 1 && option->count() > 1)
            return option;
    }
    return command.get_parent() != nullptr ? repeated_flag(*command.get_parent()) : nullptr;
}

}  // namespace

CommandLine::CommandLine() {
    common.warn = warn;
    root_.formatter(std::make_shared<Help>());
    root_.footer(overview);
    root_.set_version_flag("--version", "perfcal " + version());
    root_.require_subcommand(0, 1);
    add_common(root_);
    add_measuring_commands(*this);
    add_reading_commands(*this);
    add_keeping_commands(*this);
}

ExitStatus CommandLine::run(const Words& words) {
    common.command_line = shell_command(words);
    // Known before parsing, so that a usage error is reported as JSON too.
    const bool wants_json = std::ranges::find(words, "--json") < std::ranges::find(words, "--");
    try {
        Words reversed(words.rbegin(), words.rend() - 1);
        if (reversed == Words{"--prebuild"}) {  // for scripts/package
            engine::prebuild_built_ins(*engine::make_host_executor());
            return ExitStatus::ok;
        }
        if (!reversed.empty() && reversed.back() == "help") {
            reversed.pop_back();
            reversed.insert(reversed.begin(), "--help");
        }
        root_.parse(reversed);
        if (!action_) throw CLI::CallForHelp();
        return action_();
    } catch (const CLI::Success& success) {
        root_.exit(success);
        return words.size() > 1 ? ExitStatus::ok : ExitStatus::error;
    } catch (const CLI::ParseError& error) {
        report_error(explain(error), wants_json);
    } catch (const std::exception& error) {
        report_error(error.what(), wants_json);
    }
    return ExitStatus::error;
}

Command& CommandLine::add(const std::string& name, const std::string& summary, const Words& examples,
                          const Action& action, Command* parent) {
    Command& command = *(parent != nullptr ? *parent : root_).add_subcommand(name, summary);
    command.footer("Examples:\n  " + join(examples, "\n  "))->callback([this, action] {
        if (!action_) action_ = action;
    });
    command.group("Commands")->ignore_case();
    add_common(command);
    return command;
}

Command& CommandLine::add_parent(const std::string& name, const std::string& summary, const Words& examples,
                                 const std::string& kinds) {
    const auto refuse = [this, name, kinds]() -> ExitStatus {
        throw Error("name one of its {}: {}; see `perfcal {} --help`", kinds,
                    join(names_under(*root_.get_subcommand(name)), ", "), name);
    };
    return *add(name, summary, examples, refuse).require_subcommand(0, 1);
}

void CommandLine::add_common(Command& command) {
    command
        .add_option("--db", common.database,
                    "The database [$PERFCAL_DB, else in perfcal/ under $XDG_DATA_HOME or ~/.local/share]")
        ->type_name("FILE");
    command.add_flag("--json", common.json, "Print the result as one JSON object");
}

std::string CommandLine::explain(const CLI::ParseError& error) const {
    const Command* named = &root_;
    while (!named->get_subcommands().empty()) named = named->get_subcommands()[0];
    if (const auto* flag = repeated_flag(*named)) {
        return fmt::format("{} may be given only once; see `{} --help`", flag->get_name(), full_name(*named));
    }
    const Words unknown = named->remaining();
    if (unknown.empty() || unknown[0].starts_with('-') || subcommands_of(*named).empty())
        return fmt::format("{}; see `{} --help`", error.what(), full_name(*named));
    return fmt::format("there is no command '{}'; {}", unknown[0], suggest(unknown[0], names_under(*named)));
}

std::vector<const Command*> subcommands_of(const Command& command) {
    return command.get_subcommands([](const Command* /*each*/) { return true; });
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

std::string full_name(const Command& command) {
    return (command.get_parent() != nullptr ? full_name(*command.get_parent()) + " " : "") +
           command.get_name();
}

int run_command_line(const std::vector<std::string>& words) {
    CommandLine line;
    ExitStatus status = ExitStatus::ok;
    // These two serve the build and the shells' completion scripts.
    if (words.size() == 2 && words[1] == "--man-page") {
        print_document(man_page(line.root()));
    } else if (words.size() > 2 && words[1] == "--complete") {
        for (const auto& word : completions(line.root(), {words.begin() + 2, words.end()})) print_line(word);
    } else {
        status = line.run(words);
    }
    return static_cast<int>(finish_output() ? status : ExitStatus::error);
}

}  // namespace perfcal
