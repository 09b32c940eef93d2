"""Each claim beside its evidence (chapter 14)."""

from collections.abc import Sequence
from html import escape

import numpy as np

from wisense_lite.display.stamp import badge, publish
from wisense_lite.display.style import BLUE, GREY, RED
from wisense_lite.experiments.catalogue import data_for
from wisense_lite.experiments.claims.kinds import Claim, Fact, Lead
from wisense_lite.experiments.claims.verdicts import FAILS, HOLDS, NEEDS_DATA, Finding, findings
from wisense_lite.experiments.printed import capc_paper, swinfi_paper
from wisense_lite.experiments.scales import SCALES

VERDICT_COLOURS = {HOLDS: BLUE, FAILS: RED}  # the other two are grey
_NOT_RUN = "No verdict: this experiment has not been recorded."
_CELL = "style='text-align:left;white-space:normal;padding:.15em .9em .15em 0'"


def show_claims(claims: Sequence[Claim]) -> None:
    """A card for each claim, and under them the stamp of every result that they draw on."""
    found = [findings(claim) for claim in claims]
    paper = capc_paper if claims[0].experiment.startswith("capc") else swinfi_paper
    sources = dict.fromkeys(row.result.source for rows in found for row in rows)
    cards = "".join(map(_card, claims, found))
    text = "\n".join(
        f"{claim.words}: {row.result.data}, {row.verdict}"
        for claim, rows in zip(claims, found, strict=True)
        for row in rows
    )
    publish(cards, [paper("as cited on each card"), *sources], "", text)


def _card(claim: Claim, found: list[Finding]) -> str:
    rows = "".join(_row(claim, row) for row in found)
    evidence = f"<table style='margin:.3em 0;width:auto;table-layout:auto'>{rows}</table>"
    if not rows:
        can_be_run = isinstance(claim.test, Lead | Fact)
        evidence = f"<div>{_NOT_RUN if can_be_run else _marked(NEEDS_DATA)}</div>"
    meaning = f"Ours: {claim.test.meaning}. " if isinstance(claim.test, Fact) else ""
    return (
        "<div class='claim' style='border-top:1px solid #8886;padding:.5em 0;break-inside:avoid'>"
        f"<b>{escape(claim.words)}</b> <span style='opacity:.8'>({claim.where})</span>"
        f"<div style='font-size:.9em'>{escape(_in_the_paper(claim))}{evidence}{escape(meaning)}"
        f"<div>Chapter {claim.chapter}. {_commands(claim, found)}</div></div></div>"
    )


def _commands(claim: Claim, found: list[Finding]) -> str:
    """The command behind each row of the card, or the one that would give it a row."""
    runs = [(row.result.experiment, row.result.data, row.result.scale) for row in found]
    lines = []
    for experiment, data, scale in runs or [(claim.experiment, "", SCALES["book"])]:
        option = "" if data in ("", data_for(experiment)[0]) else f" --data {data}"
        changes = "".join(f" --{key.replace('_', '-')} {n}" for key, n in scale.changes.items())
        lines.append(
            escape(f"wisense reproduce {experiment}{option} --scale {scale.name}{changes}")
        )
    return "<br>".join(f"<code>{line}</code>" for line in lines)


def _in_the_paper(claim: Claim) -> str:
    said = "" if claim.printed is None else f"Printed: {claim.printed:g}. "
    if claim.arithmetic is None:
        return f"{said}No table to check it against."
    outcome = {True: " That follows.", False: " That does not follow.", None: ""}[claim.follows]
    how, value = claim.arithmetic
    return f"{said}The paper's own numbers give {round(value, 2):g} ({how}).{outcome}"


def _row(claim: Claim, row: Finding) -> str:
    sign = "+" if isinstance(claim.test, Lead) else ""
    margin = row.margin
    digits = int(np.ceil(-np.log10(margin))) if 0 < margin < 0.1 else 1  # never show ± 0.0
    spread = "" if np.isnan(margin) else f"&nbsp;±&nbsp;{margin:.{digits}f}"
    source, scale = row.result.source, row.result.scale.name
    cells = (
        f"{badge(source)} {escape(source.name)}" + f", {scale} scale" * (scale != "book"),
        f"{row.value:{sign}z.{digits}f}{spread}",
        _marked(row.verdict) + " (still learning)" * row.still_falling,
    )
    return (
        "<tr style='background:none'>" + "".join(f"<td {_CELL}>{c}</td>" for c in cells) + "</tr>"
    )


def _marked(verdict: str) -> str:
    return f"<span style='color:{VERDICT_COLOURS.get(verdict, GREY)}'>●</span> {verdict}"
