#include "spec/toml_text.h"

#include <cmath>

#include "core/json.h"
#include "core/text.h"

namespace perfcal {

std::string toml_string(const std::string& text) {
    return json_text(nlohmann::json(one_line(text)));  // whose escapes are TOML's too
}

std::string toml_value(const std::string& text) {
    const auto number = nlohmann::json::parse(text, nullptr, false);
    return number.is_number() && std::abs(number.get<double>()) < 1e15 ? text : toml_string(text);
}

std::string toml_list(const std::vector<std::string>& values) {
    std::vector<std::string> texts;
    for (const auto& value : values) texts.push_back(toml_value(value));
    return fmt::format("[{}]", join(texts, ", "));
}

}  // namespace perfcal
