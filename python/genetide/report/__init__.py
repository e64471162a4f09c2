"""One HTML page that shows a network, clusters or both, and needs no connection.

The page carries numbers, and the browser draws them with plotly.js. So no plotting library is
imported here, and every picture can be zoomed and searched.
"""

import hashlib
import json
import os
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from genetide.errors import InputError
from genetide.io.strict_json import plain
from genetide.report.body import page_body, page_title
from genetide.report.markup import render, tag
from genetide.report.payload import pack_results
from genetide.results.clusters import Clusters
from genetide.results.network import Network
from genetide.runtime.disk import replacing

_MOST_BYTES = 9_800_000
_SCRIPTS = ["payload", "elements", "charts", "clusters", "network", "lookup", "main"]
# The browser itself then refuses any request that a library or a gene's name might make.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def write_report(path: str | os.PathLike[str], *results: Network | Clusters) -> None:
    """Write the page for a `Network`, a `Clusters`, or one of each."""
    networks = [result for result in results if isinstance(result, Network)]
    clusterings = [result for result in results if isinstance(result, Clusters)]
    if not results or len(networks[:1] + clusterings[:1]) != len(results):
        raise InputError("a report shows a network, clusters, or one of each")
    network, clusters = next(iter(networks), None), next(iter(clusterings), None)

    assets = files(__name__) / "assets"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="genetide-results", content=_identity(results)),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", f"{page_title(network, clusters)} - genetide"),
        tag("style", (assets / "report.css").read_text("utf-8")),
    )
    body = "".join(map(render, page_body(network, clusters)))
    start = f'<!DOCTYPE html>\n<html lang="en">{render(head)}\n<body>{body}\n'
    own = b"\n".join((assets / f"{name}.js").read_bytes() for name in _SCRIPTS)
    parts = [start.encode(errors="backslashreplace"), b"<script>", _plotly(), b"</script>\n"]
    room = _MOST_BYTES - sum(map(len, parts)) - len(own)
    parts += [b'<script type="text/plain" id="payload">', pack_results(network, clusters, room)]
    parts += [b'</script>\n<script type="module">\n', own, b"</script>\n</body></html>\n"]
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(parts)


def is_report_of(path: Path, *results: Network | Clusters) -> bool:
    """Whether this file is a report of the same results, so that replacing it loses nothing."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f'content="{_identity(results)}"'.encode() in file.read(500)


def _identity(results: tuple[Network | Clusters, ...]) -> str:
    runs = sorted(json.dumps(plain([r.settings, r.diagnostics]), default=str) for r in results)
    return hashlib.sha256("".join(runs).encode()).hexdigest()


def _plotly() -> bytes:
    """Found without importing plotly, which in turn would import IPython where that exists."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("the report needs the package plotly")
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes()
