#pragma once

#include "report/plot/figure.h"

namespace perfcal {

/// Time against size on logarithmic axes, in 80 columns of ASCII, with a key and any crossovers.
void print_figure(const Figure& figure);

}  // namespace perfcal
