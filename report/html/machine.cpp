// The runs, and the machine with its stack.

#include "core/node_list.h"
#include "core/text.h"
#include "report/html/page.h"
#include "report/wording.h"

namespace perfcal::html {
namespace {

Markup properties_list(const std::vector<const Properties*>& all) {
    Markup items;
    for (const auto* properties : all) {
        for (const auto& [name, value] : *properties) {
            if (!value.empty()) items += markup("<dt>{}</dt><dd>{}</dd>", name, value);
        }
    }
    return items.is_empty() ? items : markup("<dl>{}</dl>", items);
}

Markup host_summary(const SeriesResults& newest, const std::vector<StoredRun>& runs) {
    const Topology& topology = newest.topology;
    const StoredRun& run = *std::ranges::find(runs, newest.run_id, &StoredRun::id);
    return markup("<p><b>{}</b>: {}, {}, {}.</p>{}", newest.host, counted(topology.cores, "core"),
                  counted(topology.threads, "thread"), counted(topology.numa_nodes.size(), "NUMA node"),
                  properties_list({&run.record.system, &topology.caches}));
}

Markup not_measured(const PageData& data) {
    std::set<std::string> lines;
    for (const auto* series : data.latest) {
        if (series->failure && !series->has_fault()) lines.insert(describe_failure(*series));
        if (!series->failure && !series->skipped.empty()) lines.insert(skip_line(*series));
    }
    for (const auto& [device, codelet, reason] : data.side.runs.back().record.absent)
        lines.insert(fmt::format("{}{}{}: {}", codelet, codelet.empty() || device.empty() ? "" : " on ",
                                 device, reason));
    Markup items;
    for (const auto& line : lines) items += markup("<li>{}</li>", line);
    if (items.is_empty()) return {};
    return folded(fmt::format("What could not be measured ({})", lines.size()), markup("<ul>{}</ul>", items));
}

}  // namespace

Markup runs_section(const PageData& data) {
    struct Row {
        const StoredRun* first = nullptr;
        std::set<std::string> hosts;
        size_t runs = 0;
        int64_t faults = 0;
    };
    // A fleet's runs of one label and day share a row.
    std::map<std::tuple<std::string, std::string, RunKind, RunStatus, int64_t>, Row> rows;
    for (const auto& run : data.listed_runs) {
        const bool is_alone = data.nodes.empty();
        Row& row = rows.try_emplace({is_alone ? run.started_at : run.started_at.substr(0, 10),
                                     run.record.label, run.record.kind, run.status, is_alone ? run.id : 0},
                                    Row{&run})
                       .first->second;
        row.hosts.insert(run.record.host);
        ++row.runs;
        row.faults += run.faults;
    }
    Table table({">run", "label", "kind", "started (UTC)", "host", ">codelets", ">faults", "status"});
    for (const auto& [key, row] : rows) {
        const StoredRun& run = *row.first;
        table.add({row.runs == 1 ? markup("{}", run.id) : text(counted(row.runs, "run")),
                   markup("<b class='wraps'>{}</b>", run.record.label), text(name_of(run.record.kind)),
                   text(short_date(run)), markup("<span class='wraps'>{}</span>", fold_node_list(row.hosts)),
                   markup("{}", run.codelets), markup("{}", row.faults), text(name_of(run.status))});
    }
    return table.draw();
}

Markup machine_section(const PageData& data, Palette& palette) {
    std::map<std::string, const SeriesResults*> of_device;
    const SeriesResults* newest = nullptr;
    for (const auto& series : data.snapshot->series()) {
        of_device[series.record.device.id] = &series;
        if (series.run_kind != RunKind::imported) newest = &series;
    }
    Table table({"device", "name", "driver", "hardware and software"});
    for (const auto& [id, series] : of_device) {
        const DeviceIdentity& device = series->record.device;
        table.add(
            {markup("{} {}", swatch({palette.colour_of(id)}), id),
             markup("<span class='wraps'>{}</span>",
                    series->run_kind == RunKind::imported && device.name.empty() ? "imported" : device.name),
             markup("<span class='wraps'>{}</span>", device.driver),
             folded("details", properties_list({&device.hardware, &device.software}))});
    }
    return (newest != nullptr ? host_summary(*newest, data.side.runs) : Markup()) + table.draw() +
           not_measured(data);
}

}  // namespace perfcal::html
