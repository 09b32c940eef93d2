# %% [markdown]
# # 8. Few-shot evaluation
#
# **Did pre-training help? Compared with what?**
#
# CAPC promises that after learning from unlabelled CSI in one room, you need only a few labels in
# the next. This chapter puts the promise to the test. You will
#
# - run the paper's three evaluations: linear, semi-supervised and supervised,
# - set each beside three controls,
# - tell a real difference from the luck of the draw, and
# - repeat the experiment on two measured datasets.
#
# *About 50 minutes to read, and three minutes to run. It builds on chapters 6 and 7, and downloads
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
import seaborn as sns
from torch.optim.swa_utils import update_bn

from wisense_lite import load_dataset
from wisense_lite.capc.config import METHODS
from wisense_lite.capc.evaluation import embed, untrained_like
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.capc.windows import MinMax, segment
from wisense_lite.display import (
    COLOURS,
    calculated,
    check,
    diagrams,
    explore,
    live,
    panels,
    show,
    show_source,
)
from wisense_lite.display.plots import plot_csi, plot_few_shot
from wisense_lite.display.result_plots import plot_paired, plot_seeds
from wisense_lite.experiments import printed
from wisense_lite.experiments.few_shot import few_shot, spectrum_features
from wisense_lite.experiments.intervals import by_seed, summarise, with_lead
from wisense_lite.experiments.measures import Bench
from wisense_lite.experiments.protocols import in_fours, splits
from wisense_lite.experiments.results import recorded
from wisense_lite.probe import fit_probe
from wisense_lite.training import best_device

# %% [markdown]
# ## The experiment

# %%
show(diagrams.two_stages(), calculated("a diagram"), "Learn without labels, then with a few.")

# %% [markdown]
# The number of labelled recordings of each class is called the number of **shots**. Two shots of
# twenty signs is forty labels: a few minutes' work.
#
# Like the paper, we pre-train in a lab and evaluate in a home. The first half is already done. The
# package comes with chapter 7's encoders, and we take CAPC's. It had 1,500 steps, ten times as many
# as in chapter 6, on 1,200 unlabelled recordings of sixty signs.

# %%
pretrained = recorded("capc-fig8").checkpoints["CAPC"]

# %% [markdown]
# At home, a new person makes twenty of those signs. We divide these recordings again, into a
# **pool** from which to draw the shots, and a **test set** on which to score. The lab, the pool and
# the test set must never mix.

# %%
home = load_dataset("sim-signs", classes=20, lab=0, home=20)
pool, test = home.split(repetition=range(12))
show(f"The pool has {len(pool)} recordings, and the test set {len(test)}.", home.source)

# %% [markdown]
# A recording's uplink and downlink show the same movement, so they are near-duplicates. If one
# landed in the pool and the other in the test set, we would be testing on the training data.
# `split` always keeps such twins together, and we evaluate on the downlink alone.
#
# ## Linear evaluation
#
# The strictest test of an embedding is to **freeze** the encoder, and train the weakest classifier
# there is on top of it. We lay a recording's twenty embeddings end to end, which gives 2,560
# features, and fit one linear layer. If such a **linear probe** succeeds, then either the encoder
# did the hard part, or the task was easy. Controls will tell us which.

# %%
show_source(fit_probe)

# %% [markdown]
# The optimiser, its rate and the 100 epochs are the paper's. The paper also mentions a hidden
# layer; like the authors' code, we leave it out. The standardising is ours, and it uses the shots
# alone, never the test set.
#
# ## Three controls
#
# An accuracy means little by itself. So we give the same probe, and the same shots, three sets of
# features that needed no pre-training. Each answers one sceptical question.
#
# | Control | The question |
# |---|---|
# | untrained encoder | Was it the pre-training, or just the architecture? |
# | raw amplitude | Did we need an encoder at all? |
# | time average | Is the label given away by the static part, with no movement at all? |
#
# With so few labels, it matters a great deal which ones we happen to get. So we repeat everything
# with five different **draws** from the pool.

