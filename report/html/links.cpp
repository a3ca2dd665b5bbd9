// The matrix of copies between memories.

#include "core/transfer.h"
#include "core/units.h"
#include "report/html/page.h"

namespace perfcal::html {
namespace {

using Ends = std::pair<std::string, std::string>;

std::optional<Ends> ends_of(const SeriesRecord& record) {
    const std::optional<TransferKind> kind = from_name<TransferKind>(record.codelet.name);
    if (!kind || kind == TransferKind::duplex) return std::nullopt;
    const std::string& device = record.device.id;
    if (kind == TransferKind::d2d) return Ends{device, device};
    if (kind == TransferKind::peer) return Ends{device, record.variant};
    const std::string host = record.variant.starts_with("numa") ? "host " + record.variant : "host";
    const bool is_upload = kind == TransferKind::h2d_pinned || kind == TransferKind::h2d_pageable;
    return is_upload ? Ends{host, device} : Ends{device, host};
}

Markup matrix_entry(const Curve& curve) {
    const Point& top = curve.points.back();
    const Point& least = curve.points.front();
    const double gb_per_s = volume(top.sizes) / top.time_us / 1e3;
    const std::string tip = fmt::format("{}: the rate at {}, and the time at {}", series_label(*curve.record),
                                        format_bytes(volume(top.sizes)), format_bytes(volume(least.sizes)));
    if (curve.record->codelet.name.ends_with("pageable")) {
        return markup("<div class='note' title='{}'>pageable {} GB/s, {}</div>", tip, format_number(gb_per_s),
                      format_time(least.time_us));
    }
    return markup("<div title='{}'><b>{} GB/s</b>, {}</div>", tip, format_number(gb_per_s),
                  format_time(least.time_us));
}

}  // namespace

Markup links_section(const PageData& data) {
    std::map<Ends, Markup> entries;
    std::set<std::pair<bool, std::string>> memories;  // the host's first
    for (const auto& figure : data.figures) {
        for (const auto& curve : figure.curves) {
            const std::optional<Ends> ends = ends_of(*curve.record);
            if (!ends || curve.record->codelet.sizes.size() != 1) continue;
            entries[*ends] = matrix_entry(curve) + entries[*ends];  // pinned sorts last, and is shown first
            for (const auto& end : {ends->first, ends->second})
                memories.emplace(!end.starts_with("host"), end);
        }
    }
    if (entries.empty()) return {};
    std::vector<std::string> headings{"from"};
    for (const auto& [is_device, name] : memories) headings.push_back("to " + name);
    Table table(headings);
    for (const auto& [is_device, from] : memories) {
        std::vector<Markup> row{markup("<b>{}</b>", from)};
        for (const auto& to : memories) row.push_back(entries[{from, to.second}]);
        table.add(row);
    }
    return note("The bandwidth of the largest copy measured, and the time of the smallest.") + table.draw();
}

}  // namespace perfcal::html
