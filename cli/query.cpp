#include "cli/query.h"

#include <algorithm>

#include "cli/results/results.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "formats/measurement_csv.h"
#include "serve/model_store.h"
#include "serve/query/coverage.h"

namespace perfcal {
namespace {

/// Rows of sizes, and the names of their columns.
struct Asked {
    std::vector<std::string> names;
    std::vector<Sizes> rows;
};

Asked parse_sizes(const std::vector<std::string>& words) {
    Asked asked{{}, {Sizes{}}};
    for (const auto& word : words) {
        const size_t equals = word.find('=');
        if (equals == std::string::npos) {
            throw Error("'{}' is not a size; write NAME=VALUE, such as n=960", word);
        }
        const std::string name = trim(word.substr(0, equals));
        if (std::ranges::count(asked.names, name) != 0) throw Error("the size '{}' is given twice", name);
        asked.names.push_back(name);
        asked.rows[0].push_back(parse_size(word.substr(equals + 1)));
    }
    return asked;
}

/// The file's rows for the first of the models whose sizes it has.
Asked read_asked(const std::filesystem::path& file, const CsvOptions& csv,
                 const std::vector<const DeviceModel*>& models) {
    for (const auto* model : models) {
        try {
            return {model->codelet().size_names(), read_sizes(file, csv, model->codelet())};
        } catch (const Error&) {
            if (model->codelet().size_names() == models.back()->codelet().size_names()) throw;
        }
    }
    return {};
}

}  // namespace

Query::Query(const CommonOptions& common, const QueryOptions& options, const Conditions& conditions,
             const std::vector<std::string>& links)
    : common_(common),
      options_(options),
      database_(Database::open_for_reading(common.database_path())),
      finder_(database_),
      codelet_(finder_.name_of(options.codelet)),
      gaps_(options.cache, options.loaded) {
    check_device_words(options.devices, database_);
    auto consistent_view = database_.begin_read();
    std::vector<std::string> wanted = links;
    if (std::ranges::count(links, codelet_) == 0) wanted.push_back(codelet_);
    std::vector<const DeviceModel*> models;
    std::vector<SeriesResults> series = database_.read_outlines(conditions.cache, wanted);
    finder_.keep_meant(options.codelet, series);
    for (const auto& model : snapshot_.emplace(std::move(series), database_, conditions).models()) {
        if (model.codelet().name == codelet_ && is_wanted(options.devices, model.device()))
            models.push_back(&model);
    }
    consistent_view.reset();
    ask(models);

    if (options.devices.empty()) add_unserved_devices();
    if (options.devices.empty() && questions_.empty()) add_absent("");
    for (const auto& word : options.devices) {
        const auto is_meant = [&](const Question& each) { return means_device(word, each.model->device()); };
        if (std::ranges::none_of(questions_, is_meant)) add_absent(word);
    }
}

void Query::ask(const std::vector<const DeviceModel*>& models) {
    const Asked asked = options_.sizes_file.empty() ? parse_sizes(options_.sizes)
                                                    : read_asked(options_.sizes_file, common_.csv, models);
    for (size_t row = 0; row < asked.rows.size(); ++row) {
        for (const auto* model : models) {
            // A device's times may be from an older manifest or from a file, whose sizes had other names.
            if (auto sizes = model->codelet().in_order(asked.names, asked.rows[row]))
                questions_.push_back({model, std::move(*sizes), row});
        }
    }
    for (const auto* model : models) {
        if (questions_.empty() || std::ranges::count(questions_, model, &Question::model) != 0) continue;
        warn(fmt::format("{} on {} is left out, since its model takes other sizes: [{}]", codelet_,
                         model->device().id, join(model->codelet().size_names(), ", ")));
    }
    if (!questions_.empty() || models.empty()) return;
    const auto names = models[0]->codelet().size_names();
    if (names.empty()) throw Error("{} has no sizes; give none", codelet_);
    throw Error("{} needs exactly these sizes: {}=...", codelet_, join(names, "=... "));
}

/// One that is left out for a wrong result must not go unnoticed among the others' answers.
void Query::add_unserved_devices() {
    for (const auto* series : latest_series(snapshot_->series())) {
        const SeriesRecord& record = series->record;
        if (record.codelet.name == codelet_ && series->has_fault() && !questions_.empty() &&
            snapshot_->find(codelet_, record.device.id) == nullptr)
            gaps_.note({codelet_}, {record.device.id},
                       fmt::format("no verified time ({})", describe_failure(*series)));
    }
}

void Query::add_refusal(const Question& question, const std::string& variant, bool has_other_answer) {
    const auto& [model, sizes, row] = question;
    const std::string reason = fmt::format("not served at {} ({})", model->codelet().describe(sizes),
                                           model->objections(sizes, variant));
    const Gaps::Names device{model->device().id};
    // Measuring helps only where a tuned configuration has yet to be verified.
    const bool is_unverified = std::ranges::any_of(
        model->variants,
        [&, &own = sizes](const VariantModel& each) { return each.valid_sizes.is_only_unverified(own); });
    const std::string command = is_unverified ? gaps_.calibrate_command({codelet_}, device) + " --at " +
                                                    model->codelet().describe(sizes)
                                              : "perfcal show " + shell_word(codelet_);
    has_other_answer ? gaps_.note({codelet_}, device, reason, command)
                     : gaps_.add({codelet_}, device, reason, command);
}

void Query::add_absent(const std::string& device) {
    std::string reason = "no model";
    for (const auto* latest : latest_series(snapshot_->series())) {
        const SeriesResults& series = *latest;
        if (series.record.codelet.name != codelet_ ||
            !(device.empty() || means_device(device, series.record.device))) {
            continue;
        }
        reason = series.failure ? fmt::format("no verified time ({})", describe_failure(series))
                                : fmt::format("no model for the {} clock and a {} cache",
                                              name_of(options_.clock), name_of(options_.cache));
        if (series.failure) break;
    }
    add_gap({codelet_}, device, reason);
}

void Query::add_gap(const Gaps::Names& codelets, const std::string& device, const std::string& reason) {
    const bool is_imported = std::ranges::any_of(snapshot_->series(), [&](const SeriesResults& series) {
        return codelets == Gaps::Names{series.record.codelet.name} && series.run_kind == RunKind::imported;
    });
    gaps_.add(codelets, name_or_any(device), reason,
              is_imported ? "perfcal show " + shell_word(codelets[0]) : "");
}

void Query::add_energy_gap(const std::string& device) {
    gaps_.add({codelet_}, {device}, "no energy model, so the device is left out",
              gaps_.calibrate_command({codelet_}, {device}) + " --energy");
}

Json Query::provenance_of(const VariantModel& variant, const Sizes& sizes) {
    const ServedPool& pool = variant.pool;
    const auto [report, is_first] = reports_.try_emplace(&variant);
    if (is_first) {
        warn_about({&variant}, common_);
        report->second = load_report(database_, pool);
        const std::string again = common_.on_this_database(
            gaps_.calibrate_command({pool.record().codelet.name}, {pool.record().device.id}) + " --force");
        for (const auto& [name, clause] : describe_tags(report->second.doubts))
            warn(fmt::format("{} is in doubt: {}; `{}` measures it again", series_label(pool.record()),
                             clause, again));
    }
    const Verification verification = report->second.verification_at(volume(sizes));
    if (verification == Verification::guards && said_unchecked_.insert(&variant).second) {
        warn(
            fmt::format("{}: near {}, only its guard zones were checked; add a 'check' to the manifest, or "
                        "calibrate for longer",
                        series_label(pool.record()), pool.record().codelet.describe(sizes)));
    }
    if (const std::string how = without_reference(verification, pool.record());
        !how.empty() && said_unchecked_.insert(&variant).second)
        warn(fmt::format("{}: {}", series_label(pool.record()), how));
    return {{"device", pool.record().device.id},
            {"variant", variant.name()},
            {"config", config_json(pool.record().tuning.at(sizes))},
            {"verification", verification},
            {"loaded", pool.record().loaded},
            {"stale", !pool.stale_reason.empty()},
            {"borrowed", pool.is_borrowed},
            {"doubts", doubt_names(report->second.doubts)},
            {"failed_elsewhere", pool.open_failure.has_value()}};
}

}  // namespace perfcal