# %%
results, source = few_shot(pretrained, pool, test, shots=(2, 4, 6, 8), draws=5)

fig, ax = panels(height=3.1)
plot_few_shot(ax, results, classes=len(test.classes))
show(fig, source, "Linear evaluation at home. Bars are one standard deviation over the draws.")

# %% [markdown]
# Read it from the bottom up.
#
# The **time average** stays near chance. Good: the signs cannot be told apart without their
# movement, so the task is the one we meant to set.
#
# **Raw amplitude** does much better, and improves with every label. A sign makes roughly the same
# stripes each time, and a linear model can match them like a template.
#
# The **untrained encoder** does about as well, as chapter 5 led us to expect of a random
# projection.
#
# And **CAPC**? Had we drawn only its curve and the line for chance, we would have credited
# pre-training with the whole gap between them. The controls show that most of that gap comes free.
# With 6 or 8 shots, CAPC does pull ahead of them. With 2 or 4, where the paper claims its largest
# gains, it is in the pack.
#
# ## Luck, or a real difference?
#
# The curves are close, and many bars overlap. Which gaps can we trust? Look at the single draws.


# %%
def draw_pairs(shots):
    known = results[results["shots"] == shots]
    rows = known if len(known) else few_shot(pretrained, pool, test, [shots])[0]
    fig, ax = panels(height=2.6)
    plot_paired(ax, rows.pivot_table("accuracy", "draw", "method", sort=False))
    ax.set(ylim=(0, 45))
    return fig


live(draw_pairs, "Shots", [2, 4, 6, 8], source, "A grey line joins the scores from one draw.", 2)

# %% tags=["needs-kernel"]
explore(draw_pairs, source, shots=(1, 12))

# %% [markdown]
# A lucky draw tends to lift every method. We can cancel that shared luck by subtracting *within*
# each draw, which gives a **paired difference**. Its **standard error** is the deviation of those
# differences, divided by the square root of their number. A difference within about two or three
# standard errors of zero could easily be chance.

# %%
scores = results.pivot(index=["shots", "draw"], columns="method", values="accuracy")
lead = (scores["CAPC"] - scores["untrained encoder"]).groupby("shots")
paired = pd.DataFrame({"CAPC's lead": lead.mean(), "standard error": lead.sem()})
show(paired, source, "CAPC minus the untrained encoder, in percentage points.")

# %% [markdown]
# By that rule, the lead of five or six points at 6 and 8 shots is more than the luck of the draw,
# and the small gaps at 2 and 4 are not. But these errors flatter us. They cover the choice of
# labels, while we used one pre-training seed, one untrained encoder and one test set. Each of those
# is a roll of the dice too. We will see below how much the seed can matter.
#
# ## Letting the encoder learn
#
# The paper has two more evaluations. In the **semi-supervised** one, the pre-trained encoder is
# *fine-tuned*: trained along with the classifier, gently and briefly. In the **supervised** one
# there is no pre-training, and the whole network learns from the shots alone.
#
# We add one more competitor, from chapter 3. The **motion spectrum** is the Fourier transform of
# the moving part along time. It says how much of the movement was fast and how much was slow, and
# it involves no learning at all.

# %%
spectrum = {"motion spectrum": spectrum_features}
everything, source = few_shot(
    pretrained, pool, test, [2], draws=2, also=("semi-supervised", "supervised"), features=spectrum
)

fig, ax = panels(height=2.8)
sns.barplot(
    everything, x="accuracy", y="method", hue="method", palette=COLOURS, errorbar=None, ax=ax
)
sns.stripplot(everything, x="accuracy", y="method", color="white", linewidth=1, jitter=False, ax=ax)
ax.axvline(100 / 20, color="black", linestyle=":")
ax.set(xlabel="accuracy (%) with 2 shots", ylabel="")
show(fig, source, "Every evaluation and control. Dots are single draws, and the line is chance.")

# %% [markdown]
# Forty recordings are too few to teach a network of over a hundred thousand weights anything that
# a template does not already know. It memorises them, and neither fine-tuning nor training from
# scratch gets clear of the controls. A little physics does better than any of them.
#
# ## What the paper reports

