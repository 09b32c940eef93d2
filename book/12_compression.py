# %% [markdown]
# # 12. SwinFi compression
#
# **If you keep one number in 64, what have you lost?**
#
# A router with four antennas and 256 subcarriers, hearing 100 packets a second, makes 102,400
# complex numbers a second. At 64 bits each, that is 6.55 million bits. SwinFi's plan is to compress
# that on the router, send only the latent, and both rebuild the CSI and identify the person at the
# other end. In this chapter you will
#
# - measure the error of a reconstruction, and see how the usual measure can mislead,
# - train SwinFi, and compare it with two simple compressors,
# - trade the ratio against error and against identification,
# - find out what identifies people in a measured dataset, and
# - train for thirty times as long, against the paper's rivals.
#
# *About an hour to read, and three minutes to run. It builds on chapters 2 and 11, and downloads
# 280 MB.*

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
import pandas as pd
import torch

from wisense_lite import load_dataset
from wisense_lite.display import COLOURS, check, explore, live, panels, show, show_source
from wisense_lite.display.plots import plot_change, plot_csi, plot_room
from wisense_lite.display.result_plots import plot_result
from wisense_lite.display.swinfi_plots import legend_above, plot_by_ratio
from wisense_lite.experiments import printed
from wisense_lite.experiments.compression import identification, reconstruction
from wisense_lite.experiments.results import recorded
from wisense_lite.probe import accuracy, linear_probe
from wisense_lite.signal.amplitude import remove_gain, to_db
from wisense_lite.simulate.datasets import ROOMS
from wisense_lite.swinfi.baselines import PCA, pca_by_tile, time_average
from wisense_lite.swinfi.config import SwinFiConfig
from wisense_lite.swinfi.identify import over_time
from wisense_lite.swinfi.inputs import as_images
from wisense_lite.swinfi.metrics import moving_nmse, nmse
from wisense_lite.swinfi.training import train_swinfi
from wisense_lite.training import apply_frozen

# %% [markdown]
# ## The data
#
# The paper's recordings are not public, so we simulate their like: people walking round a meeting
# room, one at a time, and the room with nobody in it. To keep things quick we take seven people,
# with sixteen short walks each. Whole walks go to training or to testing, never parts of one.

# %%
gait = load_dataset("sim-gait", people=7, walks=16, clips=1)
train, test = as_images(gait, "amplitude").split(walk=range(10))
example = as_images(gait.take([30]), "mixed").csi[0]  # four amplitudes, then four cleaned phases

fig, axes = panels(3, height=2.5)
plot_room(axes[0], ROOMS["meeting"])
axes[0].add_patch(plt.Circle((3.5, 3.6), 1.15, fill=False, color="C3"))
plot_csi(axes[1], to_db(example[0]), gait.rate, "amplitude (dB)")
plot_csi(axes[2], example[4], gait.rate, "cleaned phase")
axes[1].set(ylabel="subcarrier")
show(fig, gait.source, "The room, with the walkers' circular route, and one clip on one antenna.")

# %% [markdown]
# SwinFi can take the amplitude, the phase cleaned as in chapter 2, or both. The paper's main
# results use amplitude, and so will we. The thin vertical streaks in it are chapter 2's gain
# control. The paper mentions no cure for that flicker, so we leave it in. Keep it in mind: to a
# compressor, flicker is movement too.
#
# ## How wrong is a reconstruction?
#
# The standard measure is the **normalised mean squared error**: the energy of the error, as a share
# of the energy of the signal, in decibels.
#
# $$\text{NMSE} = 10 \log_{10} \frac{\sum (X - \hat X)^2}{\sum X^2} .$$
#
# Lower is better. −10 dB means that the error has a tenth of the signal's energy, and −20 dB a
# hundredth. That sounds like a good reconstruction. So let us try the laziest compressor
# imaginable: send each subcarrier's average over time, and nothing else.

# %%
clips = torch.tensor(test.csi)
lazy = time_average(clips)
show(f"The time average alone scores an NMSE of {nmse(clips, lazy):.1f} dB.", gait.source)

