#pragma once

// What the CUDA worker does for the built-ins' libraries, which are linked with nothing of NVIDIA's, so that
// one build serves CUDA 12 and 13.
extern "C" {

/// Loads "cuda", "cublas", "cublasLt" or "cusolver" from the toolkit that suits the card. Call it as the
/// library loads. If it gives null, the worker calls nothing in that library, and says why.
void* perfcal_cuda_library(const char* name);

/// Ends the cell, by an exception, for a function of one of those that has returned this status.
[[noreturn]] void perfcal_cuda_fail(const char* function, int status);
}
