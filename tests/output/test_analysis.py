from dataclasses import replace

import networkx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

import genetide as gt

ENDS = ["regulator", "target"]


def drawn_graphs(network):
    for draw in range(len(network.persistence)):
        graph = networkx.DiGraph(network.draws.query(f"draw == {draw}")[ENDS].values.tolist())
        graph.add_nodes_from(network.regulators)
        yield graph


def test_hubs_and_betweenness_agree_with_networkx(network):
    graphs = list(drawn_graphs(network))
    between = [networkx.betweenness_centrality(graph, normalized=False) for graph in graphs]
    for table, measure, values in [
        (network.hubs(), "targets", [dict(graph.out_degree) for graph in graphs]),
        (network.betweenness(draws=10**4), "betweenness", between),
    ]:
        values = pd.DataFrame(values)[table.index]
        np.testing.assert_allclose(table[measure], values.mean(), rtol=1e-6)
        assert table[measure].is_monotonic_decreasing and table[measure].iloc[0] > 0
        inside = (values >= table["lower"] - 1e-5) & (values <= table["upper"] + 1e-5)
        assert (inside.mean() >= 0.95).all()
        assert (table["upper"] > table["lower"]).any()


def test_the_true_hub_comes_first(network, horseshoe, simulation):
    degrees = simulation.truth["regulator"].value_counts()
    hubs = network.hubs()
    assert hubs.index[0] == degrees.index[0]
    assert hubs["called"].sum() == (network.edges["probability"] >= 0.5).sum()
    assert horseshoe.hubs()[["lower", "upper"]].isna().all(axis=None)


PAIRS = pd.DataFrame([(f"r{r}", f"t{t}") for r in range(5) for t in range(8)], columns=ENDS)


@given(
    st.lists(
        st.sampled_from([0, 0.1, 0.5, 1]) | st.floats(0, 1).map(lambda p: round(p, 4)),
        min_size=40,
        max_size=40,
    ),
    st.lists(st.booleans(), min_size=40, max_size=40),
)
def test_scores_agree_with_scikit_learn(weights, truth):
    assume(0 < sum(truth) < 40)
    score = gt.score(PAIRS.assign(probability=weights), PAIRS.assign(weight=np.multiply(truth, 1)))
    assert score.average_precision == pytest.approx(metrics.average_precision_score(truth, weights))
    assert score.roc_area == pytest.approx(metrics.roc_auc_score(truth, weights))
    partial = metrics.roc_auc_score(truth, weights, max_fpr=0.05)
    assert score.partial_roc_area == pytest.approx(partial)
    assert score.mcc == pytest.approx(metrics.matthews_corrcoef(truth, np.array(weights) >= 0.5))
    table = score.calibration
    assert table["pairs"] @ table["observed"] == pytest.approx(sum(truth))
    assert table["pairs"] @ table["probability"] == pytest.approx(sum(weights))


def test_unlisted_pairs_tie_for_last_place(network, simulation):
    edges, kept = network.edges, network.edges.index < 4
    zeroed = replace(network, edges=edges.assign(probability=edges["probability"] * kept))
    cut = gt.score(replace(network, edges=edges[kept]), simulation.truth)
    assert cut.summary() == gt.score(zeroed, simulation.truth).summary()
    assert cut.pairs == 12 * 11
    assert cut.average_precision < gt.score(network, simulation.truth).average_precision


def test_a_gold_standard_may_use_symbols_signs_and_other_genes(network, simulation):
    truth = simulation.truth
    symbols = network.genes["symbol"].dropna().str.upper().to_dict()
    extra = pd.DataFrame({"regulator": ["elsewhere", "G7"], "target": "G7", "weight": 1})
    gold = pd.concat([truth.replace(symbols).rename(columns={"effect": "weight"}), extra])
    plain, varied = gt.score(network, truth).summary(), gt.score(network, gold).summary()
    assert varied == plain | {"left_out": 2}
    regulators, targets = set(truth["regulator"]), set(truth["target"])
    known = gt.score(network, truth, known_only=True)
    assert known.pairs == len(regulators) * len(targets) - len(regulators & targets)


def test_clusters_cannot_be_scored(clusters):
    with pytest.raises(gt.InputError, match="only a network"):
        gt.score(clusters, PAIRS)


def test_a_gold_standard_of_other_genes_is_refused(network):
    with pytest.raises(gt.InputError, match=r"named like 'r0'"):
        gt.score(network, PAIRS)