# %%
caption = "Linear evaluation: accuracy (%) on 276 signs. CAPC* has a mask in place of dual view."
show(printed.CAPC_TABLE_1_LINEAR, printed.capc_paper("Table 1"), caption)

# %% [markdown]
# These are far higher than ours, on a task with far more classes, and CAPC leads other
# self-supervised methods by about six points when labels are scarcest. **Our run does not refute
# this.** The paper pre-trains nearly nine times as long, on over four times as many recordings,
# and its data is real.
#
# What our run does show is a question that the table cannot answer. It has no row for an untrained
# encoder, raw amplitude or the time average. Without them, we cannot tell how much of 88.5% at four
# shots is owed to pre-training, and how much to SignFi being a dataset in which repetitions of a
# sign look very alike.
#
# ## The whole table
#
# We can still ask whether the paper's ranking holds. We ran the whole of Table 1, both frozen and
# fine-tuned, with all six of chapter 7's encoders and all sixty signs. As in the paper, the two
# directions count as separate shots. The datasets differ, so compare the *order* of the methods,
# and not their scores.

# %%
table_1 = recorded("capc-table1")
by_shots = table_1.rows.pivot_table("accuracy", ["evaluation", "method"], "shots", sort=False)
ours = pd.concat([by_shots.loc["supervised"], by_shots.loc["linear"]])
versions = {
    "printed: SignFi": (printed.CAPC_TABLE_1_LINEAR, printed.CAPC_TABLE_1_SEMI_SUPERVISED),
    "ours: simulated": (ours, by_shots.loc["semi-supervised"]),
}


def plot_rings(ax, frozen, tuned):
    colours, places = [COLOURS[method] for method in frozen.index], range(len(frozen))
    ax.hlines(places, frozen, tuned, colours, linewidth=1)
    ax.scatter(tuned, places, 55, "white", edgecolors=colours, zorder=2)
    ax.scatter(frozen, places, 25, colours, zorder=3)
    ax.set_yticks(places, frozen.index)
    ax.set(xlabel="accuracy (%)", ylim=(len(frozen) - 0.5, -0.5))
    ax.grid(axis="x", alpha=0.3)


# %%
def draw_table_1(shots):
    columns = ours.columns if shots == "mean" else [shots]
    fig, axes = panels(2, height=3.3, sharey=True)
    for ax, (title, tables) in zip(axes, versions.items(), strict=True):
        plot_rings(ax, *(table[columns].mean(axis=1).reindex(ours.index) for table in tables))
        ax.set(title=title, xlim=(0, 32) if "ours" in title else (40, 100))
    return fig


caption = (
    "Rings are fine-tuned, and dots are not. The paper's supervised run at 2 shots did not "
    "converge, so its mean leaves that out."
)
sources = [printed.capc_paper("Table 1"), table_1.source]
live(draw_table_1, "Shots", ["mean", *ours.columns], sources, caption)

# %% [markdown]
# On average, some of the paper's pattern comes back. Of the six pre-trainings, CPC is last on both
# sides. CAPC is ahead of CAPC\*, as if dual view helped a little. And every ring but one lies to
# the *left* of its dot: letting the encoder learn makes things worse. Do not make a law of that.
# The paper's recipe gives fine-tuning 20 epochs and the probe 100, so it may just stop too soon.
#
# The headline does not come back. AutoFi has the best frozen encoder here, and Barlow Twins the
# best fine-tuned one. Slide to 4 shots, where the paper has CAPC thirty points ahead of supervised
# learning. We find three.
#
# ## The luck of the seed
#
# Should you now believe that AutoFi is better than CAPC? Every dot on our side comes from a single
# pre-training. To see how much that matters, we repeated the frozen half of the table, with three
# seeds and five draws of labels.

# %%
longer = recorded("capc-frozen")


