#include <deque>

#include "core/backend.h"
#include "core/text.h"
#include "formats/starpu/export/steps.h"
#include "formats/starpu/footprint.h"
#include "models/families/power_laws.h"

namespace perfcal::starpu {
namespace {

/// A task at one combination of the application's sizes.
struct Shape {
    uint32_t footprint = 0;
    int64_t size = 0;
    Sizes sizes;
    std::vector<double> terms;
};

/// An implementation, before its regressions are fitted.
struct Draft {
    struct Point {
        const Shape* shape = nullptr;
        Entry entry;
    };
    std::vector<Point> points;
    std::set<uint32_t> refused;
    bool is_all_refused = false;
};

std::vector<Shape> shapes_of(const Application::Task& task,
                             const std::vector<std::vector<double>>& combinations,
                             const Invocation& invocation) {
    std::vector<Shape> shapes;
    std::map<uint32_t, size_t> places;
    bool is_ambiguous = false;
    for (const auto& values : combinations) {
        Shape shape{footprint_of(task, values), size_of(task, values), task.whole(task.sizes, values)};
        for (const auto& term : task.terms) {
            const double value = shape.terms.emplace_back(term.evaluate(values));
            if (!(value > 0 && std::isfinite(value)))
                throw Error("{}: the term \"{}\" is {}; it must be positive", task.location, term.text(),
                            value);
        }
        const auto [entry, is_new] = places.try_emplace(shape.footprint, shapes.size());
        if (!is_new && shapes[entry->second].sizes == shape.sizes) continue;
        is_ambiguous |= !is_new;
        shapes.push_back(std::move(shape));
    }
    if (is_ambiguous) {
        invocation.warn(
            fmt::format("{}: some sizes have one footprint, and the last stands for them; check the buffers",
                        task.location));
    }
    return shapes;
}

/// An energy model is a time's in all but its unit, which is the joule.
Entry entry_of(const Shape& shape, const RuntimeModels::Answer& answer, bool is_energy) {
    constexpr double deviations_in_interval = 2 * 1.645;  // nine times in ten
    const Energy energy = answer.energy.value_or(Energy{});
    const Estimate estimate = is_energy ? Estimate{energy.joules, energy.low, energy.high} : answer.estimate;
    return {shape.size, answer.model->codelet().flops_at(answer.sizes), estimate.time_us,
            std::min(estimate.time_us / 2, (estimate.high_us - estimate.low_us) / deviations_in_interval)};
}

bool is_guess(const Estimate& estimate) {
    return estimate.basis == Basis::extrapolated && estimate.high_us > 2 * estimate.time_us;
}

std::array<double, 3> offset_law_of(const Draft& draft) {
    std::map<int64_t, std::pair<double, int>> log_sums;
    for (const auto& [shape, entry] : draft.points) {
        log_sums[entry.size].first += std::log(entry.mean_us);
        ++log_sums[entry.size].second;
    }
    log_sums.erase(0);
    if (log_sums.size() < 2) return {NAN, NAN, NAN};
    Observations observations;
    for (const auto& [size, sum] : log_sums)
        observations.all.push_back({locate({&size, 1}), sum.first / sum.second});
    const OffsetPowerLaw law(observations);
    return {law.factor(), law.exponent(), law.offset()};
}

std::vector<double> coefficients_of(const Draft& draft) {
    constexpr size_t most_points = 2000;
    const size_t terms = draft.points.front().shape->terms.size();
    if (terms == 0) return {};
    std::vector<std::vector<double>> columns(terms + 1);
    Observations observations;
    // An odd stride, so as not to fall in step with the combinations.
    for (size_t i = 0; i < draft.points.size(); i += draft.points.size() / most_points | 1) {
        const auto& [shape, entry] = draft.points[i];
        if (shape->terms.size() != terms) continue;
        observations.all.push_back({locate({&entry.size, 1}), std::log(entry.mean_us)});
        columns[0].push_back(1);
        for (size_t term = 0; term < terms; ++term) columns[term + 1].push_back(shape->terms[term]);
    }
    return fit_combination(columns, observations).coefficients;
}

Revision finished(const Draft& draft) {
    Revision revision{.refused = draft.refused, .is_all_refused = draft.is_all_refused};
    if (draft.points.empty()) return revision;
    revision.predictions = {{}, offset_law_of(draft), coefficients_of(draft)};
    for (const auto& [shape, entry] : draft.points) revision.predictions.entries[shape->footprint] = entry;
    return revision;
}

/// Several tasks may have one symbol, so all are gathered before any is fitted.
class Gatherer {
public:
    explicit Gatherer(RuntimeModels& models) : models_(models) {}

