"""What the commands for authors share: errors become messages."""

from typing import Any

import click

from raurau_platform.core.errors import Refused, explain_os_error
from raurau_platform.workbench.terminal import one_line


class AuthorCommand(click.Command):
    """A command whose errors become one-line messages: `@click.command(cls=AuthorCommand)`."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # as in `raurau replay FILE | head`: click ends quietly
        except OSError as error:
            raise click.ClickException(one_line(explain_os_error(error))) from None
        except Refused as error:
            raise click.ClickException(one_line(error)) from None


json_option = click.option(
    "--json", "as_json", is_flag=True, help="Write one JSON object to standard output."
)
