#pragma once

#include "db/database.h"

namespace perfcal {

/// Adds other databases' runs to one, in a single transaction: without `commit`, it is as it was.
class Merger {
public:
    explicit Merger(Database& database);

    struct Tally {
        int64_t added = 0;
        int64_t replaced = 0;  ///< by a fuller copy, as of a run that was still going at an earlier merge
        int64_t known = 0;
    };

    /// The source must have no damage.
    void add(Database& source);

    const Tally& tally() const { return tally_; }
    void commit();

private:
    Connection& connection_;
    Transaction transaction_;
    Tally tally_;
};

}  // namespace perfcal
