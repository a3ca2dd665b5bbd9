#pragma once

#include "formats/starpu/model_file.h"
#include "serve/query/runtime_models.h"

namespace perfcal::starpu {

/// A device as StarPU knows it.
struct Worker {
    std::string id;
    WorkerType type = WorkerType::cpu;
    int index = 0;
    bool is_seen = true;  ///< StarPU passes over OpenCL on a processor, unless it is told not to
    bool is_wanted = true;
    std::string name;              ///< of an OpenCL device that was measured
    bool may_hold_others = false;  ///< an earlier export may have given its index to another OpenCL device
};

/// `cpu`, and each GPU and OpenCL device in the database that StarPU's index is known of.
std::vector<Worker> workers_of(const RuntimeModels& models, const std::vector<std::string>& device_words,
                               bool is_for_this_machine);

/// Every time in the export comes from here. Nothing if none is served.
std::optional<RuntimeModels::Answer> predict_on(const Worker& worker, RuntimeModels& models,
                                                const RuntimeModels::Call& call, const std::string& variant);

/// Gives the OpenCL workers the indexes that StarPU will give them, and drops those whose index is not known.
/// Theirs are perfcal's until then, in order.
void renumber_opencl(std::vector<Worker>& workers, const RuntimeModels& models,
                     const std::vector<std::string>& device_words, bool is_for_this_machine);

/// What changes in the file of each of the application's symbols; a gap for what has no model.
std::map<std::string, Revisions> codelet_models(const Application& application,
                                                const std::vector<Worker>& workers, RuntimeModels& models);

/// The text of each bus file, by its ending. Of the files that start with `stem`, the counts are kept, and so
/// is each link that has no model or was not asked for. There are none if some link is known to neither.
std::map<std::string, std::string> bus_models(const std::string& stem, const std::vector<Worker>& workers,
                                              RuntimeModels& models);

}  // namespace perfcal::starpu
