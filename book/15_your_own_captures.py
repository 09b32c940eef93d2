# %% [markdown]
# # 15. Your own captures
#
# **You have a folder of recordings. What stands between it and a result that you can trust?**
#
# Every dataset so far arrived as one neat array. Yours will not. The files will differ in length
# and rate, one will be empty, and another will be there twice. You will
#
# - turn a folder of captures into a dataset, and see what was done to it,
# - split it so that nothing leaks,
# - evaluate beside the controls, and read a confusion matrix, and
# - save a model that labels new files by itself.
#
# *About 35 minutes to read, and a minute to run. It builds on chapters 2, 3 and 8.*

# %% tags=["set-up"]
import importlib.util
import os
import subprocess
import sys

if importlib.util.find_spec("wisense_lite") is None:  # as in a fresh Colab session
    address = os.environ.get("WISENSE_REPOSITORY") or input("This book's git address: ")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", f"git+{address}"], check=True)

# %%
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.utils.data import DataLoader

from wisense_lite import WisenseError, load_dataset, load_folder, read_capture
from wisense_lite.capc.config import METHODS
from wisense_lite.capc.evaluation import pooled, untrained_like
from wisense_lite.capc.pretraining import pretrain
from wisense_lite.capc.transformer import CAPCFeatures
from wisense_lite.capc.windows import MinMax
from wisense_lite.data.captures import capture_paths
from wisense_lite.data.splits import hold_out
from wisense_lite.display import check, explore, live, panels, show
from wisense_lite.display.capture_plot import plot_capture
from wisense_lite.display.plots import plot_change, plot_confusion, plot_few_shot
from wisense_lite.experiments.classifier import Classifier
from wisense_lite.experiments.few_shot import few_shot
from wisense_lite.experiments.tempo import speeds_and_order
from wisense_lite.signal.amplitude import remove_gain, remove_static
from wisense_lite.signal.timing import resample
from wisense_lite.simulate.logs import esp32_log, write_folder

# %% [markdown]
# ## Before you record
#
# The mistakes that no code can mend are made on the day of recording. Five habits prevent most.
#
# 1. **One movement, one file.** Ten short recordings can be split honestly. One long one cannot.
# 2. **Take turns.** If you record every walk in the morning and every fall after lunch, a moved
#    chair will tell them apart for you (chapter 3). Cycle through the classes.
# 3. **Keep the packets coming**, at about 100 a second, from one transmitter.
# 4. **Write down who, where and when**, for every file. You cannot hold out a person later if you
#    do not know which files are theirs.
# 5. **Ask first.** CSI can reveal people's breathing (chapter 2), and perhaps who they are (chapter
#    12). Get the consent of everyone in the room.
#
# ## The folder
#
# So that this chapter runs for everyone, we let the simulator write a project for us: four people
# doing four activities, five times each, logged by an ESP32.

# %%
scratch = Path(tempfile.mkdtemp())
logs = write_folder(folder := scratch / "my project")

show(pd.read_csv(folder / "labels.csv").iloc[::27], logs, "Three of the 80 rows of labels.csv.")

# %% [markdown]
# One sub-folder for each class is all that you need. The table is optional, and worth the trouble:
# it can add a `person`, a `room` and a `session` to each file. Make it in any spreadsheet, and save
# it as "CSV UTF-8".
#
# Always look at a file before you train on it, and preferably before the volunteers go home. In a
# terminal, `wisense inspect FILE --plot picture.png` prints its shape, rate and gaps, and draws
# this.

# %%
show(plot_capture(read_capture(folder / "fall/person1-1.csv")), logs, "One raw capture of a fall.")

# %% [markdown]
# The fall is the burst in the middle, and the fine streaks all along are gain control. The lower
# panel shows that packets do not come on the beat. A spike there, far above the rest, would be a
# gap in which anything might have happened.
#
# ## Ten lines
#
# Here is the whole journey, from the folder to a labelled new file. The rest of the chapter takes
# it apart. For your own captures, give `load_folder` your folder, and leave out `source`, which is
# here only to stamp the results as simulated. `by="person"` needs the table, and three people or
# more. With sub-folders alone, leave it out of both lines.

