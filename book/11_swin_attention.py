# %% [markdown]
# # 11. Swin attention for CSI
#
# **A Transformer compares everything with everything. How can it cope with a quarter of a million
# numbers?**
#
# SwinFi compresses CSI with a network borrowed from computer vision, the Swin Transformer, and
# reshapes it to suit radio. This chapter takes that network apart, and the next one trains it. You
# will
#
# - cut CSI into patches, and let them attend to one another,
# - make attention cheap with windows, and reconnect the windows by shifting them,
# - shrink the grid by merging, and
# - work out the compression ratio from the architecture alone.
#
# *About 40 minutes to read, and under a minute to run. It builds on chapter 1. You need not have
# met attention before.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch

from wisense_lite import load_dataset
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
from wisense_lite.display.plots import plot_change
from wisense_lite.experiments import printed
from wisense_lite.signal.amplitude import remove_gain, remove_static
from wisense_lite.swinfi.attention import WindowAttention
from wisense_lite.swinfi.autoencoder import SwinFi
from wisense_lite.swinfi.blocks import SwinBlock, merge
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.windows import Windows

_ = torch.manual_seed(0)

# %% [markdown]
# ## CSI as an image
#
# The paper's router has four antennas and an 80 MHz channel of 256 subcarriers, of which 234 carry
# data. It hears 100 packets a second. A clip of 256 packets is then a 256 × 256 image with four
# channels, one for each antenna.
#
# A Transformer does not work on pixels. It works on **tokens**, which are short vectors. To make
# them, we cut the image into **patches**, and pass each patch through one linear layer. Vision
# models use square patches. SwinFi uses tall, thin ones: 8 subcarriers by 1 packet.

# %%
gait = load_dataset("sim-gait", people=1, walks=1, clips=1)
moving = remove_static(remove_gain(gait.amplitude[1]))[0]

fig, (left, right) = panels(2, height=3)
plot_change(left, moving, title="the moving part, on one antenna")
left.add_patch(plt.Rectangle((192, 96), 32, 32, fill=False, linewidth=2))
plot_change(right, moving[96:128, 192:224], title="the square, cut into 8×1 patches")
right.hlines(range(0, 33, 8), 0, 32, color="black", linewidth=0.8)
right.vlines(range(33), 0, 32, color="black", linewidth=0.4)
show(fig, gait.source, "Someone walking. CSI changes slowly up the page, and quickly across it.")

# %% [markdown]
# The picture shows why. In a photograph, up and across are the same kind of thing. Here they are
# not. Eight neighbouring subcarriers are nearly copies of each other, as chapter 1 explained, while
# a few packets can span a whole stripe.
#
# Each patch holds $8 \times 1 \times 4 = 32$ numbers, and becomes a token of $C = 32$ features. So
# far nothing has been compressed. We have a grid of $32 \times 256 = 8{,}192$ tokens.
#
# ## Attention in one paragraph
#
# **Attention** lets each token gather information from others. Three linear layers give every token
# a *query* (what I am looking for), a *key* (what I can be found by) and a *value* (what I have to
# offer). A token compares its query with every key, turns the scores into weights with a softmax,
# and takes that weighted average of the values:
#
# $$\text{Attention} = \text{softmax}\!\left(\frac{Q K^\top}{\sqrt{d}} + B\right) V .$$
#
# Here $d$ is the length of a query, and we come to $B$ shortly. A convolution mixes its neighbours
# with fixed weights; attention chooses the weights afresh for every input. Wider models run several
# such mixtures side by side, called **heads**.
#
# The trouble is the word *every*. With $n$ tokens there are $n^2$ scores, which for us is 67
# million in each layer.
#
# ## Windows make it cheap
#
# Swin's answer is to divide the grid into **windows** of $m$ tokens, and let tokens attend only
# within their own. (These have nothing to do with CAPC's windows.) The paper's equation 1 counts
# the multiply-adds:
#
# $$\begin{aligned}
# \text{global:} \quad & 4 n C^2 + 2 n^2 C , \\
# \text{in windows:} \quad & 4 n C^2 + 2 m n C .
# \end{aligned}$$
#
# The first term is the linear layers, and the second is the scores and the averaging.

# %%
packets = 2 ** np.arange(4, 13)
tokens, width = 32 * packets, 32
linear = 4 * tokens * width**2
work = {"global": linear + 2 * tokens**2 * width, "windows of 16": linear + 2 * 16 * tokens * width}

fig, ax = panels(height=2.5)
for name, cost in work.items():
    ax.loglog(packets, cost, "o-", label=name)
