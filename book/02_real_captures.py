# %% [markdown]
# # 2. Real captures
#
# **Can you count someone's breaths from a file that a WiFi card wrote?**
#
# You can, but not from the file as it comes. A card measures CSI to decode packets, and leaves in
# any error that does no harm to decoding. Some of those errors are far larger than a breath. In
# this chapter you will
#
# - read the files of four kinds of card,
# - name each fault in amplitude, phase and timing, and remove it,
# - find three breaths, and
# - see how closely our simulator resembles the real thing.
#
# *About 40 minutes to read, and under a minute to run. It downloads 6 MB.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from wisense_lite import load_dataset
from wisense_lite.display import check, explore, live, panels, show, show_source, simulated
from wisense_lite.display.plots import plot_change, plot_csi
from wisense_lite.signal.amplitude import hampel, lit_subcarriers, remove_gain, remove_static, to_db
from wisense_lite.signal.phase import remove_line, unwrap
from wisense_lite.signal.statistics import describe_amplitude
from wisense_lite.signal.timing import band_pass, resample
from wisense_lite.simulate.channel import sum_paths
from wisense_lite.simulate.datasets import NARROW, ROOMS
from wisense_lite.simulate.electronics import TYPICAL

# %% [markdown]
# ## Four cards, one shape
#
# Most chips keep their CSI to themselves. Nearly all research uses one of four that can be
# persuaded to share it: the **Intel 5300** laptop card, some **Atheros** cards, Broadcom chips
# running the **Nexmon** firmware (as in a Raspberry Pi), and the **ESP32** microcontroller.
#
# Each has its own file format. For a file of your own, `wisense_lite.read_capture(path)` works out
# which it is. The `captures` dataset is a set of public files, already read in that way.

# %% tags=["measured"]
captures = load_dataset("captures")
examples = [captures[n] for n in ("intel-walk-cut-short", "atheros", "nexmon-walk", "esp32")]

rows = {c.format: (*c.csi.shape, c.times[-1], c.dropped) for c in examples}
columns = ["links", "subcarriers", "packets", "seconds", "dropped"]
show(pd.DataFrame.from_dict(rows, "index", columns=columns), [c.source for c in examples])

# %% [markdown]
# Whatever the card, you get `.csi` as `(link, subcarrier, time)`, the number of each subcarrier in
# `.subcarriers`, and each packet's arrival in `.times`. The last column is a first taste of real
# data. The Intel file stops in the middle of a packet, and one of its packets used an extra
# antenna. The reader leaves both out, and counts them.
#
# ## Cleaning the amplitude
#
# Here is the Nexmon capture, on the left just as it was recorded.

# %% tags=["measured"]
nexmon = captures["nexmon-walk"]
raw = np.abs(nexmon.csi)
lit = lit_subcarriers(raw)
clean = hampel(remove_gain(raw[:, lit]))

fig, axes = panels(3, height=3.1)
plot_csi(axes[0], to_db(raw[0]), title="raw (dB)")
plot_csi(axes[1], to_db(clean[0]), title="cleaned (dB)")
plot_change(axes[2], remove_static(clean[0]), title="its moving part")
show(fig, nexmon.source, "An 80 MHz Nexmon capture, before and after cleaning.")

# %% [markdown]
# Three different faults needed three different cures.
#
# **Dark horizontal bars: subcarriers with nothing on them.** The receiver listens to 80 MHz, but
# this router is sending four 20 MHz copies side by side, with gaps between. The gaps hold only
# noise. `lit_subcarriers` finds the rows that usually carry signal.
#
# **Flicker from packet to packet: gain control.** A receiver turns its amplifier up or down for
# each packet, as a phone camera adjusts its exposure. That scales every link and subcarrier
# together, so we can undo it by giving each packet the same total power. There is a price: if a
# person really does make the whole signal weaker, that is removed too.
#
# **Thin vertical lines: packets that do not belong.** About one in ten fills only the lowest
# 20 MHz. Averaging would smear such outliers over their neighbours. A **Hampel filter** instead
# compares each value with the median of its neighbours in time, and replaces it only if it is far
# away.

