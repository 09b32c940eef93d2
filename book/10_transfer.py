# %% [markdown]
# # 10. Transfer to UT-HAR
#
# **Can an encoder that has only ever seen hands recognise a fall?**
#
# Chapter 8 moved an encoder to a new room. The boldest claim of self-supervised learning is that it
# can move to a new *task* too, because it has learned something general about the signal. In this
# chapter you will
#
# - move a frozen encoder from hand signs to whole-body activities,
# - work out why the result is what it is, and what would improve it, and
# - judge the paper's transfer result against the size of its test set.
#
# *About 30 minutes to read, and half a minute to run. It builds on chapter 8.*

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
import torch
from scipy.signal.windows import hann
from sklearn.metrics import confusion_matrix

from wisense_lite import load_dataset
from wisense_lite.capc.evaluation import pooled, untrained_like
from wisense_lite.capc.windows import MinMax
from wisense_lite.data.splits import draw_shots
from wisense_lite.display import check, explore, live, panels, show, show_source
from wisense_lite.display.plots import plot_confusion, plot_few_shot, plot_spectrogram
from wisense_lite.display.result_plots import plot_scores, plot_seeds
from wisense_lite.experiments import printed
from wisense_lite.experiments.few_shot import few_shot, spectrum_features
from wisense_lite.experiments.intervals import by_seed, summarise, with_lead
from wisense_lite.experiments.results import recorded
from wisense_lite.experiments.tempo import speeds_and_order, tempo_features
from wisense_lite.probe import linear_probe
from wisense_lite.signal.amplitude import remove_gain, remove_static

# %% [markdown]
# ## The new task
#
# The paper transfers to **UT-HAR**, a public set of seven activities recorded with an Intel 5300.
# You have to download it yourself, so by default we use a simulated set of the same shape: another
# room, other people, and whole bodies in place of hands.
#
# To use the real one, get `UT_HAR` from the
# [SenseFi project](https://github.com/xyanchen/WiFi-CSI-Sensing-Benchmark), run
# `wisense data import ut-har PATH` on the zip or its folder, and change the name below to
# `"ut-har"`. Our loader is tested on files of the documented layout, but we have not been able to
# run it on the originals. The text of this chapter describes the simulated results.

# %%
TARGET = "sim-activities"

activities = load_dataset(TARGET)
pool, _ = activities.split(part="train")
test, _ = activities.split(part="test")
show(f"{len(pool)} recordings to draw labels from, and {len(test)} to test on.", activities.source)

# %% [markdown]
# In the simulated set, the test recordings are of two people who are not in the pool. Here are two
# recordings of each activity. The top row shows the moving part of one subcarrier, and the bottom
# row the spectrogram from chapter 1.

# %%
rate = activities.rate or 100.0  # UT-HAR's files give no rate; with it, read the axes as relative


def draw_activity(name, link=0, subcarrier=15):
    pair = pool.amplitude[pool.labels == activities.classes.index(name)][[0, -1]]
    fig, axes = panels(2, rows=2, height=3.6, sharex=True, sharey="row")
    for (top, bottom), amplitude, colour in zip(axes.T, remove_gain(pair), "01", strict=True):
        top.plot(
            np.arange(250) / rate, remove_static(amplitude)[link, subcarrier], color=f"C{colour}"
        )
        plot_spectrogram(bottom, amplitude, rate)
    axes[0, 0].set(ylabel="amplitude", ylim=(-0.6, 0.6))
    return fig


live(draw_activity, "Activity", activities.classes, activities.source, "Two recordings of it.", 1)

# %% tags=["needs-kernel"]
names = list(activities.classes)
explore(draw_activity, activities.source, name=names, link=(0, 2), subcarrier=(0, 29))

# %% [markdown]
# Flip through a few, and compare left with right. The traces have little in common: a peak in one
# may well be a trough in the other. The spectrograms are much more alike. That difference decides
# this chapter.
#
# ## Moving the encoder
#
# We use chapter 8's encoder again: CAPC, pre-trained on signs in the lab. It takes windows of 3
# links, 30 subcarriers and 10 packets, and the new recordings have the same links and subcarriers.
# They are longer, 250 packets, but that only means 25 windows in place of 20. Nothing in the
# encoder changes.
#
# Two things are new. The classifier is trained from scratch, since the classes differ. And the
# amplitudes are scaled to lie between 0 and 1 using the new pool, since another room and another
# card give other units.

