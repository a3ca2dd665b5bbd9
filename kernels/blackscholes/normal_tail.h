// The standard normal distribution beyond |d|, over exp(-d*d/2), as a polynomial in t = NORMAL_TAIL_T(|d|).
// Formula 26.2.17 of Abramowitz and Stegun; the distribution is good to 7.5e-8.
#define NORMAL_TAIL_T(magnitude) (1.0f / (1.0f + 0.2316419f * (magnitude)))
#define NORMAL_TAIL(t)   \
    (0.39894228f * (t) * \
     (0.31938153f + (t) * (-0.35656378f + (t) * (1.78147794f + (t) * (-1.82125598f + (t)*1.33027443f)))))
