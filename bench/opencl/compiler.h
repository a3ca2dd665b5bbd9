#pragma once

#include "bench/opencl/runtime.h"
#include "bench/worker/prototype.h"

namespace perfcal::opencl {

/// Throws `Fault`.
cl::Program compile(const Context& context, const Program& program);

/// What each stands for; empty if that is no number or vector.
using Typedefs = std::map<std::string, std::string>;

/// Of one of that program's kernels. Where the driver does not tell, their spellings are empty. Each typedef
/// that is not yet known costs a compilation.
DeclaredTypes parameters_of(const cl::Kernel& kernel, const Context& context, const Program& program,
                            Typedefs& typedefs);

}  // namespace perfcal::opencl
