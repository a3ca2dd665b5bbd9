#pragma once

#include "cli/runtime_models.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

/// A device as StarPU knows it.
struct Worker {
    std::string id;
    WorkerType type = WorkerType::cpu;
    int index = 0;
    bool is_seen = true;  ///< StarPU passes over OpenCL on a processor, unless it is told not to
    bool is_wanted = true;
};

/// `cpu`, and each GPU and OpenCL device in the database.
std::vector<Worker> workers_of(const RuntimeModels& models, const std::vector<std::string>& device_words);

}  // namespace perfcal::starpu
