"""From results to verdicts, on made-up results whose answers are known."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from wisense_lite import cli
from wisense_lite.display import stamp
from wisense_lite.display.claim_cards import show_claims
from wisense_lite.evidence import Source
from wisense_lite.experiments.catalogue import EXPERIMENTS, data_for
from wisense_lite.experiments.claims import capc, swinfi
from wisense_lite.experiments.claims.kinds import Lead
from wisense_lite.experiments.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NEEDS_DATA,
    findings,
    seed_luck,
)
from wisense_lite.experiments.results import Result, own_results, recorded
from wisense_lite.experiments.scales import SCALES

CLAIMS = [*capc.TABLE_1, *capc.TABLE_2, *capc.ABLATIONS, *swinfi.CLAIMS]
LEVEL, LEAD = capc.TABLE_1[2], capc.TABLE_1[4]
NOISE = np.array([-0.4, 0.1, 0.5, -0.3, 0.1])


def saved(scores, seeds=(0, 1), scale="paper", runs=(), experiment="capc-table1", **changes):
    """As if a reader had run Table 1 on SignFi. Only CAPC varies between draws."""
    rows = [
        ("linear", method, seed, 4, draw, score + NOISE[draw] * (method == "CAPC"))
        for method, score in scores.items()
        for seed in seeds
        for draw in range(5)
    ]
    table = pd.DataFrame(
        rows, columns=["evaluation", "method", "seed", "shots", "draw", "accuracy"]
    )
    source = Source("measured", "signfi")
    scale = replace(SCALES[scale], **changes)
    Result(experiment, "signfi", scale, source, table, list(runs)).save(own_results())


def on_signfi(claim):
    (row,) = (row for row in findings(claim) if row.result.data == "signfi")
    return row


def test_the_claims_cover_every_table_and_figure():
    ours = {"capc-frozen", "capc-headline", "capc-released", "capc-contents", "capc-beyond"}
    tested = {claim.experiment for claim in CLAIMS} | {"capc-table3"}  # Figure 4's summary
    assert tested == EXPERIMENTS.keys() - ours


def test_only_two_printed_numbers_do_not_follow_from_their_tables():
    slips = {c.printed: c.arithmetic.value for c in CLAIMS if c.follows is False}
    assert slips == pytest.approx({88.10: 85.10, 88.60: 88.48}, abs=0.005)


@pytest.mark.parametrize(("rival", "verdict"), [(87, HOLDS), (90.2, INCONCLUSIVE), (93, FAILS)])
def test_a_readers_result_is_judged_against_the_strongest_rival(rival, verdict, empty_cache):
    saved({"CAPC": 90, "CPC": 50, "SimCLR": rival})
    found, (low, high) = on_signfi(LEAD), stats.ttest_1samp(NOISE, 0).confidence_interval()
    assert found.verdict == verdict
    assert (found.value, found.margin) == pytest.approx((90 - rival, (high - low) / 2))


def test_the_luck_of_a_seed_is_a_pooled_t_interval_for_two_single_runs():
    rows = recorded("capc-headline").rows.query("shots <= 6")
    first, second = rows.pivot_table("accuracy", "method", "seed").to_numpy()
    low, high = stats.ttest_ind(first, second).confidence_interval()
    assert seed_luck() == pytest.approx((high - low) / 2 * len(first) ** 0.5)


def test_one_seed_widens_the_margin(empty_cache):
    saved({"CAPC": 90, "CPC": 50}, seeds=[0])
    assert on_signfi(LEAD).margin > seed_luck() > 0


def test_a_run_that_is_still_learning_decides_nothing(empty_cache):
    saved({"CAPC": 90, "CPC": 50}, runs=[{"method": "CPC", "curves": {"loss": [6, 5, 4, 3, 2, 1]}}])
    assert on_signfi(LEAD).verdict == INCONCLUSIVE


@pytest.mark.parametrize(
    ("score", "scale", "verdict"),
    [(89, "paper", HOLDS), (80, "paper", FAILS), (89, "book", NEEDS_DATA)],
)
def test_a_bare_score_needs_the_papers_data_and_scale(score, scale, verdict, empty_cache):
    saved({"CAPC": score}, scale=scale)
    assert on_signfi(LEVEL).verdict == verdict


def test_a_bare_score_needs_the_papers_batch_size(empty_cache):
    saved({"CAPC": 89}, batch_size=32)
    assert on_signfi(LEVEL).verdict == NEEDS_DATA


def test_each_cards_command_asks_for_the_scale_that_was_recorded(empty_cache, monkeypatch):
    shown, asked = [], set()
    monkeypatch.setattr(stamp, "display", lambda bundle, **_: shown.append(bundle["text/html"]))

    def note(experiment, data, scale, *_, **__):
        asked.add((experiment, data or data_for(experiment)[0], scale))

    monkeypatch.setattr("wisense_lite.experiments.reproduce.reproduce", note)
    monkeypatch.setattr("wisense_lite.display.report.write_report", lambda *_: "")
    show_claims(CLAIMS)
    for command in set(re.findall("<code>wisense (.*?)</code>", shown[0])):
        cli.main(command.split())
    results = [row.result for claim in CLAIMS for row in findings(claim)]
    assert {(r.experiment, r.data, r.scale) for r in results} <= asked
    assert any(r.scale.changes for r in results)


def test_a_readers_result_reaches_the_page_unless_it_is_quick(empty_cache, monkeypatch):
    shown = []
    monkeypatch.setattr(stamp, "display", lambda bundle, **_: shown.append(bundle["text/html"]))
    for scale in ("quick", "paper"):
        saved({"CAPC": 90, "CPC": 50}, scale=scale)
        show_claims([LEAD])
    assert ["signfi" in html for html in shown] == [False, True]


def test_a_smaller_experiment_stands_in_until_the_whole_one_is_run(empty_cache, monkeypatch):
    shown = []
    monkeypatch.setattr(stamp, "display", lambda bundle, **_: shown.append(bundle["text/html"]))
    saved({"CAPC": 80}, experiment="capc-headline")
    show_claims([LEVEL])
    assert on_signfi(LEVEL).value == pytest.approx(80)
    assert "wisense reproduce capc-headline --data signfi --scale paper" in shown[0]
    saved({"CAPC": 89})
    assert on_signfi(LEVEL).value == pytest.approx(89)


def test_the_experiment_with_more_seeds_speaks_for_a_dataset(empty_cache):
    saved({"CAPC": 80}, seeds=[0, 1, 2], experiment="capc-headline")
    saved({"CAPC": 89}, seeds=[0])
    assert on_signfi(LEVEL).value == pytest.approx(80)


def test_a_lower_nmse_is_a_positive_lead():
    rows = pd.DataFrame({"method": ["a", "b"], "share": 0, "NMSE (dB)": [-30.0, -20.0]})
    lead = Lead("method", "a", ["b"], score="NMSE (dB)")
    assert lead.values(rows)["value"].item() == 10
    assert replace(lead, winner="c").values(lead.compared(rows).head(1)) is None
