# %% [markdown]
# # 5. Windows and the encoder
#
# **How do you turn 18,000 amplitudes into a few numbers worth keeping?**
#
# An **encoder** is a network that turns raw input into a short list of features, called an
# **embedding**. It is the one part of CAPC that survives training; everything else is scaffolding.
# In this chapter you will
#
# - scale a recording and cut it into windows,
# - follow one window through the encoder, shape by shape,
# - count where its weights and its arithmetic go, and
# - see how we make it run fast on a laptop.
#
# *About 30 minutes to read, and under a minute to run. You should have met convolutions before.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import torch
from torch import nn

from wisense_lite import load_dataset
from wisense_lite.capc.convolution import BandedConv
from wisense_lite.capc.diagnostics import layer_costs
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.evaluation import embed
from wisense_lite.capc.windows import MinMax, segment
from wisense_lite.display import (
    calculated,
    check,
    diagrams,
    explore,
    live,
    panels,
    show,
    show_source,
)
from wisense_lite.display.plots import plot_change, plot_csi

_ = torch.manual_seed(0)

# %% [markdown]
# ## From a recording to windows
#
# We use simulated hand signs, shaped like the paper's SignFi data: 3 links, 30 subcarriers and 200
# packets. Two steps prepare them.
#
# First we **scale** the amplitudes to lie between 0 and 1, using the smallest and largest value in
# the training set. Test data must be scaled with those same two numbers, not its own. Otherwise the
# model would see it differently depending on what else happened to be in the test set.
#
# Then we **segment**: we cut time into windows of $N_f$ packets, which do not overlap. A recording
# of $N_t$ packets gives $L = N_t / N_f$ windows.

# %%
data = load_dataset("sim-signs", classes=4, lab=0, home=5)
recordings = MinMax.fit(data.amplitude)(data.amplitude)
windows = segment(recordings, window=10)

show(f"Recordings {tuple(recordings.shape)} become windows {tuple(windows.shape)}.", data.source)

# %% [markdown]
# Why not feed in the whole recording? There are three reasons. A sequence of windows has a past and
# a future, which chapter 6 turns into something to predict. One small encoder can be reused on
# every window. And it will accept a recording of any length, which chapter 10 relies on.
#
# The window's length is a compromise. See what the encoder would be given at each setting.


# %%
def draw_windows(length):
    pieces = segment(recordings[0], length)
    chosen = 70 // length
    fig, (left, right) = panels(2, height=2.4, width_ratios=(3, 1), sharey=True)
    shades = {"vmin": recordings[0, 0].min(), "vmax": recordings[0, 0].max()}
    plot_csi(left, recordings[0, 0], title=f"{len(pieces)} windows", **shades)
    left.vlines(range(0, 200, length), 0, 30, color="white", linewidth=0.8, snap=False)
    left.axvspan(chosen * length, (chosen + 1) * length, fill=False, color="red", linewidth=2)
    plot_csi(right, pieces[chosen, 0], title="one window", **shades)
    return fig


caption = "One link of one sign, and the window outlined in red."
live(draw_windows, "Packets in a window", [2, 5, 10, 20, 50, 100], data.source, caption, start=2)

# %% tags=["needs-kernel"]
explore(draw_windows, data.source, length=(1, 100))

# %% [markdown]
# Two packets are a snapshot, with no movement in them. A hundred hold half the sign, and leave a
# sequence too short to predict. The paper uses ten: here a tenth of a second, or about one stripe
# from a hand moving at 30 cm a second.
#
# ## The building block
#
# CAPC borrows its encoder from an earlier network, RSCNet. It treats a window as a tiny picture,
# with time as its height, subcarriers as its width, and the links in place of red, green and blue.
# Nearly all of it is made of one **unit**, which in stock PyTorch is three layers.


# %%
def plain_unit(links, kernel, dilation=1):
    return nn.Sequential(
        nn.Conv2d(links, links, kernel, padding="same", dilation=dilation),
        nn.BatchNorm2d(links),
        nn.PReLU(links, init=0.3),
    )


picture = windows[0].transpose(-1, -2)  # (window, link, time, subcarrier)
output = plain_unit(3, (5, 5))(picture)
show(f"A unit turns {tuple(picture.shape)} into {tuple(output.shape)}.", calculated("one unit"))

