# %% [markdown]
# # 3. Datasets and honest splits
#
# **Your classifier scores 100%. How would you find out that it has learned nothing?**
#
# A test set is meant to stand in for the future. With CSI it is very easy to make one that stands
# in for the past instead, and gives a fine score to a useless model. This is called **leakage**.
# In this chapter you will
#
# - teach a classifier to predict labels that were drawn from a hat,
# - recognise seven activities in an empty room,
# - find both effects in public datasets, and
# - choose a split that tests what you mean to claim.
#
# *About 30 minutes to read, and under a minute to run. It downloads 280 MB.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from wisense_lite import load_dataset
from wisense_lite.display import COLOURS, check, explore, live, panels, show, simulated
from wisense_lite.signal.amplitude import remove_gain, to_db
from wisense_lite.signal.spectra import motion_spectrum
from wisense_lite.simulate.datasets import NARROW, ROOMS
from wisense_lite.simulate.electronics import TYPICAL
from wisense_lite.simulate.room import Body

# %% [markdown]
# ## What is in a dataset
#
# A dataset is a stack of **recordings**, shaped `(recording, link, subcarrier, time)`, with a label
# for each. It also has **groups**: facts about how each recording was made, such as who was moving,
# in which room, and on which day. You never feed the groups to a model. They are there so that you
# can test it honestly.

# %%
data = load_dataset("sim-activities", repetitions=3)
activity = np.array(data.classes)[data.labels]
counts = pd.crosstab(activity, data.groups["person"], rownames=["activity"], colnames=["person"])
show(counts, data.source, f"{len(data)} recordings, each of shape {data.csi.shape[1:]}.")

# %% [markdown]
# That is not many examples, and real datasets are often no larger, because somebody had to fall
# over for each one. So there is a tempting way to get more. Slide a short **window** along each
# recording, and call every position an example. The step between positions is the **hop**. The
# smaller the hop, the more examples you get, and the more packets each shares with the next.


# %%
def cut(amplitude, length, hop):
    """The windows, and the number of the recording that each came from."""
    windows = np.moveaxis(sliding_window_view(amplitude, length, axis=-1)[..., ::hop, :], 3, 1)
    return np.concatenate(windows), np.arange(len(amplitude)).repeat(windows.shape[1])


amplitude = remove_gain(data.amplitude)
windows, recording = cut(amplitude, length=60, hop=6)
show(f"With a hop of 6, {len(data)} recordings become {len(windows):,} examples.", data.source)

# %% [markdown]
# ## A surprising score
#
# We describe each window by its **motion spectrum**: how much of its change is slow, and how much
# is fast, as in chapter 1's spectrograms. Our classifier is the simplest there is. The **nearest
# neighbour** rule finds the most similar training example, and copies its label.
#
# To score it we use **cross-validation**. Deal the examples into four piles, test on each pile
# after training on the other three, and average. The argument `keep_together` says which examples
# must land in the same pile.


# %%
def spectrum(windows):
    return np.log(motion_spectrum(windows, rate=1)[1][:, :40])


def score(features, labels, keep_together):
    piles = GroupKFold(4, shuffle=True, random_state=0)
    nearest = KNeighborsClassifier(1)
    return 100 * cross_val_score(nearest, features, labels, groups=keep_together, cv=piles).mean()


# %% [markdown]
# First we do what comes naturally, and shuffle the windows freely. But we also play a trick. As
# well as the true labels, we try labels **drawn from a hat**, one for each recording. Nothing in
# the signal can predict those, so any honest test must score about one in seven, or 14%.

# %%
labels = {
    "true labels": data.labels,
    "from a hat": np.random.default_rng(0).permutation(data.labels),
}
features, every_window = spectrum(windows), np.arange(len(windows))
shuffled = pd.Series(
    {name: score(features, y[recording], every_window) for name, y in labels.items()}
)
show(shuffled.rename("accuracy (%)"), data.source, "Windows shuffled at random.")

# %% [markdown]
# The classifier predicts the hat far better than chance, and not much worse than it predicts the
# truth. Had we tried only the true labels, we would have reported that score with a clear
# conscience.
#
# ## The cause: a twin in the training set
#
# With a hop of 6, a window shares 54 of its 60 packets with the next. Shuffle them, and almost
# every test window has such a near-twin in the training set. The classifier finds the twin, and
# copies its label. It is recognising the *recording*, and has no need to know what a fall is.
#
# The cure is to keep all the windows of a recording together. Move the slider to see what each
# way of splitting reports, as the windows overlap more.


# %%
@cache
def scores_at(hop):
    windows, recording = cut(amplitude, length=60, hop=hop)
    features = spectrum(windows)
    ways = {"windows shuffled": np.arange(len(windows)), "recordings kept whole": recording}
    table = {
        n: {w: score(features, y[recording], g) for w, g in ways.items()} for n, y in labels.items()
    }
    return pd.DataFrame(table)


