"""Data flows one way, so a part of the package imports only the parts before it."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "python/genetide"
ORDER = """
    errors _native data runtime depth io prepare simulate results clustering network pipeline
    storage analysis views plots report export cli __main__""".split()  # noqa: SIM905


def imported_parts(nodes):
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = [f"{origin}{alias.name}".split(".") for alias in node.names]
            yield from (name[1] for name in names if name[0] == "genetide" and name[1] in ORDER)


def test_no_part_imports_a_later_one():
    backward = []
    for path in sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        tree = ast.parse(path.read_text(encoding="utf-8"))
        # A result's methods, such as `save`, hand it on to a later part when they are called.
        nodes = tree.body if part == "results" else ast.walk(tree)
        later = ORDER[ORDER.index(part) + 1 :]
        backward += [(path.name, other) for other in imported_parts(nodes) if other in later]
    assert not backward
