"""The gradebook comes back as it was, with the right points in the right rows."""

import csv
import io
import json
import re
import shutil
import zipfile
from dataclasses import asdict
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau_platform.core.errors import Refused
from raurau_platform.grading.gradebook.book import Gradebook
from raurau_platform.grading.gradebook.filling import Cause, Filling
from raurau_platform.grading.gradebook.points import Scale, Scheme
from raurau_platform.grading.student import Student
from raurau_platform.grading.tables.opening import NeedsChoice
from support.commands import raurau, refusal, write_bot
from support.fuzzing import seeded
from support.gradebooks import CANVAS, GRADEBOOKS, ods, xlsx
from support.sandboxes import zipped

ADA = Student("Ada Okafor", "", "101", "s1", "aokafor", "ada@example.org")
TOM = Student("Tom Berg", "", "102", "s2", "tberg", "tom@example.org")
RELEASED = Path(__file__).with_name("released") / "format-2"


def played(rank, percent, student=None, bot="bot", best_rank=None, **more):
    line = {"rank": rank, "entry": rank, "best_rank": best_rank or rank, "status": "played"}
    return line | {
        "games": 100,
        "games_won": percent,
        "bot": bot,
        **asdict(student or Student()),
        **more,
    }


def without_bot(student, status="failed its check"):
    return {"rank": None, "status": status, **asdict(student)}


LINES = [played(1, 75, ADA), played(2, 50, bot="house:greedy"), played(3, 20, TOM)]


def filling(data, lines=LINES, column="Bot", match_by="any", encoding="", **scheme):
    book = Gradebook(data.encode() if isinstance(data, str) else data, encoding)
    return Filling(book, column, lines, Scheme(10, **scheme), match_by)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("platform", GRADEBOOKS)
def test_only_the_chosen_cells_change(platform, encoding):
    column, text = GRADEBOOKS[platform]
    text = text if encoding == "utf-8" else "\ufeff" + text.removeprefix("\ufeff")
    found = filling(text.format("", "-").encode(encoding), column=column)
    assert found.file("a.csv").data == text.format("7.5", "2").encode(encoding)
    assert found.unmatched == [] and found.other_maximum is None
    assert found.book.maximum_of(found.column) == (None if platform == "Moodle" else 10)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Login;Bot\naokafor;\n", "Login;Bot\naokafor;7,5\n"),
        ("Login;Bot;Note\naokafor;1,5;by email\n", "Login;Bot;Note\naokafor;7,5;by email\n"),
        ("Login;Q;Bot\naokafor;1.5;\n", "Login;Q;Bot\naokafor;1.5;7.5\n"),
        ("Login;Q;Bot\naokafor;1.50000;\n", "Login;Q;Bot\naokafor;1.50000;7.5\n"),
        ('Login,Q,Bot\naokafor,"1,000",\n', 'Login,Q,Bot\naokafor,"1,000",7.5\n'),
        ('Login,Q,Bot\naokafor,"1,5",\n', 'Login,Q,Bot\naokafor,"1,5","7,5"\n'),
        ("Bot,Login,Text\n,aokafor,<table></table>", "Bot,Login,Text\n7.5,aokafor,<table></table>"),
        ("sep=,\rAI\r\rLogin,Q,Bot\raokafor\r,,", "sep=,\rAI\r\rLogin,Q,Bot\raokafor,,7.5\r,,"),
    ],
)
def test_points_are_written_as_the_file_writes_numbers(before, after):
    assert filling(before).file("a.csv").data.decode() == after


@pytest.mark.parametrize(
    ("stated", "maximum"),
    [("1000", 1000), ("7,5", 7.5), ("10.00000", 10), ("1,000", None), ("1.000,50", None)],
)
def test_a_maximum_that_may_be_in_thousands_is_not_guessed(stated, maximum):
    book = Gradebook(f"Login\tBot [Total Pts: {stated} Score] |1\naokafor\t".encode())
    assert book.maximum_of(1) == maximum


def test_a_file_that_is_not_utf_8_needs_a_choice_and_keeps_its_encoding():
    text = "Name,Login,Bot\nŁukasz Wałęsa,aokafor,{}\n"
    with pytest.raises(NeedsChoice, match="cp1250 gives “Łukasz Wałęsa”"):
        filling(text.format("").encode("cp1250"))
    found = filling(text.format("").encode("cp1250"), encoding="windows-1250")
    assert found.file("a.csv").data == text.format(7.5).encode("cp1250")


