import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from genetide import InputError, read_expression


def tsv(table, **options):
    return table.to_csv(sep="\t", lineterminator="\n", **options)


DIALECTS = {
    "tsv": tsv,
    "csv": lambda t: t.to_csv(),
    "write.csv": lambda t: t.to_csv(index_label="", quoting=csv.QUOTE_NONNUMERIC),
    "write.csv2": lambda t: t.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC),
    "write.table": lambda t: t.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "short header": lambda t: tsv(t, index_label=False),
    "row numbers": lambda t: t.reset_index().to_csv(),
    "names last": lambda t: tsv(t.assign(gene=t.index), index=False),
    "windows": lambda t: "\ufeff" + t.to_csv(lineterminator="\r\n"),
    "old mac": lambda t: t.to_csv(lineterminator="\r"),
    "title": lambda t: "Heat shock, second try\nExported:\ttoday\n\n" + tsv(t),
    "hash header": lambda t: "# made by a script\n#" + tsv(t),
    "blank rows": lambda t: tsv(t).replace("\ng3\t", "\n\n\t\t\n  \ng3\t") + "\t\t\n",
    "empty first column": lambda t: "".join("," + line for line in t.to_csv().splitlines(True)),
    "wide comment": lambda t: tsv(t).replace("\n", "\n# raw" + "\t" * 20 + "\n", 1),
    "trailing separator": lambda t: tsv(t).replace("\n", "\t\n"),
    "groups above": lambda t: "\t" + "\t".join(["batch 1"] * t.shape[1]) + "\n" + tsv(t),
    "units below": lambda t: tsv(t).replace("\n", "\n" + "\treads" * t.shape[1] + "\n", 1),
    "total row": lambda t: tsv(pd.concat([t, t.sum().to_frame("Total").T])),
    "thousands": lambda t: tsv(t.map("{:,}".format)),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same_table(dialect, counts, sheet, write, same):
    unrounded = counts + 0.25 * (counts % 2)
    data = read_expression(write(DIALECTS[dialect](unrounded)), sheet)
    same(data, unrounded)
    assert data.is_counts


@pytest.mark.parametrize("ending", ["tsv.gz", "csv.bz2", "txt.xz"])
def test_compressed(ending, counts, tmp_path, same):
    path = tmp_path / f"counts.{ending}"
    counts.to_csv(path)
    same(read_expression(path), counts)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="cannot read"):
        read_expression(path)


def test_workbook_with_a_cover_page_and_a_sheet(counts, sheet, tmp_path, same):
    path = tmp_path / "study #2.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Supplementary table 1"]).to_excel(book, sheet_name="About", header=False)
        counts.to_excel(book, sheet_name="Counts", startrow=2, startcol=1)
        sheet.to_excel(book, sheet_name="Samples", index=False)
    book = openpyxl.load_workbook(path)
    book["Counts"]["B5"] = datetime.datetime(2020, 3, 1)
    book.save(path)
    data = read_expression(path, f"{path}#Samples")
    same(data, counts)
    assert data.samples["time"].tolist() == sheet["time"].tolist()
    with pytest.raises(InputError, match="no worksheet 'Other'"):
        read_expression(f"{path}#Other")


def test_featurecounts(counts, sheet, write, same):
    table = counts.rename(columns="/runs/star/{}_Aligned.sortedByCoord.out.bam".format)
    for name, value in {"Length": 900, "Strand": "+;+", "End": 9, "Start": 1, "Chr": 1}.items():
        table.insert(0, name, value)
    text = '# Program:featureCounts v2; Command:"featureCounts" "-a" "a.gtf"\n'
    same(read_expression(write(text + tsv(table, index_label="Geneid")), sheet), counts)


def test_salmon_keeps_symbols_and_fractions(counts, write, same):
    unrounded = counts + 0.125
    table = unrounded.copy()
    table.insert(0, "gene_name", ["NA", *(f"Sym{i}" for i in range(79))])
    data = read_expression(write(tsv(table, index_label="gene_id")), counts=True)
    same(data, unrounded)
    assert data.genes["symbol"].tolist() == table["gene_name"].tolist()


def test_entrez_identifiers_stay_names(write):
    data = read_expression(write("id\tsymbol\ta\tb\n7157\tTP53\t1\t2\n1956\tEGFR\t3\t4\n"))
    assert data.genes["symbol"].to_dict() == {"7157": "TP53", "1956": "EGFR"}


GEO = """!Series_title\t"A study"
!Sample_title\t"early"\t"late"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"time: 30 min"\t"sex: f"
!Sample_characteristics_ch1\t"sex: m"\t"time: 2 h"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"1007_s_at"\t7.5\tnull
"1053_at"\t8.25\t9.5
!series_matrix_table_end
"""


def test_geo_series_matrix_brings_its_design(write):
    data = read_expression(write(GEO))
    np.testing.assert_array_equal(data.values, [[7.5, np.nan], [8.25, 9.5]])
    assert (data.samples["time"].tolist(), data.time_unit) == ([30, 120], "min")
    by_title = pd.DataFrame({"sample": ["late", "early"], "time": [2, 1]})
    assert read_expression(write(GEO), by_title).samples["time"].to_dict() == {"GSM1": 1, "GSM2": 2}


