"""Prints pip constraints that pin each dependency of users to the floor in pyproject.toml."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in (*project["dependencies"], *extras["postgres"], *extras["rl"]):
    if not (found := re.match(r"([\w-]+)(?:\[\w+\])?>=([\w.]+)", requirement)):
        sys.exit(f"{requirement} has no floor. Write one, as in name>=1.2")
    print(f"{found[1]}=={found[2]}")