# %% [markdown]
# It has thrown away every trace of movement, and its error is under one per cent. The static part
# is so large that getting it right earns most of the score. This is the **time-average floor**, and
# an NMSE means something only by how far it gets below it.
#
# So we report a second number as well, the NMSE of the **moving part**. On that scale the time
# average scores 0 dB, as it deserves to.

# %%
show_source(nmse, moving_nmse)

# %% [markdown]
# Our other control is a serious one. **Principal component analysis** (PCA) finds the directions in
# which the training data varies most, and describes each short block of packets by its position
# along the strongest few. For squared error, no linear compressor of those blocks does better on
# the training data. We give it exactly as many numbers as SwinFi's latent has.
#
# ## Training
#
# The loss is the NMSE itself. The paper does not say how the weights begin, and in a short run that
# turns out to matter a great deal. We try two ways.
#
# One is the usual **random start**. The other uses two facts from chapter 11: a block that outputs
# zero passes its input on, and a merge is just a linear layer. So we can silence every block, and
# set each merge to keep the strongest directions of its input. The network then *begins* as a
# cascade of small PCAs, and training has only to improve on that. We call this the **PCA start**.

# %%
configs = printed.SWINFI_TABLE_1[4]  # the paper's settings for four channels, by γ
models = {64: train_swinfi(train, configs[64])}
from_random = train_swinfi(train, configs[64], start="random")
errors = {64: reconstruction(models[64], train, test)[0]}
source = models[64].source

# %%
fig, ax = panels()
for run, name, style in ((models[64], "PCA start", "-"), (from_random, "random start", "--")):
    curve = run.history["loss"].rolling(10, min_periods=1).mean()
    ax.plot(curve, style, color=COLOURS["SwinFi"], label=f"SwinFi, {name}")
for name in ("time average", "PCA"):
    ax.axhline(errors[64].loc[name, "NMSE (dB)"], color=COLOURS[name], label=name)
ax.set(xlabel="step", ylabel="NMSE (dB)")
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
show(fig, source, "Smoothed training error at γ = 64, and the two controls on the test walks.")

# %% [markdown]
# From a random start, a hundred steps are barely enough to get past the time average. From the PCA
# start, the network is good at once, and then hardly improves. Here are the scores on the test
# walks.

# %%
show(errors[64], source, "At γ = 64. The ratio counts only the 234 subcarriers that carry data.")

# %% [markdown]
# SwinFi is far below the floor, and within a decibel of PCA, without beating it. At this scale the
# attention blocks have added next to nothing: the linear layers are doing the work.
#
# There is also not much left to win. Part of every recording is random noise, which no compressor
# can predict, and in this simulation the noise alone comes to about −33 dB. An NMSE says as much
# about the dataset as about the model.
#
# ## Turning up the ratio
#
# Each ratio needs a network of its own. Since the PCA start does nearly all the work, we give two
# more networks just twenty steps each.

# %%
for ratio in (256, 1024):
    models[ratio] = train_swinfi(train, configs[ratio], steps=20)
    errors[ratio] = reconstruction(models[ratio], train, test)[0]
source = gait.source.using("quick scale, 100 steps at γ = 64 and 20 above it, 1 seed")

# %% [markdown]
# What does it look like to lose more? We subtract the original's time average from each picture, or
# you would see no difference at all.


# %%
def draw_error(model, clip, rate):
    average, rebuilt = clip.mean(-1, keepdim=True), apply_frozen(model, clip)
    pictures = {"original": clip - average, "rebuilt": rebuilt - average, "error": clip - rebuilt}
    limit = 3 * (clip - average)[0, 0].std().item()
    fig, axes = panels(3, sharey=True)
    for ax, (title, picture) in zip(axes, pictures.items(), strict=True):
        plot_change(ax, picture[0, 0], rate, title, limit)
    return fig


def draw_rebuilt(ratio, person=3):
    return draw_error(models[ratio].model, clips[test.labels == person][:1], gait.rate)


live(
    draw_rebuilt, "γ", list(models), source, "The moving part of a test clip, on one colour scale."
)

# %% tags=["needs-kernel"]
explore(draw_rebuilt, source, ratio=list(models), person=(0, 7))

