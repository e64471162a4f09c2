import json
import subprocess
import sys

import pytest

import genetide as gt
from genetide.cli import main
from genetide.export.folder import write_results
from genetide.io import write_table


def run(*arguments):
    return main([str(argument) for argument in arguments])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".h5"}


@pytest.mark.parametrize(
    "names", [["network"], ["horseshoe"], ["clusters"], ["network", "clusters"]]
)
def test_a_saved_result_gives_the_same_folder_again(names, request, tmp_path):
    (first := tmp_path / "first").mkdir()
    write_results(first, *map(request.getfixturevalue, names))
    assert run("report", first, "--out", tmp_path / "second") == 0
    assert contents(tmp_path / "second") == contents(first)
    assert {"report.html", "summary.json"} < set(contents(first))


def test_a_report_replaces_only_itself(network, clusters, tmp_path, capsys):
    network.write(tmp_path)
    before = contents(tmp_path)
    assert run("report", tmp_path / "network.h5") == 0
    clusters.save(tmp_path / "other.h5")
    assert run("report", tmp_path / "other.h5") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert run("report", tmp_path / "other.h5", "--overwrite") == 0
    assert b"<title>Gene clusters" in contents(tmp_path)["report.html"]


def test_a_folder_a_saved_file_and_a_table_score_alike(network, simulation, tmp_path, capsys):
    network.write(tmp_path)
    write_table(simulation.truth, tmp_path / "gold.tsv")
    wanted = gt.score(network, simulation.truth)
    for name in ("", "network.h5", "edges.tsv"):
        assert run("score", tmp_path / name, tmp_path / "gold.tsv", "--json") == 0
        assert json.loads(capsys.readouterr().out) == pytest.approx(wanted.summary())
    assert run("score", tmp_path, tmp_path / "gold.tsv") == 0
    assert f"Average precision  {wanted.average_precision:.3f}" in capsys.readouterr().out


def test_export_finds_the_result_that_has_the_format(network, clusters, tmp_path, capsys):
    write_results(tmp_path, network, clusters)
    assert run("export", tmp_path, "--out", tmp_path / "x.cdt") == 0
    assert (tmp_path / "x.cdt").read_text("utf-8").startswith("UNIQID\tNAME\tGWEIGHT\t")
    for name, words in [("x.cdt", "--overwrite"), ("x.gmt", "two results"), ("x.doc", "graphml")]:
        assert run("export", tmp_path, "--out", tmp_path / name) == 2
        assert words in capsys.readouterr().err


def test_writing_a_folder_loads_no_heavy_library(network, clusters, tmp_path):
    write_results(tmp_path, network, clusters)
    script = (
        "import sys; from genetide.cli import main; "
        "assert main(['report', '.', '--out', 'again', '--quiet']) == 0; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    heavy = {"anndata", "matplotlib", "networkx", "plotly", "scipy.stats", "sklearn", "xarray"}
    assert not heavy & set(loaded.split())


def test_a_tilde_is_the_home_folder_everywhere(network, simulation, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(tmp_path)
    network.write("~/results")
    assert gt.score("~/results", simulation.truth).calls
    # A shell leaves the tilde of --out=~/name alone.
    for command, name in [("export", "mine.sif"), ("report", "mine.html")]:
        (home / name).write_text("mine")
        assert run(command, home / "results", f"--out=~/{name}") == 2
        assert (home / name).read_text() == "mine"
    assert list(tmp_path.iterdir()) == [home]
    network.save("~old.h5")
    assert gt.load("~old.h5").edges.equals(network.edges)