# %%
data = load_folder(folder, source=logs)
train, test = hold_out(data, by="person")
pretrained = pretrain(train, METHODS["CAPC*"], steps=60)
extra = {"speeds and order": speeds_and_order}
results, source = few_shot(pretrained, train, test, shots=(2, 5, 10), features=extra)
model = Classifier.fit(pretrained, train, by="person")
confusion = model.confusion(test)
model.save(scratch / "activities.safetensors")

(new_file := scratch / "new.csv").write_text(esp32_log("walk", person=5, repetition=1))
label = Classifier.load(scratch / "activities.safetensors").label(new_file)
show(f"A fifth person walks past, and the model says: {label}.", source)

# %% [markdown]
# ## What loading did
#
# A network wants inputs of one shape, and these files have different lengths and three different
# rates. `load_folder` took each through four steps, most of them from chapter 2.
#
# | Step | Why |
# |---|---|
# | keep the amplitude, and undo gain control | phase and gain mostly describe the radios |
# | drop any packet unlike both its neighbours | a body cannot move there and back so fast |
# | take one packet for each tick of one clock | otherwise a fast card looks like a slow person |
# | cut into clips, half overlapping, never across a gap | one shape for the network |
#
# Drag the slider to see one capture of each activity before and after. Both pictures show only the
# moving part.


# %%
def draw_cleaning(activity, capture=0):
    files = np.unique(data.groups["file"][data.labels == data.classes.index(activity)])
    clips, _ = data.split(file=files[capture])
    raw = np.abs(read_capture(folder / clips.groups["file"][0]).csi[0])
    fig, axes = panels(2, height=2.4, sharey=True)
    plot_change(axes[0], remove_static(raw), title="as logged")
    plot_change(axes[1], remove_static(clips.csi[0, 0]), data.rate, "its first clip")
    return fig


live(draw_cleaning, "Activity", data.classes, data.source, "Before and after cleaning.")

# %% tags=["needs-kernel"]
explore(draw_cleaning, data.source, activity=list(data.classes), capture=(0, 19))

# %% [markdown]
# Cleaning has a price. Gain control brightens all of a packet's subcarriers together, and on one
# narrow link, so does much of the movement. We cannot remove one and keep the other. What is left
# is fainter, but no longer depends on the amplifier. We will measure that price below.
#
# Why *take* packets, when chapter 2 interpolated between them? Blending packets smooths their
# noise, and by how much depends on the file's own rate. If the card slowed down whenever somebody
# walked, a classifier could then find the walks by their noise alone. A fast capture with packets
# left out is just what a slower card would have recorded, so its noise is the same.
#
# The choices that loading made are kept as the dataset's **recipe**: the card, the subcarriers, the
# rate and the clips' length. By default the rate is that of your slower captures, up to 100 a
# second, and a clip is as long as your shorter captures allow, up to 200 packets. Pass `rate=` and
# `seconds=` to choose for yourself. Every clip inherits its file's label, so a clip should be long
# enough to hold the movement.
#
# ## When a file is bad
#
# Let us spoil a copy of the folder in the ways that real ones are spoilt: first with a recording
# that never started, and then with a file copied into the wrong class.


# %%
def try_adding(name, content):
    spoilt = shutil.copytree(folder, Path(tempfile.mkdtemp(dir=scratch)) / folder.name)
    (spoilt / "labels.csv").unlink()  # so that the sub-folders give the labels
    (spoilt / name).write_bytes(content)
    try:
        load_folder(spoilt)
    except WisenseError as error:
        show(str(error).replace(str(spoilt), spoilt.name), logs)


try_adding("walk/oops.csv", b"")
try_adding("walk/copy.csv", (folder / "fall/person1-1.csv").read_bytes())

# %% [markdown]
# It would be easy to skip such files and carry on. But files seldom go bad at random. If the card
# drops out whenever somebody runs, skipping quietly gives you a dataset with only the gentlest runs
# in it. So `load_folder` names each file that it cannot use, and leaves the decision to you.
#
# ## The split
#
# Our 80 files became 160 clips, and the two clips of one file share most of their packets. Chapter
# 3 showed what happens if they land on opposite sides of a split. So `hold_out` never parts a
# recording, nor a recording and a copy that begins as it does. (If you trimmed a copy's start, say
# so in the table's `recording` column.) With `by="person"` it goes further, and keeps whole
# people apart. For the same reason, a *shot* is a whole recording, with all of its clips.

