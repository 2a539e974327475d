"""Seconds and megabytes that pandas takes to read a price file of one kind."""
import sys
import time

import pandas as pd

kind, path = sys.argv[1:]


def bars():
    return pd.read_csv(path, parse_dates=[0], index_col=0)


def close():
    return pd.read_csv(path, parse_dates=[0], index_col=0, usecols=[0, 4])


def strings():
    return bars().index.astype(str).tolist()


def european():
    return pd.read_csv(path, sep=";", decimal=",", thousands=".", index_col=0,
                       parse_dates=[0], date_format="%d/%m/%Y %H:%M")


def epoch():
    frame = pd.read_csv(path, header=None, index_col=0)
    frame.index = pd.to_datetime(frame.index, unit="ms")
    return frame


def long():
    frame = pd.read_csv(path, parse_dates=["date"])
    return frame.pivot(index="date", columns="symbol", values="price")


def megabytes(field):
    with open("/proc/self/status") as status:
        line = next(line for line in status if line.startswith(field))
    return int(line.split()[1]) / 1024


read, loaded, times = globals()[kind], megabytes("VmRSS"), []
while len(times) < 3 or sum(times) < 1 and len(times) < 100:
    start = time.perf_counter()
    read()
    times.append(time.perf_counter() - start)
    if len(times) == 1:
        peak = megabytes("VmHWM")
print(min(times), peak, loaded)
