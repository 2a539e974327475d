"""The pcvar training loop in Numba, compiled apart for each environment.

    cvar.py PRICES.csv

For each line "environment batch episodes" of its input, trains once and prints
the seconds a step. The loop is kbp's: the same policies, predictor grids and
updates. It plays one episode at a time so that its record stays in cache, keeps
each step's cell for the backward pass, and draws with an inlined generator
under fastmath.
"""

import sys
import time

import numpy as np
from numba import njit, uint64

Q, STEPS = 0.1, 50
inline = njit(inline="always", fastmath=True, error_model="numpy")
compiled = njit(fastmath=True, error_model="numpy")


@inline
def uniform(s):
    """xoshiro256+"""
    bits, shifted = s[0] + s[3], s[1] << uint64(17)
    s[2] ^= s[0]
    s[3] ^= s[1]
    s[1] ^= s[2]
    s[0] ^= s[3]
    s[2] ^= shifted
    s[3] = (s[3] << uint64(45)) | (s[3] >> uint64(19))
    return np.int64(bits >> uint64(11)) * 2.0**-53


@inline
def locate(x, low, density, nodes):
    place = min(max((x - low) * density, 0.0), nodes - 1.000001)
    node = int(place)
    return node, place - node


@inline
def refit(table, evidence, sums, keep):
    for j in range(table.size):
        evidence[j] = keep * evidence[j] + sums[j, 1]
        table[j] += sums[j, 0] / (evidence[j] + 5.0)
        sums[j, 0] = sums[j, 1] = 0.0


@inline
def descend(theta, squares, gradient, batch, k, rate, low, high):
    rate /= np.sqrt(1 + k / 50)
    memory = min(k + 1, 100 + k / 10)
    for i in range(theta.size):
        g = gradient[i] / batch
        squares[i] += (g * g - squares[i]) / memory
        step = rate * g / (np.sqrt(squares[i]) + 1e-8)
        theta[i] = min(max(theta[i] - step, low), high)


