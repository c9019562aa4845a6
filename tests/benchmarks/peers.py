"""Times the package beside its peers, and then everything else. Run it with `make bench`."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import stats
lazy import statsmodels.api as sm
lazy from nuts import nuts
lazy from ppi_py import ppi_mean_ci

import ugtt
from ugtt.groups.classifier import out_of_sample
from ugtt.montecarlo import with_error
from ugtt.trend.simulation import simulate_series
lazy from book._tools.madison import locate

RNG = np.random.default_rng(1)
SIZES, EFFECTS, UNIFORM = [50, 100, 500, 1000], np.arange(21) / 10, stats.uniform()


def once(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def seconds(*works):
    """Each one's median time, over at least three rounds and a second. They take turns."""
    rounds, start = [], time.perf_counter()
    while len(rounds) < 3 or time.perf_counter() < start + 1:
        rounds.append([once(work)[0] for work in works])
    return np.median(rounds, axis=0)


def compare(name, ours, theirs):
    print(f"{name:44}{ours:9.3g} s {theirs:9.3g} s {theirs / ours:6.2f}×", flush=True)


def plain_numpy(n, effect, trials=100_000):
    """The talk's test in one condition, vectorised over blocks of trials."""
    critical, rejected, step = stats.t.ppf(0.975, n - 2), 0, 50_000 // n
    for _ in range(trials // step):
        p = RNG.random((step, n))
        x = RNG.standard_normal((step, n)) + effect * (RNG.random((step, n)) < p)
        mean = p.mean(axis=1)
        p -= mean[:, None]
        x -= x.mean(axis=1, keepdims=True)
        spread = np.vecdot(p, p)
        d = np.vecdot(p, x) / spread
        variance = (np.vecdot(x, x) - n * mean * (1 - mean) * d**2) / (n - 2)
        rejected += ((variance > 0) & (d**2 * spread > critical**2 * variance)).sum()
    return rejected / trials


def grid(trials=100_000):
    return ugtt.simulate(
        n=SIZES, effect=EFFECTS, probabilities=UNIFORM, trials=trials, progress=False
    )


def sample(n):
    p = RNG.random(n)
    return RNG.normal(size=n) + 0.1 * p, p


def against_statsmodels(n, cluster=None):
    x, p = sample(n)
    options = {"cov_type": "HC2"}
    if cluster is not None:
        options = {"cov_type": "cluster", "cov_kwds": {"groups": cluster}}
    bare, checked, theirs = seconds(
        lambda: ugtt.ttest(x, p, cluster=cluster, method="robust", check=False).pvalue,
        lambda: ugtt.ttest(x, p, cluster=cluster).pvalue,
        lambda: sm.OLS(x, np.c_[np.ones(n), p]).fit(**options).pvalues,
    )
    name = f"ttest, {n:,} rows{'' if cluster is None else ', clustered'}"
    compare(f"{name}, unchecked", bare, theirs)
    compare(f"{name}, default", checked, theirs)


def with_ppi(x, p, group, n):
    """PPI++ for the gap. ppi_py predicts outcomes, not regressors, so the gap is written as
    the mean of a linearised term, with p in the place of the group as its prediction."""
    member = group[:n]
    share, one, two = member.mean(), x[:n][member].mean(), x[:n][~member].mean()
    true, guessed = (
        one - two + g * (x - one) / share - (1 - g) * (x - two) / (1 - share)
        for g in (group, p)
    )
    return np.ravel(ppi_mean_ci(true[:n], guessed[:n], guessed[n:], alpha=0.05))


def with_ugtt(x, p, group, n):
    labels = np.r_[group[:n], np.full(len(x) - n, np.nan)]
    return ugtt.ttest(x, p, known=labels, check=False).confidence_interval()


def against_ppi():
    """Both on the book's real tasks, with 300 labels among 2,000 people; then on a million."""
    found = []
    for path in sorted(Path("book/data/tasks").glob("*.csv")):
        table = pd.read_csv(path, keep_default_na=False)
        group, x = (table.iloc[:, 0] == table.iloc[0, 0]).to_numpy(), table.iloc[:, 1]
        x = (x if x.dtype.kind in "if" else x == x.max()).to_numpy(float)
        p, truth = (
            out_of_sample(table.iloc[:, 2:], group),
            x[group].mean() - x[~group].mean(),
        )
        ends = [
            [method(x[rows], p[rows], group[rows], 300) for method in (with_ugtt, with_ppi)]
            for rows in RNG.integers(2000, size=(200, 2000))
        ]
        low, high = np.transpose(ends)
        found.append(
            [
                *((low < truth) & (truth < high)).mean(axis=1),
                np.divide(*(high - low).mean(axis=1)),
            ]
        )
    ours, theirs, widths = np.transpose(found)
    for name, rates in [("ugtt", ours), ("ppi_py", theirs)]:
        average, least = (
            with_error(rates.mean(), 200 * len(rates)),
            with_error(rates.min(), 200),
        )
        print(f"{name} covers {average}, and at least {least}")
    print(
        "our width over theirs, least, median and most:",
        np.quantile(widths, [0, 0.5, 1]).round(2),
    )
    for n in (2000, 10**6):
        x, p = sample(n)
        study = x, p, RNG.random(n) < p, 3 * n // 20
        compare(
            f"true labels, {n:,} rows",
            *seconds(partial(with_ugtt, *study), partial(with_ppi, *study)),
        )


def peers():
    print(f"{'':44}{'ugtt':>11} {'peer':>11}")
    ours, theirs = [], 0
    for third in np.split(EFFECTS, 3):  # In turns, in case the machine's speed drifts.
        ours.append(once(grid)[0])
        theirs += sum(once(partial(plain_numpy, n, e))[0] for n in SIZES for e in third)
    compare("the talk's grid", np.mean(ours), theirs)
    against_statsmodels(100)
    against_statsmodels(10**4)
    against_statsmodels(10**6)
    against_statsmodels(10**5, cluster=RNG.integers(50, size=10**5))


def against_numpyro():
    madison = ugtt.read_dayton(locate())[:"2011"].dropna()
    ugtt.fit_seasonal_trend(madison)  # Imports are left out on both sides.
    fits = [once(partial(ugtt.fit_seasonal_trend, madison, rng=seed)) for seed in range(10)]
    ours, ess = np.mean([(took, fit.diagnostics.ess.min()) for took, fit in fits], axis=0)
    theirs, draws = once(lambda: nuts(madison, True, 4000))
    compare("the trend, 4,000 draws", ours, theirs)
    fewest = min(array_stats.ess(draws[name].to_numpy()[None]) for name in draws)
    compare("an effective draw", ours / ess, theirs / fewest)


def growth():
    def clustered(n):
        return partial(ugtt.ttest, *sample(n), cluster=RNG.integers(n // 20, size=n))

    def trend(years):
        return partial(ugtt.fit_seasonal_trend, simulate_series(years=years, rng=1))

    trend(3)()  # Imports.
    for name, usual, prepare in [
        ("the grid, trials", 100_000, lambda trials: partial(grid, trials)),
        ("ttest, rows", 10**6, lambda n: partial(ugtt.ttest, *sample(n))),
        ("clustered ttest, rows", 10**5, clustered),
        ("fit_seasonal_trend, years", 17, trend),
    ]:
        for size in (usual, 10 * usual):
            work = prepare(size)
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{name:26}{size:11,}{once(work)[0]:9.2g} s{peak:6.0f} MB", flush=True)


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, capture_output=True)


command = partial(python, "-m", "ugtt")


#: What `ugtt test` does, with pandas and statsmodels.
SCRIPT = (
    "import sys, pandas; from statsmodels.regression.linear_model import OLS;"
    "t = pandas.read_csv(sys.argv[1]).assign(one=1);"
    "print(OLS(t.x, t[['one', 'p']]).fit(cov_type='HC2').pvalues)"
)


#: A process inherits its parent's peak of memory, so a small parent does the measuring.
WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def alone(*words):
    """The seconds and the peak megabytes of a Python process."""
    printed = subprocess.check_output([sys.executable, "-c", WATCH, *map(str, words)])
    return list(map(float, printed.split()))


LEVELS = """
import numpy as np, pandas as pd
rng, n = np.random.default_rng(1), 100_000
x, p, level = rng.normal(size=n), rng.random(n), rng.integers(1000, size=n)
cluster = rng.integers({}, size=n)
"""
OURS = "import ugtt; ugtt.ttest(x, p, covariates=pd.Categorical(level), cluster=cluster)"
THEIRS = """from statsmodels.regression.linear_model import OLS
OLS(x, np.c_[p, level[:, None] == np.arange(1000)]).fit("pinv", "cluster", {"groups": cluster})
"""
FILES = """
import sys, numpy as np, pandas as pd, pyreadstat
rng, n = np.random.default_rng(1), 2_000_000
pd.DataFrame({"x": rng.normal(size=n), "p": rng.random(n)}).to_csv(sys.argv[1], index=False)
wide = pd.DataFrame(rng.random((5000, 800)), columns=["x", "p", *map("v{}".format, range(798))])
pyreadstat.write_sav(wide, sys.argv[2])
"""


def large(folder):
    """Whole processes, with their start-up."""
    csv, sav = Path(folder, "long.csv"), Path(folder, "wide.sav")
    python("-c", FILES, csv, sav)
    test, columns = ["-m", "ugtt", "test"], ["-x", "x", "-p", "p"]
    read_sav = (
        "import sys, pyreadstat; pyreadstat.read_sav(sys.argv[1], usecols=['x', 'p'])"
    )
    for name, rounds, *pair in [
        ("two million rows", 5, [*test, csv, *columns], ["-c", SCRIPT, csv]),
        ("  --no-check", 5, [*test, csv, *columns, "--no-check"], ["-c", SCRIPT, csv]),
        ("a wide .sav", 5, [*test, sav, *columns], ["-c", read_sav, sav]),
        *(
            (
                f"1,000 levels, {n} clusters",
                1,
                *(["-c", LEVELS.format(n) + c] for c in (OURS, THEIRS)),
            )
            for n in (5000, 50)
        ),
    ]:
        ours, theirs = np.median([[alone(*w) for w in pair] for _ in range(rounds)], axis=0)
        compare(f"{name}, {ours[1]:.0f} and {theirs[1]:.0f} MB", ours[0], theirs[0])


def others(path, n, years, looks):
    (x, p), effect = sample(n), 8 / n**0.5
    group, series = RNG.random(n) < p, simulate_series(years=years, trend=0.1, rng=1)
    covariates = {"age": RNG.random(n), "site": RNG.choice(list("abcde"), n)}
    result = ugtt.ttest(x, p)
    labels, w = np.where(RNG.random(n) < 0.15, group, np.nan), RNG.lognormal(size=n)
    four, columns = RNG.dirichlet(np.ones(4), n), ["-x", "x", "-p", "p"]
    pd.DataFrame({"x": x, "p": p}).to_csv(path, index=False)
    wide = path.with_suffix(".tsv")
    pd.DataFrame(four, columns=list("abcd")).assign(x=x, p=p, known=labels).to_csv(
        wide, index=False
    )
    dayton = path.with_suffix(".txt")
    dayton.write_text("".join(f"{day:%m %d %Y} {y:.1f}\n" for day, y in series.items()))
    station = path.with_name("station.csv")
    series.rename("y").rename_axis("day").round(1).to_csv(station, date_format="%d/%m/%Y")
    intention = partial(ugtt.StoppingIntention.poisson, n)
    print(f"\nWith {n:,} people, {years} years and {looks} looks")
    for name, work in {
        "ttest with covariates": lambda: ugtt.ttest(x, p, covariates=covariates),
        "ttest with clues": lambda: ugtt.ttest(x, p, clues=covariates),
        "ttest with weights": lambda: ugtt.ttest(x, p, weights=w),
        "ttest with known": lambda: ugtt.ttest(x, p, known=labels, clues=covariates),
        "bounds": lambda: ugtt.bounds(x, p),
        "group_means, four": lambda: ugtt.group_means(x, four),
        "labels_needed": lambda: ugtt.labels_needed(x, p, margin=10 / n**0.5),
        "a result's plot": lambda: result.plot().savefig(path.with_suffix(".png")),
        "sensitivity": lambda: ugtt.sensitivity(result),
        "check_calibration": lambda: ugtt.check_calibration(p, group),
        "check_direct_effect": lambda: ugtt.check_direct_effect(x, p, group),
        "randomized_response": lambda: ugtt.ttest(
            x, ugtt.randomized_response(group, yes_if_member=0.8, yes_if_not=0.2)
        ).confidence_interval(),
        "shift_base_rate": lambda: ugtt.shift_base_rate(p, trained=0.5, target=0.2),
        "exaggerate": lambda: ugtt.exaggerate(p, 2),
        "power": lambda: ugtt.power(effect=effect, n=n, probabilities=p),
        "sample_size": lambda: ugtt.sample_size(effect=effect, probabilities=p),
        "simulate, 100 trials": lambda: ugtt.simulate(
            n=n, effect=effect, probabilities=p, trials=100, progress=False
        ),
        "intention's pvalue": lambda: intention().pvalue(2),
        "its critical_value": lambda: intention().critical_value(),
        "its power": lambda: intention().power(effect),
        "repeated_testing_rate": lambda: ugtt.repeated_testing_rate(looks),
        "pocock_constant": lambda: ugtt.pocock_constant(looks),
        "fit_seasonal_trend": lambda: ugtt.fit_seasonal_trend(series),
        "  to monthly means": lambda: ugtt.fit_seasonal_trend(series.resample("MS").mean()),
        "read_dayton": lambda: ugtt.read_dayton(dayton),
        "ugtt test": lambda: command("test", path, "--outcome", "x", "--probability", "p"),
        "the same as a script": lambda: python("-c", SCRIPT, path),
        "  --known-group": lambda: command(
            "test", wide, *columns, "--known-group", "known"
        ),
        "  four groups": lambda: command(
            "test", wide, "-x", "x", *(f"-p{c}" for c in "abcd")
        ),
        "ugtt bounds": lambda: command("bounds", path, *columns),
        "ugtt labels": lambda: command("labels", path, *columns, "--margin", 10 / n**0.5),
        "ugtt trend": lambda: command("trend", station, "--date", "day", "--value", "y"),
        "ugtt power": lambda: command("power", "--effect", effect, "--beta", 1, 1),
        "ugtt stopping": lambda: command("stopping", "--poisson", n),
    }.items():
        print(f"  {name:24}{seconds(work)[0]:9.2g} s", flush=True)


if __name__ == "__main__":
    print(f"Python {sys.version.split()[0]}, {os.cpu_count()} cores")
    compileall.compile_dir(
        Path(ugtt.__file__).parent, quiet=1
    )  # As pip does for the peers.
    chosen = sys.argv[1:] or ["large", "peers", "trend", "growth", "others"]
    if "large" in chosen:
        with tempfile.TemporaryDirectory() as folder:
            large(folder)
    if "peers" in chosen:
        peers()
    if "trend" in chosen:
        against_numpyro()
    if "ppi" in chosen:
        against_ppi()
    if "growth" in chosen:
        growth()
    if "others" in chosen:
        with tempfile.TemporaryDirectory() as folder:
            others(Path(folder, "small.csv"), 300, 3, 5)
            others(Path(folder, "large.csv"), 300_000, 90, 200)
