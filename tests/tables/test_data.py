import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesparity.errors import InputError
from bayesparity.tables import data, read_column, read_columns, read_data

SAME_TABLE = {
    "plain": "x,y\n1,-2.5\n2,1234.75\n",
    "byte-order mark and CRLF": "\ufeffx,y\r\n1,-2.5\r\n2,1234.75",
    "old Mac line ends": "x,y\r1,-2.5\r2,1234.75\r",
    "semicolons": "x;y\n1;-2.5\n2;1234.75\n",
    "decimal commas": "x;y\n1;-2,5\n2;1234,75\n",
    "decimal commas in quotes": 'x,y\n1,"-2,5"\n2,"1234,75"\n',
    "tabs": "x\ty\n1\t-2,5\n2\t1234,75\n",
    "spaces": "  x        y\n  1     -2.5\n  2  1234.75\n",
    "spaces and decimal commas": "x y\n1 -2,5\n2 1234,75\n",
    "padding": ' x , "y" \n 1, -2.5 \n 2, 1234.75\n',
    "commas in thousands": 'x,y\n1,-2.5\n2,"1,234.75"\n',
    "points in thousands": "x;y\n1;-2,5\n2;1.234,75\n",
    "spaces in thousands": "x;y\n1;-2,5\n2;1\u202f234,75\n",
    "apostrophes in thousands": "x;y\n1;-2.5\n2;1'234.75\n",
    "typography": "x,y\n１,−2.5\n2,1.23475×10³\n",
    "title": "Table 1. Data, as simulated\n\nx,y\n1,-2.5\n2,1234.75\n",
    "title from a spreadsheet": "Table 1;\nx;y\n1;-2,5\n2;1234,75\n",
    "export details": "Exported by:,the lab\n\nx,y\n1,-2.5\n2,1234.75\n",
    "empty rows": "\nx,y\n\n1,-2.5\n,\n  \n2,1234.75\n,\n",
    "empty columns": ",x,y,\n,1,-2.5,\n,2,1234.75,\n",
    "separator after each row": "x,y\n1,-2.5,\n2,1234.75,\n",
    "declared separator": "sep=;\nx;y\n1;-2.5\n2;1234.75\n",
    "comments": "# made up\nx,y\n1,-2.5\n# 3,4\n2,1234.75\n",
    "NumPy's header": "# x y\n1 -2.5\n2 1234.75\n",
    "Markdown": "```\n| x | y |\n|---|--:|\n| 1 | -2.5 |\n| 2 | 1234.75 |\n```\n",
    "no units": "x,y\n-,-\n1,-2.5\n2,1234.75\n",
    "write.csv": '"","x","y"\n"1",1,-2.5\n"2",2,1234.75\n',
    "write.table": '"x" "y"\n"1" 1 -2.5\n"2" 2 1234.75\n',
    "write.table with commas": '"x","y"\n"1",1,-2.5\n"2",2,1234.75\n',
    "to_csv": ",x,y\n0,1,-2.5\n1,2,1234.75\n",
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(write, text):
    pd.testing.assert_frame_equal(read_data(write(text)), pd.DataFrame({"x": [1, 2], "y": [-2.5, 1234.75]}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y\n1,5\n2,25\n", [1.5, 2.25]),
        ("Heights, in cm\n\nmy y\n1.5\n \n2\n", [1.5, 2]),
        ('y\n1.5\n""\n2\n', [1.5, np.nan, 2]),
        ('x,y\n0.5,"1,234"\n', [1234]),
        ("x;y\n0,5;1,234\n", [1.234]),
        ("x;y\n0,5;1.234\n", [1234]),
        ("x,y\n1,1.234\n", [1.234]),
        ('x,y\n1,"12,34,567"\n2,"1,234"\n', [1234567, 1234]),
        ("x,y\n1,NA\n2,n/a\n3,.\n4,\n5,#N/A\n6,-Inf\n7,2\n", [np.nan] * 5 + [-np.inf, 2]),
        ("x,y\n1,TRUE\n2,false\n", [True, False]),
        ("x,y\n1,TRUE\n2,NA\n", [1, np.nan]),
        ("x,y\n1,123456789012345678901234\n", [1.23456789012345678901234e23]),
        ("  y\n1 500\n2 700\n", [500, 700]),
        ("y\n1 500\n12 700\n", [1500, 12700]),
        ("x,y\n1,<10\n2,10-20\n3,>20\n", ["<10", "10-20", ">20"]),
        ("n,2\nseed,1\n\nx,y\n1,2\n3,4\n5,6\n", [2, 4, 6]),
        ("x,y\n1,None\n2,Some\n", ["None", "Some"]),
        ('x,y\n1,"a, b\n\nc"\n2,Jose\u0301\n', ["a, b\n\nc", "José"]),
        ("x,y\n1,a;b\n2,c;d\n", ["a;b", "c;d"]),
        ("x,y\n" + "1,1\n1,2\n1,3 or more\n" * 2, ["1", "2", "3 or more"] * 2),
        ("x,y\nabout 1,2\n2,3\n3,4\n", [2, 3, 4]),
    ],
)
def test_the_last_column(write, text, expected):
    name = "my y" if "my y" in text else "y"
    np.testing.assert_array_equal(read_column(write(text), name), expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('x,y\n1,7\n2,"1,234"\n', r'line 3, column "y": 1,234 could mean 1.234 or 1234.*as in 1,2340'),
        ("x;y\n1;1.234\n2;980\n", "line 2.*1.234 could mean"),
        ("x;y\n1;0.5\n2;0,5\n3;1,234\n", "line 4.*1,234 could mean"),
        ("x,y\n1,2.5\n2,about 3\n3,4\n", 'line 3, column "y": "about 3"'),
        ("x,y\n1,#DIV/0!\n2,3\n3,4\n", 'line 2, column "y": "#DIV/0!"'),
        ("x,y\n1,12%\n2,15%\n", 'line 2.*"12%"'),
        ("x,y\n1,(2.5)\n2,3\n", r'line 2.*"\(2.5\)"'),
        ("x,y\n1,2²\n2,3\n3,4\n", 'line 2.*"2²"'),
        ("x,y\ncm,kg\n1,2\n3,4\n", "lines 1 and 2 both look like column names"),
        ("x,y\n1,2\n3\n4,5\n", "line 3 has 1 cell"),
        ("x,y\n1,2\n3\n", "line 3 has 1 cell"),
        ("x,y\n1,2\n3,4,5\n4,5\n", "line 3 has 3 cells"),
        ("x,y\n1,2,5\n2,3,5\n3,4,5\n", "line 2 has 3 cells.*semicolons"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "line 2 has 4 cells.*semicolons"),
        ("x,y\n1,2\n3,4\nx,y\n5,6\n", 'line 4, column "x"'),
        ('x,y\n1,"a\n2,b\n', "line 2: a quotation mark"),
        ("g,y\na,1\nb,2\nTotal,3\n", "looks like a sum"),
        ("x,x\n1,2\n", '2 columns are named "x"'),
        ("1,2\n3,4\n", "no line above it names the columns"),
        ("a,2\nb,4\n", "no line above it names the columns"),
        ("x,y\n", "no rows of data"),
        ("", "empty"),
        ("x,é\n1,2\n".encode("latin-1"), "not UTF-8"),
        ("x,y\n1,2\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_what_is_unclear_is_refused(write, content, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read_data(write(content))


def test_percentages_can_be_names(write):
    assert list(read_data(write("2.5%,97.5%\n1,2\n3,4\n"))) == ["2.5%", "97.5%"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        read_data(tmp_path / "absent.csv")


def test_row_names_become_the_index(write):
    assert list(read_data(write('"y"\n"Mazda RX4" 1\n"Valiant" 2\n')).index) == ["Mazda RX4", "Valiant"]
    assert list(read_data(write(",y\n7,1\n3,2\n")).index) == [7, 3]


@pytest.mark.parametrize("name", ["draws.csv", "draws2.csv", "draws.txt", "draws.tsv"])
def test_files_that_r_wrote(from_r, name):
    expected = pd.read_csv(from_r / "draws.csv", index_col=0, dtype=str).map(float).reset_index(drop=True)
    pd.testing.assert_frame_equal(read_data(from_r / name), expected, check_exact=True)


def test_finding_a_column(write):
    path = write("Kid Score ,iq,IQ,height\n1,2,3,4\n")
    assert [read_column(path, name)[0] for name in ("kid score", "Kid.Score", "iq", "IQ")] == [1, 1, 2, 3]
    with pytest.raises(InputError, match='could be "iq" or "IQ"'):
        read_column(path, "Iq")
    with pytest.raises(InputError, match='Did you mean "height"'):
        read_column(path, "hieght")
    with pytest.raises(InputError, match='The columns are "Kid Score", "iq"'):
        read_column(path, "zzz")


def test_an_unwanted_column_may_hold_anything(write):
    frame = read_data(write("x,notes,notes\n1,2,\n2,3,\n3,oops,\n"), wanted=lambda name: name == "x")
    assert frame.to_dict("list") == {"x": [1, 2, 3]}


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), ("\t", ",")])
def test_a_large_file_is_exact_and_goes_through_pandas(tmp_path, monkeypatch, separator, mark):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"n": np.arange(8000), "g": rng.choice(["a", "b c"], 8000), "y": rng.normal(size=8000) ** 99})
    frame.loc[7000, "y"] = np.nan
    frame.to_csv(tmp_path / "big.csv", sep=separator, decimal=mark, index=False, na_rep="NA")
    taken = []
    add = data._Table.add_clean_block
    monkeypatch.setattr(data._Table, "add_clean_block", lambda *args: taken.append(add(*args)) or taken[-1])
    pd.testing.assert_frame_equal(read_data(tmp_path / "big.csv"), frame, check_exact=True)
    assert taken == [True]


