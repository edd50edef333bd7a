"""Finds the shortest prefix of a stream that has a given quality, by the project's own measure."""

import contextlib
import functools
import json
import subprocess

from .baselines import score

# The search ends when the answer is at most this far above the truth.
PRECISION = 1.01
# About what a doubling of the bytes gains, for the first guesses.
DECIBELS_PER_DOUBLING = {"psnr": 3.5, "rms": 7}
FIRST_GUESS = 2000


@contextlib.contextmanager
def open_prefixes(program, packed, original):
    """Gives the Prefixes of a model file, measured by tests/bench/bench_prefix.c."""
    with subprocess.Popen(
        [program, packed, original], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as helper:

        def ask(*words):
            print(*(-1 if word is None else word for word in words), file=helper.stdin, flush=True)
            answer = helper.stdout.readline()
            if not answer:
                raise RuntimeError(f"{program} failed on {packed}. If the format has changed, use --repack")
            return json.loads(answer)

        yield Prefixes(ask, packed.stat().st_size)


class Prefixes:
    """One model's streams. A view is 0 to 7, or None for the whole shape."""

    def __init__(self, ask, file_size):
        self.ask, self.file_size = ask, file_size
        self.measured = {}

    @functools.cached_property
    def finished(self):
        return self.ask("finished")

    def cut(self, policy, view, size):
        return self.ask("cut", policy, view, round(size))["bytes"]

    def measure(self, policy, view, size):
        """The fewest bytes that give the same mesh as `size` do, and that mesh's PSNR or rms."""
        known = self.measured.setdefault((policy, view), {})
        size = self.cut(policy, view, size)
        if size not in known:
            known[size] = self.ask("measure", policy, view, size)["value"]
        return size, known[size]

    def salient_error(self, policy, view, size):
        return self.ask("salient", policy, view, size)["value"]

    def bracket(self, policy, view, wanted):
        """The shortest prefix measured so far that is good enough, and the longest one before it, with their scores."""
        known = [(size, score(view, value)) for size, value in self.measured.get((policy, view), {}).items() if size]
        good = min((point for point in known if point[1] >= wanted), default=None)
        return max((point for point in known if not good or point[0] < good[0]), default=None), good

    def bytes_to_reach(self, policy, view, quality):
        """None when the finished model does not reach it."""
        wanted = score(view, quality)
        if score(view, self.finished["rms"] if view is None else self.finished["psnr"][view]) < wanted:
            return None
        slope = DECIBELS_PER_DOUBLING["rms" if view is None else "psnr"]
        too_few = 0  # no limit up to this one is enough
        while True:
            poor, good = self.bracket(policy, view, wanted)
            too_few = max(too_few, poor[0] if poor else 0)
            if good and good[0] <= max(too_few * PRECISION, too_few + 1):
                return good[0]
            if poor and good:
                guess = poor[0] * (good[0] / poor[0]) ** ((wanted - poor[1]) / (good[1] - poor[1]))
                margin = (good[0] - too_few) / 8
                guess = min(max(guess, too_few + margin, too_few + 1), good[0] - max(margin, 1))
            elif good:
                guess = max(
                    good[0] * 0.9 * 2 ** ((wanted - good[1]) / slope), (too_few + good[0]) / 2 if too_few else 1
                )
            elif too_few > 2 * self.file_size:
                return None  # the finished model reaches it only with more samples than the search takes
            else:
                guess = 1.2 * too_few * 2 ** min(3, (wanted - poor[1]) / slope) if poor else FIRST_GUESS + 2 * too_few
            _, value = self.measure(policy, view, guess)
            if score(view, value) < wanted:
                too_few = round(guess)
