#include <algorithm>
#include <map>
#include <sstream>

#include "core/text.h"
#include "host/signatures.h"

namespace perfcal {
namespace {

/// In lower case, each on one line, and without comments.
std::vector<std::string> statements_of(const std::filesystem::path& source) {
    const std::string ending = lower_case(source.extension().string());
    const bool is_fixed_form = ending == ".f" || ending == ".for" || ending == ".f77";
    std::istringstream lines(lower_case(read_file(source)));
    std::vector<std::string> joined;
    for (std::string line; std::getline(lines, line);) {
        if (is_fixed_form && line.find_first_of("c*") == 0) continue;
        const bool is_marked = is_fixed_form && line.find_first_not_of(' ') == 5;
        line = trim(line.substr(0, line.find('!')));
        if (line.empty() || line.starts_with('#')) continue;
        if (joined.empty() || !(is_marked || joined.back().ends_with('&'))) {
            joined.push_back(line);
            continue;
        }
        if (joined.back().ends_with('&')) joined.back().pop_back();
        joined.back() += line.substr(is_marked || line.starts_with('&') ? 1 : 0);
    }
    return split(join(joined, ";"), ";");
}

/// Between commas that are in no brackets, and without spaces.
std::vector<std::string> items_in(std::string_view list) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : list) {
        depth += c == '(' ? 1 : c == ')' ? -1 : 0;
        if (c == ',' && depth == 0) {
            items.emplace_back();
        } else if (c != ' ' && c != '\t') {
            items.back() += c;
        }
    }
    return items;
}

/// From its first bracket to the last.
std::string inside(const std::string& text) {
    const size_t open = text.find('(');
    return open == std::string::npos ? "" : text.substr(open + 1, text.rfind(')') - open - 1);
}

/// "real(kind=8)" is "double". A kind that is not known leaves the type as it is spelt.
std::string c_type_of(const std::string& spelling) {
    static const std::map<std::string, int> kinds{{"1", 1},
                                                  {"2", 2},
                                                  {"4", 4},
                                                  {"8", 8},
                                                  {"int8", 1},
                                                  {"int16", 2},
                                                  {"int32", 4},
                                                  {"int64", 8},
                                                  {"real32", 4},
                                                  {"real64", 8},
                                                  {"c_int", 4},
                                                  {"c_int32_t", 4},
                                                  {"c_int64_t", 8},
                                                  {"c_long", 8},
                                                  {"c_size_t", 8},
                                                  {"c_float", 4},
                                                  {"c_double", 8},
                                                  {"c_float_complex", 4},
                                                  {"c_double_complex", 8},
                                                  {"sp", 4},
                                                  {"dp", 8},
                                                  {"kind(1.0d0)", 8},
                                                  {"kind(1d0)", 8},
                                                  {"kind(0d0)", 8},
                                                  {"", 4}};
    if (spelling == "doubleprecision") return "double";
    if (spelling == "doublecomplex" || spelling == "complex*16") return "double _Complex";
    if (spelling == "complex*8") return "float _Complex";
    if (spelling.starts_with("character")) return "char";
    const size_t end = std::min(spelling.find_first_of("(*"), spelling.size());
    const auto kind = kinds.find(spelling[end] == '*' ? spelling.substr(end + 1)
                                                      : replace_all(inside(spelling), "kind=", ""));
    const std::string base = spelling.substr(0, end);
    if (kind == kinds.end() || base == "type") return spelling;
    if (base == "integer" || base == "logical") return "int" + std::to_string(8 * kind->second) + "_t";
    return std::string(kind->second == 8 ? "double" : "float") + (base == "complex" ? " _Complex" : "");
}

/// Empty if a side is assumed.
std::string count_of_shape(const std::string& shape) {
    std::vector<std::string> sides = items_in(shape);
    for (auto& side : sides) {
        if (side.empty() || side.ends_with('*') || side.ends_with(':')) return "";
        if (const size_t colon = side.find(':'); colon != std::string::npos)
            side = side.substr(colon + 1) + " - (" + side.substr(0, colon) + ") + 1";
        if (sides.size() > 1 && !is_identifier(side)) side = "(" + side + ")";
    }
    return replace_all(join(sides, "*"), "**", "^");
}

