"""Analyses a few bones with awkward names, and uses their report in Chromium as a reader would.

python3 tests/report/page_test.py PROGRAM [TEST...]
"""

import csv
import json
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from browser import Browser

PROGRAM = Path(sys.argv.pop(1)).resolve()
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
COUNT = 26  # More than a page of the gallery.
NAMES = {"bone_0001": "=1+1", "bone_0002": "<img src=x onerror=alert(1)>", "bone_0003": "<!--é"}
GROUPS = {"alpha": "<b>x</b>", "beta": "</script>", "gamma": "=1+1"}
WRONG_SIDE = "bone_0007"
EXCLUDED = "bone_0027"
PROJECTED = "<img src=y>"
SETTINGS = """
vertices = 600
eigenpairs = 40
dense_points = 100
align = { coarse_points = 48, fine_points = 96 }
registration = { levels = 4 }
zoomout = { last_size = 32 }
panel = { members = 4 }

[network]
points = [150, 40]
radii = [0.2, 0.4]
widths = [8, 8]
down_blocks = [1, 1]
up_blocks = [1, 0]
descriptor_channels = 48
map_size = 20
steps = 3
"""


def read_rows(file):
    with file.open(newline="", encoding="utf-8") as text:
        return list(csv.DictReader(text))


def rewrite_rows(file, change):
    rows = [change(row) | {"specimen": renamed(row["specimen"])} for row in read_rows(file)]
    with file.open("w", newline="", encoding="utf-8") as text:
        writer = csv.DictWriter(text, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)


def renamed(name):
    return NAMES.get(name, name)


def with_awkward_groups(row):
    side = "LR".replace(row["side"], "") if row["specimen"] == WRONG_SIDE else row["side"]
    return row | {"group": GROUPS[row["group"]], "side": side}


