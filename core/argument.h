#pragma once

#include <span>

#include "core/codelet.h"

namespace perfcal {

/// How far into its type an integer input reaches.
struct IntegerWidth {
    int bits = 0;  ///< 0 stands for the values from 0 to 99
    bool is_signed = false;
};

/// A member at one size.
struct Field {
    std::string name;
    ElementType type = ElementType::f32;
    double value = 0;
};

/// As C lays out a struct.
struct Layout {
    explicit Layout(std::span<const Field> fields);

    std::vector<size_t> offsets;
    size_t bytes = 0;
};

struct Texture {
    TextureFormat format;
    std::vector<size_t> extents;  ///< one to three, in texels
};

/// A parameter at one size.
struct Argument {
    std::string name;
    ElementType type = ElementType::f32;
    Access access = Access::value;
    double value = 0;  ///< of a number
    size_t count = 0;  ///< of a buffer; 0 for a workspace that nothing takes
    double rtol = 0;
    double atol = 0;
    bool follows_scale = false;  ///< the tolerance also has a part that goes by the expected outputs
    std::optional<std::pair<double, double>> range;  ///< of its starting values, if the manifest gives one
    IntegerWidth width;
    size_t rows = 1;       ///< a buffer is one column unless the manifest says otherwise
    float diagonal = 0;    ///< added to each element of an input's diagonal
    bool is_taken = true;  ///< by the variant
    std::vector<Field> fields;
    std::string symbol;
    std::optional<Texture> texture;
    std::optional<DataFile> file;
    std::optional<DataFile> expected_file;
    std::optional<double> expected_value;

    size_t columns() const { return count / rows; }
    bool is_buffer() const { return access != Access::value && access != Access::local; }
    size_t bytes() const { return count * size_of(type); }

    /// Whether each execution starts from contents that perfcal has made.
    bool has_start() const { return is_input(access) || (access == Access::scratch && (range || file)); }
    bool is_restored() const { return has_start() && access != Access::read; }
    bool has_expected() const { return expected_file || expected_value; }
};

/// Of a number or a struct, as a function takes it.
std::vector<std::byte> value_bytes(const Argument& argument);

/// The default `rtol` of a type that is no integer.
double default_rtol(ElementType type);

/// Throws `Error` unless the result is within the bounds. `what` names it in the message.
double evaluate_within(const Expression& expression, std::span<const double> values, double least,
                       double most, std::string_view what);

/// Throws `Error` with the reason if the parameter has no meaning at these values.
Argument resolve_argument(const Parameter& parameter, std::span<const double> values);

}  // namespace perfcal
