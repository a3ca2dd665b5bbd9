#include "engine/learning/learner.h"

namespace perfcal::engine {
namespace {

using starpu::Arch;

constexpr double outrunning_factor = 5;

// A run hangs if it takes this many times longer than expected, and at least so long. It is stopped a little
// later, or when the budget ends.
constexpr double hanging_factor = 8;
constexpr double least_hanging_s = 5;

/// A program that has the same footprints at so many sizes ignores them.
constexpr size_t sizes_to_tell = 4;

/// The smallest sizes may not load all of a library, so a device's warm-up is timed after so many.
constexpr int64_t sizes_before_warm_up = 4;
constexpr int warm_up_runs = 3;  // two may differ by a third

/// Small sizes at which no two axes have moved alike, so that their sides can be told apart.
size_t second_place(const Application& application) {
    size_t place = 0;
    for (size_t axis = 0; axis < application.sizes.size(); ++axis) {
        const size_t count = application.sizes[axis].values.size();
        place = place * count + std::min(axis + 1, count - 1);
    }
    return place;
}

/// With the largest size that it has a time for.
const Symbol::Time* largest_on(const Symbol& symbol, const Arch& arch) {
    const Symbol::Time* largest = nullptr;
    for (const auto& time : symbol.times) {
        if (time.arch == arch && time.samples > 0 &&
            (largest == nullptr || time.observation.size >= largest->observation.size))
            largest = &time;
    }
    return largest;
}

bool is_outrun_at(const Symbol& symbol, const Arch& arch) {
    const Symbol::Time* own = largest_on(symbol, arch);
    return own != nullptr && std::ranges::any_of(symbol.times, [&](const Symbol::Time& other) {
               return other.arch != arch && other.samples > 0 &&
                      other.observation.size >= own->observation.size &&
                      outrunning_factor * other.mean_us < own->mean_us;
           });
}

/// The fewest that one of its footprints had there in that run; nothing if it had none.
std::optional<int64_t> samples_in(const Symbol& symbol, const Arch& arch, size_t run) {
    std::optional<int64_t> fewest;
    for (const auto& time : symbol.times) {
        if (time.arch == arch && std::cmp_equal(time.run, run))
            fewest = std::min(fewest.value_or(INT64_MAX), time.samples);
    }
    return fewest;
}

bool has_constant_footprints(const Symbol& symbol) {
    std::map<starpu::SizeValues, std::set<uint32_t>> footprints;
    for (const auto& time : symbol.times)
        footprints[time.observation.values].insert(time.observation.footprint);
    return std::ranges::all_of(footprints,
                               [&](const auto& here) { return here.second == footprints.begin()->second; });
}

}  // namespace

Learner::Learner(const Application& application, StarpuProgram& program, const Context& context,
                 double budget_s)
    : application_(application),
      combinations_(application.combinations()),
      program_(program),
      context_(context),
      budget_s_(budget_s),
      budget_(context.budget_of((1 - share::after_learning) * budget_s)),
      tick_([&context] { context.tick(); }),
      guesses_(application, program.hints()),
      any_run_(application, combinations_) {}

void Learner::learn() {
    context_.observer.on_stage("finding symbols and workers");
    bool goes_on = run(0, std::nullopt, INFINITY) && survey();
    // Nothing can be learnt from one size, so this run too is made whatever is left of the budget.
    if (const size_t second = second_place(application_); goes_on && second != 0)
        goes_on = run(second, std::nullopt, any_run_.expected_s(second, startup_s_));
    context_.observer.on_stage("timing");
    while (goes_on) {
        require_use_of_sizes(sizes_to_tell);
        find_shapes(false, tick_);
        goes_on = survey() && run_next();
    }
    require_use_of_sizes(2);
}

void Learner::require_use_of_sizes(size_t least_sizes) const {
    const auto is_constant = [](const auto& each) { return has_constant_footprints(each.second); };
    if (std::set(runs.begin(), runs.end()).size() >= least_sizes && !targets_.empty() &&
        std::ranges::all_of(symbols, is_constant)) {
        program_.fail(
            "ignores the size: its tasks have the same footprints in every run; put the size where it sets "
            "their buffers");
    }
}

/// Runs each symbol that has shown a new `Arch` again, away from those that are known, until it shows no
/// more.
bool Learner::survey() {
    const auto needs_survey = [](const auto& each) { return each.second.place_to_survey.has_value(); };
    while (true) {
        const auto next = std::ranges::find_if(symbols, needs_survey);
        if (next == symbols.end()) return true;
        const size_t place = *next->second.place_to_survey;
        const double seconds = any_run_.expected_s(place, startup_s_);
        if ((place != 0 && seconds > budget_.left_s()) || !run(place, std::nullopt, seconds)) return false;
    }
}

bool Learner::run_next() {
    std::vector<Arch> by_time_spent;
    for (const auto& [arch, target] : targets_) by_time_spent.push_back(arch);
    std::ranges::stable_sort(by_time_spent, {}, [&](const Arch& arch) { return targets_.at(arch).spent_s; });
    for (const Arch& aim : by_time_spent) {
        const auto& [chooser, spent_s, last_place] = targets_.at(aim);
        if (aim.type != starpu::WorkerType::cpu && spent_s > 0 &&
            chooser.sizes_run() >= std::min<int64_t>(sizes_before_warm_up, std::ssize(combinations_)) &&
            with_warm_up_.insert(aim.type).second) {
            return time_warm_up(aim, last_place, chooser.expected_s(last_place, startup_s_));
        }
        // One run leaves time for another like it, unless it is a short one, or there is no model without it.
        const double share_s = chooser.sizes_run() < 2 ? INFINITY
                               : is_outrun(aim)        ? share::outrun_device * budget_s_
                                                       : budget_.left_s() / 2;
        if (const auto choice = chooser.next(startup_s_, std::min(budget_.left_s(), startup_s_ + share_s)))
            return run(choice->place, aim, choice->seconds);
    }
    return false;
}

bool Learner::run(size_t place, const std::optional<Arch>& aim, double expected_s) {
    const std::string sizes = describe_values(application_, combinations_[place]);
    context_.observer.on_detail(aim ? fmt::format("{} on {}", sizes, aim->device_id()) : sizes);
    const SteeringBySymbol steering = steering_at(place, aim);
    const auto result = execute(place, steering, starpu::Outliers::dropped, expected_s);
    if (!result) return false;
    take(*result, place, steering);
    count_run(place, result->seconds, aim);
    return true;
}

/// A process's first calls load a library's kernels, which on a GPU may take as long as all its other tasks.
bool Learner::time_warm_up(const Arch& aim, size_t place, double expected_s) {
    context_.observer.on_detail("the warm-up of " + aim.device_id());
    SteeringBySymbol steering = steering_at(place, aim);
    for (auto& [name, own] : steering) {
        if (!symbols.at(name).archs.contains(aim)) continue;
        own.avoided = symbols.at(name).archs;
        own.avoided.erase(aim);
        own.keeping_first = {aim};
    }
    for (int count = 0; count < warm_up_runs && expected_s < budget_.left_s() / 2; ++count) {
        const auto result = execute(place, steering, starpu::Outliers::kept, expected_s);
        if (!result) return false;
        runs.push_back(combinations_[place]);
        for (const auto& [name, history] : result->history) {
            if (symbols.contains(name)) symbols.at(name).add_warm_up(history, combinations_[place], aim);
        }
    }
    return true;
}

std::optional<StarpuProgram::Result> Learner::execute(size_t place, const SteeringBySymbol& steering,
                                                      starpu::Outliers outliers, double expected_s) {
    const double hanging_s = std::max(least_hanging_s, hanging_factor * expected_s);
    const double limit_s = std::min(hanging_s + least_hanging_s, std::max(budget_.left_s(), least_hanging_s));
    auto result = program_.run(combinations_[place], steering, outliers, limit_s, context_.executor, tick_);
    if (result.has_ended) return result;
    if (runs.empty() || limit_s >= hanging_s) {
        program_.fail(fmt::format("hangs: it timed out after {:.0f} s{}", result.seconds,
                                  runs.empty()
                                      ? ". If it is only slow, give it a smaller problem or a longer --budget"
                                      : fmt::format(", where it should take {:.1f} s at most", expected_s)));
    }
    context_.invocation.warn(fmt::format("the budget ended in the run at {}, after {:.0f} s",
                                         describe_values(application_, combinations_[place]),
                                         result.seconds));
    return std::nullopt;
}

void Learner::take(const StarpuProgram::Result& result, size_t place, const SteeringBySymbol& steering) {
    startup_s_ = std::min(startup_s_, result.seconds);
    const size_t number = runs.size();
    runs.push_back(combinations_[place]);
    for (auto& [name, symbol] : symbols) {
        if (symbol.place_to_survey == place) symbol.place_to_survey.reset();
    }
    for (const auto& [name, history] : result.history) {
        const starpu::Steering used = steering.contains(name) ? steering.at(name) : starpu::Steering{};
        Symbol& symbol = symbols[name];
        const auto count_known = [&] { return symbol.archs.size() + symbol.summary.devices.size(); };
        const size_t known = count_known();
        symbol.add(history, combinations_[place], static_cast<int>(number), used.keeping_first);
        if (count_known() > known) symbol.place_to_survey = place;
        for (const Arch& arch : symbol.archs) {
            if (!targets_.contains(arch)) targets_.emplace(arch, Target{{application_, combinations_}});
            // A lone task has no time unless the first is kept. With two, a slow first one costs both theirs.
            const std::optional<int64_t> samples = samples_in(symbol, arch, number);
            if (used.keeping_first.contains(arch) && samples.value_or(0) == 0) {
                keeping_first_[name].erase(arch);
            } else if (samples == 0) {
                keeping_first_[name].insert(arch);
            }
        }
    }
}

/// The last run counts for its aim, and for any other `Arch` on which it timed every symbol.
void Learner::count_run(size_t place, double seconds, const std::optional<Arch>& aim) {
    any_run_.add(place, seconds, true);
    for (auto& [arch, target] : targets_) {
        int64_t fewest = INT64_MAX;
        for (const auto& [name, symbol] : symbols) {
            if (symbol.archs.contains(arch))
                fewest = std::min(fewest, samples_in(symbol, arch, runs.size() - 1).value_or(0));
        }
        if (arch == aim)
            std::tie(target.spent_s, target.last_place) = std::pair(target.spent_s + seconds, place);
        if (arch == aim || fewest > 0) target.chooser.add(place, seconds, fewest >= clean_samples);
    }
}

void Learner::find_shapes(bool is_last, const Tick& tick) {
    for (auto& [name, symbol] : symbols) {
        // A search that fails is slow, so it is tried again only with many more runs to go by.
        size_t& searched = runs_when_searched_[name];
        if (symbol.unexplained().empty() || runs.size() < (is_last ? searched + 1 : 4 * searched)) continue;
        const std::set<starpu::Observation> observations = symbol.observations();
        // One size cannot show which sides grow.
        if (combinations_.size() > 1 && observations.begin()->values == observations.rbegin()->values)
            continue;
        symbol.tasks = starpu::find_shapes(observations, application_, guesses_, tick);
        searched = symbol.unexplained().empty() ? 0 : runs.size();
    }
}

std::set<Arch> Learner::wanted_of(const Symbol& symbol, size_t place, const std::optional<Arch>& aim) const {
    std::set<Arch> wanted;
    if (symbol.place_to_survey == place) return wanted;
    // Devices of the aim's type share the tasks, until each has a time here.
    for (const Arch& arch : symbol.archs) {
        const auto is_timed = [&](const Symbol::Time& time) {
            return time.arch == arch && time.samples > 0 && time.observation.values == combinations_[place];
        };
        const bool is_alike = aim && arch.type == aim->type && arch.implementation == aim->implementation;
        if (is_alike && std::ranges::none_of(symbol.times, is_timed)) wanted.insert(arch);
    }
    if (aim && symbol.archs.contains(*aim) && !wanted.contains(*aim)) return {*aim};
    if (!wanted.empty()) return wanted;
    // Its tasks must run somewhere.
    const auto fast =
        std::ranges::find_if_not(symbol.archs, std::bind_front(is_outrun_at, std::cref(symbol)));
    return fast != symbol.archs.end() ? std::set{*fast} : symbol.archs;
}

Learner::SteeringBySymbol Learner::steering_at(size_t place, const std::optional<Arch>& aim) const {
    SteeringBySymbol all;
    const starpu::SizeValues& values = combinations_[place];
    for (const auto& [name, symbol] : symbols) {
        if (symbol.summary.is_multiple_regression || symbol.summary.devices.empty()) continue;
        starpu::Steering& steering = all[name] = {.devices = symbol.summary.devices, .avoided = symbol.archs};
        for (const auto& task : symbol.tasks)
            steering.sizes[starpu::footprint_of(task, values)] = starpu::size_of(task, values);
        for (const auto& time : symbol.times) {
            if (time.observation.values == values)
                steering.sizes[time.observation.footprint] = time.observation.size;
        }
        for (const Arch& arch : wanted_of(symbol, place, aim)) {
            steering.avoided.erase(arch);
            if (keeping_first_.contains(name) && keeping_first_.at(name).contains(arch))
                steering.keeping_first.insert(arch);
        }
    }
    return all;
}

bool Learner::is_outrun(const Arch& arch) const {
    // A symbol that has no other `Arch` is timed here in every run, whatever its aim.
    const auto is_shared = [&](const auto& each) {
        return each.second.archs.contains(arch) && each.second.archs.size() > 1;
    };
    return std::ranges::any_of(symbols, is_shared) && std::ranges::all_of(symbols, [&](const auto& each) {
               return !is_shared(each) || is_outrun_at(each.second, arch);
           });
}

}  // namespace perfcal::engine
