# %% [markdown]
# # 6. The CAPC losses
#
# **With no labels, what can a network possibly be wrong about?**
#
# Training needs a loss, and a loss needs a right answer. Self-supervised learning makes one up from
# the data itself. CAPC sets two such puzzles: *what happens next?* and *do these two views agree?*
# In this chapter you will
#
# - make a network cheat, and catch it,
# - write Barlow Twins and InfoNCE, and see what each one rewards, and
# - train CAPC, and find out how it really solves its puzzle.
#
# *About 45 minutes to read, and about a minute to run. It builds on chapters 4 and 5.*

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
import torch

from wisense_lite import load_dataset
from wisense_lite.capc import losses
from wisense_lite.capc.augment import two_views
from wisense_lite.capc.diagnostics import covariance_spectrum, effective_rank
from wisense_lite.capc.encoder import Encoder
from wisense_lite.capc.model import CAPC
from wisense_lite.capc.pretraining import pretrain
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
    simulated,
)
from wisense_lite.training import apply_frozen, optimise, seeded

# %% [markdown]
# ## The obvious loss, and how to cheat it
#
# Chapter 4 gave us two views of each recording, and we want their embeddings to agree. The obvious
# loss is the squared distance between them. Before reading on, ask yourself: what is the laziest
# way to make that zero?
#
# To try it, we simulate twenty signs in a lab, and cut both directions into windows.

# %%
lab = load_dataset("sim-signs", home=0)
scale = MinMax.fit(np.abs(lab.csi), np.abs(lab.uplink))
downlink, uplink = (segment(scale(np.abs(csi))) for csi in (lab.csi, lab.uplink))

# %% [markdown]
# Here is a small trainer. It takes single windows, makes two views of each, and minimises whatever
# loss we hand it.


# %%
def train_encoder(loss, steps=100):
    with seeded(0):
        encoder = Encoder(links=3, subcarriers=30)

        def next_losses():
            rows, window = torch.randint(len(lab), (128,)), torch.randint(20, (1,))
            pair = downlink[rows[:, None], window], uplink[rows[:, None], window]
            a, b = two_views(["dual_view", "noise"], *pair)
            return {"loss": loss(encoder(a[:, 0]), encoder(b[:, 0]))}

        history = optimise(next_losses, torch.optim.Adam(encoder.parameters(), 1e-2), steps)
    return apply_frozen(encoder, downlink), history["loss"]


# %%
agreeing, curve = train_encoder(lambda a, b: (a - b).square().mean())
small_run = lab.source.using("quick scale, 100 steps, 1 seed")
show(
    f"The loss fell from {curve.iloc[0]:.2f} to {curve.iloc[-1]:.1e}. "
    f"Across all windows, a feature's variance is now {agreeing.flatten(0, 1).var(0).mean():.1e}.",
    small_run,
)

# %% [markdown]
# The loss is almost zero, and the encoder is useless. It has learned to give nearly the same
# embedding to *every* input, so of course the two views agree. This is **collapse**, and every
# self-supervised method is at heart a way to prevent it. CAPC uses two.
#
# ## Barlow Twins: agree, but do not repeat yourself
#
# Instead of distances, use correlations. Take a batch, and for each feature $i$ of view A and each
# feature $j$ of view B, work out how they correlate across the batch. That gives a square matrix
# $\mathcal{C}$, and **Barlow Twins** asks for it to be the identity:
#
# $$\mathcal{L}_{BT} = \underbrace{\sum_i (\mathcal{C}_{ii} - 1)^2}_\text{invariance}
# + \lambda \underbrace{\sum_{i \ne j} \mathcal{C}_{ij}^2}_\text{redundancy} .$$
#
# The first term says that each feature should be the same in both views. A constant cannot satisfy
# it, because something that never varies correlates with nothing. The second says that different
# features should carry different information. The paper sets $\lambda = 0.002$, which is small
# because there are 127 times as many entries off the diagonal as on it.

