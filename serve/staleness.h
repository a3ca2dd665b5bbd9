#pragma once

#include <memory>

#include "host/environment_reader.h"

namespace perfcal {

/// Tells from files and the environment alone, with no driver loaded, whether this machine's software has
/// changed since a series was measured on it. Each file is read once, whichever copy of this object asks.
class Staleness {
public:
    Staleness();

    /// Imported times are for whichever host reads them.
    bool is_from_this_host(const SeriesResults& series) const {
        return series.host == host_ || series.run_kind == RunKind::imported;
    }

    /// What has changed; empty if nothing has, or if the series is another machine's.
    std::string reason(const SeriesResults& series);

    /// How unlike this machine the one is that measured the series; 0 if nothing tells them apart.
    int distance(const SeriesResults& series);

    /// The same as `reason`, wherever the record was made.
    std::string change_since(const SeriesRecord& record);

private:
    std::string host_;
    std::string os_kernel_;
    std::shared_ptr<EnvironmentReader> environment_ = std::make_shared<EnvironmentReader>();
};

}  // namespace perfcal
