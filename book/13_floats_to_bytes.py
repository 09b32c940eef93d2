# %% [markdown]
# # 13. From floats to bytes
#
# **A network turns 64 numbers into one. How many bytes does that save?**
#
# Chapter 12 counted numbers, as the paper does. A link carries bytes, and a number can take 32 bits
# or a small fraction of one. You will
#
# - turn numbers into bytes, by rounding them and coding what is left,
# - build a codec that needs no training, and make SwinFi into one too,
# - compare them with two standard compressors, at equal bytes, and
# - see why the smallest file is not always the most useful.
#
# *About 35 minutes to read, and under a minute to run. It builds on chapter 12.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy import stats

from wisense_lite import load_dataset
from wisense_lite.codec import compress, decompress, entropy, transform
from wisense_lite.codec.latent import LatentCodec
from wisense_lite.display import COLOURS, check, explore, live, panels, show, show_source, simulated
from wisense_lite.display.plots import plot_change, plot_csi
from wisense_lite.experiments.codecs import recorded_codecs
from wisense_lite.experiments.compression import reconstruction
from wisense_lite.signal.amplitude import remove_gain, remove_static, to_db
from wisense_lite.swinfi.inputs import as_images
from wisense_lite.swinfi.metrics import moving_nmse, nmse
from wisense_lite.swinfi.training import train_swinfi

# %% [markdown]
# ## Rounding
#
# We return to chapter 12's walkers. Each amplitude is stored as a `float32`: 32 bits, enough for
# seven decimal digits. The radio's noise spoils all but the first two, so most of those bits are a
# faithful record of nothing.
#
# The cure is to round each value to the nearest multiple of some **step** $\Delta$, and keep only
# the whole number that says which multiple. This is **quantisation**. If the step is fine, the
# error is spread evenly between $-\Delta/2$ and $\Delta/2$, and its mean square is
#
# $$\frac{1}{\Delta}\int_{-\Delta/2}^{\Delta/2} e^2 \, de = \frac{\Delta^2}{12} .$$
#
# Halve the step, and there are twice as many multiples to choose from, which costs one more bit.
# The squared error falls fourfold, which is 6 dB. **One bit buys six decibels.**

# %%
gait = load_dataset("sim-gait", people=3, walks=8, clips=1)
train, test = as_images(gait, "amplitude").split(walk=range(6))
clip = remove_gain(test.csi[2])  # one walk, without gain control's streaks
size = np.sqrt(np.square(clip).mean())


def draw_rounding(steps_in_size):
    numbers = np.round(clip / (step := size / steps_in_size))
    error = nmse(torch.tensor(clip), torch.tensor(numbers * step))
    fig, axes = panels(2, height=2.5)
    axes[0].plot(clip[0, 60], color="lightgrey")
    axes[0].plot(numbers[0, 60] * step, drawstyle="steps-mid", linewidth=1)
    axes[0].set(title=f"one subcarrier; NMSE {error:.0f} dB", xlabel="packet", ylabel="amplitude")
    axes[1].bar(*np.unique(numbers, return_counts=True))
    axes[1].set(title="how often each number occurs", xlabel="whole number", ylabel="count")
    return fig


caption = "A clip in grey, and rounded in blue. The slider counts steps in a typical amplitude."
live(draw_rounding, "Steps", [2, 4, 8, 16, 32, 64], gait.source, caption, start=2)

# %% [markdown]
# ## Counting
#
# Look at the bars. Some numbers are common and others rare, so it would be wasteful to give them
# all codes of one length. Morse knew this: E is one dot. The best that any code can do is to spend
# $-\log_2 p$ bits on a number whose chance is $p$. The average of that is the **entropy**,
#
# $$H = -\sum_i p_i \log_2 p_i .$$
#
# A number that is nearly always zero can cost far less than one bit. An **entropy coder** really
# achieves this, by coding many numbers together, and it loses nothing. Let us check ours on numbers
# whose chances we know.