# %%
show_source(losses.cross_correlation, losses.barlow_twins)

# %% [markdown]
# Why is the second term needed? Without it there is a subtler way to cheat: find *one* thing that
# the views share, and copy it into all 128 features. That is **dimensional collapse**. Let us
# provoke it by setting $\lambda = 0$.

# %%
outcomes = {
    "distance only": agreeing,
    "invariance only": train_encoder(lambda a, b: losses.barlow_twins(a, b, 0.0))[0],
    "Barlow Twins": train_encoder(losses.barlow_twins)[0],
}

fig, ax = panels(height=3)
for name, embeddings in outcomes.items():
    label = f"{name}\neffective rank {effective_rank(embeddings):.1f}"
    ax.loglog(range(1, 129), covariance_spectrum(embeddings), label=label)
ax.set(xlabel="direction, strongest first", ylabel="variance")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1.2)
show(fig, small_run, "Two kinds of collapse, and the loss that resists both.")

# %% [markdown]
# This picture is the standard test for collapse. It finds the principal directions of the
# embeddings, and plots the variance along each. Complete collapse pushes the *whole* curve down.
# Dimensional collapse leaves one direction towering over the rest. The legend sums up the shape of
# each curve as an **effective rank**: roughly, how many directions really count. It ignores size,
# so the collapsed encoder's faint leftovers score well. Always look at both.
#
# The redundancy term raises the rank, but to nowhere near 128. It is only a light penalty, and the
# first term pulls the other way: the features that agree best between two noisy views are copies of
# the few strongest patterns.
#
# ## InfoNCE: pick the future out of a line-up
#
# Barlow Twins knows nothing about time. For that, CAPC adds **contrastive predictive coding**.
#
# A **GRU** (gated recurrent unit) is a small network that reads a sequence one step at a time, and
# keeps a running summary. Ours reads the embeddings $z_1, \dots, z_t$, and its summary is called
# the **context** $c_t$. From the context, a matrix $W_k$ predicts the embedding $k$ windows ahead.
# Scoring the prediction by its distance from the truth would invite collapse again: make every
# embedding zero, and prediction is easy. So we hold a line-up. The true future stands among the
# futures of all the other recordings in the batch, and the prediction has to pick it out.
#
# Each candidate gets a score, its dot product with the prediction. A softmax turns the scores into
# probabilities, and the loss is the cross-entropy of the right answer. For recording $i$,
#
# $$\mathcal{L}_{CPC} = -\frac{1}{T} \sum_{k=1}^{T} \log
# \frac{\exp(z^i_{t+k} \cdot W_k c^i_t)}{\sum_j \exp(z^j_{t+k} \cdot W_k c^i_t)} .$$
#
# This is **InfoNCE**. It is an ordinary classification loss, in which the classes are the
# recordings of the batch.

# %%
show_source(losses.info_nce)

# %% [markdown]
# To get a feel for it, take twelve random futures, and predictions that are a mixture of the truth
# and a random guess.

# %%
with seeded(0):
    futures, guesses = 0.5 * torch.randn(2, 12, 1, 32)


def draw_line_up(truth):
    predictions = truth * futures + (1 - truth) * 0.3 * guesses
    chances = (predictions[:, 0] @ futures[:, 0].T).softmax(dim=1)
    fig, (left, right) = panels(2, width_ratios=(1, 1))
    fig.colorbar(left.imshow(chances, vmin=0, vmax=1, cmap="Blues"), label="probability")
    left.set(xlabel="candidate future", ylabel="prediction")
    right.bar("these predictions", losses.info_nce(predictions, futures))
    right.bar("blind guessing", np.log(12), color="grey")
    right.set(ylabel="InfoNCE", ylim=(0, 3))
    return fig


shares = np.linspace(0, 1, 11).round(1)
caption = "Each row is one line-up. The right answers lie on the diagonal."
live(draw_line_up, "Share of truth", shares, simulated("random vectors"), caption, start=3)