# %%
show_source(remove_gain, hampel)

# %% [markdown]
# The same two lines of cleaning work on an Intel capture.

# %% tags=["measured"]
intel = captures["intel-walk"]
raw = np.abs(intel.csi)

fig, axes = panels(3, sharey=True)
plot_csi(axes[0], raw[0], title="raw")
plot_change(axes[1], remove_static(raw)[0], title="moving part, raw")
plot_change(axes[2], remove_static(hampel(remove_gain(raw)))[0], title="moving part, cleaned")
show(fig, intel.source, "An Intel 5300 capture. Once the flicker is gone, movement shows early on.")

# %% [markdown]
# ## Why the phase is a mess
#
# In chapter 1 the transmitter and receiver shared one perfect clock. Real ones each have their own,
# and at five billion swings a second the smallest disagreement shows up in the phase.
#
# | Fault | Cause | Effect on the phase |
# |---|---|---|
# | carrier frequency offset | the two oscillators run at slightly different rates | every subcarrier turns together, by a new angle in each packet |
# | sampling frequency offset | so do the two clocks that time the samples | a slope across subcarriers, which drifts |
# | packet detection delay | the receiver notices each packet a little early or late | a slope that jumps from packet to packet |
# | phase ambiguity | each antenna's circuit can lock on in several positions | jumps of a quarter or half turn |
#
# Why a slope? Chapter 1 showed that a longer path makes a steeper slope, and a late start looks
# exactly like a longer path. In a real capture all four faults come at once. In the simulator we
# can switch them on one at a time, in an empty room where the true channel never changes.

# %%
still = np.repeat(sum_paths(*ROOMS["office"].static_paths, NARROW), 40, axis=-1)
FAULTS = ["carrier_offset", "sampling_offset", "detection_delay", "phase_ambiguity"]
choices = {"none": [], **{name.replace("_", " "): [name] for name in FAULTS}, "all four": FAULTS}


def draw_faults(**switches):
    phase = unwrap(TYPICAL.only(*filter(switches.get, switches)).measure(still, NARROW))
    fig, (left, right) = panels(2, sharey=True)
    left.plot(NARROW.subcarriers, phase[0], linewidth=0.7)
    right.plot(NARROW.subcarriers, remove_line(phase, NARROW.subcarriers)[0], linewidth=0.7)
    left.set(title="as measured", xlabel="subcarrier", ylabel="phase (radians)", ylim=(-8, 8))
    right.set(title="after removing a line", xlabel="subcarrier")
    return fig


def draw_fault(choice):
    return draw_faults(**dict.fromkeys(choices[choice], True))


caption = "Forty packets through an unchanging channel, one curve each."
live(draw_fault, "Fault", list(choices), simulated("empty office"), caption, start=3)

# %% tags=["needs-kernel"]
explore(draw_faults, simulated("empty office"), **dict.fromkeys(FAULTS, False))

# %% [markdown]
# Every one of these faults adds a *straight line* to a packet's phase: a slope, an offset, or both.
# For subcarrier $k$,
#
# $$\hat\phi_k = \phi_k + a k + b ,$$
#
# with a new unknown $a$ and $b$ in each packet. The cure, which the right-hand panel has already
# applied, is to take a straight line out. It has two steps.
#
# 1. **Unwrap.** Phase is reported between $-\pi$ and $\pi$, so a steady slope comes out as a
#    sawtooth. Walk along the subcarriers, and whenever the phase jumps by more than $\pi$, shift
#    everything that follows by $2\pi$.
# 2. **Remove the line.** Take the slope from the two ends, and the offset from the mean, so that
#    what is left averages to zero.

# %%
show_source(unwrap, remove_line)