def test_gct(write):
    old = read_expression(write("#1.2\n2\t2\nName\tDescription\ta\tb\nx\tABC\t1\t2\ny\tna\t3\t4\n"))
    assert old.genes["symbol"].tolist() == ["ABC", None]
    text = "#1.3\n2\t2\t1\t1\nid\tscore\ta\tb\ntime\tna\t0\t5\nx\t9\t1\t2\ny\t8\t3\t4\n"
    new = read_expression(write(text))
    assert new.values.to_numpy().tolist() == old.values.to_numpy().tolist() == [[1, 2], [3, 4]]
    assert new.samples["time"].tolist() == [0, 5]


def test_cdt(write):
    data = read_expression(
        write(
            "GID\tYORF\tNAME\tGWEIGHT\t0\t7\t14\nAID\t\t\t\tARRY0X\tARRY1X\tARRY2X\n"
            "EWEIGHT\t\t\t\t1\t1\t1\nGENE1X\tYPL256C\tCLN2   a cyclin\t1\t-0.5\t\t1\n"
            "GENE0X\tYKR012C\t  role unknown\t1\t0.1\t0.2\t-1\n"
        )
    )
    np.testing.assert_array_equal(data.values, [[-0.5, np.nan, 1], [0.1, 0.2, -1]])
    assert data.genes["symbol"].to_dict() == {"YPL256C": "CLN2", "YKR012C": None}
    assert data.samples["time"].tolist() == [0, 7, 14]


@pytest.mark.parametrize("prefix", ["__", ""])
def test_htseq_folder(prefix, counts, sheet, write, tmp_path, same):
    for order, name in enumerate(counts):
        rows = tsv(counts[name].iloc[:: -1 if order % 2 else 1], header=False)
        write(f"{rows}{prefix}no_feature\t99999\n", f"htseq/{name}_L1.counts.txt")
    data = read_expression(tmp_path / "htseq", write(tsv(sheet, index=False), "htseq/sheet.tsv"))
    assert data.values.shape == counts.shape
    for name, time in zip(sheet["sample"], sheet["time"], strict=True):
        assert data.values[f"{name}_L1"].to_dict() == counts[name].to_dict()
        assert data.samples.loc[f"{name}_L1", "time"] == time
    write("g1\t5\n", "htseq/short.txt")
    with pytest.raises(InputError, match="different genes"):
        read_expression(tmp_path / "htseq")


@pytest.mark.parametrize(("forward", "column"), [(2, 98), (97, 97), (50, 100), (72, None)])
def test_star_folder_chooses_the_strand(forward, column, write, tmp_path):
    for name in ("a", "b"):
        text = f"N_unmapped\t9\t9\t9\nN_noFeature\t5\t900\t5\nx\t100\t{forward}\t{100 - forward}\n"
        write(text, f"star/{name}_ReadsPerGene.out.tab")
    if column is None:
        with pytest.raises(InputError, match="--strand"):
            read_expression(tmp_path / "star")
    else:
        assert read_expression(tmp_path / "star").values.loc["x"].to_dict() == {
            "a": column,
            "b": column,
        }
    assert read_expression(tmp_path / "star", strand="forward").values.iat[0, 0] == forward


def test_frames_and_arrays(counts, sheet, same):
    same(read_expression(counts.astype("Int64"), sheet), counts)
    same(read_expression(counts.reset_index(), sheet.set_index("sample")), counts)
    data = read_expression(counts.to_numpy(), sheet)
    same(data, counts.set_axis([str(at) for at in range(len(counts))]))
    assert read_expression(data) is data
    with pytest.raises(InputError, match="genes must be rows"):
        read_expression(counts.to_numpy().T, sheet)


def test_result_does_not_share_memory_with_the_input():
    array = np.arange(6.0).reshape(2, 3)
    data = read_expression(array)
    array[:] = -1
    assert data.values.iat[0, 0] == 0


def test_long_table_brings_its_design(counts, sheet, write, same):
    long = counts.reset_index().melt("gene", var_name="sample").merge(sheet)
    for given in (long, write(long.to_csv(index=False))):
        data = read_expression(given)
        same(data, counts)
        assert data.samples["condition"].tolist() == sheet["condition"].tolist()
    with pytest.raises(InputError, match="duplicate rows for gene 'NA'"):
        read_expression(pd.concat([long, long.head(1)]))


@pytest.mark.parametrize("sparse", [False, True])
def test_anndata(sparse, counts, sheet, tmp_path, same):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    raw = counts.to_numpy().T
    annotated = anndata.AnnData(
        np.log1p(raw),
        obs=sheet.set_index("sample"),
        var=pd.DataFrame({"gene_symbol": counts.index.str.upper().to_numpy()}, counts.index),
        layers={"counts": csr_matrix(raw) if sparse else raw},
    )
    annotated.write_h5ad(tmp_path / "study.h5ad")
    for given in (annotated, tmp_path / "study.h5ad"):
        data = read_expression(given)
        same(data, counts)
        assert data.samples["time"].tolist() == sheet["time"].tolist()
        assert data.genes.loc["g1", "symbol"] == "G1"
        same(read_expression(given, layer="X"), np.log1p(counts))
        with pytest.raises(InputError, match="no layer 'raw'"):
            read_expression(given, layer="raw")


def test_transposed_tables_are_turned(counts, sheet, write, same):
    counts = counts.rename(index={counts.index[-1]: "GC"})
    same(read_expression(write(tsv(counts.T)), sheet), counts)
    same(read_expression(sheet.join(counts.T, on="sample")), counts)
    timed = counts.iloc[:, :4].set_axis(["0h", "1h", "2h", "4h"], axis=1)
    same(read_expression(timed.T), timed)
