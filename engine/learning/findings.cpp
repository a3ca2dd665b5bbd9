#include "engine/learning/findings.h"

#include <fmt/ranges.h>

#include "core/backend.h"
#include "core/statistics.h"
#include "core/transfer.h"
#include "engine/learning/program.h"
#include "host/installation.h"
#include "serve/query/learnt.h"

namespace perfcal::engine {
namespace {

using starpu::Arch;
using TimesBySizes = std::map<Sizes, std::vector<const Symbol::Time*>>;

std::string variant_name(size_t implementation) {
    return fmt::format("impl{}", implementation);
}

std::string bytes_formula(const Application::Task& task) {
    std::vector<std::string> terms;
    for (const auto& buffer : task.buffers) {
        if (buffer.interface == Interface::none) continue;
        std::string& term = terms.emplace_back(fmt::format("({})", buffer.element_bytes.text()));
        for (const auto& side : buffer.shape) term += fmt::format("*({})", side.text());
    }
    return join(terms, " + ");
}

/// At each size, the runs that had enough samples, or else all that had any.
TimesBySizes clean_times(const Symbol& symbol, const Application::Task& task, const Arch& arch) {
    TimesBySizes all;
    for (const auto& time : symbol.times) {
        if (time.arch == arch && time.samples > 0 && starpu::explains(task, time.observation))
            all[task.whole(task.sizes, time.observation.values)].push_back(&time);
    }
    for (auto& [sizes, here] : all) {
        const auto rank = [](const Symbol::Time* time) {
            return std::pair(time->samples >= clean_samples, !time->includes_first);
        };
        const auto best = rank(std::ranges::max(here, {}, rank));
        std::erase_if(here, [&](const Symbol::Time* time) {
            return best.first ? !rank(time).first : rank(time) != best;
        });
    }
    return all;
}

/// StarPU needs an entry for each implementation. One that never ran cannot, so any times will do for it.
std::vector<std::string> variants_of(const std::set<size_t>& implementations) {
    std::vector<std::string> variants;
    for (size_t i = 0; i <= *implementations.rbegin(); ++i)
        variants.push_back(variant_name(*implementations.lower_bound(i)));
    return variants;
}

class Finder {
public:
    Finder(Application application, std::string machine, Database& database, const Invocation& invocation)
        : findings{std::move(application), {"StarPU"}},
          machine_(std::move(machine)),
          database_(database),
          invocation_(invocation) {}

    void add(const std::string& name, const Symbol& symbol, bool is_energy) {
        if (symbol.summary.is_empty())
            return invocation_.warn(name + " is left as it is: StarPU recorded nothing of it");
        reasons_.clear();
        if (is_energy) {
            reasons_.insert("it is an energy model, and only times are learnt");
        } else if (is_fair_symbol(name)) {
            add_reasons(symbol);
            for (const auto& task : symbol.tasks) add_task(name, symbol, task);
        } else {
            reasons_.insert(
                "its name cannot name a model file; use a short one with no / and no leading dot");
        }
        if (!reasons_.empty())
            findings.uncovered.push_back({name, fmt::format("{}", fmt::join(reasons_, ". Also, "))});
    }

    Findings findings;

private:
    void add_reasons(const Symbol& symbol) {
        if (symbol.place_to_survey)
            reasons_.insert("there was no time to look for all its workers; give a longer --budget");
        if (symbol.summary.has_other_workers)
            reasons_.insert(
                "it also runs on several cores at once, or on a type of device that perfcal lacks");
        if (symbol.times.empty()) {
            reasons_.insert(
                symbol.summary.exported > 0 ? "it holds only perfcal's predictions, which are no measurements"
                : symbol.summary.is_multiple_regression ? "it is a multiple regression, of which StarPU "
                                                          "keeps no footprints; map it by hand, with `terms`"
                                                        : "StarPU has kept no entry of it");
        }
        const std::vector<starpu::Observation> left = symbol.unexplained();
        if (left.empty()) return;
        const auto& [values, footprint, size] = left.back();
        const std::string example =
            fmt::format("{:08x} ({} bytes{})", footprint, size,
                        values.empty() ? "" : ", at " + describe_values(findings.mapping, values));
        const bool is_lone =
            std::ranges::all_of(left, [&](const auto& each) { return each.values == left.back().values; }) &&
            (left.size() == 1 || !values.empty());
        reasons_.insert(
            is_lone ? fmt::format("its footprint {} was seen at one size only, which cannot show what grows",
                                  example)
                    : fmt::format("no buffers were found for {}, such as {}; a footprint callback, a sparse "
                                  "matrix or an interface of its own must be mapped by hand",
                                  counted(left.size(), "footprint"), example));
    }

