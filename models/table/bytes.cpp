// A table as it is stored: its arrays as they lie in memory, each after its length, and then a checksum.

#include <cstring>
#include <utility>

#include "core/text.h"
#include "models/table/time_table.h"

namespace perfcal {
namespace {

constexpr size_t checksum_bytes = 16;

struct Writer {
    template <class T>
    void operator()(const T& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    template <class T>
    void operator()(const std::vector<T>& values) {
        (*this)(uint64_t{values.size()});
        bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    }

    std::string bytes;
};

struct Reader {
    template <class T>
    void operator()(T& value) {
        take(&value, sizeof value);
    }

    template <class T>
    void operator()(std::vector<T>& values) {
        uint64_t count = 0;
        (*this)(count);
        is_short = is_short || count > rest.size() / sizeof(T);
        values.resize(is_short ? 0 : count);
        take(values.data(), values.size() * sizeof(T));
    }

    void take(void* destination, size_t bytes) {
        is_short = is_short || bytes > rest.size();
        if (is_short || bytes == 0) return;
        std::memcpy(destination, rest.data(), bytes);
        rest.remove_prefix(bytes);
    }

    std::string_view rest;
    bool is_short = false;
};

/// Seven bits to a byte, the lowest first; the eighth says that more follow. Thousands of sizes would
/// otherwise be most of a table.
std::vector<uint8_t> packed(const std::vector<int64_t>& sizes) {
    std::vector<uint8_t> bytes;
    for (const int64_t size : sizes) {
        auto rest = static_cast<uint64_t>(size);
        for (; rest >= 128; rest /= 128) bytes.push_back(static_cast<uint8_t>(rest | 128));
        bytes.push_back(static_cast<uint8_t>(rest));
    }
    return bytes;
}

std::vector<int64_t> unpacked(const std::vector<uint8_t>& bytes) {
    std::vector<int64_t> sizes;
    uint64_t size = 0;
    uint64_t weight = 1;
    for (const uint8_t byte : bytes) {
        size += byte % 128 * weight;
        weight = byte >= 128 ? weight * 128 : 1;
        if (byte < 128) sizes.push_back(static_cast<int64_t>(std::exchange(size, 0)));
    }
    return sizes;
}

template <class Visitor, class... Members>
void visit_each(Visitor& visitor, Members&... members) {
    (visitor(members), ...);
}

template <class Visitor, class Forms>
void visit_members(Visitor& visitor, Forms& between) {
    if (auto* curves = std::get_if<Curves>(&between)) {
        visit_each(visitor, curves->knots, curves->times_us, curves->widths);
    } else {
        auto& grid = std::get<Grid>(between);
        visit_each(visitor, grid.trend, grid.smooth, grid.features, grid.fields);
        for (auto* lattice : {&grid.fine, &grid.coarse})
            visit_each(visitor, lattice->counts, lattice->origin, lattice->nodes_per_octave);
        for (auto& ticks : grid.fine.ticks) visitor(ticks);
    }
}

}  // namespace

std::string TimeTable::to_bytes() const {
    Writer writer;
    const uint64_t form = between.index();
    const std::vector<uint8_t> sizes = packed(measured.all_sizes());
    visit_each(writer, range, form, sizes, measured.readings(), power.knots, power.width);
    visit_members(writer, between);
    return writer.bytes + hash_text(writer.bytes);
}

std::optional<TimeTable> TimeTable::from_bytes(std::string_view bytes) {
    if (bytes.size() < checksum_bytes) return std::nullopt;
    Reader reader{bytes.substr(0, bytes.size() - checksum_bytes)};
    if (!bytes.ends_with(hash_text(reader.rest))) return std::nullopt;

    TimeTable table;
    uint64_t form = 0;
    std::vector<uint8_t> sizes;
    std::vector<Reading> readings;
    visit_each(reader, table.range, form, sizes, readings, table.power.knots, table.power.width);
    std::vector<int64_t> all_sizes = unpacked(sizes);
    if (form != 0) table.between = Grid{};
    visit_members(reader, table.between);
    if (reader.is_short || !table.power.is_sound() || table.range.dimensions > most_sizes ||
        (form != 0 && table.range.dimensions < 2) ||
        all_sizes.size() != readings.size() * table.range.dimensions ||
        !std::visit([](const auto& each) { return each.is_sound(); }, table.between)) {
        return std::nullopt;
    }
    table.prepare();
    table.measured = {std::move(all_sizes), std::move(readings)};
    return table;
}

}  // namespace perfcal
