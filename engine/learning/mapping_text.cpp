// A learnt mapping, for people to read and to edit.

#include <fmt/ranges.h>

#include "engine/learning/findings.h"
#include "spec/toml_text.h"

namespace perfcal::engine {
namespace {

std::vector<std::string> texts_of(const std::vector<Expression>& expressions) {
    std::vector<std::string> texts;
    for (const auto& each : expressions) texts.push_back(each.text());
    return texts;
}

std::string size_table(const Application::Size& size) {
    const std::vector<int64_t>& values = size.values;
    const int64_t step = values.size() > 2 ? values[1] - values[0] : 0;
    const bool is_range = step > 0 && values.front() % step == 0 &&
                          std::ranges::adjacent_find(
                              values, [&](int64_t a, int64_t b) { return b - a != step; }) == values.end();
    return fmt::format(
        "{{ name = {}, {} }}", toml_string(size.name),
        is_range ? fmt::format("from = {}, to = {}, multiple_of = {}", values.front(), values.back(), step)
                 : fmt::format("values = [{}]", fmt::join(values, ", ")));
}

std::string buffer_table(const Application::Buffer& buffer) {
    std::string text = fmt::format("{{ type = \"{}\"", name_of(buffer.interface));
    if (!buffer.shape.empty()) text += ", shape = " + toml_list(texts_of(buffer.shape));
    if (buffer.interface != Interface::none)
        text += ", element_bytes = " + toml_value(buffer.element_bytes.text());
    return text + " }";
}

std::string task_table(const Application::Task& task) {
    std::string text = fmt::format("\n[[task]]\nsymbol   = {}\ncodelet  = {}\n",
                                   toml_string(task.symbols.at(0)), toml_string(task.codelet));
    std::vector<std::string> sizes;
    for (const auto& name : task.size_names) sizes.push_back(fmt::format("{} = {}", name, toml_string(name)));
    if (!sizes.empty()) text += fmt::format("sizes    = {{ {} }}\n", join(sizes, ", "));
    std::vector<std::string> variants;
    for (const auto& [backend, own] : task.variants)
        variants.push_back(fmt::format("{} = {}", backend, toml_list(own)));
    text += fmt::format("variants = {{ {} }}\n", join(variants, ", "));
    if (task.size_base) return text + fmt::format("size_base = {}\n", toml_value(task.size_base->text()));
    text += "buffers  = [\n";
    for (const auto& buffer : task.buffers) text += fmt::format("  {},\n", buffer_table(buffer));
    return text + "]\n";
}

}  // namespace

std::string describe_buffers(const Application::Task& task) {
    if (task.size_base) return fmt::format("size_base({})", task.size_base->text());
    std::vector<std::pair<std::string, int>> runs;
    for (const auto& buffer : task.buffers) {
        const std::string text =
            fmt::format("{}({})", name_of(buffer.interface),
                        buffer.interface == Interface::variable ? buffer.element_bytes.text()
                                                                : join(texts_of(buffer.shape), ", "));
        if (runs.empty() || runs.back().first != text) runs.emplace_back(text, 0);
        ++runs.back().second;
    }
    std::vector<std::string> parts;
    for (const auto& [text, count] : runs)
        parts.push_back(count > 1 ? fmt::format("{} x {}", count, text) : text);
    return parts.empty() ? "none" : join(parts, ", ");
}

std::string learnt_mapping_text(const Application& mapping, const std::string& origin) {
    std::vector<std::string> sizes;
    for (const auto& size : mapping.sizes) sizes.push_back(size_table(size));
    std::string text = fmt::format(
        "# Learnt from {}\n# After a change, give this file to `perfcal export starpu --app`.\nsizes = "
        "[{}]\n",
        one_line(origin), join(sizes, ", "));
    for (const auto& task : mapping.tasks) text += task_table(task);
    return text;
}

}  // namespace perfcal::engine
