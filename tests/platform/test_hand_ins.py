"""Hand-ins as learning platforms export them: one for each student, or a refusal."""

import csv
import os
import tracemalloc
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from raurau_platform.core.errors import Refused
from raurau_platform.grading.hand_ins.reading import open_hand_ins
from raurau_sandbox import Bundle, read_bot
from raurau_sandbox.uploads.bot_class import class_name
from raurau_sandbox.uploads.parser_process import outline
from raurau_sandbox.uploads.source import Outline
from support.commands import raurau
from support.fuzzing import seeded
from support.modules import module
from support.sandboxes import zipped


def bot(name, top=""):
    lines = "from raurau import Bot", top, f"class {name}(Bot):", " def choose(self, view):"
    return "\n".join([*lines, "  return view.legal_moves[0]\n"])


ADA, TOM, OLD = bot("Ada", "import helpers"), bot("Tom"), bot("Old")
HELPERS = "WEIGHT = 1\n"
ADA_ZIP = zipped({"bot.py": ADA, "helpers.py": HELPERS})
BOTH = {"Ada Okafor": "Ada", "Tom Berg": "Tom"}
CANVAS = {
    "okaforada_101_5001_bot.py": ADA,
    "okaforada_101_5002_helpers-2.py": HELPERS,
    "okaforada_101_5004_report.pdf": "%PDF",
    "bergtom_LATE_102_5005_Tom_7_assignsubmission_file_notes.txt": "",
    "bergtom_LATE_102_5003_bot-1.py": TOM,
}
MOODLE = {
    "Ada Okafor_31_assignsubmission_file_/bot.zip": ADA_ZIP,
    "Ada Okafor_31_assignsubmission_file_/test_bot.py": bot("Dummy"),
    "Ada Okafor_31_assignsubmission_onlinetext_/onlinetext.html": "Hello",
    "Tom Berg_32_assignsubmission_file_/bot.py": TOM,
}
TEAMS = "Student Work/Submitted files"
FIRST, SECOND = (f"Bot_ada_attempt_2026-03-0{day}-17-59-03_" for day in (1, 2))
FROM_AN_ARENA = ["Li Wei - li - a", "Li Wei - wei - b", "Tom Berg - tom - c"]
EXPORTS = {
    "Canvas": (CANVAS, {"okaforada": "Ada", "bergtom": "Tom"}),
    "Moodle": (MOODLE, BOTH),
    "Moodle without folders": (
        {
            "Ada Okafor_31_assignsubmission_file_bot.zip": zipped({"bot.py": ADA}),
            "Ada Okafor_31_assignsubmission_file_helpers.py": HELPERS,
            "Tom Berg_32_assignsubmission_file/my_bot.py": TOM,
            "Li Wei_33_assignsubmission_onlinetext_onlinetext.html": "Sorry",
        },
        BOTH | {"Li Wei": None},
    ),
    "Blackboard": (
        {
            "Bot_1_a_ok_attempt_2026-03-01-17-59-03.txt": "Name: Ada Okafor (a_ok)\r\n",
            "Bot_1_a_ok_attempt_2026-03-01-17-59-03_bot.py": ADA,
            "Bot_1_a_ok_attempt_2026-03-01-17-59-03_helpers.py": HELPERS,
            "Bot_1_tberg_attempt_2026-02-28-10-00-00_first.py": OLD,
            "Bot_1_tberg_attempt_2026-03-01-09-00-00.txt": "Name: Tom Berg (tberg)\n",
            "Bot_1_tberg_attempt_2026-03-01-09-00-00_second.py": TOM,
        },
        BOTH,
    ),
    "Brightspace": (
        {
            "11-70 - Ada Okafor - Mar 1, 2026 559 PM/bot.py": ADA,
            "11-70 - Ada Okafor - Mar 1, 2026 601 PM/helpers.py": HELPERS,
            "12-70 - Tom Berg - Feb 28, 2026 1159 PM - old.zip": zipped({"bot.py": OLD}),
            "12-70 - Tom Berg - Mar 1, 2026 1205 AM - old.py": OLD,
            "12-70 - Tom Berg - Mar 1, 2026 105 AM - new.py": TOM,
            "12-70 - Tom Berg - Mar 2, 2026 900 AM - notes.pdf": "%PDF",
            "index.html": "<html>",
        },
        BOTH,
    ),
    "ILIAS": (
        {
            "Bot/Bot.xlsx": "PK",
            "Bot/Abgaben/Okafor_Ada_aokafor_611/bot.zip": ADA_ZIP,
            "Bot/Abgaben/Team 7/Berg_Tom_tberg_612/bot.py": TOM,
            "Bot/Abgaben/Team 7/Wei_Li_lwei_613/notes.txt": "",
        },
        BOTH | {"Li Wei": "Tom"},
    ),
    "Gradescope": (
        {
            "export/submission_metadata.yml": "submission_1:\n  :submitters:\n"
            "  - :name: Ada Okafor\n    :email: a@x\n  :created_at: 2026-03-01 17:59:03 Z\n"
            "submission_2:\n  :submitters:\n  - :name: Tom Berg\n  - :name: Li Wei\n",
            "export/submission_1/bot.py": ADA,
            "export/submission_1/helpers.py": HELPERS,
            "export/submission_2/bot.py": TOM,
        },
        BOTH | {"Li Wei": "Tom"},
    ),
    "Teams": (
        {
            f"{TEAMS}/Ada Okafor/Essay/Version 1/essay.docx": "PK",
            f"{TEAMS}/Ada Okafor/Bot/Version 1/bot.zip": ADA_ZIP,
            f"{TEAMS}/Tom Berg/Bot/Version 2/bot.py": OLD,
            f"{TEAMS}/Tom Berg/Bot/Version 10/bot.py": TOM,
            "Student Work/Working files/Tom Berg/Bot/bot.py": OLD,
        },
        BOTH,
    ),
    "Google Classroom": (
        {"Ada Okafor - bot.py": ADA, "Ada Okafor - helpers.py": HELPERS, "Tom Berg - bot.py": TOM},
        BOTH,
    ),
    "Google Forms": ({"bot - Ada Okafor.zip": ADA_ZIP, "bot - Tom Berg.py": TOM}, BOTH),
    "Google Classroom with a copy": (
        {"Ada Okafor - bot.zip": ADA_ZIP, "Tom Berg - bot - Copy.py": TOM},
        BOTH,
    ),
    "Google Forms with a test": (
        {"a - Ada Okafor.zip": ADA_ZIP, "test_a - Ada Okafor.py": "", "t - Tom Berg.py": TOM},
        BOTH,
    ),
    "bots with two names": (
        {"li - Card Shark.py": TOM, "tom - Card Shark.py": TOM, "pat - Old Fox.py": OLD},
        {"li - Card Shark": "Tom", "tom - Card Shark": "Tom", "pat - Old Fox": "Old"},
    ),
    "an arena's zip of all code, with namesakes": (
        {f"{name} ({n}).zip": zipped({"bot.py": TOM}) for n, name in enumerate(FROM_AN_ARENA)},
        {f"{name} ({n})": "Tom" for n, name in enumerate(FROM_AN_ARENA)},
    ),
    "Sakai": (
        {
            "Okafor, Ada(ao)/Submission attachment(s)/bot.zip": ADA_ZIP,
            "Berg, Tom(tb)/Submission attachment(s)/bot.py": TOM,
            "Berg, Tom(tb)/Feedback Attachment(s)/bot.py": OLD,
            "grades.csv": "",
        },
        {"Okafor, Ada": "Ada", "Berg, Tom": "Tom"},
    ),
    "Sakai in Spanish": (
        {
            "Okafor, Ada(ao)/Adjuntos del envio/bot.zip": ADA_ZIP,
            "Berg, Tom(tb)/Adjuntos del envio/shark.py": TOM,
            "Berg, Tom(tb)/Archivos adjuntos a los comentarios/bot.py": OLD,
            "Wei, Li(lw)/Archivos adjuntos a los comentarios/bot.py": OLD,
        },
        {"Okafor, Ada": "Ada", "Berg, Tom": "Tom", "Wei, Li": None},
    ),
    "Sakai without folders": (
        {
            "Okafor, Ada(ao)_Submission attachment(s)_bot.zip": ADA_ZIP,
            "Berg, Tom(tb)_Submission attachment(s)_my_shark.py": TOM,
            "Berg, Tom(tb)_Feedback Attachment(s)_bot.py": OLD,
            "Berg, Tom(tb)_comments.txt": "",
        },
        {"Okafor, Ada": "Ada", "Berg, Tom": "Tom"},
    ),
    "Canvas, graded anonymously": (
        {
            "anon_aB3xQ_5001_bot.py": ADA,
            "anon_aB3xQ_5002_helpers-0f8fad5b-d9cb-469f-a165-70867728950e.py": HELPERS,
            "LATE_anon_73456_5003_bot.py": TOM,
        },
        {"anon_aB3xQ": "Ada", "anon_73456": "Tom"},
    ),
    "ILIAS with several uploads": (
        {
            "Okafor_Ada_aokafor_611/bot.py": OLD,
            "Okafor_Ada_aokafor_611/Late Submission - bot (2).py": ADA,
            "Okafor_Ada_aokafor_611/Verspaetete Abgabe - helpers.py": HELPERS,
            "Berg_Tom_tberg_612/bot.py": OLD,
            "Berg_Tom_tberg_612/bot (2).py": OLD,
            "Berg_Tom_tberg_612/bot (10).py": TOM,
            "Wei_Li_lwei_613/bot.zip": zipped({"bot.py": OLD}),
            "Wei_Li_lwei_613/bot (2).zip": ADA_ZIP,
            "Lee_Pat_plee_614/Myohassa - bot.py": ADA,
            "Lee_Pat_plee_614/Myohassa - helpers.py": HELPERS,
        },
        BOTH | {"Li Wei": "Ada", "Pat Lee": "Ada"},
    ),
    "two sections": (
        {f"A/{name}": data for name, data in CANVAS.items()}
        | {f"B/{name}": data for name, data in MOODLE.items()},
        BOTH | {"okaforada": "Ada", "bergtom": "Tom"},
    ),
    "by hand": (
        {"ada/my bot/bot.zip": ADA_ZIP, "tom.py": TOM, "tom.pdf": "%PDF", "li.pdf": "%PDF"},
        {"ada": "Ada", "tom": "Tom", "li": None},
    ),
}


