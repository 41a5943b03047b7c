import librosa
import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

from rocksense import InputError
from rocksense.science.failure.mfcc import Cepstrum
from rocksense.science.failure.windows import Fault, Meter, Windows
from rocksense.science.recording import Channel

RATE = 1e6
PAPER = Cepstrum.design(RATE, 2000, 1500, 50e3, 400e3)
WAV = Channel("1", "full scale", 2**-15, 1.0)


def plain_mfcc(window, frame=2000, hop=1500, band=(50e3, 400e3)):
    bank = librosa.filters.mel(
        sr=RATE, n_fft=frame, n_mels=40, fmin=band[0], fmax=band[1], htk=True, norm="slaney", dtype=np.float64
    )
    window = np.pad(window.astype(np.float64), (0, max(0, frame - window.size)))
    frames = np.lib.stride_tricks.sliding_window_view(window, frame)[::hop] * np.hamming(frame + 1)[:-1]
    bands = np.abs(np.fft.rfft(frames)) @ bank.T
    return scipy.fft.dct(np.log10(np.maximum(bands, 1e-30)), norm="ortho")[:, :12].mean(axis=0)


def noise(samples, channels=1, seed=0, level=300):
    return np.random.default_rng(seed).normal(0, level, (samples, channels)).astype(np.int16)


@pytest.mark.parametrize("frame", [2000, 1024, 750, 972, 1400, 2003])
@pytest.mark.parametrize("band", [(50e3, 400e3), (30e3, 500e3)])
def test_any_frame_length_agrees_with_the_plain_version(frame, band):
    samples = noise(30_000)
    rows = Meter(Cepstrum.design(RATE, frame, 700, *band), RATE, [WAV]).continuous(samples, 10_000)
    expected = [plain_mfcc(window, frame, 700, band) for window in samples.reshape(3, -1) / 2**15]
    np.testing.assert_allclose(rows.mfcc, expected, rtol=0, atol=1e-4)


@given(seed=st.integers(0, 999), volts=st.sampled_from([1e-9, 1e-5, 1.0, 1e4]), dtype=st.sampled_from(["i2", "f4"]))
def test_loud_bursts_and_faint_noise_agree_at_any_scale(seed, volts, dtype):
    steps = np.arange(40_000)
    burst = 25_000 * np.exp(-steps / 900) * np.sin(steps * (0.5 + seed / 999))
    samples = (noise(40_000, seed=seed, level=4) + np.roll(burst, 37 * seed)[:, None]).astype(dtype)
    rows = Meter(PAPER, RATE, [Channel("1", "V", volts / 2**15)]).continuous(samples, 40_000)
    np.testing.assert_allclose(rows.mfcc[0], plain_mfcc(samples[:, 0] * (volts / 2**15)), rtol=0, atol=1e-4)


@given(step=st.integers(1, 7), channels=st.integers(1, 3))
def test_the_block_size_changes_nothing(step, channels):
    samples, meter = noise(7 * 5000 + 123, channels), Meter(PAPER, RATE, [WAV] * channels, [0.02] * channels)
    whole = meter.continuous(samples, 5000)
    parts = [meter.continuous(samples[at * 5000 : (at + step) * 5000], 5000, 0.0, at) for at in range(0, 8, step)]
    np.testing.assert_equal(vars(Windows.join(parts)), vars(whole))
    assert whole.channel.tolist() == [*range(channels)] * 7
    np.testing.assert_allclose(whole.mfcc[-1], plain_mfcc(samples[30_000:35_000, -1] / 2**15), rtol=0, atol=1e-4)


def test_a_short_hit_is_padded_and_a_long_one_is_not():
    hits = [noise(size, seed=size)[:, 0] / np.float32(1e6) for size in (300, 2000, 3499, 3500)]
    rows = Meter(PAPER, RATE, [WAV]).triggered(hits, np.arange(4.0), np.zeros(4, int))
    np.testing.assert_allclose(rows.mfcc, [plain_mfcc(hit) for hit in hits], rtol=0, atol=1e-4)
    assert not rows.faults.any()


def test_silence_a_dead_channel_and_clipping_are_flagged():
    sound = noise(40_000)
    gap, full = sound.copy(), sound.copy()
    gap[9000:14_000], full[5] = 0, 32767
    cases = [sound, noise(40_000, level=0.6), gap, sound * 0 + 7, sound * 0, full, sound.clip(-700, 700)]
    rows = Meter(PAPER, RATE, [WAV]).continuous(np.concatenate(cases), 40_000)
    assert rows.faults[:3].tolist() == [0, 0, Fault.SILENCE]
    assert all(rows.faults[3:5] & Fault.DEAD_CHANNEL)
    assert rows.faults[5:].tolist() == [Fault.CLIPPED] * 2
    assert rows.mfcc[4, 0] == pytest.approx(-30 * np.sqrt(40))


def test_classic_counts_of_a_window():
    samples = np.zeros((40_000, 1), np.float32)
    samples[[100, 101, 200, 300, 5000, 9000], 0] = 1, 1, 1, -1, 1, -1
    rows = Meter(PAPER, RATE, [Channel("1", "V")], [0.5]).continuous(samples, 40_000)
    assert (rows.hits[0], rows.counts[0], rows.peak[0]) == (3, 3, 1)


def test_a_band_that_cannot_be_served_is_refused():
    with pytest.raises(InputError, match="17 of the 40 mel filters are empty"):
        Cepstrum.design(RATE, 2000, 1500, 133, 6854)
    with pytest.raises(InputError, match="nothing above 96,000 Hz"):
        Cepstrum.design(192e3, 384, 288, 50e3, 400e3)


def test_samples_that_are_not_numbers_are_refused():
    samples = noise(80_000).astype(np.float32)
    samples[79_999] = np.nan
    with pytest.raises(InputError, match=r"0\.040 s"):
        Meter(PAPER, RATE, [WAV]).continuous(samples, 40_000)
