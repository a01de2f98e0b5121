"""What the commands for authors share: any terminal will do, and errors become messages."""

from typing import Any

import click

from raurau_platform.core.errors import Refused
from raurau_platform.workbench.terminal import allow_any_encoding, one_line


class AuthorCommand(click.Command):
    """Use it as `@click.command(cls=AuthorCommand)`."""

    def invoke(self, ctx: click.Context) -> Any:
        allow_any_encoding()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as in `raurau replay FILE | head`: click ends quietly
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(one_line(f"{where}{error.strerror or error}.")) from None
        except Refused as error:
            raise click.ClickException(one_line(error)) from None


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Write one JSON object to standard output."
)