# %% [markdown]
# - The **convolution** slides a small grid of weights, the kernel, over the picture. A 3×1 kernel
#   looks along time, and can measure change. A 1×3 kernel looks across subcarriers, and can smooth
#   away noise. Both also mix the links.
# - **Batch norm** shifts and scales each channel to a standard size, using the mean and deviation
#   of the current batch. After training it uses a remembered average of them.
# - **PReLU** is the bend that makes the network more than linear. It passes positive values and
#   multiplies negative ones by a learned slope.
#
# The shape does not change. Unlike most image networks, this one never pools and never widens:
# three channels go in, and three come out.
#
# ## The whole encoder

# %%
caption = "Blue boxes have weights. Each kernel is one unit. A PReLU follows the stack and the sum."
show(diagrams.encoder(), calculated("RSCNet encoder"), caption)

# %% [markdown]
# The first unit is called the *stem*. After it, the signal takes three routes. The long *chain* at
# the top gathers context from far away. The *side* unit keeps local detail. The *shortcut* carries
# the stem's output through untouched, so the others need only learn a correction to it. At the end,
# one linear layer turns the 900 values into an embedding of 128. The code reads like the diagram:

# %%
show_source(Encoder.forward)

# %% [markdown]
# How does the chain see far with kernels of only three weights? By **dilation**: at dilation 2 a
# kernel skips every other input, and at dilation 3 it takes every third. The cost stays the same
# while the reach grows. The set of inputs that can affect one output is its **receptive field**. We
# can map it by putting a single 1 into an empty picture, and seeing how far it spreads.

# %%
layers = [((5, 5), 1)] + [(kernel, d) for d in (1, 2, 3) for kernel in ((3, 1), (1, 3))]


def draw_reach(count):
    spread = torch.zeros(1, 1, 10, 30)
    spread[..., 5, 15] = 1
    for kernel, dilation in layers[:count]:
        spread = torch.conv2d(spread, torch.ones(1, 1, *kernel), padding="same", dilation=dilation)
    fig, ax = panels(height=2.6)
    ax.pcolormesh(spread[0, 0].sqrt(), cmap="Blues", edgecolor="lightgrey", linewidth=0.3)
    (height, width), dilation = layers[count - 1]
    ax.set(title=f"after {height}×{width}, dilation {dilation}", aspect="equal")
    ax.set(xlabel="subcarrier", ylabel="packet")
    return fig


caption = "How far one input reaches through the stem and the chain. Darker means more routes."
live(draw_reach, "Units", range(1, 8), calculated("RSCNet encoder"), caption)

# %% [markdown]
# By the end of the chain, one value has reached every packet in the window and 17 of the 30
# subcarriers. Only the final linear layer sees everything.
#
# ## Where the weights and the work are
#
# A layer's **multiply-adds** count its arithmetic. (Papers often quote FLOPs, which are either the
# same number or twice it, depending on the author.) A linear layer uses each weight once. A
# convolution uses each weight at every one of the 300 positions.

# %%
encoder = Encoder(links=3, subcarriers=30, window=10)
costs = layer_costs(encoder)
costs.loc["total"] = ["", *costs[["weights", "multiply-adds"]].sum()]
show(costs, calculated("RSCNet encoder"), "For one window, leaving out biases, norms and slopes.")

# %% [markdown]
# This table is worth a pause. All nine convolutions together have fewer than 500 weights, and the
# last layer has over 99% of the total. Yet the convolutions do more than half of the arithmetic.
#
# So the encoder is a light, learned filter, followed by one large linear projection. It is a good
# fit for a router's small processor. Such an encoder passes much of its input straight on, and we
# can see that before training it at all.

# %%
embeddings = embed(encoder, recordings)  # (recording, window, feature)
moving = embeddings[0] - embeddings[0].mean(0)
order = torch.linalg.svd(moving).Vh[0].argsort()  # put features that move alike side by side

fig, (top, bottom) = panels(rows=2, height=3.6)
plot_change(top, recordings[0, 0] - recordings[0, 0].mean(-1, keepdim=True), title="input")
plot_change(bottom, moving[:, order].T, title="embeddings, from random weights")
bottom.set(xlabel="window", ylabel="feature", xticks=range(0, 21, 5))
show(fig, data.source, "The moving part of a sign, and of its twenty embeddings.")