# %%
sides = {"train": train, "test": test}
counts = {
    name: (", ".join(np.unique(side.groups["person"])), len(set(side.recordings)), len(side))
    for name, side in sides.items()
}
show(pd.DataFrame.from_dict(counts, "index", columns=["people", "recordings", "clips"]), logs)

# %% [markdown]
# Choose `by` from the sentence that you hope to write. "It works on people that it has never met"
# needs `person`. "It still works tomorrow" needs `session`.
#
# ## The result

# %%
fig, ax = panels(height=3.1)
plot_few_shot(ax, results, classes=len(data.classes))
show(fig, source, "Accuracy on the held-out person's clips. Bars are one deviation over the draws.")

# %% [markdown]
# This should look familiar. CAPC (here CAPC\*, for want of an uplink) stays with the controls, as
# it did in chapter 8 after far longer training, and is not far above chance. **Speeds and order**,
# two ingredients of [chapter 9](09_what_matters.ipynb)'s Tempo, need no pre-training and pull well
# clear. On your data the ranking may differ, which is why the controls always come along.
#
# We must not pick the winner from this figure, though. It was drawn from the test person, and
# choosing by it would use them up. `Classifier.fit` chooses among three kinds of features by
# holding out each of the *training* people in turn. Only then does it meet the test set.

# %%
fig, axes = panels(2, height=2.8)
bars = axes[0].barh(list(model.validation), list(model.validation.values()))
axes[0].bar_label(bars, fmt="%.0f", padding=3)
axes[0].set(title="choosing, on the training people", xlabel="accuracy (%)", xlim=(0, 100))
plot_confusion(axes[1], confusion)
axes[1].set(title="testing, once")
show(fig, source, "The classifier's choice of features, and its labels for the test recordings.")

# %% [markdown]
# A **confusion matrix** has a row for each true class, and counts the labels that its recordings
# were given. It says what an accuracy cannot: *which* mistakes are made. A fall detector that
# misses falls is worse than one that raises false alarms, at the same accuracy.
#
# Mind the size of the numbers, too. There are twenty test recordings, of one person, so each is
# worth five points. Report the counts, and before you claim anything, hold out each person in turn.
#
# ## The price of cleaning
#
# Were the low scores our own doing? To see what removing the gain cost, we cut the first two
# seconds of each capture by hand, with and without that step. This is a choice too, so we judge it
# on the training people alone, holding out each in turn.

# %%
table = pd.read_csv(folder / "labels.csv")
table = table[table["file"].isin(train.groups["file"])]
captures = [read_capture(folder / name) for name in table["file"]]
probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=500))


def validate(step):
    cut = np.stack([resample(step(np.abs(c.csi)), c.times, rate=100)[..., :200] for c in captures])
    scaled = MinMax.fit(cut)(cut)
    features = {
        "speeds and order": speeds_and_order(scaled),
        "CAPC, pooled": pooled(pretrained.encoder, scaled),
        "untrained, pooled": pooled(untrained_like(pretrained.encoder), scaled),
    }
    folds = {"groups": table["person"], "cv": GroupKFold(3)}
    return {
        name: 100 * cross_val_score(probe, values.numpy(), table["label"], **folds).mean()
        for name, values in features.items()
    }


price = pd.DataFrame({"gain removed": validate(remove_gain), "gain kept": validate(np.asarray)})
show(price.round(), logs, "Accuracy (%) on 60 recordings. Chance is 25%.")

# %% [markdown]
# In part, they were. The untrained encoder more than doubles its score when the gain is left in.
# CAPC gains less, but then it was pre-trained with the gain removed. Speeds and order do about as
# well either way, and remain the best.
#
# So why does `load_folder` remove the gain? Our simulated amplifier only flickers a little. A real
# one can jump, and can settle at another level on another day, which hands a classifier one more
# way to cheat. The safer default has a cost, and you should know what you are paying.
#
# ## Saving it
#
# The saved file holds the weights, the scaling, the class names and the recipe. So a new capture is
# cleaned and cut exactly as the training data was, even if it is longer or faster. One that is
# too slow for the recipe's clock, or from another kind of card, is refused. From a terminal:
#
# ```sh
# wisense label activities.safetensors new.csv
# ```
#
# A classifier always answers. Show it an empty room, or a cat, and it will name one of its four
# activities. If "nothing" can happen in your application, record that as a class.
#
# ## On raw measured files
#
# Now the same code, on untouched files from an Intel 5300. The public captures of chapter 2 include
# one recording each of sleeping, walking and brushing teeth, which we train on. Two more, of
# walking and of brushing, we keep for the test. `chances` gives the model's opinion of each clip.