# %% [markdown]
# At 64 the error is mostly speckle: the network has kept the stripes and the flicker, and dropped
# the noise, so the rebuilt picture is the cleaner of the two. At 1,024 there are stripes in the
# *error*, which means that more than noise is being thrown away.
#
# ## Who is walking?
#
# The paper's second claim is that the latent is good for recognising people, with only a linear
# classifier. We freeze the encoder, sum up each latent feature by its mean and deviation over time,
# and fit a linear probe, as in chapter 8: one linear layer, trained on those fixed features.
#
# Here too we need a control. If the static part differs between people, say because each was
# recorded on a different day, a classifier can succeed without looking at anyone's walk. So we
# score it again with the **static part removed**: every clip is given the same time average before
# it is encoded.

# %%
accuracies = pd.DataFrame({r: identification(m, train, test)[0] for r, m in models.items()}).T
by_ratio = pd.concat(errors)["NMSE (dB)"].unstack()

fig, (left, right) = panels(2, height=3.3)
for name in ("time average", "PCA", "SwinFi"):
    left.plot(by_ratio[name], "o-", color=COLOURS[name], label=name)
looks = [("o-", "SwinFi"), ("s--", "SwinFi"), ("o-", "time average"), (":", "supervised")]
for name, (style, colour) in zip(accuracies, looks, strict=True):
    right.plot(accuracies[name], style, color=COLOURS[colour], label=name)
for ax, label in ((left, "NMSE (dB)"), (right, "accuracy (%)")):
    ax.set(xscale="log", xlabel="γ", ylabel=label)
    ax.set_xticks(list(models), list(models))
    ax.minorticks_off()
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)
show(fig, source, f"The price of compression. Accuracy is over {len(test)} clips in 8 classes.")

# %% [markdown]
# Both scores get worse as the ratio rises. Identification is modest, and with so few test clips
# each accuracy has a 95% margin of up to fourteen points. But it survives the removal of the static
# part, as it should: our simulated people differ only in their bodies and how they move them.
#
# The time average alone is above chance too, although every walk is in the same room. An average of
# *amplitudes* is not quite blind to movement: a larger body makes larger swings, which shift it a
# little, and the empty room makes none. At the higher ratios, the latent does worse than that.
#
# Here is what the paper reports, after full training, for twenty people and the empty room.

# %%
show(printed.SWINFI_TABLE_2, printed.swinfi_paper("Table II"), "SwinFi on the author's recordings.")

# %% [markdown]
# The trend is the same as ours, and the numbers are far better. They cannot be compared directly,
# since the data differs. The paper gives no time-average floor, and no score without the static
# part, so we cannot tell how much of either column is owed to movement. Does that matter in
# practice? Let us try measured data.
#
# ## On measured data
#
# Wi-PER81 has 81 people, each recorded twice with an ESP32. We remove the gain, train on everyone's
# first recording, and test on their second, in clips of 128 packets.
#
# An ESP32 has one antenna and 52 subcarriers. To keep 32 numbers in a patch, and so keep $\gamma$
# at 64 with the same network, we make each patch four packets long in place of four antennas deep.

# %% tags=["measured"]
people = as_images(load_dataset("wi-per81")).map(remove_gain)
first, second = (part.clips(128) for part in people.split(session="A"))
esp_model = train_swinfi(first, SwinFiConfig(patch=(8, 4)), crop=128, batch_size=16)

esp_errors, esp_source = reconstruction(esp_model, first, second)
show(esp_errors, esp_source, "At γ = 64. The ratio counts only the 52 occupied subcarriers.")

# %% tags=["measured"]
original = torch.tensor(second.csi[[320]])
shades = {"vmin": original.min(), "vmax": original.max()}

fig, axes = panels(3, height=2.4, sharey=True)
plot_csi(axes[0], original[0, 0], title="original", **shades)
plot_csi(axes[1], apply_frozen(esp_model.model, original)[0, 0], title="SwinFi", **shades)
plot_csi(axes[2], time_average(original)[0, 0], title="time average", **shades)
show(fig, esp_source, "One test clip, and two reconstructions of it.")

# %% [markdown]
# Neither SwinFi nor PCA gets even a decibel below the floor. The picture explains it: these clips
# are a fixed pattern plus a great deal of speckle, and speckle does not compress. There seems to be
# very little movement to keep. And yet:

