"""Class lists as teachers type them and as learning platforms export them. ` / ` ends a line."""

import csv
import io
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau_platform.core.errors import Refused
from raurau_platform.core.names import clean_name
from raurau_platform.grading.class_lists.layout import TwoReadings
from raurau_platform.grading.class_lists.reading import read_class_list
from raurau_platform.grading.class_lists.rows import read_table, text_of_file
from raurau_platform.grading.class_lists.updating import Change, compare_lists
from raurau_platform.grading.student import Student
from raurau_platform.grading.tables.opening import NeedsChoice
from support.fuzzing import seeded
from support.gradebooks import ods, xlsx
from support.sandboxes import zipped

BOTH = ["Ada Okafor", "Tom Berg"]
EXPORTS = [
    "First name,Last name,Email address,Groups / Ada,Okafor,a@example.org,Group A"
    " / Tom,Berg,t@example.org,Group B",
    "Student,ID,SIS Login ID,Section,Bot / ,,,,Manual Posting / Points Possible,,,,100.00"
    ' / "Okafor, Ada",101,aokafor,Intro, / "Berg, Tom",102,tberg,Intro,',
    "Klassenliste 10b;;; / ;;; / Nr.;Name;Vorname;Geschlecht / 1;Okafor;Ada;w / 2;Berg;Tom;m",
    "Ada Okafor\ta@example.org\tStudent / Tom Berg\tt@example.org\tStudent",
    'Name,Groups / Ada Okafor,"Lab 1; Lab 2" / Tom Berg,Lab 1',
    # Canvas
    "Student,ID,SIS User ID,SIS Login ID,Section /     Points Possible,,,,"
    ' / "Okafor, Ada",1,s1,a1,C1 / "Berg, Tom",2,s2,t2,C1 / "Student, Test",9,,0f3a,C1',
    'Opiskelija,ID,SIS User ID,Section / Pisteitä,,, / "Okafor, Ada",1,s1,C1 / "Berg, Tom",2,s2,C1',
    "LastName,FirstName,ID,Section / Okafor,Ada,1,Intro / Berg,Tom,2,Intro",
    "Name\tLogin ID\tSection\tRole / Pat Lee\tplee\tIntro\tTeacher / Ada Okafor\tao\tIntro\tStudent"
    " / Tom Berg\ttb\tIntro\tStudent",
    # Moodle
    "Vorname,Nachname,ID-Nummer,Institution,E-Mail-Adresse / Ada,Okafor,,U,a@x / Tom,Berg,,U,t@x",
    "Prénom;Nom de famille;Adresse de courriel;Groupes / Ada;Okafor;a@x;Bleu / Tom;Berg;t@x;Vert",
    "Nom;Prénom;Classe;Sexe / Okafor;Ada;2B;F / Berg;Tom;2B;M",
    "Nombre,Apellido(s),Dirección de correo,Grupos / Ada,Okafor,a@x,Azul / Tom,Berg,t@x,Rojo",
    "Cognome,Nome,Indirizzo email,Gruppi / Okafor,Ada,a@x,Blu / Berg,Tom,t@x,Blu",
    "Voornaam,Achternaam,E-mailadres / Ada,Okafor,a@x / Tom,Berg,t@x",
    "Имя,Фамилия,Адрес электронной почты / Ada,Okafor,a@x / Tom,Berg,t@x",
    "Identifier,Full name,Email address,Status / Participant 31,Ada Okafor,a@x,Submitted"
    " / Participant 32,Tom Berg,t@x,No submission",
    "Vorname/Nachname\tE-Mail-Adresse\tRollen / Ada Okafor\ta@x\tTeilnehmer/in"
    " / Pat Lee\tp@x\tTrainer/in / Tom Berg\tt@x\tTeilnehmer/in",
    # Blackboard, Brightspace, ILIAS, Google Classroom, Teams, Gradescope
    '"Last Name"\t"First Name"\t"Username"\t"Availability" / Okafor\tAda\taokafor\tYes'
    " / Berg\tTom\ttberg\tYes / Lee_PreviewUser\tPat\tplee_previewuser\tYes",
    "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator / #1,#ao,Okafor,Ada,#"
    " / #2,#tb,Berg,Tom,#",
    "Name;Benutzername;Rolle/Status / Okafor, Ada;ao;Kursmitglied / Berg, Tom;tb;Kursmitglied",
    "Last Name,First Name,Email Address,Bot / Date,,,5 Sep 2026 / Points,,,100 / Okafor,Ada,a@x,9"
    " / Berg,Tom,t@x, / Class average,,,9",
    "Assignment data - 10b / Full Name,First Name,Last Name,Email Address"
    " / Ada Okafor,Ada,Okafor,a@x / Tom Berg,Tom,Berg,t@x",
    "Name,SID,Email,Role / Ada Okafor,1,a@x,Student / Pat Lee,,p@x,TA / Tom Berg,2,t@x,Student",
    # Home-made
    "Name,Groups / Ada Okafor,Lab 1; Lab 2 / Tom Berg,Lab 1",
    "Name, Groups / Ada Okafor, Lab 1; Lab 2 / Tom Berg, Lab 1",
    "``` / | Name | Mail | / |---|---| / | Ada Okafor | a@x | / | Tom Berg | t@x | / ```",
    "sep=; / Vorname;Name / Ada;Okafor / Tom;Berg / Stand 12.09.2026",
    "Class list / Group A / Ada Okafor /  / Group B / Tom Berg / Total: 2",
    "Nr.\tName / 1.\tAda Okafor / 2.\tTom Berg",
    "Name,Mail / Ada Okafor,a@x / Name,Mail / Tom Berg,t@x",
    "Ada Okafor\tStudent / Pat Lee\tTeacher / Tom Berg\tStudent",
    "1;Ada;Okafor;w;aokafor / 2;Tom;Berg;m;tberg",
    "Ada Okafor,Group A / Tom Berg,Group B",
    "Ada Okafor <a@example.org> / Tom Berg <t@example.org>",
    "Name,Username,Group / Ada Okafor,ao,Red / Ada Okafor,ao,Blue / Tom Berg,tb,Red",
    'Name,Notes / Ada Okafor,"sits in front\nneeds more time" / Tom Berg,',
    "Ada Okafor,Lab 1; Lab 2 / Tom Berg,Lab 1; Lab 3",
    "Ada Okafor,a@x; b@x / Tom Berg,t@x; u@x",
    "Ada Okafor; 1,5 / Tom Berg; 2,5",
    "Schüler;Quiz 1 / Ada Okafor;7,5 / Tom Berg;-",
    "First name,Name / Ada,Okafor / Tom,Berg",
    "Last name,Student / Okafor,Ada Okafor / Berg,Tom Berg",
    "Elev / Ada Okafor / Tom Berg",
]