def lay_out(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def read(path, platform=None):
    """The hand-ins, with their bots taken into memory."""
    with open_hand_ins(path, path / "results", platform) as found:
        return {
            name: replace(each, bot=Bundle(dict(each.bot.files), each.bot.entry))
            if isinstance(each.bot, Bundle)
            else each
            for name, each in found.by_name.items()
        }


@pytest.fixture(autouse=True)
def no_parser_process(monkeypatch):
    """Parse in this process: one for each bot would take long, and no test here needs it."""
    monkeypatch.setattr(
        "raurau_sandbox.uploads.discovery.read_outlines",
        lambda texts: {name: Outline(**outline(text)) for name, text in texts.items()},
    )


@pytest.mark.parametrize("form", ["folder", "wrapped", "zip", "zip in a folder"])
@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_gives_each_student_once_with_their_bot(tmp_path, platform, form):
    files, expected = EXPORTS[platform]
    if form == "wrapped":
        files = {f"AI 101-Bot-4711/{name}": data for name, data in files.items()}
    lay_out(tmp_path, {"all.zip": zipped(files)} if "zip" in form else files)
    found = read(tmp_path / "all.zip" if form == "zip" else tmp_path).values()
    bots = [(student.name, each.bot) for each in found for student in each.students]
    plays = [(name, class_name(bot) if isinstance(bot, Bundle) else None) for name, bot in bots]
    assert sorted(plays, key=str) == sorted(expected.items(), key=str)
    for name, bundle in bots:
        assert expected[name] != "Ada" or "helpers.py" in bundle.files


def test_where_each_student_has_one_path_it_names_the_bot_so_that_older_results_resume(tmp_path):
    files = {
        "bergtom_102_5003_bot.py": TOM,
        "Ada Okafor_31_assignsubmission_file_/bot.zip": ADA_ZIP,
        "li/bot.py": TOM,
        "li/data.zip": zipped({"table.txt": "1"}),
    }
    paths = "bergtom_102_5003_bot.py", "Ada Okafor_31_assignsubmission_file_/bot.zip", "li"
    lay_out(tmp_path, files)
    assert {name: each.bot for name, each in read(tmp_path).items()} == {
        path.split("/")[0].removesuffix(".py"): read_bot(str(tmp_path / path)) for path in paths
    }


def test_in_a_wrapping_folder_the_students_name_their_bots(tmp_path):
    files = {f"AI 101/{name}": data for name, data in MOODLE.items()}
    assert list(read(lay_out(tmp_path, files))) == ["Ada Okafor", "Tom Berg"]


def test_namesakes_stay_apart_and_one_students_folder_is_no_class(tmp_path):
    files = {f"lial_{n}_{n}0_{f}": d for n in (1, 2) for f, d in [("a.py", TOM), ("b.txt", "")]}
    assert list(read(lay_out(tmp_path / "a", files))) == ["lial (1)", "lial (2)"]
    files = {"ada/bot.py": TOM, "ada/old.py": OLD, "ada/run_1_10_a.py": "", "ada/run_2_10_a.py": ""}
    assert list(read(lay_out(tmp_path / "b", files))) == ["ada"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"ada.py": ADA, "helpers.py": HELPERS, "tom.py": TOM}, "helpers.py may be a hand-in, or"),
        ({"ada_bot.py": ADA, "ada_helpers.py": HELPERS, "t.py": TOM}, "a part of ada_bot.py"),
        ({"a - A B.py": ADA, "helpers - A B.py": HELPERS, "t - T B.py": TOM}, "a part of a - A B"),
        ({"bot.py": OLD, "bot(1).py": TOM}, "one student's or two"),
        (
            {"ada/a.zip": ADA_ZIP, "ada/b.zip": zipped({"b.py": OLD}), "t.py": TOM},
            "a.zip and b.zip",
        ),
        ({"ada/bot.py": OLD, "ada/new.zip": ADA_ZIP, "t.py": TOM}, "bot.py and new.zip each"),
        (CANVAS | {"bergtom_102_5009_bot-2.py": OLD}, "two versions of bot.py"),
        ({"lab_2026_11_ada.py": OLD, "lab_2026_12_tom.py": TOM}, "each hold a bot"),
        (CANVAS | {"submissions.zip": zipped(CANVAS)}, "holds a whole class"),
        ({f"1-2 - A B - {d} März 2026 10_00/b.py": TOM for d in "12"}, "dates cannot be read"),
        ({f"{n}_a_attempt_2026-03-01-17-59-03_b.py": TOM for n in "XY"}, "different assignments"),
        ({"submission_metadata.yml": "[", "submission_1/a.py": TOM}, "is damaged"),
        ({f"A/{n}/Version 1/b.py": TOM for n in "XY"} | {"t.py": TOM}, "two assignments"),
        ({"a/bot.py": OLD, "a/bot (2).py": TOM, "t.py": TOM}, "two versions of bot.py"),
        ({"A_B_ab_1/bot.py": OLD, "A_B_ab_1/Myohassa - bot.py": TOM}, "two versions of bot.py"),
        ({"a/1.zip": ADA_ZIP, "a/2.zip": zipped({"b.py": TOM + "("}), "t.py": TOM}, "2.zip one"),
        ({"a/bot.py": OLD, "a/2.zip": zipped({"b.py": TOM + "("}), "t.py": TOM}, "2.zip one"),
        ({FIRST + "bot.py": OLD, SECOND + "new.py": bot("New", "import bot")}, "the later new.py"),
        ({f"A, B(c)/{name}": TOM for name in ("X/a.py", "Y/bot.py", "timestamp.txt")}, "feedback"),
    ],
    ids=range(19),
)
def test_a_layout_with_two_readings_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(Refused, match=cause):
        read(lay_out(tmp_path, files))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("bot.rar", b"Rar!\x1a", "Only zip archives"),
        ("final.tar.gz", b"\x1f\x8b", "Only zip archives"),
        ("new.zip", zipped({"bot.py": TOM + "("}), "syntax error"),
        ("new.zip", ADA_ZIP[:-30], "damaged"),
        ("new.zip", zipped({"bot.ipynb": "{}"}), "no .py file"),
        ("bot.ipynb", "{}", "notebook"),
        ("bot.py.txt", TOM, "ends in .py"),
        ("shark", TOM, "ends in .py"),
        ("shark.py", "", "No bot class"),
        ("bot.c", "int main() {}", "raurau build"),
    ],
    ids=range(10),
)
def test_a_last_attempt_that_cannot_be_read_never_lets_a_draft_play(tmp_path, name, data, cause):
    (found,) = read(lay_out(tmp_path, {FIRST + "bot.py": OLD, SECOND + name: data})).values()
    assert cause in str(found.bot) and not isinstance(found.bot, Bundle)


