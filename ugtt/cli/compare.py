"""``ugtt test``."""

import math
from typing import Any, BinaryIO

import click

import ugtt
from ugtt import wording
from ugtt.cli import options, output
from ugtt.files.table import Kind, key, read_columns
from ugtt.groups.design import METHODS

RESULT = (
    "difference stderr statistic df pvalue means n n_dropped n_clusters covariates "
    "effect_size effective_n method alternative confidence_interval"
)
CHECK = "slope assumed stderr statistic df pvalue n n_dropped confidence_interval"
SENSITIVITY = "holds threshold direct_effect calibration_slope"


@click.command("test")
@click.argument("file", type=options.FILE)
@options.column("--outcome", "-x", required=True, help="The outcome.")
@options.column(
    "--probability", "-p", required=True, help="The probability of group 1: 0.35 or 35%."
)
@options.column("--cluster", help="The family, school or other cluster.")
@options.column("--covariate", multiple=True, help="Hold this constant. Repeatable.")
@options.column(
    "--categorical", multiple=True, help="A covariate whose numbers are labels. Repeatable."
)
@options.column("--known-group", help="1, 0, or empty if unknown: check both assumptions.")
@click.option(
    "--sensitivity",
    "relevant",
    type=click.FloatRange(min=0),
    metavar="SIZE",
    help="Find what would change the conclusion that the difference exceeds SIZE, such as 0.",
)
@click.option(
    "--base-rates",
    type=(float, float),
    metavar="TRAINED TARGET",
    help="Move a classifier's probabilities from one share of group 1 to another.",
)
@click.option(
    "--randomized-response",
    "design",
    type=click.FloatRange(0, 1),
    nargs=2,
    metavar="MEMBER OTHER",
    help="The probability column holds answers (1 for yes, 0 for no), and these are the "
    "chances of a yes from a member of group 1 and from anyone else.",
)
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="robust",
    help="'pooled' assumes equal variances; 'original' rejects too often.",
)
@options.sheet
@options.decimal
@options.shared
def compare(file: BinaryIO, outcome: str, probability: str, **given: Any) -> None:
    """Test the difference between two groups' means.

    FILE is CSV, TSV, a workbook or SPSS .sav, of up to 200 MB; - is standard input. It has a
    header and a row per person. Incomplete rows are left out and counted.

    \b
    Example:
      ugtt test pupils.csv --outcome mark --probability p_job --cluster school
    """
    cluster, known, design = given["cluster"], given["known_group"], given["design"]
    if design and (given["base_rates"] or known):
        raise click.UsageError(
            "--randomized-response excludes --base-rates and --known-group."
        )
    kinds = _kinds(
        (outcome, "number"),
        (probability, "binary" if design else "probability"),
        (known, "binary"),
        *((name, "covariate") for name in given["covariate"]),
        *((name, "label") for name in given["categorical"]),
    )
    if cluster == outcome:
        raise click.UsageError("The outcome cannot be the cluster as well.")
    if cluster is not None:
        kinds.setdefault(cluster, "label")
    table = read_columns(file, kinds, sheet=given["sheet"], decimal=given["decimal"])

    x, p = table[outcome], table[probability].to_numpy()
    if rates := given["base_rates"]:
        p = ugtt.shift_base_rate(p, trained=rates[0], target=rates[1])
    structure: dict[str, Any] = {
        "cluster": None if cluster is None else table[cluster],
        "covariates": {
            name: table[name] for name in given["covariate"] + given["categorical"]
        },
    }
    survey = None
    if design:
        survey = ugtt.randomized_response(p, yes_if_member=design[0], yes_if_not=design[1])
    result = ugtt.ttest(
        x,
        survey or p,
        method=given["method"],
        alternative=given["alternative"],
        nan_policy="omit",
        **structure,
    )
    sentence = result.sentence(outcome=outcome)
    size = (
        "cannot be estimated: the difference leaves no variance within the groups"
        if math.isnan(result.effect_size)
        else f"{result.effect_size:.2f}"
    )
    rows = {"effect size": size, "effective N": f"{result.effective_n:,.0f}"}
    gaps = {name: int(table[name].isna().sum()) for name in kinds if name != known}
    if result.n_dropped:
        rows["missing"] = ", ".join(f"{n:,} in {name}" for name, n in gaps.items() if n)
    blocks = ["\n".join([str(result), *wording.rows(rows)])]
    record = {**output.attributes(result, RESULT), "missing": gaps, "sentence": sentence}
    if tested := result._scatters[0].survey:
        record |= output.attributes(tested, "prevalence prevalence_stderr")

    extras: list[tuple[str, Any, str]] = []
    if known is not None:
        extras += [
            ("calibration", ugtt.check_calibration(p, table[known], **structure), CHECK),
            (
                "direct_effect",
                ugtt.check_direct_effect(x, p, table[known], **structure),
                CHECK,
            ),
        ]
    if given["relevant"] is not None:
        found = ugtt.sensitivity(result, relevant=given["relevant"])
        extras.append(("sensitivity", found, SENSITIVITY))
    for name, extra, attributes in extras:
        blocks.append(str(extra))
        record[name] = output.attributes(extra, attributes)
    text = "\n\n".join([*blocks, click.wrap_text(sentence)])
    output.finish(text, record, lambda: result.plot(outcome=outcome), given)


def _kinds(*roles: tuple[str | None, Kind]) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for name, kind in roles:
        if name is None:
            continue
        if name in kinds or not key(name):
            raise click.UsageError(
                f"Give each role its own column; {name!r} is empty or repeated."
            )
        kinds[name] = kind
    return kinds
