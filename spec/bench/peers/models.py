"""scikit-learn's side of spec/bench/models_bench.lua.

The argument is one job, in JSON. The answer is a line with the least time in
seconds, followed by the first predictions. With no argument it names its BLAS.
"""

import json
import sys
import time

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info

COMPARED = 50


def least_time(action):
    times = []
    while sum(times) < 0.5 and len(times) < 50:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def gamma(sigma):
    return 1 / (2 * sigma**2)


def make_model(job):
    if "sigma" not in job:
        return LinearRegression()
    width, alpha = gamma(job["sigma"]), job["lambda"]
    if "rank" in job:
        features = Nystroem(gamma=width, n_components=job["rank"], random_state=1)
        return make_pipeline(features, Ridge(alpha, fit_intercept=False))
    return KernelRidge(kernel="rbf", gamma=width, alpha=alpha)


def fit(job, x, y, at):
    model = make_model(job)
    return least_time(lambda: model.fit(x, y)), model


def predict(job, x, y, at):
    model = make_model(job).fit(x, y)
    batch = at[: job["batch"]]
    return least_time(lambda: model.predict(batch)), model


def walk(job, x, y, at):
    """Times one step in every `sample`, and scales up."""
    model, sample = make_model(job), job["sample"]
    ends = range(job["start"] + job["block"], len(x) + 1, job["block"])
    model.fit(x, y)
    start = time.perf_counter()
    for end in ends[sample // 2 :: sample]:
        model.fit(x[:end], y[:end]).predict(at[: job["block"]])
    return (time.perf_counter() - start) * sample, model.fit(x, y)


def tune(job, x, y, at):
    grid = {"gamma": [gamma(s) for s in job["sigmas"]], "alpha": job["lambdas"]}
    search = GridSearchCV(
        KernelRidge(kernel="rbf"),
        grid,
        cv=TimeSeriesSplit(5, gap=job["gap"]),
        scoring="neg_mean_squared_error",
    )
    return least_time(lambda: search.fit(x, y)), search


def describe_blas():
    blas = next(i for i in threadpool_info() if i["user_api"] == "blas")
    print("OpenBLAS {version}, {architecture}, {num_threads} threads".format(**blas))


def run(job):
    x, y, at = (
        np.fromfile(f"{job['folder']}/{name}").reshape(-1, job[columns])
        for name, columns in (("x", "inputs"), ("y", "outputs"), ("at", "inputs"))
    )
    tasks = {"fit": fit, "predict": predict, "walk": walk, "tune": tune}
    seconds, model = tasks[job["task"]](job, x, y, at)
    print(seconds, *model.predict(at[:COMPARED]).ravel().tolist())


if len(sys.argv) > 1:
    run(json.loads(sys.argv[1]))
else:
    describe_blas()
