# %% [markdown]
# # 4. Reciprocity and dual view
#
# **If you measure the same movement twice, once in each direction, what do the two measurements
# have in common?**
#
# CAPC learns without labels by looking at two versions of one recording and keeping what they
# share. Everything depends on how those versions are made. In this chapter you will
#
# - see why the air is the same in both directions, and the electronics are not,
# - separate the two in simulation, check the idea on a real link, and
# - apply all five of the paper's augmentations, and judge what each one hides.
#
# *About 30 minutes to read, and under a minute to run.*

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

import numpy as np
import pandas as pd
import torch

from wisense_lite import load_dataset
from wisense_lite.capc import augment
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
    simulated,
)
from wisense_lite.display.plots import plot_change, plot_csi
from wisense_lite.display.result_plots import plot_result
from wisense_lite.experiments import printed
from wisense_lite.experiments.reciprocity import agreement, recorded_reciprocity
from wisense_lite.experiments.results import recorded
from wisense_lite.signal.amplitude import remove_static, to_db
from wisense_lite.simulate import signs
from wisense_lite.simulate.datasets import CHESTS, NARROW, ROOMS
from wisense_lite.simulate.electronics import FAULTS, TYPICAL
from wisense_lite.training import seeded

# %% [markdown]
# ## Learning from two views
#
# Show a child two photographs of the same cat, one in sunlight and one in shade, and tell them only
# that these are *the same thing*. They learn that lighting does not matter, without ever hearing
# the word "cat".
#
# **Self-supervised learning** does this with a network. Make two different **views** of each
# unlabelled example, and train the network to describe both alike. Whatever differs between the
# views, it learns to ignore. Whatever they share, it may keep. A way of making views is called an
# **augmentation**, and choosing one is how we tell the network what matters.
#
# For photographs, people crop and recolour. For CSI, we would like two views with *the same
# movement* but *different radios*. The CAPC paper noticed that WiFi gives us such a pair for free.
#
# ## The air is reciprocal
#
# WiFi traffic goes both ways on one frequency. The router sends to the laptop, the **downlink**,
# and a fraction of a millisecond later the laptop answers, the **uplink**. Nobody moves far in that
# time.
#
# Now recall from chapter 1 that a channel is a sum over paths, and each path has a length and a
# gain. A route is just as long backwards as forwards, and bounces off the same things. So the
# channel is the same in both directions. This is **reciprocity**. Let us test it on someone making
# a hand sign, by swapping the two ends of every link.

# %%
rng = np.random.default_rng(1)
sign, signer = signs.draw_sign(rng), signs.draw_signer(rng)
body = signs.perform(sign, signer, CHESTS["home"], NARROW.times(200), rng)

room = ROOMS["home"]
swapped = replace(room, transmitters=room.receivers, receivers=room.transmitters)
air, air_backwards = room.channel(body, NARROW), swapped.channel(body, NARROW)

one_sign = simulated("one sign, at home")
gap = np.abs(air - air_backwards).max() / np.abs(air).mean()
show(f"The largest difference between the directions is {gap:.0e} of the signal.", one_sign)

# %% [markdown]
# That is rounding error. The two directions are the same, down to the last echo.
#
# ## The electronics are not
#
# CSI is not measured from antenna to antenna, though. It is measured from one chip to the other,
# and on the way the signal passes through mixers, amplifiers and filters. A device has one set for
# sending and another for receiving, so the two directions have no electronics in common.

# %%
show(diagrams.two_directions(), calculated("a diagram"), "Both directions cross the same air.")

# %% [markdown]
# Each stage multiplies the signal, so what the two ends report is
#
# $$\begin{aligned}
# \hat H_\text{down} &= E_\text{down} \, H + \text{noise} , \\
# \hat H_\text{up} &= E_\text{up} \, H + \text{noise} .
# \end{aligned}$$
#
# $H$ is the air, and each $E$ gathers up one direction's electronics. You met most of their faults
# in chapter 2. Two more complete the list: **ripple**, because no filter treats every frequency
# quite alike, and **quantisation**, the rounding of each value to a few bits. Switch them on one at
# a time, and see which ones make the two *amplitudes* differ.