def test_a_workbook_comes_back_as_xlsx_or_as_csv():
    rows = [
        [],
        ["Name", "ID", "Bot", "Sum"],
        ["Tom Berg", 102, None, "=C3"],
        ["Ada Okafor", 101, 1],
    ]
    filled = filling(xlsx(Grades=rows)).file("book.xlsx")
    cells = list(openpyxl.load_workbook(io.BytesIO(filled.data))["Grades"].values)
    assert cells[2:] == [("Tom Berg", 102, 2, "=C3"), ("Ada Okafor", 101, 7.5, None)]
    filled = filling(xlsx(A=[[None, "Login", "Bot"], [None, "tberg"]])).file("book.xlsx")
    assert openpyxl.load_workbook(io.BytesIO(filled.data))["A"]["C2"].value == 2
    filled = filling(ods([["Login", "Bot"], ["tberg", "-"]])).file("book.ods")
    assert filled[:2] == ("Login,Bot\r\ntberg,2\r\n".encode("utf-8-sig"), "book-filled.csv")


def edited_workbook(edit):
    rows = [["Login", "Name", "Bot"], ["aokafor", "Ada Okafor"], ["tberg", "Tom Berg"]]
    workbook = openpyxl.load_workbook(io.BytesIO(xlsx(A=rows)))
    edit(workbook["A"])
    workbook.save(data := io.BytesIO())
    return data.getvalue()


def test_points_do_not_take_on_a_cells_format_of_a_date_or_a_percentage():
    def edit(sheet):
        sheet["C2"].number_format, sheet["C3"].number_format = "d-mmm", "0%"

    filled = filling(edited_workbook(edit)).file("book.xlsx")
    cells = openpyxl.load_workbook(io.BytesIO(filled.data))["A"]["C"][1:]
    assert [(c.value, c.number_format) for c in cells] == [(7.5, "General"), (2, "General")]


def with_merged_points():
    return edited_workbook(lambda sheet: sheet.merge_cells("C2:C3"))


def with_a_formula_for_a_login():
    with zipfile.ZipFile(io.BytesIO(xlsx(A=[["Login", "Bot"], ["tberg"], ["=A9"]]))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    sheet, cell = "xl/worksheets/sheet1.xml", b'<c r="A3" t="str"><f>A9</f><v>aokafor</v></c>'
    return zipped(files | {sheet: re.sub(rb'<c r="A3".*?</c>', cell, files[sheet])})


@pytest.mark.parametrize("make", [with_merged_points, with_a_formula_for_a_login])
def test_a_workbook_that_would_not_come_back_whole_is_offered_as_csv(make):
    found = filling(make())
    with pytest.raises(Refused, match=r"merged cells, or formulas.*CSV"):
        found.file("book.xlsx")
    rows = found.file("book.xlsx", as_csv=True).data.decode().splitlines()
    assert {row.split(",")[0]: row.split(",")[-1] for row in rows[1:]} == {
        "aokafor": "7.5",
        "tberg": "2",
    }


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (CANVAS, "Bots", r"no column .* There are “Quiz \(7\)”, “Bot \(8\)”\.$"),
        (CANVAS, "SIS Login ID", "no column"),
        (CANVAS, "Final Score", "no column"),
        ("Login,Bot (1),Bot (2)\naokafor,,", "Bot", "Several columns"),
        ("Login,Name,Bot\naokafor,Okafor, Ada,1", "Bot", "Line 2 has more cells"),
        ('Login,Bot\naokafor,"1\ntberg,', "Bot", "quotation mark on line 2"),
        ("a,b\n1,2", "b", "not look like a gradebook"),
        ("", "b", "not look like a gradebook"),
        ("Login,Bot\nstranger,", "Bot", "No student is matched"),
        ("Login,Bot\naokafor" + "," * 1_000_001, "Bot", "at most .* 1,000,000 cells"),
    ],
    ids=range(10),
)
def test_what_cannot_be_filled_is_refused_with_the_cause(text, column, cause):
    with pytest.raises(Refused, match=cause):
        filling(text, column=column).file("a.csv")


