"""`raurau doctor`: the proof that workers run at start, shown to the operator."""

import click

from raurau_sandbox import (
    KINDS,
    Outage,
    SandboxOptions,
    SandboxUnavailable,
    open_sandbox,
    prove,
)


@click.command()
@click.option(
    "--sandbox",
    "kind",
    type=click.Choice(KINDS),
    default="auto",
    envvar="RAURAU_SANDBOX",
    show_default=True,
    help="The sandbox to try.",
)
def doctor(kind: str) -> None:
    """Prove that the sandbox's limits hold, by running a bot that tries them.

    The exit code is 1 if one does not hold.
    """
    try:
        with open_sandbox(kind, SandboxOptions()) as sandbox:
            click.echo(f"Sandbox {sandbox.description}\n")
            proofs = prove(sandbox)
    except (SandboxUnavailable, Outage) as error:
        raise click.ClickException(str(error)) from None
    width = max(len(proof.name) for proof in proofs)
    for proof in proofs:
        mark = click.style("holds", fg="green") if proof.holds else click.style("FAILS", fg="red")
        click.echo(f"  {mark}  {proof.name:{width}}  {proof.detail}")
    if failed := [proof.name for proof in proofs if not proof.holds]:
        raise click.ClickException(
            f"These limits do not hold: {', '.join(failed)}. Do not run strangers' bots in this "
            "sandbox. Try another with --sandbox; the manual's page on sandboxes lists the causes."
        )
    click.echo("\nEvery limit holds.")
