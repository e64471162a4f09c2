import pandas as pd
import pytest

from genetide import InputError, read_edge_table, read_expression, read_gene_list


@pytest.mark.parametrize(
    "text",
    [
        "TF\nNA\n1-Mar",
        "\ufeff# chosen, by eye\r\n TF \r\n\r\nNA\r\nTF\r\n1-Mar\r\n",
        "Gene\nTF\nNA\n1-Mar\n",
        "TF, NA, 1-Mar\n",
        "rank\tsymbol\n1\tTF\n2\tNA\n3\t1-Mar\n",
        '"x"\n"1" "TF"\n"2" "NA"\n"3" "1-Mar"\n',
        '"","x"\n"1","TF"\n"2","NA"\n"3","1-Mar"\n',
    ],
)
def test_gene_lists(text, write):
    assert read_gene_list(write(text)) == ["TF", "NA", "1-Mar"]


@pytest.mark.parametrize(
    "text",
    [
        "regulator\ttarget\tweight\na\tb\t0.5\nNA\tc\t1\na\tb\t0.25\n",
        "My prior\n\nTarget;TF;Score;why\nb;a;0,5;ChIP\nc;NA;1;motif\n",
        "a b 0.5\nNA c 1\n",
    ],
)
def test_edge_tables(text, write):
    edges = read_edge_table(write(text))
    assert edges.to_dict("list") == {
        "regulator": ["a", "NA"],
        "target": ["b", "c"],
        "weight": [0.5, 1],
    }
    pd.testing.assert_frame_equal(read_edge_table(edges), edges)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("regulator,gene\na,b\n", "needs the columns"),
        ("regulator,target\n", "no edges"),
        ("regulator,target\na,\n", "lacks a gene"),
        ("regulator,target,weight\na,b,high\n", "'a' -> 'b' has a weight"),
        ("regulator,target,weight\na,b,0.1\na,c,\n", "'a' -> 'c' has a weight that is empty"),
    ],
)
def test_bad_edge_tables(text, cause, write):
    with pytest.raises(InputError, match=cause):
        read_edge_table(write(text))


def test_the_column_of_weights_may_have_any_name(write):
    path = write("regulator,target,score,Log_odds\na,b,1,3\n")
    assert read_edge_table(path, weights="Log_odds")["weight"].tolist() == [3]


def test_annotations_add_symbols(counts, write):
    data = read_expression(counts, annotations=write("ORF\tgene\ng1\tCLN2\nother\tX\ng2\t\n"))
    assert data.genes["symbol"].dropna().to_dict() == {"g1": "CLN2"}
    with pytest.raises(InputError, match="none of the genes"):
        read_expression(counts, annotations=write("ORF\tgene\nother\tX\n"))
