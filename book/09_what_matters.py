# %% [markdown]
# # 9. What matters in CAPC
#
# **Which of a method's many choices make the difference?**
#
# An **ablation** changes one thing, and measures what happens. We read five of the paper's, repeat
# them, and then ask some blunter questions of our own. You will
#
# - read an ablation, and judge how large a gap must be to count,
# - compare six long pre-trainings with the controls,
# - build features from physics, and test them on people they have never met, and
# - put an honest interval on the difference.
#
# *About 45 minutes to read, and a minute to run. It builds on chapters 7 and 8, and downloads
# 220 MB.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from wisense_lite import load_dataset
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.evaluation import embed
from wisense_lite.capc.windows import MinMax
from wisense_lite.display import check, explore, live, panels, show, show_source
from wisense_lite.display.plots import plot_change
from wisense_lite.display.result_plots import (
    full_names,
    plot_lines,
    plot_paired,
    plot_result,
    plot_scores,
)
from wisense_lite.experiments import printed
from wisense_lite.experiments.few_shot import CONTROLS, few_shot, score_draws, spectrum_features
from wisense_lite.experiments.intervals import summarise
from wisense_lite.experiments.protocols import in_fours
from wisense_lite.experiments.results import recorded
from wisense_lite.experiments.tempo import speeds_and_order
from wisense_lite.signal import tempo
from wisense_lite.signal.amplitude import remove_gain, remove_static
from wisense_lite.training import seeded

# %% [markdown]
# ## The paper's ablations
#
# Chapter 4 covered the augmentations. Here is what the paper's text reports of the rest, all on
# SignFi, with the name under which `wisense reproduce` runs each.
#
# | What changes | What the paper finds | ID |
# |---|---|---|
# | the loss on the context | Barlow Twins is well ahead of AutoFi's and SimCLR's | `capc-fig5` |
# | windows predicted, $T$ | 9 is best; CAPC varies less than CPC, and leads it by 11.3 points | `capc-fig6a` |
# | prediction's weight, $\beta$ | it hardly matters; 25 and 50 are slightly ahead | `capc-fig6b` |
# | packets in a window | short windows are cheaper and generally better, so 10 | `capc-fig6c` |
# | the recurrent network | the GRU, then two of its relatives: an LSTM (93.11%) and a plain RNN | `capc-fig7` |
#
# Ask one question of any such table: *would the gap survive doing it all again?* The paper gives no
# error bars, but we can work out the least that they could be. Each of its accuracies is a whole
# number of right answers out of 1,104 (88.50% is 977), so we take that as the size of its test set.
# And a share $p$ of $n$ has a standard error of $\sqrt{p(1-p)/n}$.

# %%
at_six = printed.CAPC_TABLE_1_LINEAR.loc["CAPC", 6]
ablations = {
    "loss on the context, 4 shots": printed.CAPC_FIGURE_5,
    "recurrent network, 6 shots": pd.Series({"GRU": at_six, "LSTM": printed.CAPC_FIGURE_7_LSTM}),
}
fig, axes = panels(2, height=2, sharex=True)
for ax, (title, score) in zip(axes, ablations.items(), strict=True):
    table = score.to_frame("accuracy")
    table["accuracy ±"] = 1.96 * np.sqrt(score * (100 - score) / 1104)
    plot_scores(ax, table)
    ax.set(title=title)
caption = "The paper's accuracies, with 95% intervals that we calculated from the test set's size."
show(fig, printed.capc_paper("Figures 5 and 7, Table 1"), caption)

# %% [markdown]
# (The text gives no figure for the GRU, so we take CAPC's own from Table 1.) The choice of loss is
# far outside its intervals. The GRU's lead over the LSTM is well inside them, before we even count
# the luck of the seed and of the labels. Some choices matter, and some just had to be made.
#
# ## Our ablations
#
# Ours are on sixty simulated signs, with 600 steps and one seed each. Start with $T$, the number of
# windows to predict. You might expect a sweet spot: the very next window is too easy to teach
# much, and one far ahead is too hard. We try CAPC, and CPC, which has the prediction loss alone.

# %%
horizons = recorded("capc-fig6a")
by_horizon = horizons.summary().reset_index()

