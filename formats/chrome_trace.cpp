#include "formats/chrome_trace.h"

#include "core/json.h"

namespace perfcal {
namespace {

std::string quoted(const std::string& text) {
    return json_text(nlohmann::json(text));
}

}  // namespace

ChromeTrace::ChromeTrace(std::ostream& out) : out_(out) {
    out_ << R"({"traceEvents":[{"ph":"M","name":"process_name","pid":1,"args":{"name":"perfcal plan"}})";
}

void ChromeTrace::add(const std::string& lane, const std::string& name, const std::string& detail,
                      double start_us, double duration_us) {
    const auto [entry, is_new] = lanes_.try_emplace(lane, lanes_.size() + 1);
    if (is_new) {
        out_ << ",\n"
             << fmt::format(R"({{"ph":"M","name":"thread_name","pid":1,"tid":{},"args":{{"name":{}}}}})",
                            entry->second, quoted(lane));
    }
    out_ << ",\n"
         << fmt::format(R"({{"ph":"X","name":{},"pid":1,"tid":{},"ts":{},"dur":{},"args":{{"what":{}}}}})",
                        quoted(name), entry->second, start_us, duration_us, quoted(detail));
}

void ChromeTrace::finish() {
    out_ << "]}\n";
}

}  // namespace perfcal
