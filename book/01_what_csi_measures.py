# %% [markdown]
# # 1. What CSI measures
#
# **Why should moving your hand by three centimetres change what a router hears across the room?**
#
# Your hand is small, the room is large, and nothing is blocking the signal. The answer is
# interference, and it takes only one equation. In this chapter you will
#
# - build a WiFi channel by adding up paths,
# - see why some frequencies fade, and read the echoes back from a delay profile, and
# - turn movement into stripes, and stripes into speed.
#
# *About 35 minutes to read, and under a minute to run.*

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

from wisense_lite.display import check, explore, live, panels, show, show_source, simulated
from wisense_lite.display.plots import plot_room, plot_spectrogram
from wisense_lite.signal.amplitude import to_db
from wisense_lite.signal.spectra import delay_profile
from wisense_lite.signal.subcarriers import OCCUPIED
from wisense_lite.simulate.channel import LIGHT_SPEED, Radio, sum_paths
from wisense_lite.simulate.datasets import ROOMS
from wisense_lite.simulate.people import Person, walk_loop
from wisense_lite.simulate.room import Body

# %% [markdown]
# ## One path
#
# A WiFi transmitter makes an electric field swing back and forth about five billion times a
# second. That rate is the **carrier frequency** $f$. The swings travel outwards at the speed of
# light $c$, so one crest follows another at a distance $\lambda = c / f$, the **wavelength**. At
# 5.3 GHz it is 5.7 cm, about the length of your thumb.
#
# Travelling a distance $d$ does two things to the wave. It gets weaker, by some factor $a$. And it
# arrives late, by $d / \lambda$ whole and part swings. Picture a clock hand that turns once for
# every wavelength travelled: its length is $a$, and its angle is the phase. A complex number is
# just such a hand, so the whole effect of the journey is
#
# $$H = a \, e^{-j 2 \pi d / \lambda} = a \, e^{-j 2 \pi f d / c} .$$
#
# Engineers write $j$ for $\sqrt{-1}$, as Python does. If the transmitter sends $x$, the receiver
# gets $y = H x$ plus a little noise. Every packet begins with an $x$ that both sides know, so the
# receiver can divide and find $H$. That is all CSI is. $H$ is called the **channel**. Confusingly,
# so is the band of frequencies that a router uses, as in "a 20 MHz channel".
#
# WiFi does not send just one frequency. It splits its channel into **subcarriers** 312.5 kHz apart
# and sends on all of them at once, a scheme called OFDM. They are numbered from the centre of the
# channel, and the receiver measures $H$ on each. The width of the whole channel, its **bandwidth**,
# is usually 20, 40 or 80 MHz.

# %%
radio = Radio(carrier=5.3e9, subcarriers=OCCUPIED[80], rate=200.0)
offsets = (radio.frequencies - radio.carrier) / 1e6


def one_packet(gains, lengths):
    """CSI on one link, at one moment, for paths with these gains and lengths."""
    as_paths = (np.reshape(values, (-1, 1, 1)) for values in (gains, lengths))
    return sum_paths(*as_paths, radio)[0, :, 0]


# %%
fig, (left, right) = panels(2, height=2.4)
for metres in (2, 6):
    csi = one_packet([1 / metres], [metres])
    left.plot(offsets, np.abs(csi), label=f"{metres} m")
    right.plot(offsets, np.angle(csi), ".", markersize=3)
left.set(xlabel="MHz from the centre", ylabel="amplitude", ylim=(0, 0.7))
right.set(xlabel="MHz from the centre", ylabel="phase (radians)")
left.legend(ncols=2)
show(fig, simulated("one path"), "One path: flat amplitude, and phase that slopes with distance.")

# %% [markdown]
# With one path the amplitude is the same on every subcarrier, and the phase is a straight line,
# which wraps round whenever it reaches $-\pi$. Higher frequencies fit more swings into the same
# distance, so **the longer the path, the steeper the slope**. Remember that; it returns in
# chapter 2 as a nuisance.
#
# ## Two paths make fading
#
# Now add an echo. Waves simply add, so with several paths $p$ the channel is
#
# $$H(f) = \sum_p a_p \, e^{-j 2 \pi f d_p / c} .$$
#
# This is the one equation of the chapter, and the heart of our simulator.

# %%
show_source(sum_paths)

# %% [markdown]
# Where the two clock hands point the same way, they reinforce each other. Where they point opposite
# ways, they nearly cancel. The hands turn at different rates as the frequency changes, so both
# things happen within a single channel. Make the echo's detour longer and watch. We plot amplitude
# in **decibels** (dB), which is $20 \log_{10}$ of its value: −6 dB is a half, and −20 dB a tenth.


# %%
def draw_echo(detour):
    csi = one_packet([1.0, 0.7], [3.0, 3.0 + detour])
    fig, ax = panels(height=2.3)
    ax.axvspan(-10, 10, color="grey", alpha=0.15)
    ax.plot(offsets, to_db(np.abs(csi)))
    ax.set(xlabel="MHz from the centre", ylabel="amplitude (dB)", ylim=(-12, 6))
    return fig