fig, ax = panels(height=2.8)
plot_lines(ax, by_horizon, "horizon")
ax.set(xlabel="windows predicted, T")
caption = "Frozen encoders, averaged over 2 to 6 shots. The intervals (95%) cover only the draws."
show(fig, horizons.source, caption)

# %% [markdown]
# Half of the paper's picture is here. CAPC is above CPC at every $T$, though by two points on
# average and not eleven, and CPC's two shortest horizons were still learning when they stopped.
# But there is no peak at 9, and both curves wander by just under two points.
#
# It is tempting to announce that 18 is best. Resist it. Each dot is one pre-training, and chapter
# 8's three seeds put the 95% margin on the gap between two single runs at five points. Among seven
# noisy dots, one has to be the highest.
#
# Next, the window's length. The paper finds CAPC best at every length, and short windows both
# better and cheaper. CAPC and CPC stop at 50 packets, since they need a past and two windows of
# future. This sweep has 21 networks, so we used batches a quarter of the usual size.

# %%
lengths = recorded("capc-fig6c")
caption = "Frozen encoders, 6 shots. A FLOP is one multiplication or addition."
show(plot_result(lengths), lengths.source, caption)

# %% [markdown]
# Cutting the recording up does help: each method that can take one window of 200 is at its worst
# there. But from 10 to 50 there is no clear slope, and CAPC is first only at 20. (CPC at 10 and
# three of AutoFi's runs were still learning.)
#
# Now follow the *untrained* encoder, which falls at 200 too. Each window becomes 128 numbers, so
# one window leaves the probe 128 features, where twenty leave it 2,560. So the window's length
# acts on the probe as well as on the pre-training. Measured from the untrained encoder,
# pre-training seems to add most with the shortest windows. But that slope is all the control's, and
# the control is a single seed too. We will meet two more in a moment.
#
# Read the costs with care as well. A window of 10 packets takes a twentieth of the work of one of
# 200, but a recording has twenty of them. Short windows save memory and weights. They do not save
# arithmetic.
#
# The slider holds five more ablations. Three are from the table: the loss on the context, the
# weight $\beta$ and the recurrent network. The fourth lets the two branches share their weights,
# which the paper advises against. The last follows the authors' released code in
# [most of the places](reference/choices.md#the-released-preset) where it differs from their paper.
# Its batches are four times as large, so it gets a quarter of the steps.

# %%
IDS = {
    "context loss": "capc-fig5",
    "β": "capc-fig6b",
    "recurrent network": "capc-fig7",
    "shared branches": "capc-sharing",
    "released code": "capc-released",
}
sweeps = {name: recorded(experiment) for name, experiment in IDS.items()}


def draw_sweep(name):
    frozen = sweeps[name].summary().reset_index().query("evaluation == 'linear'")
    fig, ax = panels(height=2.8)
    if name == "recurrent network":  # it has just one number of shots
        plot_scores(ax, frozen.set_index("method"))
        ax.set(xlabel="accuracy (%) with 6 shots")
    else:
        plot_lines(ax, frozen, "beta" if name == "β" else "shots")
    return fig


caption = "Frozen encoders. The intervals (95%) cover only the draws. β averages 2 to 6 shots."
live(draw_sweep, "Ablation", list(sweeps), sweeps["released code"].source, caption)

# %% [markdown]
# The curve for $\beta$ is flat, as in the paper: from 1 to 200, accuracy moves by about a point,
# though one seed cannot settle that. The paper's finding about the loss does not reappear. All
# three lie on top of each other, though the run with AutoFi's loss was still learning when it
# stopped. The three recurrent networks are within a point of each other too. Sharing the branches
# makes no clear difference, and neither does following the code.
#
# But look at the controls before you conclude much. On average, every variant of CAPC is about
# two to four points above the untrained encoder, and near raw amplitude. Even that flatters it. All
# of these sweeps use seed 0, and chapter 8 tried two more.

# %%
headline = recorded("capc-headline")
by_seed = headline.rows.query("shots <= 6").pivot_table("accuracy", "method", "seed")
by_seed.columns = [f"seed {seed:.0f}" for seed in by_seed]
show(by_seed.round(1), headline.source, "Accuracy (%), averaged over 2 to 6 shots.")

