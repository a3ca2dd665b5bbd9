#include <math.h>
#include <stdint.h>

// Maps the random inputs from [-1, 1] to prices and terms that a market has.
void blackscholes_init(int64_t len, float rate, float volatility, float* spot, float* strike, float* years,
                       float* call, float* put) {
    (void)rate, (void)volatility, (void)call, (void)put;
#pragma omp parallel for
    for (int64_t i = 0; i < len; ++i) {
        spot[i] = 60 + 40 * spot[i];
        strike[i] = 60 + 40 * strike[i];
        years[i] = 2.75F + 2.5F * years[i];
    }
}

void blackscholes_reference(int64_t len, float rate, float volatility, const float* spot, const float* strike,
                            const float* years, float* call, float* put) {
#pragma omp parallel for
    for (int64_t i = 0; i < len; ++i) {
        const double deviation = volatility * sqrt(years[i]);
        const double discounted = strike[i] * exp(-(double)rate * years[i]);
        const double d1 = log(spot[i] / discounted) / deviation + deviation / 2;
        const double price =
            (spot[i] * erfc(-d1 * M_SQRT1_2) - discounted * erfc((deviation - d1) * M_SQRT1_2)) / 2;
        call[i] = (float)price;
        put[i] = (float)(price - spot[i] + discounted);
    }
}
