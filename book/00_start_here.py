# %% [markdown]
# # 0. Start here
#
# **Can a WiFi router tell that you have fallen over?**
#
# It has no camera, and you carry no device. Yet every packet it sends has to cross the room you
# are in, and your body leaves a mark on each one. This book is about reading those marks.
#
# In this chapter you will
#
# - see what a moving person looks like to WiFi,
# - choose a path through the book, and
# - learn to run a chapter, read an evidence stamp and check an exercise.
#
# *About 15 minutes to read, and under a minute to run. You need Python, NumPy and a first course in
# machine learning. From chapter 4 we use PyTorch, whose tensors work much like NumPy arrays. You
# need to know nothing about radio.*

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

from wisense_lite import load_dataset
from wisense_lite.display import check, explore, live, panels, show
from wisense_lite.display.plots import plot_change, plot_csi
from wisense_lite.experiments import printed
from wisense_lite.signal.amplitude import remove_gain, remove_static

# %% [markdown]
# ## A first look
#
# A radio wave does not travel only in a straight line. It bounces off the walls, the furniture
# and you, so the receiver hears a jumble of echoes. To decode a packet, the receiver has to undo
# that jumble, and to undo it, it must first measure it. The measurement is called **channel state
# information**, or **CSI**. Every WiFi chip computes it for every packet, and a few will let you
# read it out.
#
# Let us load some. This dataset is simulated, so there is nothing to download.

# %%
data = load_dataset("sim-activities", repetitions=1)
show(f"data.csi has shape {data.csi.shape} and type {data.csi.dtype}.", data.source)

# %% [markdown]
# Those four axes come in the same order throughout the book:
#
# | Axis | What it counts |
# |---|---|
# | recording | one short event, such as one fall |
# | link | one transmitting antenna paired with one receiving antenna |
# | subcarrier | one narrow slice of frequency; WiFi sends on many at once |
# | time | one packet; here there are 100 a second |
#
# Each entry is a complex number. Its size, the **amplitude**, says how strongly that frequency got
# through at that moment. Its angle, the **phase**, says how far the wave was shifted along.
# Here is the amplitude on one link while somebody falls.

# %%
fall = data.amplitude[data.labels == data.classes.index("fall")][0]

fig, (left, right) = panels(2, sharey=True)
plot_csi(left, fall[0], data.rate, "amplitude")
plot_change(right, remove_static(fall)[0], data.rate, "minus each row's average")
show(fig, data.source, "A fall, before and after taking away what stays the same.")

# %% [markdown]
# On the left, brighter means stronger. The horizontal bands belong to the room and the radios:
# some frequencies get through better than others, whoever is there. We call that the **static
# part**. Take it away and the **moving part** is left, as on the right, where red is above average
# and blue below. The burst of stripes in the middle is the fall.
#
# Keep these two parts in mind. We usually want the moving part, but the static part is much the
# larger, and a model will happily learn from it if we let it. Several impressive scores in this
# book will shrink when we take it away.
#
# ## Live figures
#
# Different movements make different stripes. Drag the slider, or click it and use the arrow keys.


# %%
def draw_activity(name):
    amplitude = data.amplitude[data.labels == data.classes.index(name)][0]
    moving = remove_static(remove_gain(amplitude))
    fig, ax = panels(height=2.4)
    plot_change(ax, moving[0], data.rate, name, limit=0.4)
    return fig


live(
    draw_activity, "Activity", data.classes, data.source, "The moving part of seven activities.", 1
)

# %% [markdown]
# Fast movement makes narrow stripes, and slow movement wide ones. Chapter 1 shows why: each stripe
# is one more wavelength, a few centimetres, added to the route that the wave takes by way of your
# body. Now compare *sit down* with *stand up*. Could you label these by eye? Hardly anyone can,
# and that is a real obstacle: unlike a photograph, CSI has to be labelled while it is recorded.
#
# Sliders like this one flip through pictures drawn in advance, so they work on the web page too.
# When you run a chapter yourself, `explore` gives you controls that redraw for any setting.
# Every chapter has some, folded away on the web page.

# %% tags=["needs-kernel"]
explore(draw_activity, data.source, name=list(data.classes))

# %% [markdown]
# ## Evidence stamps
#
# Was that a real fall? No, and the small label under the figure said so. Every result in this book
# carries such a **stamp**, of one of four kinds.
#
# | Stamp | Where the result comes from | What it can tell you |
# |---|---|---|
# | simulated | our simulator | how a method behaves when we know the whole truth |
# | measured | a named recording from real hardware | what happened in that room, on that day |
# | printed | a paper, copied as it stands | what its authors report |
# | calculated | a formula, or a model's definition | what must be so, whatever the data |
#
# Here is the same pair of pictures from a real room.

# %% tags=["measured"]
real = load_dataset("captures")["intel-1khz"]

fig, (left, right) = panels(2, sharey=True)
plot_csi(left, np.abs(real.csi[0]), 1000, "amplitude")
plot_change(right, remove_static(np.abs(real.csi[0])), 1000, "minus each row's average")
show(fig, real.source, "Three seconds of CSI from an Intel 5300 card, at 1,000 packets a second.")

