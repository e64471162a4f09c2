"""Every example of the README and the manual runs, a page at a time, from top to bottom."""

import logging
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot

import genetide as gt
from genetide.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(python|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def examples(text):
    """Each block's language and code. Blank lines in front keep the page's line numbers."""
    for block in BLOCK.finditer(text):
        indent, language, code = block.groups()
        code = re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
        yield language, "\n" * text.count("\n", 0, block.start(3)) + code


def run_page(page):
    namespace = {"__name__": "__main__"}
    for language, code in examples(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page, "exec"), namespace)
        else:
            for line in re.findall(r"^\$ genetide (.*)", code.replace("\\\n", ""), re.MULTILINE):
                assert main(shlex.split(line, comments=True)) == 0, f"{page.name}: genetide {line}"


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """G1 to G6 are the regulators. G1, G2 and G3 each activate 12 genes and repress 12."""
    genes = [f"G{number}" for number in range(1, 121)]
    wiring = {"regulator": genes[:3] * 24, "target": genes[6:78], "effect": [2.5, -2.5] * 36}
    simulation = gt.simulate_network(
        genes=genes,
        regulators=6,
        wiring=pd.DataFrame(wiring),
        times=12,
        conditions=2,
        paired=False,
        persistence=0.2,
        dispersions=0.03,
        rng=1,
    )
    folder = tmp_path_factory.mktemp("reader")
    simulation.data.values.astype(int).to_csv(folder / "counts.tsv", sep="\t")
    simulation.data.samples.to_csv(folder / "samples.tsv", sep="\t")
    (folder / "regulators.txt").write_text("\n".join(simulation.regulators) + "\n")
    return folder


@pytest.fixture
def reader(readers_files, tmp_path, monkeypatch):
    """A fresh folder with those files. What a page sets for the whole process is undone."""
    shutil.copytree(readers_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    logger = logging.getLogger("genetide")
    level = logger.level
    yield
    logger.setLevel(level)
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, reader):
    run_page(page)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("- Item\n\n  ```python\n  1 / 0\n  ```\n", ZeroDivisionError),
        ("```console\n$ genetide check counts.tsv \\\n    --no-such-option\n```\n", AssertionError),
    ],
)
def test_a_broken_example_is_noticed(text, error, reader):
    Path("page.md").write_text(text)
    with pytest.raises(error):
        run_page(Path("page.md"))


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert set(dir(gt)) <= set(re.findall(r"^::: genetide\.(\w+)", reference, re.MULTILINE))
