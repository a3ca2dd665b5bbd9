#pragma once

// The kinds of flag that several commands have.

#include "cli/delivery.h"
#include "cli/flags/command_line.h"
#include "cli/output.h"
#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {

inline constexpr const char* codelet_help = "A codelet's name, or its manifest's path";
inline constexpr const char* application_help = "The application: `cholesky`, or the path of a mapping file";

/// It may repeat, or have commas.
inline CLI::Option* add_list(Command& command, const std::string& flag, Words& values, const char* type,
                             const std::string& help) {
    return command.add_option(flag, values, help + "; may repeat")
        ->type_name(type)
        ->allow_extra_args(false)
        ->delimiter(',');
}

inline void add_devices(Command& command, Words& devices) {
    add_list(command, "--device", devices, "DEVICE",
             "Only this device (cpu, cpu-all, cuda0) or back end (cuda)")
        ->transform(lower_case);
}

template <class Number>
CLI::Option* add_number(Command& command, const std::string& flag, Number& value,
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

inline void add_duration(Command& command, const std::string& flag, double& seconds,
                         const std::string& help) {
    add_number(command, flag, seconds, parse_duration, fmt::format("{} [{:g}s]", help, seconds))
        ->type_name("TIME");
}

template <class Number>
void add_count(Command& command, const std::string& flag, Number& value, int least, int most,
               const std::string& help) {
    command.add_option(flag, value, help)->check(CLI::Range(least, most).description(""))->type_name("N");
}

/// The first choice is the default.
inline void add_choice(Command& command, const std::string& flag, const Words& choices,
                       const std::string& help, const std::function<void(const std::string&)>& choose) {
    command.add_option_function<std::string>(flag, choose, fmt::format("{} [{}]", help, choices[0]))
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
        ->type_name(join(choices, "|"));
}

template <class Enum, class Target>
void add_named(Command& command, const std::string& flag, Target& value, const std::string& help) {
    const auto all = names(Enum{});
    add_choice(command, flag, {all.begin(), all.end()}, help,
               [&value](const std::string& name) { value = from_name<Enum>(name).value(); });
}

inline void add_cache(Command& command, Cache& cache) {
    add_named<Cache>(command, "--cache", cache, "Use times with warm caches, or with flushed ones");
}

inline void add_conditions(Command& command, QueryOptions& query) {
    add_devices(command, query.devices);
    add_cache(command, query.cache);
}

inline void add_loaded(Command& command, QueryOptions& query) {
    command.add_flag("--loaded", query.loaded, "Use the times of `cpu` with every other core busy");
}

inline void add_served_conditions(Command& command, QueryOptions& query) {
    add_conditions(command, query);
    add_named<Clock>(command, "--clock", query.clock,
                     "`host` includes the launch; `device` is the device's work alone");
    add_loaded(command, query);
}

inline void add_starpu_folder(Command& command, std::filesystem::path& folder, std::string& host) {
    command
        .add_option("--dir", folder, "StarPU's model folder, as in STARPU_PERF_MODEL_DIR [StarPU's default]")
        ->type_name("DIR");
    command.add_option("--host", host, "The host that the files are named for [this one]")->type_name("NAME");
}

inline void add_csv_options(Command& command, CsvOptions& csv) {
    csv.on_skipped = warn_of_skipped;
    add_list(command, "--ignore", csv.ignored, "COLUMN", "A column of the CSV file to leave out");
    add_choice(command, "--decimal", {"auto", "point", "comma"}, "The CSV file's decimal mark",
               [&csv](const std::string& name) {
                   if (name != "auto") csv.decimal_mark = name == "point" ? '.' : ',';
               });
}

inline void add_delivery(Command& command, Delivery& delivery) {
    Words formats;
    for (const OutputFormat format : delivery.offered) formats.emplace_back(name_of(format));
    add_choice(command, "--format", formats, "The result's format",
               [&delivery](const std::string& name) { delivery.format = from_name<OutputFormat>(name); });
    command
        .add_option("-o,--output", delivery.files,
                    fmt::format("Also write the result to a {} file; may repeat", endings_of(delivery)))
        ->type_name("FILE")
        ->allow_extra_args(false);
}

}  // namespace perfcal
