# %% [markdown]
# # 7. Pre-training
#
# **Six ways to learn without labels. Do they learn different things?**
#
# Chapter 6 trained CAPC for 150 steps. The paper sets it against four older methods, and trains
# each for far longer. In this chapter you will
#
# - see each rival as one half of CAPC, with its own loss and views,
# - find out what their optimiser, LARS, does, and whether it is needed,
# - open six encoders that were trained ten times as long, and
# - read their spectra and a t-SNE map, without reading too much into them.
#
# *About 35 minutes to read, and about a minute to run. It builds on chapter 6.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import time
from functools import partial

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from wisense_lite import load_dataset
from wisense_lite.capc import rival_losses
from wisense_lite.capc.augment import two_views
from wisense_lite.capc.config import METHODS
from wisense_lite.capc.evaluation import embed, untrained_like
from wisense_lite.capc.lars import LARS
from wisense_lite.capc.model import CAPC
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.capc.windows import MinMax, segment
from wisense_lite.display import COLOURS, check, explore, live, panels, show, show_source
from wisense_lite.display.result_plots import plot_result
from wisense_lite.experiments import printed
from wisense_lite.experiments.results import recorded
from wisense_lite.training import optimise, seeded

# %% [markdown]
# ## One family
#
# CAPC asks two things of its encoder: *predict* the coming windows, and be *consistent* between two
# views. Each rival asks only one. So all six methods fit in one table, which is also how the
# package defines them. Most have the augmentations that the paper found best for them.
# CAPC\* has the second best, and CPC has none.

# %%
family = {
    name: {
        "windows predicted": config.horizon or "–",
        "consistency loss": config.consistency or "–",
        "augmentations": ", ".join(config.augmentations).replace("_", " ") or "–",
    }
    for name, config in METHODS.items()
}
show(pd.DataFrame(family).T, printed.capc_paper("sections 4 and 5"), "The six methods.")

# %% [markdown]
# You have met two of the rivals already. **CPC** is chapter 6's line-up by itself, with one branch.
# **Barlow Twins** is its correlation loss by itself. With no GRU to sum up a recording, it treats
# every window as an example of its own. **CAPC\*** is CAPC for those who have no uplink.
#
# **SimCLR** holds a line-up too, but across views and not across time. Put both views of all $n$
# examples in one crowd, and scale each embedding to length 1. Each must then pick out its own twin,
# $i'$, from the $2n - 1$ others:
#
# $$\ell_i = -\log \frac{\exp(z_i \cdot z_{i'} / \tau)}{\sum_{k \ne i} \exp(z_i \cdot z_k / \tau)}$$
#
# The **temperature** $\tau$ sets how sharply the nearest impostors count. This loss is called
# NT-Xent, and you will write it in the exercises.
#
# **AutoFi** was made for CSI. It reads an embedding as the chances of 128 classes that nobody has
# named. The two views should agree on the class. Each example should be sure of its class, while
# the batch uses them all, which is what prevents collapse. A third term asks each example to have
# the same neighbours in both views.

# %%
show_source(rival_losses.autofi_consistency, rival_losses.autofi_information)

# %% [markdown]
# The three methods that only compare views put a small extra network, the **projector**, between
# the encoder and the loss, and throw it away afterwards. The loss wants everything that differs
# between the views to be forgotten. The projector can do the forgetting, and spare the encoder.
#
# ## Why LARS?
#
# Plain gradient descent moves every weight by the same rate times its gradient. That works if the
# layers' gradients are in proportion to their weights. Let us see whether they are, on CAPC's very
# first batch.

# %%
lab = load_dataset("sim-signs", classes=8, lab=16, home=0)
scale = MinMax.fit(lab.amplitude)
downlink, uplink = (segment(scale(np.abs(csi))) for csi in (lab.csi, lab.uplink))
with seeded(0):
    model = CAPC(3, 30, METHODS["CAPC"])
    model(*two_views(METHODS["CAPC"].augmentations, downlink, uplink))["loss"].backward()

layers = {name: w for name, w in model.a.named_parameters() if w.ndim > 1}
before = {name: w.detach().clone() for name, w in layers.items()}
plain = pd.Series({name: (0.2 * w.grad.norm() / w.norm()).item() for name, w in layers.items()})
LARS(model.parameters()).step()
lars = pd.Series({n: ((w - before[n]).norm() / before[n].norm()).item() for n, w in layers.items()})

# %%
fig, ax = panels(height=2.6)
ax.semilogy(plain.to_numpy(), "o", label="plain descent")
ax.semilogy(lars.to_numpy(), "s", label="LARS")
ax.set(xlabel="layer, from the stem to the GRU", ylabel="step ÷ size of the weights", xticks=[])
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
show(fig, lab.source, "How far one step, at a rate of 0.2, would move each layer.")

