"""Seconds that NumPy takes for a block-bootstrap interval of a Sharpe ratio."""
import math
import sys
import timeit

import numpy as np

RESAMPLES = 2000
count = int(sys.argv[1])
random = np.random.default_rng(1)
returns = random.normal(0, 0.01, count)


def interval():
    block = math.ceil(count ** (1 / 3))
    wrapped = np.concatenate([returns, returns[: block - 1]])
    blocks = np.lib.stride_tricks.sliding_window_view(wrapped, block)
    batch, ratios = max(1, 50000 // count), []  # a batch stays in cache
    for _ in range(0, RESAMPLES, batch):
        starts = random.integers(count, size=(batch, math.ceil(count / block)))
        drawn = blocks[starts].reshape(batch, -1)[:, :count]
        ratios.append(drawn.mean(axis=1) / drawn.std(axis=1, ddof=1))
    return np.quantile(np.concatenate(ratios), [0.025, 0.975])


print(min(timeit.repeat(interval, number=1, repeat=5)))
