"""An upload that cannot play is told the true cause."""

import pytest

from raurau_sandbox import BundleError, read_bot, read_upload
from support.commands import raurau
from support.sandboxes import zipped

BOT = "from raurau import Bot\nclass Mine(Bot):\n    def choose(self, view): ...\n"
VENV = [
    "pyvenv.cfg",
    "bin/activate_this.py",
    "lib/python3.11/site-packages/pip/x.py",
    "Lib/site-packages/y.py",
]


def refusal(name, data):
    with pytest.raises(BundleError) as raised:
        read_upload(name, data)
    return str(raised.value)


@pytest.mark.parametrize("line", ["!pip install numpy", "%matplotlib inline", "pip install numpy"])
def test_a_notebooks_command_is_not_blamed_on_pythons_version(line):
    message = refusal("bot.py", f"import math\n{line}\n{BOT}".encode())
    assert "line 2" in message and "notebook" in message and "Python 3" not in message


@pytest.mark.parametrize("wrapper", ["", "shark/"])
@pytest.mark.parametrize("place", ["", "venv/"])
def test_only_the_virtual_environment_is_left_out(tmp_path, wrapper, place):
    own = {"bot.py": BOT, "lib/helpers.py": "X = 1", "weights.txt": "1"}
    files = {wrapper + name: text for name, text in own.items()}
    files |= {wrapper + place + name: BOT for name in VENV[:3]}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    windows = zipped(files | {wrapper + place + VENV[3]: BOT}) if place else zipped(files)
    assert (
        set(read_upload("bot.zip", windows).files) == set(read_bot(str(tmp_path)).files) == set(own)
    )


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("bot.js", "JavaScript is not known to work"),
        ("Bot.java", "Java is not known to work"),
        ("bot.ts", "@assemblyscript/wasi-shim"),
        ("bot.go", "GOOS=wasip1"),
    ],
)
def test_another_language_is_told_what_works_and_nothing_is_announced(desk, name, advice):
    (desk / name).write_text("main")
    said = [refusal(name, b"main"), refusal("bot.zip", zipped({name: "main"}))]
    assert all(advice in each and "raurau build" not in each for each in said)
    built = raurau("build", desk, code=1).stderr
    assert advice in built and "Compiling" not in built
