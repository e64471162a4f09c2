import pandas as pd
import pytest

from genetide import InputError, read_expression


def design(data):
    return data.samples[["time", "condition", "replicate"]].to_numpy().tolist()


def text(sheet):
    return sheet.to_csv(index=False)


TYPED = {
    "shuffled": lambda s: text(s.sample(frac=1, random_state=1).iloc[:, ::-1]),
    "capitals": lambda s: text(s.rename(columns=lambda name: f" {name.upper()} ")),
    "title": lambda s: "\ufeffSamples,,,\nBy:,me,,\n,,,\n" + text(s).replace("\n", "\n\n"),
    "row names of R": lambda s: s.set_index("sample").to_csv(sep="\t", index_label=False),
    "other headings": lambda s: text(
        s.set_axis(["Library", "Time (min)", "Strain", "Rep"], axis=1)
    ),
    "units": lambda s: text(s.assign(time=s["time"].map({0: "0", 30: "30min", 120: "2 h"}))),
    "lanes": lambda s: text(pd.concat([s.assign(fastq_1="L1.gz"), s.assign(fastq_1="L2.gz")])),
    "one slip": lambda s: text(s.assign(condition=["WT", *s["condition"][1:]])),
    "names in capitals": lambda s: text(s.assign(sample=s["sample"].str.upper())),
    "spare row": lambda s: text(s) + "lost,60,wt,a\n",
}


@pytest.mark.parametrize("way", TYPED)
def test_sheets_as_people_type_them(way, counts, sheet, write):
    data = read_expression(counts, write(TYPED[way](sheet)))
    assert design(data) == sheet[["time", "condition", "replicate"]].to_numpy().tolist()


def test_names_that_r_has_mangled(counts):
    table = counts.iloc[:, :3].set_axis(["X0h.1", "X0h.2", "wt.2h"], axis=1)
    sheet = pd.DataFrame({"sample": ["wt 2h", "0h-2", "0h-1"], "time": [3, 2, 1]})
    assert read_expression(table, sheet).samples["time"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.iloc[1:], "no row for sample 'wt-0-a'"),
        (lambda s: s.assign(sample=range(100, 112)), "names none of the samples"),
        (lambda s: pd.concat([s, s.head(1).assign(time=5)]), "'wt-0-a' that differ in 'time'"),
        (lambda s: s.assign(time=["early", *s["time"][1:]]), "'wt-0-a' has the time 'early'"),
        (lambda s: s.assign(time=[None, *s["time"][1:]]), "'wt-0-a' has no time"),
        (lambda s: s.assign(time=["1h", *s["time"][1:]]), "'30' has no unit"),
        (lambda s: s.assign(time=["1,440", *s["time"][1:]]), "'1,440' may have a decimal comma"),
        (lambda s: s.assign(time=["1.440", *s["time"][1:]]), "'1.440' may have a decimal point"),
        (lambda s: s.assign(condition=["", *s["condition"][1:]]), "empty for sample 'wt-0-a'"),
        (lambda s: s.assign(condition=["a"] * 6 + ["A"] * 6), "both 'a' and 'A'"),
        (lambda s: s.rename(columns={"time": "day"}).assign(hour=1), "choose with --time"),
    ],
)
def test_unclear_sheets_are_refused(change, cause, counts, sheet):
    with pytest.raises(InputError, match=cause):
        read_expression(counts, change(sheet))


def test_named_columns(counts, sheet):
    sheet = sheet.set_axis(["sample", "Age", "line", "diet"], axis=1).assign(Dose=["", "1,5"] * 6)
    data = read_expression(counts, sheet, time="age", condition="line,diet")
    assert data.samples.iloc[-1][["condition", "time"]].tolist() == ["mut_b", 120]
    assert data.sheet_column("dose").fillna(-1).tolist() == [-1, 1.5] * 6
    with pytest.raises(InputError, match="no column 'hours'"):
        read_expression(counts, sheet, time="hours")
    with pytest.raises(InputError, match="no column 'drug'"):
        data.sheet_column("drug")


def test_other_columns_hold_numbers_as_people_type_them(counts, sheet):
    more = {"dose": ["10", "1,000"] * 6, "batch": ["1_1", "11"] * 6, "pH": ["6.5", "7,5"] * 6}
    samples = read_expression(counts, sheet.assign(**more)).samples[list(more)]
    assert samples[:2].to_numpy().tolist() == [[10, "1_1", 6.5], [1000, "11", 7.5]]