# %% tags=["measured"]
esp_accuracy, esp_source = identification(esp_model, first, second)

fig, ax = panels(height=1.9)
colours = [COLOURS[name] for name in ("SwinFi", "SwinFi", "time average", "supervised")]
ax.bar_label(ax.barh(esp_accuracy.index, esp_accuracy, color=colours), fmt="%.0f%%", padding=3)
ax.set(xlabel="accuracy (%) among 81 people", xlim=(0, 100))
ax.invert_yaxis()
show(fig, esp_source, "Identification, trained on the first recording and tested on the second.")

# %% [markdown]
# The latent identifies people many times better than chance. Take the static part away, and nearly
# all of that disappears. The plain time average, with no network at all, does best.
#
# So these people are recognised by a static pattern. Some of it may be the shape of their bodies.
# But each person's two recordings began less than a minute apart, so the pattern also reflects
# exactly where they stood and how the room was at that moment. This dataset cannot tell those
# causes apart. To claim that WiFi recognises a *person*, you would have to test them on another
# day.
#
# ## With longer training
#
# So far SwinFi has had a hundred steps at most, and data with little left to win. That is hardly a
# fair trial. ESP-Fi HAR is a better one: it is measured, and the people in it really move. We
# trained on each person's first seven trials, for 3,000 steps, and tested on the last three. The
# classes here are seven activities.
#
# This is the paper's Table II, so two of its rivals join in. **CsiNet** squeezes each small block
# of the image through one dense layer. **EfficientFi** uses convolutions, rounds each latent vector
# to the nearest in a learned list, and trains a classifier at the same time. Unused subcarriers and
# padding make a network's real ratio smaller than its γ, so we plot the real one.

# %%
longer = recorded("swinfi-table2", "esp-fi-har")
scores = longer.summary().reset_index()
SCORES = ["NMSE (dB)", "moving NMSE (dB)", "accuracy", "accuracy, static removed"]


def draw_longer(score):
    fig, ax = panels(height=3.3)
    plot_by_ratio(ax, scores[scores["method"] != "untrained encoder"], score)
    legend_above(fig, ax)
    return fig


live(draw_longer, "Score", SCORES, longer.source, "Four compressors. Bars are 95% intervals.")

# %% [markdown]
# SwinFi now rebuilds best. At γ = 64 it is nine decibels below the floor, so real movement is being
# kept, and its accuracy survives the removal of the static part. But PCA is right behind it. The
# lead is under half a decibel at best, which is still several times its paired margin, and by
# γ = 1,024 it has gone.
#
# The trained networks come with the package, so we can see what those decibels look like.

# %% tags=["measured"]
har = load_dataset("esp-fi-har")
held_out = har.split(trial=10)[0].clips(256)
walk = torch.tensor(held_out.csi[held_out.labels == har.classes.index("walk")][1:2])


def draw_trained(ratio):
    return draw_error(longer.checkpoints[f"SwinFi {ratio}"].model, walk, har.rate)


caption = "The moving part of a walk that the networks have not seen, on one colour scale."
live(draw_trained, "γ", [64, 128, 256, 512, 1024], longer.source, caption)

# %% [markdown]
# The fast, fine stripes go first. By 1,024 only slow, broad patches are left, and nearly all of
# the stripes are in the error. Yet on the whole test set, that network's NMSE is a
# respectable-sounding −22 dB.
#
# ## Was that a fair race?
#
# Here is everyone at γ = 64, beside the paper. The last three rows, SimpleViTFi, WiWho and AutoID,
# are **identifiers**: they name the class, and compress nothing. We wrote them from short
# descriptions, so they are only in the manner of the originals.


# %%
def rows_at_64(result):
    rows = result.summary().reset_index()
    return rows[rows["γ"].fillna(64) == 64].set_index("method").drop("original")


rivals = printed.SWINFI_TABLE_2_RIVALS
theirs = pd.DataFrame(
    {
        "SwinFi": printed.SWINFI_TABLE_2.loc[64],
        "CsiNet": rivals["CsiNet"].loc[64],
        "EfficientFi": rivals["EfficientFi"].loc[66.8],
        **{m: {"accuracy (%)": a} for m, a in printed.SWINFI_TABLE_2_IDENTIFIERS.items()},
    }
).T
at_64 = rows_at_64(longer)
beside = {"ours": at_64[["NMSE (dB)", "accuracy"]], "printed": theirs}
table = pd.concat({k: t.set_axis(["NMSE", "accuracy"], axis=1) for k, t in beside.items()}, axis=1)
both = [printed.swinfi_paper("Table II"), longer.source]
show(table.round(1), both, "On different data. NMSE is in dB, and accuracy in %.")

