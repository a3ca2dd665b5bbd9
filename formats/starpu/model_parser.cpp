#include "core/error.h"
#include "core/text.h"
#include "formats/numbers.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {
namespace {

constexpr size_t longest_entry = 254;  // StarPU reads each into 256 bytes

class ModelParser {
public:
    ModelParser(std::string name, std::string_view text, Strictness strictness)
        : name_(std::move(name)), rest_(text), is_lenient_(strictness == Strictness::lenient) {
        if (is_lenient_ && rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    }

    ParsedModel parse() {
        const int64_t format = count("the format's number");
        expected_ = "format 44 or 45";
        require(format == 44 || format == format_version);
        for (int64_t left = count("the number of combinations"); left > 0; --left) {
            Combination& combination = parsed_.file.emplace_back();
            for (int64_t devices = count("the number of devices"); devices > 0; --devices) {
                combination.devices.push_back(
                    {count("a device's type"), count("a device's index"), count("a number of cores")});
            }
            require(is_lenient_ || !combination.devices.empty());
            for (int64_t each = count("the number of implementations"); each > 0; --each)
                combination.implementations.push_back(implementation(format));
        }
        while (advance()) parsed_.undeclared_entries += has_entry_length() ? 1 : 0;
        return std::move(parsed_);
    }

    /// Of any format, so that one that cannot be read is named.
    bool starts_with_format() {
        const int64_t format = advance() ? parse_integer(record_).value_or(0) : 0;
        return format >= 42 && format < 100 && advance() && words_.size() == 1;
    }

private:
    Implementation implementation(int64_t format) {
        Implementation found;
        int64_t entries = count("the number of entries");
        found.power_law = numbers("a power law's nine numbers");
        require(words_.size() == 9);
        found.offset_law = numbers("the three numbers a, b and c");
        require(words_.size() == 3);
        if (format == format_version) {
            found.coefficients = numbers("a multiple regression's coefficients");
            require(is_lenient_ || parse_plain(words_[0]) == static_cast<double>(words_.size() - 1));
        }
        for (; entries > 0; --entries) add_entry(found);
        return found;
    }

    /// With its flops or without.
    bool has_entry_length() const { return words_.size() == 7 || words_.size() == 8; }

    void add_entry(Implementation& implementation) {
        next("an entry (footprint, size, flops, mean, deviation, two sums, count)");
        require(has_entry_length() && (is_lenient_ || record_.size() <= longest_entry));
        const auto footprint = parse_integer<uint32_t>(replace_all(lower_case(words_[0]), "0x", ""), 16);
        const auto size = parse_integer<uint64_t>(words_[1]);
        const auto mean_us = parse_plain(words_[words_.size() - 5]);
        const auto samples = parse_integer<uint32_t>(words_.back());
        require(footprint && size && mean_us && samples);
        for (size_t i = 2; i + 1 < words_.size() && !is_lenient_; ++i) {
            const double value = parse_plain(words_[i]).value_or(-1);
            require(value >= 0 || (std::isnan(value) && i == 2 && words_.size() == 8));
        }
        parsed_.repeated_entries += implementation.entries.count(*footprint);
        implementation.entries[*footprint] = {record_, *samples, static_cast<int64_t>(*size), *mean_us};
    }

    /// Moves to the next line that is more than a comment; false if there is none.
    bool advance() {
        for (words_.clear(); words_.empty() && !rest_.empty(); ++line_) {
            const std::string_view line = rest_.substr(0, rest_.find('\n'));
            rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
            record_ = trim(line.substr(0, line.find('#')));
            words_ = split(record_);
        }
        return !words_.empty();
    }

    void next(std::string_view what) {
        expected_ = what;
        require(advance());
    }

    std::string numbers(std::string_view what) {
        next(what);
        for (const auto& word : words_) require(is_lenient_ || parse_plain(word));
        return record_;
    }

    int64_t count(std::string_view what) {
        next(what);
        const int64_t number = parse_integer<int32_t>(record_).value_or(-1);
        require(number >= 0);
        return number;
    }

    void require(bool holds) const {
        if (holds) return;
        throw Error("{}:{}: expected {}{}", name_, line_, expected_,
                    words_.empty() ? ", and the file ends" : " here");
    }

    std::string name_;
    std::string_view rest_;
    bool is_lenient_;
    size_t line_ = 0;
    std::string record_;
    std::vector<std::string> words_;  ///< the record's
    std::string_view expected_;
    ParsedModel parsed_;
};

}  // namespace

ParsedModel parse_model(const std::string& name, std::string_view text, Strictness strictness) {
    return trim(text).empty() ? ParsedModel{} : ModelParser(name, text, strictness).parse();
}

bool is_model_text(std::string_view start) {
    return start.find("# Performance Model Version") != std::string_view::npos ||
           ModelParser("", start, Strictness::lenient).starts_with_format();
}

}  // namespace perfcal::starpu