def test_a_later_report_leaves_the_bot_and_a_later_bot_keeps_all_that_it_needs(tmp_path):
    files = {FIRST + "bot.py": OLD, SECOND + "report.zip": zipped({"report.pdf": "%PDF"})}
    (found,) = read(lay_out(tmp_path / "a", files)).values()
    assert class_name(found.bot) == "Old" and found.note.startswith("attempt 1 of 2")
    earlier = {"old.py": OLD, "helpers.py": "import deep", "deep.py": "open('w.txt')", "w.txt": ""}
    files = {FIRST + name: text for name, text in earlier.items()} | {SECOND + "new.py": ADA}
    (found,) = read(lay_out(tmp_path / "b", files)).values()
    assert sorted(found.bot.files) == ["deep.py", "helpers.py", "new.py", "w.txt"]


def test_of_a_zipped_file_and_a_loose_one_the_later_counts(tmp_path):
    for n, (zip_at, file_at) in enumerate([(FIRST, SECOND), (SECOND, FIRST)]):
        files = {zip_at + "bot.zip": ADA_ZIP, file_at + "helpers.py": "WEIGHT = 2"}
        (found,) = read(lay_out(tmp_path / str(n), files)).values()
        assert found.bot.files["helpers.py"].decode() == ["WEIGHT = 2", HELPERS][n]


