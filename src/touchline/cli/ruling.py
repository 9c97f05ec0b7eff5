"""`rule`: the Laws, for a foul that the user describes."""

from typing import Annotated

import typer

from touchline.cli.app import app
from touchline.cli.display import print_json
from touchline.cli.facts import with_facts
from touchline.cli.options import AsJson
from touchline.cli.reports.ruling import print_ruling
from touchline.domain.errors import TouchlineError
from touchline.domain.foul import Action, FoulProperties, Offence, Severity
from touchline.domain.laws import Facts, rule


@app.command("rule")
@with_facts
def rule_command(
    action: Annotated[Action | None, typer.Option(help="The type of foul.")] = None,
    severity: Annotated[
        Severity | None, typer.Option(help="The card for the act alone. Implies an offence.")
    ] = None,
    offence: Annotated[Offence | None, typer.Option(help="between: either call is fair.")] = None,
    contact: Annotated[
        bool | None, typer.Option("--contact/--no-contact", help="Whether the players touched.")
    ] = None,
    handball: Annotated[bool, typer.Option("--handball", help="A handball offence.")] = False,
    as_json: AsJson = False,
    *,
    facts: Facts,
) -> None:
    """Give the restart and card for a foul that you describe.

    For each fact that you leave out, it also shows the other outcome.
    """
    if not (action or severity or offence or handball):
        raise TouchlineError("describe the foul with --action, --severity, --offence or --handball")
    if offence is Offence.NO_OFFENCE and severity:
        raise TouchlineError("--severity grades an offence, but --offence says there was none")
    offence = offence or (Offence.OFFENCE if severity else None)
    foul = FoulProperties(offence, action, severity, contact, handball_offence=handball or None)
    ruling = rule(foul, facts)
    if as_json:
        print_json(ruling.as_json())
    else:
        print_ruling(ruling)
