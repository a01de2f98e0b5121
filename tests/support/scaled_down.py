"""Run a script with smaller constants: scaled_down.py SCRIPT [NAME=VALUE...] [ARGUMENT...]"""

import ast
import re
import sys
from pathlib import Path


def run(script, *words):
    values = dict(word.split("=", 1) for word in words if re.match(r"[A-Z_]+=", word))
    sys.argv = [script, *(word for word in words if word.partition("=")[0] not in values)]
    sys.path[0] = str(Path(script).parent)
    module = ast.parse(Path(script).read_text("utf-8"))
    for statement in module.body:
        match statement:
            case ast.Assign(targets=[ast.Name(name)]) if name in values:
                statement.value = ast.parse(values.pop(name), mode="eval").body
    assert not values, f"{script} has no such constants: {values}"
    # As the main module, so that the script's functions can be sent to other processes.
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = script
    exec(compile(module, script, "exec"), vars(main))


if __name__ == "__main__":
    run(*sys.argv[1:])
