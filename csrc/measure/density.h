/* Kernel density estimates from binned data, with a Gaussian kernel. */
#ifndef KBP_MEASURE_DENSITY_H
#define KBP_MEASURE_DENSITY_H

#include "base/matrix.h"

/* Estimates the density of a two-way histogram at the centres of a coarser
 * grid over the same range, as the share of the sample that each of its cells
 * would hold. Bandwidths are in the histogram's bins. `scratch` needs room for
 * counts.rows * out.cols + counts.rows + counts.cols values. */
void kbp_density_smooth(kbp_matrix counts, double row_bandwidth,
                        double col_bandwidth, kbp_matrix out, double *scratch);

#endif