def draw_seeds(shots):
    rows = longer.rows if shots == "mean" else longer.rows[longer.rows["shots"] == shots]
    fig, ax = panels(height=3)
    plot_seeds(ax, by_seed(rows))
    ax.axvline(100 / 60, color="black", linestyle=":")
    ax.set(xlim=(0, 30))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


caption = "Frozen encoders, and the controls. Dotted is chance."
live(draw_seeds, "Shots", ["mean", *ours.columns], longer.source, caption)

# %% [markdown]
# The black dots have the seed that you have just seen. With seed 1, SimCLR is the best of the
# six, and with seed 2 it is the worst. CAPC's edge over CAPC\* has gone. AutoFi's over CAPC has
# not: it is there with every seed, but it is only a point, and no larger than its margin. To see
# what survives, we average the seeds, and put a margin on each method's lead over the untrained
# encoder.

# %%
averaged = summarise(with_lead(longer.rows), ["method"], ["accuracy", "lead"])
caption = "Accuracy (%) over all shots, and the lead in points, with 95% margins."
show(averaged.round(1), longer.source, caption)

# %% [markdown]
# CAPC leads by two points and a half, but its margin is nearly twice that: the lead runs from half
# a point to four between seeds, and three seeds pin a mean down poorly. Of the six, only two clear
# their margins. CAPC\* is ahead of the untrained encoder, and CPC is *behind* it. And raw amplitude
# is about two points from the best. So the paper's promise is neither kept nor broken here.
#
# With sixty signs, and an average over all shots, this is not our first experiment's five points
# measured again. But it shows a margin that was there all along, and that one seed hid.
#
# ## On measured data
#
# ESP-Fi HAR has eight people doing seven activities, ten times each, recorded by an ESP32. To give
# it the shape that we have been using, we keep the first 800 packets and average them in fours.

# %% tags=["measured"]
har = load_dataset("esp-fi-har").map(in_fours)

fig, axes = panels(3, height=2.3, sharey=True)
for ax, name in zip(axes, ("walk", "squat", "arm wave"), strict=True):
    plot_csi(ax, har.amplitude[har.labels == har.classes.index(name)][0, 0], title=name)
show(fig, har.source, "Three activities by one person. Each packet here is an average of four.")

# %% [markdown]
# This card has other links and subcarriers, so it needs an encoder of its own. We train one now,
# for 150 steps in batches of 32, as in chapter 6. There is no uplink, so we use noise and the
# subcarrier mask, as CAPC\* does. (The figure just says CAPC.)
#
# We also get to ask a harder question. We pre-train and draw labels from the first seven trials of
# six people. Then we test twice: on **later trials** by those same people, and on two **new
# people**.

# %% tags=["measured"]
newcomers, regulars = har.split(person=[7, 8])
har_pool, later = regulars.split(trial=range(1, 8))
har_model = pretrain(har_pool, METHODS["CAPC*"], batch_size=32)

har_tests, har_results = {"later trials": later, "new people": newcomers}, {}
fig, axes = panels(2, height=3.1, sharey=True)
for ax, (title, part) in zip(axes, har_tests.items(), strict=True):
    har_results[title], har_source = few_shot(har_model, har_pool, part, features=spectrum)
    plot_few_shot(ax, har_results[title], classes=7, legend=title == "new people")
    ax.set(title=title, xlabel="shots")
show(fig, har_source, "Linear evaluation on measured activities.")

# %% [markdown]
# The real data is blunter. On later trials, CAPC and the controls are bunched together, not far
# above chance. On new people they have almost nothing to offer. A likely cause is that nobody
# starts moving at quite the same moment or stands in quite the same spot, so the stripes never line
# up with a template. The motion spectrum does not care where the stripes fall, only how fast they
# come, and it is well ahead on both tests. Chapters [9](09_what_matters.ipynb) and
# [10](10_transfer.ipynb) follow up that clue.
#
# ### Table 1 again, measured
#
# Was that only a hasty encoder? We ran all of Table 1 on this data, with 1,500 steps for each
# method. We did it once with a random split, and then with each of the eight people held out in
# turn, from pre-training too.

