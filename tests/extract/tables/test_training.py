import json
import shutil

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from tabletrail.errors import UsageError
from tabletrail.extract.tables.structure import table_features, trained
from tabletrail.training import estimators, evaluation, examples, generator, training
from tests.extract.tables.support import HEADER, SHIPS, html

LISTING = html(HEADER, *SHIPS)
PAIRS = [["Name", "Petrel"], ["Home port", "Saltby"], ["Length", "23 m"], ["Built", "2019-08-14"]]
RECORDS = [
    {"html": LISTING, "kind": "horizontal", "rows": "HDDDD"},
    {"grid": PAIRS, "kind": "vertical", "header_cells": [[r, 0] for r in range(4)]},
    {"page": "home.html", "index": 1, "kind": "none"},
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/home.html").write_text(LISTING + html("@Home|@Ships|@Ports"))
    lines = (json.dumps(record | {"split": split}) for split in ("train", "check") for record in RECORDS)
    (tmp_path / "ours.jsonl").write_text("\n".join(lines))
    return tmp_path


def test_trained_models_are_measured_and_used(cli, folder):
    out = folder / "models"
    assert cli("train", folder, "--out", out, "--generated", "200").status == 0
    assert trained.load(out).trained_on == {"ours": 3, "generated": 200}
    (scores,) = cli("evaluate", folder, "--models", out, "--json").json()
    assert (scores["tables"], scores["data_f1"], scores["whole_tables"]) == (3, 1, 1)

    page = folder / "pages/home.html"
    assert len(cli("extract", page, "--json", env={"TABLETRAIL_MODELS": str(out)}).json()["tables"]) == 1
    (out / "rows.crfsuite").write_bytes(b"lCRF")
    refused = cli("extract", page, "--json", env={"TABLETRAIL_MODELS": str(out)})
    assert refused.status != 0
    assert "rows.crfsuite is damaged" in refused.stderr


def test_one_seed_gives_the_same_files(folder):
    for name in "ab":
        trained.save(training.train(examples.load([folder], "train"), generated=200), folder / name)
    assert (folder / "a/manifest.json").read_bytes() == (folder / "b/manifest.json").read_bytes()


def test_every_method_is_compared(folder):
    scores = evaluation.measure([(trained.load(), examples.load([folder], "check"))], compare=True)
    layouts = {each.method: each.layout for each in scores}
    assert len(layouts) == 5
    assert (layouts["CRF alone"], layouts["default"]) == (0.5, 1)


def test_the_shipped_models_match_the_code_and_read_new_generated_tables():
    models = trained.load()
    assert models.data.features == models.vertical.features == table_features.NAMES
    (scores,) = evaluation.measure([(models, list(generator.generate(300, seed=99)))])
    assert min(scores.data_f1, scores.rows_macro_f1, scores.header_cells_f1) > 0.9
    assert scores.layout > 0.85  # A statement under a series of years is read as a matrix, and labelled as a listing.


def test_exported_trees_agree_with_scikit_learn():
    points = np.random.default_rng(0).integers(0, 9, (300, 20)).astype(float)
    answers = points[:, 0] + points[:, 1] > 9
    model = GradientBoostingClassifier(n_estimators=12, random_state=0).fit(points, answers)
    trees = estimators.exported(model, [])
    assert [trees.probability(point) for point in points] == pytest.approx(model.predict_proba(points)[:, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1"),
        ('{"kind": "none"}', "`html`, `grid` or `page`"),
        ('{"html": "<p>"}', "no <table> number 0"),
        ('{"page": "gone.html"}', "no page"),
        ('{"grid": [["a"]], "rows": "HD"}', "2 row labels for 1 rows"),
        ('{"grid": [["a"]], "rows": "X"}', r"\$.rows"),
        ('{"grid": [["a"]], "split": "check"}', "has the split 'train'"),
    ],
)
def test_a_bad_labels_file_is_named(tmp_path, line, message):
    (tmp_path / "ours.jsonl").write_text(line)
    with pytest.raises(UsageError, match=message):
        examples.load([tmp_path], "train")


def test_models_in_another_format_are_refused(tmp_path):
    shutil.copytree(trained.SHIPPED, tmp_path, dirs_exist_ok=True)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 0}))
    with pytest.raises(UsageError, match="format 0"):
        trained.load(tmp_path)