# %%
rng, rows = np.random.default_rng(0), {}
for zeros in (1 / 3, 0.8, 0.99):
    chances = [(1 - zeros) / 2, zeros, (1 - zeros) / 2]
    numbers = rng.choice([-1, 0, 1], (10, 100, 100), p=chances)
    bits = 8 * len(entropy.pack(numbers)) / numbers.size
    rows[f"{zeros:.0%} zeros"] = {"entropy": stats.entropy(chances, base=2), "our coder": bits}
coded = pd.DataFrame(rows).T
show(coded, simulated("random numbers"), "Bits for each number, when the numbers are −1, 0 or 1.")

# %% [markdown]
# ## Rotating
#
# So we want numbers that are nearly all zero, and amplitudes are nothing of the kind. But they are
# very *repetitive*: each is much like its neighbours in time and in frequency. A **cosine
# transform**, a close cousin of the Fourier transform, rewrites a picture as a sum of slow and fast
# waves. A smooth picture needs only the slow ones.

# %%
waves = transform.cosines(clip[None]).reshape(clip.shape)

fig, axes = panels(2, height=2.6)
plot_csi(axes[0], to_db(clip[0]), title="amplitudes (dB)")
corner = 20 * np.log10(np.abs(waves[0, :40, :80]) / size)
shown = plot_csi(axes[1], corner, title="one corner of their transform", vmin=-30, vmax=10)
axes[1].set(xlabel="slow to fast, along time", ylabel="across subcarriers")
fig.colorbar(shown, label="dB")
show(fig, gait.source, "Nearly all of the energy gathers in a few slow waves.")

# %% [markdown]
# The transform is a rotation: it changes the axes, and keeps every distance. So rounding the waves
# makes exactly as much error in the amplitudes as it made in the waves, and now most of them round
# to zero. JPEG does the same to photographs.
#
# Our **transform codec** adds one more rotation, to the principal components across links and
# subcarriers, found afresh for each file and sent along with it. Then it rounds, leaning towards
# zero wherever the neighbours are small, and counts. Decoding is three lines.

# %%
show_source(transform.lean_to_zero, transform.quantise, transform.decode)

# %% [markdown]
# You name the error that you can bear. The codec finds the widest step that meets it, and proves
# that by decoding its own work. Here is what each idea is worth, at the same NMSE.

# %%
scratch, allowed = Path(tempfile.mkdtemp()), -30
step = size * np.sqrt(12 * 10 ** (allowed / 10))  # from Δ² / 12
numbers, counts = np.unique(np.round(clip / step), return_counts=True)
report = compress(clip, scratch / "clip.wcsi", nmse=allowed)

bits = {
    "float32": 32,
    "rounded": np.log2(np.ptp(numbers) + 1),
    "rounded and counted": stats.entropy(counts, base=2),
    "rotated first: a real file": 8 * report.size / clip.size,
}
fig, ax = panels(height=1.9)
ax.bar_label(ax.barh(list(bits), list(bits.values())), fmt="%.2g", padding=3)
ax.set(xlabel="bits for each value", xscale="log", xlim=(0.01, 60), ylim=(3.5, -0.5))
show(fig, gait.source, "One clip at an NMSE of −30 dB. The scale is logarithmic.")

# %% [markdown]
# ## SwinFi, in bytes
#
# SwinFi's encoder is a transform too, only a learned one. Its latent is made of floats, and we can
# round and count those in just the same way. `LatentCodec.fit` finds the widest step that costs a
# tenth of a decibel on the training data.

# %%
trained = train_swinfi(train)
swinfi = LatentCodec.fit(trained, train)
in_floats = reconstruction(trained, train, test)[0][["ratio", "NMSE (dB)"]]

in_bytes = compress(test.csi, scratch / "swinfi.wcsi", model=swinfi)
classical = compress(test.csi, scratch / "transform.wcsi", nmse=in_bytes.nmse)
rows = {
    "SwinFi, floats": tuple(in_floats.loc["SwinFi"]),
    "SwinFi, rounded and counted": (in_bytes.ratio, in_bytes.nmse),
    "transform codec": (classical.ratio, classical.nmse),
    "PCA, floats": tuple(in_floats.loc["PCA"]),
    "time average, floats": tuple(in_floats.loc["time average"]),
}
files = pd.DataFrame.from_dict(rows, "index", columns=["times smaller", "NMSE (dB)"])
show(files.round(1), trained.source, "The test walks, at γ = 64, against their float32 size.")