def read(text, *choice):
    return read_class_list(text.replace(" / ", "\n"), *choice)


def names(found):
    return [student.name for student in found.students.values()]


@pytest.mark.parametrize("text", EXPORTS, ids=range(len(EXPORTS)))
def test_an_export_gives_its_students_and_names_every_other_line(text):
    found = read(text)
    assert names(found) == BOTH
    rows = read_table(text.replace(" / ", "\n")).rows
    assert sorted([*found.students, *(s.line for s in found.skipped)]) == [r.line for r in rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_lists_as_spreadsheets_and_windows_save_them(separator, encoding):
    for text in EXPORTS[:5]:
        rows = read_table(text.replace(" / ", "\n").replace("Ada", "Zoë")).rows
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            saved = io.StringIO()
            writer = csv.writer(saved, delimiter=separator, quoting=quoting)
            writer.writerows([row[n] for n in range(7)] for row in rows)
            found = read_class_list(text_of_file(saved.getvalue().encode(encoding), "cp1252"))
            assert names(found) == ["Zoë Okafor", "Tom Berg"]


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("\ufeffZoë Ünal\r\n\r\n  Li  Wei \r\n", Student("Li Wei")),
        ("Name\nZoë Ünal\nWei, Li\n", Student("Wei, Li")),
        ("1. Zoë Ünal\n2. Li Wei", Student("Li Wei")),
        ("First name\tSurname\tID\nZoë\tÜnal\t\n\t\t\nLi\tWei\t4711", Student("Li Wei", "4711")),
        ("Vorname;Nachname\nZoë;Ünal\nLi;Wei, Jr.", Student("Li Wei, Jr.")),
        ("Nachname;Vorname\nZoë;Ünal\nWei;Li", Student("Wei Li")),
        ('name,email\n"Zoë Ünal",\n"Wei, Li",li@school', Student("Wei, Li", "li@school")),
        ("name,email\nZoë Ünal\nWei, Li,li@school", Student("Wei, Li", "li@school")),
        ("Name,Mail,ID\nZoë Ünal\nNg, Ta,,7", Student("Ng, Ta", "7")),
        ("Zoë\tÜnal\nAdi\tCohen", Student("Adi Cohen")),
        ("Zoë Ünal\nNg, Ta", Student("Ng, Ta")),
        ("Zoë\tÜnal\nTom\tvan der Berg\t7b", Student("Tom van der Berg", "7b")),
        ("Zoë\t\tÜnal\nAda\tMaria\tOkafor", Student("Ada Maria Okafor")),
        ("Zoë Ünal\nGarcía López, Ana, a@x", Student("García López, Ana", "a@x")),
        ("Zoë Ünal\nKing, Martin, Jr.", Student("King, Martin, Jr.")),
        ("Zoë Ünal\nli@school", Student("li@school")),
        ("Zoë Ünal\nLi Wei 2", Student("Li Wei 2")),
    ],
)
def test_plain_lists_keep_their_names_as_written(text, second):
    found = [Student(each.name, each.details) for each in read(text).students.values()]
    assert found == [Student("Zoë Ünal"), second]


