import io

import numpy as np
import pandas as pd
import pytest

from ugtt.files.table import read_columns

KINDS = {"mark": "number", "p": "probability"}


def pupils(n, rng, decimals=1):
    return pd.DataFrame(
        {
            "name": [f"P{i}" for i in range(n)],
            "mark": rng.normal(60, 10, n).round(decimals),
            "p": rng.random(n).round(decimals + 1),
        }
    )


def read(table):
    return read_columns(io.BytesIO(table.to_csv(index=False).encode()), KINDS)


def summary(table, how, label, decimals=2):
    return table[["mark", "p"]].agg([how]).round(decimals).assign(name=label)


@pytest.mark.parametrize("n", [6, 40, 20_000])
@pytest.mark.parametrize("label", ["Avg", "M", "Mittelwert", "合計", ""])
@pytest.mark.parametrize("how", ["sum", "mean", "std", "sem"])
def test_a_summary_is_refused_wherever_it_stands_and_whatever_its_label(n, label, how):
    table = pupils(n, np.random.default_rng(n))
    row = summary(table, how, label, 3)
    for parts, number in [([table, row], n + 2), ([row, table], 2)]:
        with pytest.raises(ValueError, match=f"Row {number:,} seems to be a summary"):
            read(pd.concat(parts)[["mark", "name", "p"]])


def test_subtotals_and_a_total_with_a_weighted_share():
    table = pupils(40, np.random.default_rng(1))
    blocks = [table[i : i + 8] for i in range(0, 40, 8)]
    with pytest.raises(ValueError, match="Row 10 seems"):
        read(pd.concat(part for b in blocks for part in (b, summary(b, "mean", "School"))))
    with pytest.raises(ValueError, match="Row 42 seems"):
        read(pd.concat([table, summary(table, "sum", "All").assign(p=0.123)]))


def test_a_person_may_be_exactly_average():
    table = pupils(40, np.random.default_rng(1))
    average = summary(table, "mean", "P40").round({"mark": 1})
    assert len(read(pd.concat([table, average]))) == 41


@pytest.mark.parametrize("seed", range(60))
def test_untidy_people_are_people(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([8, 30, 200, 3000]))
    table = pupils(n, rng, decimals=seed % 2).assign(
        age=np.where(rng.random(n) < 0.1, np.nan, rng.integers(8, 20, n)),
        kind=rng.choice(["total", "partial", "average"], n),
    )
    if seed % 3 == 0:
        table = table.assign(mark=rng.poisson(1, n), p=rng.integers(2, size=n))
    assert len(read(table)) == n


def test_neither_a_gap_nor_other_statistics_hide_a_summary():
    table = pupils(40, np.random.default_rng(1))
    table.loc[3, "mark"] = np.nan
    rows = [summary(table, how, how) for how in ("min", "max", "median", "mean")]
    with pytest.raises(ValueError, match="Row 45 seems"):
        read(pd.concat([table, *rows]))


def test_group_means_above_their_groups_or_at_the_end():
    table = pupils(40, np.random.default_rng(1))
    blocks = [table[i : i + 8] for i in range(0, 40, 8)]
    means = [summary(block, "mean", "School", 3) for block in blocks]
    above = [part for pair in zip(means, blocks, strict=True) for part in pair]
    for parts, number in [(above, "(2|11|20|29|38)"), ([table, *means], 42)]:
        with pytest.raises(ValueError, match=f"Row {number} seems"):
            read(pd.concat(parts)[list(table)])


def test_a_row_can_be_vouched_for():
    table = pupils(40, np.random.default_rng(1))
    row = summary(table, "mean", "Avg")
    file = io.BytesIO(pd.concat([table, row]).to_csv(index=False).encode())
    assert len(read_columns(file, KINDS, real=[row.mark.item()])) == 41


@pytest.mark.parametrize("place", [20, 7000, 12_000])
def test_a_total_that_is_out_of_date_is_refused_wherever_it_stands(place):
    table = pupils(12_000, np.random.default_rng(1))
    total = pd.DataFrame({"name": ["Total"], "mark": [57.0 * place], "p": [0.53]})
    with pytest.raises(ValueError, match=f"Row {place + 2:,} .* as large as a total"):
        read(pd.concat([table[:place], total, table[place:]]))


def test_a_lone_subtotal_is_refused_but_not_the_top_earner():
    table = pupils(200, np.random.default_rng(1)).assign(age=30, town="Bern", job="cook")
    row = pd.DataFrame({"name": ["Anna-Lena"], "mark": [1234.5], "p": [0.53]})
    with pytest.raises(ValueError, match=r"Row 102 .* as large as a total"):
        read(pd.concat([table[:100], row, table[100:]]))
    assert len(read(pd.concat([table[:100], row.assign(town="Bern"), table[100:]]))) == 201
