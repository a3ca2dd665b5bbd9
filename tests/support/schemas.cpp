#include "tests/support/schemas.h"

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "core/text.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

std::filesystem::path schema_file(const std::string& name) {
    return build_folder() / "lib/schemas" / (name + ".json");
}

/// With the shared keys among its own definitions.
nlohmann::json whole_schema(const std::string& name) {
    auto schema = nlohmann::json::parse(replace_all(read_file(schema_file(name)), "common.json#", "#"));
    if (name != "manifest")
        schema["definitions"].update(
            nlohmann::json::parse(read_file(schema_file("common"))).at("definitions"));
    return schema;
}

}  // namespace

std::string schema_faults(const std::string& name, const nlohmann::json& value) {
    using Adapter = valijson::adapters::NlohmannJsonAdapter;
    const nlohmann::json text = whole_schema(name);
    valijson::Schema schema;
    valijson::SchemaParser().populateSchema(Adapter(text), schema);
    valijson::ValidationResults results;
    valijson::Validator().validate(schema, Adapter(value), &results);
    std::string faults;
    for (const auto& error : results)
        faults += fmt::format("{}.json: {}: {}\n", name, join(error.context, ""), error.description);
    return faults;
}

std::string output_faults(const std::vector<std::string>& words, const nlohmann::json& output) {
    if (output.contains("error")) return schema_faults("error", output);
    for (size_t place = 0; place < words.size(); ++place) {
        const std::string pair = place + 1 < words.size() ? words[place] + "-" + words[place + 1] : "";
        for (const std::string& name : {lower_case(words[place]), lower_case(pair)}) {
            if (std::error_code too_long; std::filesystem::exists(schema_file(name), too_long))
                return schema_faults(name, output);
        }
    }
    return "there is no schema for: " + join(words, " ");
}

}  // namespace perfcal::test
