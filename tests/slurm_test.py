"""The logic of jobs/slurm, against stand-ins for Slurm's commands and for the program."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "jobs/slurm"
STAND_INS = {
    # Runs a copy of the script at once, as job 7.
    "sbatch": """
        echo "sbatch $*" >>calls
        while [[ $1 == --* ]]; do shift; done
        cp "$1" copy
        SUBMITTED="$*" SLURM_JOB_ID=7 SLURM_SUBMIT_DIR=$PWD ./copy "${@:2}"
    """,
    "scontrol": """
        [[ $1 == show ]] || { echo "scontrol $*" >>calls; exit; }
        echo "   StartTime=5 EndTime=$((EPOCHSECONDS + ${LEFT:-3600})) Deadline=N/A"
        echo "   PreemptEligibleTime=5 PreemptTime=${PREEMPTED:-None}"
        echo "   Command=$SUBMITTED"
    """,
    "srun": """
        while [[ $1 == --* ]]; do shift; done
        exec "$@"
    """,
    # Uses up the time limit if it is short, and leaves the files in SAVES.
    "program": """
        (IFS='|'; echo "$*") >>calls
        [[ ${*: -1} != [0-9]s ]] || sleep "${*: -1}"
        while [[ $1 != -o ]]; do shift; done
        mkdir -p "$2/checkpoints"
        touch "$2"/{timings.csv,settings.toml,specimens.csv,analysis.h5}
        for name in ${SAVES-}; do touch "$2/checkpoints/$name"; done
        exit "${STATUS:-0}"
    """,
}
REQUEUE = "scontrol requeue Incomplete 7"


class SlurmScripts(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        for name, body in STAND_INS.items():
            (self.folder / name).write_text(f"#!/bin/bash\n{body}")
            (self.folder / name).chmod(0o755)

    def call(self, *command, **variables):
        calls = self.folder / "calls"
        calls.write_text("")
        paths = {"PATH": f"{self.folder}:{os.environ['PATH']}", "MORPHVQ": "program"}
        environment = paths | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
        self.calls, self.said = calls.read_text().splitlines(), done.stderr.decode()
        return done.returncode

    def submit(self, script="cpu.sh", **variables):
        return self.call("sbatch", SCRIPTS / script, "my scans/a", "-o", "my run", **variables)

    def test_a_job_passes_on_its_arguments_with_a_device_and_an_earlier_limit(self):
        for script, device in ("cpu.sh", "cpu"), ("gpu.sh", "cuda"):
            self.assertEqual(self.submit(script), 0, self.said)
            *words, limit = self.calls[-1].split("|")
            expected = ["run", "my scans/a", "-o", "my run", "--device", device, "--time-limit"]
            self.assertEqual(words, expected)
            self.assertIn(int(limit.removesuffix("s")), range(3400, 3481))

    def test_a_stopped_run_is_requeued(self):
        for variables in (
            {"STATUS": 75},
            {"STATUS": 137, "PREEMPTED": 100},
            {"STATUS": 137, "LEFT": 2, "SAVES": "basis-1"},
        ):
            self.submit(**variables)
            self.assertEqual(self.calls[-1], REQUEUE, variables)

    def test_a_failed_run_is_not(self):
        for status in 1, 2, 137:
            self.assertEqual(self.submit(STATUS=status), status)
            self.assertNotIn(REQUEUE, self.calls)

    def test_requeuing_ends_when_a_whole_job_gains_nothing(self):
        for saves in "index-1 learn-loop-1", "index-1 learn-loop-1":
            self.submit(STATUS=75, LEFT=2, SAVES=saves)
            self.assertIn(REQUEUE, self.calls)
        self.assertEqual(self.submit(STATUS=75, LEFT=2, SAVES="index-1 .align-1.partial"), 1)
        self.assertNotIn(REQUEUE, self.calls)
        self.assertIn("more --time", self.said)

    def test_a_strong_study_submits_what_is_missing_and_keeps_only_tables(self):
        (self.folder / "s/ranks-2").mkdir(parents=True)
        self.assertEqual(self.call(SCRIPTS / "strong.sh", "s", "2,8", "--time=9", "--", "a b"), 0)
        submitted, ran = self.calls
        self.assertIn("--time=9 --ntasks=8", submitted)
        self.assertTrue(ran.startswith("run|a b|-o|"), ran)
        kept = {str(file.relative_to(self.folder)) for file in self.folder.glob("s/*/*")}
        names = "timings.csv", "settings.toml", "specimens.csv"
        self.assertEqual(kept, {f"s/ranks-8/{name}" for name in names})

    def test_a_weak_study_makes_bones_for_each_rank(self):
        self.assertEqual(self.call(SCRIPTS / "weak.sh", "w", "1,4", "3"), 0, self.said)
        made = [call.split("|")[2] for call in self.calls if call.startswith("synth")]
        self.assertEqual(made, ["3", "12"])

    def test_a_study_times_neither_a_resumed_run_nor_a_stopped_one(self):
        left = self.folder / "s/ranks-2.job-7/run/checkpoints/basis-1"
        left.parent.mkdir(parents=True)
        left.touch()
        (self.folder / "srun").write_text(f"#!/bin/bash\n[[ -e {left} ]] || exit 75")
        self.assertEqual(self.call(SCRIPTS / "strong.sh", "s", "2", "--", "scans"), 75)
        self.assertEqual(list(self.folder.glob("s/*")), [])

    def test_a_mistyped_study_submits_nothing(self):
        for script, *words in (
            ["strong.sh", "s", "2"],
            ["strong.sh", "s", "2 4", "--", "scans"],
            ["weak.sh", "w", "2", "--time=9"],
        ):
            self.assertEqual(self.call(SCRIPTS / script, *words), 2)
            self.assertEqual(self.calls, [])


if __name__ == "__main__":
    unittest.main()