def test_files_get_back_the_names_that_the_code_uses(tmp_path):
    code = bot("Ada", "FILES = 'w.v2.txt', 'top-1.npy', 'table', f'layer-{1}.npy'")
    given = ["w-1.v2.txt", "top-1-3.npy", "table-2", "layer-1.npy", "layer-2-1.npy"]
    files = {f"ada_1_5{n}_{name}": "" for n, name in enumerate(given)} | {"ada_1_60_bot-1.py": code}
    (found,) = read(lay_out(tmp_path, files)).values()
    names = ["bot.py", "layer-1.npy", "layer-2.npy", "table", "top-1.npy", "w.v2.txt"]
    assert sorted(found.bot.files) == names


def test_a_module_that_is_older_than_its_source_is_the_teachers_to_decide(tmp_path):
    lay_out(tmp_path, {"ada/bot.wasm": module(), "ada/bot.c": "int a;", "tom.py": TOM})
    os.utime(tmp_path / "ada/bot.wasm", (0, 0))
    with pytest.raises(Refused, match=r"ada: 'bot\.wasm' is older than its source"):
        read(tmp_path)


def test_naming_the_platform_settles_a_doubt(tmp_path):
    lay_out(tmp_path / "a", {"lab_2026_11_ada.py": OLD, "lab_2026_12_tom.py": TOM})
    assert list(read(tmp_path / "a", "none")) == ["lab_2026_11_ada", "lab_2026_12_tom"]
    lay_out(tmp_path / "b", {"Card Shark - Ada Okafor.py": OLD, "Old Fox - Tom Berg.py": TOM})
    assert [each.names for each in read(tmp_path / "b", "google-forms").values()] == list(BOTH)
    with pytest.raises(Refused, match="as moodle names"):
        read(tmp_path / "b", "moodle")


