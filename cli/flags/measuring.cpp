// The flags of the commands that run something on a device, or prepare for that.

#include "cli/flags/kinds.h"
#include "engine/budget.h"

namespace perfcal {
namespace {

void add_run_options(Command& command, CalibrateOptions& options) {
    add_duration(command, "--timeout", options.timeout_s, "How long one execution may take");
    add_duration(command, "--compile-timeout", options.compile_timeout_s,
                 "How long one compilation may take");
    command.add_option("--label", options.label, "A name for this run")->type_name("LABEL");
    command
        .add_option("--seed", options.seed,
                    "The seed of the inputs and of the order of measurements [random]")
        ->type_name("N");
}

void add_measuring_options(Command& command, CalibrateOptions& options, const std::string& codelets_help) {
    command.add_option("CODELET", options.codelets, "Codelets' names or manifests" + codelets_help);
    add_devices(command, options.devices);
    add_duration(command, "--budget", options.budget_s, "How long the whole command may take");
    command.add_flag("--loaded", options.loaded, "Time `cpu` while every other core runs the same call");
    add_run_options(command, options);
}

void add_shard_folder(Command& command, CalibrateOptions& options) {
    command
        .add_option("--shard-dir", options.shard_folder,
                    "Write the run there as a shard for `merge`, and not to the database")
        ->type_name("DIR");
}

void add_pins(Command& command, CalibrateOptions& options, const std::string& help) {
    command.add_option("--at", options.pins, help + ", such as n=960,1440 or m=64 n=64 k=512")
        ->type_name("SIZES");
}

/// --at takes every word up to the next flag, and so any codelets that follow it.
const CalibrateOptions& with_pins_sorted_out(CalibrateOptions& options) {
    const auto is_pin = [](const std::string& word) {
        return word.find('=') != std::string::npos || word.find_first_of("0123456789") == 0;
    };
    std::ranges::remove_copy_if(options.pins, std::back_inserter(options.codelets), is_pin);
    std::erase_if(options.pins, std::not_fn(is_pin));
    return options;
}

bool was_given(const CommandLine& line, const char* flag) {
    return line.root().get_subcommands().at(0)->count(flag) != 0;
}

void add_check(CommandLine& line) {
    auto& measuring = line.keep(CalibrateOptions{{.budget_s = 120}});
    auto& options = line.keep<CheckOptions>();
    Command& command =
        line.add("check", "Tell whether this machine computes correctly, and as fast as it should",
                 {"perfcal check", "perfcal check --device cuda --burn 15m",
                  "perfcal check --budget 25s -o perfcal.prom"},
                 [&] { return run_check(line.common, measuring, options); });
    command.add_option("CODELET", measuring.codelets,
                       "Names or manifests of more codelets whose results to verify [none]");
    add_devices(command, measuring.devices);
    add_duration(command, "--budget", measuring.budget_s,
                 "How long the command may take, not counting --burn");
    add_number(command, "--burn", options.burn_s, parse_duration,
               "Keep the GPUs under load this long, or the CPU if no GPU is checked")
        ->type_name("TIME");
    add_list(command, "--ignore", options.ignored, "CHECK",
             "A health check to leave out of the verdict, such as power_cap")
        ->transform(lower_case);
    add_run_options(command, measuring);
    add_shard_folder(command, measuring);
    add_delivery(command, options.delivery);
}

void add_calibrate(CommandLine& line) {
    auto& options = line.keep<CalibrateOptions>();
    Command& command = line.add(
        "calibrate", "Measure, verify and model codelets and transfers",
        {"perfcal calibrate", "perfcal calibrate dgemm dpotrf --device cuda --budget 2m --at n=960,1440",
         "perfcal calibrate blur/blur.toml --cache both", "perfcal calibrate transfers"},
        [&] { return run_calibrate(line.common, with_pins_sorted_out(options)); });
    add_measuring_options(command, options, ", or `transfers` [all built-ins and transfers]");
    add_pins(command, options, "Sizes to measure first");
    add_shard_folder(command, options);
    add_number(command, "--target-error", options.target_error, parse_share,
               "Stop adding sizes to a model at this expected error [2%]")
        ->type_name("SHARE");
    add_choice(command, "--cache", {"warm", "cold", "both"}, "Time with warm caches, flushed ones or both",
               [&](const std::string& name) {
                   const auto cache = from_name<Cache>(name);
                   options.caches = cache ? std::vector{*cache} : std::vector{Cache::warm, Cache::cold};
               });
    command.add_flag("--force", options.force,
                     "Measure even what has a current model; with --tune, search afresh");
    command.add_flag("--energy", options.measures_energy,
                     "Model each task's energy too, in half of the budget");
    command.add_flag("--timings", options.prints_timings, "Show where the command's own time went");
    command.add_flag("--tune", options.tunes,
                     fmt::format("Spend {:g}% of the budget on tuning first",
                                 100 * engine::share::tuning_before_calibrating));
    command.add_flag("--defaults", options.uses_defaults,
                     "Measure the default configurations, not the tuned ones");
}

void add_tune(CommandLine& line) {
    auto& measuring = line.keep(CalibrateOptions{{.budget_s = 30}});
    auto& options = line.keep<TuneOptions>();
    Command& command =
        line.add("tune", "Find a codelet's fastest configuration at each size, and model its time",
                 {"perfcal tune sgemm --device cuda0 --budget 2m",
                  "perfcal tune blur/blur.toml --device cpu --at n=4096", "perfcal tune kernel.json",
                  "perfcal tune --replay space.csv --evaluations 100 --seed 1"},
                 [&] {
                     options.has_budget = was_given(line, "--budget");
                     return run_tune(line.common, with_pins_sorted_out(measuring), options);
                 });
    add_measuring_options(command, measuring, ", or T1 files");
    add_pins(command, measuring, "Search only at these sizes");
    command.add_option("--variant", options.variant, "Only this variant")->type_name("NAME");
    add_count(command, "--evaluations", options.evaluations, 1, 10'000'000,
              "The most new configurations to try at each size [as the budget allows]");
    add_named<tune::Strategy>(command, "--strategy", options.strategy,
                              "How to choose the configurations to try");
    add_cache(command, measuring.caches.front());
    command.add_flag("--force", options.starts_afresh, "Search afresh, ignoring stored evaluations");
    command.add_flag("--timings", measuring.prints_timings, "Show where the command's own time went");
    command
        .add_option("--replay", options.replay,
                    "Run nothing, and search the times in a CSV, Kernel Tuner or T4 file")
        ->type_name("FILE")
        ->excludes("CODELET", "--at", "--device");
    add_csv_options(command, line.common.csv);
}

void add_learn(CommandLine& line) {
    const std::string example =
        "perfcal learn starpu --size tile=64:2880:32 --dir models -- ./cholesky -size '{4*tile}' -nblocks 4";
    Command& runtimes = line.add_parent(
        "learn", "Time an application's own tasks, and write its runtime's models", {example}, "runtimes");
    auto& request = line.keep<engine::LearnRequest>();
    Command& command = line.add(
        "starpu", "Run a StarPU program on small problems, and write its models for every size",
        {example, "perfcal learn starpu --size tile=64:2880:32 --dir ~/.starpu/sampling"},
        [&] { return run_learn_starpu(line.common, request); }, &runtimes);
    command.add_option("COMMAND", request.command,
                       "The program, after --; {4*tile} becomes that value [none: use the times in DIR]");
    command
        .add_option("--size", request.sizes, "NAME=LEAST:GREATEST:STEP, such as tile=64:1024:32; may repeat")
        ->type_name("SIZE")
        ->allow_extra_args(false)
        ->required();
    add_starpu_folder(command, request.folder, request.host);
    add_duration(command, "--budget", request.budget_s, "How long the whole command may take");
}

void add_validate(CommandLine& line) {
    auto& options = line.keep<CalibrateOptions>();
    int& points = line.keep(16);
    Command& command = line.add("validate", "Test models on fresh random sizes, and report any drift",
                                {"perfcal validate", "perfcal validate dgemm --device cuda0 --points 50"},
                                [&] { return run_validate(line.common, options, points); });
    add_measuring_options(command, options, ", or `transfers` [all that have a model]");
    add_cache(command, options.caches.front());
    add_count(command, "--points", points, 3, 2000,
              fmt::format("How many sizes to test each model at [{}]", points));
}

void add_qualify(CommandLine& line) {
    auto& measuring = line.keep(CalibrateOptions{{.budget_s = 120}});
    auto& options = line.keep<QualifyOptions>();
    Command& command =
        line.add("qualify", "Verify and time codelets in many processes, before and after an upgrade",
                 {"perfcal qualify --label old", "perfcal qualify --label new --against old -o report.xml",
                  "perfcal qualify blur/blur.toml transfers probes --device cuda --soak 10m"},
                 [&] {
                     options.has_budget = was_given(line, "--budget");
                     options.has_timeout = was_given(line, "--timeout");
                     if (options.delivery.format == OutputFormat::json && options.delivery.files.empty())
                         line.common.json = true;
                     return run_qualify(line.common, with_pins_sorted_out(measuring), options);
                 });
    add_measuring_options(command, measuring,
                          ", `transfers` or `probes` [all built-ins, transfers and probes]");
    command
        .add_option("--against", options.against,
                    "Repeat an earlier run and compare with it: a label, a run's id or a database")
        ->type_name("OLD");
    add_number(command, "--soak", options.soak_s, parse_duration,
               "After the budget, go on verifying results for this long, without timing")
        ->type_name("TIME");
    add_count(command, "--processes", options.processes, 2, 1000,
              fmt::format("The most fresh processes to measure each device in [{}]", options.processes));
    add_pins(command, measuring, "Only these sizes");
    add_shard_folder(command, measuring);
    add_delivery(command, options.delivery);
}

void add_repro(CommandLine& line) {
    auto& measuring = line.keep<CalibrateOptions>();
    auto& options = line.keep<ReproOptions>();
    Command& command =
        line.add("repro", "Write a folder that reproduces a failure, to send to the vendor",
                 {"perfcal repro", "perfcal repro new stencil --device cuda0 --dir stencil-bug"},
                 [&] { return run_repro(line.common, measuring, options); });
    command
        .add_option("FAILURE", options.words,
                    "A label or a run's id, a codelet, or both [the newest failure]")
        ->expected(0, 2);
    add_devices(command, measuring.devices);
    command.add_option("--variant", options.variant, "Only this variant")->type_name("NAME");
    command.add_option("--dir", options.folder, "The folder to write [./repro-CODELET-VARIANT-DEVICE]")
        ->type_name("DIR");
    add_duration(command, "--budget", measuring.budget_s, "How long to look for a smaller size that fails");
}

void add_preparing_commands(CommandLine& line) {
    line.add("devices", "List devices, and why any back end is unavailable", {"perfcal devices"},
             [&] { return run_devices(line.common); });

    auto& codelets = line.keep<Words>();
    line.add("codelets", "List codelets, or check manifests without running them",
             {"perfcal codelets", "perfcal codelets blur/blur.toml"},
             [&] { return run_codelets(line.common, codelets); })
        .add_option("CODELET", codelets, "Names or manifests [all that perfcal knows]");

    auto& options = line.keep<NewOptions>();
    Command& create =
        line.add("new", "Write a manifest for your kernel, or a working codelet to edit",
                 {"perfcal new blur --from blur.cu", "perfcal new blur && perfcal calibrate blur"},
                 [&] { return run_new(line.common, options); });
    create.add_option("NAME", options.name, "The codelet's name, of letters, digits, _, - and .")->required();
    create.add_option("--dir", options.folder, "The folder to write [./NAME]")->type_name("DIR");
    auto* from =
        create.add_option("--from", options.source, "A kernel's source, or a T1 file")->type_name("FILE");
    create
        .add_option("--entry", options.entry,
                    "The kernel's function in --from [the only one, or the codelet's name]")
        ->type_name("NAME")
        ->needs(from);
    create
        .add_option("--option", options.options,
                    "A compiler option for --from, such as --option=-DSINGLE; may repeat")
        ->type_name("OPTION")
        ->allow_extra_args(false)
        ->needs(from);
}

}  // namespace

void add_measuring_commands(CommandLine& line) {
    add_check(line);
    add_calibrate(line);
    add_tune(line);
    add_learn(line);
    add_validate(line);
    add_qualify(line);
    add_repro(line);
    add_preparing_commands(line);
}

}  // namespace perfcal