# %%
choices = {"none": [], **{name.replace("_", " "): [name] for name in FAULTS}, "all": FAULTS}


def both_ways(faults):
    electronics, rng = TYPICAL.only(*faults), np.random.default_rng(0)
    return [np.abs(electronics.measure(air, NARROW, way, rng)) for way in ("downlink", "uplink")]


def draw_directions(**switches):
    down, up = (to_db(amplitude[0]) for amplitude in both_ways([*filter(switches.get, switches)]))
    fig, axes = panels(3, height=2.4, sharey=True)
    plot_csi(axes[0], down, NARROW.rate, "downlink", vmin=down.min(), vmax=down.max())
    plot_csi(axes[1], up, NARROW.rate, "uplink", vmin=down.min(), vmax=down.max())
    fig.colorbar(plot_change(axes[2], down - up, NARROW.rate, "difference", limit=3), label="dB")
    return fig


def draw_fault(choice):
    return draw_directions(**dict.fromkeys(choices[choice], True))


live(draw_fault, "Fault", list(choices), one_sign, "One sign, seen from both ends.", start=1)

# %% tags=["needs-kernel"]
explore(draw_directions, one_sign, **dict.fromkeys(FAULTS, False))

# %% [markdown]
# Each fault has its own shape. Ripple depends on frequency but not time, so it makes horizontal
# bands. Gain control depends on time but not frequency, so it makes vertical lines. Noise is
# speckle. The four clock faults leave no mark at all, because they change only the phase.
#
# Now look at what the difference never contains: the hand. In decibels, multiplying becomes adding,
# so subtracting one direction from the other cancels $H$ and leaves only electronics. What the two
# *share* is the air. We can put numbers on that, by correlating the directions' static parts and
# their moving parts separately.

# %%
show_source(agreement)

# %%
shown = ["none", "ripple", "gain control", "noise", "all"]
correlations = pd.DataFrame({name: agreement(*both_ways(choices[name])) for name in shown}).T
show(correlations, one_sign, "Correlation between downlink and uplink amplitude, for each fault.")

# %% [markdown]
# Ripple spoils the agreement of the static part and hardly touches the moving part. Gain control
# and noise do the opposite. With everything on, both parts still agree in large measure, and what
# agrees is the air.
#
# ## On a real link
#
# Our simulator is reciprocal because we built it so. Real pairs are scarce, but one public
# project logged both ends of an Intel 5300 link for five minutes, at a packet a second. We matched
# its packets by their sequence numbers. Any two slowly drifting signals may correlate, so as a
# control we also pair the packets *wrongly*. The static part needs a control of its own, since two
# cards of one make could agree merely by having the same filter. A filter's hump looks much the
# same from either end of the band, so we also reverse one direction's subcarriers.

# %%
real, two_way = recorded_reciprocity()
show(real, two_way, "Correlation between the two directions' amplitudes, over 299 pairs.")

# %% [markdown]
# Both parts agree well, and neither perfectly. The static part cannot change when we shuffle time,
# but its agreement is gone when we reverse the band, so it is more than a shared hump. (It even
# turns negative, so a tilt that both cards share is not ruled out.) The moving part agrees best for
# the true pairs, a little less when they are a second out of step, and hardly at all at half a
# minute. So the two cards really are watching the same changes. One link is thin evidence, and at
# this rate it cannot show anything as quick as a hand.
#
# ## Dual view
#
# This is the paper's **dual view** augmentation: use the downlink as one view and the uplink as the
# other. The hope is that a network which describes both alike will ignore the electronics. CAPC has
# two copies of its network, one for each view. For each batch, a coin toss decides which direction
# goes to which, so that neither can specialise in one set of radios.

# %%
show_source(augment.dual_view)