def test_too_many_students_are_refused_before_any_file_is_read(tmp_path, monkeypatch):
    lay_out(tmp_path, {f"s{n}.py": TOM for n in range(600)})
    monkeypatch.delattr("pathlib.Path.open")
    with pytest.raises(Refused, match="at most 512 bots, and here are 600"):
        read(tmp_path)


def test_only_a_few_bots_are_in_memory_at_once(tmp_path):
    size = 2_000_000
    bots = [zipped({"bot.py": code, "weights": bytes(size)}) for code in (TOM, TOM + "(")]
    lay_out(tmp_path, {f"s{n}.zip": bots[n % 2] for n in range(16)})
    tracemalloc.start()
    try:
        with open_hand_ins(tmp_path, tmp_path / "results") as found:
            assert found.by_name["s0"].bot.files["weights"] == bytes(size)
            assert tracemalloc.get_traced_memory()[0] < size
    finally:
        tracemalloc.stop()


def test_a_name_that_no_disk_takes_costs_nobody_their_grade(tmp_path):
    files = CANVAS | {f"weili_103_5010_{'é' * 300}.py": OLD, f"weili_103_5011_{'x' * 300}.pdf": ""}
    found = read(lay_out(tmp_path, {"all.zip": zipped(files)}) / "all.zip")
    assert [class_name(each.bot) for each in found.values()] == ["Tom", "Ada", "Old"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_bad_zip_is_refused_and_writes_nothing_outside(tmp_path):
    path = tmp_path / "all.zip"
    for names, cause in [(["../out.py"], "leads out"), (["a.py", "a.py"], "twice")]:
        with zipfile.ZipFile(path, "w") as archive:
            for name in names:
                archive.writestr(name, TOM)
        with pytest.raises(Refused, match=cause):
            read(path)
    path.write_bytes(zipped(CANVAS)[:-30])
    with pytest.raises(Refused, match="damaged"):
        read(path)


@pytest.mark.slow
def test_the_command_says_who_was_found_and_gives_each_student_a_line(desk):
    files = CANVAS | {"weili_103_text.html": "", "leepat_104_5005_bot.py": bot("Pat", "1 / 0")}
    lay_out(desk, {"submissions.zip": zipped(files)})
    run = raurau("tournament", "submissions.zip", "--deals", 1, "--cores", 1, "--json")
    found = [line.split() for line in run.stderr.splitlines()]
    assert ["okaforada", "101", "Ada", "bot.py,", "helpers.py,", "report.pdf"] in found
    grades = (desk / "submissions-results/standings.csv").read_text("utf-8-sig").splitlines()
    assert {line["details"]: line["status"] for line in csv.DictReader(grades)} == {
        "101": "played",
        "102, late": "played",
        "103": "never entered",
        "104": "failed its check",
    }


PARTS = [
    *(
        "a",
        "Ada Okafor",
        "_",
        " - ",
        "_1_",
        "10",
        "LATE",
        ".py",
        ".zip",
        ".",
        "(1)",
        "-1",
        "/",
        "/",
    ),
    *("_7_assignsubmission_file_", "_attempt_2026-03-01-17-59-03", "1-2 - A - Mar 1, 2026 559 PM"),
    *("Version 1", "Team 1", "\x1b", "*"),
]


@settings(seeded, max_examples=25)
@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=7).map("".join), max_size=4))
def test_any_names_are_read_or_refused(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("names") / "all.zip"
    path.write_bytes(zipped(dict.fromkeys(names, TOM)))
    try:
        found = read(path)
    except Refused as error:
        assert str(error).replace("\n", "").isprintable()
    else:
        assert all(name.isprintable() and each.students for name, each in found.items())


LAYOUTS = [
    "{name}_10{n}_50{n}{k}_{file}",
    "{name}_3{n}_assignsubmission_file_/{file}",
    "{name}_3{n}_assignsubmission_file_{file}",
    "1{n}-70 - {name} - Mar 1, 2026 559 PM - {file}",
    "{name}(u{n})/Submission attachment(s)/{file}",
    "{name} - {file}",
]
STEMS = ["bot", "Bot Final", "bot (1)", "bot - Copy", "shark_2026_11_03", "LATE_bot", "bot.v2"]


@settings(seeded, max_examples=25)
@given(
    st.sampled_from(LAYOUTS),
    st.lists(st.tuples(st.sampled_from(STEMS), st.booleans()), min_size=3, max_size=3),
)
def test_each_student_gets_their_own_files_whatever_they_called_them(
    tmp_path_factory, layout, choices
):
    names, files, expected = ["Zoë Late", "Ana María O'Brien", "Li 李"], {}, {}
    for n, (name, (stem, has_helper)) in enumerate(zip(names, choices, strict=True)):
        own = {f"{stem}.py": bot(f"Of{n}", "import helpers" * has_helper)}
        own |= {"helpers.py": f"OWNER = {n}\n"} if has_helper else {}
        expected[name] = {source.encode() for source in own.values()}
        for k, (file, source) in enumerate(own.items()):
            files[layout.format(name=name, n=n, k=k, file=file)] = source
    found = read(lay_out(tmp_path_factory.mktemp("class"), files)).values()
    assert {each.names: set(each.bot.files.values()) for each in found} == expected
