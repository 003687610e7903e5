"""Runs `morphvq stats` as users do, and checks its tables against scikit-learn and SciPy.

Usage: statistics_test.py PROGRAM MPIEXEC
"""

import csv
import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.covariance import LedoitWolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, calinski_harabasz_score, confusion_matrix
from sklearn.naive_bayes import GaussianNB

PROGRAM, MPIEXEC = sys.argv[1:3]
KINDS = ["conformal", "area", "combined", "dense", "pseudolandmarks"]
SETTINGS = """preset = "fast"
vertices = 1500
eigenpairs = 40
dense_points = 300
align.fine_points = 128
registration = { levels = 12, samples = 800 }
zoomout = { first_size = 20, last_size = 24, samples = 600 }
panel.samples = 800
"""
COUNT = 24
# Scores are written in single precision.
RTOL = 1e-4

scratch = tempfile.TemporaryDirectory()
folder = Path(scratch.name)


def morphvq(*arguments, ranks=1, status=0):
    launcher = [MPIEXEC, "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    done = subprocess.run(
        [*launcher, PROGRAM, *arguments],
        cwd=folder,
        env=os.environ | as_root,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stderr


def redo(output, *arguments, **options):
    command = ["stats", "run", "-o", output, "--groups", "known.csv", "--include-flagged"]
    return morphvq(*command, *arguments, **options)


def read(file, **wanted):
    with open(folder / file, newline="", encoding="utf-8") as stream:
        return [row for row in csv.DictReader(stream) if wanted.items() <= row.items()]


def column(rows, name, kind=float):
    return np.array([kind(row[name]) for row in rows])


def scores(file):
    return np.array([[float(value) for value in list(row.values())[1:]] for row in read(file)])


def contents(output):
    files = (folder / output).rglob("*")
    return {f.relative_to(folder / output): f.read_bytes() for f in files if f.is_file()}


def residual_squares(shapes, *predictors):
    design = np.column_stack([np.ones(len(shapes)), *predictors])
    return np.sum((shapes - design @ np.linalg.lstsq(design, shapes, rcond=1e-10)[0]) ** 2)


def dummies(labels):
    return (labels[:, None] == np.unique(labels)).astype(float)


def setUpModule():
    morphvq("synth", "-n", str(COUNT), "--vertices", "2000", "-o", "bones")
    (folder / "small.toml").write_text(SETTINGS)
    morphvq("run", "bones/meshes", "--config", "small.toml", "--seed", "5", "-o", "run")
    rows = read("bones/groups.csv")
    for i, row in enumerate(rows):
        del row["side"]
        row["genus"] = row.pop("group").replace("alpha", "=1+1")
        row["species"] = f"s{i // 3 % 2}"
        # Unequal groups that shape hardly predicts, so that classifiers have room to disagree.
        row["site"] = "xxyzz"[i % 5]
    with open(folder / "known.csv", "w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(reversed(rows))
    redo("site", "--group-by", "SITE")


def known(name):
    return column(read("known.csv"), name, str)[::-1]


def log_sizes(output):
    rows = read(f"{output}/statistics/sizes.csv", variables="dense")
    return np.log(column(rows, "centroid_size"))


class Agreement(unittest.TestCase):
    def test_classifiers_predict_as_scikit_learn_does_in_the_same_folds(self):
        models = {
            "logistic": LogisticRegression(tol=1e-8, max_iter=2000),
            "naive_bayes": GaussianNB(),
        }
        for kind in KINDS:
            shapes, labels = scores(f"run/scores/{kind}.csv"), known("site")
            rows = read("site/statistics/predictions.csv", variables=kind)
            folds = column(rows, "fold", int)
            for fold in np.unique(folds):
                train, test = folds != fold, folds == fold
                pca = PCA(0.95, svd_solver="full").fit(shapes[train])
                features = pca.transform(shapes) / np.sqrt(pca.explained_variance_.mean())
                models["lda"] = pooled_lda(features[train], labels[train])
                for name, model in models.items():
                    odds = model.fit(features[train], labels[train]).predict_proba(features[test])
                    ours = np.searchsorted(model.classes_, column(rows, name, str)[test])
                    # A near tie may fall either way.
                    assert_allclose(odds[range(len(ours)), ours], odds.max(axis=1), atol=0.02)

    def test_accuracies_and_confusions_follow_from_the_predictions(self):
        for row in read("site/classification.csv"):
            kind, name = row["variables"], row["classifier"]
            rows = read("site/statistics/predictions.csv", variables=kind)
            actual, predicted = known("site"), column(rows, name, str)
            folds = column(rows, "fold", int)
            hits = [np.mean((actual == predicted)[folds == fold]) for fold in np.unique(folds)]
            assert_allclose(
                [float(row[key]) for key in ("accuracy", "sd", "balanced_accuracy")],
                [np.mean(hits), np.std(hits, ddof=1), balanced_accuracy_score(actual, predicted)],
                atol=1e-6,
            )
            counts = np.zeros((3, 3))
            for cell in read("site/statistics/confusion.csv", variables=kind, classifier=name):
                counts["xyz".index(cell["actual"]), "xyz".index(cell["predicted"])] = cell["count"]
            assert_allclose(counts, confusion_matrix(actual, predicted))

    def test_variance_and_mantel_r(self):
        for kind in KINDS:
            rows = read("site/statistics/pca_variance.csv", variables=kind)
            shares = PCA(COUNT - 1).fit(scores(f"run/scores/{kind}.csv")).explained_variance_ratio_
            assert_allclose(column(rows, "share"), shares, rtol=RTOL)
        for first, second in itertools.combinations(KINDS, 2):
            (row,) = read("site/statistics/mantel.csv", first=first, second=second)
            distances = (pdist(scores(f"run/scores/{kind}.csv")) for kind in (first, second))
            assert_allclose(float(row["r"]), stats.pearsonr(*distances)[0], rtol=RTOL)

    def test_groups_and_their_pairs(self):
        shapes, labels = scores("run/scores/dense.csv"), known("site")
        (whole,) = read("site/statistics/anova.csv", variables="dense", term="site")
        pairs = read("site/statistics/pairwise.csv", variables="dense")
        self.assertEqual(len(pairs), 3)
        for row in [whole, *pairs]:
            names = [row["first"], row["second"]] if row in pairs else np.unique(labels)

            def pseudo_f(*groups):
                numbers = np.repeat(range(len(groups)), [len(group) for group in groups])
                return calinski_harabasz_score(shapes[np.concatenate(groups)], numbers)

            groups = [np.flatnonzero(labels == name) for name in names]
            test = stats.permutation_test(
                groups, pseudo_f, n_resamples=999, alternative="greater", random_state=1
            )
            assert_allclose(float(row["f"]), test.statistic, rtol=RTOL)
            # Two estimates, whose difference has a standard error of 0.022 at most.
            assert_allclose(float(row["p"]), test.pvalue, atol=0.08)

    def test_disparity(self):
        shapes, labels = scores("run/scores/area.csv"), known("site")
        groups = [shapes[labels == name] for name in "xyz"]
        rows = read("site/statistics/disparity.csv", variables="area")
        variances = [group.var(axis=0, ddof=1).sum() for group in groups]
        assert_allclose(column(rows, "disparity"), variances, rtol=RTOL)
        squares = np.array([np.sum((group - shapes.mean(axis=0)) ** 2) for group in groups])
        assert_allclose(column(rows, "share_of_variance"), squares / squares.sum(), rtol=RTOL)
        distances = [
            np.linalg.norm(g - g.mean(axis=0), axis=1) * np.sqrt(len(g) / (len(g) - 1))
            for g in groups
        ]
        (test,) = read("site/statistics/disparity_tests.csv", variables="area")
        assert_allclose(float(test["f"]), stats.f_oneway(*distances)[0], rtol=RTOL)

    def test_allometry_and_size_corrected_scores(self):
        shapes, sizes = scores("run/scores/conformal.csv"), log_sizes("site")[:, None]
        residuals = shapes - LinearRegression().fit(sizes, shapes).predict(sizes)
        (row,) = read("site/statistics/allometry.csv", variables="conformal")
        assert_allclose(float(row["r2"]), 1 - residuals.var(0).sum() / shapes.var(0).sum(), RTOL)
        corrected = scores("site/statistics/size_corrected/conformal.csv")
        assert_allclose(pdist(corrected), pdist(residuals), rtol=RTOL)

    def test_a_nested_model_with_a_covariate(self):
        redo("nested", "--model", "Size + genus/species", "--permutations", "99")
        shapes, genus = scores("run/scores/dense.csv"), known("genus")
        terms = [log_sizes("nested"), dummies(genus), dummies(np.char.add(genus, known("species")))]
        left = np.array([residual_squares(shapes, *terms[:count]) for count in range(4)])
        rows = read("nested/statistics/anova.csv", variables="dense")
        assert_allclose(column(rows, "ss"), [*-np.diff(left), left[-1], left[0]], rtol=RTOL)
        assert_allclose(column(rows, "df"), [1, 2, 3, COUNT - 7, COUNT - 1])
        errors = [row["error"] for row in rows[:3]]
        self.assertEqual(errors, ["residuals", "genus:species", "residuals"])
        names = column(read("nested/statistics/disparity.csv", variables="dense"), "group", str)
        self.assertEqual(list(names), ["'=1+1", "beta", "gamma"])

    def test_scores_in_the_morphospace_of_a_reference(self):
        redo("reference", "--reference", "site=x,y", "--permutations", "19")
        shapes = scores("run/scores/dense.csv")
        ours = scores("reference/statistics/scores/dense.csv")
        expected = PCA(5, svd_solver="full").fit(shapes[known("site") != "z"]).transform(shapes)
        assert_allclose(np.abs(ours[:, :5]), np.abs(expected), atol=1e-6)
        assert_allclose(pdist(ours), pdist(shapes), rtol=RTOL)


def pooled_lda(features, labels):
    """scikit-learn shrinks each class's covariance; here all classes get the pooled, shrunk one."""
    design = dummies(labels)
    residuals = features - LinearRegression().fit(design, features).predict(design)
    pooled = LedoitWolf(assume_centered=True).fit(residuals)
    pooled.fit = lambda _: pooled
    return LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=pooled)


class Command(unittest.TestCase):
    def test_ranks_change_nothing_and_the_seed_is_the_runs(self):
        redo("ranks", "--group-by", "site", "--seed", "5", ranks=2)
        redo("reseeded", "--group-by", "site", "--seed", "6")
        for name in ("classification", "statistics/anova", "statistics/pairwise"):
            self.assertEqual(read(f"ranks/{name}.csv"), read(f"site/{name}.csv"))
            self.assertNotEqual(read(f"reseeded/{name}.csv"), read(f"site/{name}.csv"))

    def test_new_statistics_replace_the_old_and_nothing_else(self):
        said = redo("again", "--permutations", "19")
        self.assertIn("taken from the column genus", said)
        self.assertIn("again/report.html", said)
        (folder / "again/statistics/notes.csv").write_text("mine")
        before = contents("again")
        self.assertIn("genus, species, site", redo("again", "--group-by", "family", status=2))
        self.assertEqual(contents("again"), before)

        morphvq("stats", "run", "-o", "again", "--permutations", "19")
        after = {str(name) for name in contents("again")}
        self.assertLessEqual({"statistics/notes.csv", "statistics/mantel.csv"}, after)
        self.assertFalse({"classification.csv", "statistics/anova.csv"} & after)


if __name__ == "__main__":
    with scratch:
        unittest.main(argv=sys.argv[:1] + sys.argv[3:])