# %% [markdown]
# Seed 0 happens to give the best CAPC and the worst control. With the other two, the lead is under
# a point. When the whole method adds so little, no part of it can matter much. So we turn to the
# ablation that comes before all the others: *take away the pre-training.*
#
# ## Does the method matter?
#
# Chapter 7's six encoders differ in much more than one setting. We give each the same probe and the
# same labels, in the simulated home, and set the controls beside them.

# %%
runs = recorded("capc-fig8")
pool, test = load_dataset("sim-signs", classes=60, lab=0).split(repetition=range(6))
others = {name: partial(embed, run.encoder) for name, run in runs.checkpoints.items()}
results, source = few_shot(runs.checkpoints["CAPC"], pool, test, [4], draws=4, features=others)
by_method = summarise(results, ["method"], ["accuracy"]).sort_values("accuracy", ascending=False)

fig, ax = panels(height=2.8)
plot_scores(ax, by_method)
ax.axvline(100 / 60, color="black", linestyle=":")
show(fig, source, "Sixty signs, 4 shots. Intervals (95%) cover only the draws. Dotted is chance.")

# %% [markdown]
# Five of the six lead this untrained encoder by about four to eight points. We cannot rank those
# five: each has one seed, and their intervals overlap. The odd one out is CPC, which has neither a
# second view nor any augmentation. One of those may matter here, though in chapter 10 CPC is among
# the best.
#
# And keep the gain in proportion. Raw amplitude is only a few points behind, and even the best
# encoder gets four signs in five wrong. The task moves the lead too: with chapter 8's twenty signs,
# the very same CAPC was only two points ahead at 4 shots.
#
# ## Features from physics
#
# If learning does not find the movement, perhaps we can point at it. Chapter 1 showed that a path
# which shortens quickly makes the amplitude swing quickly. Where the peaks fall depends on
# centimetres, and changes with every person and every attempt. How *fast* they come depends on
# the body's speed and direction, and hardly changes if it stands a few centimetres away.
#
# So cut a recording into short overlapping frames, and measure the power in six bands of speed,
# averaged over all the links and subcarriers.

# %%
show_source(tempo.band_power)

# %%
activities = load_dataset("sim-activities", repetitions=1)


def draw_bands(activity, first_person=0):
    two = remove_gain(activities.amplitude[activities.labels == activities.classes.index(activity)])
    fig, axes = panels(2, rows=2, height=3.7, sharey="row")
    for (top, bottom), amplitude, person in zip(
        axes.T, two[first_person:], ("one", "another"), strict=False
    ):
        plot_change(top, remove_static(amplitude[0]), activities.rate, f"{person} person")
        bands = np.log10(tempo.band_power(amplitude))
        bottom.imshow(bands, origin="lower", cmap="magma", vmin=-2, vmax=0.5)
        bottom.set(xlabel="frame", yticks=[0, 5], yticklabels=["slow", "fast"])
    return fig


caption = "The moving part, and below it the power in each band. Brighter is stronger."
live(draw_bands, "Activity", activities.classes, activities.source, caption, start=1)

# %% tags=["needs-kernel"]
explore(draw_bands, activities.source, activity=list(activities.classes), first_person=(0, 4))

# %% [markdown]
# The stripes of two people do not line up, and their bands look alike. We turn the bands, and the
# rest of the recording, into five short descriptions.
#
# | Ingredient | What it holds | What it ignores |
# |---|---|---|
# | speeds | each band's powers, sorted from quietest to loudest | when anything happened |
# | order | each band's power over time, centred on the busiest moment | when the movement began |
# | place | which links and subcarriers moved most | how fast |
# | shift | how the static part differs between start and end | all that came between |
# | static | the time average | all movement |
#
# We call the recipe **Tempo**. It always has the speeds. Which of the other four to add is a
# choice, and choices must not be made on the test set. So Tempo tries all sixteen mixtures, holding
# out each of the *labelled* people in turn, and keeps the best.
#
# ## On people it has never met
#
# Our simulator was built on the same physics, so it is no fair judge. We need measured data.
# Chapter 8's `two-room-har` has five people doing eleven activities in a meeting room and in a
# bedroom. We follow the paper's plan: pre-train in one room, and give six labels of
# each class in the other. Each person in turn is left out of both, and is the test.
#
# CAPC\* and its untrained twin each get three chances: as they are; with the **static part
# removed** from the input; and **pooled**, which measures how much each feature changes from one
# window to the next. (Chapter 10 explains pooling.)

