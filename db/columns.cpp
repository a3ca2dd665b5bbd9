#include "db/columns.h"

#include <charconv>

#include "core/json.h"

namespace perfcal {

// A range has no `values`, as in format 1, so that a codelet is still found by its text.
void to_json(nlohmann::json& out, const SizeRange& range) {
    out = {{"name", range.name}, {"from", range.from}, {"to", range.to}, {"multiple_of", range.multiple_of}};
    if (!range.values.empty()) out["values"] = range.values;
}

void from_json(const nlohmann::json& in, SizeRange& range) {
    range = {in.at("name"), in.at("from"), in.at("to"), in.at("multiple_of"), in.value("values", Sizes{})};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferInfo, name, access, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning::Range, from, configuration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning::Exception, sizes, configuration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuning, ranges, exceptions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capacity, total, largest_buffer)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Constraints, require, defaults, capacity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Absence, device, codelet, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Topology, packages, cores, threads, numa_nodes, caches)

template <class T>
std::string to_column(const T& value) {
    return json_text(nlohmann::json(value));
}

template <class T>
T from_column(const std::string& text) {
    try {
        return nlohmann::json::parse(text).get<T>();
    } catch (const nlohmann::json::exception& error) {
        throw Error("{}", error.what());
    }
}

Sizes sizes_from_column(std::string_view text) {
    Sizes sizes;
    const char* const end = text.data() + text.size();
    for (const char* at = text.data(); at != end && *at == (sizes.empty() ? '[' : ',');) {
        const auto [rest, error] = std::from_chars(at + 1, end, sizes.emplace_back());
        if (error != std::errc{}) break;
        if (std::string_view(rest, end) == "]") return sizes;
        at = rest;
    }
    return from_column<Sizes>(std::string(text));
}

std::optional<Build> read_build(Connection& connection, int64_t id) {
    Rows row = connection.query("SELECT inputs, run_path, environment FROM build WHERE id = ?", {id});
    if (!row.next()) return std::nullopt;
    return Build{from_column<Fingerprints>(row.text(0)), row.text(1), from_column<Properties>(row.text(2))};
}

template std::string to_column(const Sizes&);
template std::string to_column(const Properties&);
template std::string to_column(const Topology&);
template std::string to_column(const Tuning&);
template std::string to_column(const Constraints&);
template std::string to_column(const std::vector<SizeRange>&);
template std::string to_column(const std::vector<BufferInfo>&);
template std::string to_column(const std::vector<Absence>&);

template Sizes from_column(const std::string&);
template Properties from_column(const std::string&);
template Topology from_column(const std::string&);
template Tuning from_column(const std::string&);
template Constraints from_column(const std::string&);
template std::vector<SizeRange> from_column(const std::string&);
template std::vector<BufferInfo> from_column(const std::string&);
template std::vector<Absence> from_column(const std::string&);
template std::vector<std::string> from_column(const std::string&);

}  // namespace perfcal