# %% [markdown]
# There are two catches. The first is practical: you must record at both ends, and few datasets do.
# The second is in the tables. The *room* is reciprocal too. Dual view gives the network a reason to
# ignore the radios, but no reason to prefer the hand to the walls. Chapters 6 and 7 will look at
# what a network really does with these views.
#
# ## Four more ways to make a view
#
# The paper compares dual view with four augmentations that need only one direction.
#
# | Augmentation | What it does | What it tells the network |
# |---|---|---|
# | noise | adds Gaussian noise of deviation 0.1 | small, fast changes do not matter |
# | time flip | plays half the recordings backwards | the direction of time does not matter |
# | time mask | zeroes a tenth of each window's packets | do not rely on any one packet |
# | subcarrier mask | zeroes a tenth of each window's subcarriers | do not rely on any one frequency |
#
# They act on the network's input, which is amplitude scaled to lie between 0 and 1 and cut into
# **windows** of ten packets. Chapter 5 explains both steps; for now we just apply them.

# %%
lab = load_dataset("sim-signs", classes=8, lab=5, home=0)
scale = MinMax.fit(np.abs(lab.csi), np.abs(lab.uplink))
downlink, uplink = (segment(scale(np.abs(csi))) for csi in (lab.csi, lab.uplink))
shades = {"vmin": downlink[0, :, 0].min() - 0.1, "vmax": downlink[0, :, 0].max() + 0.1}


def draw_views(name):
    with seeded(2):
        views = augment.two_views([name], downlink, uplink)
    fig, axes = panels(2, height=2.4, sharey=True)
    for ax, view, title in zip(axes, views, ("view A", "view B"), strict=True):
        plot_csi(ax, torch.cat(list(view[0, :, 0]), dim=1), lab.rate, title, **shades)
    return fig


live(draw_views, "Augmentation", augment.AUGMENTATIONS, lab.source, "Two views of one sign.")

# %% [markdown]
# Every augmentation is a claim about your task, and a claim can be false. Time flip says that a
# movement and its reverse mean the same. That is true of waving, and false of sitting down, which
# is standing up backwards.
#
# Noise looks harmless, until you see how thoroughly it buries the picture. A deviation of 0.1
# sounds small on a scale of 0 to 1, but most of that scale is taken up by the static part. How does
# it compare with the movement?

# %%
recordings = scale(lab.amplitude)
sizes = pd.Series(
    {
        "static part": recordings.mean(-1).std().item(),
        "moving part": remove_static(recordings.numpy()).std(),
        "added noise": (augment.noise(downlink) - downlink).std().item(),
    }
)
fig, ax = panels(height=1.6)
ax.barh(sizes.index, sizes, color=["grey", "C0", "C1"])
ax.set(xlabel="standard deviation, in scaled amplitude")
show(fig, lab.source, "The added noise is larger than the movement it is added to.")

# %% [markdown]
# All is not lost. The noise is independent in each of a window's 900 values, while the movement is
# shared between neighbouring subcarriers and packets. Averaging $n$ values shrinks the noise by
# $\sqrt{n}$ and leaves the movement alone. So this augmentation pushes the network to average, and
# to favour whatever is broad and slow.
#
# ## What the paper found
#
# The authors tried every pair of augmentations with CAPC and with three other self-supervised
# methods, on **SignFi**: measured recordings of 276 sign-language words, made in a lab and in a
# home. This is their summary.


# %%
def draw_averages(table, untrained=None):
    fig, ax = panels(height=2.5)
    for (method, row), marker in zip(table.iterrows(), "s^Do", strict=True):
        ax.plot(row, row.index, marker, color=COLOURS[method], label=method)
    if untrained:
        ax.axvline(untrained, color="black", linestyle=":", label="no pre-training (1 seed)")
    ax.set(xlabel="accuracy (%) with 6 labelled examples of each sign")
    ax.grid(axis="y", alpha=0.3)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


table, caption = printed.CAPC_TABLE_3, "Average accuracy when each augmentation is in use."
show(draw_averages(table), printed.capc_paper("Table 3"), caption)