    void add_task(const std::string& name, const Symbol& symbol, Application::Task task) {
        const std::vector<std::string> size_names = findings.mapping.size_names();
        bool varies = false;
        for (const size_t axis : task.used_sizes()) {
            task.size_names.push_back(size_names[axis]);
            task.sizes.emplace_back(size_names[axis], size_names, Arithmetic::integer);
            varies |= findings.mapping.sizes[axis].values.size() > 1;
        }
        std::map<Arch, TimesBySizes> by_arch;
        std::set<std::string> lacking;
        for (const Arch& arch : symbol.archs) {
            const size_t sizes = (by_arch[arch] = clean_times(symbol, task, arch)).size();
            if (sizes < (varies ? 2 : 1)) lacking.insert(arch.device_id());
        }
        if (!lacking.empty()) {
            reasons_.insert(
                fmt::format("too few of its sizes were timed on {}; it needs more tasks in a run, smaller "
                            "sizes or a longer --budget",
                            some_names(lacking)));
        }
        std::erase_if(by_arch, [&](const auto& each) { return lacking.contains(each.first.device_id()); });
        if (by_arch.empty()) return;

        task.location = name;
        task.symbols = {name};
        task.codelet = add_codelet(name, task);
        std::map<std::string, std::set<size_t>> implementations;
        for (const auto& [arch, times] : by_arch) {
            implementations[std::string(backend_of_id(arch.device_id()))].insert(arch.implementation);
            findings.devices.insert({arch.type, arch.index});
            add_series(task, arch, times);
            if (symbol.warm_ups_us.contains(arch.type)) add_warm_up(task, symbol.warm_ups_us.at(arch.type));
        }
        for (const auto& [backend, used] : implementations) task.variants[backend] = variants_of(used);
        findings.mapping.tasks.push_back(std::move(task));
    }

    void add_series(const Application::Task& task, const Arch& arch, const TimesBySizes& times) {
        PlainSeries series{task.codelet, arch.device_id(), variant_name(arch.implementation),
                           task.size_names};
        bool are_all_first = true;
        for (const auto& [sizes, here] : times) {
            for (const auto* time : here) {
                PlainSeries::Row& row =
                    series.rows.emplace_back(PlainSeries::Row{{}, time->run, time->mean_us});
                std::ranges::copy(sizes, row.sizes.begin());
                are_all_first &= time->includes_first && time->samples == 1;
            }
        }
        if (are_all_first) {
            invocation_.warn(
                fmt::format("{} has one task in a run on {}, so its times include any warm-up; give the "
                            "program more tasks",
                            task.symbols[0], series.device));
        }
        findings.times.series.push_back(std::move(series));
    }

    /// To the last series.
    void add_warm_up(const Application::Task& task, const Symbol::WarmUps& all_us) {
        double sum_us = 0;
        for (const auto& [observation, own_us] : all_us)
            sum_us += starpu::explains(task, observation) ? typical_time(own_us) : 0;
        findings.times.series.back().details[warm_up_key] = fmt::format("{:.0f}", sum_us);
    }

    /// Its name is the first of SYMBOL, SYMBOL-2 and so on that is free, or was learnt of the same task on
    /// the same kind of machine.
    std::string add_codelet(const std::string& symbol, const Application::Task& task) {
        CodeletInfo codelet{.name = symbol,
                            .description = learnt_description(symbol, machine_),
                            .bytes = bytes_formula(task)};
        codelet.source_hash =
            hash_text(join({codelet.description, describe_buffers(task), codelet.bytes}, "\n"));
        for (const auto& name : task.size_names)
            codelet.sizes.push_back({name, 1, static_cast<int64_t>(largest_exact)});
        const auto is_another = [&](const SeriesResults& each) {
            return each.record.codelet.source_hash != codelet.source_hash;
        };
        for (int number = 2;
             findings.times.codelets.contains(codelet.name) || built_ins_.contains(codelet.name) ||
             from_name<TransferKind>(codelet.name) ||
             std::ranges::any_of(database_.read_outlines(Cache::warm, {codelet.name}), is_another);
             ++number) {
            codelet.name = fmt::format("{}-{}", symbol, number);
        }
        findings.times.codelets[codelet.name] = codelet;
        return codelet.name;
    }

    std::string machine_;
    Database& database_;
    const Invocation& invocation_;
    const std::map<std::string, std::string> built_ins_ = built_in_manifests();
    std::set<std::string> reasons_;  ///< why the symbol in hand is not covered in full
};

}  // namespace

Findings findings_of(const Symbols& symbols, Application application, const std::string& machine,
                     Database& database, const Invocation& invocation) {
    Finder finder(std::move(application), machine, database, invocation);
    for (const auto& [name, symbol] : symbols) {
        const bool is_energy = (name.ends_with("_energy") || name.ends_with("_power")) &&
                               symbols.contains(name.substr(0, name.rfind('_')));
        finder.add(name, symbol, is_energy);
    }
    return std::move(finder.findings);
}

}  // namespace perfcal::engine