ax.axvline(256, color="grey", linestyle=":")
ax.set(xlabel="packets in the clip", ylabel="multiply-adds in one layer")
ax.legend()
saving = (work["global"] / work["windows of 16"])[packets == 256].item()
show(fig, calculated("equation 1"), f"At 256 packets, windows are {saving:.0f} times cheaper.")

# %% [markdown]
# Double the clip, and global attention costs nearly four times as much, while windowed attention
# merely doubles. SwinFi's windows are $1 \times 16$: one band of subcarriers, followed through
# sixteen packets.
#
# ## Shifting reconnects them
#
# Windows have walls. Packets 15 and 16 are neighbours, but they would never meet. So every second
# layer **shifts** the windows by half their size, and the new windows straddle the old walls.


# %%
def draw_partition(height=1, width=16, shifted=False):
    windows = Windows.over((8, 48), (height, width), shifted)
    regions = windows.regions().unique(return_inverse=True)[1]
    fig, ax = panels(height=1.9)
    ax.pcolormesh((regions * 7) % 20, cmap="tab20", edgecolor="white", linewidth=0.3)
    ax.set(xlabel="time (tokens)", ylabel="band", aspect="equal", xticks=range(0, 49, 8))
    return fig


layouts = {
    f"{size[0]}×{size[1]}{', shifted' * shifted}": (*size, shifted)
    for size in ((1, 16), (4, 4))
    for shifted in (False, True)
}
caption = "Part of the grid. Tokens in one block of colour attend to each other."
live(
    lambda name: draw_partition(*layouts[name]),
    "Windows",
    list(layouts),
    calculated("SwinFi"),
    caption,
)

# %% tags=["needs-kernel"]
explore(draw_partition, calculated("SwinFi"), height=(1, 8), width=(1, 48), shifted=False)

# %% [markdown]
# Shifting leaves a half-sized window at each end, which is awkward for a computer that likes equal
# blocks. The trick is to **roll** the grid instead, so that the first eight packets wrap round and
# join the last eight. Now all the windows are full again. But the last one holds both the end of
# the clip and its start, which have no business talking to each other. A **mask** sets their scores
# to $-\infty$, so that the softmax gives them no weight.
#
# That leaves $B$. Attention by itself has no idea of order: shuffle the tokens, and it gives the
# same answers, shuffled. So each score gets a learned **relative position bias**, which depends
# only on how far apart the two tokens are. In a window of 16 the distance runs from −15 to 15, so
# there are 31 numbers to learn.

# %%
allowed = Windows.over((1, 48), (1, 16), shifted=True).allowed()
attention = WindowAttention(dim=32, heads=1, window=(1, 16), shifted=True)
attention.bias.data[:] = torch.arange(-15, 16)  # label each entry with its distance

fig, axes = panels(3, height=2.5, sharey=True)
for place, title in ((0, "an ordinary window"), (1, "the last window")):
    axes[place].imshow(allowed[-place], cmap="Blues", vmin=0, vmax=1.4)
    axes[place].set(title=title, xlabel="key")
fig.colorbar(axes[2].imshow(attention.position_bias((1, 16))[:, 0].detach(), cmap="RdBu_r"))
axes[0].set(ylabel="query")
axes[2].set(title="which bias is used", xlabel="key")
show(fig, calculated("SwinFi"), "Two masks, with allowed pairs in blue, and the 31 shared biases.")

# %% [markdown]
# Here is the layer. It takes one short cut. Two linear layers in a row are the same as one, so it
# folds the key layer into the query layer, and the value layer into a last layer that combines the
# heads. The tokens can then serve as their own keys and values, which halves the work of the linear
# layers and changes no result.

# %%
show_source(WindowAttention.forward, SwinBlock.forward)

# %% [markdown]
# A **block** is attention, which mixes tokens, followed by a small two-layer network (`mlp`), which
# works on each token alone. Both *add* their result to their input. A block that outputs zero
# therefore does no harm, a fact that we will use in chapter 12.
#
# ## Merging compresses
#
# Blocks keep the grid the same size. The compression happens between them. A **merge** takes each 2
# × 2 group of tokens, lays them end to end, and maps those $4C$ numbers to $C$ with a linear layer.

# %%
show_source(merge)

# %% [markdown]
# The patch layer and the blocks after it make the first **stage**. Each later stage is a merge and
# its blocks, so $s$ stages have $s - 1$ merges. The decoder runs the stages backwards, with a
# **split** in place of each merge. A network that squeezes its input and then rebuilds it is an
# **autoencoder**, and the narrow point in the middle is its **latent**.

# %%
caption = "SwinFi. The last line in each encoder box is its grid of tokens, each of 32 features."
show(diagrams.swinfi(), calculated("a diagram"), caption)

