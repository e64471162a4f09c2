import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from genetide import InputError
from genetide.io import write_summary, write_table
from genetide.runtime.disk import output_folder


def listing(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_failure_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / "a" / "b", ["x"]) as stage:
        (stage / "x").write_text("half")
        raise KeyboardInterrupt
    assert not listing(tmp_path)


def test_earlier_results_are_kept_unless_replaced_whole(tmp_path):
    before = {"x": "old", "y": "old", "notes": "mine"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="--overwrite"), output_folder(tmp_path, ["x", "y"]):
        pytest.fail("the work must not start")
    with pytest.raises(OSError), output_folder(tmp_path, ["x", "y"], overwrite=True) as stage:
        (stage / "x").write_text("new")
        raise OSError
    assert listing(tmp_path) == before
    with output_folder(tmp_path, ["x", "y"], overwrite=True) as stage:
        (stage / "x").write_text("new")
    assert listing(tmp_path) == {"x": "new", "notes": "mine"}


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_unusable_folder_is_found_first(folder, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="file"), output_folder(tmp_path / folder, ["x"]):
        pytest.fail("the work must not start")


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame(
        {"=h": ["=1+1", "@a\tb", None], "n": pd.array([-1, None, 2]), "x": [-0.5, np.nan, 1 / 3]}
    )
    write_table(table, tmp_path / "t.tsv", digits=3)
    with (tmp_path / "t.tsv").open(newline="") as file:
        assert list(csv.reader(file, delimiter="\t")) == [
            ["'=h", "n", "x"],
            ["'=1+1", "-1", "-0.5"],
            ["'@a\tb", "", ""],
            ["", "2", "0.333"],
        ]


def test_summary_is_strict_json(tmp_path):
    summary = {
        "a": np.array([1.5, np.nan]),
        "b": pd.Series({"g": np.inf}),
        3: (np.True_, Path("p")),
    }
    write_summary(summary, tmp_path / "s.json")
    read = json.loads((tmp_path / "s.json").read_text())
    assert read == {"a": [1.5, None], "b": {"g": None}, "3": [True, "p"]}


def test_long_tables_are_written_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr("genetide.io.write._CELLS_AT_ONCE", 10)
    table = pd.DataFrame(
        {
            "gene": ["nan", "b", "c", "d", "e"],
            "x": [0.5, np.nan, 2, 3, 4],
            "y": [np.nan, np.nan, 1e-9, 7, 8],
            "n": range(5),
            "z": [1.5, 2, 3, 4, np.nan],
        }
    )
    write_table(table, tmp_path / "table.tsv")
    read = pd.read_csv(tmp_path / "table.tsv", sep="\t", keep_default_na=False, na_values=[""])
    pd.testing.assert_frame_equal(read, table)