# %%
beyond = recorded("capc-beyond", "two-room-har")
summary = beyond.summary().reset_index()
summary.index = full_names(summary)


def in_room(room, table):
    return table[table["split"].str.startswith(room)]


def draw_room(room):
    order = in_room("bedroom", summary)["accuracy"].sort_values(ascending=False).index
    fig, ax = panels(height=4)
    plot_scores(ax, in_room(room, summary).loc[order])
    ax.axvline(100 / 11, color="black", linestyle=":")
    ax.set(xlim=(0, 85))
    return fig


caption = "Unseen people, with 95% intervals. Dotted is chance."
live(draw_room, "Labelled room", ["bedroom", "meeting"], beyond.source, caption)

# %% [markdown]
# There is a lot here, so stay in the bedroom for now, and take it in three steps.
#
# **The static part gives much away.** The time average, with no movement in it at all, gets half of
# the answers right, where chance is 9%. Someone lying down changes the room differently from
# someone standing up. Remove the static part, and both encoders lose heavily. Much of their
# score was for *where*, and not for *what*.
#
# **Pre-training shows no clear gain.** CAPC\* is behind its untrained twin in two forms, and under
# three points ahead in the third. In fairness, this data has no uplink, so we are testing the
# paper's method without dual view, and on a seventh as many recordings.
#
# **Tempo is on top**, though none of its ingredients beats raw amplitude alone. They make different
# mistakes, so together they do what none does by itself. For every person, it chose all of them
# except *place*.
#
# ## How sure are we?
#
# Those intervals are wide because people differ, and we have only five. More label draws would not
# help: a thousand draws from five people are still five people. So we compare in pairs, as in
# chapter 8, but this time person by person.


# %%
def by_person(rows):
    return rows.pivot_table("accuracy", "person", full_names(rows))


def show_people(scores, source):
    fig, ax = panels(height=2.8)
    plot_paired(ax, scores)
    show(fig, source, "A grey line joins the scores of one held-out person.")


rivals = ["time average", "raw amplitude", "untrained encoder", "CAPC*"]
bedroom = by_person(in_room("bedroom", beyond.rows))
show_people(bedroom[[*rivals, "Tempo"]], beyond.source)

# %% [markdown]
# A 95% interval is the mean lead, plus or minus some number of standard errors. With many people
# that number is 1.96. With five, the standard error is itself a shaky estimate, and **Student's
# $t$** raises it to 2.78.


# %%
def tempos_lead(people):
    leads = people[rivals].rsub(people["Tempo"], axis=0)
    return pd.DataFrame({"Tempo's lead": leads.mean(), "±": leads.sem() * stats.t.ppf(0.975, 4)})


paired = tempos_lead(bedroom)
show(paired.round(1), beyond.source, "In percentage points, with a 95% margin over five people.")

# %% [markdown]
# Every interval is clear of zero, so the lead is probably real. Its size is another matter: over
# the untrained encoder, it could be 3 points or 25, and for one person there was none. That is what
# five people can tell you.
#
# ## The other room
#
# Go back to the slider, and swap the rooms. The rows keep their order, so you can watch what moves.
# In the meeting room the static part gives much less away: the time average falls by twenty points.
# Everything that leaned on it falls too, while *speeds* and *order* hold their ground. Speeds alone
# now get within about three points of Tempo.
#
# CAPC\* is a few points *ahead* of its untrained twin here. Had we recorded only this room, we
# might have said that pre-training helps. Over both rooms it is two points behind, give or take
# nine, so a modest gain or a modest loss could both be hiding there.
#
# Do two rooms give us ten people? No: they are the same five. So we average each person's two
# scores, and only then take the interval.

# %%
both_rooms = tempos_lead(by_person(beyond.rows))
show(both_rooms.round(1), beyond.source, "Both rooms, with a 95% margin over five people.")

# %% [markdown]
# Tempo leads all four by twenty points or more. One caution remains: we had tried our ingredients
# in both of these rooms while designing them, so the test is not blind.
#
# ## A second opinion
#
# One dataset could be a fluke. ESP-Fi HAR has another card, another room and eight other people. To
# keep it quick, we skip the search, and use just the two ingredients that say nothing about
# the room: speeds and order. We had tried Tempo on this data before settling on that pair, so it is
# not a blind test either.