# %% [markdown]
# This is the SwinFi paper's recipe, its equations 2 to 5. Here it is on both real captures. For
# Nexmon we take the lowest 20 MHz, because unwrapping cannot be trusted across a gap.

# %% tags=["measured"]
bands = {"Intel": (intel, slice(None)), "Nexmon": (nexmon, lit & (nexmon.subcarriers < -64))}

fig, axes = panels(3, rows=2, height=4.2)
for row, (name, (capture, band)) in zip(axes, bands.items(), strict=True):
    csi, k = capture.csi[0, band, 200:220], capture.subcarriers[band]
    steps = {"raw": np.angle(csi), "unwrapped": unwrap(csi)}
    steps["line removed"] = remove_line(steps["unwrapped"], k)
    for ax, (step, phase) in zip(row, steps.items(), strict=True):
        ax.plot(k, phase, linewidth=0.6)
        ax.set(title=f"{name}: {step}", xlabel="subcarrier")
    row[0].set(ylabel="phase (radians)")
show(fig, [intel.source, nexmon.source], "Twenty packets from each card, one curve each.")

# %% [markdown]
# From chaos to nearly one curve. But notice what we paid. The true channel had a slope and an
# offset of its own, and they went out with the errors: the distance to the transmitter is gone, and
# so is the sign of the Doppler shift, just as with amplitude. Unwrapping can also slip by a whole
# turn at a deep fade, where the phase changes quickly and is mostly noise. That is why CAPC, like
# much of the field, uses only amplitude.
#
# ## Packets do not keep time
#
# A Fourier transform or a filter assumes evenly spaced samples. WiFi makes no such promise: a
# packet waits until the air is free, and is sometimes lost or sent again.

# %% tags=["measured"]
breathing = captures["intel-breaths"]

fig, ax = panels(height=2)
ax.plot(breathing.times[1:], 1000 * np.diff(breathing.times), ".")
ax.set(xlabel="time (s)", ylabel="gap (ms)")
show(fig, breathing.source, "Most packets come a tenth of a second apart, but some come in bursts.")

# %% [markdown]
# Counting packets as ticks of a clock would stretch time here, and get every frequency wrong.
# `resample` interpolates onto a regular clock first. It refuses to bridge a gap of over a second
# unless you tell it to, because it would be inventing data.
#
# ## Finding a breath
#
# That capture's owner named it `3breaths.dat`. Let us see if we agree. We clean the amplitude,
# resample it, and keep only changes between 0.1 and 0.6 Hz, which is 6 to 36 breaths a minute.
#
# That leaves 180 signals, one for each link and subcarrier. We cannot just average them. As you saw
# in chapter 1, the same movement raises some amplitudes and lowers others, so they would cancel.
# Instead we take the **first principal component**: the weighted sum, with weights of either sign,
# that varies the most.

# %% tags=["measured"]
raw = np.abs(breathing.csi)
regular = resample(hampel(remove_gain(raw)), breathing.times, rate=10)
slow = band_pass(regular, rate=10, low=0.1, high=0.6).reshape(-1, regular.shape[-1])
breath = np.linalg.svd(slow, full_matrices=False).Vh[0]

fig, (top, bottom) = panels(rows=2, height=3.4, sharex=True)
top.plot(breathing.times, raw[0, 15], color="grey")
top.set(title="one raw subcarrier", ylabel="amplitude")
bottom.plot(np.arange(len(breath)) / 10, breath)
bottom.set(title="all of them, cleaned, filtered and combined", xlabel="time (s)", yticks=[])
show(fig, breathing.source, "Three breaths in fifteen seconds.")

# %% [markdown]
# Three slow waves. The raw trace above gives no hint of them, and its biggest features are changes
# of gain. Be a little suspicious all the same: a narrow filter makes even noise look like waves.
# Exercise 3 rules out noise that is new in every packet. It cannot rule out a slow drift, and three
# waves are few. We call them breaths because they are evenly spaced, and the owner says so.
#
# ## Is the simulator any good?
#
# Most of this book uses simulated data, so you should know how far to trust it. We compare four
# statistics of the amplitude, all in decibels, over 200 packets at a time:
#
# - **fading:** how much the static part varies across subcarriers;
# - **motion:** the power of the moving part, relative to the whole, once gain is removed;
# - **noise:** the part of that which changes at random from packet to packet;
# - **gain jitter:** how much the overall level jumps from packet to packet.