# %%
order = [name for name in ours.index if name != "CAPC"]  # with no uplink, there is only CAPC*


def draw_measured(result, classes, span, shots):
    rows = result.rows if shots == "mean" else result.rows[result.rows["shots"] == shots]
    rooms = rows["split"].nunique() // 2
    fig, axes = panels(2, rooms, height=3.1 * rooms, sharey=True)
    for ax, (split, own) in zip(axes.flat, rows.groupby("split"), strict=True):
        table = own.pivot_table("accuracy", "method", "evaluation").reindex(order)
        plot_rings(ax, table["linear"].fillna(table["supervised"]), table["semi-supervised"])
        ax.axvline(100 / classes, color="black", linestyle=":")
        ax.set(title=split, xlim=span)
    return fig


har_table = recorded("capc-table1", "esp-fi-har")
caption = (
    "Rings are fine-tuned, and dotted is chance. With only two draws of labels, many 95% intervals "
    "would be wider than these axes, so we leave them out."
)
draw_activities = partial(draw_measured, har_table, 7, (5, 40))
live(draw_activities, "Shots", ["mean", *ours.columns], har_table.source, caption)

# %% [markdown]
# On the right, every network is within two points of the untrained one, and the time average is at
# chance. The margins on those leads are four points or more, and two of the forty pre-trainings had
# not levelled off, so a gain is not ruled out.
#
# On the left, pre-training seems to pay. On average, all five frozen encoders lead the untrained
# one, by four to eight points, and the best is CPC, which the paper has last. Five out of five
# sounds like strong evidence. But all five leads are over the *same* untrained encoder, and it may
# just be a poor one. It also has a handicap. Its batch norm has never seen CSI, while any
# pre-training measures the means and deviations on the way, whatever else it learns. So let us try
# six untrained encoders, before and after their batch norm has had one look at the unlabelled pool.
# No weight is changed.


# %%
def score_untrained(like, pool, test):
    def score(encoder):
        bench = Bench(encoder, pool, test, shots=ours.columns, draws=2)
        return bench.probe(partial(embed, encoder))["accuracy"].mean()

    windows = segment(MinMax.fit(pool.amplitude)(pool.amplitude))
    encoders = [untrained_like(like, seed) for seed in range(6)]
    as_built = [score(encoder) for encoder in encoders]
    for encoder in encoders:
        update_bn([windows], encoder, best_device())
    return {"untrained": as_built, "batch norm measured": [score(e) for e in encoders]}


# %% tags=["measured"]
at_random = splits("esp-fi-har", har_table.scale)[0]
controls = score_untrained(har_model.encoder, at_random.pool.load(), at_random.test.load())
in_table = har_table.rows.query("split == 'random split' and evaluation == 'linear'")
controls["pre-trained"] = in_table.groupby("method")["accuracy"].mean().filter(METHODS).tolist()

fig, ax = panels(height=1.9)
sns.swarmplot(controls, orient="h", color="C0", size=7, ax=ax)
ax.plot(controls["untrained"][0], 0, "ko", markersize=13, fillstyle="none")
ax.set(xlabel="accuracy (%) on the random split, averaged over the shots", ylim=(2.6, -0.6))
caption = "Each dot is one frozen encoder. The ring marks the control in the figure above."
show(fig, [har.source.using("6 seeds, 2 label draws"), har_table.source], caption)

# %% [markdown]
# The gain has gone. Our control was the second worst of the six, and with batch norm measured, the
# untrained encoders average 27%, against 26% for the pre-trained ones. **A control is a random draw
# too.** On the right-hand side we were safer, since each person had an untrained encoder of their
# own.
#
# ### From one room to another
#
# That experiment stayed in one room, and the paper's promise is about moving to the next. Our
# closest match to it is `two-room-har`: five people doing eleven activities in two rooms, recorded
# in exactly SignFi's shape. We pre-trained in one room, and drew the labels and the test set from
# the other. Then we swapped the rooms.

