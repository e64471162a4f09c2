import io
import os
import shutil
import subprocess
from dataclasses import fields, replace

import h5py
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import genetide as gt
from genetide.io.strict_json import plain
from genetide.storage.nodes import read_node, write_node


def assert_same(loaded, original):
    assert type(loaded) is type(original)
    for field in fields(original):
        got, wanted = getattr(loaded, field.name), getattr(original, field.name)
        if isinstance(wanted, pd.DataFrame):
            strict = not wanted.empty  # an empty column holds nothing to tell its type by
            pd.testing.assert_frame_equal(
                got,
                wanted,
                check_exact=True,
                check_dtype=strict,
                check_index_type=False,
                check_column_type=False,
                check_categorical=strict,
            )
        elif isinstance(wanted, pd.Series):
            pd.testing.assert_series_equal(
                got, wanted, check_dtype=wanted.dtype != object, check_index_type=False
            )
        elif isinstance(wanted, pd.Index):
            pd.testing.assert_index_equal(got, wanted, exact=False)
        elif isinstance(wanted, np.ndarray):
            np.testing.assert_array_equal(got, wanted, strict=True)
        else:
            assert plain(got) == plain(wanted)
            assert isinstance(got, tuple) == isinstance(wanted, tuple)


@pytest.mark.parametrize("name", ["network", "horseshoe", "clusters", "drivers"])
def test_a_result_comes_back_as_it_was(name, request, tmp_path):
    result = request.getfixturevalue(name)
    result.save(tmp_path / "result.h5")
    loaded = gt.load(tmp_path / "result.h5")
    assert_same(loaded, result)
    assert repr(loaded) == repr(result)
    assert [path.name for path in tmp_path.iterdir()] == ["result.h5"]


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=80)


@given(st.lists(TEXT, min_size=3, max_size=3), st.lists(TEXT | st.none(), min_size=2, max_size=2))
def test_any_annotations_come_back(headings, cells):
    text = [np.nan if cell is None else cell for cell in cells]
    columns = [pd.Series(text), pd.Series([1, None], dtype="Int64"), pd.Series([("a", "b"), 2])]
    genes = pd.concat(columns, axis=1).set_axis(headings, axis=1)
    with h5py.File(io.BytesIO(), "w") as file:
        write_node(file, "genes", genes)
        pd.testing.assert_frame_equal(read_node(file["genes"]), genes)


def test_the_digest_follows_values_names_and_design(simulation, horseshoe):
    data = simulation.data
    assert horseshoe.settings["input_digest"] == replace(data, source="elsewhere").digest()
    changed = [
        replace(data, values=data.values + np.eye(*data.values.shape)),
        replace(data, values=data.values.rename(index={"G5": "other"})),
        replace(data, samples=data.samples.assign(time=data.samples["time"] * 2)),
    ]
    assert len({data.digest(), *(other.digest() for other in changed)}) == 4


def test_a_failed_save_keeps_the_earlier_file(network, clusters, tmp_path):
    clusters.save(tmp_path / "result.h5")
    with pytest.raises(TypeError):
        replace(network, persistence=np.array([object()])).save(tmp_path / "result.h5")
    assert_same(gt.load(tmp_path / "result.h5"), clusters)
    assert len(list(tmp_path.iterdir())) == 1


def test_only_a_file_is_replaced(network, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(gt.InputError, match="not a file"):
            network.save(path)
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.999])
def test_a_truncated_file_is_refused(clusters, tmp_path, kept):
    path = tmp_path / "cut.h5"
    clusters.save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(gt.InputError, match=r"cut\.h5 is cut short"):
        gt.load(path)


def test_a_flipped_bit_is_refused(clusters, tmp_path):
    path = tmp_path / "damaged.h5"
    clusters.save(path)
    with h5py.File(path) as file:
        offset = file["draws"].id.get_chunk_info(0).byte_offset
    content = bytearray(path.read_bytes())
    content[offset + 5] ^= 1
    path.write_bytes(content)
    with pytest.raises(gt.InputError, match="damaged"):
        gt.load(path)


def test_newer_and_foreign_files_are_named(network, tmp_path):
    network.save(tmp_path / "newer.h5")
    with h5py.File(tmp_path / "newer.h5", "r+") as file:
        file.attrs["format_version"] = 2
    h5py.File(tmp_path / "foreign.h5", "w").close()
    (tmp_path / "table.h5").write_text("gene\tcluster\n")
    for name, words in [
        ("newer", "newer genetide.*format 2"),
        ("foreign", "not a result of genetide"),
        ("table", "not a saved result"),
        ("absent", "does not exist"),
    ]:
        with pytest.raises(gt.InputError, match=words):
            gt.load(tmp_path / f"{name}.h5")


def test_r_reads_the_file(network, clusters, tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    network.save(tmp_path / "network.h5")
    clusters.save(tmp_path / "clusters.h5")
    script = """
        if (!requireNamespace("rhdf5", quietly = TRUE)) quit(status = 77)
        network <- rhdf5::h5dump("network.h5")
        edges <- data.frame(network$edges[network$edges$`_columns`[1:3]])
        membership <- t(rhdf5::h5read("clusters.h5", "membership/values"))
        cat(nrow(edges), edges$target[1], sum(edges$probability), dim(membership), sep = "\\n")
    """
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("rhdf5 is not installed")
    assert done.returncode == 0, done.stderr
    count, target, total, *shape = done.stdout.splitlines()
    assert (int(count), target) == (len(network.edges), network.edges["target"][0])
    assert float(total) == pytest.approx(network.edges["probability"].sum())
    assert tuple(map(int, shape)) == clusters.membership.shape