# %%
pretrained = recorded("capc-fig8").checkpoints["CAPC"]
spectrum = {"motion spectrum": spectrum_features}
results, source = few_shot(pretrained, pool, test, shots=(5, 10, 20), features=spectrum)

fig, ax = panels(height=3.1)
plot_few_shot(ax, results, classes=7)
show(fig, source, "A frozen encoder on a new task. Bars are one standard deviation over the draws.")

# %% [markdown]
# CAPC is above chance, but so are all three controls, and with this seed by about as much. Even the
# time average scores something this time. It cannot see movement, but where a body spends its time
# does leave a mark on the average.
#
# The motion spectrum is in another league. So the task is not too hard, and the labels are not too
# few. The information is in the recordings, and the probe is failing to get at it.
#
# ## Why templates fail
#
# A linear probe multiplies each feature by a weight and adds up. In effect it holds one template
# for each class, and asks which one fits best. That works only if examples of a class put their
# peaks and troughs in the same places.
#
# Recall the two clock hands of chapter 1. Stand so that your echo's path is three centimetres
# longer, and the small hand starts half a turn later, so every peak becomes a trough. A seated
# signer repeats a movement to within a centimetre or so, and templates half worked. Nobody falls
# over that precisely. Watch what happens when we average the recordings of one class.

# %%
falls = remove_static(remove_gain(pool.amplitude[pool.labels == activities.classes.index("fall")]))
traces, seconds = falls[:40, 0, 15], np.arange(250) / rate
changes = np.abs(np.diff(traces, prepend=traces[:, :1]))

fig, axes = panels(2, height=2.6)
for ax, values, title in zip(
    axes, (traces, changes), ("amplitude", "size of its change"), strict=True
):
    ax.plot(seconds, values.T, color="grey", alpha=0.2, linewidth=0.7)
    ax.plot(seconds, values.mean(0), linewidth=2)
    ax.set(title=title, xlabel="time (s)")
show(fig, activities.source, "Forty falls in grey, and their average in blue.")

# %% [markdown]
# On the left the falls cancel, and the template is nearly flat. On the right we took an absolute
# value *before* averaging, and the fall stands out. To recognise an activity you need a feature
# that measures how much the signal swings, whichever way it swings. No linear function can do that.
#
# The encoder does have its PReLUs, so it could learn such a feature. Nothing in its
# pre-training asked it to: for telling recordings apart, the direction of the swing is useful.
#
# ## Pooling
#
# We can supply the missing step ourselves. Instead of laying the windows end to end, sum up each
# feature by how much it *changes* from one window to the next. This also stops the probe from
# caring exactly when the movement began. To be fair, the untrained encoder gets the same help.

# %%
show_source(pooled)

# %%
extra = {
    "CAPC, pooled": partial(pooled, pretrained.encoder),
    "untrained, pooled": partial(pooled, untrained_like(pretrained.encoder)),
    **spectrum,
}
with_pooling, source = few_shot(pretrained, pool, test, shots=[20], features=extra)
summary = with_pooling.groupby("method", sort=False)["accuracy"].agg(["mean", "std"])
show(summary, source, "Accuracy (%) with 20 shots: mean and deviation over the draws.")

# %% [markdown]
# Pooling has more than doubled CAPC's accuracy, and put it just past the spectrum.
# The information was in the embeddings all along. But look at the row below: the untrained encoder
# gains just as much. So the credit goes to the pooling, and not to the pre-training. Without that
# row, we would have drawn the wrong conclusion.
#
# Pooling is no cure-all, since it also throws the static part away. In chapter 9's bedroom, where
# that part gave much away, it cost the two encoders 8 and 13 points.
#
# What do these speed-measuring features still get wrong? A **confusion matrix** counts, for each
# true class, what the classifier said. Start with the spectrum's. The slider has two more, from
# chapter 9's Tempo.

# %%
scale, shots = MinMax.fit(pool.amplitude), draw_shots(pool.labels, 20)
known, unseen = scale(pool.amplitude[shots]), scale(test.amplitude)
features = {
    "motion spectrum": spectrum_features,
    "speeds": lambda recordings: tempo_features(recordings, ["speeds"]),
    "speeds and order": speeds_and_order,
}
confusions = {}
for name, extract in features.items():
    said = linear_probe(extract(known), pool.labels[shots], extract(unseen))
    counts = confusion_matrix(test.labels, said)
    confusions[name] = pd.DataFrame(counts, activities.classes, activities.classes)


