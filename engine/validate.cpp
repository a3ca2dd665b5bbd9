#include "engine/calibration/calibrator.h"
#include "engine/qualification/repeat.h"
#include "engine/workflows.h"
#include "host/machine.h"

namespace perfcal::engine {
namespace {

std::set<std::string> names_asked_for(const std::vector<std::string>& words, const CodeletFinder& finder) {
    std::set<std::string> asked;
    for (const auto& word : words) {
        if (word != all_transfers) asked.insert(finder.name_of(word));
    }
    return asked;
}

/// The served models that were measured here, and that the command asks about.
std::vector<ModelTest> find_tests(const Snapshot& snapshot, const Request& request,
                                  const std::set<std::string>& asked) {
    const bool wants_transfers = std::ranges::count(request.codelets, all_transfers) != 0;
    std::vector<ModelTest> tests;
    for (const auto& model : snapshot.models()) {
        const std::string& name = model.codelet().name;
        const bool is_asked =
            request.codelets.empty() || asked.contains(name) || (wants_transfers && is_transfer_name(name));
        if (!is_asked || !is_wanted(request.devices, model.device()) || model.is_imported()) continue;
        for (const auto& variant : model.variants) {
            if (variant.pool.series.front()->host == host_name()) tests.push_back({&variant});
        }
    }
    return tests;
}

/// For the tests' devices, and the manifests that were named or, for the rest, still exist.
Request request_for(const std::vector<ModelTest>& tests, Request request, const CodeletFinder& finder) {
    std::set<std::string> words;
    std::set<std::string> devices;
    for (const auto& test : tests) {
        devices.insert(test.record().device.id);
        const std::string& name = test.record().codelet.name;
        const auto named = std::ranges::find_if(request.codelets, [&](const auto& word) {
            return word != all_transfers && word != name && finder.name_of(word) == name;
        });
        if (named != request.codelets.end()) {
            words.insert(*named);
        } else if (std::filesystem::exists(test.record().manifest)) {
            words.insert(test.record().manifest);
        } else if (is_transfer_name(name) || finder.built_ins().contains(name)) {
            words.insert(name);
        }
    }
    request.codelets = {words.begin(), words.end()};
    request.devices = {devices.begin(), devices.end()};
    return request;
}

SizeFilter requirements_of(const Series& series) {
    if (series.variant == nullptr) return {};
    return [&series](const Sizes& sizes) {
        return unmet_requirement(*series.variant, series.record().tuning.at(sizes), sizes) == nullptr;
    };
}

/// Keeps the series that have a model, each with fresh sizes in place of its ramp.
void plan_validation(std::deque<Series>& all, std::vector<ModelTest>& tests, int points, uint32_t seed) {
    std::mt19937_64 random(seed);
    for (Series& series : std::exchange(all, {})) {
        SeriesRecord& record = series.results.record;
        const auto test = std::ranges::find_if(tests, [&](const ModelTest& each) {
            return series_label(each.record()) == series_label(record) &&
                   each.record().codelet.size_names() == record.codelet.size_names();
        });
        if (test == tests.end() || series.implied_up_to) continue;
        adopt_configuration(series, test->record());
        series.plan.extent = Sweep::Extent::revisits;
        series.plan.fixed_sizes = validation_sizes(test->model->table, record.codelet.sizes, points, random,
                                                   requirements_of(series));
        test->series = &all.emplace_back(std::move(series));
    }
}

/// Those that ran and could not tell, by device.
void find_undecided(const std::vector<ModelTest>& tests, const Request& request, int points, Gaps& gaps) {
    std::map<std::string, std::set<std::string>> of_device;
    for (const auto& test : tests) {
        if (test.validation.validity == Validity::too_few_sizes && !test.series->results.failure)
            of_device[test.record().device.id].insert(test.record().codelet.name);
    }
    for (const auto& [device, codelets] : of_device) {
        std::vector<std::string> words{"perfcal", "validate"};
        words.insert(words.end(), codelets.begin(), codelets.end());
        words.insert(words.end(),
                     {"--device", device, "--points", std::to_string(std::max(points, 2 * fewest_checks)),
                      "--budget", fmt::format("{:.0f}s", std::ceil(4 * request.budget_s))});
        if (request.caches.front() == Cache::cold) words.insert(words.end(), {"--cache", "cold"});
        if (request.loaded) words.emplace_back("--loaded");
        gaps.add({codelets.begin(), codelets.end()}, {device},
                 "not validated: too few sizes were measured, or too few without disturbance",
                 shell_command(words));
    }
}

/// What was asked for and was not tested, each with the reason.
void find_gaps(const std::vector<ModelTest>& tests, const std::set<std::string>& asked,
               const Request& request, Gaps& gaps) {
    const auto add = [&](const std::string& codelet, const std::string& device, const std::string& reason) {
        gaps.add(name_or_any(codelet), name_or_any(device), "not validated: " + reason);
    };
    const auto or_any = [](auto words) { return words.empty() ? decltype(words){""} : words; };
    for (const auto& name : or_any(asked)) {
        for (const auto& word : or_any(request.devices)) {
            const bool has_model = std::ranges::any_of(tests, [&](const ModelTest& each) {
                return (name.empty() || each.record().codelet.name == name) &&
                       (word.empty() || means_device(word, each.record().device));
            });
            if (!has_model) add(name, word, "no served model was measured on this machine");
        }
    }
    for (const auto& test : tests) {
        if (test.series != nullptr && !test.series->is_untried()) continue;
        add(test.record().codelet.name, test.record().device.id,
            test.series != nullptr
                ? "the run was interrupted"
                : fmt::format("the device, the manifest or the variant '{}' is gone", test.record().variant));
    }
}

}  // namespace

ValidationRun validate(const Request& request, int points, const Context& context) {
    Database stored = Database::open_for_reading(context.invocation.database_path());
    check_device_words(request.devices, stored);
    const CodeletFinder finder(stored);
    ValidationRun result;
    result.gaps = {request.caches.front(), request.loaded};
    result.snapshot =
        std::make_unique<Snapshot>(stored, Conditions{Clock::host, request.caches.front(), request.loaded});
    const std::set<std::string> asked = names_asked_for(request.codelets, finder);
    std::vector<ModelTest>& tests = result.tests;
    tests = find_tests(*result.snapshot, request, asked);
    std::vector<const VariantModel*> models;
    models.reserve(tests.size());
    for (const auto& test : tests) models.push_back(test.model);
    warn_about(models, context.invocation);

    Run run(request_for(tests, request, finder), context, result);
    run.until_stopped([&] {
        if (run.request.codelets.empty()) return;
        run.find_series(Purpose::models, /*keeps_workers=*/true);
        plan_validation(result.series, tests, points, result.seed);
        if (run.start(RunKind::validation))
            Calibrator(run, addresses_of(result.series), run.budget).measure_all();
    });
    run.finish();

    find_gaps(tests, asked, request, result.gaps);  // of those that did not run, which then go
    std::erase_if(tests,
                  [](const ModelTest& test) { return test.series == nullptr || test.series->is_untried(); });
    for (auto& test : tests) {
        test.validation =
            validate_model(test.model->table, test.record().codelet.sizes,
                           test.model->pool.times_of(test.series->results), requirements_of(*test.series));
        if (test.validation.refutes()) result.exit_status = ExitStatus::finding;
    }
    find_undecided(tests, request, points, result.gaps);
    result.exit_status = worse(worse(result.exit_status, result.status()),
                               result.gaps.is_incomplete() ? ExitStatus::incomplete : ExitStatus::ok);
    return result;
}

}  // namespace perfcal::engine
