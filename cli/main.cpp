// The command line: every flag and help text, and nothing else, because CLI11 is slow to compile.

#include <CLI/CLI.hpp>
#include <csignal>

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
  perfcal tune blur --device cuda0    find its fastest parameters
  perfcal qualify --label old         before a driver upgrade
  perfcal qualify --label new --against old
  srun perfcal calibrate --shard-dir shards && perfcal merge shards && perfcal fleet

Exit status: 0 all well, 1 a fault, slowdown or drift was found, 2 bad usage or input, 3 something asked for is missing.)";

constexpr const char* codelet_help = "A codelet's name, or its manifest's path";
constexpr const char* application_help = "`cholesky`, or the path of a mapping file";

class CommandLine {
public:
    CommandLine() {
        app_.footer(overview);
        app_.set_version_flag("--version", "perfcal " + version());
        app_.require_subcommand(0, 1);
        add_common(app_);
        add_calibrate();
        add_tune();
        add_queries();
        add_scheduling();
        add_validate();
        add_qualify();
        add_comparing();
        add_cluster();
        add_db();
        add_files();
        add_exports();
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
                          const std::function<ExitStatus()>& action, CLI::App* parent = nullptr) {
        CLI::App& command = *(parent != nullptr ? *parent : app_).add_subcommand(name, summary);
        command.footer("Examples:\n" + examples)->callback([this, action] {
            if (!action_) action_ = action;
        });
        add_common(command);
        if (parent == nullptr) command_names_.push_back(name);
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

    static CLI::Option* add_number(CLI::App& command, const std::string& flag, double& value,
                                   double (*parse)(std::string_view), const std::string& help) {
        const auto take = [&value, flag, parse](const std::string& text) {
            try {
                value = parse(text);
            } catch (const Error& error) {
                throw Error("{}: {}", flag, error.what());
            }
        };
        return command.add_option_function<std::string>(flag, take, help);
    }

    static void add_duration(CLI::App& command, const std::string& flag, double& seconds,
                             const std::string& help) {
        add_number(command, flag, seconds, parse_duration, fmt::format("{} [{:g}s]", help, seconds))
            ->type_name("TIME");
    }

    static void add_choice(CLI::App& command, const std::string& flag,
                           const std::vector<std::string>& choices, const std::string& help,
                           const std::function<void(const std::string&)>& choose) {
        command.add_option_function<std::string>(flag, choose, fmt::format("{} [{}]", help, choices[0]))
            ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
            ->type_name(join(choices, "|"));
    }

    template <class Enum>
    static void add_named(CLI::App& command, const std::string& flag, Enum& value, const std::string& help) {
        const auto all = names(Enum{});
        add_choice(command, flag, {all.begin(), all.end()}, help,
                   [&value](const std::string& name) { value = from_name<Enum>(name).value(); });
    }

    static void add_measuring_options(CLI::App& command, CalibrateOptions& options,
                                      const std::string& default_codelets) {
        command.add_option("CODELET", options.codelets,
                           fmt::format("Names, manifests or `transfers` [{}]", default_codelets));
        add_devices_option(command, options.devices);
        add_duration(command, "--budget", options.budget_s, "How long the whole command may take");
        add_duration(command, "--timeout", options.timeout_s, "How long one execution may take");
        add_duration(command, "--compile-timeout", options.compile_timeout_s,
                     "How long one compilation may take");
        command.add_flag("--loaded", options.loaded, "Time `cpu` while every other core runs the same call");
        command.add_option("--label", options.label, "A name for this run");
        command.add_option_function<uint32_t>(
            "--seed", [&options](uint32_t seed) { options.seed = seed; },
            "Seeds the inputs and the order [random]");
    }

    static void add_shard_option(CLI::App& command, CalibrateOptions& options) {
        command
            .add_option("--shard-dir", options.shard_folder, "Publish this node's results there, for `merge`")
            ->type_name("DIR");
    }

    void choose_caches(const std::string& name) {
        const auto cache = from_name<Cache>(name);
        calibrate_.caches = cache ? std::vector{*cache} : std::vector{Cache::warm, Cache::cold};
    }

    static void add_pins_option(CLI::App& command, CalibrateOptions& options, const std::string& help) {
        command.add_option("--at", options.pins, help + ", such as n=960,1440 or m=64 n=64 k=512")
            ->type_name("SIZES");
    }

    /// --at takes every word up to the next flag, and so any codelets that follow it.
    static const CalibrateOptions& with_pins_sorted_out(CalibrateOptions& options) {
        const auto is_pin = [](const std::string& word) {
            return word.find('=') != std::string::npos || word.find_first_of("0123456789") == 0;
        };
        std::ranges::remove_copy_if(options.pins, std::back_inserter(options.codelets), is_pin);
        std::erase_if(options.pins, std::not_fn(is_pin));
        return options;
    }

    void add_calibrate() {
        CLI::App& command =
            add_command("calibrate", "Measure, verify and model codelets and transfers",
                        "  perfcal calibrate\n"
                        "  perfcal calibrate dgemm dpotrf --device cuda --budget 2m --at n=960,1440\n"
                        "  perfcal calibrate blur/blur.toml --cache both\n"
                        "  perfcal calibrate transfers",
                        [this] { return run_calibrate(common_, with_pins_sorted_out(calibrate_)); });
        add_measuring_options(command, calibrate_, "all built-ins and transfers");
        add_pins_option(command, calibrate_, "Sizes to measure first");
        add_shard_option(command, calibrate_);
        add_number(command, "--target-error", calibrate_.target_error, parse_share,
                   "Stop adding sizes to a model at this expected error [2%]")
            ->type_name("SHARE");
        add_choice(command, "--cache", {"warm", "cold", "both"}, "Cache states to time",
                   [this](const std::string& name) { choose_caches(name); });
        command.add_flag("--force", calibrate_.force, "Measure everything, even what has a current model");
        command.add_flag("--energy", calibrate_.measures_energy,
                         "Model each task's energy too, in half of the budget");
        command.add_flag("--timings", calibrate_.prints_timings, "Show where the command's own time went");
        command.add_flag("--tune", calibrate_.tunes, "Spend 60% of the budget on tuning first");
        command.add_flag("--defaults", calibrate_.uses_defaults,
                         "Go back from tuned parameters to the manifest's");
    }

    void add_tune() {
        CLI::App& command =
            add_command("tune", "Find a codelet's fastest parameters for each size, and model them",
                        "  perfcal tune sgemm --device cuda0 --budget 2m\n"
                        "  perfcal tune blur/blur.toml --device cpu --at n=4096\n"
                        "  perfcal tune --replay space.csv --evaluations 100 --seed 1",
                        [this] {
                            tune_.has_budget = app_.get_subcommand("tune")->count("--budget") != 0;
                            return run_tune(common_, with_pins_sorted_out(tuning_), tune_);
                        });
        add_measuring_options(command, tuning_, "none");
        add_pins_option(command, tuning_, "Search at these sizes, not across the range");
        command.add_option("--variant", tune_.variant, "Only this variant");
        command
            .add_option("--evaluations", tune_.evaluations,
                        "The most new ones at each size [as the budget allows]")
            ->check(CLI::Range(size_t{1}, size_t{10'000'000}).description(""));
        add_named(command, "--strategy", tune_.strategy, "How to choose what to try");
        add_named(command, "--cache", tuning_.caches.front(), "The cache state");
        command.add_flag("--force", tune_.starts_afresh, "Pay no heed to earlier searches");
        command
            .add_option("--replay", tune_.replay,
                        "Search a CSV file or a Kernel Tuner cache, and run nothing")
            ->type_name("FILE")
            ->excludes("CODELET", "--at", "--device");
        add_csv_options(command);
    }

    void add_validate() {
        CLI::App& command =
            add_command("validate", "Test models on fresh random sizes, and report any drift",
                        "  perfcal validate\n  perfcal validate dgemm --device cuda0 --points 50",
                        [this] { return run_validate(common_, calibrate_, points_); });
        add_measuring_options(command, calibrate_, "all that have a model");
        add_choice(command, "--cache", {"warm", "cold"}, "The cache state",
                   [this](const std::string& name) { choose_caches(name); });
        command.add_option("--points", points_, "How many sizes to test each model at [16]")
            ->check(CLI::Range(3, 2000).description(""));
    }

    static void add_report_options(CLI::App& command, ReportOptions& options) {
        const auto formats = names(ReportFormat{});
        add_choice(command, "--format", {formats.begin(), formats.end()}, "The form of the comparison",
                   [&options](const std::string& name) { options.format = from_name<ReportFormat>(name); });
        command
            .add_option("-o,--output", options.files,
                        "Also write it to a .txt, .json, .md or .xml file; may repeat")
            ->type_name("FILE")
            ->allow_extra_args(false);
    }

    void add_qualify() {
        CLI::App& command = add_command(
            "qualify", "Check and time a fixed plan in many processes, before and after an upgrade",
            "  perfcal qualify --label old\n"
            "  perfcal qualify --label new --against old -o report.xml\n"
            "  perfcal qualify blur/blur.toml transfers probes --device cuda --soak 10m",
            [this] {
                const CLI::App& given = *app_.get_subcommand("qualify");
                qualify_.has_budget = given.count("--budget") != 0;
                qualify_.has_timeout = given.count("--timeout") != 0;
                if (qualify_.report.format == ReportFormat::json && qualify_.report.files.empty())
                    common_.json = true;
                return run_qualify(common_, with_pins_sorted_out(qualifying_), qualify_);
            });
        add_measuring_options(command, qualifying_, "all built-ins, `transfers` and `probes`");
        command
            .add_option("--against", qualify_.against,
                        "Repeat this run's plan and compare: a label, an id or a database")
            ->type_name("OLD");
        add_number(command, "--soak", qualify_.soak_s, parse_duration,
                   "After the budget, check executions for this long")
            ->type_name("TIME");
        command
            .add_option("--processes", qualify_.processes,
                        fmt::format("The most for each device [{}]", qualify_.processes))
            ->check(CLI::Range(2, 1000).description(""));
        add_pins_option(command, qualifying_, "Only these sizes");
        add_shard_option(command, qualifying_);
        add_report_options(command, qualify_.report);

        CLI::App& repro =
            add_command("repro", "Write a folder that shows a failure again, for the vendor",
                        "  perfcal repro\n  perfcal repro new stencil --device cuda0 --dir stencil-bug",
                        [this] { return run_repro(common_, calibrate_, repro_); });
        repro
            .add_option("FAILURE", repro_.words,
                        "A label or a run's id, a codelet, or both [the newest failure]")
            ->expected(0, 2);
        add_devices_option(repro, calibrate_.devices);
        repro.add_option("--variant", repro_.variant, "Only this variant");
        repro.add_option("-o,--dir", repro_.folder, "The folder to write [./repro-CODELET-VARIANT-DEVICE]")
            ->type_name("DIR");
        add_duration(repro, "--budget", calibrate_.budget_s, "How long to look for a smaller size");
    }

    void add_comparing() {
        CLI::App& compare = add_command("compare", "Say what broke or slowed between two runs",
                                        "  perfcal compare old new\n  perfcal compare 3 7 --format markdown\n"
                                        "  perfcal compare node1.db node2.db:new -o report.xml",
                                        [this] { return run_compare(common_, compare_); });
        compare.add_option("OLD", compare_.before, "A label, a run's id, a database, or DATABASE:LABEL")
            ->required();
        compare.add_option("NEW", compare_.after, "The same")->required();
        compare.add_option("--codelet", compare_.codelets, "Only this one; may repeat")
            ->type_name("NAME")
            ->allow_extra_args(false)
            ->delimiter(',');
        add_devices_option(compare, compare_.devices);
        add_report_options(compare, compare_.report);

        add_command("runs", "List the stored runs", "  perfcal runs", [this] { return run_runs(common_); });

        CLI::App& history = add_command(
            "history", "Show a codelet across every stack measured, and where it changed",
            "  perfcal history dgemm --device cuda0", [this] { return run_history(common_, query_); });
        history.add_option("CODELET", query_.codelet, codelet_help)->required();
        add_devices_option(history, query_.devices);
        history.add_option("--variant", query_.variant, "Only this variant");
    }

    void add_cluster() {
        add_command("merge", "Add shards and other databases to this one",
                    "  srun perfcal calibrate --shard-dir shards\n  perfcal merge shards old.db",
                    [this] { return run_merge(common_, merged_); })
            .add_option("FILE_OR_DIR", merged_, "Shards, databases, or folders of them")
            ->required();
        CLI::App& fleet =
            add_command("fleet", "Group nodes, and name those that fail, are missing or are slow",
                        "  perfcal fleet\n  perfcal fleet new --expect 'gpu[001-128]'",
                        [this] { return run_fleet(common_, fleet_); });
        fleet.add_option("LABEL", fleet_.runs, "Only the runs with this label [each node's latest results]");
        fleet
            .add_option("--expect", fleet_.expected,
                        "The nodes that should be there, or a file that lists them")
            ->type_name("NODES");
    }

    void add_db() {
        CLI::App& db = add_command(
            "db", "Check, back up or prune the database",
            "  perfcal db check\n  perfcal db backup copy.db\n  perfcal db prune", []() -> ExitStatus {
                throw Error("name a task, check, backup or prune; see `perfcal db --help`");
            });
        db.require_subcommand(0, 1);
        add_command(
            "check", "Read all of it, and report any damage", "  perfcal db check",
            [this] { return run_db_check(common_); }, &db);
        add_command(
            "backup", "Copy it, even while it is in use", "  perfcal db backup perfcal-$(date +%F).db",
            [this] { return run_db_backup(common_, backup_); }, &db)
            .add_option("FILE,-o,--output", backup_, "A new file")
            ->required();
        CLI::App& prune = add_command(
            "prune", "List the runs that no model needs, and with --yes delete them",
            "  perfcal db prune\n  perfcal db prune --older-than 90d --yes",
            [this] { return run_db_prune(common_, prune_); }, &db);
        add_duration(prune, "--older-than", prune_.least_age_s, "Keep newer runs");
        prune.add_flag("--labelled", prune_.takes_labelled,
                       "Take labelled runs too, which `compare` may want");
        prune.add_flag("--yes", prune_.is_confirmed, "Delete them");
    }

    void add_csv_options(CLI::App& command) {
        command
            .add_option("--ignore", common_.csv.ignored, "A column of the file that is no size; may repeat")
            ->type_name("COLUMN")
            ->allow_extra_args(false)
            ->delimiter(',');
        add_choice(command, "--decimal", {"auto", "point", "comma"}, "The file's decimal mark",
                   [this](const std::string& name) {
                       if (name != "auto") common_.csv.decimal_mark = name == "point" ? '.' : ',';
                   });
    }

    void add_files() {
        CLI::App& in = add_command("import", "Store and model the times that another tool measured",
                                   "  perfcal import times.csv --codelet blur --device cuda0\n"
                                   "  perfcal import benchmark.json --label old\n"
                                   "  perfcal import ~/.starpu/sampling",
                                   [this] { return run_import(common_, import_); });
        in.add_option("FILE", import_.file, "CSV, or from Google Benchmark, nvbench, Kernel Tuner or StarPU")
            ->required();
        in.add_option("--time", import_.time, "Another of a JSON file's times, such as cpu_time")
            ->type_name("NAME");
        in.add_option("--host", import_.host, "Only this host's StarPU files");
        in.add_option("--codelet", import_.codelet, "Names the file's codelet, or picks one of its several");
        in.add_option("--device", import_.device, "The same for the device")->transform(lower_case);
        in.add_option("--label", import_.label,
                      "A name for this run; only imports with one label are pooled");
        add_named(in, "--clock", import_.clock, "The clock that the times are from");
        add_named(in, "--cache", import_.cache, "The cache state that they are from");
        add_csv_options(in);

        CLI::App& fit = add_command("fit", "Rebuild models from the stored samples",
                                    "  perfcal fit\n  perfcal fit dgemm --device cuda0",
                                    [this] { return run_fit(common_, codelets_, query_.devices); });
        fit.add_option("CODELET", codelets_, "Names or manifests [all that are stored]");
        add_devices_option(fit, query_.devices);
    }

    void add_exports() {
        CLI::App& formats = add_command(
            "export", "Write times as CSV, models for StarPU, or tuned parameters for C",
            "  perfcal export csv -o times.csv\n  perfcal export starpu --app cholesky --dir models",
            []() -> ExitStatus {
                throw Error("name a format, csv, starpu or header; see `perfcal export --help`");
            });
        formats.require_subcommand(0, 1);
        CLI::App& out = add_command(
            "csv", "Write the times behind the served models",
            "  perfcal export csv -o times.csv\n  perfcal export csv dgemm --device cuda0 --clock device",
            [this] { return run_export_csv(common_, query_, export_); }, &formats);
        out.add_option("CODELET", query_.codelet, "Only this one");
        out.add_option("-o,--output", export_.file, "The file to write [standard output]")->type_name("FILE");
        out.add_option_function<std::string>(
            "--label", [this](const std::string& label) { export_.label = label; },
            "Only runs with this label");
        add_conditions(out);
        add_served_options(out);

        CLI::App& starpu = add_command(
            "starpu", "Write an application's models and the bus's, for StarPU 1.3 and 1.4",
            "  perfcal export starpu --app cholesky --dir models\n  perfcal export starpu --app solver.toml",
            [this] { return run_export_starpu(common_, query_, starpu_); }, &formats);
        starpu.add_option("--app", starpu_.application, application_help)->type_name("MAPPING")->required();
        starpu.add_option("--dir", starpu_.folder, "What STARPU_PERF_MODEL_DIR names [where StarPU looks]")
            ->type_name("DIR");
        starpu.add_option("--host", starpu_.host, "The host that the files are named for [this one]");
        add_conditions(starpu);
        CLI::App& header = add_command(
            "header", "Write the tuned parameters as a C header that needs no library",
            "  perfcal export header sgemm --device cuda0 -o sgemm_tuned.h",
            [this] { return run_export_header(common_, query_, export_); }, &formats);
        header.add_option("CODELET", query_.codelet, "Only this one");
        header.add_option("-o,--output", export_.file, "The file to write [standard output]")
            ->type_name("FILE");
        add_conditions(header);
        for (CLI::App* format : {&out, &starpu, &header}) format->ignore_case();
    }

    void add_scheduling() {
        CLI::App& place =
            add_command("place", "Choose the device that finishes a task first, copies included",
                        "  perfcal place dgemm m=960 n=960 k=960\n  perfcal place triad n=1e7 --data-on "
                        "cuda0 --queue cuda0=5ms",
                        [this] { return run_place(common_, query_, place_); });
        add_call(place);
        place.add_option("--queue", place_.queues, "Work that a device has yet to do; may repeat")
            ->type_name("DEVICE=TIME")
            ->allow_extra_args(false)
            ->delimiter(',');
        place
            .add_option("--data-on", place_.data_on, "The device whose memory holds the inputs [the host's]")
            ->type_name("DEVICE")
            ->transform(lower_case);
        place.add_flag("--results-stay", place_.results_stay, "The results need not go to the host");
        add_named(place, "--objective", place_.objective, "What should be least");

        CLI::App& plan =
            add_command("plan", "Schedule a task graph, predict its makespan, and recommend a tile",
                        "  perfcal plan --app cholesky n=23040\n  perfcal plan graph.json --trace trace.json",
                        [this] { return run_plan(common_, query_, plan_); });
        plan.add_option("GRAPH", plan_.words, "A JSON file; with --app, n=SIDE and perhaps tile=960,1440");
        plan.add_option("--app", plan_.application, application_help)->type_name("MAPPING");
        plan.add_option("-o,--trace", plan_.trace, "Write the schedule as a Chrome trace")->type_name("FILE");
        plan.add_option("--cores", plan_.cores, "How many tasks `cpu` runs at once [its cores]")
            ->check(CLI::Range(1, 4096).description(""));
        plan.add_option("--overhead-us", plan_.overhead_us,
                        "The runtime's own time for each task [0; 10 with --app]")
            ->check(CLI::Range(0.0, 1e9).description(""));
        for (CLI::App* command : {&place, &plan}) {
            add_conditions(*command);
            command->add_flag("--pageable", query_.pageable, "The data is not in pinned memory");
        }

        CLI::App& feedback =
            add_command("feedback", "Show how the times that runtimes reported correct the models",
                        "  perfcal feedback\n  perfcal feedback dgemm --device cuda0",
                        [this] { return run_feedback(common_, query_, clears_feedback_); });
        feedback.add_option("CODELET", query_.codelet, codelet_help);
        add_devices_option(feedback, query_.devices);
        feedback.add_flag("--clear", clears_feedback_,
                          "Forget those times, and serve the models as calibrated");
    }

    void add_call(CLI::App& command) {
        command.add_option("CODELET", query_.codelet, codelet_help)->required();
        command.add_option("SIZES", query_.sizes, "NAME=VALUE for each of its sizes");
    }

    void add_conditions(CLI::App& command) {
        add_devices_option(command, query_.devices);
        add_named(command, "--cache", query_.cache, "The cache state");
    }

    void add_served_options(CLI::App& command) {
        add_named(command, "--clock", query_.clock, "With the launch, or the device's work alone");
        command.add_flag("--loaded", query_.loaded, "`cpu` as measured with every other core busy");
    }

    void add_queries() {
        CLI::App& show = add_command("show", "Show models, their times, failures and what is missing",
                                     "  perfcal show\n  perfcal show triad --device cuda0 --clock device",
                                     [this] { return run_show(common_, query_); });
        CLI::App& predict =
            add_command("predict", "Predict a codelet's time at any size",
                        "  perfcal predict dpotrf n=960\n"
                        "  perfcal predict dpotrf --sizes tiles.csv\n"
                        "  perfcal predict sgemm m=512 n=512 k=2048 --device cuda --variant cublas\n"
                        "  perfcal predict h2d_pinned bytes=64MiB",
                        [this] { return run_predict(common_, query_); });
        show.add_option("CODELET", query_.codelet, codelet_help);
        add_call(predict);
        for (CLI::App* command : {&show, &predict}) {
            add_conditions(*command);
            add_served_options(*command);
        }
        predict.add_option("--sizes", query_.sizes_file, "A CSV file with a column for each size")
            ->type_name("FILE")
            ->excludes("SIZES");
        add_csv_options(predict);
        predict.add_option("--variant", query_.variant, "This variant, not the fastest");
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
    CalibrateOptions qualifying_{.budget_s = 120};
    QualifyOptions qualify_;
    CalibrateOptions tuning_{.budget_s = 30};
    TuneOptions tune_;
    CompareOptions compare_;
    FleetOptions fleet_;
    PruneOptions prune_;
    std::vector<std::filesystem::path> merged_;
    std::filesystem::path backup_;
    ReproOptions repro_;
    QueryOptions query_;
    ImportOptions import_;
    ExportOptions export_;
    PlaceOptions place_;
    PlanOptions plan_;
    StarpuOptions starpu_;
    int points_ = 16;
    bool clears_feedback_ = false;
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
    std::signal(SIGXFSZ, SIG_IGN);  // so that a write past `ulimit -f` fails, and is explained
    return static_cast<int>(perfcal::CommandLine().run(argc, argv));
}
