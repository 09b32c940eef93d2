"""What each chapter's prose says about its own results.

`make test` runs a chapter, then calls `verify` with its variables. Margins allow for float32 and
bfloat16 training, which differ as two seeds do. Measured results are checked only with the data.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import torch
from pytest import approx
from scipy.signal import find_peaks
from scipy.spatial import KDTree

from wisense_lite.experiments import printed
from wisense_lite.experiments.claims import capc, swinfi
from wisense_lite.experiments.claims.kinds import Fact, Lead
from wisense_lite.experiments.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, finding, seed_luck
from wisense_lite.experiments.intervals import by_seed, summarise, with_lead
from wisense_lite.experiments.results import is_falling, recorded
from wisense_lite.experiments.scales import SCALES
from wisense_lite.signal.spectra import spectrogram


def verify(chapter, variables):
    globals()[f"chapter_{int(chapter[:2])}"](SimpleNamespace(**variables))


def means(results):
    return results.pivot_table("accuracy", "method", "shots")


def claim_that(words):
    claims = capc.TABLE_1 + capc.TABLE_2 + capc.ABLATIONS + swinfi.CLAIMS
    (claim,) = (claim for claim in claims if words in claim.words)
    return claim


def found(words, result=None):
    claim = claim_that(words)
    return finding(claim, result or recorded(claim.experiment))


def chapter_0(v):
    assert (v.data.rate, len(v.data.classes)) == (100, 7)
    assert v.fall.mean() > 5 * v.remove_static(v.fall).std()


def chapter_1(v):
    assert v.radio.wavelength == approx(0.057, abs=5e-4)
    assert np.diff(v.moved[find_peaks(np.abs(v.h))[0]]).min() > 0.03
    times, frequencies, power = spectrogram(v.csi, v.radio.rate)
    away = np.interp(times, v.radio.times(1300), np.gradient(v.body.positions[1, :, 1]))
    assert np.corrcoef(frequencies[power.argmax(axis=0)], away)[0, 1] < -0.7


def chapter_2(v):
    if not hasattr(v, "captures"):
        return
    assert v.examples[0].dropped == 2
    upper = np.abs(v.nexmon.csi[0, v.lit & (v.nexmon.subcarriers > -64)]).mean(axis=0)
    assert (upper < 0.3 * np.median(upper)).mean() == approx(0.1, abs=0.04)
    assert len(v.slow) == 180
    swing = np.ptp(v.breath) / 2
    assert max(len(find_peaks(s * v.breath, prominence=swing)[0]) for s in (1, -1)) == 3
    typical = v.statistics.groupby("data").median()
    gap = typical.drop("measured") - typical.loc["measured"]
    assert (gap["noise"].abs() < 1.5).all()
    assert (gap["gain jitter"].abs() < 0.1).all()
    assert gap["fading"].between(-1.2, 0).all()
    assert (gap["motion"] > 0).all()


def chapter_3(v):
    assert 45 < v.shuffled["from a hat"] < v.shuffled["true labels"] < v.shuffled["from a hat"] + 20
    honest = pd.DataFrame(
        {hop: v.scores_at(hop).loc["recordings kept whole"] for hop in (60, 30, 15, 6)}
    )
    assert (np.ptp(honest, axis=1) < 7).all()
    assert honest.loc["from a hat"].mean() == approx(100 / 7, abs=4)
    assert [len(v.cut(v.amplitude[:1], 60, hop)[0]) for hop in (60, 6)] == [4, 32]
    assert v.days.tolist() == [100, approx(100 / 7, abs=8)]
    if hasattr(v, "ladder"):
        assert v.ladder.loc["new windows"].min() > 60
        spectrum, average = v.ladder["motion spectrum"], v.ladder["time average"]
        assert average["new recordings"] == approx(2 * spectrum["new recordings"], rel=0.1)
        assert average["new people"] < 21 < spectrum["new people"]
        assert v.minutes[v.same].max() < 1
        assert np.median(v.difference[v.same]) < np.median(v.difference[~v.same]) / 3


def chapter_4(v):
    static, moving = v.correlations["static part"], v.correlations["moving part"]
    assert v.gap < 1e-5
    assert static["ripple"] < 0.95 < 0.98 < moving["ripple"]
    assert all(moving[fault] < 0.98 < static[fault] for fault in ("gain control", "noise"))
    assert v.correlations.loc["all"].min() > 0.7
    assert v.real["moving part"].is_monotonic_decreasing
    assert v.real.loc["30 packets apart", "moving part"] < 0.3 < 0.9 < v.real.iloc[0].min() < 0.98
    assert v.real.loc["subcarriers reversed"].tolist() == approx([-0.37, 0], abs=0.05)
    assert v.sizes["moving part"] < min(v.sizes["added noise"], v.sizes["static part"])
    assert (v.table.drop("CAPC").idxmin(axis=1) == "dual view").all()
    assert v.table.mean().idxmax() == "noise"
    assert (v.table["dual view"].idxmax(), v.table["dual view"].idxmin()) == ("CAPC", "AutoFi")
    assert (v.ours.idxmax(axis=1) == "noise").all()
    assert (v.ours.idxmin() == "CAPC").all()
    assert [run["batch_size"] for run in v.grid.runs] == [32] * 60
    pairs = v.grid.rows.dropna(subset="partner").query("augmentation <= partner")
    networks = pairs.groupby(["method", "augmentation", "partner"])["accuracy"].mean()
    assert networks.idxmin() == ("AutoFi", "dual_view", "dual_view")
    assert networks.min() < v.untrained
    defaults = networks.xs(("dual_view", "noise"), level=(1, 2))
    larger = recorded("capc-fig6a").rows.query("method == 'CAPC' and horizon == 9 and shots == 6")
    assert 0 < larger["accuracy"].mean() - defaults["CAPC"] < 1
    assert larger["accuracy"].mean() < defaults.drop("CAPC").min()
    assert not any({"noise", "time_mask"} & {*names} for names in networks.nsmallest(10).index)
    assert (networks <= means(v.grid.rows).loc["raw amplitude", 6]).mean() > 0.5


def chapter_5(v):
    weights, work = v.costs["weights"], v.costs["multiply-adds"]
    assert len(v.costs.drop(["embed", "total"])) == 9
    assert weights["total"] - weights["embed"] < 500 < 0.99 * weights["total"] < weights["embed"]
    assert work["embed"] < work["total"] / 2
    assert 1 + sum((kernel[1] - 1) * dilation for kernel, dilation in v.layers) == 17
    assert v.gap < 1e-5


def chapter_6(v):
    rank = {name: v.effective_rank(embeddings) for name, embeddings in v.outcomes.items()}
    assert v.agreeing.flatten(0, 1).var(0).mean() < 1e-3
    assert rank["invariance only"] < 2 < min(rank["Barlow Twins"], rank["distance only"])
    assert rank["Barlow Twins"] < 30
    assert all(v.covariance_spectrum(z).min() > 0 for z in v.outcomes.values())  # chapter 7 says so
    first = v.pretrained.history.iloc[0]
    assert (first["Barlow Twins"], first["InfoNCE"]) == approx((140, 4), rel=0.15)
    assert 0.05 < np.log(32) - v.pretrained.history["InfoNCE"].tail(15).mean() < 0.4
    assert v.lead["movement only"] < 0 < v.lead["as recorded"] < v.lead["frozen"]


def chapter_7(v):
    assert v.plain.median() > 1
    assert 24 < v.plain.max() / v.plain.min() < 120
    assert v.lars.tolist() == approx([2e-4] * len(v.lars), rel=0.01)
    assert not v.runs.still_falling()
    last = {name: run.history.tail(100).mean() for name, run in v.runs.checkpoints.items()}
    assert last["CPC"]["InfoNCE"] < last["CAPC"]["InfoNCE"] - 1 < np.log(128) - 1
    assert last["CAPC*"]["InfoNCE"] < last["CAPC"]["InfoNCE"] - 0.5
    assert (v.shares > 1e-7).all(axis=None)
    assert (v.ranks.median(), v.ranks.idxmax()) == (approx(2, abs=0.5), "untrained encoder")
    held = v.contents.rows.pivot(index="method", columns="quantity", values="per cent")
    assert held.drop(columns="static share").min(axis=None) > 80
    assert held["direction guessed"].min() > 99
    assert held["static share"].idxmin() == "untrained encoder"

    assert v.twins.drop("CAPC").max() < 25 < 90 < v.twins["CAPC"]
    plain, lars = (history.tail(30).mean() for history in v.race.values())
    assert (plain < lars).all()
    assert plain["InfoNCE"] < np.log(32) - 0.3
    assert v.radios["twin, radios removed"].min() > 98
    turned = v.radios - v.radios.loc["untrained encoder"]
    assert turned.index[turned["other static"] > 10].tolist() == ["SimCLR", "CAPC*", "CAPC"]
    assert turned.loc["AutoFi", "other static"] < 5 < 20 < turned.loc["AutoFi", "radios"]
    assert v.radios["radios"]["CAPC"] < 4 < 10 < v.radios["radios"].drop("CAPC").min()

    def nearest_shares(method, column):
        dots = v.maps.rows[v.maps.rows["method"] == method]
        places, values = dots[["x", "y"]], dots[column].to_numpy()
        return (values[KDTree(places).query(places, 11)[1][:, 1:]] == values[:, None]).mean(0)

    assert nearest_shares("untrained encoder", "uplink").mean() > 0.95
    assert nearest_shares("CAPC", "uplink")[0] < 0.1 < 0.9 < nearest_shares("CAPC", "class")[0]
    assert nearest_shares("CAPC", "class")[1:].mean() < 0.2


def chapter_8(v):
    score, at_2 = means(v.results), means(v.everything)[2]
    assert score.loc["time average"].max() < 10
    assert score.loc["raw amplitude"].is_monotonic_increasing
    assert score.loc["raw amplitude", 8] > 20
    ahead = score.loc["CAPC"] - score.loc[["raw amplitude", "untrained encoder"]]
    assert (ahead[[2, 4]].abs() < 3).all(axis=None)
    assert ahead.loc["untrained encoder", 4] == approx(2, abs=0.5)  # as chapter 9 says
    assert ahead[[6, 8]].stack().between(4.5, 6.5).all()
    assert (ahead < (score.loc["CAPC"] - 5) / 3).all(axis=None)  # chance is 5%
    in_errors = (v.paired["CAPC's lead"] / v.paired["standard error"]).abs()
    assert in_errors[[2, 4]].max() < 2 < 3 < in_errors[[6, 8]].min()
    best_control = at_2[["raw amplitude", "untrained encoder"]].max()
    assert at_2[["CAPC, fine-tuned", "supervised"]].max() < best_control + 5
    assert at_2.idxmax() == "motion spectrum"
    assert len(v.pretrained.history) == 1500
    assert 8.5 < 12_900 / len(v.pretrained.history) < 9
    assert 4 < SCALES["paper"].signs / SCALES["book"].signs < 5
    methods = printed.CAPC_TABLE_1_SEMI_SUPERVISED.index
    paper, ours = ([t.loc[methods].mean(axis=1) for t in pair] for pair in v.versions.values())
    assert all(s.idxmin() == "CPC" and s["CAPC"] > s["CAPC*"] for s in paper + ours)
    assert (paper[1] < paper[0]).all()
    assert methods[ours[1] > ours[0]].tolist() == ["Barlow Twins"]
    assert [s.idxmax() for s in ours] == ["AutoFi", "Barlow Twins"]
    assert v.ours[4]["CAPC"] - v.ours[4]["supervised"] == approx(3, abs=0.5)
    seeds = by_seed(v.longer.rows)
    assert seeds.loc[methods, 1].idxmax() == seeds.loc[methods, 2].idxmin() == "SimCLR"
    assert seeds.loc[methods, 0].tolist() == approx(ours[0].tolist(), abs=0.3)
    by_shots = means(v.longer.rows)
    assert (by_shots.loc["CAPC"] > by_shots.loc["untrained encoder"]).all()
    mean = v.averaged["accuracy"]
    assert ours[0]["AutoFi"] - ours[0]["CAPC"] < np.ptp(seeds.loc["CAPC"]) == approx(2.1, abs=0.15)
    assert (seeds.loc["AutoFi"] > seeds.loc["CAPC"]).all()
    assert mean["AutoFi"] - mean["CAPC"] == approx(1.05, abs=0.1)
    assert -0.5 < mean["CAPC"] - mean["CAPC*"] < 0
    assert mean.max() - mean["raw amplitude"] == approx(2, abs=0.15)
    leads = v.averaged.loc[methods]
    clear = leads["lead"][leads["lead"].abs() > leads["lead ±"]]
    assert np.sign(clear).to_dict() == {"CPC": -1, "CAPC*": 1}
    lead = found("leads an untrained", v.longer)
    assert (lead.value, lead.margin) == approx((2.45, 4.6), abs=0.1)
    har, rooms = (
        summarise(with_lead(result.rows), ["split", "method", "evaluation"], ["accuracy", "lead"])
        for result in (v.har_table, v.rooms_table)
    )
    at_random = har.loc["random split", "lead"].unstack()["linear"][methods.drop("CAPC")]
    assert at_random.between(4, 8).all()
    assert at_random.idxmax() == "CPC"
    unseen = har.loc["unseen people"]
    assert unseen["lead"].drop("time average").abs().max() < 2
    assert unseen["accuracy"]["time average", "linear"] == approx(100 / 7, abs=0.5)
    assert unseen["lead ±"].drop("untrained encoder").min() > 4
    held_out = [is_falling(run) for run in v.har_table.runs if run.get("person")]
    assert (sum(held_out), len(held_out)) == (2, 40)
    trained, average = methods.drop("CAPC"), ("time average", "linear")
    for room, times_chance, fall in (("bedroom", (4.5, 6), 24), ("meeting", (2.9, 4.2), 18)):
        leaky, strict = (rooms.loc[f"{room}, {s}"] for s in ("random split", "unseen people"))
        for side in (leaky, strict):
            ahead = side.loc[trained, "lead"] > 0
            assert (ahead.any(), ahead.all()) == (room == "meeting", False)
        assert (leaky - strict)["accuracy"][average] == approx(fall, abs=0.5)
        assert (strict["accuracy"] / (100 / 11)).between(*times_chance).all()
    assert rooms.loc["bedroom, random split", "accuracy"].idxmax() == average
    assert rooms.loc["bedroom, unseen people", "accuracy"][average] == approx(50, abs=1)
    assert rooms.loc["meeting, unseen people", "accuracy"][average] < 35
    clear = v.leads["lead"].abs() > v.leads["lead ±"]
    assert v.leads.index[clear].tolist() == ["Barlow Twins"] == [v.leads["lead"].idxmin()]
    assert v.leads["ours"][trained].idxmax() == v.leads["printed"].idxmin() == "CPC"
    over_raw = v.leads["ours"][trained] - v.leads["ours"]["raw amplitude"]
    assert over_raw[over_raw > 0].tolist() == approx([1], abs=0.3)
    falling = [run["method"] for run in v.rooms_table.runs if is_falling(run)]
    assert (falling, len(v.rooms_table.runs)) == (["AutoFi"] * 6, 5 * 12)
    gaps = seeds.loc["CAPC"] - seeds.loc["untrained encoder"]
    assert (gaps.min(), gaps.max()) == approx((0.5, 4.3), abs=0.1)
    if hasattr(v, "har_results"):
        plain, measured, learned = v.controls.values()
        in_table = har.loc[("random split", "untrained encoder", "linear"), "accuracy"]
        assert sorted(plain)[1] == plain[0] == approx(in_table, abs=0.3)
        assert (np.mean(measured), np.mean(learned)) == approx((27, 26), abs=0.5)
        later, new = (means(results).mean(axis=1) for results in v.har_results.values())
        assert later.drop("motion spectrum").between(17, 35).all()
        assert new.drop("motion spectrum").max() < 23
        assert all(s["motion spectrum"] > s.drop("motion spectrum").max() + 8 for s in (later, new))


def chapter_9(v):
    by_horizon = v.by_horizon.pivot_table("accuracy", "horizon", "method")
    lead = by_horizon["CAPC"] - by_horizon["CPC"]
    assert lead.min() > 0
    assert lead.mean() == approx(2, abs=0.5)
    assert by_horizon.apply(np.ptp).between(1.5, 2).all()
    assert (by_horizon["CAPC"].idxmax(), len(by_horizon)) == (18, 7)
    assert [run["horizon"] for run in v.horizons.runs if is_falling(run)] == [1, 2]
    assert v.horizons.still_falling() == ["CPC"]
    assert seed_luck() == approx(5, abs=0.5)
    assert v.by_horizon.query("method == 'CAPC'")["lead"].between(2, 4.3).all()

    windows = v.lengths.rows.pivot_table("accuracy", "window", "method")
    assert (windows.dropna(axis=1).idxmin() == 200).all()
    assert windows.index[windows.idxmax(axis=1) == "CAPC"].tolist() == [20]
    pretrained = windows.drop(columns="untrained encoder").mean(axis=1)
    assert np.ptp(pretrained.loc[:50]) < 1.5
    gain = pretrained - windows["untrained encoder"]
    assert gain.is_monotonic_decreasing
    assert gain.loc[50:].max() < 0.5 < 3 < gain[10]
    falling = [(run["method"], run["window"]) for run in v.lengths.runs if is_falling(run)]
    assert falling == [("CPC", 10), ("AutoFi", 20), ("AutoFi", 50), ("AutoFi", 200)]
    assert len(v.lengths.runs) == 21
    assert (v.lengths.rows["FLOPs"] / v.lengths.rows["window"]).nunique() == 1

    leads = {"recurrent network": (3.4, 4.2), "released code": (1.5, 3)}
    for name, sweep in v.sweeps.items():
        by = ["method", "beta"] if name == "β" else ["method"]
        frozen = sweep.rows[sweep.rows["evaluation"] == "linear"]
        mean = frozen.groupby(by, dropna=False)["accuracy"].mean()
        variants = mean[mean.index.get_level_values(0).str.startswith(("CAPC", "as released"))]
        control = frozen.groupby("method")["accuracy"].mean()
        assert np.ptp(variants) < (1 if name == "recurrent network" else 1.2)
        assert (variants - control["untrained encoder"]).between(*leads.get(name, (2, 3.6))).all()
        assert (variants - control["raw amplitude"]).abs().max() < 1
    lead = v.by_seed.loc["CAPC"] - v.by_seed.loc["untrained encoder"]
    assert v.by_seed.loc["CAPC"].idxmax() == v.by_seed.loc["untrained encoder"].idxmin() == "seed 0"
    assert lead.drop("seed 0").abs().max() < 1
    assert v.sweeps["context loss"].still_falling() == ["CAPC with AutoFi"]

    score = v.by_method["accuracy"]
    two_views = score[[name for name in v.runs.checkpoints if name != "CPC"]]
    assert (two_views - score["untrained encoder"]).between(3, 8.5).all()
    assert score["CPC"] < score["untrained encoder"] + 1
    assert score.max() == approx(20, abs=2)
    assert score.max() - score["raw amplitude"] == approx(6, abs=1)
    assert np.ptp(two_views) < 2 * v.by_method["accuracy ±"][two_views.index].min()

    real, meeting = (v.in_room(room, v.summary)["accuracy"] for room in ("bedroom", "meeting"))
    assert (real.idxmax(), real["time average"]) == ("Tempo", approx(50, abs=2))
    for form in ("", ", static removed", ", pooled"):
        assert real[f"CAPC*{form}"] < real[f"untrained encoder{form}"] + 3
    assert all(real[f"{m}, static removed"] < real[m] - 8 for m in ("CAPC*", "untrained encoder"))
    assert real.filter(like="alone").max() < real["raw amplitude"]
    chosen = v.in_room("bedroom", v.beyond.rows)["chosen"]
    assert set(chosen.dropna()) == {"speeds + order + shift + static"}
    assert (v.paired["Tempo's lead"] > v.paired["±"]).all()
    lead, margin = v.paired.loc["untrained encoder"]
    assert (lead - margin, lead + margin) == approx((3, 25), abs=1)
    assert (v.bedroom["Tempo"] <= v.bedroom["untrained encoder"]).sum() == 1
    fall = real - meeting
    assert fall["time average"] == approx(20, abs=0.5)
    assert fall[["raw amplitude", "untrained encoder", "CAPC*"]].min() > 10
    assert fall[["speeds alone", "order alone"]].max() < 0
    assert meeting["Tempo"] - meeting["speeds alone"] == approx(3, abs=0.5)
    assert 2 < meeting["CAPC*"] - meeting["untrained encoder"] < 5
    everyone = v.by_person(v.beyond.rows)
    lead = everyone["CAPC*"] - everyone["untrained encoder"]
    assert (lead.mean(), v.margin(lead)) == approx((-2, 9), abs=0.5)
    assert v.both_rooms["Tempo's lead"].min() > 20
    people = v.by_person(v.again.rows)
    score = people.mean()
    assert score["CAPC*"] < score["untrained encoder"] < score["CAPC*, pooled"] - 5
    assert score["CAPC*, pooled"] < score["untrained encoder, pooled"]
    assert (people["Tempo"] > people[[*v.encoders, "motion spectrum"]].max(axis=1)).all()
    for rival, said in {"CAPC*": (37, 7), "untrained encoder, pooled": (20, 5)}.items():
        lead = people["Tempo"] - people[rival]
        assert (lead.mean(), v.margin(lead)) == approx(said, abs=0.5)
    assert (len(people), set(v.again.rows["chosen"].dropna())) == (8, {"speeds + order"})
    if hasattr(v, "second"):
        controls = v.second["accuracy"].drop(list(v.physics))
        assert controls.max() < 20 < 50 < v.second["accuracy"]["speeds and order"]


def chapter_10(v):
    score = v.summary["mean"]
    assert (
        score[["CAPC", "untrained encoder", "raw amplitude", "time average"]].between(17, 38).all()
    )
    assert score["CAPC, pooled"] > max(2 * score["CAPC"], score["motion spectrum"])
    assert score["untrained, pooled"] == approx(score["CAPC, pooled"], abs=2)
    assert score["CAPC, pooled"] - score["motion spectrum"] < 7
    spectrum, speeds, ordered = (counts * (1 - np.eye(7)) for counts in v.confusions.values())
    twins = ["sit down", "stand up"]
    assert spectrum.loc[[*twins, "lie down"]].values.sum() > 0.6 * spectrum.values.sum()
    assert spectrum.loc[["fall", "walk"]].sum(axis=1).max() < spectrum.loc["run"].sum()
    assert speeds["lie down"].sum() <= 1 < 8 < spectrum["lie down"].sum()
    assert speeds.loc[twins, twins].values.sum() > 0.9 * speeds.values.sum()
    assert ordered.loc[twins, twins].values.sum() < 0.5 * speeds.loc[twins, twins].values.sum()
    bedroom = recorded("capc-beyond", "two-room-har").rows.query("split.str.startswith('bedroom')")
    forms = bedroom.pivot_table("accuracy", "method", "evaluation")
    cost = (forms["linear"] - forms["pooled"]).dropna()
    assert sorted(cost.round()) == [8, 13]
    average = printed.CAPC_TABLE_2.mean(axis=1)
    assert average["CAPC"] - average.drop("CAPC").max() == approx(1.8)
    assert average["CAPC"] - average["supervised"] == approx(24.7)
    first, second = (by_seed(v.transfer.rows)[seed] for seed in (0, 1))
    six = printed.CAPC_TABLE_1_SEMI_SUPERVISED.index
    assert first[["untrained encoder", "supervised"]].sub(first["CAPC"]).between(0, 1.5).all()
    assert (first[["CPC", "Barlow Twins"]] - first["CAPC"]).between(8.5, 10).all()
    assert np.ptp(second[six]) < 1.5
    assert (second[six] - second["untrained encoder"]).between(8.5, 10.5).all()
    assert second["supervised"] > second[six].max() + 9
    best_untrained = max(first["untrained encoder"], second["untrained encoder"])
    assert (pd.concat([first[six], second[six]]) > best_untrained).sum() == 10
    seeds = by_seed(v.transfer.rows)
    assert seeds[2].idxmax() == "Barlow Twins"
    assert (seeds.loc[six] > seeds.loc["untrained encoder"]).sum(axis=None) == 16
    lead, margin = (v.averaged.loc[six, name] for name in ("lead", "lead ±"))
    assert 6 < lead.min() < 7
    assert six[lead > margin].tolist() == ["CPC"] != [lead.idxmax()]
    assert seeds.max(axis=None) < score["CAPC, pooled"] - 30
    real = v.unseen_people["accuracy"]
    encoders = real[printed.CAPC_TABLE_1_SEMI_SUPERVISED.index]
    assert len(encoders) == 6
    assert (encoders / (100 / 11)).between(4.8, 5.5).all()
    behind = real["untrained encoder"] - encoders
    assert (behind.min(), behind.max()) == approx((1, 7), abs=0.2)
    held_out = with_lead(v.real.rows).dropna(subset="person")
    real_seeds = by_seed(held_out)
    assert (real_seeds.loc[six] < real_seeds.loc["untrained encoder"]).sum(axis=None) == 16
    paired = summarise(held_out, ["method"], ["lead"]).loc[six]
    beyond = -paired["lead"] - paired["lead ±"]
    assert beyond.index[beyond > 0].tolist() == ["CPC", "Barlow Twins", "CAPC"]
    assert beyond[["CPC", "CAPC"]].max() < 0.3 < 3 < beyond["Barlow Twins"]
    assert real.max() - real["raw amplitude"] < 1
    assert v.errors.loc["CAPC"].mean() == approx(2.2, abs=0.05)


def chapter_11(v):
    assert (v.ratios["counted"] == v.ratios.index).all()
    assert (v.ratios["equation 6"] == v.ratios.index).all()
    image = torch.randn(1, 4, 256, 256).double().requires_grad_()
    v.network.encode(image)[0, 2, 16].square().sum().backward()
    seen = image.grad[0].abs().sum(0) > 0
    assert (seen.any(1).sum(), seen.any(0).sum()) == (64, 256)


def chapter_12(v):
    floor, pca, swinfi = (v.by_ratio[name] for name in ("time average", "PCA", "SwinFi"))
    assert floor[64] < -20
    assert pca[64] < swinfi[64] < pca[64] + 1 < floor[64] - 6
    assert v.from_random.history["loss"].tail(10).mean() == approx(floor[64] - 1, abs=1.5)
    assert swinfi.is_monotonic_increasing
    assert 10 * np.log10(0.03**2 / 2) == approx(-33, abs=0.6)  # half the noise is in the phase
    latent, average = v.accuracies["latent"], v.accuracies["time average, no SwinFi"]
    assert latent[64] > max(latent[1024], 30)
    assert v.accuracies["latent, static removed"][64] > latent[64] - 10
    assert average[1024] > max(latent[256], latent[1024], 25)
    assert 196 * np.sqrt(0.25 / len(v.test)) == approx(14, abs=0.5)
    error, score = v.at_64["NMSE (dB)"], v.at_64["accuracy"]
    own = v.scores[v.scores["method"] == "SwinFi"].set_index("γ")
    assert (own["NMSE (dB)"][1024], own["over PCA"][1024]) == approx((-22.2, 0), abs=0.1)
    assert error["SwinFi"] < error["PCA"] < error["CsiNet"] < error["SwinFi, random start"]
    assert error.drop("untrained encoder").dropna().nlargest(2).index[1] == "EfficientFi"
    assert {"SwinFi, random start", "CsiNet", "EfficientFi"} <= {*v.longer.still_falling()}
    csinet = v.scores[v.scores["method"] == "CsiNet"].set_index("γ")["NMSE (dB)"]
    assert csinet[4] > csinet[64]
    (curve,) = (
        r["curves"]["loss"] for r in v.longer.runs if (r["method"], r["γ"]) == ("CsiNet", 64)
    )
    assert np.mean(curve[-3:]) - csinet[64] == approx(2, abs=0.5)
    assert error["SwinFi, joint"] == approx(error["SwinFi"], abs=0.15)
    steps = score[["SwinFi", "SwinFi, joint", "SimpleViTFi"]].diff().dropna()
    assert steps.tolist() == approx([15, 10], abs=0.5)
    without_static = v.at_64["accuracy, static removed"]
    assert without_static["SwinFi, joint"] == approx(without_static["SwinFi"], abs=1.5)
    named = v.named["accuracy"]
    assert named.index[[-1, -2, 0]].tolist() == ["SimpleViTFi", "time average", "WiWho"]
    assert named["SwinFi, joint"] - named["SwinFi"] == approx(15, abs=1)
    assert v.named["accuracy, static removed"].max() < 15
    close = v.named["NMSE (dB)"][["SwinFi", "PCA", "CsiNet", "EfficientFi"]]
    assert (close.idxmin(), np.ptp(close) < 0.4) == ("SwinFi", True)
    assert v.named["NMSE (dB)"]["time average"] - close.min() == approx(1, abs=0.1)
    full = v.full_size.summary().droplevel("input")
    rebuilt, guessed = full["NMSE (dB)"], full["accuracy"]
    assert full["over PCA"]["SwinFi"].tolist() == approx([-0.4, -1.9, -0.7, -1.95, 0.9], abs=0.05)
    assert rebuilt["PCA"].diff().min() > 0.3
    for stairs in (rebuilt["SwinFi"], v.layouts["as recorded"]):
        rises = stairs.diff().dropna().to_numpy()
        assert np.abs(rises[1::2]).max() < 0.5 < 1.5 < rises[::2].min()
    tall = v.layouts[list(v.versions)].diff().loc[[128, 512]]
    assert (tall["gain removed"] / tall["as recorded"]).between(0.2, 0.52).all()
    assert v.layouts["numbers a packet"].tolist() == [4, 2, 2, 1, 1]
    assert (v.layouts["subcarriers"] == 256).tolist() == [False] * 4 + [True]
    assert rebuilt["time average"].item() - rebuilt["EfficientFi"].min() < 1.5
    over_csinet = rebuilt["CsiNet", 64] - rebuilt.xs(64, level="γ")
    assert over_csinet[["SwinFi", "SwinFi, random start"]].tolist() == approx([2.8, 2], abs=0.1)
    assert "CsiNet" in v.full_size.still_falling()
    assert guessed.max() < 30
    assert (guessed - full["accuracy ±"]).max() < guessed["time average"].item()
    (identifier,) = (run for run in v.full_size.runs if run["method"] == "SimpleViTFi")
    assert identifier["curves"]["loss"][-1] < 0.001
    assert guessed["SimpleViTFi"].item() == approx(22, abs=0.5)
    on_gait = v.gait_shapes.summary().loc["SwinFi", "amplitude"].rename(index=int)
    thin_lead = on_gait.loc[[64, 256]] - on_gait.loc[[72, 288]].to_numpy()
    assert thin_lead["NMSE (dB)"].round().tolist() == [-4, -5]
    assert thin_lead["accuracy"].min() > 0 > on_gait["over PCA"].max()
    assert on_gait["accuracy"].max() < 25
    untrained = v.gait_shapes.summary().loc["untrained encoder", "accuracy"].item()
    assert on_gait["accuracy"].max() == approx(untrained, abs=1)
    assert on_gait["accuracy ±"].max() == approx(10, abs=0.5)
    assert [v.configs[64].tile, printed.SWINFI_TABLE_4_SQUARE[72].tile] == [(64, 8), (24, 24)]
    gap = v.by_tile["square"] - v.by_tile["thin"]
    assert gap[["as recorded", "gain removed"]].tolist() == approx([4, 1], abs=0.5)
    moving = v.clips - v.lazy
    assert moving.diff(dim=2).std() < moving.diff(dim=3).std()
    ours = v.shapes.summary().loc["SwinFi", "amplitude"].rename(index=int)
    floor = error["time average"]
    assert 3 * ours["over PCA ±"][64] < ours["over PCA"][64] < 0.5
    assert floor - ours["NMSE (dB)"][64] == approx(9, abs=0.5)
    assert -2 < ours["over PCA"][72] < -1.5 < 0 < ours["over PCA"].drop(72).min()
    assert ours["NMSE (dB)"][64] < ours["NMSE (dB)"][72]
    assert ours["ratio"].round().tolist() == [52, 35, 208, 139]
    assert ours["over PCA"][256] == approx(ours["over PCA"][288], abs=0.1)
    assert (ours["accuracy, static removed"] > ours["accuracy"] - 4).all()
    assert (v.race["PCA"] < v.race["SwinFi"]).all()
    assert v.race["SwinFi"][64] - v.race["PCA"][64] == approx(2.75, abs=0.25)
    assert not v.wide.still_falling()
    network = v.summary.loc["SwinFi"]
    at_64 = network.xs(64, level="γ")
    for table in (*(own.droplevel("γ") for _, own in network.groupby("γ")), v.averaged):
        assert table["NMSE (dB)"].sort_values().index.tolist() == ["amplitude", "mixed", "phase"]
    gain = v.averaged["NMSE (dB)"] - at_64["NMSE (dB)"]
    assert (gain["amplitude"], gain["phase"]) == approx((1, 3.4), abs=0.3)
    by_input = network["accuracy"].groupby("input").mean()
    assert by_input.idxmax() == "amplitude"
    assert by_input["amplitude"] - by_input["mixed"] == approx(4, abs=0.5)
    smallest = network["accuracy"].xs(1024, level="γ")
    assert smallest["mixed"] - smallest["amplitude"] == approx(8, abs=0.5)
    assert network["accuracy"].max() < v.averaged["accuracy"].min()
    if hasattr(v, "esp_errors"):
        assert np.ptp(v.esp_errors["NMSE (dB)"]) < 1
        latent, without_static, average, chance = v.esp_accuracy
        assert average > latent > 15 * chance
        assert without_static < latent / 4
        in_latent, rebuilt, original = v.readable
        assert [in_latent, original] == approx(named[["PCA", "time average"]].tolist(), abs=2)
        assert in_latent + 20 < original - 6 < rebuilt


def chapter_13(v):
    assert (v.coded["our coder"] - v.coded["entropy"]).between(0, 0.02).all()
    assert np.square(v.waves[:, :40, :80]).sum() > 0.99 * np.square(v.waves).sum()
    assert list(v.bits.values()) == sorted(v.bits.values(), reverse=True)
    floats, rounded = (v.files.iloc[row] for row in (0, 1))
    assert rounded["times smaller"] > 4 * floats["times smaller"]
    assert rounded["NMSE (dB)"] < floats["NMSE (dB)"] + 0.2
    assert (v.costs["times real time"] > 1).all()

    codec = dict(list(v.measured.groupby("codec")))
    rivals = v.measured.dropna(subset="our ratio")
    assert (rivals["our ratio"] > rivals["ratio"]).all()
    sz3 = codec["SZ3"][codec["SZ3"]["NMSE"].between(-37.1, -31.9)]
    assert (sz3["our ratio"] / sz3["ratio"]).round().agg(["min", "max"]).tolist() == [4, 13]
    ours, swinfi, whole = codec["transform"], codec["SwinFi"], codec["none"]["accuracy"].item()
    assert np.interp(-32, ours["NMSE"], ours["accuracy"]) == approx(whole / 2, abs=4)
    assert (np.interp(swinfi["ratio"], ours["ratio"], ours["NMSE"]) < swinfi["NMSE"]).all()
    first = swinfi.iloc[0]
    assert first["accuracy"] > np.interp(first["ratio"], ours["ratio"], ours["accuracy"])
    assert (ours["retrained"] > whole - 2).tolist() == (ours["ratio"] < 250).tolist()
    assert ours["ratio"][ours["ratio"] < 250].max() == approx(200, abs=15)
    level = np.interp(np.log(swinfi["ratio"]), np.log(ours["ratio"]), ours["retrained"])
    assert np.abs(swinfi["retrained"] - level).max() < 4
    assert 196 * np.sqrt(whole / 100 * (1 - whole / 100) / 168) == approx(7, abs=0.7)
    assert first["ratio"] / codec["SwinFi, floats"]["ratio"].iloc[0] == approx(8, abs=1)
    default = codec["transform, default"].iloc[0]
    assert default["ratio"] == approx(6, abs=0.5)
    assert abs(default["accuracy"] - whole) < 1


def chapter_14(v):
    assert all(claim.follows is not False for claim in capc.TABLE_1 + capc.TABLE_2)
    supervised = printed.CAPC_TABLE_1_LINEAR.loc["supervised"]
    assert v.cost_of_zeros(supervised) == approx(13, abs=0.5)
    *between_methods, control = (c.words for c in capc.TABLE_1 if isinstance(c.test, Lead))
    leads = [*map(found, between_methods), found(control, recorded("capc-frozen"))]
    assert [lead.verdict for lead in leads] == [INCONCLUSIVE] * 6
    assert all(abs(lead.value) < 3 and 4 < lead.margin < 6 for lead in leads)
    frozen = found("Frozen, CAPC leads", recorded("capc-frozen"))
    assert frozen.verdict == INCONCLUSIVE
    assert (frozen.value, frozen.margin) == approx((-1.1, 1.1), abs=0.05)
    on_har = [found(w, recorded("capc-table1", "esp-fi-har")) for w in (*between_methods, control)]
    assert [(f.verdict, abs(f.value) < 1) for f in on_har if f] == [(INCONCLUSIVE, True)] * 5
    assert (round(on_har[-1].value), round(on_har[-1].margin)) == (1, 7)  # as the README says
    in_rooms = recorded("capc-table1", "two-room-har")
    rooms = [f for w in (*between_methods, control) if (f := found(w, in_rooms))]
    assert [f.verdict for f in rooms] == [INCONCLUSIVE] * 5
    assert [(round(f.value), round(f.margin)) for f in (rooms[0], rooms[-1])] == [(3, 5), (-2, 6)]
    for words in ("4 shots, CAPC leads supervised", "4 shots, CAPC leads the other"):
        assert found(words).value + found(words).margin < claim_that(words).printed
    lead = found("4 shots, CAPC leads supervised")
    rows = lead.result.rows.query("shots <= 4 and evaluation != 'semi-supervised'")
    few = rows.groupby("method")["accuracy"].mean()
    assert few[["CAPC", "supervised"]].mean() == approx(11, abs=0.5)
    theirs = printed.CAPC_TABLE_1_LINEAR.loc[["CAPC", "supervised"], 4]
    in_proportion = few["supervised"] * (theirs["CAPC"] / theirs["supervised"] - 1)
    assert abs(in_proportion - lead.value) < lead.margin
    assert [round(found(claim.words).margin) for claim in capc.TABLE_2] == [12, 9]
    for claim in capc.TABLE_2:
        simulated = found(claim.words)
        assert (simulated.verdict, round(simulated.value)) == (INCONCLUSIVE, -5)
    rooms = [found(c.words, recorded("capc-table2", "two-room-har")) for c in capc.TABLE_2]
    assert [f.verdict for f in rooms] == [FAILS, INCONCLUSIVE]
    assert (rooms[0].value, rooms[0].margin) == approx((-2.5, 2.3), abs=0.05)
    people = rooms[0].result.rows.dropna(subset="person")
    assert people.groupby("method")["accuracy"].mean()[capc._RIVALS].idxmax() == "AutoFi"
    for claim in capc.ABLATIONS:
        if isinstance(claim.test, Lead):
            assert found(claim.words).verdict == INCONCLUSIVE
    assert all(found(c.words).verdict == HOLDS for c in swinfi.CLAIMS if isinstance(c.test, Fact))

    table_2 = recorded("swinfi-table2", "esp-fi-har")
    for words in ("than CsiNet", "rebuilds better than Eff", "over all γ", "only identify"):
        rival = found(words, table_2)
        assert (rival.verdict, rival.still_falling) == (INCONCLUSIVE, True)
    assert found("only identify", table_2).value == approx(-25, abs=0.5)
    assert found("than PCA", table_2).verdict == HOLDS
    people = recorded("swinfi-table2", "wi-per81")
    words = ("than CsiNet", "rebuilds better than Eff", "over all γ", "only identify")
    assert [found(w, people).verdict for w in words] == [INCONCLUSIVE, HOLDS, HOLDS, FAILS]
    assert [(r["method"], r["γ"]) for r in people.runs if is_falling(r)] == [("CsiNet", 4)]
    assert found("rebuilds better than Eff", people).value == approx(1 / 3, abs=0.05)
    assert found("only identify", people).value == approx(-26, abs=0.5)
    on_walks = [found(w, recorded("swinfi-table2", "sim-gait")) for w in words]
    assert [f.verdict for f in on_walks] == [INCONCLUSIVE, HOLDS, INCONCLUSIVE, INCONCLUSIVE]
    assert (on_walks[0].still_falling, on_walks[1].value) == (True, approx(8, abs=0.1))
    table_3 = recorded("swinfi-table3", "wi-per81")
    assert found("Mixed input", table_3).verdict == FAILS
    assert found("Amplitude input", table_3).verdict == HOLDS
    shapes = "Rectangles rebuild"
    assert 0 < found(shapes, recorded("swinfi-table4", "esp-fi-har")).value < 1
    assert found(shapes, recorded("swinfi-table4", "wi-per81")).value == approx(-0.01, abs=0.005)
    assert found(shapes, recorded("swinfi-table4", "fition")).value == approx(1, abs=0.2)
    on_gait = recorded("swinfi-table4", "sim-gait")
    assert found(shapes, on_gait).value == approx(4, abs=0.5)
    assert found("than PCA", on_gait).value == approx(-0.4, abs=0.05)
    barely = found("Rectangles identify", on_gait)
    assert 0 < barely.value - barely.margin < 0.1
    assert found("than PCA", recorded("swinfi-table4", "wi-per81")).verdict == HOLDS
    assert found("than PCA", recorded("swinfi-table4", "fition")).verdict == FAILS
    assert claim_that(shapes).arithmetic.value == approx(5, abs=0.5)


def chapter_15(v):
    assert (v.label, len(v.data), len(set(v.test.recordings))) == ("walk", 160, 20)
    score = means(v.results).mean(axis=1)
    assert score.drop("speeds and order").between(22, 42).all()
    assert score["speeds and order"] > 55
    assert v.model.features == "speeds and order"
    removed, kept = v.price["gain removed"], v.price["gain kept"]
    assert kept["untrained, pooled"] > 2 * removed["untrained, pooled"]
    assert 0 < (kept - removed)["CAPC, pooled"] < (kept - removed)["untrained, pooled"]
    assert kept["speeds and order"] == approx(removed["speeds and order"], abs=5)
    assert (v.price.idxmax() == "speeds and order").all()
    assert 20 < v.scores.mean() < 35
    if hasattr(v, "intel_model"):
        assert (v.chances.loc["walk", "walk"] > 0.7).tolist() == [True] * 3
        assert v.chances.loc["brush-teeth"].idxmax(axis=1).nunique() > 1