def draw_confusion(name):
    fig, ax = panels(height=3.2)
    plot_confusion(ax, confusions[name])
    ax.set(xlabel=f"predicted from {name}", ylabel="true activity")
    return fig


one_draw = activities.source.using("20 shots, 1 label draw")
live(draw_confusion, "Features", list(features), one_draw, "Right answers lie on the diagonal.")

# %% [markdown]
# For the spectrum, falls and walks are easy, though a run sometimes passes for one of them. Most
# mistakes are among the slow ones: *sit down*, *stand up* and *lie down*. It is tempting to blame
# them all on having thrown away *when* things happen. But *speeds* forgets that too, and it tells
# lying down from the other two.
#
# What *speeds* cannot tell apart is sitting down and standing up, and no wonder: one is nearly the
# other played backwards. That is the true price of this invariance, and adding *order* wins much of
# it back. A learned encoder could in principle keep both the speed and the order, which is why the
# idea is still worth pursuing.
#
# ## What the paper reports

# %%
table = printed.CAPC_TABLE_2
errors = np.sqrt(table * (100 - table) / 500)

fig, axes = panels(2, height=2.6, sharey=True, sharex=True)
for ax, count in zip(axes, table.columns, strict=True):
    ax.errorbar(table[count], table.index, xerr=2 * errors[count], fmt="o", capsize=3)
    ax.axvline(100 / 7, color="black", linestyle=":")
    ax.set(title=f"{count} shots", xlabel="accuracy (%)")
caption = "Transfer to UT-HAR. We added the line for chance, and bars of two standard errors."
show(fig, printed.capc_paper("Table 2"), caption)

# %% [markdown]
# CAPC has the best score in both panels, and leads the next method by 1.8 points on average. How
# much is that? UT-HAR's test set has $n = 500$ samples. An accuracy $p$ measured on $n$ independent
# samples has a standard error of $\sqrt{p (1 - p) / n}$, which here is about 2.2 points. A paired
# test could be more sensitive, but from the printed numbers alone we cannot rank the
# self-supervised methods.
#
# The paper's other headline is a lead of 24.7 points over supervised learning. Most of that comes
# from one run, at 10 shots, which scored below chance and which the authors say did not converge.
# At 20 shots the lead is 3.2.
#
# One more caution applies if you run this chapter on UT-HAR. Its samples are overlapping pieces of
# a few hundred longer recordings, so test samples may well share packets with training samples.
#
# ## All six methods
#
# To fill in that table ourselves, we moved all six of chapter 7's encoders to a larger set of the
# simulated activities. Then we did it all twice more, from other seeds.

# %%
transfer = recorded("capc-table2")


def draw_table(shots):
    counts = [10, 20] if shots == "both" else [shots]
    ours = by_seed(transfer.rows[transfer.rows["shots"].isin(counts)])
    means, bars = table[counts].mean(axis=1), 2 * errors[counts].mean(axis=1)
    theirs = pd.DataFrame({"accuracy": means, "accuracy ±": bars})
    fig, (left, right) = panels(2, height=3.2, sharex=True, sharey=True)
    plot_scores(left, theirs.reindex(ours.index))
    plot_seeds(right, ours)
    right.legend(loc="lower right", frameon=True)
    left.set(title="printed, on UT-HAR", xlim=(0, 70))
    right.set(title="ours, simulated")
    return fig


sources = [printed.capc_paper("Table 2"), transfer.source]
caption = "The paper has no controls. Its bars are two standard errors. Ours average five draws."
live(draw_table, "Shots", [10, 20, "both"], sources, caption, start=2)

# %% [markdown]
# Look at the black dots alone, and you could write a paper. CPC and Barlow Twins are about nine
# points ahead of CAPC, which does no better than an untrained encoder. Now look at the white ones.
# All six methods are within a point and a half of each other, and all are nine or ten points
# *above* the untrained encoder. Supervised learning, which was level with CAPC, is now the best by
# far.
#
# Nothing changed but the seed, and the grey dots tell a third story, with Barlow Twins in front.
# What is left when we average all three?