# %% [markdown]
# Noise is the best on average. Dual view is among the best choices for CAPC, and the *worst* for
# each of the other three. An augmentation is not good or bad in itself; it depends on the loss that
# it feeds. The paper settles on dual view with noise, which is our default too. It also reports
# noise with a subcarrier mask, as CAPC\*. That pair needs no uplink, so we use it for data that has
# none.
#
# ## What we found
#
# We repeated the experiment on sixty simulated signs: four methods, each with five single
# augmentations and ten pairs. That is sixty networks, so each had only a short training, on batches
# a quarter of the paper's size. Chapters 5 to 8 explain how they are trained and scored. Our task
# is a different one, so compare the pattern with the paper's, and not the numbers.

# %%
grid = recorded("capc-fig4")
ours = grid.rows.pivot_table("accuracy", "method", "augmentation")
ours = ours.rename(columns=lambda name: name.replace("_", " ")).reindex_like(table)
untrained = grid.rows.query("method == 'untrained encoder'")["accuracy"].mean()
show(draw_averages(ours, untrained), grid.source, caption)

# %% [markdown]
# One of the paper's findings comes back: noise is the best augmentation on average. Here it is the
# best for every method, although it is larger than the movement. The other finding does not come
# back. With dual view, CAPC is not first but last, as it is in every row. Our small batches may be
# unkind to it: it compares 32 recordings at a time, while its rivals compare all 640 of their
# windows. But with dual view and noise, a batch four times as large gains it under a point, and
# leaves it last. With one run of each, neither result is firm, and chapter 14 calls both
# inconclusive.
#
# Averages can hide a lot, so here are the networks one by one. Look at the diagonals first, where
# each augmentation is used alone. Then follow the row for noise.

# %%
show(plot_result(grid), grid.source, "Every pair. The order in a pair makes no difference.")

# %% [markdown]
# The worst network of all is AutoFi with dual view alone, which scores less than a network that was
# never trained. In the paper, too, dual view hurts AutoFi most. And the palest squares have
# something in common: the ten worst networks all lack both noise and the time mask. Those two make
# a network distrust any single packet, which may teach it to average over time.
#
# Treat that as a guess worth testing, since we thought of it after seeing the picture. Each square
# is a single run, and two runs can differ by five points through luck alone. Notice, too, that a
# classifier given the raw amplitudes does as well as most of these networks.
# [Chapter 8](08_few_shot.ipynb) takes up both warnings.
#
# ## Take-aways
#
# - An augmentation tells a network what to ignore.
# - The air is the same in both directions and the electronics are not, so uplink and downlink make
#   a natural pair of views.
# - They share the room as well as the movement.
# - Compare an augmentation's size with the size of the signal you want to keep.
#
# ## Exercises
#
# **1.** Given complex downlink and uplink CSI, estimate the fixed difference between their
# electronics, in decibels: downlink minus uplink, as `(link, subcarrier)`.


# %% tags=["exercise"]
def electronics_gap(down, up):
    return ...


check("electronics gap", electronics_gap)


# %% tags=["solution"]
def electronics_gap(down, up):
    return (20 * np.log10(np.abs(down) / np.abs(up))).mean(axis=-1)


check("electronics gap", electronics_gap)

# %% [markdown]
# **2.** Play a batch of recordings backwards. It is a tensor that has already been cut into
# windows: `(recording, window, link, subcarrier, time)`. Tensors do not accept `[::-1]`, but they
# have `.flip`.


# %% tags=["exercise"]
def backwards(windows):
    return ...


check("time flip", backwards)


# %% tags=["solution"]
def backwards(windows):
    return windows.flip(1, 4)


check("time flip", backwards)

# %% [markdown]
# **3.** Take `down, up = both_ways(FAULTS)`. Estimate the gap from the first 100 packets, use it to
# correct the uplink in the last 100, and call `agreement` on the result. Which correlation
# improves? Could you have found $E_\text{down}$ itself this way?
#
# **4.** Suppose that the uplink came 50 ms after the downlink. Shift one of them by five packets
# and measure the agreement again. Explain the result with chapter 1's Doppler shift.
#
# **5.** Design an augmentation that would tell the network to ignore the *room*. What would you
# change between the two views, and what would you keep?