@pytest.mark.parametrize(
    ("student", "rows", "expected"),
    [
        (ADA, "Ada Berg,101,,", 1),  # a new surname
        (ADA, "Kate Lee,,,ADA@example.org", 1),
        (Student("okaforada", platform_id="101"), "Tom Berg,7,101, / Ada Okafor,101,,", 2),
        (Student("Ada Okafor", student_number="00345"), "Ada Okafor,,345,", 1),
        (Student("Ada Okafor", "7, late"), "Ada Okafor,7,,", 1),
        (Student("s4711"), "Tom Berg,1,, / Ada Okafor,2,S4711,", 2),
        (ADA, "Pat Lee,101,,", Cause.OTHER_NAME),
        (ADA, "Ben Okafor,55,,ada@example.org", Cause.OTHER_NAME),
        (ADA, "Ada Okafor,101,, / Ada Okafor,101,,", Cause.SEVERAL),
        (ADA, "Ada Okafor,101,, / Tom Berg,,,ada@example.org", Cause.SEVERAL),
        (Student("ada"), "Adam Lee,1,ada, / Ada Okafor,2,,", Cause.SEVERAL),
        (Student("Li Wei", "31", "31"), "Li Ming,31,, / Li Wei,32,,", Cause.SEVERAL),
        # Moodle's number for a participant is not anybody's student number.
        (Student("Ada Okafor", "31", "31"), "Ada Berg,,31,", Cause.ONLY_IN_RESULTS),
        (Student("Ada Okafor", "31", "31"), "Okafor Ada,,4711,", Cause.NAME_ONLY),
    ],
    ids=range(14),
)
def test_a_student_gets_their_own_row_or_is_named(student, rows, expected):
    text = "Name,ID,ID number,Email,Bot\n" + rows.replace(" / ", "\n")
    found = filling(text, [played(1, 75, student)])
    if isinstance(expected, Cause):
        assert found.points == {} and found.unmatched[0].cause is expected
        assert student.name in str(found.unmatched[0])
    else:
        assert found.points == {expected: 7.5}


def test_two_students_who_match_one_row_and_those_on_one_side_are_named():
    lines = [*LINES, played(4, 10, ADA), played(5, 5, owner="stranger")]
    found = filling("Name,Login,Bot\nAda Okafor,aokafor,3\nLi Wei,lwei,4", lines)
    assert found.points == {} and list(map(str, found.unmatched)) == [
        "Ada Okafor cannot be matched one to one with Ada Okafor (aokafor, line 2).",
        "Tom Berg is not in the gradebook.",
        "Ada Okafor cannot be matched one to one with Ada Okafor (aokafor, line 2).",
        "The bot stranger/bot, which is no listed student's, is not in the gradebook.",
        "Li Wei (lwei, line 3) is only in the gradebook.",
    ]


def test_the_teacher_can_vouch_for_names_or_for_one_column():
    lines = [played(n, 10 * n, Student(name)) for n, name in enumerate(["Al Li", "Zoë Ng"], 1)]
    text = 'Name,Email,Bot\n"Ng, Zoe",z@x,\nAl Li,a@x,\nAl Li,b@x,'
    assert filling(text, lines).points == {} and filling(text, lines, match_by="name").points == {
        1: 2
    }
    assert filling("Name,ID,Bot\nPat Lee,101,", match_by="platform_id").points == {1: 7.5}


def test_those_with_no_result_get_what_the_teacher_chooses():
    lines = [played(1, 50), without_bot(ADA), without_bot(TOM, "disqualified")]
    text = CANVAS.format("3", "4")
    assert filling(text, lines).file("a").data.decode() == text
    assert filling(text, lines, no_bot=1).file("a").data.decode() == CANVAS.format(1, 4)
    assert filling(text, lines, disqualified=0).file("a").data.decode() == CANVAS.format(3, 0)
    assert filling(text, [without_bot(ADA, "entered")], no_bot=1).points == {}


FIELD = [
    played(1, 90, ADA),
    played(2, 80, bot="house:expert"),
    played(3, 60, ADA, best_rank=2),
    played(4, 40, bot="house:greedy"),
    played(5, 20, TOM),
]


@pytest.mark.parametrize(
    ("scheme", "points"),
    [
        ({}, [9, 8, 6, 4, 2]),
        ({"yardsticks": ["house:expert=10", "house:greedy = 6"]}, [10, 10, 8, 6, 3]),
        ({"yardsticks": ["house:greedy=7"]}, [9.5, 9, 8, 7, 3.5]),
        ({"yardsticks": ["0%=1", "best=10"], "step": 2}, [10, 10, 8, 6, 4]),
        ({"benefit_of_doubt": True}, [9, 8, 8, 4, 2]),
    ],
)
def test_points_follow_the_scheme(scheme, points):
    assert list(map(Scale(Scheme(10, **scheme), FIELD).points_of, FIELD)) == points


def test_swiss_and_knockout_give_points_by_what_they_rank_by():
    swiss = {"buchholz": 1, "ties": 0}
    lines = [
        played(1, 51, points=3, wins=3, losses=1, **swiss),
        played(2, 70, points=2, wins=2, losses=2, **swiss),
    ]
    assert list(map(Scale(Scheme(10), lines).points_of, lines)) == [7.5, 5]
    lines = [played(1, 51, reached=3), played(2, 70, reached=2), played(3, 40, reached=1)]
    assert list(map(Scale(Scheme(10), lines).points_of, lines)) == [10, 5, 0]