    void add(const Application::Task& task, std::vector<Shape> task_shapes,
             const std::vector<Worker>& workers) {
        const std::vector<Shape>& shapes = shapes_.emplace_back(std::move(task_shapes));
        std::vector<std::string> lacking;
        std::vector<std::string> metered;
        std::vector<std::string> unmetered;
        bool is_anywhere = false;
        for (const auto& worker : workers) {
            if (!worker.is_wanted || !is_implemented(task.variants, backend_of_id(worker.id))) continue;
            const bool has_times = add_on(worker, task, shapes, false);
            const bool has_energy = add_on(worker, task, shapes, true);
            if (has_times) {
                (has_energy ? metered : unmetered).push_back(worker.id);
                is_anywhere = true;
            } else if (models_.may_run(task.codelet, backend_of_id(worker.id))) {
                lacking.push_back(worker.id);
            } else if (worker.is_seen) {
                models_.invocation.warn(
                    fmt::format("{} has no variant for {}, which is left out", task.codelet, worker.id));
            }
        }
        if (!metered.empty() && !unmetered.empty()) {
            models_.invocation.warn(fmt::format(
                "{} has an energy model on {} and none on {}, which StarPU would take to use no energy",
                task.codelet, join(metered, ", "), join(unmetered, ", ")));
        }
        if (!is_anywhere)
            return models_.add_nowhere(task.codelet, "no model for " + join(task.symbols, " and "));
        for (const auto& id : lacking) models_.note_left_out(task.codelet, id);
    }

    void warn_of_guesses() const {
        // It makes no difference how much slower a hopeless device is.
        constexpr double hopeless_factor = 10;
        std::set<std::string> names;
        for (const auto& [name, shape, low_us] : guesses_) {
            if (low_us < hopeless_factor * least_us_.at(shape)) names.insert(name);
        }
        if (names.empty()) return;
        models_.invocation.warn(fmt::format(
            "some tasks of {} are far from any measured size, so their times are rough; calibrate "
            "those codelets by name with --force, or learn them from larger runs",
            some_names(names)));
    }

    std::map<std::string, Revisions> revisions() const {
        std::map<std::string, Revisions> all;
        for (const auto& [key, drafts] : drafts_) {
            auto& implementations = all[key.first][key.second];
            for (const auto& draft : drafts) implementations.push_back(finished(draft));
        }
        return all;
    }

private:
    /// False if some implementation has no time there.
    bool add_on(const Worker& worker, const Application::Task& task, const std::vector<Shape>& shapes,
                bool is_energy) {
        // Of a device that the codelet never ran on, there is nothing to say.
        if (models_.catalogue().find(task.codelet, worker.id, true) == nullptr && !worker.may_hold_others)
            return false;
        const auto variants = models_.variants_on(task.codelet, worker.id, task.variants);
        bool is_whole = true;
        for (size_t i = 0; i < variants.size(); ++i) {
            const Draft draft = draft_of(task, shapes, worker, variants[i], is_energy);
            is_whole = is_whole && !draft.points.empty();
            for (const auto& symbol : is_energy ? task.energy_symbols : task.symbols) {
                auto& all = drafts_[{symbol, {worker.type, worker.index}}];
                all.resize(std::max(all.size(), variants.size()));
                std::ranges::copy(draft.points, std::back_inserter(all[i].points));
                all[i].refused.insert(draft.refused.begin(), draft.refused.end());
                all[i].is_all_refused |= draft.is_all_refused;
            }
        }
        return is_whole;
    }

    Draft draft_of(const Application::Task& task, const std::vector<Shape>& shapes, const Worker& worker,
                   const std::optional<std::string>& variant, bool is_energy) {
        if (!variant) return {.is_all_refused = true};
        Draft draft;
        for (const auto& shape : shapes) {
            const auto answer =
                predict_on(worker, models_, {task.codelet, task.size_names, shape.sizes}, *variant);
            if (!answer) draft.refused.insert(shape.footprint);
            if (!answer || (is_energy && !answer->energy)) continue;
            draft.points.push_back({&shape, entry_of(shape, *answer, is_energy)});
            double& least_us = least_us_.try_emplace(&shape, INFINITY).first->second;
            least_us = std::min(least_us, answer->estimate.time_us);
            if (is_guess(answer->estimate))
                guesses_.emplace_back(fmt::format("{} on {}", task.codelet, worker.id), &shape,
                                      answer->estimate.low_us);
        }
        return draft;
    }

    RuntimeModels& models_;
    std::vector<std::tuple<std::string, const Shape*, double>> guesses_;  ///< each with the least it may take
    std::map<const Shape*, double> least_us_;                             ///< on any worker
    std::deque<std::vector<Shape>> shapes_;                               ///< the drafts point into them
    std::map<std::pair<std::string, Revisions::key_type>, std::vector<Draft>> drafts_;
};

}  // namespace

std::map<std::string, Revisions> codelet_models(const Application& application,
                                                const std::vector<Worker>& workers, RuntimeModels& models) {
    const auto combinations = application.combinations();
    Gatherer gatherer(models);
    for (Application::Task task : application.tasks) {
        std::vector<Shape> shapes = shapes_of(task, combinations, models.invocation);
        try {
            task.codelet = models.name_of(task.codelet);
            gatherer.add(task, std::move(shapes), workers);
        } catch (const Error& error) {
            throw Error("{}: {}", task.location, error.what());
        }
    }
    gatherer.warn_of_guesses();
    return gatherer.revisions();
}

}  // namespace perfcal::starpu