ODD_CELLS = ["", " ", "NA", "-", "nan", "inf", "1", "-0", "1.5", "1,5", "1.234", "1,234", "1e3", "1e999", "0x10", "1_0"]
ODD_CELLS += [
    "−2",
    "1 234",
    "a",
    " a ",
    '"a"',
    '"1"',
    '"a\nb"',
    '"a" ',
    '5"',
    "TRUE",
    "#N/A",
    "# c",
    "9" * 19,
    "---",
    "1,",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    separator=st.sampled_from(",;\t "),
    first=st.lists(st.sampled_from(["1", "0.5", '"0,5"', "a", "NA"]), min_size=3, max_size=3),
    changes=st.lists(st.tuples(st.integers(0, 2), st.sampled_from([None, *ODD_CELLS])), max_size=3),
)
def test_a_row_reads_the_same_in_any_block(tmp_path_factory, separator, first, changes):
    last = list(first)
    for position, cell in changes:
        last[position] = cell
    rows = [["x", "y", "z"], *[first] * 200, [cell for cell in last if cell is not None], first]
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_text("".join(separator.join(row) + "\n" for row in rows), encoding="utf-8")

    def outcome(with_pandas):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(data, "_FIRST_BLOCK_CHARACTERS", 1)
            if not with_pandas:
                patch.setattr(data._Table, "add_clean_block", lambda *_: False)
            try:
                return repr(read_data(path).tail(3).to_dict("split"))
            except InputError as error:
                return str(error)

    assert outcome(True) == outcome(False)


def test_a_fault_far_into_a_file_names_its_line(write):
    with pytest.raises(InputError, match=r'line 30002, column "y": "oops"'):
        read_data(write("x,y\n" + "1,2.5\n" * 30_000 + "1,oops\n"))


def test_several_columns_are_read_in_the_order_asked(tmp_path):
    (path := tmp_path / "d.csv").write_text("a;B;c\n1,5;2;x\n3;4;y\n")
    assert [column.tolist() for column in read_columns(path, ["b", "a", "b"])] == [[2, 4], [1.5, 3], [2, 4]]


def test_a_column_of_t_and_f_is_logical_as_in_r(tmp_path):
    (tmp_path / "d.csv").write_text("flag,sex\nT,F\nF,M\n")
    frame = read_data(tmp_path / "d.csv")
    assert (frame["flag"].tolist(), frame["sex"].tolist()) == ([True, False], ["F", "M"])
