// The command line: every flag and help text, and nothing else, because CLI11 is slow to compile.

#include <CLI/CLI.hpp>

#include "cli/commands/commands.h"
#include "cli/installation.h"
#include "cli/output.h"
#include "core/error.h"
#include "core/text.h"
#include "core/units.h"
#include "db/database.h"

namespace perfcal {
namespace {

constexpr const char* overview = R"(Examples:
  perfcal calibrate                   measure everything on this machine, in a minute
  perfcal show                        see what is stored, and what is missing
  perfcal place dgemm m=960 n=960 k=960
  perfcal new blur && perfcal calibrate blur

Exit status: 0 all well, 1 a fault was found, 2 bad usage or input, 3 something asked for is missing.)";

constexpr const char* codelet_help = "A codelet's name, or its manifest's path";

class CommandLine {
public:
    CommandLine() {
        app_.footer(overview);
        app_.set_version_flag("--version", "perfcal " + version());
        app_.require_subcommand(0, 1);
        add_common(app_);
        add_calibrate();
        add_queries();
        add_others();
    }

    ExitStatus run(int argc, char** argv) {
        common_.command_line = join({argv, argv + argc}, " ");
        // Known before parsing, so that a usage error is reported as JSON too.
        const bool wants_json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
        try {
            app_.parse(argc, argv);
            if (!action_) throw CLI::CallForHelp();
            return action_();
        } catch (const CLI::Success& success) {
            app_.exit(success);
            return argc > 1 ? ExitStatus::ok : ExitStatus::error;
        } catch (const CLI::ParseError& error) {
            report_error(explain(error), wants_json);
        } catch (const std::exception& error) {
            report_error(error.what(), wants_json);
        }
        return ExitStatus::error;
    }

private:
    std::string explain(const CLI::ParseError& error) {
        if (!app_.get_subcommands().empty()) {
            return fmt::format("{}; see `perfcal {} --help`", error.what(),
                               app_.get_subcommands()[0]->get_name());
        }
        const auto unknown = app_.remaining();
        if (unknown.empty() || unknown[0].starts_with('-')) {
            return fmt::format("{}; see `perfcal --help`", error.what());
        }
        return fmt::format("there is no command '{}'; {}", unknown[0], suggest(unknown[0], command_names_));
    }

    void add_common(CLI::App& command) {
        command
            .add_option("--db", common_.database,
                        "The database [$PERFCAL_DB, else under $XDG_DATA_HOME/perfcal]")
            ->type_name("FILE");
        command.add_flag("--json", common_.json, "Print one JSON object");
    }

    CLI::App& add_command(const std::string& name, const std::string& summary, const std::string& examples,
                          const std::function<ExitStatus()>& action) {
        CLI::App& command = *app_.add_subcommand(name, summary);
        command.footer("Examples:\n" + examples)->callback([this, action] { action_ = action; });
        add_common(command);
        command_names_.push_back(name);
        return command;
    }

    static void add_devices_option(CLI::App& command, std::vector<std::string>& devices) {
        command
            .add_option("--device", devices, "An id (cpu, cpu-all, cuda0) or a back end (cuda); may repeat")
            ->type_name("DEVICE")
            ->allow_extra_args(false)
            ->delimiter(',')
            ->transform(lower_case);
    }

    static void add_duration(CLI::App& command, const std::string& flag, double& seconds,
                             const std::string& help) {
        const auto parse = [&seconds, flag](const std::string& text) {
            try {
                seconds = parse_duration(text);
            } catch (const Error& error) {
                throw Error("{}: {}", flag, error.what());
            }
        };
        command.add_option_function<std::string>(flag, parse, fmt::format("{} [{:g}s]", help, seconds))
            ->type_name("TIME");
    }

    static void add_choice(CLI::App& command, const std::string& flag,
                           const std::vector<std::string>& choices, const std::string& help,
                           const std::function<void(const std::string&)>& choose) {
        command.add_option_function<std::string>(flag, choose, fmt::format("{} [{}]", help, choices[0]))
            ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
            ->type_name(join(choices, "|"));
    }