@pytest.mark.parametrize(
    ("text", "cause", "choice"),
    [
        ("Ada Okafor,Intro / Tom Berg,Advanced", "Columns 1 and 2", ([1],)),
        ("Ada Okafor\tLi Wei / Tom Berg\tPat Lee", "Columns 1 and 2", ([1],)),
        ("Okafor;Ada;Red / Berg;Tom;Blue", "3 columns", ([2, 1],)),
        ("Student 1,Student 2 / Ada Okafor,Li Wei / Tom Berg,Pat Lee", "Both", ([1],)),
        ("Name;Vorname;Name;Vorname / Okafor;Ada;Wei;Li / Berg;Tom;Lee;Pat", "headed", ([2, 1],)),
        ("Name,Clan / Ada,Okafor / Tom,Berg", "rest of the name", ([1, 2],)),
        ("Jina,Barua / Ada Okafor,a@x / Tom Berg,t@x", "Line 1", ([1],)),
        ("Robots / Ada Okafor;a@x;Student / Tom Berg;t@x;Student", "Line 1", ([], 2)),
        ("AI 101 / Ada Okafor / Tom Berg", "Line 1", ([], 2)),
        ("Jina,Zoezi 1 / Ada Okafor,9 / Tom Berg,", "Line 1", ([1],)),
        ("Ada Okafor,New / Tom Berg,12", "Line 1", ([1], 1)),
    ],
)
def test_a_list_with_two_readings_needs_a_choice(text, cause, choice):
    with pytest.raises(TwoReadings, match=f"{cause}.*name_columns"):
        read(text)
    assert names(read(text, *choice)) == BOTH


@pytest.mark.parametrize("family", ["Schuler", "Lehrer", "Guest", "Senior", "Male"])
def test_a_name_that_is_also_a_heading_or_a_role_stays_a_name(family):
    assert names(read(f"Paul;{family} / Tom;Berg")) == [f"Paul {family}", "Tom Berg"]
    assert names(read(f"Paul\t{family}\tpaul.s")) == [f"Paul {family}"]
    assert names(read(f"{family}, Paul")) == [f"{family}, Paul"]


@pytest.mark.parametrize("heading", ["First name", "Last name", "Student first name", "Vorname"])
def test_a_list_with_one_part_of_the_name_gives_that_part(heading):
    assert names(read(f"{heading},Email / Ada,a@x / Tom,t@x")) == ["Ada", "Tom"]


def test_repeats_are_named_and_namesakes_are_kept():
    found = read("Al Li\t1 / Al Li\t2 / al  li\t1")
    assert [student.details for student in found.students.values()] == ["1", "2"]
    assert [(s.line, s.reason) for s in found.skipped] == [(3, "a repeat of line 1")]
    one, other = read("Nr;Name;Vorname;Sex / 1;Li;Al;m / 2;Li;Al;m").students.values()
    assert one != other


def test_a_given_name_inside_a_family_name_is_still_a_given_name():
    assert names(read("Vorname;Name / Jo;Jones")) == ["Jo Jones"]


def changes(before, after):
    return list(compare_lists(read(after).students, read(before).students).values())


CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7) / "
ADA = '"Okafor, Ada",101,s1,aokafor,Lab A,'


@pytest.mark.parametrize("heading", [CANVAS, ""])
def test_a_newer_export_updates_the_student_with_that_id(heading):
    (ada,) = read(heading + ADA).students.values()
    assert ada == Student(ada.name, "101, s1, aokafor, Lab A", "101", "s1", "aokafor", "", "Lab A")
    for mark in ("9", "9.50", "100"):
        assert changes(heading + ADA, heading + ADA + mark)[0].change is Change.LISTED
    (moved,) = changes(heading + ADA, heading + ADA.replace("Lab A", "Lab B"))
    assert (moved.change, moved.student.group) == (Change.UPDATED, "Lab B")
    (married,) = changes(heading + ADA, heading + ADA.replace("Okafor", "Berg"))
    assert married.change is Change.UPDATED and "Berg" in married.student.name


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email,Quiz,Last downloaded from this course / Al Li,a@x,7,1772380800",
        "Name;Email;Test 1;Stand / Al Li;a@x;7,5;01.03.2026 17:59",
        "Al Li,a@x,80 %,2026-03-01,1772380800",
    ],
)
def test_marks_and_times_are_no_details(text):
    assert list(read(text).students.values()) == [Student("Al Li", "a@x", email="a@x")]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Okafor, Ada", "ada okafor", ["listed"]),
        ("Li Wei", "Wei Li", ["namesake"]),
        ("Okafor Ada,a@x", "Name,ID,Email,Group / Ada Okafor,7,A@x,Red", ["updated"]),
        ("Name,ID,Email / Al Li,7,a@x", "Name,Email / Al Li,a@x", ["listed"]),
        ("Name,ID,Email / Al Li,7,a@x", "Name,ID,Email / Al Li,7,new@x", ["updated"]),
        ("Name,ID / Al Li,1 / Al Li,2", "Name,ID / Al Li,2 / Al Li,3", ["listed", "namesake"]),
        ("Name,ID / Ada Okafor,1", "Name,ID / Tom Berg,1", ["shares_id"]),
        ("Name,ID,Email / Al Li,1,a@x", "Name,ID,Email / Bo Li,2,a@x", ["shares_id"]),
        ("Name,Parent email / Al Li,a@x", "Name,Parent email / Bo Li,a@x", ["new"]),
        ("Al Li,Lab 1", "Bo Li,Lab 1", ["new"]),
        ("Name,ID,Email / Al Li,1, / Bo Li,,b@x", "Name,ID,Email / Al Li,1,b@x", ["ambiguous"]),
    ],
)
def test_a_line_is_somebody_on_the_list_only_beyond_doubt(before, after, expected):
    assert [each.change for each in changes(before, after)] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name\n \n", "empty"),
        ("", "empty"),
        ("Name,Groups\n,Red", "empty"),
        ("a\n" * 600, "at most 500"),
        ("a\nb\0", "line 2"),
        ("a\nb\x1b", "line 2"),
        ("Zo\ufffd", "wrong encoding"),
        ("x" * 200_000, "Line 1"),
        ('Name,Notes\nAda,"late\nTom,', "line 2 is never closed"),
        ("Name,Mail\nAda,a@x\nVorname,Nachname\nTom,Berg", "Another table begins on line 3"),
        ("Ada Okafor <a@x>; Tom Berg <t@x>", "several students"),
    ],
    ids=range(11),
)
def test_a_bad_list_is_refused_with_the_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łukasz Wałęsa", "cp1250"), ("Zoë Müller", "mac-roman"), ("Иван Петров", "cp1251")],
)
def test_an_encoding_is_chosen_and_never_guessed(name, encoding):
    data = f"Prénom;Email\n{name};a@x".encode(encoding, errors="replace")
    with pytest.raises(NeedsChoice) as doubt:
        text_of_file(data)
    options = {option.value: option.sample for option in doubt.value.options}
    assert next(iter(options)) == "cp1252" and options[encoding] == name
    assert names(read_class_list(text_of_file(data, encoding))) == [name]
    with pytest.raises(NeedsChoice, match="not in punycode"):
        text_of_file(data, "punycode")


