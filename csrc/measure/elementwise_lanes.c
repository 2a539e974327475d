#include "base/elementary.h"
#include "measure/elementwise.h"

KBP_INLINE kbp_lanes truth(kbp_mask mask) {
  return kbp_lanes_select(mask, kbp_lanes_fill(1), kbp_lanes_fill(0));
}

KBP_INLINE kbp_lanes power(kbp_lanes a, kbp_lanes b) {
  if (!kbp_mask_bits(b != kbp_lanes_fill(2)))
    return a * a;
  for (int i = 0; i < KBP_LANES; i++)
    a[i] = b[i] == 2 ? a[i] * a[i] : pow(a[i], b[i]);
  return a;
}

/* The minimum and maximum of lanes already pass on a NaN in `b`. */
KBP_INLINE kbp_lanes unless_nan(kbp_lanes a, kbp_lanes result) {
  return kbp_lanes_select(a <= kbp_lanes_fill(INFINITY), result, a);
}

KBP_INLINE kbp_lanes fetch(kbp_operand x, size_t tile, size_t t, int lane) {
  return kbp_lanes_load(x.values + tile * x.per_tile + t * x.per_step + lane);
}

KBP_INLINE kbp_lanes apply(kbp_operation operation, const kbp_operand *x,
                           size_t tile, size_t t, int lane) {
  bool is_unary = operation >= KBP_NEGATE && operation <= KBP_COPY;
  kbp_lanes a = fetch(x[0], tile, t, lane);
  kbp_lanes b = is_unary ? a : fetch(x[1], tile, t, lane);
  switch (operation) {
  case KBP_ADD:
    return a + b;
  case KBP_SUBTRACT:
    return a - b;
  case KBP_MULTIPLY:
    return a * b;
  case KBP_DIVIDE:
    return a / b;
  case KBP_POWER:
    return power(a, b);
  case KBP_SMALLER:
    return unless_nan(a, kbp_lanes_min(a, b));
  case KBP_LARGER:
    return unless_nan(a, kbp_lanes_max(a, b));
  case KBP_BELOW:
    return truth(a < b);
  case KBP_AT_MOST:
    return truth(a <= b);
  case KBP_ABOVE:
    return truth(a > b);
  case KBP_AT_LEAST:
    return truth(a >= b);
  case KBP_NEGATE:
    return 0 - a;
  case KBP_ABSOLUTE:
    return kbp_lanes_abs(a);
  case KBP_ROOT:
    return kbp_lanes_sqrt(a);
  case KBP_LOGARITHM:
    return kbp_lanes_log(a);
  case KBP_EXPONENTIAL:
    return kbp_lanes_exp(a);
  case KBP_CHOOSE:
    return kbp_lanes_select(a != kbp_lanes_fill(0), b,
                            fetch(x[2], tile, t, lane));
  default:
    return a;
  }
}

KBP_INLINE void apply_all(kbp_operation operation, const kbp_operand *operands,
                          size_t tiles, size_t steps, double *out) {
  kbp_operand x[] = {operands[0], operands[1], operands[2]};
  for (size_t tile = 0; tile < tiles; tile++)
    for (size_t t = 0; t < steps; t++, out += KBP_TILE)
#pragma GCC unroll 4
      for (int lane = 0; lane < KBP_TILE; lane += KBP_LANES)
        kbp_lanes_store(out + lane, apply(operation, x, tile, t, lane));
}

void KBP_LEVEL(kbp_elementwise)(kbp_operation operation,
                                const kbp_operand *operands, size_t tiles,
                                size_t steps, double *out) {
#define CASE(constant)                                                         \
  case constant:                                                               \
    apply_all(constant, operands, tiles, steps, out);                          \
    break
  switch (operation) {
    CASE(KBP_ADD);
    CASE(KBP_SUBTRACT);
    CASE(KBP_MULTIPLY);
    CASE(KBP_DIVIDE);
    CASE(KBP_POWER);
    CASE(KBP_SMALLER);
    CASE(KBP_LARGER);
    CASE(KBP_BELOW);
    CASE(KBP_AT_MOST);
    CASE(KBP_ABOVE);
    CASE(KBP_AT_LEAST);
    CASE(KBP_NEGATE);
    CASE(KBP_ABSOLUTE);
    CASE(KBP_ROOT);
    CASE(KBP_LOGARITHM);
    CASE(KBP_EXPONENTIAL);
    CASE(KBP_COPY);
    CASE(KBP_CHOOSE);
  }
#undef CASE
}