# %% tags=["measured"]
har = load_dataset("esp-fi-har").map(in_fours)
with seeded(0):
    untrained = {"untrained encoder": partial(embed, Encoder(1, 52))}
physics = {"motion spectrum": spectrum_features, "speeds and order": speeds_and_order}

folds = {}
for person in range(1, 9):
    new, known = har.split(person=person)
    scale = MinMax.fit(known.amplitude)
    for name, extract in (CONTROLS | untrained | physics).items():
        x, new_x = extract(scale(known.amplitude)), extract(scale(new.amplitude))
        folds[name, person] = score_draws(x, known.labels, new_x, new.labels, [6], draws=3)
rows = pd.concat(folds, names=["method", "person"]).reset_index(["method", "person"])
second = summarise(rows, ["method"], ["accuracy"])

fig, ax = panels(height=2)
plot_scores(ax, second[::-1])
ax.axvline(100 / 7, color="black", linestyle=":")
show(fig, har.source.using("3 label draws"), "Each of eight people held out in turn, with 6 shots.")

# %% [markdown]
# Here the static part says nothing about a new person, and all three controls are near chance, the
# dotted line. The same two ingredients, with no change, get over half of the answers right.
#
# That cell left out whatever is slow. We also ran the whole experiment: for each person, a CAPC\*
# pre-trained on the other seven, and Tempo's search through all sixteen mixtures.

# %%
again = recorded("capc-beyond", "esp-fi-har")
encoders = ["untrained encoder", "CAPC*", "untrained encoder, pooled", "CAPC*, pooled"]
show_people(by_person(again.rows)[[*encoders, "motion spectrum", "Tempo"]], again.source)

# %% [markdown]
# Again we find no gain from pre-training. Pooling, which forgets *when* things happened, does help,
# but it helps the untrained encoder more. Tempo is the best of these for each of the eight people.
# It leads the better pooled encoder by 20 ± 5 points, and plain CAPC\* by 37 ± 7.
#
# And all eight searches chose speeds and order, with nothing else. In the bedroom, where the static
# part gave the activity away, the same search had kept it. So which features are worth having
# depends on the data. The search never sees the person it is tested on, but *we* had seen these
# eight while designing the ingredients, so this test is no more blind than the last.
#
# None of this shows that learning is useless. Tempo is blind to the exact shape of a movement,
# which is what separates one sign from another. It shows that a learned method has a higher bar to
# clear than "better than the other learned methods".
#
# ## Take-aways
#
# - Before reading a gap in an ablation, work out how large a gap luck alone would make.
# - On simulated signs, longer pre-training gains a few points at most. On measured
#   activities, we could detect no gain at all.
# - How fast the channel changes carries over to new people. Where its peaks fall does not.
# - To claim something about new people, count people, and not recordings or draws.
#
# ## Exercises
#
# **1.** Write the *speeds* ingredient. From band powers `(band, frame)`, return eight evenly spaced
# quantiles of each band's natural logarithm, from the least to the greatest, as `(quantile, band)`.


# %% tags=["exercise"]
def speeds(power):
    return ...


check("speeds", speeds)


# %% tags=["solution"]
def speeds(power):
    return np.quantile(np.log(power), np.linspace(0, 1, 8), axis=1)


check("speeds", speeds)

# %% [markdown]
# **2.** From an array with one lead for each person, however many there are, return the 95% margin.


# %% tags=["exercise"]
def margin(leads):
    return ...


check("interval", margin)


# %% tags=["solution"]
def margin(leads):
    return stats.t.ppf(0.975, len(leads) - 1) * leads.std(ddof=1) / np.sqrt(len(leads))


check("interval", margin)

# %% [markdown]
# **3.** Which two activities can *speeds* never tell apart, even in principle? Cut a recording to
# 248 packets, so that its frames are the same from either end. Play it backwards, and compare
# `tempo.ingredients` before and after. Which ingredients notice?
#
# **4.** Run an ablation: `reproduce("capc-fig5")`, from `wisense_lite.experiments.reproduce`, takes
# a minute at quick scale. Its `summary()` will rank the three losses. Give three reasons not to
# believe that ranking, and look up [what `book` scale changes](reference/experiments.md#scales).
