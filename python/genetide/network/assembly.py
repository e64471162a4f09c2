"""Puts a model's findings together with what they were found in."""

import logging
from dataclasses import fields
from typing import Any

import pandas as pd

from genetide.data import Expression
from genetide.network.advice import advise
from genetide.network.choice import Choice
from genetide.network.findings import Findings
from genetide.network.question import Question
from genetide.results.network import Network

_log = logging.getLogger("genetide")


def assemble(
    data: Expression,
    choice: Choice,
    question: Question,
    findings: Findings,
    settings: dict[str, Any],
) -> Network:
    points, verdict = question.design.table(), findings.diagnostics["verdict"]
    _log.log(logging.INFO if findings.converged else logging.WARNING, verdict)
    parts = {field.name: getattr(findings, field.name) for field in fields(findings)}
    parts["edges"] = _with_symbols(findings.edges, data)
    parts["input_effects"] = _with_symbols(findings.input_effects, data)
    left_out = {"not_found": choice.not_found, "dropped_samples": data.dropped_samples}
    parts["diagnostics"] = findings.diagnostics | left_out
    only_targets = pd.DataFrame(question.levels.logs, question.targets)[question.own < 0]
    levels = pd.concat([question.regulators, only_targets])
    return Network(
        **parts,
        regulators=question.regulators.index.rename("regulator"),
        levels=levels.set_axis(points.index, axis=1).rename_axis("gene"),
        inputs=question.inputs.set_axis(points.index, axis=1).rename_axis("input"),
        points=points,
        genes=data.genes,
        set_aside=choice.set_aside,
        settings=settings,
        notes=(*data.notes, *filter(None, [choice.note]), verdict),
        advice=tuple(advise(question, findings)),
        time_unit=data.time_unit,
    )


def _with_symbols(edges: pd.DataFrame, data: Expression) -> pd.DataFrame:
    if "symbol" not in data.genes:
        return edges
    sides = [side for side in ("regulator", "target") if side in edges]
    return edges.assign(
        **{f"{side}_symbol": edges[side].map(data.genes["symbol"]) for side in sides}
    )