# %% tags=["needs-kernel"]
explore(draw_line_up, simulated("random vectors"), truth=(0.0, 1.0, 0.01))

# %% [markdown]
# Blind guessing among $N$ candidates scores $\log N$. So does a collapsed encoder, since all its
# candidates look alike. That is why InfoNCE resists collapse, and it gives us a yardstick: with the
# paper's batch of 128, anything below $\log 128 = 4.85$ is better than chance.
#
# ## Putting them together

# %%
caption = "CAPC. Blue boxes have weights, and red ones are losses. The two sets of W are the same."
show(diagrams.capc(), calculated("a diagram"), caption)

# %% [markdown]
# There are two **branches**, one for each view, and each has its own encoder and GRU. Within each
# branch, InfoNCE makes the context predict the future. Between them, Barlow Twins makes the two
# contexts agree. The **hybrid loss** adds them up,
#
# $$\mathcal{L} = \mathcal{L}_{BT} + \beta \, (\mathcal{L}^A_{CPC} + \mathcal{L}^B_{CPC}) ,$$
#
# with $\beta = 50$. Without that weight, Barlow Twins, which starts near 140, would swamp InfoNCE,
# which starts near 4. The moment $t$ is drawn afresh for every batch, and the model predicts
# $T = 9$ windows beyond it. After training we keep branch A's encoder, and discard the rest.

# %%
show_source(CAPC.forward)

# %% [markdown]
# The optimiser is **LARS**, a form of momentum descent in which each layer's step is a fixed
# fraction of the size of its weights, however large or small its gradient. The learning rate climbs
# at first, and then falls along a cosine. The paper takes 12,900 steps. To keep you from waiting,
# we take 150, with batches of 32 recordings. Blind guessing then scores $\log 32 = 3.47$.

# %%
pretrained = pretrain(lab, batch_size=32)

fig, axes = panels(2)
for ax, name in zip(axes, ["Barlow Twins", "InfoNCE"], strict=True):
    ax.plot(pretrained.history[name], color="lightgrey")
    ax.plot(pretrained.history[name].rolling(15, center=True).mean())
    ax.set(title=name, xlabel="step", ylabel="loss")
axes[1].axhline(np.log(32), color="black", linestyle=":", label="blind guessing")
axes[1].legend()
show(fig, pretrained.source, "The two parts of the loss, at each step and smoothed.")

# %% [markdown]
# Barlow Twins falls quickly. InfoNCE gets below blind guessing, though only a little: under chapter
# 4's heavy noise, the line-up is hard. The curves flatten at the end partly because the learning
# rate has run down, so do not read that as nothing more to learn.
#
# ## What did it learn?
#
# It is tempting to conclude that the network is beginning to foresee how a sign continues. But the
# line-up asks only *which recording does this future belong to?* Anything that tells recordings
# apart will do, and movement is not the only thing that does. Each signer sits a few millimetres
# differently each time, so every recording has its own static fingerprint, which lasts from start
# to finish.
#
# We can test this on 120 fresh recordings. We hold the line-up three times: as they are; with each
# one **frozen** at its time average, so that nothing moves; and with all of them given the **same**
# time average, so that only the movement differs.

# %%
fresh, _ = load_dataset("sim-signs", lab=26, home=0).split(repetition=range(20, 26))
x = scale(fresh.amplitude)
static = x.mean(-1, keepdim=True)
versions = {
    "as recorded": x,
    "frozen": static.expand_as(x),
    "movement only": x - static + static.mean(0),
}


@torch.no_grad()
def line_up_loss(recordings):
    with seeded(0):
        a, b = two_views(["noise"], segment(recordings))
    model = pretrained.model.cpu()
    return np.mean([model(a[:, :end], b[:, :end])["InfoNCE"].item() for end in range(10, 21, 2)])


# %%
lead = pd.Series({name: np.log(len(fresh)) - line_up_loss(v) for name, v in versions.items()})