# %% [markdown]
# The embeddings change when the input does, although the weights are random. That is no accident.
# A random projection roughly preserves distances: inputs that are far apart stay far apart. An
# **untrained encoder** is therefore already a usable feature extractor, and a pre-trained one has
# earned its keep only if it does better. That will be our first control in chapter 8.
#
# ## Aside: making it fast
#
# *You can skip this section. It changes how fast the encoder runs, not what it computes.*
#
# A processor multiplies 16 numbers in one instruction, and PyTorch's convolution fills those 16
# slots with channels. We have three, so most of the processor sits idle. What we do have plenty of
# is windows: a batch holds thousands. So the package stores its activations with the window axis
# *last*, and lets windows fill the slots.
#
# In that layout a convolution along time is an ordinary matrix product. Write the ten packets and
# three links as 30 rows. Each output row is a weighted sum of the few input rows near it in time,
# so the matrix is zero outside a band.

# %%
fig, axes = panels(3, height=2.9, sharey=True)
for ax, dilation in zip(axes, (1, 2, 3), strict=True):
    band = BandedConv(3, 3, (3, 1), dilation).bands(packets=10)[0].detach()
    ax.imshow(band, cmap="RdBu_r", vmin=-0.35, vmax=0.35)
    ax.set(title=f"3×1, dilation {dilation}", xlabel="input (packet, link)")
axes[0].set(ylabel="output (packet, link)")
show(fig, calculated("random kernels"), "A convolution as a matrix: the same 3×3 blocks, repeated.")

# %% [markdown]
# Multiplying by zeros is wasteful, but matrix products are so well tuned that it is still much the
# faster way. We take a few packets' rows at a time, and leave out the columns where they are all
# zero. A kernel that is several subcarriers wide takes one such product for each of its columns,
# applied to a shifted slice of the input. The result is the same as the stock layer's:

# %%
fast = BandedConv(3, 3, (5, 5))
stock = nn.Conv2d(3, 3, (5, 5), padding="same", bias=False)
stock.weight = fast.weight

ours = fast(picture.permute(2, 1, 3, 0)).permute(3, 1, 0, 2)
gap = (ours - stock(picture)).abs().max().item()
show(f"The largest difference from nn.Conv2d is {gap:.0e}.", data.source)

# %% [markdown]
# Three smaller savings complete the job. The convolutions have no bias, since batch norm would
# subtract it again. Batch norm and PReLU are joined into one layer, which reuses its memory. And on
# processors that support it, training keeps its activations in bfloat16, a 16-bit float. The
# [performance page](reference/performance.md) has the timings.
#
# ## Take-aways
#
# - A recording becomes a sequence of short windows, and each window becomes 128 numbers.
# - Dilation widens a convolution's view at no extra cost.
# - Almost all the encoder's weights are in its last, linear layer.
# - Even with random weights it keeps much of its input, so always compare with an untrained copy.
#
# ## Exercises
#
# **1.** Write `segment` with `reshape` and `permute`. It takes
# `(recording, link, subcarrier, time)` and returns `(recording, window, link, subcarrier, time)`.
# Assume that the windows fit exactly.


# %% tags=["exercise"]
def my_segment(recordings, window):
    return ...


check("segment", my_segment)


# %% tags=["solution"]
def my_segment(recordings, window):
    count, links, subcarriers, _ = recordings.shape
    return recordings.reshape(count, links, subcarriers, -1, window).permute(0, 3, 1, 2, 4)


check("segment", my_segment)

# %% [markdown]
# **2.** How many parameters, biases included, does the last layer have for an embedding of 128?
# What does that come to for an 80 MHz channel with 4 links and 234 subcarriers?


# %% tags=["exercise"]
def last_layer_size(links, subcarriers, window):
    return ...


check("embedding parameters", last_layer_size)


# %% tags=["solution"]
def last_layer_size(links, subcarriers, window):
    return (links * subcarriers * window + 1) * 128


check("embedding parameters", last_layer_size)

# %% [markdown]
# **3.** The paper says that shorter windows make the encoder cheaper. Use `layer_costs` for windows
# of 10, 20 and 50 packets. Is that so for one window? For a whole recording? For the memory that
# the weights take?
#
# **4.** Test the claim about distances. For 200 random pairs of windows, plot the distance between
# the windows against the distance between their embeddings.
