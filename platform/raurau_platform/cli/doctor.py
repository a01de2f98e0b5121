"""`raurau doctor`: the self-test that workers run at start, shown to the operator."""

import click

from raurau_platform.cli.hosting import with_settings
from raurau_platform.core.settings import Settings
from raurau_sandbox import Outage, SandboxUnavailable, open_sandbox, run_selftest


@click.command()
@with_settings("sandbox", "bot_memory_mb", "bot_image", "docker_runtime", "cgroup_root")
def doctor(settings: Settings) -> None:
    """Test the sandbox, by running a bot that tries to break each of its limits.

    The exit code is 1 if any limit does not hold.
    """
    try:
        with open_sandbox(settings.sandbox, settings.sandbox_options) as sandbox:
            click.echo(f"Sandbox {sandbox.description}\n")
            if sandbox.cure_for_docker:
                click.echo(f"To use Docker instead: {sandbox.cure_for_docker}\n")
            proofs = run_selftest(sandbox)
    except (SandboxUnavailable, Outage) as error:
        raise click.ClickException(str(error)) from None
    width = max(len(proof.name) for proof in proofs)
    for proof in proofs:
        mark = click.style("holds", fg="green") if proof.holds else click.style("FAILS", fg="red")
        click.echo(f"  {mark}  {proof.name:{width}}  {proof.detail}")
    if failed := [proof.name for proof in proofs if not proof.holds]:
        raise click.ClickException(
            f"These tests fail: {', '.join(failed)}. Do not run strangers' bots in this "
            "sandbox. Try another with --sandbox; the manual's page on sandboxes lists the causes."
        )
    click.echo("\nEvery limit holds.")