def test_workbooks_of_each_kind_are_read():
    rows = [["Name", "ID"], ["Okafor, Zoë", 4711]]
    old = Path(__file__).with_name("class-list.xls").read_bytes()
    for data in (xlsx(Empty=[], Class=rows), ods(rows), old):
        (student,) = read_class_list(text_of_file(data)).students.values()
        assert student == Student("Okafor, Zoë", "4711", platform_id="4711")
    two = xlsx(Notes=[["Bring cards"]], Class=rows)
    with pytest.raises(NeedsChoice, match="Notes gives “Bring cards”"):
        text_of_file(two)
    assert "4711" in text_of_file(two, sheet="Class")


def test_a_line_break_inside_a_workbooks_cell_makes_no_second_student():
    rows = [["Name"], ["Ada\u2028Okafor"], ["Tom\nBerg"], ["Li Wei"]]
    found = read_class_list(text_of_file(xlsx(Class=rows))).students
    assert {line: each.name for line, each in found.items()} == {
        2: "Ada Okafor",
        3: "Tom Berg",
        4: "Li Wei",
    }


def with_a_far_corner():
    with zipfile.ZipFile(io.BytesIO(xlsx(Class=[["Name"], ["Al Li"]]))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return zipped(
        {
            n: re.sub(rb'r="A?2"', b'r="XFD1048576"', d) if "sheet1" in n else d
            for n, d in files.items()
        }
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"PK\x03\x04xl/workbook.xml", "damaged"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (with_a_far_corner, "too large"),
        (lambda: bytes(5_000_000), "larger than 4 MB"),
        (lambda: b"%PDF-1.7 \xe2", "cannot be read"),
        (lambda: "Name\nAl Li".encode("utf-16-le"), "cannot be read"),
        (lambda: b"<table>\n<tr><td>Zo\xeb</td></tr>\n</table>", "web page"),
        (lambda: "<html><body><table border=1>".encode("utf-16"), "web page"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_table_is_refused_with_the_cure(make, cause):
    with pytest.raises(Refused, match=f"{cause}.*(Save|save|Keep)"):
        text_of_file(make())


PASTED = [
    *'\t;,"\n\n\r\x1b\x85\ufeff\u202e\udc80@ ',
    *("Name", "Vorname", "Student", "ID", "Zoë", "1. ", "- ", "7b", "a@x", "x" * 130),
]


@seeded
@given(
    st.lists(st.sampled_from(PASTED), max_size=14).map("".join),
    st.lists(st.integers(0, 3), max_size=2),
)
def test_any_list_is_read_or_refused(text, columns):
    try:
        found = read_class_list(text, columns)
    except Refused as error:
        assert str(error).isprintable()
    else:
        assert found.students and all(clean_name(n, "It", 120) == n for n in names(found))


PEOPLE = st.tuples(
    st.sampled_from(["Ada", "Zoë", "Ana María", "Jean-Luc", "Иван", "Sid", "Page"]),
    st.sampled_from(["Berg", "García López", "van der Berg", "O'Brien", "Ta", "Guest", "Senior"]),
)
NAME_COLUMNS = [
    {"Name": "{given} {family}"},
    {"Student": "{family}, {given}"},
    {"First name": "{given}", "Last name": "{family}"},
    {"Name": "{family}", "Vorname": "{given}"},
]
OTHER_COLUMNS = {
    "Email": "s{n}@x",
    "ID": "10{n}",
    "Group": "Lab {n}",
    "Role": "Student",
    "Quiz 1": "7,5",
    "Parents": "p{n}@x; q{n}@x",
}


@settings(seeded, max_examples=80)
@given(
    st.lists(PEOPLE, min_size=2, max_size=5, unique_by=lambda person: person[1]),
    st.sampled_from(NAME_COLUMNS),
    st.lists(st.sampled_from(list(OTHER_COLUMNS)), max_size=3, unique=True),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_a_class_comes_back_whole_or_needs_a_choice(people, named, others, separator, has_heading):
    columns = named | {heading: OTHER_COLUMNS[heading] for heading in others}
    writer = csv.writer(saved := io.StringIO(), delimiter=separator)
    writer.writerows([columns] * has_heading)
    for n, (given_name, family) in enumerate(people):
        writer.writerow(c.format(n=n, given=given_name, family=family) for c in columns.values())
    try:
        found = names(read_class_list(saved.getvalue()))
    except TwoReadings:
        assert not has_heading
    else:
        words = [sorted(name.replace(",", " ").split()) for name in found]
        assert words == [sorted(" ".join(person).split()) for person in people]