def test_columns_that_follow_time_are_not_conditions(counts, sheet):
    sheet = sheet.drop(columns="condition").assign(
        group=sheet["condition"] + sheet["time"].astype(str),
        treatment=["drug" if time else "" for time in sheet["time"]],
    )
    assert read_expression(counts, sheet).samples["condition"].nunique() == 1


@pytest.mark.parametrize(
    ("cells", "times", "unit"),
    [
        (["0", "30min", "1h", "1.5 h", "day 2", "ZT04"], [0, 30, 60, 90, 2880, 240], "min"),
        (["0", "1.125", "24"], [0, 1.125, 24], ""),
        (["T10", "T6", "t0"], [10, 6, 0], ""),
        (["0,5", "-1", "1e1", "1,125"], [0.5, -1, 10, 1.125], ""),
        (["0.1h", "6 mins", "1h30", "2:15"], [6, 6, 90, 135], "min"),
        (["D7", "2 weeks"], [7, 14], "d"),
    ],
)
def test_times(cells, times, unit, counts):
    table = counts.iloc[:, : len(cells)]
    data = read_expression(table, pd.DataFrame({"sample": table.columns, "time": cells}))
    assert (data.samples["time"].tolist(), data.time_unit) == (times, unit)


@pytest.mark.parametrize(
    ("names", "conditions", "times"),
    [
        ("wt_30min_r2 wt_1h_r1 ko_30min_r1 ko_1h_r1", "wt wt ko ko", [30, 60, 30, 60]),
        ("cdc15.10 cdc15.100 cdc15.30", "cdc15 cdc15 cdc15", [10, 100, 30]),
        ("t0 t1 t10", "all all all", [0, 1, 10]),
        ("X0h X0h.1 X1.5h X1.5h.1", "all all all all", [0, 0, 1.5, 1.5]),
        ("425_T0A 425_T0B 425_T2A 425_T2B", "425 425 425 425", [0, 0, 2, 2]),
        ("HS_0.norm HS_15.norm HS_60.norm", "HS HS HS", [0, 15, 60]),
        ("wt_1_0h wt_2_0h wt_1_2h", "wt wt wt", [0, 0, 2]),
        ("wt_-5min wt_0 wt_5min", "wt wt wt", [-5, 0, 5]),
        ("wt-0h wt-2h", "wt wt", [0, 2]),
        ("wt_0h wt_0p25h wt_0,5h wt_1h", "wt wt wt wt", [0, 0.25, 0.5, 1]),
        ("GSM101_wt_0h GSM102_wt_2h", "wt wt", [0, 2]),
        ("S1_0h S1_2h S2_0h S2_2h", "S1 S1 S2 S2", [0, 2, 0, 2]),
        ("0 0.5 1", "all all all", [0, 0.5, 1]),
        ("WT_REP1 WT_REP2 KO_REP1", "WT WT KO", None),
    ],
)
def test_design_from_names(names, conditions, times, counts):
    data = read_expression(counts.iloc[:, : len(names.split())].set_axis(names.split(), axis=1))
    assert data.samples["condition"].tolist() == conditions.split()
    assert (data.samples["time"].tolist() if "time" in data.samples else None) == times
    assert any("from the sample names" in note for note in data.notes)


@pytest.mark.parametrize(
    "names",
    [
        "WT_1 WT_2 WT_4",
        "S1 S2 S3",
        "sample_0 sample_1 sample_2",
        "GSM10 GSM20 GSM30",
        "day1_4h day2_8h",
        "wt_0h wt_0_25h wt_0_5h wt_1h",
    ],
)
def test_numbers_that_may_not_be_times_are_not_guessed(names, counts):
    data = read_expression(counts.iloc[:, : len(names.split())].set_axis(names.split(), axis=1))
    assert "time" not in data.samples
    assert data.samples["condition"].is_unique


def test_sheet_without_times_takes_them_from_the_names(counts):
    table = counts.iloc[:, :2].set_axis(["x_0h", "x_2h"], axis=1)
    data = read_expression(table, pd.DataFrame({"sample": table.columns, "condition": "wt"}))
    assert data.samples.to_dict("list") == {"condition": ["wt", "wt"], "time": [0, 2]}


def test_a_misspelt_condition_is_pointed_out(counts, sheet):
    sheet.loc[sheet["sample"] == "mut-30-a", "condition"] = "mutt"
    assert any("condition of 'mut-30-a'" in note for note in read_expression(counts, sheet).notes)