@pytest.mark.parametrize(
    ("scheme", "cause"),
    [
        ({"yardsticks": ["house:greedy=9", "house:expert=8"]}, "scored 40.0% and house:expert 80"),
        ({"yardsticks": ["house:master=9"]}, "A yardstick is house:expert, house:greedy, best"),
        ({"yardsticks": ["house:greedy=11"]}, "more than the maximum"),
        ({"yardsticks": ["six"]}, "Write a yardstick as"),
        ({"points": float("nan")}, "above 0"),
        ({"no_bot": 11}, "from 0 to 10"),
    ],
)
def test_a_scheme_that_makes_no_sense_is_refused(scheme, cause):
    with pytest.raises(Refused, match=cause):
        Scale(Scheme(**{"points": 10} | scheme), FIELD)


@settings(seeded, max_examples=60)
@given(
    st.lists(st.text(' ,;\t"\r\na1.ë=', max_size=5), min_size=4, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_every_other_cell_survives_whatever_it_holds(cells, separator, quoting):
    rows = [
        ["Note", "Login", "Bot", "Quiz"],
        [cells[0], "tberg", *cells[1:3]],
        [cells[3], "x", "", ""],
    ]
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    filled = filling(text.getvalue()).file("a.csv").data.decode()
    rows[1][2] = "2"
    assert list(csv.reader(io.StringIO(filled, newline=""), delimiter=separator)) == rows


def test_the_command_fills_a_gradebook_from_a_released_results_folder(desk):
    shutil.copytree(RELEASED / "results", desk / "results")
    worksheet = GRADEBOOKS["Moodle's worksheet"][1].replace("10", "3").replace("3.00", "10.00")
    (desk / "sheet.csv").write_bytes(worksheet.format("", "").encode())
    run = raurau("gradebook", "results", "sheet.csv", "--column", "Grade", "--points", 10)
    assert (desk / "sheet-filled.csv").read_bytes() == worksheet.format(5, 5).encode()
    assert "5 to 6 2 ##" in " ".join(run.stdout.split())

    (desk / "book.csv").write_bytes("Name,Email,Bot\nAda Okafor,a@x,\nZoë Ng,z@x,".encode("cp1252"))
    command = "gradebook", "results", "book.csv", "--column", "Bot", "--points", 10
    assert "--encoding cp1252" in raurau(*command, code=1).stderr
    assert "--match-by name" in raurau(*command, "--encoding", "cp1252", code=1).stderr
    run = raurau(*command, "--encoding", "cp1252", "--match-by", "name", "--json")
    assert [each["points"] for each in json.loads(run.stdout)["students"]] == [5]
    assert "Zoë Ng (z@x, line 3) is only in the gradebook" in run.stderr
    assert "has no grades" in refusal("gradebook", desk, *command[2:])


def test_the_file_that_the_command_writes_is_what_its_name_says(desk):
    (desk / "book.xlsx").write_bytes(xlsx(A=[["Name", "ID", "Bot"], ["Ada Okafor", 31]]))
    command = "gradebook", RELEASED / "results", "book.xlsx", "--column", "Bot", "--points", 10
    raurau(*command, "--out", "filled.csv")
    assert (desk / "filled.csv").read_text("utf-8-sig") == "Name,ID,Bot\nAda Okafor,31,5\n"
    assert "ends in .xlsx" in refusal(*command, "--out", "filled.ods")
    assert "ends in .csv" in refusal(*command, "--csv", "--out", "book.xlsx")


@pytest.mark.slow
def test_from_a_platforms_hand_ins_into_its_gradebook(desk):
    (desk / "class").mkdir()
    write_bot(desk / "class/okaforada_101_5001_bot.py")
    write_bot(desk / "class/weili_103_5003_bot.py")
    (desk / "class/bergtom_102_5002_bot.rar").write_text("Rar!")
    run = raurau("tournament", "class", "--deals", 2, "--cores", 1, "--json")
    (ada,) = (line for line in json.loads(run.stdout)["standings"] if line["platform_id"] == "101")
    (desk / "book.csv").write_text(CANVAS.format("", ""), newline="")
    raurau(
        "gradebook", "class-results", "book.csv", "--column", "Bot", "--points", 8, "--no-bot", 1
    )
    assert (desk / "book-filled.csv").read_text() == CANVAS.format(f"{8 * ada['score']:g}", 1)
