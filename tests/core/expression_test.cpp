#include "core/expression.h"

#include "core/units.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

double at_ten(const std::string& text, Arithmetic arithmetic = Arithmetic::integer) {
    return Expression(text, {"n"}, arithmetic).evaluate(std::vector{10.0});
}

TEST(Expression, FollowsThePrecedenceOfC) {
    const std::map<std::string, double> cases{
        {"2+3*n", 32},
        {"(2+3)*n", 50},
        {"n-3-2", 5},
        {"2*n^2", 200},
        {"2^3^2", 512},
        {"n%4", 2},
        {"-n+12", 2},
        {"n*-2", -20},
        {"n<=10", 1},
        {"n>5 && n!=10", 0},
        {"n==3 || n%2==0", 1},
        {"n>5 ? 7 : 8", 7},
        {"ceil_div(n, 4)", 3},
        {"min(n, 4)+max(n,4)", 14},
        {"-2^2", -4},
        {"2^-1*n", 5},
        {"n>5 ? n>20 ? 1 : 2 : 3", 2},
        {"min(n, 7, 9)", 7},
        {"-7%4", -3},
        {"n%2.5", 0},
        {"log2(1024)", 10},
        {"1e3*n", 10000},
    };
    for (const auto& [text, value] : cases) EXPECT_EQ(at_ten(text), value) << text;
}

TEST(Expression, DividesCountsAsIntegersAndFlopsAsReals) {
    EXPECT_EQ(at_ten("(n+3)/4*4"), 12);
    EXPECT_EQ(at_ten("1/4*n", Arithmetic::real), 2.5);
}

TEST(Expression, NamesWhatIsWrong) {
    EXPECT_THAT(error_of([] { at_ten("2*N"); }), HasSubstr("did you mean 'n'?"));
    EXPECT_THAT(error_of([] { at_ten("ceildiv(n, 2)"); }), HasSubstr("did you mean 'ceil_div'?"));
    EXPECT_THAT(error_of([] { at_ten("1,000"); }), HasSubstr("comma"));
    for (const char* text :
         {"", "n = 4", "2*", "(n", "n n", "n << 2", "2n", "n ? 1", "min", "sqrt(n, 2)", "ceil_div(n)"}) {
        EXPECT_THAT(error_of([&] { at_ten(text); }), HasSubstr("bad expression")) << text;
    }
}

TEST(Expression, RefusesNestingOver64Deep) {
    const auto nested = [](size_t depth) { return std::string(depth, '(') + "n" + std::string(depth, ')'); };
    EXPECT_EQ(at_ten(nested(64)), 10);
    for (const size_t depth : {65, 400'000}) {
        EXPECT_THAT(error_of([&] { at_ten(nested(depth)); }), HasSubstr("nested over 64"));
    }
}

TEST(Units, ReadsDurationsAndSizesAsPeopleTypeThem) {
    EXPECT_EQ(parse_duration("500ms"), 0.5);
    EXPECT_EQ(parse_duration("1.5 M"), 90);
    EXPECT_EQ(parse_duration("45"), 45);
    for (const char* text : {"1048576", "2^20", "1MiB", "1024 kib", "1.048576e6"}) {
        EXPECT_EQ(parse_size(text), mib);
    }
    for (const char* text : {"", "0s", "-1s", "soon", "inf", "1,5s"}) {
        EXPECT_THROW(parse_duration(text), Error) << text;
    }
    for (const char* text : {"", "0", "-4", "1.5", "nan", "2^60", "1,024", "4k"}) {
        EXPECT_THROW(parse_size(text), Error) << text;
    }
}

TEST(Units, PrintsThreeDigits) {
    EXPECT_EQ(format_time(0.0421), "42.1 ns");
    EXPECT_EQ(format_time(999.7), "1.00 ms");
    EXPECT_EQ(format_number(53394.4), "53394");
    EXPECT_EQ(format_bytes(1.5 * gib), "1.5 GiB");
}

}  // namespace
}  // namespace perfcal::test