# %% [markdown]
# They are not. Plain descent would replace most layers outright in a single step. A smaller rate
# would cure that, but the top dot is dozens of times as high as the lowest, so some layers would
# still move far more than others.
#
# **LARS** (layer-wise adaptive rate scaling) keeps only the *direction* of each layer's gradient
# $g$. The length of the step comes from the layer's own weights $w$:
#
# $$\Delta w = -\,\text{rate} \times 0.001 \times \lVert w \rVert \; \frac{g}{\lVert g \rVert} .$$
#
# So every layer changes by the same small share. And multiplying the loss by a thousand changes
# nothing, which is why one rate can serve six losses of quite different sizes. Momentum then adds
# up steps that agree, to as much as ten times one step's length.
#
# That is a tidy argument, but we have not yet seen it help. There is a cruder cure, which our
# training loop also applies: **clipping**. If the whole gradient is longer than 0.8, it is scaled
# down to that length. Would clipping alone be enough? We race the two for a hundred steps, from the
# same weights, on the first ten windows of each recording.


# %%
def train_with(optimiser):
    def next_losses():
        rows = torch.randperm(len(lab))[:32]
        views = two_views(METHODS["CAPC"].augmentations, downlink[rows, :10], uplink[rows, :10])
        return model(*views)

    with seeded(0):
        model = CAPC(3, 30, METHODS["CAPC"])
        return optimise(next_losses, optimiser(model.parameters()), steps=100, clip=0.8)


clipped_descent = partial(torch.optim.SGD, lr=0.2, momentum=0.9)
race = {"plain descent, clipped": train_with(clipped_descent), "LARS": train_with(LARS)}

fig, axes = panels(2, height=2.6)
for ax, loss in zip(axes, ("InfoNCE", "Barlow Twins"), strict=True):
    for name, history in race.items():
        ax.plot(history[loss].rolling(10, center=True).mean(), label=name)
    ax.set(title=loss, xlabel="step", ylabel="loss")
axes[1].legend()
show(fig, lab.source.using("1 seed"), "CAPC's two losses, averaged over ten steps at a time.")

# %% [markdown]
# The crude cure is enough, and in this sprint it is the quicker. LARS is cautious by design: it was
# made for long runs with very large batches, and the paper takes it over from Barlow Twins. A
# hundred steps cannot say which is better after twelve thousand, nor which gives better features.
# We keep LARS because the paper does. But notice that a good reason for a choice is not yet
# evidence for it.
#
# ## Running them
#
# Any method is one call. We take just four steps of each here, to see what a full run would cost.

# %%
pretrain(lab, steps=1)  # the first call pays for warming up
hours = {}
for name, config in METHODS.items():
    start = time.perf_counter()
    pretrain(lab, config, steps=4)
    hours[name] = (time.perf_counter() - start) / 4 * 12_900 / 3600
cost = pd.Series(hours, name="hours for 12,900 steps").round(1)
show(cost, lab.source, "A rough forecast for this machine, from four steps of each method.")

# %% [markdown]
# That is too long for a chapter, so we trained all six beforehand, for 1,500 steps on 60 simulated
# signs. The encoders come with the package, and `wisense reproduce capc-fig8 --scale book` makes
# them again. First, always, the learning curves.

# %%
runs = recorded("capc-fig8")


def draw_curves(method, smoothing=50):
    history = runs.checkpoints[method].history.drop(columns="loss")
    fig, axes = panels(history.shape[1], height=2.5, squeeze=False)
    for ax, (name, curve) in zip(axes[0], history.items(), strict=True):
        ax.plot(curve, color="lightgrey")
        ax.plot(curve.rolling(smoothing, center=True).mean(), color=COLOURS[method])
        ax.set(title=name, xlabel="step", ylabel="loss")
        if name == "InfoNCE":
            ax.axhline(np.log(128), color="black", linestyle=":")
    return fig


caption = "Each method's losses, smoothed in colour. The dotted line is blind guessing."
live(draw_curves, "Method", list(METHODS), runs.source, caption, start=5)

# %% tags=["needs-kernel"]
explore(draw_curves, runs.source, method=list(METHODS), smoothing=(1, 300))

