"""Installs and packages a build, and follows the tutorial with the installed program.

python3 tests/install_test.py BUILD
"""

import csv
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(sys.argv.pop(1)).resolve()
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def output_of(*command, **options):
    outcome = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert outcome.returncode == 0, outcome.stdout
    return outcome.stdout


def tutorial_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, flags=re.DOTALL | re.MULTILINE)


def words_of(text):
    return " ".join(text.split())


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = scratch / "my programs"
        cls.work = scratch / "my bones"
        cls.work.mkdir()
        # Naming the only component keeps the manifest of a real installation as it is.
        output_of("cmake", "--install", BUILD, "--prefix", cls.prefix, "--component", "Unspecified")
        path = f"{cls.prefix / 'bin'}:{os.environ['PATH']}"
        script = "".join(tutorial_blocks("sh"))
        cls.printed = output_of(
            "bash", "-ec", script, cwd=cls.work, env=os.environ | {"PATH": path}
        )

    def row(self, table, **wanted):
        with (self.work / "by_group/statistics" / table).open() as file:
            (found,) = (row for row in csv.DictReader(file) if wanted.items() <= row.items())
        return found

    def test_the_tutorial_quotes_what_the_program_writes(self):
        written = self.printed + (self.work / "bones/groups.csv").read_text()
        self.assertTrue(tutorial_blocks("text"))
        for quoted in tutorial_blocks("text"):
            self.assertIn(quoted, written)

    def test_the_tutorial_names_files_that_exist(self):
        files = re.findall(r"`(\w+/[\w/.]+)`", TUTORIAL)
        self.assertIn("analysis/report.html", files)
        self.assertEqual([file for file in files if not (self.work / file).exists()], [])

    def test_the_tutorial_draws_true_conclusions(self):
        self.assertNotIn(",flagged,", (self.work / "analysis/specimens.csv").read_text())
        self.assertLess(float(self.row("anova.csv", variables="dense", term="group")["p"]), 0.05)
        for second, differs in [("beta", True), ("gamma", False)]:
            pair = self.row("pairwise.csv", variables="dense", first="alpha", second=second)
            self.assertEqual(float(pair["p"]) < 0.05, differs)
        bump = self.row("heat_maps.csv", map="gamma against alpha: in and out")
        self.assertTrue(0 < float(bump["percent_of_surface"]) < 5)

    def test_the_slurm_scripts_are_installed_ready_to_run(self):
        self.assertTrue(os.access(self.prefix / "share/doc/morphvq/jobs/slurm/cpu.sh", os.X_OK))

    def test_the_report_and_the_installed_notices_carry_the_licence_of_three_js(self):
        notices = (self.prefix / "share/doc/morphvq/NOTICES.md").read_text()
        licence = re.search(r"```text\n(Copyright .*three\.js.*?)```", notices, flags=re.DOTALL)[1]
        report = (self.work / "analysis/report.html").read_text()
        self.assertTrue(words_of(licence) in words_of(report))

    def test_the_documented_settings_exist(self):
        table = (ROOT / "docs/commands.md").read_text().partition("| setting |")[2]
        first_cells = " ".join(re.findall(r"^\| (.*?) \|", table, flags=re.MULTILINE))
        documented = set(re.findall(r"(\w+)`", first_cells))
        written = set(re.findall(r"\w+", (self.work / "analysis/settings.toml").read_text()))
        self.assertIn("vertices", documented)
        self.assertEqual(documented - written, set())


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "the package needs Debian's tools")
class Package(unittest.TestCase):
    def test_it_holds_the_program_and_depends_on_its_libraries(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", scratch)
        (package,) = scratch.glob("morphvq_*.deb")
        depends = output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("openmpi-bin", "libopenmpi", "libhdf5", "libopenblas", "libhwy"):
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "-dev|cuda|libjs")
        output_of("dpkg-deb", "--extract", package, scratch)
        self.assertTrue((scratch / "usr/share/doc/morphvq/LICENSE").exists())
        self.assertEqual(
            output_of(scratch / "usr/bin/morphvq", "--version"),
            output_of(BUILD / "morphvq", "--version"),
        )


if __name__ == "__main__":
    unittest.main()
