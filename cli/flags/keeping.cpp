// The flags of the commands that move results into and out of the database, and look after it.

#include "cli/flags/kinds.h"

namespace perfcal {
namespace {

void add_import(CommandLine& line) {
    auto& options = line.keep<ImportOptions>();
    Command& command =
        line.add("import", "Store and model the times that another tool measured",
                 {"perfcal import times.csv --codelet blur --device cuda0",
                  "perfcal import benchmark.json --label old", "perfcal import ~/.starpu/sampling"},
                 [&] { return run_import(line.common, options); });
    command
        .add_option("FILE", options.file,
                    "A CSV file, or results of Google Benchmark, nvbench, Kernel Tuner or StarPU")
        ->required();
    command.add_option("--time", options.time, "Which of a JSON file's times to take, such as cpu_time")
        ->type_name("NAME");
    command.add_option("--host", options.host, "Only this host's StarPU files")->type_name("NAME");
    command
        .add_option("--codelet", options.codelet,
                    "The name for the file's codelet or, if it has several, the one to import")
        ->type_name("CODELET");
    command
        .add_option("--device", options.device,
                    "The id for the file's device or, if it has several, the one to import")
        ->type_name("DEVICE")
        ->transform(lower_case);
    command
        .add_option("--label", options.label,
                    "A name for this run; only imports with the same label share a model")
        ->type_name("LABEL");
    add_named<Clock>(command, "--clock", options.clock, "The clock that the times were measured on");
    add_named<Cache>(command, "--cache", options.cache, "The cache state that the times were measured in");
    add_csv_options(command, line.common.csv);
}

void add_exports(CommandLine& line) {
    Command& formats = line.add_parent(
        "export", "Write times, models or tuned configurations for other programs",
        {"perfcal export csv -o times.csv", "perfcal export starpu --app cholesky --dir models"}, "formats");
    auto& query = line.keep<QueryOptions>();
    auto& options = line.keep<ExportOptions>();
    const auto add_scope = [&](Command& command) {
        command.add_option("CODELET", query.codelet, "Only this codelet");
        command.add_option("-o,--output", options.file, "The file to write [standard output]")
            ->type_name("FILE");
    };

    Command& csv = line.add(
        "csv", "Write the times behind each model or, with no model, those of `qualify`",
        {"perfcal export csv -o times.csv", "perfcal export csv dgemm --device cuda0 --clock device"},
        [&] { return run_export_csv(line.common, query, options); }, &formats);
    add_scope(csv);
    csv.add_option_function<std::string>(
           "--label", [&](const std::string& label) { options.label = label; }, "Only runs with this label")
        ->type_name("LABEL");
    csv.add_flag("--samples", options.has_samples, "Write a row for each raw sample");
    add_served_conditions(csv, query);

    Command& svg = line.add(
        "svg", "Plot a codelet's times and models", {"perfcal export svg triad -o triad.svg"},
        [&] { return run_export_svg(line.common, query, options); }, &formats);
    add_scope(svg);
    svg.get_option("CODELET")->description(codelet_help)->required();
    add_served_conditions(svg, query);

    auto& target = line.keep<starpu::Options>();
    Command& starpu = line.add(
        "starpu", "Write an application's model files and the bus files, for StarPU 1.3 and 1.4",
        {"perfcal export starpu --app cholesky --dir models", "perfcal export starpu --app solver.toml"},
        [&] { return run_export_starpu(line.common, query, target); }, &formats);
    starpu.add_option("--app", target.application, application_help)->type_name("MAPPING")->required();
    add_starpu_folder(starpu, target.folder, target.host);
    add_conditions(starpu, query);

    Command& header = line.add(
        "header", "Write the tuned configurations as a C header that needs no library",
        {"perfcal export header sgemm --device cuda0 -o sgemm_tuned.h"},
        [&] { return run_export_header(line.common, query, options); }, &formats);
    add_scope(header);
    add_conditions(header, query);
    add_loaded(header, query);

    Command& t4 = line.add(
        "t4", "Write the evaluations of `tune` at one size, for other autotuners",
        {"perfcal export t4 sgemm --device cuda0 -o results.json"},
        [&] { return run_export_t4(line.common, query, options); }, &formats);
    add_scope(t4);
    t4.get_option("CODELET")->description(codelet_help)->required();
    t4.add_option("SIZES", query.sizes, "Such as n=1024 [the size with the most evaluations]");
    add_devices(t4, query.devices);
    t4.add_option("--variant", query.variant, "Only this variant")->type_name("NAME");
}

void add_merge(CommandLine& line) {
    auto& files = line.keep<std::vector<std::filesystem::path>>();
    line.add("merge", "Add shards and other databases to this one",
             {"srun perfcal calibrate --shard-dir shards", "perfcal merge shards old.db"},
             [&] { return run_merge(line.common, files); })
        .add_option("FILE_OR_DIR", files, "Shards, databases, or folders of them")
        ->required();
}

void add_fit(CommandLine& line) {
    auto& codelets = line.keep<Words>();
    auto& devices = line.keep<Words>();
    Command& command = line.add("fit", "Rebuild models from the stored samples",
                                {"perfcal fit", "perfcal fit dgemm --device cuda0"},
                                [&] { return run_fit(line.common, codelets, devices); });
    command.add_option("CODELET", codelets, "Names or manifests [all that are stored]");
    add_devices(command, devices);
}

void add_db(CommandLine& line) {
    Command& db =
        line.add_parent("db", "Check, back up or prune the database",
                        {"perfcal db check", "perfcal db backup copy.db", "perfcal db prune"}, "tasks");
    line.add(
        "check", "Read the whole database, and report any damage", {"perfcal db check"},
        [&] { return run_db_check(line.common); }, &db);

    auto& file = line.keep<std::filesystem::path>();
    line.add(
            "backup", "Copy the database, even while it is in use",
            {"perfcal db backup perfcal-$(date +%F).db"},
            [&] {
                if (file.empty()) throw Error("name a new file, as in `perfcal db backup copy.db`");
                return run_db_backup(line.common, file);
            },
            &db)
        .add_option("FILE,-o,--output", file, "The file to write, which must not exist")
        ->type_name("FILE");

    auto& options = line.keep<PruneOptions>();
    Command& prune = line.add(
        "prune", "List the runs that no model needs, and with --yes delete them",
        {"perfcal db prune", "perfcal db prune --older-than 90d --yes"},
        [&] { return run_db_prune(line.common, options); }, &db);
    add_number(prune, "--older-than", options.least_age_s, parse_delay,
               "Only runs older than this, such as 90d [any age]")
        ->type_name("TIME");
    prune.add_flag("--labelled", options.takes_labelled,
                   "Include labelled runs, which are otherwise kept for `compare`");
    prune.add_flag("--yes", options.is_confirmed, "Delete the runs that are listed");
}

}  // namespace

void add_keeping_commands(CommandLine& line) {
    add_import(line);
    add_exports(line);
    add_merge(line);
    add_fit(line);
    add_db(line);
}

}  // namespace perfcal