# %% [markdown]
# Merging does a second job. A $1 \times 16$ window never looks up or down, so merges are the *only*
# way that one band of subcarriers hears about another. And after each merge, sixteen tokens span
# twice as many packets. We can watch the view widen by asking which inputs have a non-zero gradient
# for one token.

# %%
network = SwinFi(channels=4, config=SwinFiConfig()).double()
layers = [layer for stage in network.encoder for layer in stage]


def draw_reach(count):
    image = torch.randn(1, 4, 256, 256, dtype=torch.double, requires_grad=True)
    grid = torch.nn.Sequential(*layers[:count])(network.to_tokens(image))[0]
    grid[len(grid) // 2, grid.shape[1] // 2].square().sum().backward()
    fig, ax = panels(height=2.6)
    ax.imshow(image.grad[0].abs().sum(0) > 0, cmap="Blues", vmax=1.4, origin="lower")
    kind = (
        "block" if isinstance(layers[count - 1], SwinBlock) else "merge" if count > 1 else "patch"
    )
    ax.set(title=f"after a {kind}", xlabel="packet", ylabel="subcarrier")
    return fig


caption = "The part of the input that can affect one token."
live(draw_reach, "Layers", range(1, 12), calculated("SwinFi"), caption, start=2)

# %% [markdown]
# Blocks stretch the view sideways, and merges stretch it upwards. Half-way through the third stage
# a token sees the whole clip in time. After the last merge it still sees only 64 subcarriers, a
# quarter of the band, so this network cannot use any likeness between distant frequencies.
#
# ## The compression ratio
#
# Now we can count. A patch of $p_S \times p_T$ across $D$ channels becomes $C$ numbers, and each of
# the merges then divides the number of tokens by four. With $s$ stages, the ratio of numbers in to
# numbers out is the paper's equation 6:
#
# $$\gamma = \frac{p_S \, p_T \, D \cdot 4^{s - 1}}{C} .$$
#
# Let us not take that on trust. We build each amplitude model in the paper's Table I, pass an image
# through it, and measure the latent.

# %%
image, rows = torch.zeros(1, 4, 256, 256), {}
for ratio, config in printed.SWINFI_TABLE_1[4].items():
    latent = SwinFi(4, config).encode(image)[0]
    shape = "×".join(map(str, latent.shape))
    counted = image.numel() / latent.numel()
    rows[ratio] = (config.dim, len(config.depths), shape, config.ratio(4), counted)

columns = ["C", "stages", "latent", "equation 6", "counted"]
ratios = pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis(columns="printed γ")
show(ratios, [printed.swinfi_paper("Table I"), calculated("our models")])

# %% [markdown]
# They agree in every row, and the agreement tells us something that the paper does not. An ordinary
# Swin Transformer doubles $C$ at each merge. These ratios work out only if SwinFi keeps it fixed.
#
# The last row raises another question: its final grid is $1 \times 8$, smaller than a window. We
# shrink the window to fit. Our [other choices](reference/choices.md) are listed in the reference.
#
# Finally, $\gamma$ counts *numbers*, not bytes, and it says nothing about how good the rebuilt
# image is. For that we have to train, in [chapter 12](12_compression.ipynb).
#
# ## Take-aways
#
# - Thin patches suit CSI, which is smooth across frequency and quick along time.
# - Windows make attention's cost grow in step with the input, and shifts let them communicate.
# - Blocks mix information. Merges discard it.
# - The compression ratio is fixed by the architecture, before any training.
#
# ## Exercises
#
# **1.** Write equation 6. `patch` is a pair. What ratio do you get for a single-antenna ESP32 with
# the paper's first setting?


# %% tags=["exercise"]
def my_ratio(patch, channels, dim, stages):
    return ...


check("compression ratio", my_ratio)


# %% tags=["solution"]
def my_ratio(patch, channels, dim, stages):
    return patch[0] * patch[1] * channels * 4 ** (stages - 1) / dim


check("compression ratio", my_ratio)

# %% [markdown]
# **2.** Build the mask of the last shifted window: a `(window, window)` array that is `True` where
# two tokens may attend to each other. `window` is even.


# %% tags=["exercise"]
def last_mask(window):
    return ...


check("shifted mask", last_mask)


# %% tags=["solution"]
def last_mask(window):
    wrapped = np.arange(window) >= window // 2
    return wrapped[:, None] == wrapped


check("shifted mask", last_mask)

# %% [markdown]
# **3.** In the cell that builds `network`, use `SwinFiConfig(patch=(4, 2), window=(4, 4))`, which
# has the same ratio. Predict how the reach will grow, then run that cell again.
#
# **4.** The paper compares its shapes with $3 \times 3$ patches, but 3 does not divide 256. Our
# model pads the image. Encode one with `printed.SWINFI_TABLE_4_SQUARE[72]`: what is the real ratio?