# %% tags=["measured"]
signs = load_dataset("sim-signs", classes=4, lab=2, home=2)
activities = load_dataset("sim-activities", repetitions=1)
real = [c for name, c in captures.items() if name.startswith("intel") and len(c.times) > 150]
groups = {
    "measured": [np.abs(capture.csi) for capture in real],
    "sim-signs": signs.amplitude,
    "sim-activities": activities.amplitude[::3],
}
statistics = pd.DataFrame(
    {"data": name, **describe_amplitude(amplitude[..., :200])}
    for name, recordings in groups.items()
    for amplitude in recordings
)

fig, axes = panels(4, height=2.7, sharey=True)
for ax, name in zip(axes, statistics.columns[1:], strict=True):
    sns.swarmplot(statistics, x=name, y="data", hue="data", size=3, warn_thresh=1, ax=ax)
    ax.set(title=name, xlabel="dB", ylabel="")
sources = [real[0].source.renamed("Intel 5300 files of captures"), simulated("two datasets")]
show(fig, sources, "Each dot is one recording.")

# %% [markdown]
# Noise and gain jitter agree, and they should: we set them from these files. Fading is in the same
# range, at the gentle end; over only 20 MHz, most of it comes from the uneven response that we
# assumed for the radios' filters, and little from the room. Motion is *stronger* in the simulator
# than in most of these captures, many of which show someone asleep or nearly still, while our
# simulated people are always moving close to the link.
#
# Other things are missing altogether. A simulated body is a few points that echo, and casts no
# shadow. There are no stray packets, and the furniture never moves. Use the simulator to understand
# a method, and measured data to judge it. The [reference page](reference/simulator.md) lists every
# setting.
#
# ## Take-aways
#
# - Look at a raw capture before you do anything else with it.
# - Amplitude needs its empty subcarriers, gain changes and outliers removed.
# - Clock errors add a straight line to each packet's phase. Removing it also removes some signal.
# - Resample before any filter or spectrum.
#
# ## Exercises
#
# **1.** Remove the line from one packet's unwrapped phase. Both arguments have 30 entries, and the
# subcarrier numbers `k` are not evenly spaced.


# %% tags=["exercise"]
def my_remove_line(phase, k):
    return ...


check("remove the line", my_remove_line)


# %% tags=["solution"]
def my_remove_line(phase, k):
    slope = (phase[-1] - phase[0]) / (k[-1] - k[0])
    level = phase - slope * k
    return level - level.mean()


check("remove the line", my_remove_line)

# %% [markdown]
# **2.** Without looking back, scale each packet of a `(link, subcarrier, time)` array so that its
# root mean square is 1.


# %% tags=["exercise"]
def my_remove_gain(amplitude):
    return ...


check("remove the gain", my_remove_gain)


# %% tags=["solution"]
def my_remove_gain(amplitude):
    return amplitude / np.sqrt((amplitude**2).mean(axis=(0, 1), keepdims=True))


check("remove the gain", my_remove_gain)

# %% [markdown]
# **3.** Shuffle `regular` along time before the filter, which destroys anything slow, and run the
# rest again a few times. Do you still get waves? Compare the first singular value (`.S[0]`) with
# the real one. Then leave out `remove_gain` instead: what does the component follow now?
#
# **4.** Two antennas on one card share a clock, so dividing one link by another cancels the clock
# errors. Set `csi = captures["intel-sleep"].csi`, and plot `np.angle(csi[0, 10] / csi[2, 10])` as
# dots. Which of the four faults is left, and how many values does it take?