# %% [markdown]
# Every loss falls, and levels off. You cannot compare their heights, since each is a different
# puzzle. Only the three line-ups share a yardstick, and both CPC and CAPC\* get much further below
# it than CAPC does. Their puzzles are easier. Without dual view, we count each direction as a
# recording of its own, so the radios alone can rule out half of a line-up, which is worth up to
# $\log 2 = 0.69$. CPC also looks only two windows ahead, and has no noise added. An easier puzzle
# is not a better teacher.
#
# ## Did any collapse?
#
# Chapter 6's test for collapse was the spectrum: how much the embeddings vary along each of their
# 128 principal axes. This is our version of the paper's Figure 8, on recordings from the
# home, which no encoder has seen.

# %%
show(plot_result(runs), runs.source, "The spectrum of each encoder's embeddings.")

# %%
spectra = runs.rows.pivot(index="rank", columns="method", values="singular value")
shares = spectra / spectra.sum()
ranks = np.exp(-(shares * np.log(shares)).sum())[runs.rows["method"].unique()]
show(ranks.round(1).rename("effective rank"), runs.source, "Axes in real use, of 128.")

# %% [markdown]
# No curve falls to zero, just as in the paper, which concludes that nothing has collapsed. That
# test is too easy. The untrained encoder passes it, and so do both of the encoders that we ruined
# on purpose in chapter 6. Look at the shapes instead. The axis is logarithmic, and every curve
# starts with a cliff. For most methods, about two axes hold nearly all of the variance, which is
# not far from chapter 6's dimensional collapse. The untrained encoder, whose outputs are small,
# spreads its variance *more* evenly than any. Has training destroyed what the other axes held?
#
# ## What did each keep?
#
# A spectrum cannot say. It shows how the variance is spread, and a faint axis may still carry a
# clear message. So we fix each encoder's weights, and ask three direct questions. What share of its
# embeddings' variance is **static**, the same all through a recording? How much of the input's
# static part, and of its moving part, can a linear map **recover** from them? And can a **linear
# probe**, a classifier of one layer trained on the embeddings, guess the **direction**, uplink or
# downlink? Dual view was meant to make that impossible, and a blind guess scores 50%.

# %%
contents = recorded("capc-contents")
show(plot_result(contents), contents.source, "What the embeddings of home recordings hold.")

# %% [markdown]
# Training has thrown little away. Every encoder still holds the static part, most of the
# movement and the direction, as the untrained one did. What has changed is the *emphasis*, and
# mostly towards the static part. That could be chapter 6's fingerprint again, or it could be the
# radios, which are static too. We will tell those apart below.
#
# The last panel looks like a defeat for dual view. But a probe can magnify the faintest trace. Has
# the trace at least become faint?
#
# ## A map of the embeddings
#
# The paper ends with a picture. **t-SNE** places each recording on a page, so that those with
# similar embeddings land close together. Each recording is there twice, once for each direction.
# Colour the dots by their sign, which t-SNE never sees, and good features should show as islands of
# one colour. In the paper's Figure 9, they do.

# %%
maps = recorded("capc-fig9")


def draw_maps(colouring):
    column, colours = {"sign": ("class", "turbo"), "direction": ("uplink", "coolwarm")}[colouring]
    fig, axes = panels(2, height=3.3)
    for ax, (method, dots) in zip(axes, maps.rows.groupby("method"), strict=True):
        dots = dots.sample(frac=1, random_state=0)  # so that no colour is always on top
        ax.scatter(dots["x"], dots["y"], s=7, c=dots[column], cmap=colours)
        ax.set(title=method, xticks=[], yticks=[])
    return fig


caption = "A t-SNE map of the home recordings. By direction, uplinks are red and downlinks blue."
live(draw_maps, "Coloured by", ["sign", "direction"], maps.source, caption)

# %% [markdown]
# Ours is confetti. We do not reproduce the paper's islands, with our shorter training and simulated
# signs. The untrained encoder does make two fine islands, and they have nothing to do with signs.
# Drag the slider: they are the uplinks and the downlinks. (Read any such map with care. Only
# nearness means something; the sizes of the islands and the gaps between them do not.)
#
# In CAPC's map, that divide is gone. There even seem to be too few dots, as if a recording's two
# directions had landed on the same spot. Is that the work of dual view, or would any training do
# it? A picture suggests; a count decides. For each encoder, how often is a recording's nearest
# neighbour its own twin?

# %%
at_home = load_dataset("sim-signs", classes=60, lab=0, home=3).both_directions()
home, spare = at_home.split(repetition=range(2))
recordings = MinMax.fit(spare.amplitude)(home.amplitude)
encoders = {name: run.encoder for name, run in runs.checkpoints.items()}
encoders["untrained encoder"] = untrained_like(encoders["CAPC"])