# %%
averaged = summarise(with_lead(transfer.rows), ["method"], ["accuracy", "lead"])
caption = "Accuracy (%), and the lead over the untrained encoder in points, with 95% margins."
show(averaged.round(1), transfer.source, caption)

# %% [markdown]
# Every pre-training is six points or more ahead of the untrained encoder, and sixteen of the
# eighteen runs beat their own starting weights. So pre-training probably helps here. Yet only CPC's
# lead is larger than its margin, and not because it is the largest: its three leads just happen to
# agree. We still cannot rank these methods, and neither could anyone from one run of each. The
# firmer point is that none comes near the pooled features of a moment ago.
#
# ## From the simulator to real rooms
#
# Simulated recordings are free, so it would be a fine thing if pre-training on them helped with
# real ones. Chapter 8's `two-room-har` has the same links and subcarriers as our signs, so the six
# encoders fit it unchanged. We use all three seeds, and test on each of its five people in turn,
# with labels from the other four, and average over its two rooms and over 10 and 20 shots.

# %%
real = recorded("capc-table2", "two-room-har")
unseen_people = summarise(real.rows.dropna(subset="person"), ["method"], ["accuracy"])

fig, ax = panels(height=3)
plot_scores(ax, unseen_people.sort_values("accuracy", ascending=False))
ax.axvline(100 / 11, color="black", linestyle=":")
show(fig, real.source, "Measured activities, with 95% intervals. Dotted is chance.")

# %% [markdown]
# Every encoder scores about five times chance, which would pass for successful transfer if it stood
# alone. But all six are *below* the untrained encoder, by one to seven points, and raw amplitude
# does as well as anything. This time the three seeds mostly agree: sixteen of the eighteen runs
# score less than their own starting weights. The bars are wide because people differ, so compare in
# pairs. Then Barlow Twins is clearly behind the untrained encoder, and CAPC and CPC only just. What
# seemed to help on simulated activities is of no help on these real ones, and may do harm.
#
# ## Take-aways
#
# - Because the encoder works on windows, it moves to recordings of another length unchanged.
# - A linear probe matches templates, and templates fail when stripes do not line up.
# - On our simulated activities, features that ignore the direction of a swing do far better,
#   learned or not. Where the static part gives the answer away, they lose by ignoring it.
# - Give every improvement to your controls too, and compare a lead with its standard error.
# - Before explaining a ranking, run it again with another seed.
#
# ## Exercises
#
# **1.** Write the standard error of an accuracy. Take and return percentages. How many test samples
# would make it smaller than half of the paper's 1.8-point lead?


# %% tags=["exercise"]
def standard_error(percent, count):
    return ...


check("binomial error", standard_error)


# %% tags=["solution"]
def standard_error(percent, count):
    share = percent / 100
    return 100 * np.sqrt(share * (1 - share) / count)


check("binomial error", standard_error)

# %% [markdown]
# **2.** Try another pooling. From embeddings `(recording, window, feature)`, return each feature's
# mean over the windows, followed by its standard deviation. Then score it: give `few_shot` a
# function that first calls `embed`, from `wisense_lite.capc.evaluation`, as `pooled` does.


# %% tags=["exercise"]
def mean_and_deviation(embeddings):
    return ...


check("pool over windows", mean_and_deviation)


# %% tags=["solution"]
def mean_and_deviation(embeddings):
    return torch.cat([embeddings.mean(dim=1), embeddings.std(dim=1)], dim=1)


check("pool over windows", mean_and_deviation)

# %% [markdown]
# **3.** Write the motion spectrum of one `(link, subcarrier, time)` array. Remove the static part,
# multiply by `hann(packets, sym=False)` to soften the ends, apply `np.fft.rfft` along time, and
# average the power over links and subcarriers.


# %% tags=["exercise"]
def my_spectrum(amplitude):
    return ...


check("motion spectrum", my_spectrum)


# %% tags=["solution"]
def my_spectrum(amplitude):
    softened = remove_static(amplitude) * hann(amplitude.shape[-1], sym=False)
    return (np.abs(np.fft.rfft(softened)) ** 2).mean(axis=(0, 1))


check("motion spectrum", my_spectrum)

# %% [markdown]
# **4.** Give the spectrum back a sense of order: compute it separately for the first and second
# half of each recording. Which of the slow activities does that help to separate?
