# %% [markdown]
# # 14. Checking the papers
#
# **A paper says that its method wins. What could you check, and what would the answer be worth?**
#
# This page sets every table, figure and headline of both papers beside the evidence that we have.
# You can read it as a reference, or as a lesson in how to check any paper. You will
#
# - redo each paper's arithmetic from its own tables,
# - turn a result and its interval into a verdict, by a rule that a program can follow, and
# - add your own results to the page.
#
# *About 35 minutes to read, and under a minute to run. It stands alone, and each claim names the
# chapter that explains it.*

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

from wisense_lite.display import calculated, check, explore, live, panels, show_source
from wisense_lite.display.claim_cards import VERDICT_COLOURS, show_claims
from wisense_lite.experiments.claims import capc, swinfi, verdicts

# %% [markdown]
# ## Three checks
#
# There are three things that you can ask of a claim, and each costs more than the last.
#
# | Question | What you need | If the answer is no |
# |---|---|---|
# | Does the number follow from the paper's own tables? | a calculator | there is a slip |
# | Does the *finding* appear on other data? | the method | it is less general than hoped |
# | Does the *number* come out again? | the method and the original data | something is missing |
#
# We can do the first two. We could not obtain SignFi or UT-HAR, and SwinFi's recordings are not
# public. So every firm verdict ends in the word **here**, and means it: on our data, with our
# code, at our scale. None of them says that a printed number is wrong.
#
# ## From an interval to a verdict
#
# Most claims have the form "A is better than B". We take A's lead over B, paired by seed, label
# draw and person, with its 95% margin (chapters 8 and 9). If there are several rivals, we use the
# strongest. Then one rule decides.

# %%
show_source(verdicts.verdict)


# %%
def draw_rule(lead, margin=2.0):
    outcome = verdicts.verdict(lead, margin, needed=0, still_falling=False)
    fig, ax = panels(height=1.3)
    ax.axvline(0, color="black", linestyle=":")
    ax.errorbar(lead, 0, xerr=margin, fmt="o", color=VERDICT_COLOURS.get(outcome, "grey"))
    ax.set(title=outcome, xlabel="lead (points)", xlim=(-8, 8), yticks=[])
    return fig


caption = "Drag the lead across zero. The margin stays at two points."
live(draw_rule, "Lead", [-5, -3, -1, 0, 1, 3, 5], calculated("the rule"), caption, start=4)

# %% tags=["needs-kernel"]
explore(draw_rule, calculated("the rule"), lead=(-6.0, 6.0, 0.1), margin=(0.0, 6.0, 0.1))

# %% [markdown]
# **Inconclusive** does not mean "no difference". It means that this experiment could not tell, and
# a larger one might. Four details complete the rule.
#
# - If any of a method's runs [had not levelled off](reference/experiments.md#scales), its
#   comparisons are inconclusive, whichever way they point. The card then says *still learning*.
# - Most of our CAPC results have one seed, so their draws cannot show how much a seed matters. We
#   measure that on chapter 8's three seeds of CAPC and of the untrained encoder, and widen their
#   margins by it. On another task, a seed may matter more, as it does in chapter 10. SwinFi's runs
#   also have one seed, and their margins cover the test set alone.
# - On measured data we use the strictest split, unseen people. There is no uplink there, so
#   CAPC\* stands in for CAPC.
# - A bare score, such as 89.82%, belongs to its dataset. We show ours for interest, and give no
#   verdict. On the original data at `paper` scale, coming within two points would count.
#
# Leads are in percentage points, or in decibels for rebuilding. A positive lead always favours the
# claim. Claims marked *implied* are our additions: the paper has no such control. Each card ends
# with the command that runs its experiment.
#
# ## CAPC: few labels in a new room

# %%
show_claims(capc.TABLE_1)