# %% [markdown]
# As in the paper, SwinFi rebuilds better than both rivals. Before crediting attention, look at the
# row for the *random start*: it does no better than CsiNet. And look at how the runs went.

# %%
fig, ax = panels()
for run in longer.runs:
    if run["γ"] == 64 and run["method"] != "SwinFi, joint":
        curve = pd.Series(run["curves"].get("NMSE", run["curves"]["loss"]))
        name, _, random_start = run["method"].partition(",")
        style = {"color": COLOURS[name], "linestyle": "--" if random_start else "-"}
        ax.plot((curve.index + 1) * run["steps"] / len(curve), curve, label=run["method"], **style)
ax.set(xlabel="step", ylabel="NMSE (dB)", ylim=(-31, -10))
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
show(fig, longer.source, "Training error at γ = 64, averaged over fifty steps at a time.")

# %% [markdown]
# Every network that began at random kept gaining until its learning rate ran down. There was a hint
# of that in the figure of four compressors: CsiNet did no better at γ = 4 than at 64. SwinFi won
# because we gave it a head start that the others did not get. With ten times the steps the order
# might change, which is why chapter 14 calls these comparisons inconclusive.
#
# CsiNet's curve also ends two decibels worse than its score in the table. It alone rebuilds through
# batch norm, so in training each clip is shifted by the statistics of the seven that it happens to
# be with. At test time those statistics are fixed, and [that extra error goes
# away](reference/choices.md#the-rivals). A larger batch might serve it better.
#
# The accuracies hold a second lesson. A latent trained only to rebuild is not arranged for
# recognising. Train SwinFi **jointly** with its classifier, and accuracy rises by fifteen points at
# almost no cost in NMSE. Be careful what you credit, though: with the static part removed, the two
# score about the same. A small transformer that does nothing but classify, like SimpleViTFi, is
# ten points better again. The paper's SwinFi comes within two points of it, and ours does not.
#
# ## The same race, on people
#
# Those classes were activities, and the paper's are people. So we ran the whole table again on
# Wi-PER81. You know by now what identifies its 81 people. Which methods should do well?

# %%
by_person = recorded("swinfi-table2", "wi-per81")
named = rows_at_64(by_person).sort_values("accuracy")

fig, ax = panels(height=3.6)
for score, fill in (("accuracy", "C0"), ("accuracy, static removed", "white")):
    style = {"fmt": "o", "color": "C0", "mfc": fill, "label": score.replace("accuracy", "ours")}
    ax.errorbar(named[score], named.index, xerr=named[f"{score} ±"], **style)
ax.plot(theirs["accuracy (%)"], theirs.index, "kx", label="printed, on other data")
ax.axvline(100 / 81, color="black", linestyle=":")
ax.set(xlabel="accuracy (%)", xlim=(0, 102))
ax.grid(axis="y", alpha=0.3)
legend_above(fig, ax)
both = [printed.swinfi_paper("Table II"), by_person.source]
caption = "At γ = 64, with 95% intervals. Only latents have rings. Dotted is chance for 81 people."
show(fig, both, caption)

# %% [markdown]
# SimpleViTFi is first again, and joint training helps SwinFi as much as before. But the plain time
# average is second. Take the static part away, and every latent falls below 15%. WiWho is last for
# the same reason: it is built to recognise a gait, so it throws the static part away itself.
#
# So do the methods near the bottom *lose* the fingerprint? PCA is one of them, and needs no
# training, so we can ask it. We probe its latent as the table does, and then the time average of
# what it rebuilds from that very latent.