/// The type with its attributes, and what is declared; nothing if the statement declares nothing.
std::optional<std::pair<std::string, std::string>> declaration_in(const std::string& statement) {
    for (const std::string word : {"integer", "real", "double precision", "double complex", "complex",
                                   "logical", "type", "character"}) {
        if (!statement.starts_with(word)) continue;
        if (const size_t colons = statement.find("::"); colons != std::string::npos)
            return std::pair(statement.substr(0, colons), statement.substr(colons + 2));
        if (statement.find('=') != std::string::npos && statement.find("kind") == std::string::npos) break;
        const size_t next = std::min(statement.find_first_not_of(' ', word.size()), statement.size());
        const size_t end = std::min(statement[next] == '('   ? statement.find(')') + 1
                                    : statement[next] == '*' ? statement.find(' ', next)
                                                             : next,
                                    statement.size());
        return std::pair(statement.substr(0, end), statement.substr(end));
    }
    return std::nullopt;
}

void note_declared(const std::vector<std::string>& attributes, const std::string& declared,
                   SourceParameter& parameter) {
    const auto has = [&](const char* attribute) { return std::ranges::count(attributes, attribute) != 0; };
    std::string shape = inside(declared);
    for (const auto& each : attributes)
        shape = shape.empty() && each.starts_with("dimension") ? inside(each) : shape;
    parameter.type = c_type_of(attributes[0]);
    parameter.is_reference = !has("value");
    if (shape.empty() && !has("intent(out)") && !has("intent(inout)")) return;
    parameter.type += "*";
    parameter.count = shape.empty() ? "1" : count_of_shape(shape);
    parameter.access = has("intent(out)")     ? Access::write
                       : has("intent(inout)") ? Access::readwrite
                                              : Access::read;
}

/// Where no `intent` says so, an assignment shows an output.
void note_assignment(const std::string& statement, SourceParameter& parameter) {
    if (parameter.access == Access::write || parameter.access == Access::readwrite) return;
    for (size_t at = 0; (at = statement.find(parameter.name, at)) != std::string::npos; ++at) {
        if (at > 0 && statement[at - 1] != ')') continue;
        size_t end = at + parameter.name.size();
        for (int depth = 0; end < statement.size() && (depth > 0 || statement[end] == '('); ++end)
            depth += statement[end] == '(' ? 1 : statement[end] == ')' ? -1 : 0;
        if (statement[end] != '=' || statement[end + 1] == '=') continue;
        if (parameter.access == Access::value)
            std::tie(parameter.type, parameter.count) = std::pair(parameter.type + "*", "1");
        parameter.access = Access::readwrite;
        return;
    }
}

std::optional<SourceFunction> procedure_in(const std::string& statement) {
    const std::vector<std::string> words = split(statement, " \t(");
    const auto keyword = std::ranges::find_if(
        words, [](const auto& each) { return each == "subroutine" || each == "function"; });
    if (keyword == words.end() || keyword + 1 == words.end() || words[0] == "end") return std::nullopt;
    SourceFunction function{keyword[1]};
    const std::string rest = statement.substr(statement.find(*keyword));
    for (const auto& name : split(inside(rest.substr(0, rest.find(')') + 1)), ", \t")) {
        // Without a declaration, the first letter gives the type.
        function.parameters.push_back(
            {.name = name, .type = name[0] >= 'i' && name[0] <= 'n' ? "int" : "float", .is_reference = true});
    }
    return function;
}

}  // namespace

std::vector<SourceFunction> fortran_functions_in(const std::filesystem::path& source) {
    std::vector<SourceFunction> functions;
    bool is_in_interface = false;
    for (const auto& line : statements_of(source)) {
        const std::string statement = trim(line);
        const std::string bare = replace_all(statement, " ", "");
        if (bare.starts_with("interface") || bare.starts_with("endinterface"))
            is_in_interface = bare[0] == 'i';
        if (is_in_interface) continue;
        for (size_t i = 0; !functions.empty() && i < functions.back().parameters.size(); ++i)
            note_assignment(bare, functions.back().parameters[i]);
        if (auto function = procedure_in(statement)) {
            functions.push_back(std::move(*function));
        } else if (const auto declaration = declaration_in(statement); declaration && !functions.empty()) {
            auto& parameters = functions.back().parameters;
            for (const auto& declared : items_in(declaration->second)) {
                const auto found = std::ranges::find(parameters, declared.substr(0, declared.find('(')),
                                                     &SourceParameter::name);
                if (found != parameters.end()) note_declared(items_in(declaration->first), declared, *found);
            }
        }
    }
    return functions;
}

}  // namespace perfcal
