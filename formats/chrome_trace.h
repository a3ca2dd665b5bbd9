#pragma once

#include <map>
#include <ostream>
#include <string>

namespace perfcal {

/// Writes the trace events that Perfetto and chrome://tracing show, as they come.
class ChromeTrace {
public:
    explicit ChromeTrace(std::ostream& out);

    void add(const std::string& lane, const std::string& name, const std::string& detail, double start_us,
             double duration_us);

    void finish();

private:
    std::ostream& out_;
    std::map<std::string, size_t> lanes_;
};

}  // namespace perfcal