# %% [markdown]
# The stamp ends with *computed in this run* if the cell ran when this page was made. It ends with
# *recorded earlier* if the page was made without the data, and shows the last result we kept. Run
# the cell yourself and it downloads the data, checks it, and keeps it for next time.
#
# And here are numbers that we did not measure at all.

# %%
show(
    printed.CAPC_TABLE_1_LINEAR.loc[["supervised", "CAPC"]],
    printed.capc_paper("Table 1"),
    "Accuracy (%) on 276 signs, by the number of labelled examples of each.",
)

# %% [markdown]
# Results that involve training also give their **scale**. A *quick* run takes about a minute at
# most, so that you can watch it and change it. It shows you how a method works. It is far too short
# to confirm or refute a paper, and we will never pretend that it does. A *book* run takes many
# minutes, so we did it beforehand, and it too is stamped *recorded earlier*. A *paper* run is as
# long as the authors' own. The package can do one, but we have recorded none.
#
# ## The two papers
#
# The book follows two papers, each of which attacks one obstacle.
#
# **Labels are scarce.** *Context-Aware Predictive Coding* (CAPC), by Barahimi, Tabassum, Omer and
# Waqar, trains a network on unlabelled CSI, so that a handful of labelled examples is enough
# afterwards. The table above is its central result.
#
# **CSI is bulky.** One modern router can produce as many bits of CSI each second as a video stream.
# *SwinFi*, by Bian, squeezes CSI with a Transformer, and identifies people from what is left.
#
# We build both from their parts. We also do something that papers often lack the space for: we put
# every result beside a **control**, a deliberately simple method that shows how hard the task was
# in the first place. Sometimes the control wins. Those are the most instructive pages in the book.
#
# ## Choose a path
#
# | If you want to | Read |
# |---|---|
# | understand the signal | [1](01_what_csi_measures.ipynb), [2](02_real_captures.ipynb), [3](03_honest_splits.ipynb) |
# | learn without labels | 1–3, [4](04_reciprocity.ipynb), [5](05_encoder.ipynb), [6](06_losses.ipynb), [7](07_pretraining.ipynb), [8](08_few_shot.ipynb), [9](09_what_matters.ipynb), [10](10_transfer.ipynb) |
# | compress with a Transformer | 1–3, [11](11_swin_attention.ipynb), [12](12_compression.ipynb), [13](13_floats_to_bytes.ipynb) |
# | work with your own captures | 1–3, the controls in 8, [15](15_your_own_captures.ipynb) |
# | check the papers | [14](14_checking_the_papers.ipynb), then the chapters that it points to |
# | teach a class | the [instructor's guide](teaching.md) |
#
# Whenever a word slips your mind, try the [glossary](glossary.md).
#
# ## Running a chapter
#
# Each chapter is a notebook that runs by itself, from top to bottom, on two ordinary cores. If
# there is a GPU, training will use it.
#
# - **In Colab:** press *Open in Colab*, under the chapter's title. The first cell installs the
#   book's package, `wisense_lite`. If your copy of the book has no such button, download the
#   notebook from the top of its page and upload it to Colab, and that cell will ask for the book's
#   git address.
# - **On your own computer:** run `pip install . jupyterlab` in the book's folder, then
#   `jupyter lab book`.
#
# The package is small, and meant to be read. When a piece of it matters, the chapter lists its
# source, and an exercise asks you to write it again.
#
# One request before you begin. A signal that reveals a fall can also reveal who is at home and
# when they sleep, and it passes through walls. Record only people who have agreed to it.
#
# ## Take-aways
#
# - CSI is one complex number for each link, subcarrier and packet.
# - It has a large static part, from the room, and a small moving part, from people.
# - Read the stamp before you believe the figure, and the control before you believe the score.
#
# ## Exercises
#
# Replace each `...` with your answer and run the cell. `check` tries your function on several
# inputs, and tells you what is wrong if it is not right yet.
#
# **1.** Radio engineers give amplitudes in **decibels** (dB): $20 \log_{10}$ of the amplitude. Half
# the amplitude is about −6 dB, and a tenth is −20 dB. Convert complex CSI to decibels.


# %% tags=["exercise"]
def in_decibels(csi):
    return ...


check("amplitude in dB", in_decibels)


# %% tags=["solution"]
def in_decibels(csi):
    return 20 * np.log10(np.abs(csi))


check("amplitude in dB", in_decibels)

# %% [markdown]
# **2.** Return the static part of one recording: an array of shape `(link, subcarrier)`.


# %% tags=["exercise"]
def static_part(amplitude):
    return ...


check("time average", static_part)


# %% tags=["solution"]
def static_part(amplitude):
    return amplitude.mean(axis=-1)


check("time average", static_part)

# %% [markdown]
# **3.** Change `draw_activity` to show links 1 and 2. The antennas are only 6 cm apart. What stays
# the same from link to link, and what does not?
#
# **4.** A classmate reports 99% accuracy at recognising activities from CSI. Write down three
# questions you would ask before being impressed. Come back to your list after chapter 12.