caption = "A direct path and one echo. The grey band is as much as a 20 MHz channel would see."
live(draw_echo, "Detour (m)", [1, 2, 3, 5, 7, 10, 15, 20, 30], simulated("two paths"), caption, 4)

# %% tags=["needs-kernel"]
explore(draw_echo, simulated("two paths"), detour=(0.5, 60.0, 0.5))

# %% [markdown]
# The dips are called **fading**. A detour of $\Delta d$ puts one every $c / \Delta d$ hertz: every
# 30 MHz for a 10 m detour. Indoor detours are a few metres, so a 20 MHz channel sees only a gentle
# curve. Neighbouring subcarriers therefore say nearly the same thing, which is why CSI compresses
# so well in chapter 12.
#
# ## A whole room
#
# A wall acts as a dull mirror. A wave that bounces off it seems to come from the transmitter's
# mirror image behind the wall, so we can find each echo's length with a ruler. The simulator does
# this for up to two bounces off the walls, floor and ceiling, and adds an echo from each piece of
# furniture.

# %%
room = ROOMS["meeting"]
in_room = simulated("meeting room")
empty = sum_paths(*room.static_paths, radio)

fig, (left, right) = panels(2, width_ratios=(2, 3))
plot_room(left, room)
right.plot(offsets, to_db(np.abs(empty[:, :, 0])).T)
right.set(xlabel="MHz from the centre", ylabel="amplitude (dB)")
show(fig, in_room, "A transmitter (Tx), four receiving antennas (Rx), and the channel to each.")

# %% [markdown]
# The four antennas are 6 cm apart, yet they see four different curves. Moving by a wavelength is
# enough to reshuffle all the clock hands. This pattern is the static part of chapter 0, and it is
# a **fingerprint** of one exact arrangement of the room. Nudge the router and you get another.
#
# Can we get the paths back from the curve? A path with delay $\tau = d / c$ makes the phase turn at
# a steady rate across frequency. So guess a delay, undo the turning that it would cause, and add up
# the subcarriers. If there is such a path, they line up and the sum is large. Doing this for every
# delay is an inverse Fourier transform, and the result is the **delay profile**.

# %%
delays = np.linspace(0, 120e-9, 400)
gains, lengths = (values[:, 0, 0] for values in room.static_paths)

fig, ax = panels()
ax.vlines(lengths / LIGHT_SPEED * 1e9, 0, np.abs(gains), color="grey", label="true paths")
for megahertz in (20, 80):
    inside = np.isin(radio.subcarriers, OCCUPIED[megahertz])
    profile = delay_profile(empty[0, inside], radio.subcarriers[inside], delays)
    ax.plot(delays * 1e9, profile, label=f"seen with {megahertz} MHz")
ax.set(xlabel="delay (ns); light covers 0.3 m in 1 ns", ylabel="amplitude")
ax.legend()
show(fig, in_room, "The true paths, and the blurred view of them that CSI gives.")

# %% [markdown]
# The view is badly blurred. With bandwidth $B$, two paths merge unless they differ by about
# $c / B$. That is 15 m at 20 MHz, and still nearly 4 m at 80 MHz. WiFi makes a poor radar: it
# cannot separate your hand from the wall behind you by distance. So how can it notice a hand?
#
# ## Movement makes stripes
#
# Because the hand's echo is the only one that *changes*. Gather all the fixed paths into one
# complex number, and write
#
# $$H(t) = H_\text{static} + a \, e^{-j 2 \pi d(t) / \lambda} .$$
#
# Picture a clock: the second term is a small clock hand, mounted on the tip of a large, still one.
# Each time the moving path grows by one wavelength, the small clock hand goes once round. Let us
# move a strong reflector, such as a baking tray, slowly away from the link, and follow one
# subcarrier.

# %%
moved = np.linspace(0, 0.15, 151)
track = np.stack([3.5 + 0 * moved, 4.0 + moved, 1.2 + 0 * moved], axis=-1)
reflector = Body(positions=track[None], areas=np.array([10.0]))
gain, length = (routes[:1] for routes in room.scattered_paths(reflector))  # the direct route
static = empty[0, 60, 0]
h = static + sum_paths(gain, length, radio)[0, 60]


# %%
def draw_reflector(millimetres):
    now = h[millimetres]
    fig, (left, right) = panels(2, width_ratios=(2, 3))
    left.plot(h.real, h.imag, color="lightgrey")
    left.plot([0, static.real], [0, static.imag], label="static")
    left.plot([static.real, now.real], [static.imag, now.imag], "o-", markevery=[1], label="moving")
    left.set(xlabel="real part", ylabel="imaginary part")
    left.axis("equal")
    left.legend()
    right.plot(1000 * moved, np.abs(h), color="grey")
    right.plot(millimetres, abs(now), "o", color="C1")
    right.set(xlabel="distance moved (mm)", ylabel="amplitude")
    return fig


