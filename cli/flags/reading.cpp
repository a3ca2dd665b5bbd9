// The flags of the commands that answer from the database.

#include "cli/flags/kinds.h"

namespace perfcal {
namespace {

void add_call(Command& command, QueryOptions& query) {
    command.add_option("CODELET", query.codelet, codelet_help)->required();
    command.add_option("SIZES", query.sizes, "NAME=VALUE for each dimension, such as m=64 n=64 k=512");
}

void add_placing_conditions(Command& command, QueryOptions& query) {
    add_conditions(command, query);
    command.add_flag("--pageable", query.pageable, "The data is in pageable host memory, not pinned");
}

void add_show(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    Command& command = line.add("show", "Show models, their times, failures and what is missing",
                                {"perfcal show", "perfcal show triad --device cuda0 --clock device"},
                                [&] { return run_show(line.common, query); });
    command.add_option("CODELET", query.codelet, "Only this codelet, in full and with a plot");
    add_served_conditions(command, query);
}

void add_report(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    auto& options = line.keep<ReportOptions>();
    Command& command = line.add("report", "Draw the results, a comparison or a fleet in one HTML file",
                                {"perfcal report -o machine.html", "perfcal report old new -o upgrade.html"},
                                [&] { return run_report(line.common, query, options); });
    command
        .add_option("LABEL,--label", options.sides,
                    "Only the runs with this label; two labels, OLD and NEW, are compared [all runs]")
        ->type_name("LABEL")
        ->expected(1, 2);
    command
        .add_option("-o,--output", options.file, fmt::format("The file to write [{}]", options.file.string()))
        ->type_name("FILE");
    add_served_conditions(command, query);
}

void add_predict(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    Command& command = line.add("predict", "Predict a codelet's time at any size",
                                {"perfcal predict dpotrf n=960", "perfcal predict dpotrf --sizes tiles.csv",
                                 "perfcal predict sgemm m=512 n=512 k=2048 --device cuda --variant cublas",
                                 "perfcal predict h2d_pinned bytes=64MiB"},
                                [&] { return run_predict(line.common, query); });
    add_call(command, query);
    add_served_conditions(command, query);
    command
        .add_option("--sizes", query.sizes_file,
                    "Predict at each row of a CSV file, which has a column for each dimension")
        ->type_name("FILE")
        ->excludes("SIZES");
    add_csv_options(command, line.common.csv);
    command.add_option("--variant", query.variant, "This variant, not the fastest")->type_name("NAME");
}

void add_place(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    auto& options = line.keep<PlaceOptions>();
    Command& command = line.add("place", "Choose the device that finishes a task first, copies included",
                                {"perfcal place dgemm m=960 n=960 k=960",
                                 "perfcal place triad n=1e7 --data-on cuda0 --queue cuda0=5ms"},
                                [&] { return run_place(line.common, query, options); });
    add_call(command, query);
    add_list(command, "--queue", options.queues, "DEVICE=TIME",
             "Work already queued on a device, such as cuda0=5ms");
    command.add_option("--data-on", options.data_on, "The device whose memory holds the inputs [host]")
        ->type_name("ID")
        ->transform(
            [](const std::string& word) { return same_but_for_case(word, "host") ? "" : lower_case(word); });
    command.add_flag("--results-stay", options.results_stay,
                     "Leave the outputs on the device, with no copy to the host");
    add_named<Objective>(command, "--objective", options.objective, "What to minimise");
    add_placing_conditions(command, query);
}

void add_plan(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    auto& options = line.keep<PlanOptions>();
    Command& command =
        line.add("plan", "Schedule a task graph, predict its makespan, and recommend a tile",
                 {"perfcal plan --app cholesky n=23040", "perfcal plan graph.json --trace trace.json"},
                 [&] { return run_plan(line.common, query, options); });
    command.add_option("GRAPH", options.words,
                       "A task graph in JSON; with --app, n=SIDE and optionally tile=960,1440");
    command.add_option("--app", options.application, application_help)->type_name("MAPPING");
    command.add_option("-o,--output,--trace", options.trace, "Write the schedule as a Chrome trace")
        ->type_name("FILE");
    add_count(command, "--cores", options.cores, 1, 4096, "How many tasks `cpu` runs at once [its cores]");
    add_number(
        command, "--overhead", options.overhead_us,
        [](std::string_view text) { return 1e6 * parse_delay(text); },
        "The runtime's own time for each task [0; 10us with --app]")
        ->type_name("TIME");
    add_placing_conditions(command, query);
}

void add_feedback(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    bool& clears = line.keep(false);
    Command& command = line.add("feedback", "Show how the times that runtimes reported correct the models",
                                {"perfcal feedback", "perfcal feedback dgemm --device cuda0"},
                                [&] { return run_feedback(line.common, query, clears); });
    command.add_option("CODELET", query.codelet, "Only this codelet");
    add_devices(command, query.devices);
    command.add_flag("--clear", clears, "Forget the reported times, and serve the models as calibrated");
}

void add_compare(CommandLine& line) {
    auto& options = line.keep<CompareOptions>();
    auto& delivery = line.keep<Delivery>();
    Command& command = line.add("compare", "Say what broke or slowed between two runs",
                                {"perfcal compare old new", "perfcal compare 3 7 --format markdown",
                                 "perfcal compare node1.db node2.db:new -o report.xml"},
                                [&] { return run_compare(line.common, options, delivery); });
    command
        .add_option("OLD", options.before,
                    "The earlier runs: a label, a run's id, a database, or DATABASE:LABEL")
        ->required();
    command.add_option("NEW", options.after, "The later runs, named in the same way")->required();
    add_list(command, "--codelet", options.codelets, "CODELET", "Only this codelet");
    add_devices(command, options.devices);
    add_delivery(command, delivery);
}

void add_history(CommandLine& line) {
    auto& query = line.keep<QueryOptions>();
    Command& command =
        line.add("history", "Show how health checks, or a codelet's times, changed from run to run",
                 {"perfcal history", "perfcal history dgemm --device cuda0"},
                 [&] { return run_history(line.common, query); });
    command.add_option("CODELET", query.codelet, fmt::format("{} [the health checks]", codelet_help));
    add_devices(command, query.devices);
    command.add_option("--variant", query.variant, "Only this variant")->type_name("NAME")->needs("CODELET");
}

void add_fleet(CommandLine& line) {
    auto& options = line.keep<FleetOptions>();
    Command& command = line.add("fleet", "Group nodes, and name those that fail, are missing or are slow",
                                {"perfcal fleet", "perfcal fleet new --expect 'gpu[001-128]'"},
                                [&] { return run_fleet(line.common, options); });
    command
        .add_option("LABEL,--label", options.runs,
                    "Only the runs with this label [each node's latest results]")
        ->type_name("LABEL");
    command
        .add_option_function<std::string>(
            "--expect", [&](const std::string& nodes) { options.expected = nodes; },
            "The nodes that should have results: a list, or a file of names")
        ->type_name("NODES");
}

}  // namespace

void add_reading_commands(CommandLine& line) {
    add_show(line);
    add_report(line);
    add_predict(line);
    add_place(line);
    add_plan(line);
    add_feedback(line);
    add_compare(line);
    line.add("runs", "List the stored runs", {"perfcal runs"}, [&] { return run_runs(line.common); });
    add_history(line);
    add_fleet(line);
}

}  // namespace perfcal
