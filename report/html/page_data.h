#pragma once

#include "models/validation.h"
#include "report/fleet_findings.h"
#include "report/plot/figure.h"
#include "serve/query/compared_sides.h"
#include "serve/query/gaps.h"

namespace perfcal::html {

/// What is known of how good a served model is.
struct ModelQuality {
    ModelReport report;
    std::optional<Validation> validation;
};

/// Everything that a report is about. Its parts point into each other.
struct PageData {
    /// No side is every run, and two are a comparison. Throws `Error` for a label or a device that means
    /// nothing.
    PageData(const Invocation& invocation, const QueryOptions& query, const std::vector<std::string>& sides);

    /// The runs whose results are shown, and their database.
    Side side;
    Database database;
    Conditions conditions;

    std::optional<ComparedSides> compared;
    std::vector<StoredRun> listed_runs;  ///< of both sides

    /// These three are empty unless the runs are of several hosts.
    std::vector<Node> nodes;
    std::vector<NodeGroup> groups;
    FleetFindings fleet;

    std::map<std::string, Standing> standings;  ///< by host

    std::optional<Snapshot> snapshot;
    std::vector<Figure> figures;
    std::vector<const SeriesResults*> latest;  ///< of each variant on each device
    std::map<const VariantModel*, ModelQuality> qualities;
};

}  // namespace perfcal::html
