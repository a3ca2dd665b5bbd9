#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/compiler_options.h"
#include "core/declared_type.h"
#include "core/text.h"
#include "host/signatures.h"
#include "host/source_text.h"

namespace perfcal {
namespace {

using Tokens = std::span<const std::string>;

constexpr size_t most_struct_members = 256;

bool has_token(Tokens tokens, std::string_view wanted) {
    return std::ranges::find(tokens, wanted) != tokens.end();
}

int nesting_of(const std::string& token) {
    if (token == "(" || token == "[" || token == "{") return 1;
    return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// Just past the bracket that closes the one at `open`.
size_t past_brackets(Tokens tokens, size_t open) {
    int depth = 0;
    for (size_t at = open; at < tokens.size(); ++at) {
        if ((depth += nesting_of(tokens[at])) <= 0) return at + 1;
    }
    return tokens.size();
}

Tokens within_brackets(Tokens tokens, size_t open) {
    return tokens.subspan(open + 1, std::max(past_brackets(tokens, open), open + 2) - open - 2);
}

/// Those between separators that are in no brackets.
std::vector<Tokens> parts_of(Tokens tokens, std::string_view separator) {
    std::vector<Tokens> parts;
    int depth = 0;
    size_t start = 0;
    for (size_t at = 0; at <= tokens.size(); ++at) {
        if (at < tokens.size() && (depth > 0 || tokens[at] != separator)) {
            depth += nesting_of(tokens[at]) + (tokens[at] == "<" ? 1 : 0) - (tokens[at] == ">" ? 1 : 0);
            continue;
        }
        if (at > start) parts.push_back(tokens.subspan(start, at - start));
        start = at + 1;
    }
    return parts;
}

std::string spelt(Tokens tokens) {
    std::string text;
    for (size_t i = 0; i < tokens.size(); ++i) {
        const bool is_apart =
            i > 0 && is_identifier(tokens[i]) && (is_identifier(tokens[i - 1]) || tokens[i - 1] == "*");
        text += (is_apart ? " " : "") + tokens[i];
    }
    return text;
}

/// Only an element that is plainly assigned is not read, and a pointer that is passed on may be both.
Access access_in(Tokens body, const std::string& name) {
    bool is_read = false;
    bool is_written = false;
    for (size_t at = 0; at + 1 < body.size(); ++at) {
        if (body[at] != name) continue;
        if (body[at + 1] != "[" || (at > 0 && body[at - 1] == "&")) return Access::readwrite;
        size_t end = at + 1;
        while (end < body.size() && (body[end] == "[" || body[end] == "."))
            end = body[end] == "[" ? past_brackets(body, end) : end + 2;
        std::string next;
        for (; end < body.size() && next.size() < 3 && body[end].find_first_of("=+-*/%|&^<>") == 0; ++end)
            next += body[end];
        const bool is_assigned = next.starts_with('=') && !next.starts_with("==");
        const bool is_compared = next.starts_with("==") || next.starts_with("<=") || next.starts_with(">=");
        const bool is_stepped =
            at > 1 && body[at - 1] == body[at - 2] && body[at - 1].find_first_of("+-") == 0;
        is_read |= !is_assigned;
        is_written |= is_stepped || next.starts_with("++") || next.starts_with("--") ||
                      (!is_compared && next.find('=') != std::string::npos);
    }
    return !is_written ? Access::read : is_read ? Access::readwrite : Access::write;
}

class DeclarationReader {
public:
    std::vector<SourceFunction> read(Tokens tokens) {
        size_t start = 0;
        for (size_t at = 0; at < tokens.size();) {
            const Tokens head = tokens.subspan(start, at - start);
            if (tokens[at] == ";" || tokens[at] == "}" || (tokens[at] == "{" && opens_scope(head))) {
                if (tokens[at] == ";") note_declaration(head);
                start = ++at;
            } else if (tokens[at] == "{" && !has_token(head, "typedef") &&
                       note_function(head, within_brackets(tokens, at))) {
                start = at = past_brackets(tokens, at);
            } else {
                at = nesting_of(tokens[at]) > 0 ? past_brackets(tokens, at) : at + 1;
            }
        }
        return std::move(functions_);
    }

private:
    static bool opens_scope(Tokens head) {
        return has_token(head, "namespace") || (!head.empty() && head.back() == "\"");
    }

    SourceParameter declarator_of(Tokens tokens) const {
        tokens = tokens.first(std::ranges::find(tokens, "=") - tokens.begin());
        const auto bracket = static_cast<size_t>(std::ranges::find(tokens, "[") - tokens.begin());
        SourceParameter declared;
        std::vector<std::string> sides;
        for (size_t at = bracket; at < tokens.size() && tokens[at] == "["; at = past_brackets(tokens, at))
            sides.push_back(spelt(within_brackets(tokens, at)));
        if (sides.size() == 1) declared.count = sides[0];
        if (sides.size() > 1 && !sides[0].empty()) declared.count = "(" + join(sides, ")*(") + ")";
        const bool is_named = bracket > 1 && is_identifier(tokens[bracket - 1]);
        if (is_named) declared.name = tokens[bracket - 1];
        declared.type = spelt(tokens.first(bracket - (is_named ? 1 : 0))) + (sides.empty() ? "" : "*");
        const std::string base = base_name_of(declared.type);
        if (const auto known = types_.find(base); known != types_.end()) {
            declared.members = known->second.members;
            if (const size_t place = declared.type.rfind(base); place != std::string::npos)
                declared.type.replace(place, base.size(), known->second.type);
        }
        return declared;
    }

    /// "float x, *y" declares two.
    void add_declarators(Tokens statement, std::vector<SourceParameter>& all) const {
        std::string type;
        for (const Tokens part : parts_of(statement, ",")) {
            std::vector<std::string> whole = tokens_of(type);
            whole.insert(whole.end(), part.begin(), part.end());
            type = base_name_of(all.emplace_back(declarator_of(whole)).type);
        }
    }

    /// None if any is itself a struct, or they are too many to list.
    std::vector<SourceParameter> members_in(Tokens body) const {
        std::vector<SourceParameter> members;
        if (has_token(body, "(") || has_token(body, "{")) return members;
        for (const Tokens statement : parts_of(body, ";")) add_declarators(statement, members);
        const bool is_flat =
            std::ranges::all_of(members, [](const auto& each) { return each.members.empty(); });
        return is_flat && members.size() <= most_struct_members ? members : std::vector<SourceParameter>{};
    }

    void note_declaration(Tokens tokens) {
        if (tokens.size() < 3) return;
        const auto brace = static_cast<size_t>(std::ranges::find(tokens, "{") - tokens.begin());
        if (has_token(tokens, "__constant__")) {
            std::vector<std::string> plain(tokens.begin(), tokens.end());
            std::erase_if(plain, [](const auto& each) {
                return each == "__constant__" || each == "__device__" || each == "static";
            });
            if (!has_token(tokens, "=")) add_declarators(plain, symbols_);
        } else if (brace < tokens.size() && has_token(tokens.first(brace), "struct")) {
            const auto members = members_in(within_brackets(tokens, brace));
            for (const auto& name : {tokens[brace - 1], tokens.back()}) {
                if (is_identifier(name) && name != "struct")
                    types_[name] = {.type = name, .members = members};
            }
        } else if (tokens[0] == "typedef") {
            const SourceParameter alias = declarator_of(tokens.subspan(1));
            types_[alias.name] = alias;
        } else if (tokens[0] == "using" && tokens[2] == "=") {
            types_[tokens[1]] = {.type = spelt(tokens.subspan(3))};
        }
    }

    /// Where its parameters open: after the first name that is no attribute.
    static std::optional<size_t> parameters_at(Tokens head) {
        for (size_t at = 1; at < head.size(); ++at) {
            if (head[at] != "(") continue;
            const std::string& name = head[at - 1];
            const size_t end = past_brackets(head, at);
            const bool is_last =
                !has_token(head.subspan(end), "(") || (end < head.size() && head[end] == "__attribute__");
            if (is_identifier(name) && !name.starts_with("__") && is_last) return at;
            at = end - 1;
        }
        return std::nullopt;
    }

    bool note_function(Tokens head, Tokens body) {
        const auto open = parameters_at(head);
        if (!open || has_token(head.first(*open), "struct")) return false;
        const Tokens before = head.first(*open - 1);
        SourceFunction& function = functions_.emplace_back(SourceFunction{head[*open - 1]});
        function.is_kernel =
            has_token(before, "__global__") || has_token(before, "__kernel") || has_token(before, "kernel");
        function.is_template = has_token(before, "template");
        function.is_static = has_token(before, "static") || has_token(before, "inline");
        const std::string text = spelt(body);
        const auto says = [&](std::string_view words) { return text.find(words) != std::string::npos; };
        function.has_dynamic_shared_memory = says("extern __shared__");
        function.dimensions = says("Idx.z") || says("_id(2)") ? 3 : says("Idx.y") || says("_id(1)") ? 2 : 1;
        for (const Tokens part : parts_of(within_brackets(head, *open), ",")) {
            if (part.size() == 1 && part[0] == "void") continue;
            SourceParameter& parameter = function.parameters.emplace_back(declarator_of(part));
            parameter.access = access_of(parameter, body);
        }
        std::ranges::copy_if(symbols_, std::back_inserter(function.symbols),
                             [&](const auto& each) { return has_token(body, each.name); });
        return true;
    }

    static Access access_of(const SourceParameter& parameter, Tokens body) {
        const DeclaredType::Kind kind = declared_type(parameter.type).kind;
        const std::string pointee = parameter.type.substr(0, parameter.type.find('*'));
        if (kind == DeclaredType::Kind::local_pointer) return Access::local;
        if (kind == DeclaredType::Kind::image)
            return pointee.find("write_only") != std::string::npos ? Access::write : Access::read;
        if (pointee == parameter.type) return Access::value;
        const std::vector<std::string> words = split(pointee);
        const bool is_constant =
            has_token(words, "const") || has_token(words, "constant") || has_token(words, "__constant");
        return is_constant ? Access::read : access_in(body, parameter.name);
    }

    std::map<std::string, SourceParameter> types_;
    std::vector<SourceParameter> symbols_;
    std::vector<SourceFunction> functions_;
};

}  // namespace

std::vector<SourceFunction> c_functions_in(const std::string& text) {
    return DeclarationReader().read(tokens_of(text));
}

std::optional<SourceFunction> find_function(const std::filesystem::path& source, const std::string& entry) {
    const bool is_fortran = language_of(source) == Language::fortran;
    const std::string name = base_name_of(entry.substr(0, entry.find('<')));
    for (auto& function : is_fortran ? fortran_functions_in(source) : c_functions_in(read_file(source))) {
        if (is_fortran ? same_but_for_case(function.name, name) : function.name == name)
            return std::move(function);
    }
    return std::nullopt;
}

}  // namespace perfcal