# %% tags=["measured"]
paths, real = capture_paths(), scratch / "real"
for name in ("sleep", "walk", "brush-teeth"):
    (real / name).mkdir(parents=True)
    shutil.copy(paths[f"intel-{name}"], real / name)
credit = load_dataset("captures")["intel-walk"].source

intel = load_folder(real)
intel_model = Classifier.fit(pretrain(intel, METHODS["CAPC*"], steps=20), intel)
held_back = {"walk": "intel-walk-cut-short", "brush-teeth": "intel-brush-teeth-short"}
chances = pd.concat({truth: intel_model.chances(paths[name]) for truth, name in held_back.items()})
show(
    (100 * chances).round().rename_axis(["truth", "clip starts (s)"]),
    replace(credit, name="five Intel 5300 captures"),
    "The chance (%) that the model gives each class, in each clip of two new captures.",
)

# %% [markdown]
# It finds the walk in all three clips. About the brushing it changes its mind from clip to clip.
# The machinery works on real files, and that is all that this shows: with one recording of each
# class, there is no telling an activity from the occasion on which it was recorded. `hold_out`
# would have refused to split this folder at all.
#
# ## With other tools
#
# You need not use our classifier. `CAPCFeatures` is the encoder as a scikit-learn transformer, so
# in a pipeline it is pre-trained afresh inside each fold, and never sees the held-out person. And
# any dataset can feed a PyTorch `DataLoader`.

# %%
pipeline = make_pipeline(
    CAPCFeatures(steps=10, pooled=True), StandardScaler(), LogisticRegression(max_iter=500)
)
by_person = {"groups": data.groups["person"], "cv": GroupKFold(4)}
scores = 100 * cross_val_score(pipeline, data.csi, data.labels, **by_person)
clips, labels = next(iter(DataLoader(train, batch_size=16, shuffle=True)))

listed = ", ".join(f"{score:.0f}%" for score in scores)
show(f"The four people score {listed}. A batch has shape {tuple(clips.shape)}.", logs)

# %% [markdown]
# Those scores are near chance, so the cell shows only the plumbing.
# Pass `groups`, always. Without it, scikit-learn knows nothing of which clips belong together. The
# [reference page](reference/own_captures.md) has every option and limit.
#
# ## Take-aways
#
# - Most of a result's worth is settled while recording: many short files, classes in turn, and a
#   note of who, where and when.
# - Clean and resample in the same way for training and for use, by saving the recipe with the
#   model.
# - Split by the thing that will be new, choose on the training side, and test once.
# - A bad file is information. Do not skip it without asking why it is bad.
#
# ## Exercises
#
# **1.** A capture has several clips, and the model gives each clip a chance for each class:
# `(clip, class)`. Return the index of the class with the highest average chance.


# %% tags=["exercise"]
def vote(chances):
    return ...


check("vote", vote)


# %% tags=["solution"]
def vote(chances):
    return chances.mean(axis=0).argmax()


check("vote", vote)

# %% [markdown]
# **2.** If nine recordings in ten are of an empty room, always saying "empty" scores 90%.
# **Balanced accuracy** is the average, over the classes, of the share of each that was labelled
# rightly. Compute it from a confusion matrix with true classes in rows, as a share between 0 and 1.


# %% tags=["exercise"]
def balanced_accuracy(counts):
    return ...


check("balanced accuracy", balanced_accuracy)


# %% tags=["solution"]
def balanced_accuracy(counts):
    return np.mean(counts.diagonal() / counts.sum(axis=1))


check("balanced accuracy", balanced_accuracy)

# %% [markdown]
# **3.** Hold out each of the four people in turn, with `data.split(person=...)`, and add up the
# four confusion matrices. How far is the worst person from the best?
#
# **4.** Load the folder with `seconds=0.5`, and score a `Classifier` again. Keep the
# `pretrained` that you have, since these clips are too short to pre-train on. Which activities
# suffer? Look at their clips to see why.
#
# **5.** A project. Record three gestures, twenty times each, on two different days. Write down the
# accuracy that you expect when `hold_out` has `by="recording"`, and when it has `by="session"`.
# Then measure both. Leave `by` out of `Classifier.fit`, which has only one day to validate on.
