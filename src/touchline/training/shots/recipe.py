"""Trains both networks of the shots model, and saves them as one model."""

from dataclasses import dataclass
from pathlib import Path

from touchline.broadcast.framing import FRAMING_FILE
from touchline.broadcast.transitions import TRANSITIONS_FILE
from touchline.domain.shot import Framing, Transition
from touchline.models import Model, ModelCard
from touchline.training.export import export_network
from touchline.training.loop import Schedule, fit
from touchline.training.run import Run
from touchline.training.shots.framing import Crops, FramingCheck, FramingNetwork, framing_loss
from touchline.training.shots.stills import read_stills
from touchline.training.shots.transitions import EditedSequences, TransitionNetwork, transition_loss

CREDITS = [
    "football-players-detection, by Roboflow Universe users (CC BY 4.0)",
    "football-field-detection, by Roboflow Universe users (CC BY 4.0)",
    "VarCnn's stills of tackles, collected by Aamir Ahmad Ansari (MIT)",
]


@dataclass(frozen=True)
class Recipe:
    epochs: int
    sequences: int
    crops_an_epoch: int


PRESETS = {"default": Recipe(20, 1500, 8000), "quick": Recipe(15, 60, 128)}


def train(data: Path, recipe: Recipe, run: Run) -> Model:
    stills, held_out = read_stills(data)
    # All that is drawn at random comes first, so that a resumed run draws the same.
    edits = EditedSequences(stills.wide, stills.close, recipe.sequences)
    unseen_edits = EditedSequences(held_out.wide, held_out.close, recipe.sequences // 15 + 1)
    unseen_crops = FramingCheck(Crops(held_out, recipe.crops_an_epoch // 8))
    transitions, framing = TransitionNetwork(edits.changes.shape[1]), FramingNetwork()

    schedule = Schedule(recipe.epochs, batch_size=32, learning_rate=4e-3, weight_decay=0.05)
    f1 = fit(
        transitions,
        edits,
        transition_loss,
        unseen_edits.frame_f1,
        schedule,
        run,
        stage="transitions",
    )
    crops = Crops(stills, recipe.crops_an_epoch)
    accuracy = fit(framing, crops, framing_loss, unseen_crops, schedule, run, stage="framing")

    def write_weights(folder: Path) -> None:
        export_network(transitions, [edits.changes[:1]], folder / TRANSITIONS_FILE, [[2]])
        export_network(framing, [unseen_crops.pictures[:2]], folder / FRAMING_FILE, [[0]])

    card = ModelCard(
        task="shots",
        description="Finds cuts, dissolves and logo wipes, and tells wide views from close ones.",
        labels=[*Transition, *Framing],
        training_data=CREDITS,
        licence="Apache-2.0",
        scores={
            "transition frames F1, generated edits of held-out stills": max(e.score for e in f1),
            "wide or close accuracy, crops of held-out stills": max(e.score for e in accuracy),
        },
    )
    return run.finish(card, write_weights)