# %% tags=["measured"]
halves = [part.clips(256) for part in people.split(session="A")]
known, unseen = (torch.tensor(part.csi) for part in halves)
components = PCA(known, block=32, components=32)
views = {
    "PCA's latent": lambda clips: over_time(components.encode(clips)),
    "average of the rebuilt clip": lambda clips: components(clips).mean(-1),
    "average of the original": lambda clips: clips.mean(-1),
}
guesses = {n: linear_probe(f(known), halves[0].labels, f(unseen)) for n, f in views.items()}
readable = pd.Series({name: accuracy(got, halves[1].labels) for name, got in guesses.items()})
show(readable.round().rename("accuracy (%)"), people.source, "Three probes, among 81 people.")

# %% [markdown]
# The fingerprint was there all along. With three clips for each person, the probe just could not
# pick it out from the latent's other numbers. So the figure ranks how *easily our probe reads* each
# latent, and another classifier could rank them differently.
#
# The NMSEs have little to add. At γ = 64, SwinFi is first, but PCA, CsiNet and EfficientFi are all
# within 0.4 dB of it, and none is much more than a decibel below the floor.
#
# ## At the paper's size
#
# Both of those datasets have one antenna and 52 subcarriers. SwinFi was designed for four antennas
# and 256, so we gave it a third race, on simulated walks by twenty people and the empty room.

# %%
full_size = recorded("swinfi-table2", "sim-gait")
caption = "Table II on input of 4 × 256 × 256. Bars are 95% intervals. Chance is 5%."
show(plot_result(full_size), full_size.source, caption)

# %% [markdown]
# On the left, PCA's error climbs smoothly, but SwinFi's climbs a staircase. At γ = 256 it rebuilds
# as well as at 128, from half as many numbers, and the same happens from 512 to 1,024. It trails
# PCA by up to two decibels, and then overtakes it at the very end. Why?
#
# After the last merge, each latent vector stands for one **tile** of the image, and the paper's
# five networks differ in the tile's size and the vector's length. Could that layout alone make a
# staircase? We can find out with no network at all, by giving each tile of our small dataset as
# many principal components as its vector has numbers. We do it twice: as recorded, and with the
# gain's flicker removed.

# %%
versions = {
    "as recorded": (torch.tensor(train.csi), clips),
    "gain removed": [torch.tensor(remove_gain(part.csi)) for part in (train, test)],
}


def describe_layout(config):
    height, packets = config.tile
    row = {
        "subcarriers": height,
        "packets": packets,
        "numbers": config.dim,
        "numbers a packet": config.dim / packets,
    }
    for name, (known, unseen) in versions.items():
        rebuilt = pca_by_tile(known, unseen, train.subcarriers, config.tile, config.dim)
        row[name] = nmse(unseen, rebuilt).item()
    return pd.Series(row)


layouts = pd.Series(configs).apply(describe_layout).rename_axis("γ")
caption = "One tile of each network, and the NMSE (dB) of PCA applied a tile at a time."
show(layouts.T.round(1), gait.source, caption)

# %% [markdown]
# There is the staircase. As recorded, the error follows the numbers that a tile gets *for each
# packet*, and hardly cares how many subcarriers they must cover. That is because tiles stacked one
# above another spend their numbers on much the same news. The flicker is the worst of it: one new
# number in every packet, the same right across the band. Remove it, and the two tall stairs lose
# about half of their height, or more.
#
# The PCA in the figure sees the whole band, and says such things once. Only at γ = 1,024 does a
# tile span the whole band too, and on those equal terms the trained network wins, by nearly a
# decibel.
#
# The paper's own NMSEs, printed above, do not pair off like this. So the staircase may say more
# about our simulated room and radio than about real ones.
#
# Our EfficientFi stays within a decibel and a half of the floor. Here is everyone at γ = 64, with
# those that the figure leaves out.

# %%
everyone = rows_at_64(full_size)[["NMSE (dB)", "accuracy", "accuracy ±"]]
show(everyone.round(1), full_size.source, "Accuracy is in %, with its 95% margin.")

