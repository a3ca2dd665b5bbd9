#include "bench/cuda/stand_ins.h"

#include "core/text.h"

namespace perfcal::cuda {
namespace {

// The namespace lets a source declare the same names itself.
constexpr const char* prelude = R"(#pragma once
namespace perfcal_prelude {
typedef signed char int8_t;  typedef unsigned char uint8_t;
typedef short int16_t;       typedef unsigned short uint16_t;
typedef int int32_t;         typedef unsigned uint32_t;
typedef long long int64_t;   typedef unsigned long long uint64_t;
typedef long intptr_t;       typedef unsigned long uintptr_t;
typedef unsigned uint;       typedef unsigned short ushort;
}
using namespace perfcal_prelude;
namespace std { using namespace perfcal_prelude; using ::size_t; using ::ptrdiff_t; }
template <class> __global__ void perfcal_signature() {}
)";

// CUDA 12 took texture references away. Here one is a variable that holds a texture object.
constexpr const char* texture_references = R"(
#if __CUDACC_VER_MAJOR__ >= 12
#ifndef cudaTextureType1D
#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
#endif
template <class T, int = 1, int mode = 0> struct texture { cudaTextureObject_t object; typedef T Texel; };
template <class T, int sides> struct texture<T, sides, 1> { cudaTextureObject_t object; typedef float Texel; };
#define PERFCAL_FETCH(name) \
template <class T, int sides, int mode, class... At> \
typename texture<T, sides, mode>::Texel name(const texture<T, sides, mode>& t, At... at) { \
    return name<typename texture<T, sides, mode>::Texel>(t.object, at...); \
}
PERFCAL_FETCH(tex1Dfetch) PERFCAL_FETCH(tex1D) PERFCAL_FETCH(tex2D) PERFCAL_FETCH(tex3D)
#endif
)";

constexpr const char* math_header = R"(#pragma once
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
)";

constexpr const char* float_header = R"(#pragma once
#define FLT_MAX 3.40282347e+38f
#define FLT_MIN 1.17549435e-38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MAX 1.7976931348623157e+308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
)";

// The toolkit's own <cub/cub.cuh> brings in host code too.
std::string cub_for_kernels() {
    std::string text;
    for (const auto& name : split(
             "block/block_adjacent_difference block/block_discontinuity block/block_exchange "
             "block/block_histogram "
             "block/block_load block/block_radix_sort block/block_reduce block/block_scan block/block_store "
             "warp/warp_reduce warp/warp_scan"))
        text += "#include <cub/" + name + ".cuh>\n";
    return text;
}

}  // namespace

std::map<std::string, std::string> stand_in_headers(const std::string& source) {
    // Any other source may have a `texture` of its own.
    const bool has_texture_references = replace_all(source, " ", "").find("texture<") != std::string::npos;
    std::map<std::string, std::string> headers{
        {prelude_name, std::string(prelude) + (has_texture_references ? texture_references : "")},
        {"math.h", math_header},
        {"cmath", "#include <math.h>\n"},
        {"cub/cub.cuh", cub_for_kernels()}};
    headers["float.h"] = headers["cfloat"] = float_header;
    headers["limits.h"] = headers["climits"] = "#include <cuda/std/climits>\n";
    for (const std::string name : {"stdint", "stddef", "stdio", "stdlib", "assert", "string"})
        headers[name + ".h"] = headers["c" + name] = "";
    for (const char* name : {"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
                             "hip/hip_runtime.h"})
        headers[name] = "";
    return headers;
}

}  // namespace perfcal::cuda