# %%
def draw_overlap(hop):
    fig, (left, right) = panels(2, height=2.7, width_ratios=(2, 3))
    starts = np.arange(0, 250 - 59, hop)
    in_test = np.random.default_rng(3).permutation(len(starts)) % 4 == 0
    left.barh(range(len(starts)), 60, left=starts, color=np.where(in_test, "C1", "lightgrey"))
    left.set(title="test windows, in orange", xlabel="packet", xlim=(0, 250), yticks=[])
    scores_at(hop).T.plot.bar(
        ax=right, rot=0, color=["C1", "C0"], ylim=(0, 100), ylabel="accuracy (%)"
    )
    right.axhline(100 / 7, color="black", linestyle=":")
    return fig


caption = "One recording's windows after a shuffle, and the scores. The dotted line is chance."
live(draw_overlap, "Hop", [60, 30, 15, 6], data.source, caption, start=3)

# %% tags=["needs-kernel"]
explore(draw_overlap, data.source, hop=(4, 60))

# %% [markdown]
# The blue bars hardly move. That is the truth about this classifier: eight times as many windows
# taught it next to nothing, because they held no new packets. Only the leak grew.
#
# Overlap in itself is harmless. What matters is the order of the steps: **split first, then cut**.
#
# ## A subtler leak: the room remembers
#
# Now suppose that you have learned that lesson, and go to record a dataset of your own. You do the
# sensible thing, and take one activity at a time: twenty falls, a break, twenty walks, and so on.
# During each break somebody brushes against the laptop, and it moves by a few millimetres.
#
# We can simulate that, with one change. **Nobody is in the room at all.**

# %%
nobody = Body(np.ones((1, 50, 3)), areas=np.zeros(1))


def record_a_day(rng, nudge=0.005):
    """Seven sessions of twenty recordings. Each is summed up by its time average."""
    averages = []
    for _ in range(7):
        moved = ROOMS["office"].receivers + rng.normal(0, nudge, 3)
        air = replace(ROOMS["office"], receivers=moved).channel(nobody, NARROW)
        measured = np.abs([TYPICAL.measure(air, NARROW, seed=rng) for _ in range(20)])
        averages.append(remove_gain(measured).mean(axis=-1))
    return np.concatenate(averages)


# %%
rng, session = np.random.default_rng(0), np.arange(7).repeat(20)
monday, empty = record_a_day(rng), simulated("an empty office")

fig, ax = panels(height=2.6)
for number in range(3):
    lines = ax.plot(to_db(monday[session == number, 0]).T, color=f"C{number}", linewidth=0.6)
    lines[0].set_label(f"session {number + 1}")
ax.set(xlabel="subcarrier", ylabel="time average (dB)")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
show(fig, empty, "Twenty recordings from each of three sessions. Within a session, they coincide.")

# %% [markdown]
# Chapter 1 explains this. The static channel is a sum of echoes, and a few millimetres is enough
# of a 57 mm wavelength to change how they add up. Each session has its own **static fingerprint**.
# And since each session holds one activity, the fingerprint gives the label away.

# %%
known = monday.reshape(len(monday), -1)
model = KNeighborsClassifier(1).fit(known, session)
later_days = [model.score(record_a_day(rng).reshape(known.shape), session) for _ in range(10)]
days = pd.Series(
    {
        "other recordings, same day": score(known, session, keep_together=np.arange(len(known))),
        "ten later days": 100 * np.mean(later_days),
    },
    name="accuracy (%)",
)
show(days, empty, "Recognising seven 'activities' in an empty room.")

# %% [markdown]
# A perfect score, with no windows, no overlap, and no recording on both sides of the split. On any
# other day it falls to about chance.
#
# When two causes always change together, so that the data cannot tell them apart, they are
# **confounded**. Here the activity is confounded with the session, and no way of splitting Monday's
# data can repair that. You have to prevent it while recording, by mixing up the order of the
# activities and coming back on another day.
#
# You can *detect* it, though, and cheaply. Give a classifier the **time average** alone. Averaging
# wipes out the movement, so if the score stays high, the labels can be read from something else.
# That is why the time average stands beside every result in this book.
#
# ## On measured data
#
# Do these leaks matter outside a simulator? ESP-Fi HAR (for *human activity recognition*) has eight
# people doing seven activities. We cut overlapping windows, and climb a ladder of three splits,
# each stricter than the last.

# %% tags=["measured"]
har = load_dataset("esp-fi-har")
pieces, origin = cut(har.amplitude, length=400, hop=50)
described = {"motion spectrum": spectrum(pieces), "time average": pieces.mean(axis=-1)[:, 0]}
rungs = {
    "new windows": np.arange(len(pieces)),
    "new recordings": origin,
    "new people": har.groups["person"][origin],
}
y = har.labels[origin]
ladder = pd.DataFrame(
    {n: {r: score(x, y, g) for r, g in rungs.items()} for n, x in described.items()}
)