fig, ax = panels(height=1.8)
ax.bar_label(ax.barh(lead.index, lead), fmt="%.2f", padding=3)
ax.axvline(0, color="black", linestyle=":")
ax.set(xlabel="how far InfoNCE is below blind guessing", xlim=(-0.2, 0.3))
ax.invert_yaxis()
show(fig, pretrained.source, "The model's lead over chance, by what is left in the recordings.")

# %% [markdown]
# With the movement taken out, the model does *better*. With only the movement left, it does worse
# than a blind guess, because it is confidently wrong. In this short run it has learned to read each
# recording's fingerprint, and the sign itself is just a distraction.
#
# Nothing is broken: the network solved the puzzle that we set, in the easiest way. A longer run may
# move on to the harder cue once the easy one is used up. But the lesson holds for any
# self-supervised method. **A falling loss shows that the puzzle is being solved, not that the
# features are useful.** The only way to know that is to try them on a task, which is the job of
# [chapter 8](08_few_shot.ipynb).
#
# ## Take-aways
#
# - Asking two views to agree, and nothing more, leads to collapse.
# - Barlow Twins prevents it with correlations, and InfoNCE with a line-up. CAPC adds the two.
# - The spectrum of the embeddings reveals collapse that the loss hides.
# - A network takes the easiest route through its puzzle. In CSI that is often the static part.
#
# ## Exercises
#
# **1.** Write InfoNCE for a single step ahead. Both arguments are `(recording, feature)`. With
# `torch.nn.functional.cross_entropy` it takes two lines.


# %% tags=["exercise"]
def my_info_nce(predictions, futures):
    return ...


check("InfoNCE", my_info_nce)


# %% tags=["solution"]
def my_info_nce(predictions, futures):
    scores = predictions @ futures.T
    return torch.nn.functional.cross_entropy(scores, torch.arange(len(scores)))


check("InfoNCE", my_info_nce)

# %% [markdown]
# **2.** Write Barlow Twins from the equation, using `losses.cross_correlation`. `weight` is
# $\lambda$.


# %% tags=["exercise"]
def my_barlow_twins(a, b, weight):
    return ...


check("Barlow Twins", my_barlow_twins)


# %% tags=["solution"]
def my_barlow_twins(a, b, weight):
    identity = torch.eye(a.shape[1])
    errors = (losses.cross_correlation(a, b) - identity).square()
    return (errors * (identity + weight * (1 - identity))).sum()


check("Barlow Twins", my_barlow_twins)

# %% [markdown]
# **3.** Write the effective rank of embeddings `(example, feature)`. Take the eigenvalues of their
# covariance, scale them to sum to 1, call them $p_i$, and return $\exp(-\sum_i p_i \log p_i)$.
# Count $0 \log 0$ as 0. What does it give when $n$ of them are equal and the rest are zero?


# %% tags=["exercise"]
def my_effective_rank(embeddings):
    return ...


check("effective rank", my_effective_rank)


# %% tags=["solution"]
def my_effective_rank(embeddings):
    variances = torch.linalg.eigvalsh(torch.cov(embeddings.T))
    shares = variances / variances.sum()
    return torch.special.entr(shares.clamp(min=0)).sum().exp()  # entr(p) is −p log p


check("effective rank", my_effective_rank)

# %% [markdown]
# **4.** Take the easy route away. Pre-train on `lab.map(lambda csi: remove_static(np.abs(csi)))`,
# with `remove_static` from `wisense_lite.signal.amplitude`. Keep the batch at 32. Does InfoNCE get
# below chance now? Does it help to predict only two windows ahead, with `CAPCConfig(horizon=2)`
# from `wisense_lite.capc.model`?
#
# **5.** Dual view tosses one coin for the whole batch. Would one for each recording be better? Swap
# `csi` and `uplink` in every second recording of `lab`, using `replace` from `dataclasses`, and
# pre-train again. InfoNCE falls much further, most of the way to $\log 16$. What has the network
# learned to rule out half of the line-up with? And why does Barlow Twins not object, given that the
# branches have separate weights?