# %% [markdown]
# SwinFi leads CsiNet by nearly three decibels, and this time the head start is not the whole story:
# from a random start, it still leads by two. But CsiNet was still learning, so that race is not
# over.
#
# In accuracy, nobody wins. No method reaches 30%, and every interval reaches down past the time
# average's score. SimpleViTFi gives a clue. Its training loss fell to zero, yet
# it names only 22% of the test clips. With five walks for each person, a network can memorise the
# *walks*, and never learn what marks out the *walker*. And unlike Wi-PER81's people, ours have no
# static fingerprint to fall back on, only the slight shift in the average that we met earlier.
#
# ## Thin or square?
#
# The paper's Table IV asks whether its thin patches and windows beat the square ones of computer
# vision. The squares have γ = 72 and 288, and the rectangles 64 and 256. We trained all four on
# the same simulated walks.


# %%
def show_shapes(result):
    own = result.summary().loc["SwinFi", "amplitude"].rename(index=int)
    own = own.rename(columns={"NMSE (dB)": "NMSE"})[["ratio", "NMSE", "over PCA", "accuracy"]]
    beside = {"printed": printed.SWINFI_TABLE_4.set_axis(["NMSE", "accuracy"], axis=1), "ours": own}
    caption = "On different data. NMSE and the lead over PCA are in dB, and accuracy in %."
    sources = [printed.swinfi_paper("Table IV"), result.source]
    show(pd.concat(beside, axis=1).round(1), sources, caption)


gait_shapes = recorded("swinfi-table4", "sim-gait")
show_shapes(gait_shapes)

# %% [markdown]
# The paper's finding comes back. Thin beats square by about four to five decibels. It leads in
# accuracy too, but make little of that: the scores are uncertain by up to ten points, and the best
# is level with an untrained encoder's. Are the decibels won because thin windows attend better?
#
# By now you know a simpler suspect. At γ = 64 a tile is 64 subcarriers by 8 packets, and at 72 it
# is 24 by 24. Each gets 32 numbers, so we ask PCA again.

# %%
square = describe_layout(printed.SWINFI_TABLE_4_SQUARE[72])
by_tile = pd.DataFrame({"thin": layouts.loc[64], "square": square})
show(by_tile.round(1), gait.source, "The NMSE (dB) of PCA, one tile at a time.")

# %% [markdown]
# There are the four decibels, with no attention anywhere. The square tile has a third as many
# numbers for each packet, so it cannot keep up with the flicker. Remove the gain, and about one
# decibel is left. A comparison that changes patches and windows together cannot credit the windows,
# and this one was mostly about a fault of the radio. Whether the paper's recordings flicker too, we
# do not know.
#
# A property of the data need not carry over to other data. Here is the same table on ESP-Fi HAR. On
# its narrow band the squares waste more on padding, so mind the real ratio.

# %%
shapes = recorded("swinfi-table4", "esp-fi-har")
show_shapes(shapes)

# %% [markdown]
# Now the finding holds only in part. At γ = 64 the thin network rebuilds better than the square one
# at 72, although it sends a third fewer numbers, and that square trails its own PCA by nearly two
# decibels. At the higher ratio, each shape leads its PCA by about as much as the other. The
# accuracies are uncertain by several points, and cannot choose between them.
#
# ## A band that is mostly empty
#
# Our only measured data as wide as the paper's is the Fition set: six activities on an 80 MHz
# channel. It has a quirk. The card listened to all 80 MHz, but most of the packets used only the
# lowest 20. Before you look, guess who wins.

# %%
wide = recorded("swinfi-table4", "fition")
errors_wide = wide.summary()["NMSE (dB)"].droplevel("input")
race = errors_wide[["SwinFi", "PCA"]].unstack("method").rename(index=int).loc[[64, 256]]
race["time average"] = errors_wide["time average"].item()
show(race.round(1), wide.source, "NMSE (dB), with thin patches.")

# %% [markdown]
# This time PCA wins, by nearly three decibels at γ = 64, although SwinFi had nearly stopped
# gaining. The cause is in the layout. SwinFi's latent is a grid, which gives every quarter of the
# band the same share of its numbers, however little is there. Our PCA sees the whole band, and
# spends its numbers where the signal is. Made to [share them out evenly
# too](reference/choices.md#pca-on-a-mostly-empty-band), it falls behind SwinFi. A good compressor
# must be able to move its budget, and chapter 13's codec does.
#
# ## Does phase help?
#
# The paper's Table III gives SwinFi the cleaned phase, or phase and amplitude **mixed**. ESP-Fi HAR
# has no phase, so we go back to Wi-PER81's 81 people, this time with the long training.

