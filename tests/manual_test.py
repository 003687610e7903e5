"""Holds the manual and the command line's own help against the program.

python3 tests/manual_test.py PROGRAM
"""

import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(sys.argv.pop(1)).resolve()
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = sorted(ROOT.glob("*.md")) + DOCS
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")


def morphvq(*arguments, settings=""):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.toml").write_text(settings)
        return subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, text=True)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    titles = re.findall(r"^#+ (.*)", prose, flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


OVERVIEW = morphvq("--help").stdout
COMMANDS = re.findall(r"^  (\w+) ", OVERVIEW.partition("Subcommands:")[2], flags=re.MULTILINE)
HELP = {command: morphvq(command, "--help").stdout for command in COMMANDS}
OPTIONS = {
    command: set(OPTION.findall(text.split("Example:")[0])) for command, text in HELP.items()
}


class CommandLine(unittest.TestCase):
    def test_every_command_has_an_example_that_parses(self):
        self.assertLessEqual({"run", "synth"}, set(COMMANDS))
        for command, text in HELP.items():
            with self.subTest(command):
                example = re.search(rf"^Example: .*morphvq ({command} .*)", text, re.MULTILINE)
                self.assertIsNotNone(example)
                # Its files are not there, so it may fail, but not for its form.
                self.assertNotIn("--help", morphvq(*shlex.split(example[1])).stderr)

    def test_a_misspelling_is_refused_with_the_right_word(self):
        for line, settings, meant in [
            ("insepct scans", "", "inspect"),
            ("landmark run", "", "landmarks"),
            ("help", "", "--help"),
            ("--verison", "", "--version"),
            ("run scans --ouput run", "", "--output"),
            ("run scans -output run", "", "--output"),
            ("stats run --group_by=genus", "", "--group-by"),
            ("stats run --group table.csv", "", "--groups"),
            ("run scans -o run --preset fsat", "", "fast"),
            ("map run a b -o pair --device CUDA", "", "cuda"),
            ("synth -n 3 -o bones --family chiped", "", "chipped"),
            ("run scans -o run --config settings.toml", "verticies = 900", "vertices"),
            ("run scans -o run --config settings.toml", "[zomout]", "zoomout"),
            ("run scans -o run --config settings.toml", "last_size = 50", "zoomout.last_size"),
            ("run scans -o run --config settings.toml", "[zoomout]\nlearn = false", "learn"),
            ("run scans -o run --config settings.toml", "preset = 'papre'", "paper"),
        ]:
            with self.subTest(line, settings=settings):
                outcome = morphvq(*line.split(), settings=settings)
                self.assertEqual(outcome.returncode, 2)
                self.assertIn(f"Did you mean {meant}?", outcome.stderr)

    def test_nothing_is_suggested_for_a_word_like_no_other(self):
        for arguments in [(), ("frobnicate",), ("run", "--colour"), ("run", "-x")]:
            outcome = morphvq(*arguments)
            self.assertEqual(outcome.returncode, 2)
            self.assertNotIn("Did you mean", outcome.stderr)

    def test_short_options_and_names_after_two_dashes_pass(self):
        self.assertEqual(morphvq("synth", "-n1", "-obones", "--vertices=600").returncode, 0)
        self.assertNotIn("no option", morphvq("inspect", "--", "--odd.ply").stderr)

    def test_the_version_names_the_build_and_the_machine(self):
        version = re.search(r"^version: (.*)", (ROOT / "CITATION.cff").read_text(), re.MULTILINE)[1]
        self.assertIn(f"## {version}", (ROOT / "CHANGELOG.md").read_text())
        self.assertRegex(
            morphvq("--version").stdout,
            rf"^morphvq {version}\ncommit: (unknown|[0-9a-f]{{12}}.*)\ncompiler: \w+ \d.*\n"
            r"MPI: .*\d.*\nvector instructions: \w.*\nGPU: \w.*\n$",
        )


class Manual(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
                with self.subTest(page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in DOCS if f"(docs/{page.name})" not in readme], [])

    def test_commands_are_shown_with_their_own_options(self):
        call = re.compile(rf"morphvq ({'|'.join(COMMANDS)}) ([^`\n]*)")
        for page in PAGES:
            for command, rest in call.findall(page.read_text().replace("\\\n", "")):
                with self.subTest(page.name, command=command):
                    self.assertEqual(set(OPTION.findall(rest)) - OPTIONS[command], set())

    def test_options_in_prose_exist(self):
        # Those of mpirun and the project's scripts count too. The page on clusters names Slurm's.
        scripts = [*ROOT.glob("jobs/*.*"), *ROOT.glob("perf/**/*.py"), *ROOT.glob("perf/**/*.sh")]
        known = set(OPTION.findall(OVERVIEW + "".join(path.read_text() for path in scripts)))
        known = known.union(*OPTIONS.values(), ["--allow-run-as-root"])
        for page in set(PAGES) - {ROOT / "docs/clusters.md"}:
            with self.subTest(page.name):
                named = re.findall(r"`(--[a-z][\w-]*)", page.read_text())
                self.assertEqual(set(named) - known, set())

    def test_the_page_of_commands_has_every_option(self):
        page = (ROOT / "docs/commands.md").read_text()
        named = {"--output", "--count", *OPTION.findall(page)}  # It writes -o and -n.
        for command, options in OPTIONS.items():
            with self.subTest(command):
                self.assertIn(command, re.findall(r"morphvq (\w+)", page))
                self.assertEqual(options - named, set())


if __name__ == "__main__":
    unittest.main()