# %% [markdown]
# The arithmetic all follows, and redoing it shows what each headline is made of. The "average" lead
# of 30.53 points is a single cell of the table. Supervised learning's average counts a failed run
# as zero, and is thirteen points higher without it.
#
# On simulated signs, all six comparisons are inconclusive: the leads are under three points either
# way, and most of the margins are four to six. (With three seeds, the frozen encoders' margin is
# about one, and CAPC only just escapes a verdict against it.) That is not the same as learning
# nothing. A verdict asks
# only whether there is a lead, and an interval also says how large it could be. Neither of the
# abstract's leads, 30.53 and 6.5 points, fits inside ours. If CAPC is ahead on this data, it is by
# fewer points. Mind the unit, though: with so few shots we score about 11%, and a lead over
# supervised learning in the same *proportion* as the paper's would fit.
#
# The five comparisons that we can make on each measured dataset are inconclusive too. On ESP-Fi HAR
# their leads are within a point of zero, but no method gets far above chance on unseen people, so
# they say little. In `two-room-har` every method is far above chance. Over both rooms, CAPC\* leads
# supervised learning by three points with 2 or 4 shots. Over all shots, it trails an untrained
# encoder by two. Those margins are five and six.
#
# ## CAPC: transfer

# %%
show_claims(capc.TABLE_2)

# %% [markdown]
# On our simulated activities, CAPC trails both its best rival and supervised learning by five
# points, but the three seeds disagree so much that the margins are twelve and nine. On measured
# ones, CAPC trails AutoFi by two points and a half, which gets a firm verdict. Treat it gently. It
# clears its margin by a fifth of a point, and we picked the strongest of four rivals *after* seeing
# the scores, which leans against the claim. The paper's own lead here is smaller than one standard
# error of its test set, as chapter 10 shows.
#
# ## CAPC: ablations and diagnostics

# %%
show_claims(capc.ABLATIONS)

# %% [markdown]
# Two averages in Table 3 do not match their rows. They look like slips, and neither changes which
# method is best.
#
# Every comparison from our sweeps is inconclusive, even the one for $\beta$, whose curve in chapter
# 9 is so flat. To show that a setting *hardly matters*, the interval must be narrower than the
# difference that you would care about, and one seed cannot make it so.
#
# ## CAPC: the paper and its code
#
# CAPC's authors released their code, which many do not, and this book owes much to it. Our
# encoder, and our Barlow Twins and AutoFi losses, agree with theirs to four digits. As often
# happens, the code and the paper differ in places. We do not know whether the printed tables came
# from the released version.
#
# | Point | The paper | The released code |
# |---|---|---|
# | Barlow Twins compares | the contexts | the contexts after a projector |
# | The recurrent network | one for each branch | one, shared |
# | InfoNCE picks among | futures | contexts |
# | A frozen encoder | is frozen | lets batch norm adapt to the labelled shots |
# | The SimCLR baseline | NT-Xent | gives half of the rows the wrong twin |
#
# If the tables did use it, the last would matter most, since SimCLR is CAPC's closest rival. Our
# baselines follow their own papers. The [page of choices](reference/choices.md) has the whole list.
# To see whether the other differences matter, chapter 9 trains CAPC both ways. On simulated signs,
# with one seed, the two come within about a point of each other.
#
# ## SwinFi
#
# We found no code for SwinFi, so every network here is our reading of a description, and the three
# identifiers are only in the manner of their originals. A rival that does badly here may be our
# fault.

# %%
show_claims(swinfi.CLAIMS)