    void add_calibrate() {
        CLI::App& command = add_command("calibrate", "Measure, verify and store codelets and transfers",
                                        "  perfcal calibrate\n"
                                        "  perfcal calibrate dgemm dpotrf --device cuda --budget 2m\n"
                                        "  perfcal calibrate blur/blur.toml --cache both\n"
                                        "  perfcal calibrate transfers",
                                        [this] { return run_calibrate(common_, calibrate_); });
        command.add_option("CODELET", calibrate_.codelets,
                           "Names, manifests or `transfers` [all built-ins and transfers]");
        add_devices_option(command, calibrate_.devices);
        add_duration(command, "--budget", calibrate_.budget_s, "How long the whole command may take");
        add_duration(command, "--timeout", calibrate_.timeout_s, "How long one execution may take");
        add_duration(command, "--compile-timeout", calibrate_.compile_timeout_s,
                     "How long one compilation may take");
        add_choice(
            command, "--cache", {"warm", "cold", "both"}, "Cache states to time",
            [this](const std::string& name) {
                const auto cache = from_name<Cache>(name);
                calibrate_.caches = cache ? std::vector{*cache} : std::vector{Cache::warm, Cache::cold};
            });
        command.add_flag("--loaded", calibrate_.loaded,
                         "Time `cpu` while every other core runs the same call");
        command.add_flag("--force", calibrate_.force,
                         "Measure the named codelets' links again, even if current");
        command.add_option("--label", calibrate_.label, "A name for this run");
        command.add_option_function<uint32_t>(
            "--seed", [this](uint32_t seed) { calibrate_.seed = seed; },
            "Seeds the inputs and the order [random]");
    }

    void add_conditions(CLI::App& command) {
        add_devices_option(command, query_.devices);
        add_choice(command, "--cache", {"warm", "cold"}, "The cache state",
                   [this](const std::string& name) { query_.cache = from_name<Cache>(name).value(); });
    }

    void add_queries() {
        CLI::App& show = add_command("show", "Show stored times, failures and what is missing",
                                     "  perfcal show\n  perfcal show triad --device cuda0 --clock device",
                                     [this] { return run_show(common_, query_); });
        CLI::App& predict =
            add_command("predict", "Predict a codelet's time at any size",
                        "  perfcal predict dpotrf n=960\n"
                        "  perfcal predict sgemm m=512 n=512 k=2048 --device cuda --variant cublas\n"
                        "  perfcal predict h2d_pinned bytes=64MiB",
                        [this] { return run_predict(common_, query_); });
        CLI::App& place =
            add_command("place", "Choose the device that finishes a task first, copies included",
                        "  perfcal place dgemm m=960 n=960 k=960\n  perfcal place triad n=1e7 --pageable",
                        [this] { return run_place(common_, query_); });
        show.add_option("CODELET", query_.codelet, codelet_help);
        for (CLI::App* command : {&predict, &place}) {
            command->add_option("CODELET", query_.codelet, codelet_help)->required();
            command->add_option("SIZES", query_.sizes, "NAME=VALUE for each of its sizes");
        }
        for (CLI::App* command : {&show, &predict, &place}) add_conditions(*command);
        for (CLI::App* command : {&show, &predict}) {
            add_choice(*command, "--clock", {"host", "device"}, "With the launch, or the device's work alone",
                       [this](const std::string& name) { query_.clock = from_name<Clock>(name).value(); });
            command->add_flag("--loaded", query_.loaded, "`cpu` as measured with every other core busy");
        }
        predict.add_option("--variant", query_.variant, "This variant, not the fastest");
        place.add_flag("--pageable", query_.pageable, "The task's data is not in pinned memory");
    }

    void add_others() {
        add_command("devices", "List devices, and why any back end is unavailable", "  perfcal devices",
                    [this] { return run_devices(common_); });
        add_command("codelets", "List codelets, or check manifests without running them",
                    "  perfcal codelets\n  perfcal codelets blur/blur.toml",
                    [this] { return run_codelets(common_, codelets_); })
            .add_option("CODELET", codelets_, "Names or manifests [all that perfcal knows]");
        CLI::App& create = add_command("new", "Write a working codelet for every back end, to edit",
                                       "  perfcal new blur && perfcal calibrate blur",
                                       [this] { return run_new(common_, new_name_, new_folder_); });
        create.add_option("NAME", new_name_, "Letters, digits, _, - and .")->required();
        create.add_option("--dir", new_folder_, "The folder to write [./NAME]")->type_name("DIR");
    }

    CLI::App app_{"perfcal measures what tasks and copies cost on CPUs and GPUs, and checks their results.",
                  "perfcal"};
    std::vector<std::string> command_names_;
    std::function<ExitStatus()> action_;
    CommonOptions common_;
    CalibrateOptions calibrate_;
    QueryOptions query_;
    std::vector<std::string> codelets_;
    std::string new_name_;
    std::string new_folder_;
};

}  // namespace

std::filesystem::path CommonOptions::database_path() const {
    return database.empty() ? default_database_path() : std::filesystem::path(database);
}

}  // namespace perfcal

int main(int argc, char** argv) {
    return static_cast<int>(perfcal::CommandLine().run(argc, argv));
}