def morphvq(arguments):
    done = subprocess.run([PROGRAM, *arguments.split()], cwd=FOLDER, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def setUpModule():
    morphvq(f"synth -n {COUNT + 1} --vertices 600 -o bones")
    meshes = FOLDER / "bones/meshes"
    for old, new in NAMES.items():
        (meshes / f"{old}.ply").rename(meshes / f"{new}.ply")
    rewrite_rows(FOLDER / "bones/groups.csv", with_awkward_groups)
    rewrite_rows(FOLDER / "bones/landmarks.csv", dict)
    (FOLDER / "small.toml").write_text(SETTINGS)
    morphvq(
        f"run bones/meshes -o run --config small.toml --device cpu --exclude {EXCLUDED} "
        "--groups bones/groups.csv --group-by group --landmarks bones/landmarks.csv"
    )
    (FOLDER / "moved").mkdir()  # Without timings.csv.
    (FOLDER / "moved/analysis.h5").symlink_to(FOLDER / "run/analysis.h5")
    morphvq("stats moved --device cpu")
    (FOLDER / "new").mkdir()
    for name, source in {PROJECTED: EXCLUDED, "twin": "bone_0005"}.items():
        (FOLDER / f"new/{name}.ply").symlink_to(meshes / f"{source}.ply")
    morphvq("project run new -o projected --device cpu")


def tearDownModule():
    SCRATCH.cleanup()


class PageTest(unittest.TestCase):
    report = "run/report.html"
    flags = ()

    @classmethod
    def setUpClass(cls):
        cls.browser = Browser(FOLDER / cls.__name__, *cls.flags)
        cls.addClassCleanup(cls.browser.close)
        cls.browser.open(FOLDER / cls.report)
        cls.browser.evaluate(Path(__file__).with_name("reader.js").read_text())

    def tearDown(self):
        errors, self.browser.errors = self.browser.errors, []
        self.assertEqual(errors, [])
        own = ((FOLDER / self.report).as_uri(), "data:", "blob:")
        self.assertEqual([url for url in self.browser.requests if not url.startswith(own)], [])

    def reader(self, action, *arguments):
        """Calls a function of reader.js, and waits until the page is at rest."""
        call = f"reader.{action}(...{json.dumps(arguments)})"
        return self.browser.evaluate(f"reader.atRest(() => {call})")

    def saved(self, section, label):
        return self.browser.download(lambda: self.reader("press", section, label))

    def pictures(self, section):
        """Checksums of the section's views on the screen, none of which may be blank."""
        self.reader("scrollTo", section)
        pictures = self.reader("pictures", section)
        self.assertTrue(pictures)
        for picture in pictures:
            self.assertGreater(picture["covered"], 0.1)
            self.assertGreater(picture["colours"], 20)
        return [picture["checksum"] for picture in pictures]

    def assert_redraws(self, section, *action):
        before = self.pictures(section)
        self.reader(*action)
        self.assertNotEqual(self.pictures(section), before, action)


class WithGroups(PageTest):
    def test_opens_on_the_findings_and_the_flagged_bone(self):
        self.assertTrue(self.reader("texts", ".found li"))
        notes = {row["specimen"]: row["note"] for row in read_rows(FOLDER / "run/specimens.csv")}
        to_check = self.reader("texts", ".look li")
        self.assertEqual(to_check[0], f"{WRONG_SIDE}flagged {notes[WRONG_SIDE]}")
        self.assertIn(f"Excluded: {EXCLUDED}.", to_check)
        self.pictures("#summary")

    def test_names_stay_text(self):
        self.assertEqual(self.reader("texts", "main img, main script, section li b, td b"), [])
        self.assertCountEqual(self.reader("texts", "[data-group] text"), GROUPS.values())
        options = " ".join(self.reader("texts", "[name=left] option"))
        for name in NAMES.values():
            self.assertIn(name, options)

    def test_points_lie_as_the_scores_file_has_them(self):
        self.reader("choose", "variables", "Dense points")
        self.reader("choose", "y-axis", "PC3")
        rows = read_rows(FOLDER / "run/scores/dense.csv")
        scores = [complex(float(row["PC1"]), -float(row["PC3"])) for row in rows]
        pixels = [complex(*point) for point in self.reader("centres", "[data-specimen] path")]
        self.assertEqual(len(pixels), COUNT)
        # One real factor serves both axes, so distances in the plot are true.
        far = max(range(COUNT), key=lambda i: abs(scores[i] - scores[0]))
        factor = abs(pixels[far] - pixels[0]) / abs(scores[far] - scores[0])
        for score, pixel in zip(scores, pixels, strict=True):
            self.assertLess(abs(pixel - pixels[0] - factor * (score - scores[0])), 0.1)

    def test_a_point_shows_its_bone(self):
        for index in (4, 9):
            self.assert_redraws("#morphospace", "click", f"[data-specimen='{index}'] path")
            name = read_rows(FOLDER / "run/specimens.csv")[index]["specimen"]
            self.assertEqual(self.reader("texts", "#morphospace h3 button"), [name])

    def test_every_choice_of_a_plot_draws(self):
        for menu in ("variables", "x-axis", "colouring"):
            plots = self.reader("eachChoice", menu, "#morphospace svg")
            self.assertEqual(len(set(plots)), len(plots), menu)
            self.assertNotIn("NaN", "".join(plots))

    def test_the_mean_moves_along_components_and_to_groups(self):
        self.assert_redraws("#shape", "enter", "pc1", 3)
        self.assert_redraws("#shape", "click", "[name=mode-colours]")
        self.assert_redraws("#shape", "press", "#shape", "Group means")
        self.assert_redraws("#shape", "choose", "mean-group", "=1+1")
        self.assert_redraws("#shape", "enter", "exaggeration", 4)
        self.assert_redraws("#shape", "press", "#shape", "Heat maps")
        self.reader("choose", "heat-map", "=1+1")
        self.assertIn("p > 0.05", self.reader("texts", "#shape .legend")[0])
        self.assert_redraws("#shape", "choose", "significance", "Everywhere")

    def test_bones_turn_and_mark_corresponding_points(self):
        self.assert_redraws("#compare", "choose", "left", "<!--é")
        x, y = self.reader("centres", "#compare canvas")[0]
        for end in ((x, y), (x + 40, y + 10)):
            before = self.pictures("#compare")
            self.browser.drag((x, y), end)
            self.assertFalse(set(before) & set(self.pictures("#compare")), end)
        self.reader("press", "#compare", "Reset")

    def test_the_gallery_has_everyone_and_the_worst_first(self):
        pictures = self.pictures("#gallery")
        self.assertEqual(len(set(pictures)), len(pictures))
        names = self.reader("texts", ".gallery button")
        misfits = [float(text.split()[1][:4]) for text in self.reader("texts", ".gallery .caption")]
        self.assertEqual(names[0], WRONG_SIDE)
        self.assertEqual(misfits[1:], sorted(misfits[1:], reverse=True))
        self.reader("press", "#gallery", "Next")
        names += self.reader("texts", ".gallery button")
        self.assertEqual(len(set(names)), COUNT)
        self.reader("enter", "find", "<IMG")
        self.assertEqual(self.reader("texts", ".gallery button"), [NAMES["bone_0002"]])
        self.reader("click", ".gallery button")
        self.assertIn(NAMES["bone_0002"], self.reader("texts", "[name=right] :checked")[0])

    def test_tables_sort_unfold_and_filter(self):
        table = "[data-file='specimens_by_misfit.csv']"
        self.reader("press", table, f"Show all {COUNT} rows")
        self.reader("press", table, "scale")
        scales = [float(text) for text in self.reader("texts", f"{table} td:nth-child(3)")]
        self.assertEqual((len(scales), scales), (COUNT, sorted(scales)))
        self.reader("press", "#statistics", "Area-based")
        cells = self.reader("texts", "[data-file='classification.csv'] td:first-child")
        self.assertEqual(set(cells), {"area"})

    def test_saved_tables_are_the_programs_and_hold_no_formula(self):
        saved = read_rows(self.saved("[data-file='classification.csv']", "Save CSV"))
        written = read_rows(FOLDER / "run/classification.csv")
        accuracies = [[float(row["accuracy"]) for row in rows] for rows in (saved, written)]
        self.assertEqual(*accuracies)
        rows = read_rows(self.saved("[data-file='specimens_by_misfit.csv']", "Save CSV"))
        self.assertEqual({row["group"] for row in rows}, {"<b>x</b>", "</script>", "'=1+1"})
        self.assertIn("'=1+1", [row["specimen"] for row in rows])

    def test_the_confusion_matrix_has_the_files_counts(self):
        self.reader("choose", "confusion-variables", "Area-based")
        self.reader("choose", "confusion-classifier", "k-means")
        expected = [
            row["count"]
            for row in read_rows(FOLDER / "run/statistics/confusion.csv")
            if (row["variables"], row["classifier"]) == ("area", "kmeans") and row["count"] != "0"
        ]
        self.assertEqual(self.reader("texts", "[aria-label^=confusion] rect + text"), expected)

    def test_plots_save_as_svg_and_views_as_png(self):
        titles = self.reader("texts", "h3")
        for title in ("Error of each carried landmark", "Training", "Time"):
            self.assertIn(title, titles)
        plot = ElementTree.parse(self.saved("#statistics .card:has(select)", "Save SVG"))
        self.assertIn("</script>", [node.text for node in plot.iterfind(".//{*}text")])
        self.reader("press", "#shape", "Heat maps")
        picture = self.saved("#shape", "Save PNG").read_bytes()
        width, height = struct.unpack(">II", picture[16:24])
        self.assertEqual(width, 3200)
        self.assertGreater(height, 1600)  # The legend is below the bones.
        self.assertGreater(len(picture), 200_000)  # A blank one takes a fraction of that.
        self.reader("press", "#shape", "Components")

    def test_the_methods_have_this_runs_settings(self):
        text = self.saved("#methods", "Save text").read_text(encoding="utf-8")
        for phrase in (f"{COUNT} specimens", "600 vertices", "3 steps", "30 to 32", "Thomas OO"):
            self.assertIn(phrase, text)


class WithoutGroups(PageTest):
    report = "moved/report.html"

    def test_shows_all_that_needs_no_groups(self):
        self.assertEqual(len(self.reader("centres", "[data-specimen]")), COUNT)
        self.assertEqual(self.reader("texts", "#shape .tabs button"), ["Components", "Heat maps"])
        self.assertEqual(self.reader("texts", "#run h3"), ["Training"])
        self.assert_redraws("#shape", "press", "#shape", "Heat maps")


class Projected(PageTest):
    report = "projected/report.html"

    def test_opens_on_each_new_specimen_beside_its_nearest(self):
        self.assertEqual(self.reader("texts", ".newcomers h3 button"), [PROJECTED, "twin"])
        self.assertIn("Nearest: bone_0005", " ".join(self.reader("texts", ".newcomers .caption")))
        self.assertEqual(self.reader("texts", "main img, main script, #shape, #methods"), [])
        self.pictures(".newcomers")
        self.assertCountEqual(self.reader("texts", ".gallery button"), [PROJECTED, "twin"])
        cells = self.reader("texts", "[data-file='probabilities.csv'] td:nth-child(2)")
        self.assertEqual(set(cells), set(GROUPS.values()))

    def test_a_twin_lies_on_its_member_and_opens_beside_it(self):
        names = [row["specimen"] for row in read_rows(FOLDER / "run/specimens.csv")]
        member, twin = (
            complex(*self.reader("centres", f"[data-specimen='{index}'] path")[0])
            for index in (names.index("bone_0005"), COUNT + 1)
        )
        self.assertLess(abs(member - twin), 4)  # Pixels; markers differ in their centres.
        for index in range(3):  # Most members have no mesh here.
            self.reader("click", f"[data-specimen='{index}'] path")
        self.reader("press", ".newcomers", "twin")
        self.assertIn("bone_0005", self.reader("texts", "[name=left] :checked")[0])
        self.pictures("#compare")


class WithoutWebGl(PageTest):
    flags = ("--disable-3d-apis",)

    def test_says_so_and_shows_the_rest(self):
        self.assertIn("no WebGL", self.reader("texts", ".notice")[0])
        self.reader("click", "[data-specimen='4'] path")
        self.reader("press", "#shape", "Heat maps")
        self.assertEqual(len(self.reader("texts", "#morphospace h3 button")), 1)
        self.assertEqual(self.reader("texts", ".gallery button")[0], WRONG_SIDE)
        self.assertTrue(self.reader("texts", "#statistics td"))


if __name__ == "__main__":
    unittest.main()