@compiled
def blackjack(episodes, batch, seed, rng, history):
    theta, squares, gradient = np.array([16.5]), np.zeros(1), np.zeros(1)
    table, evidence, sums = np.full(24, Q), np.zeros(24), np.zeros((24, 2))
    cell, record = np.zeros(64, np.uint32), np.zeros((64, 4))
    eta, steps, s = -11.0, 0, seed.copy()
    for k in range(episodes // batch):
        tails, g, level = 0.0, 0.0, theta[0]
        for _ in range(batch):
            x, paid, t = 0.0, 0.0, 0
            while True:
                p = 1 / (1 + np.exp(-0.5 * (level - x)))
                hit = uniform(s) < p
                cell[t], record[t, 0] = locate(x, 0.0, 23 / 21, 24)
                cost = 0.0
                if hit:
                    card = 4 * uniform(s)
                    x += card
                    cost = 30 - card if x > 21 else -card
                record[t, 1] = 0.5 * (hit - p)
                record[t, 2], record[t, 3] = cost, paid - eta
                paid += cost
                t += 1
                if not hit or x > 21 or t == 64:
                    break
            tail = 1.0 if paid >= eta else 0.0
            after, to_go = tail, 0.0
            for i in range(t - 1, -1, -1):
                j, w = cell[i], record[i, 0]
                f = table[j] + w * (table[j + 1] - table[j])
                before = min(max(f, 0.0), 1.0)
                to_go += after * record[i, 2]
                g += record[i, 1] * (to_go + (after - before) * record[i, 3])
                sums[j, 0] += (1 - w) * (tail - f)
                sums[j, 1] += 1 - w
                sums[j + 1, 0] += w * (tail - f)
                sums[j + 1, 1] += w
                after = before
            tails += tail
            steps += t
        refit(table, evidence, sums, 800 / (800 + batch))
        eta += min(batch / 16, 5) * (tails / batch - Q)
        gradient[0] = g
        descend(theta, squares, gradient, batch, k, 0.2, 0.0, 25.0)
    return steps, theta


# The predictor's nodes: step 6, cost 11, spread 5 and position 3.
CORNERS = tuple(t + 6 * y + 66 * s for s in (0, 1) for y in (0, 1) for t in (0, 1))


def trading(real):
    """The loop for the synthetic spread, or for real prices."""
    unit = 0.005 if real else 1.0

    @compiled
    def train(episodes, batch, seed, rng, history):
        theta = np.array([0.0, 0.0, 0.0 if real else 1.0])
        squares, gradient = np.zeros(3), np.zeros(3)
        table, evidence, sums = np.full(990, Q), np.zeros(990), np.zeros((990, 2))
        cell, record = np.zeros(STEPS, np.uint32), np.zeros((STEPS, 8))
        eta, s = 0.03 if real else -3.2, seed.copy()
        for k in range(episodes // batch):
            tails = g0 = g1 = g2 = 0.0
            hold, trade, fade = 2 * theta[0], 2 * theta[1], 2 * theta[2]
            for _ in range(batch):
                z, held, paid = 0.0, 0, 0.0
                if real:
                    row = 100 + int(uniform(s) * (len(history) - 100 - STEPS))
                    hedge = history[row - 1, 2]
                    mean, precision = history[row - 1, 3], history[row - 1, 4]
                    capital = 1 / (history[row, 0] + abs(hedge * history[row, 1]))
                for t in range(STEPS):
                    if real:
                        seen = row + t - 1
                        z = history[seen, 0] - hedge * history[seen, 1]
                        z = (z - mean) * precision
                    flat = -trade * abs(held)
                    short = np.exp(fade * z - hold - trade * (1 + held) - flat)
                    long = np.exp(-fade * z - hold - trade * (1 - held) - flat)
                    middle = 1 / (1 + short + long)
                    short, long, u = short * middle, long * middle, uniform(s)
                    a = int(u >= short) + int(u >= short + middle) - 1
                    nt, record[t, 0] = locate(t, 0.0, 5 / 49, 6)
                    ny, record[t, 1] = locate((paid - eta) / unit, -12.0, 10 / 28, 11)
                    nz, record[t, 2] = locate(z, -4.0, 0.5, 5)
                    cell[t] = nt + 6 * ny + 66 * nz + 330 * (held + 1)
                    moves = short * (1 + held) + middle * abs(held) + long * (1 - held)
                    record[t, 3] = -2 * (abs(a) - short - long)
                    record[t, 4] = -2 * (abs(a - held) - moves)
                    traded = abs(a - held) + (abs(a) if t == STEPS - 1 else 0)
                    if real:
                        record[t, 5] = -2 * z * (a + short - long)
                        x, y = history[row + t, 0], hedge * history[row + t, 1]
                        move = history[row + t + 1, 0] - x
                        move -= hedge * history[row + t + 1, 1] - y
                        cost = (0.0005 * traded * (x + abs(y)) - a * move) * capital
                    else:
                        move = rng.standard_normal() - 0.2 * z
                        cost = 0.1 * traded - a * move
                        z += move
                    record[t, 6], record[t, 7] = cost, paid - eta
                    paid += cost
                    held = a
                tail = 1.0 if paid >= eta else 0.0
                after, to_go = tail, 0.0
                for t in range(STEPS - 1, -1, -1):
                    j, u, v, w = cell[t], record[t, 0], record[t, 1], record[t, 2]
                    w0, w1, w2, w3 = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
                    lower = (w0 - w0 * w, w1 - w1 * w, w2 - w2 * w, w3 - w3 * w)
                    share = lower + (w0 * w, w1 * w, w2 * w, w3 * w)
                    f = 0.0
                    for c in range(8):
                        f += share[c] * table[uint64(j + CORNERS[c])]
                    for c in range(8):
                        sums[uint64(j + CORNERS[c]), 0] += share[c] * (tail - f)
                        sums[uint64(j + CORNERS[c]), 1] += share[c]
                    before = min(max(f, 0.0), 1.0)
                    to_go += after * record[t, 6]
                    weight = to_go + (after - before) * record[t, 7]
                    g0 += weight * record[t, 3]
                    g1 += weight * record[t, 4]
                    if real:
                        g2 += weight * record[t, 5]
                    after = before
                tails += tail
            refit(table, evidence, sums, 800 / (800 + batch))
            eta += unit * min(batch / 16, 5) * (tails / batch - Q)
            gradient[0], gradient[1], gradient[2] = g0, g1, g2
            descend(theta, squares, gradient, batch, k, 0.1, -2.0, 3.0)
        return episodes // batch * batch * STEPS, theta

    return train


def describe(path, lookback=100):
    """Two prices, and the hedge, mean and precision of the rows up to each."""
    prices = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2))
    history = np.zeros((len(prices), 5))
    history[:, :2] = prices
    for row in range(lookback - 1, len(prices)):
        window = prices[row - lookback + 1 : row + 1]
        a, b = np.diff(window, axis=0).T
        hedge = a @ b / (b @ b)
        spread = window @ (1, -hedge)
        history[row, 2:] = hedge, spread.mean(), 1 / spread.std()
    return history


def main():
    rng = np.random.Generator(np.random.SFC64(1))
    seed = rng.integers(1, 2**63, 4).astype(np.uint64)
    history = describe(sys.argv[1])
    loops = {"blackjack": blackjack, "spread": trading(False), "pairs": trading(True)}
    for line in sys.stdin:
        name, batch, episodes = line.split()
        start = time.perf_counter()
        steps, _ = loops[name](int(episodes), int(batch), seed, rng, history)
        print((time.perf_counter() - start) / steps, flush=True)


main()