def finds_twin(z):
    nearest = torch.cdist(z, z).fill_diagonal_(torch.inf).argmin(1).numpy()
    return 100 * np.mean(home.recordings[nearest] == home.recordings)


embedded = {name: embed(encoder, recordings) for name, encoder in encoders.items()}
twins = pd.Series({name: finds_twin(z.flatten(1)) for name, z in embedded.items()})
caption = "Among 120 recordings, each in both directions."
on_home = home.source.using(runs.source.method)
show(twins.round().rename("nearest is its twin (%)"), on_home, caption)

# %% [markdown]
# Only CAPC. Its closest relative, CAPC\*, met the same uplinks and downlinks, but was never told
# which belong together, and its line-up rewarded it for telling them apart. **Dual view did what it
# was meant to do.** The radios used to decide which recordings looked alike, and now they do not.
# The signs just did not take their place.
#
# ## Was that hard?
#
# Our simulated radios add the same ripple to every recording. So try the
# simplest rival: subtract the average uplink's embedding from each uplink, and likewise for the
# downlinks. What we subtract also tells us how much of the variance was the radios' doing.


# %%
def without_direction(z):
    uplinks = torch.tensor(home.groups["uplink"], dtype=torch.bool)
    offsets = torch.stack([z[~uplinks].mean((0, 1)), z[uplinks].mean((0, 1))])
    centred = z - offsets[uplinks.long(), None]
    total = z.var((0, 1), correction=0).sum()
    return {
        "radios": 100 * (1 - centred.square().mean((0, 1)).sum() / total).item(),
        "other static": 100 * (centred.mean(1).square().mean(0).sum() / total).item(),
        "twin, radios removed": finds_twin(centred.flatten(1)),
    }


radios = pd.DataFrame({name: without_direction(z) for name, z in embedded.items()}).T
caption = "Two shares of the embeddings' variance, and the twin count again. All are in %."
show(radios.round(), on_home, caption)

# %% [markdown]
# After one subtraction, every encoder finds the twins, even the untrained one. So what dual view
# achieved here is real, but it was cheap. It might have more to offer with radios whose faults
# drift, or differ from one pair to the next.
#
# The first two columns split the static share that we saw earlier. CAPC, CAPC\* and SimCLR did turn
# towards the fingerprint. AutoFi's tall bar was something else: it turned towards the radios. And
# in CAPC, their trace has indeed become faint.
#
# The maps and the counts show the *largest* differences, while a probe can use small ones. To learn
# whether the signs can be told apart, we have to try, in [chapter 8](08_few_shot.ipynb).
#
# ## Take-aways
#
# - The six methods share an encoder and a training loop. They differ in the puzzle and the views.
# - LARS moves every layer by the same small share, whatever the size of its gradient. In a short
#   run, clipping alone will do.
# - A spectrum shows how variance is spread, and a probe shows what is kept. Put an untrained
#   encoder beside every diagnostic.
# - In simulation, dual view makes the two directions look alike, though a probe can still tell.
#   There, a subtraction does as much.
#
# ## Exercises
#
# **1.** Write NT-Xent with a temperature of 0.5. Both views are `(example, feature)`. Join them,
# make each row's length 1 with `F.normalize`, and score every row against every row. Then it is
# a cross-entropy, once no row can pick itself.


# %% tags=["exercise"]
def nt_xent(a, b):
    return ...


check("NT-Xent", nt_xent)


# %% tags=["solution"]
def nt_xent(a, b):
    rows = F.normalize(torch.cat([a, b]), dim=1)
    scores = (rows @ rows.T / 0.5).fill_diagonal_(-torch.inf)
    return F.cross_entropy(scores, torch.arange(len(rows)).roll(len(a)))


check("NT-Xent", nt_xent)

# %% [markdown]
# **2.** Return the change that one LARS step makes to a layer's weights, with no momentum and no
# weight decay.


# %% tags=["exercise"]
def lars_step(weights, gradient, rate):
    return ...


check("LARS step", lars_step)


# %% tags=["solution"]
def lars_step(weights, gradient, rate):
    return -rate * 0.001 * weights.norm() * gradient / gradient.norm()


check("LARS step", lars_step)

# %% [markdown]
# **3.** With momentum, a layer moves by at most 0.2% in a step at the peak rate. How many steps
# does it need to move by its own size? What does that suggest about chapter 6's run of 150?
#
# **4.** Invent a seventh method: `CAPCConfig(("dual_view",), horizon=0)`, from
# `wisense_lite.capc.config`, is Barlow Twins with dual view and no noise. Train it for 300 steps,
# and try `contents`, from `wisense_lite.capc.diagnostics`, on it. Predict its static share first.