# %% [markdown]
# Everything that follows from the architecture holds. At γ = 64, SwinFi rebuilds a little better
# than PCA on two measured sets, a little worse on simulated walks, and clearly worse on Fition,
# whose band is mostly empty (chapter 12). Amplitude identifies people better than phase, though
# mixing the two does not improve on it. That last verdict is less firm than it looks, since its
# margin leaves out the seed, and its sign changes with γ.
#
# Near γ = 64, the paper's thin patches rebuild five decibels better than its square ones. We find
# four on simulated walks, which chapter 12 traces mostly to gain flicker, and about one at most on
# ESP-Fi HAR and Fition. On Wi-PER81 they lose by a hundredth of a decibel. The two ESP32 races
# are tilted towards the squares, which send half as many numbers again on so narrow a band. A firm
# verdict says only that a gap is wider than its margin, and not that it matters. Nor need it be
# much wider: on simulated walks, the thin patches' lead in accuracy clears its margin by under a
# tenth of a point.
#
# The four comparisons with the paper's rivals show why the rule asks whether a run has finished.
# On ESP-Fi HAR, SwinFi's leads in decibels are many times their margins, and still get no verdict,
# because the rivals were still learning. The rule cuts both ways: it also spares SwinFi a verdict
# where it trails the best identifier by 25 points. On Wi-PER81 only one run was still learning,
# CsiNet's at γ = 4, so the other three comparisons get verdicts. SwinFi beats EfficientFi on both
# scores, though by only a third of a decibel in rebuilding, and it trails the best identifier by 26
# points. Chapter 12 suggests that our probe is much to blame for that.
#
# On simulated walks, SwinFi rebuilds eight decibels better than EfficientFi, and the verdict is
# firm. Do not make much of it. Our EfficientFi ended barely below the time-average floor. It was
# still creeping down, and our lenient test cannot tell a finished run from a very slow one. The
# other three comparisons there are inconclusive: CsiNet was still learning, and no method
# identifies these people well.
#
# ## Add your own results
#
# This page is made from whatever results it can find. If you have SignFi, take it in once with
# `wisense data import signfi PATH`, and then:
#
# ```sh
# wisense reproduce capc-table1 --data signfi --scale paper
# make book
# ```
#
# Every card that draws on Table 1 gains a row for SignFi, and the bare scores get a verdict at
# last. In a notebook, just run the cells again. For UT-HAR, import it too, and run `capc-table2`
# with `--data ut-har`. The command tells you first how long it expects to take. The text between
# the cards will still describe our results.
#
# ## Take-aways
#
# - Redo the arithmetic first. It is free, and it shows what a headline was averaged over.
# - Decide the rule before you look at the verdicts, and let "inconclusive" be an answer.
# - A finding that fails on other data has met a limit. It has not been shown to be false.
# - The comparisons that a paper leaves out can matter as much as those that it prints.
#
# ## Exercises
#
# **1.** Write the rule for arrays of leads and margins. Return 1 where the claim holds, −1 where it
# does not, and 0 where the result is inconclusive.


# %% tags=["exercise"]
def my_verdicts(leads, margins):
    return ...


check("verdicts", my_verdicts)


# %% tags=["solution"]
def my_verdicts(leads, margins):
    return np.sign(leads) * (np.abs(leads) > margins)


check("verdicts", my_verdicts)

# %% [markdown]
# **2.** A row of a table has `np.nan` where a run did not converge. How many points does counting
# such runs as zero take off the row's average, against leaving them out? Try your answer on the
# supervised row of `printed.CAPC_TABLE_1_LINEAR`, from `wisense_lite.experiments`.


# %% tags=["exercise"]
def cost_of_zeros(scores):
    return ...


check("cost of zeros", cost_of_zeros)


# %% tags=["solution"]
def cost_of_zeros(scores):
    return np.nanmean(scores) - np.nan_to_num(scores).mean()


check("cost of zeros", cost_of_zeros)

# %% [markdown]
# **3.** Add a claim: that CAPC leads raw amplitude. Start from `capc.TABLE_1[-1]`, change its words
# and its test with `._replace`, and pass it to `show_claims` in a list.
#
# **4.** Suppose that you make thirty comparisons, each at 95%, and that no method is really better
# than any other. How many firm verdicts would you expect by luck? Which of ours would you want to
# see repeated before you relied on it?
