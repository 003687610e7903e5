"""perf/scaling: the cost model against a job of known costs, and the plots of real runs.

Usage: scaling_test.py PROGRAM
"""

import math
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from perf.scaling import plot, projection, tables
from perf.scaling.bench import Bench, Work
from perf.scaling.model import BYTES, LATENCY, Model, Network
from perf.scaling.timings import Timings, read_runs

PROGRAM = Path(sys.argv.pop(1))
SETTINGS = {
    "pairs": "auto",
    "network": {"groups_per_step": 16, "group_size": 2, "steps": 200, "epochs": 1000},
}
SIZES = [(100, 1), (100, 2), (100, 7), (100, 16), (100, 64), (316, 32), (1000, 2), (1000, 64)]


def planted_run(n, ranks):
    seconds = {
        "prepare": 0.2 * math.ceil(n / ranks),
        "learn": 0.1 * math.ceil(n / ranks) + 0.01 * 200 * math.ceil(16 / ranks),
        "write": 0.02 * n + 1e-6 * n * n,
    }
    traffic = {"collectives": 100, "max_bytes_sent": 1e3, "max_bytes_received": 1e6 * n}
    stages = {s: {"seconds": t, "critical_cpu_seconds": t} | traffic for s, t in seconds.items()}
    return Timings(n, ranks, 1, stages, SETTINGS)


class CostModel(unittest.TestCase):
    runs = tuple(planted_run(*size) for size in SIZES)

    def test_it_finds_planted_costs_far_beyond_its_runs(self):
        model = Model(self.runs)
        self.assertAlmostEqual(model.seconds(10_000, 4096), 0.6 + 0.3 + 2 + 200 + 10.19, places=2)
        causes = model.causes(10_000, 4096, Network(latency=1e-3, bandwidth=1e10))
        self.assertAlmostEqual(causes["write", BYTES], 1, places=3)
        self.assertAlmostEqual(causes["write", LATENCY], 100 * 12 * 3e-3, places=2)

    def test_it_names_the_planted_limit(self):
        text = projection.projection(list(self.runs), Network(), cores=2)
        self.assertIn("| `write` | serial work for each specimen | 200.0 |", text)

    def test_a_run_has_no_part_in_its_own_prediction(self):
        slow = planted_run(200, 8)
        for row in slow.stages.values():
            row["critical_cpu_seconds"] *= 2
        self.assertIn("| -50% |", projection.projection([*self.runs, slow], Network(), cores=2))

    def test_one_size_is_not_enough(self):
        with self.assertRaisesRegex(SystemExit, "three sizes"):
            projection.projection([planted_run(100, 2**k) for k in range(8)], Network(), cores=2)


class Studies(unittest.TestCase):
    def test_efficiency_is_against_the_first_run(self):
        def runs(*sizes):
            return [Timings(n, p, 1, {"fit": {"seconds": t}}, {}) for n, p, t in sizes]

        strong, weak = runs((8, 2, 10), (8, 8, 5)), runs((8, 2, 10), (32, 8, 40))
        self.assertEqual(plot.efficiencies(strong), [1, 0.5])
        self.assertEqual(plot.efficiencies(weak), [1, 0.25])
        self.assertEqual(plot.title_of(strong), "Strong scaling: 8 specimens")
        self.assertEqual(plot.title_of(weak), "Weak scaling: 4 specimens a core")
        with self.assertRaisesRegex(SystemExit, "neither"):
            plot.title_of(runs((8, 2, 10), (9, 8, 5)))

    def test_real_runs_are_compared_and_plotted(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "tiny.toml").write_text('preset = "fast"\nvertices = 500\n')
        work = Work("tiny", 4, ("--config", str(folder / "tiny.toml")), vertices=500)
        bench = Bench(PROGRAM, folder, cores=1)
        r, _ = tables.least_correlation(bench.kept(work, 2), bench.kept(work, 1))
        self.assertGreater(r, 0.998)
        runs = read_runs([folder / "runs"])
        self.assertEqual([(run.specimens, run.ranks) for run in runs], [(4, 1), (4, 2)])
        self.assertGreater(Model(runs).causes(4, 2, Network())["zoomout", LATENCY], 0)
        figure = plot.study_figure(runs)
        self.assertEqual(list(figure.axes[0].lines[0].get_ydata()), [run.total() for run in runs])
        figure.savefig(folder / "scaling.png")


if __name__ == "__main__":
    unittest.main()
