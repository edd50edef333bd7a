"""The arithmetic behind the published ratios."""

import itertools
import math
import random
import types
import unittest

from benchmark import items
from benchmark.baselines import bytes_to_reach, score
from benchmark.search import PRECISION, Prefixes


class ReadingOffBaselines(unittest.TestCase):
    def test_takes_the_lowest_interpolation_in_log_bytes(self):
        self.assertAlmostEqual(
            bytes_to_reach([(1000, 28), (1500, 28.5), (2000, 32), (1900, 30)], 30), 1000 * math.sqrt(2)
        )

    def test_does_not_interpolate_between_distant_rows(self):
        self.assertEqual(bytes_to_reach([(1000, 28), (2600, 32)], 30), 2600)

    def test_interpolates_rms_in_its_logarithm(self):
        points = [(1000, score(None, 8)), (2000, score(None, 2))]
        self.assertAlmostEqual(bytes_to_reach(points, score(None, 4)), 1000 * math.sqrt(2))

    def test_does_not_extrapolate(self):
        self.assertIsNone(bytes_to_reach([(1000, 28), (2000, 29.9)], 30))


class Ratios(unittest.TestCase):
    def test_our_miss_counts_half_and_the_peers_is_left_out(self):
        result = items.Result("model", sizes=dict(zip(items.view_goals(items.WHOLE), [100, None, 100, None])))
        peers = types.SimpleNamespace(draco=lambda name, view, quality: 450 if view < 2 else None)
        self.assertAlmostEqual(items.mean(items.gains(peers.draco, result, list(result.sizes))), 1.5)
        self.assertEqual(items.faults(result, peers), ["model beats Draco by only 1.50x in whole views"])


class Searching(unittest.TestCase):
    def test_finds_the_first_increment_that_is_good_enough(self):
        chance = random.Random(1)
        for _ in range(100):
            cuts = list(itertools.accumulate(chance.randint(20, 400) for _ in range(300)))
            slope = chance.uniform(0.5, 6)
            psnr = {0: 10} | {cut: 15 + slope * math.log2(cut / 20) for cut in cuts}

            def ask(query, *words):
                if query == "finished":
                    return {"psnr": [psnr[cuts[-1]]]}
                return (
                    {"bytes": max(cut for cut in psnr if cut <= words[-1])}
                    if query == "cut"
                    else {"value": psnr[words[-1]]}
                )

            prefixes = Prefixes(ask, cuts[-1])
            for quality in (30, 16, 35):
                exact = min((cut for cut in cuts if psnr[cut] >= quality), default=None)
                found = prefixes.bytes_to_reach("saliency", 0, quality)
                self.assertTrue(exact <= found <= exact * PRECISION + 1 if exact else found is None)


if __name__ == "__main__":
    unittest.main()