# %%
rooms_table = recorded("capc-table1", "two-room-har")
caption = "Titles name the room of the labels. Rings are fine-tuned, and dotted is chance."
draw_rooms = partial(draw_measured, rooms_table, 11, (0, 90))
live(draw_rooms, "Shots", ["mean", *ours.columns], rooms_table.source, caption)

# %% [markdown]
# These scores look far healthier: even on unseen people, about five times chance in the bedroom,
# and three or four in the meeting room. Cover the last three rows, and you might call it a success.
# But in the bedroom, on average, *every* pre-trained encoder is behind the untrained one. In the
# meeting room, they fall on both sides of it.
#
# The top left panel holds a warning about the data, for its winner is the time average. Some of the
# recordings are slices of one long take, and a random split puts such slices on both sides. Hold
# out a whole person, and the time average loses about twenty points in either room. So trust the
# right-hand panels, and let us put margins on them. The same five people were in both rooms, so we
# average each person's two scores first.

# %%
frozen = with_lead(rooms_table.rows).dropna(subset="person").query("evaluation == 'linear'")
leads = summarise(frozen, ["method"], ["accuracy", "lead"]).drop(columns="accuracy ±")
leads = leads.rename(columns={"accuracy": "ours"})
leads.insert(0, "printed", printed.CAPC_TABLE_1_LINEAR.mean(axis=1))
caption = (
    "Accuracy (%) of frozen encoders, averaged over the shots: printed for SignFi, and ours on "
    "unseen people, over both rooms. The lead over the untrained encoder is in points, with its "
    "95% margin."
)
show(leads.round(1), [printed.capc_paper("Table 1"), rooms_table.source], caption)

# %% [markdown]
# No pre-training is clearly ahead of the untrained encoder, and Barlow Twins is clearly behind. For
# the rest, five people are too few to say, and half of AutoFi's runs were still learning. Once
# again CPC, which the paper ranks last, is the best of the five. It is also the only one that gets
# past raw amplitude, by a point.
#
# How could training leave an encoder worse than random weights, as it seems to in the bedroom? Here
# is one guess. There the time average alone gets half of the answers right, so much of the label is
# in the static part. Random weights pass that along with everything else, while pre-training
# chooses what to keep, and it chose in a different room. Chapter 9 takes the static part away, to
# see how much rests on it.
#
# ## Take-aways
#
# - A linear probe on a frozen encoder measures what pre-training put within easy reach.
# - A score needs controls. Here, an untrained encoder gets most of what CAPC gets, or more.
# - Use the same label draws for every method, and compare them in pairs. Then vary the seed, the
#   control's too.
# - Decide what "new" should mean, whether trial, person or room, and split on that.
#
# ## Exercises
#
# **1.** Standardise test features without leaking. Both arguments are NumPy arrays
# `(example, feature)`. Return the standardised *test* features.


# %% tags=["exercise"]
def standardise(train, test):
    return ...


check("standardise", standardise)


# %% tags=["solution"]
def standardise(train, test):
    return (test - train.mean(axis=0)) / train.std(axis=0)


check("standardise", standardise)

# %% [markdown]
# **2.** Two methods were scored on the same draws. Return the standard error of their paired
# difference.


# %% tags=["exercise"]
def paired_error(first, second):
    return ...


check("paired error", paired_error)


# %% tags=["solution"]
def paired_error(first, second):
    differences = first - second
    return differences.std(ddof=1) / np.sqrt(len(differences))


check("paired error", paired_error)

# %% [markdown]
# **3.** Chapter 6's short run learned to read the static fingerprint. What should that be worth
# here? Write down your prediction, then score
# `pretrain(load_dataset("sim-signs", home=0), batch_size=32)`. Try two more values of its `seed`.
# Is the spread between seeds smaller than the gap that you are trying to measure?
#
# **4.** Leak on purpose. Import `dataclasses`, build a test set from the *uplinks* of the pool,
# with `dataclasses.replace(pool, csi=pool.uplink)`, and score 12 shots on it and on `test`. How
# much does each method seem to improve, although it has learned nothing new?