caption = "The amplitude is the distance from the origin to the dot, which goes round and round."
live(draw_reflector, "Moved (mm)", range(0, 96, 6), in_room, caption)

# %% [markdown]
# There are the stripes of chapter 0. The amplitude peaks whenever the two clock hands line up, once
# for each wavelength of extra path. The places that give peaks and troughs form nested ellipses
# around the two antennas, and each band from a peak to the next trough is a **Fresnel zone**. We
# cannot tell where the reflector is to within metres, but we can tell how far it has moved to
# within millimetres.
#
# Look at the distance between peaks. If the reflector moved straight away from both antennas, the
# path would grow twice as fast as it moved, and the peaks would be half a wavelength apart, 28 mm.
# Here it moves at a slant to both, so they are further apart. Along one of the ellipses it would
# make no stripes at all. The same gesture therefore looks different in a different place, or
# facing a different way. This is what makes WiFi sensing hard.
#
# ## Stripes give speed
#
# If the path shortens by $v$ metres a second, the small clock hand turns $v / \lambda$ times a
# second. This is the **Doppler shift**:
#
# $$f_D = -\frac{1}{\lambda} \frac{\mathrm{d} d}{\mathrm{d} t} .$$
#
# Walking at 1 m/s straight towards both antennas gives $2 / 0.057 \approx 35$ Hz. To see it, take
# the moving part, cut it into short overlapping pieces, and **Fourier transform** each along
# *time*. That is the delay profile's trick again: try every rate of turning, and see how much of
# the signal turns at it. The picture of frequency against time is a **spectrogram**.

# %%
walker = Person(height=1.75, speed=1.1, cadence=1.8, arm_swing=0.2, surge=0.15)
body = walk_loop(walker, np.array([3.5, 3.6]), radio.times(1300), np.random.default_rng(0))
csi = room.channel(body, radio)[:, ::16]

fig, axes = panels(3, width_ratios=(2, 3, 3))
plot_room(axes[0], room, body)
plot_spectrogram(axes[1], csi, radio.rate, "from complex CSI")
plot_spectrogram(axes[2], np.abs(csi), radio.rate, "from amplitude")
axes[1].set(ylim=(-55, 55), ylabel="frequency (Hz)")
axes[2].set(ylim=(-55, 55))
show(fig, in_room, "One lap of the room. Brighter means more power at that frequency.")

# %% [markdown]
# In the middle panel, the bright trace is the trunk. It lies above zero while the walker approaches
# the link, and below while they leave. The spikes around it are arms and legs, which swing faster
# than the trunk moves. Their rhythm differs from person to person, and chapter 12 hopes to use
# that.
#
# The right panel uses amplitude alone. It shows the same speeds, but has lost their sign: a clock
# hand turning clockwise and one turning anticlockwise make the same stripes. Why would anyone
# accept that loss? Because so far we have simulated only the air. Real radios scramble the phase,
# and that is where [chapter 2](02_real_captures.ipynb) begins.
#
# ## Take-aways
#
# - A channel is a sum of paths, and each path is a clock hand that turns once a wavelength.
# - Across *frequency*, the sum shows delays, but only to within several metres.
# - Along *time*, it shows changes in path length, to within millimetres.
# - The static part is a fingerprint of the room. The moving part depends on the movement, and also
#   on where it happens.
#
# ## Exercises
#
# **1.** Write the chapter's equation. `gains` and `lengths` have one entry for each path. Return
# one complex number for each frequency.


# %% tags=["exercise"]
def my_channel(gains, lengths, frequencies):
    return ...


check("sum of paths", my_channel)


# %% tags=["solution"]
def my_channel(gains, lengths, frequencies):
    return np.exp(-2j * np.pi * np.outer(frequencies, lengths) / LIGHT_SPEED) @ gains


check("sum of paths", my_channel)

# %% [markdown]
# **2.** A hand moves at `speed` metres a second straight towards a transmitter and a receiver that
# stand side by side. What Doppler shift does it cause, in hertz?


# %% tags=["exercise"]
def my_doppler(speed, carrier):
    return ...


check("Doppler shift", my_doppler)


# %% tags=["solution"]
def my_doppler(speed, carrier):
    wavelength = LIGHT_SPEED / carrier
    return 2 * speed / wavelength


check("Doppler shift", my_doppler)

# %% [markdown]
# **3.** With $R$ packets a second, the highest frequency you can see is $R / 2$; anything faster
# shows up as something slower. Work out the lowest rate that follows our walker. Then set
# `rate=40.0` in `radio`, use 260 packets, and redraw the spectrogram.
#
# **4.** Move the reflector along $x$ instead of $y$. Predict the amplitude curve before you run it.
#
# **5.** A breath moves the chest by about 5 mm. Use the reflector figure to find a starting
# position where that changes the amplitude most, and one where it hardly does. How might having
# many subcarriers and links help?