# %%
inputs = recorded("swinfi-table3", "wi-per81")
summary = inputs.summary()
averaged = summary.loc["time average"].droplevel("γ")


def draw_inputs(ratio):
    network = summary.loc["SwinFi"].xs(ratio, level="γ")
    fig, axes = panels(2, height=2.5, sharey=True)
    for ax, score in zip(axes, ("NMSE (dB)", "accuracy"), strict=True):
        for name, rows, marker in (("SwinFi", network, "o"), ("time average", averaged, "s")):
            style = {"fmt": marker, "color": COLOURS[name], "label": name}
            ax.errorbar(rows[score], rows.index, xerr=rows[f"{score} ±"], **style)
        theirs = [t.loc[ratio].filter(like=score).item() for t in printed.SWINFI_TABLE_3.values()]
        ax.plot(theirs, list(printed.SWINFI_TABLE_3), "kx", label="printed, on other data")
    axes[0].set(xlabel="NMSE (dB)", xlim=(-40, 0), ylim=(2.5, -0.5))
    axes[1].set(xlabel="accuracy (%)", xlim=(0, 102))
    legend_above(fig, axes[0])
    return fig


both = [printed.swinfi_paper("Table III"), inputs.source]
caption = "Three kinds of input. Bars are 95% intervals."
live(draw_inputs, "γ", [64, 128, 256, 512, 1024], both, caption)

# %% [markdown]
# The order of the NMSEs is the paper's: amplitude, then mixed, then phase far behind. It is
# tempting to conclude that phase is hard to compress. But the grey squares are in the same order.
# Amplitude scores well because it sits on a large, constant level, and cleaned phase does not.
# Measured from its own floor, phase at γ = 64 gains over three decibels, and amplitude only one. Do
# not turn that into the opposite lesson. We took the gain's jumps out of the amplitude beforehand,
# and they would have been easy decibels, while the phase still has its stray packets.
#
# For identification, amplitude beats phase, as in the paper. Mixing them is the paper's best
# choice, but here it averages four points below amplitude alone. That is a fragile finding: each
# network has one seed, and at γ = 1,024 mixing wins by eight. And whatever the input, the time
# average still beats our probe on the latent.
#
# ## Take-aways
#
# - NMSE is dominated by the static part. Always give the time-average floor beside it.
# - PCA is a strong compressor of CSI. With long training, SwinFi with thin patches beats it on
#   amplitude by a decibel at best. It loses where its tiles repeat each other, or cover an empty
#   band.
# - Before ranking networks, check that each had finished learning.
# - Higher ratios lose the noise first, and then the movement.
# - Before believing an identification score, remove the static part and look again.
#
# ## Exercises
#
# **1.** Write the NMSE, in decibels, of two tensors.


# %% tags=["exercise"]
def my_nmse(original, rebuilt):
    return ...


check("NMSE", my_nmse)


# %% tags=["solution"]
def my_nmse(original, rebuilt):
    return 10 * torch.log10(((original - rebuilt) ** 2).sum() / (original**2).sum())


check("NMSE", my_nmse)

# %% [markdown]
# **2.** Now write the NMSE of the moving part. Time is the last axis.


# %% tags=["exercise"]
def my_moving_nmse(original, rebuilt):
    return ...


check("moving NMSE", my_moving_nmse)


# %% tags=["solution"]
def my_moving_nmse(original, rebuilt):
    return nmse(original - time_average(original), rebuilt - time_average(rebuilt))


check("moving NMSE", my_moving_nmse)

# %% [markdown]
# **3.** Improve an NMSE without improving anything. Convert `clips` to decibels, add 60 as if the
# card used other units, and score the time average again. What happens to the NMSE of the moving
# part? What must a paper tell you before you can compare its NMSE with yours?
#
# **4.** Train on `as_images(gait, "phase")`. Measured from the time-average floor, does phase gain
# more than amplitude on simulated walks too? Which of chapter 2's faults might survive the cleaning
# and pass for movement?
#
# **5.** Take the noise away: load the data with `electronics=Electronics()`, from
# `wisense_lite.simulate.electronics`. Train for 2,000 steps. Can attention beat PCA now that there
# is something left to win?