fig, ax = panels(height=2.6)
ladder.plot.bar(ax=ax, rot=0, color=COLOURS, ylabel="accuracy (%)", ylim=(0, 100))
ax.axhline(100 / 7, color="black", linestyle=":")
show(
    fig, har.source, "One classifier and one dataset, split three ways. The dotted line is chance."
)

# %% [markdown]
# Both leaks are here. The step down from the first rung to the second is the overlap. And on the
# second rung, our alarm goes off: the time average, which cannot see movement, is twice as good as
# the spectrum at naming it. That is what we would expect if each person did all ten trials of an
# activity in one go. For new people the fingerprint is of little use, and the order is reversed.
#
# Choose features by the second rung, and you would have kept the wrong ones.
#
# Wi-PER81 has the fingerprint's leak built in. Its task is to recognise 81 people, each recorded
# twice. Take every pair of recordings, and compare how different their fingerprints are with how
# far apart in time they were made.

# %% tags=["measured"]
people = load_dataset("wi-per81")
fingerprints, start = remove_gain(people.amplitude).mean(axis=-1)[:, 0], people.groups["start"]
i, j = np.triu_indices(len(people), k=1)
minutes, same = np.abs(start[i] - start[j]) / 60, people.labels[i] == people.labels[j]
difference = np.sqrt(np.square(fingerprints[i] - fingerprints[j]).mean(axis=1))

fig, ax = panels(height=2.8)
ax.loglog(minutes[~same], difference[~same], ".", color="grey", ms=2, label="two people")
ax.loglog(minutes[same], difference[same], ".", label="the same person")
ax.set(xlabel="minutes between two recordings", ylabel="difference in fingerprint")
ax.tick_params(which="minor", labelleft=False)
ax.set_yticks([0.02, 0.1, 0.5], ["0.02", "0.1", "0.5"])
ax.legend(loc="lower right", markerscale=2)
show(fig, people.source, "Every pair of recordings. No blue dot is more than a minute along.")

# %% [markdown]
# A person's two fingerprints are much alike, which is what you would hope to see. But look at
# where the blue dots are. *Same person* always means *same minute*, and almost surely the same
# spot on the floor. The experiment that would settle it, one person on two days, is a blue dot on
# the right of the figure, and there is none. Chapter 12 meets this dataset again.
#
# ## Choosing a split
#
# There is no one right split. There is a right split *for each claim*: hold out whatever you are
# claiming will be new.
#
# | If you claim that it works | Hold out whole |
# |---|---|
# | the next time this person moves | recordings |
# | tomorrow | days or sessions |
# | for anyone | people |
# | anywhere | rooms |
#
# With a dataset in hand, that is one line.

# %%
test, train = data.split(person=[5, 6])
show(f"{len(train)} recordings of four people to train on; {len(test)} of two others.", data.source)

# %% [markdown]
# A split is only as good as what happens after it. Three more things must stay on the training
# side, and each is easy to forget.
#
# 1. **Scaling.** A mean or a range worked out from all the data has seen the test set.
# 2. **Pre-training.** Learning without labels is still learning. If you claim *new people*, the
#    test person must be missing from the unlabelled data too.
# 3. **Your own choices.** Try ten settings and keep the best, and the test set has helped to train
#    you. Choose on a **validation set**, held out of the training data in the same way.
#
# ## Take-aways
#
# - Split first, then cut. Overlapping windows on both sides of a split test memory.
# - Every session has a static fingerprint. Record so that it cannot give away the label.
# - Two cheap alarms: labels from a hat should score chance. And if the time average scores well on
#   a task about movement, find out why: it may be the session, or only posture.
# - Hold out what you claim will be new, and keep it out of scaling, pre-training and tuning.
#
# ## Exercises
#
# **1.** Before you trust someone's split, audit it. Given each example's group, and a mask that is
# `True` for test examples, return the share of test examples whose group is also in training.


# %% tags=["exercise"]
def leaked_share(groups, in_test):
    return ...


check("leaked share", leaked_share)


# %% tags=["solution"]
def leaked_share(groups, in_test):
    return np.isin(groups[in_test], groups[~in_test]).mean()


check("leaked share", leaked_share)

# %% [markdown]
# **2.** How many whole windows of `length` packets fit in a recording of `packets`, with a given
# `hop`?


# %% tags=["exercise"]
def count_windows(packets, length, hop):
    return ...


check("count windows", count_windows)


# %% tags=["solution"]
def count_windows(packets, length, hop):
    return (packets - length) // hop + 1


check("count windows", count_windows)

# %% [markdown]
# **3.** How small a nudge still leaks? Repeat the empty-room experiment with `nudge` at 1 mm, 0.1
# mm and 0.01 mm. Make a guess first. Could you hold a laptop that still?
#
# **4.** Repair the experiment. Keep `monday` as it is, but suppose that the activities had taken
# turns within each session, so that the labels are `np.arange(140) % 7`. What does the time average
# score now?
#
# **5.** Find a paper on WiFi sensing that reports over 95%. From its text alone, can you tell which
# rung of the ladder it stands on?
