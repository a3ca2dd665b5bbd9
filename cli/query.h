#pragma once

#include <set>

#include "cli/output.h"
#include "serve/query/lookup.h"

namespace perfcal {

/// What `predict` and `place` share: one codelet's models on the devices asked for, at given sizes.
class Query {
public:
    /// `links` are further codelets to load. Throws `Error` on bad sizes or names.
    Query(const CommonOptions& common, const QueryOptions& options, const Conditions& conditions,
          const std::vector<std::string>& links = {});

    const std::string& codelet() const { return codelet_; }
    const CommonOptions& common() const { return common_; }
    const Snapshot& snapshot() const { return *snapshot_; }

    struct Question {
        const DeviceModel* model = nullptr;
        Sizes sizes;  ///< in the model's order
        size_t row = 0;
    };

    /// For each row of sizes, each device.
    const std::vector<Question>& questions() const { return questions_; }

    void add_gap(const Gaps::Names& codelets, const std::string& device, const std::string& reason);

    /// Of a question that its model may not answer. The command is incomplete unless another device answers
    /// it.
    void add_refusal(const Question& question, const std::string& variant, bool has_other_answer);

    void add_energy_gap(const std::string& device);

    /// The keys that say what served an answer, and how far to trust it. Warns once of each doubt.
    Json provenance_of(const VariantModel& variant, const Sizes& sizes);

    const Gaps& gaps() const { return gaps_; }

private:
    void ask(const std::vector<const DeviceModel*>& models);
    void add_unserved_devices();
    void add_absent(const std::string& device);

    const CommonOptions& common_;
    const QueryOptions& options_;
    Database database_;
    CodeletFinder finder_;
    std::string codelet_;
    std::optional<Snapshot> snapshot_;
    std::vector<Question> questions_;
    std::map<const VariantModel*, ModelReport> reports_;
    std::set<const VariantModel*> said_unchecked_;
    Gaps gaps_;
};

}  // namespace perfcal
