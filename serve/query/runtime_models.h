#pragma once

#include <set>

#include "serve/catalogue.h"
#include "serve/query/gaps.h"
#include "serve/query/lookup.h"
#include "spec/application.h"

namespace perfcal {

/// A shipped mapping's name, or a file's path. Throws `Error`.
Application find_application(const std::string& word);

/// What `plan` and `export starpu` share: the models that a task runtime is served, and what is missing.
class RuntimeModels {
public:
    /// A codelet at named sizes.
    struct Call {
        const std::string& codelet;
        const std::vector<std::string>& size_names;
        const Sizes& sizes;
    };

    struct Answer {
        const DeviceModel* model = nullptr;
        Sizes sizes;  ///< in the model's order
        Estimate estimate;
        std::optional<Energy> energy;
    };

    RuntimeModels(const Invocation& caller, const QueryOptions& options);

    const Catalogue& catalogue() const { return catalogue_; }

    /// Of the codelet that a graph or a mapping means. Throws `Error` if there is none.
    const std::string& name_of(const std::string& word);

    /// Those that were asked for, and have some model.
    const std::vector<DeviceIdentity>& devices() const { return devices_; }

    /// Of every device that was ever measured or imported.
    const std::vector<std::string>& device_ids() const { return device_ids_; }

    /// Nothing if there is no such model, or it is not valid there. Warns once of each doubt, and throws
    /// `Error` on sizes that no device has. An empty `variant` means the fastest.
    std::optional<Answer> predict(const Call& call, const std::string& device, const std::string& variant);

    /// The `variant` to give `predict` for each implementation that an application has on the device, or
    /// nothing for one with no model. There is one implementation, unless `named` has a list for the back
    /// end. Throws `Error` on an unknown name.
    std::vector<std::optional<std::string>> variants_on(const std::string& codelet, const std::string& device,
                                                        const VariantsByBackend& named) const;

    /// False only if its manifest is known to have no variant for the back end.
    bool may_run(const std::string& codelet, std::string_view backend) const;

    /// Adds the gap of a codelet that has no model on any device that was asked for.
    void add_nowhere(const std::string& codelet, const std::string& reason);

    /// Notes the gap of a device that cannot be given a codelet that others can.
    void note_left_out(const std::string& codelet, const std::string& device);

    const Invocation& invocation;
    Gaps gaps;

private:
    RuntimeModels(const Invocation& caller, const QueryOptions& options, Database database);

    void report_misfit(const Call& call, const DeviceModel& model) const;
    std::optional<std::string> variant_for(const DeviceModel& model, const std::string& name) const;

    std::vector<std::string> words_;  ///< of --device
    Catalogue catalogue_;
    CodeletFinder finder_;
    std::vector<std::string> device_ids_;
    std::vector<DeviceIdentity> devices_;
    std::set<const VariantModel*> warned_of_;
    std::set<const DeviceModel*> misfits_;
    std::set<const DeviceModel*> refused_;
    std::map<std::string, std::string> names_;
};

}  // namespace perfcal
