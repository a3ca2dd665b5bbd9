#pragma once

#include <deque>
#include <filesystem>

#include "core/transfer.h"
#include "tests/support/records.h"

namespace perfcal::test {

/// A made-up machine with two cores, whose times are straight lines, so that tests can work out any answer.
class Machine {
public:
    /// `streaming_codelet`, from n = 1000 to about a million.
    SeriesRecord& add(const std::string& device, double fixed_us, double us_per_element,
                      const std::string& variant = "v");

    /// From 1 byte to 64 MiB.
    SeriesRecord& link(TransferKind kind, const std::string& device, double bytes_per_us,
                       const std::string& variant = "numa0");

    /// `cpu` takes n/100 us. `cuda0` takes 10 + n/10000 us, and its links 5 us and 10 GB/s in, 5 GB/s out.
    static Machine with_gpu();

    /// As one run, with its models.
    void store(const std::filesystem::path& database) const;

    std::map<std::string, float> watts;  ///< of the devices that have an energy model

private:
    std::deque<std::pair<SeriesRecord, std::map<int64_t, double>>> series_;
};

}  // namespace perfcal::test
