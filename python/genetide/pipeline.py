"""Both halves in one: clusters of the genes that change, and the regulators that drive them."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from genetide.clustering import cluster
from genetide.clustering.profiles import NOT_CHOSEN
from genetide.data import Expression
from genetide.network.design import read_design
from genetide.network.infer import infer_network
from genetide.network.knowledge import find_knockouts, read_inputs
from genetide.prepare.change import UNCHANGING, changing_genes, choose_changing
from genetide.prepare.genes import Genes, find_genes, listed_genes
from genetide.results.clusters import Clusters
from genetide.results.network import Network

_LEAST_GENES = 300


def clusters_and_drivers(
    data: Expression,
    *,
    regulators: Genes | None = None,
    inputs: Iterable[str] = (),
    knockouts: Mapping[str, Iterable[str]],
    **shared: Any,
) -> tuple[Clusters, Network]:
    """`shared` are options that `cluster` and `infer_network` both take."""
    # What the network would refuse is found now, and not after the clustering.
    design = read_design(data)
    read_inputs(data, inputs, design)
    find_knockouts(data, knockouts, design)
    if regulators is not None:
        regulators = list(listed_genes(regulators, data))
        find_genes(data, regulators, what="regulators")

    genes, note = choose_changing(changing_genes(data), _LEAST_GENES)
    logging.getLogger("genetide").info(note)
    clusters = cluster(data, genes=genes, **shared)
    reasons = clusters.set_aside.replace(NOT_CHOSEN, UNCHANGING)
    clusters = replace(clusters, set_aside=reasons, notes=(note, *clusters.notes))
    return clusters, infer_network(
        data, regulators=regulators, targets=clusters, inputs=inputs, knockouts=knockouts, **shared
    )