# %% [markdown]
# (The first ratio is a little under 64, because only 234 of the paper's 256 subcarriers hold data.)
# Rounding and counting shrink SwinFi's output several times over, for next to no error. A ratio in
# floats leaves all of that on the table.
#
# ## On measured data
#
# Simulated channels are smoother than real ones, so the real contest needs real data. We compressed
# ESP-Fi HAR's last three trials of each activity, and added two rivals. **SZ3** and **zfp** are
# standard compressors for arrays of floats, made for scientific simulations. Every byte of our
# files is counted, headers included.
#
# The result is a **rate–distortion curve**: error against size. Beside it is the curve that a
# sensing system cares about, which is the accuracy of a classifier that was trained on the original
# data, and is shown the decoded data.

# %%
measured, source = recorded_codecs()
styles = {"transform": "o-", "SwinFi": "s-", "SwinFi, floats": "s:", "SZ3": "^-", "zfp": "v-"}


def draw_codecs(second):
    fig, axes = panels(2, height=3.4, sharex=True)
    for ax, score in zip(axes, ("NMSE", second), strict=True):
        for codec, style in styles.items():
            own = measured[measured["codec"] == codec]
            ax.plot(own["ratio"], own[score], style, color=COLOURS[codec.split(",")[0]], ms=4)
        ax.set(xscale="log", xlabel="times smaller than float32")
    axes[0].set(ylabel="NMSE (dB)")
    axes[1].set(ylabel="accuracy (%)", ylim=(10, 85))
    axes[1].axhline(measured["accuracy"][0], color="black", linestyle=":", linewidth=1)
    fig.legend(axes[1].lines, [*styles, "uncompressed"], loc="outside upper center", ncols=3)
    return fig


lessons = {"original data": "accuracy", "decoded data": "retrained"}
caption = "On the left, lower is better. On the right, higher is."
live(lambda name: draw_codecs(lessons[name]), "Trained on", list(lessons), source, caption)

# %% [markdown]
# Start on the left. At any error, the transform codec makes the smallest file: between −37 and
# −32 dB, 4 to 13 times smaller than SZ3's. That is why it is the package's default. It also needs
# no model, so it cannot meet data that is unlike its training set.
#
# Now the right. **Accuracy collapses at errors that sound tiny.** At −32 dB the error holds less
# than a thousandth of the energy, and half of the accuracy is gone. But is the *information* gone?
# A classifier also fails when its input merely looks unlike what it was taught. To tell the two
# apart, we put the training recordings through each codec too. Move the slider.
#
# Most of the loss comes back. With the transform codec, files two hundred times smaller now score
# as well as the originals. Only beyond that does accuracy really fall, and there SwinFi does about
# as well as the transform codec, in spite of its larger error. (With 168 test recordings, each
# score is uncertain by about seven points.) So **train on the data that you will be given.**
#
# To see why decoded data looks so different to a classifier, look at what is thrown away first.


# %%
def draw_loss(target):
    made = compress(clip, scratch / "try.wcsi", nmse=target, overwrite=True)
    decoded = decompress(scratch / "try.wcsi").csi
    moving = moving_nmse(torch.tensor(clip), torch.tensor(decoded))
    limit = np.percentile(np.abs(remove_static(clip[0])), 99.5)
    fig, axes = panels(2, height=2.5, sharey=True)
    plot_change(axes[0], remove_static(clip[0]), gait.rate, "the moving part", limit)
    title = f"{made.ratio:.0f} times smaller; its NMSE {moving:.1f} dB"
    plot_change(axes[1], remove_static(decoded[0]), gait.rate, title, limit)
    return fig


