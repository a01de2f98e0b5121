from pathlib import Path

import click

from raurau_platform.cli.playing import BotCommand
from raurau_platform.workbench.building import build_module
from raurau_platform.workbench.terminal import say


@click.command(cls=BotCommand)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def build(folder: Path) -> None:
    """Compile a folder of C, C++ or Rust to WebAssembly. You can then play or submit DIR.

    C and C++ need `pip install ziglang`, and Rust its standard library for WASI.
    """
    module = build_module(folder)
    say(f"Made {module}, of {module.stat().st_size / 1024:,.0f} kB.", bold=True)
