#include "core/declared_type.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"

namespace perfcal {
namespace {

std::optional<ElementType> number_named(const std::string& name) {
    using enum ElementType;
    static const std::map<ElementType, std::string_view> spellings{
        {f32, "float,cl_float"},
        {f64, "double,cl_double"},
        {i8, "char,signed char,int8_t,cl_char"},
        {u8, "unsigned char,uchar,uint8_t,cl_uchar,bool,_Bool"},
        {i16, "short,short int,int16_t,cl_short"},
        {u16, "unsigned short,unsigned short int,short unsigned int,ushort,uint16_t,cl_ushort"},
        {i32, "int,signed,signed int,int32_t,cl_int"},
        {u32, "unsigned,unsigned int,uint,uint32_t,cl_uint"},
        {i64, "long,long int,long long,long long int,longlong,int64_t,ptrdiff_t,ssize_t,intptr_t,cl_long"},
        {u64,
         "unsigned long,unsigned long int,long unsigned int,unsigned long long,unsigned long long int,ulong,"
         "ulonglong,uint64_t,size_t,uintptr_t,cl_ulong"},
        {f16, "half,__half,_Float16,__fp16,cl_half"},
        {bf16, "__nv_bfloat16,nv_bfloat16,__bf16"},
        {f8e4m3, "__nv_fp8_e4m3"},
        {f8e5m2, "__nv_fp8_e5m2"},
        {c64,
         "float _Complex,_Complex float,float complex,complex float,complex<float>,cuComplex,cuFloatComplex,"
         "cufftComplex,fftwf_complex"},
        {c128,
         "double _Complex,_Complex double,double complex,complex double,complex<double>,cuDoubleComplex,"
         "cufftDoubleComplex,fftw_complex"},
    };
    for (const auto& [type, all] : spellings) {
        if (std::ranges::count(split(all, ","), name) != 0) return type;
    }
    return std::nullopt;
}

/// "float4" is four of f32, and "float" one.
std::optional<std::pair<ElementType, size_t>> lanes_named(const std::string& name) {
    if (const auto type = number_named(name)) return std::pair(*type, 1);
    for (const size_t lanes : {2, 3, 4, 8, 16}) {
        const std::string ending = std::to_string(lanes);
        if (!name.ends_with(ending)) continue;
        if (const auto type = number_named(name.substr(0, name.size() - ending.size())))
            return std::pair(*type, lanes);
    }
    return std::nullopt;
}

}  // namespace

std::string base_name_of(const std::string& spelling) {
    static const std::set<std::string> qualifiers{
        "const",        "volatile",         "restrict",   "__restrict",   "__restrict__",
        "register",     "struct",           "global",     "__global",     "local",
        "__local",      "constant",         "__constant", "private",      "__private",
        "read_only",    "__read_only",      "write_only", "__write_only", "read_write",
        "__read_write", "__grid_constant__"};
    std::vector<std::string> words = split(spelling, " \t*&");
    std::erase_if(words, [&](const std::string& word) { return qualifiers.contains(word); });
    const std::string name = join(words, " ");
    const size_t scope = name.rfind("::", name.find('<'));
    return scope == std::string::npos ? name : name.substr(scope + 2);
}

DeclaredType declared_type(const std::string& spelling) {
    using enum DeclaredType::Kind;
    DeclaredType type{.spelling = spelling};
    const std::string name = base_name_of(spelling);
    const auto lanes = lanes_named(name);
    const bool is_record = lanes && (lanes->second > 1 || is_complex(lanes->first));
    if (lanes) type.element = lanes->first;
    // A star within a template's brackets is not the parameter's own.
    const auto stars = std::ranges::count(spelling.substr(spelling.rfind('>') + 1), '*');
    if (stars > 0) {
        const auto words = split(spelling, " \t*");
        const bool is_local = std::ranges::count(words, "__local") + std::ranges::count(words, "local") != 0;
        type.kind = stars > 1 ? other : is_local ? local_pointer : pointer;
        type.is_to_record = is_record;
    } else if (name.starts_with("image") && name.ends_with("_t")) {
        type.kind = image;
    } else if (name == "sampler_t") {
        type.kind = sampler;
    } else if (lanes) {
        type.kind = is_record ? record : number;
        // Three lanes take the room of four in OpenCL, and not in CUDA.
        type.bytes = lanes->second == 3 ? 0 : lanes->second * size_of(lanes->first);
    }
    return type;
}

}  // namespace perfcal