targets = [-38, -35, -32, -30, -28, -26, -24, -22]
live(draw_loss, "NMSE (dB)", targets, gait.source, "What is left of the movement.", start=5)

# %% tags=["needs-kernel"]
explore(draw_loss, gait.source, target=(-45.0, -20.0, 0.5))

# %% [markdown]
# A codec that minimises squared error keeps what is large. The static part is large, and the quick,
# faint ripples of a limb are small, so they go first, along with the noise. Our classifier reads
# how much power there is at each speed. If it learned from the originals, every decoded recording
# now looks too calm.
#
# A default should not make anyone retrain. So `compress`, if you name no NMSE, sets its step from
# each stretch's own *movement*, and not from its total energy. The files are larger, about a sixth
# of the original on ESP-Fi HAR, and the accuracy stays within a point of the uncompressed data's.
#
# ## The cost at the edge
#
# The encoder has to run on a router or a microcontroller, as fast as the packets come. We time both
# on this machine, and weigh the model that SwinFi's sender must hold.

# %%
swinfi.save(scratch / "encoder", encoder_only=True)
senders = {
    "SwinFi": ({"model": LatentCodec.load(scratch / "encoder")}, scratch / "encoder"),
    "transform codec": ({"nmse": in_bytes.nmse}, None),
}
costs = {}
for name, (settings, weights) in senders.items():
    start = time.perf_counter()
    compress(test.csi, scratch / "timed.wcsi", overwrite=True, **settings)
    speed = len(test) * clip.shape[-1] / gait.rate / (time.perf_counter() - start)
    costs[name] = (round(speed), round(weights.stat().st_size / 1000) if weights else 0)
costs = pd.DataFrame.from_dict(costs, "index", columns=["times real time", "model (kB)"])
show(
    costs, gait.source, "Compressing the test walks. The transform codec's time includes its check."
)

# %% [markdown]
# Both keep up easily on a laptop. A router's processor is many times slower, and we have not tried
# one. To use the codec on your own files, see the [reference page](reference/compression.md):
#
# ```sh
# wisense compress walk.dat walk.wcsi
# wisense decompress walk.wcsi walk.npy
# ```
#
# ## Take-aways
#
# - Nearly every lossy codec transforms, rounds and counts. Only the rounding loses anything, apart
#   from what a learned transform leaves out.
# - Compare codecs in bytes. A ratio of floats can be out by a factor of eight.
# - A classical transform, with no training, is a strong rival to a learned one.
# - Choose the error by the task. A tiny error can break a classifier, unless it was trained on
#   decoded data too.
#
# ## Exercises
#
# **1.** Return the entropy, in bits, of an array of whole numbers. Take each number's chance to be
# its share of the array.


# %% tags=["exercise"]
def entropy_in_bits(numbers):
    return ...


check("entropy", entropy_in_bits)


# %% tags=["solution"]
def entropy_in_bits(numbers):
    shares = np.unique(numbers, return_counts=True)[1] / numbers.size
    return -(shares * np.log2(shares)).sum()


check("entropy", entropy_in_bits)

# %% [markdown]
# **2.** Without rounding anything, predict the NMSE in decibels of rounding `values` to a fine
# `step`.


# %% tags=["exercise"]
def rounding_nmse(values, step):
    return ...


check("rounding NMSE", rounding_nmse)


# %% tags=["solution"]
def rounding_nmse(values, step):
    return 10 * np.log10(step**2 / 12 / np.square(values).mean())


check("rounding NMSE", rounding_nmse)

# %% [markdown]
# **3.** Compress `gait.csi[0]`, which is complex, at −25 dB. Why is the file so much larger than
# twice the amplitude's? Chapter 2 has the answer, and suggests a remedy.
#
# **4.** A project. The SwinFi paper closes by looking ahead to *generating* CSI from the latent.
# Encode the training walks with `swinfi.model.encode`, fit a Gaussian to each person's latents,
# sample from it, and decode. Do the results look like walks? Devise a test that your eye cannot
# pass or fail for you: does a classifier trained on them recognise the real people?
