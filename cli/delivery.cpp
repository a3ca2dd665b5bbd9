#include "cli/delivery.h"

#include "cli/output.h"
#include "core/text.h"

namespace perfcal {
namespace {

const char* ending_of(OutputFormat format) {
    return std::array{".txt", ".json", ".md", ".xml", ".prom"}.at(static_cast<size_t>(format));
}

std::optional<OutputFormat> format_of(const std::filesystem::path& file, const Delivery& delivery) {
    const auto found = std::ranges::find(delivery.offered, lower_case(file.extension().string()), ending_of);
    return found != delivery.offered.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace

std::string endings_of(const Delivery& delivery) {
    std::vector<std::string> endings;
    for (const OutputFormat format : std::span(delivery.offered).first(delivery.offered.size() - 1))
        endings.emplace_back(ending_of(format));
    return fmt::format("{} or {}", join(endings, ", "), ending_of(delivery.offered.back()));
}

void check_delivery(const CommonOptions& common, const Delivery& delivery) {
    if (common.json && delivery.files.empty() &&
        delivery.format.value_or(OutputFormat::json) != OutputFormat::json)
        throw Error("--json needs standard output for itself; name a file with -o");
    for (const auto& file : delivery.files) {
        const auto format = format_of(file, delivery);
        if (lower_case(file.extension().string()) == ".html")
            throw Error("{}: HTML comes from `perfcal report -o FILE`, with OLD and NEW for a comparison",
                        file.string());
        if (!delivery.format && !format)
            throw Error("{}: its ending names no format; use {}, or give --format", file.string(),
                        endings_of(delivery));
        if (delivery.format && format && format != delivery.format)
            throw Error("{}: its ending names another format than --format; change one of them",
                        file.string());
        require_writable(file);
    }
}

void deliver(const CommonOptions& common, const Delivery& delivery,
             const std::function<std::string(OutputFormat)>& render) {
    for (const auto& file : delivery.files)
        write_whole_file(file,
                         render(delivery.format ? *delivery.format : format_of(file, delivery).value()));
    const OutputFormat usual = common.json ? OutputFormat::json : OutputFormat::text;
    print_document(render(delivery.files.empty() ? delivery.format.value_or(usual) : usual));
}

}  // namespace perfcal
