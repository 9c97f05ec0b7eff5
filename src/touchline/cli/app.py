"""The command groups."""

import typer

app = typer.Typer(
    help="A video assistant for football.",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"max_content_width": 120},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
train = typer.Typer(help="Train a model. Needs the train extra.", no_args_is_help=True)
evaluate = typer.Typer(help="Score a model or a file of predictions.", no_args_is_help=True)
models = typer.Typer(help="List, describe and import models.", no_args_is_help=True)
app.add_typer(train, name="train")
app.add_typer(evaluate, name="evaluate")
app.add_typer(models, name="models")
