"""Scores the starter, and times judging and training. Needs TOUCHLINE_TEST_DATA.

Usage: python benchmarks/fouls.py accuracy | sample | speed | training | poolings | encoders
Run `speed` and `training` on a quiet machine.
"""

import logging
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import torch
from measuring import command, timed
from sklearn.linear_model import LogisticRegression
from torchvision.models.video import MViT_V2_S_Weights, mvit_v2_s

import touchline
from touchline.domain.foul import Action, FoulProperties, Offence, Sanction
from touchline.domain.incident import Incident
from touchline.domain.view import View
from touchline.formats.mvfoul import CONTACT, clip_path, read_split, write_annotations
from touchline.formats.tackles import read_stills, read_types
from touchline.fouls.judge import Judge
from touchline.media import read_image
from touchline.metrics.bootstrap import bootstrap
from touchline.metrics.fouls import balanced_accuracy
from touchline.training.fouls import inputs
from touchline.training.fouls.examples import folds, make_examples
from touchline.training.fouls.heads import POOLINGS

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import cued  # noqa: E402
import made_up  # noqa: E402

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"])
SAMPLE = DATA / "mvfoul-sample"
ROUNDS, SHARE = 3, 10
ACTIONS, VIEWS, VALID_ACTIONS = 2916, 6700, 411
FINE_TUNED = {
    "xclip": False,
    "r2plus1d": True,
    "mvit": True,
    "dinov2": False,
    "dinov2-ball": True,
    "resnet": False,
}


def scored(truth, predicted, groups):
    truth, predicted = np.array(truth, int), np.array(predicted, int)
    return f"{bootstrap(lambda rows: balanced_accuracy(truth[rows], predicted[rows]), groups):.3f}"


def colour_baseline(train, test):
    """Logistic regression on the square roots of a 512-colour histogram."""

    def histograms(examples):
        codes = ((read_image(one.views[0].source) >> 5) @ [64, 8, 1] for one in examples)
        return [np.sqrt(np.bincount(code.ravel(), minlength=512) / code.size) for code in codes]

    fitted = LogisticRegression(C=10, max_iter=500).fit(histograms(train), fouled(train))
    return fitted.predict(histograms(test))


def fouled(examples):
    return [one.targets["offence"][Offence.OFFENCE] == 1 for one in examples]


def accuracy(folder):
    types, judge = read_types(ROOT / "labels/tackle-types.csv"), touchline.load_judge()
    train, test = (
        make_examples(read_stills(DATA / "tackles" / split, types), ["offence", "action"], True)
        for split in ("train", "test")
    )
    print("Foul or clean, balanced accuracy (target 0.80). From the starter's training:")
    print(*(f"  {name}: {value:.3f}" for name, value in judge.model.card.scores.items()), sep="\n")
    parts = list(folds(train, 0))
    held = [one for _, part in parts for one in part]
    colours = np.concatenate([colour_baseline(*part) for part in parts])
    print("  colour alone, the same folds:", scored(fouled(held), colours, [e.group for e in held]))
    groups, truth = [one.group for one in test], np.array(fouled(test))
    read = [judge.read([judge.see(one.views[0])]).probabilities for one in test]
    fouls = np.array([shares["offence"]["offence"] > 0.5 for shares in read])
    print(f"On test: {scored(truth, fouls, groups)}")
    print(f"  colour alone: {scored(truth, colour_baseline(train, test), groups)}")
    given = np.array([judge.verdict(one.views).offence is not None for one in test])
    answered = scored(truth[given], fouls[given], list(np.array(groups)[given]))
    print(f"  the {given.mean():.0%} that judge does not call unclear: {answered}")
    labels = judge.heads["action"]
    typed = [
        (labels.index(types[one.group]), np.argmax(list(shares["action"].values())), one.group)
        for one, shares in zip(test, read, strict=True)
        if types.get(one.group) in labels
    ]
    print(f"  type ({', '.join(labels)}), {len(typed)} stills: {scored(*zip(*typed, strict=True))}")


def sample(folder):
    judge = touchline.load_judge()
    for incident in read_split(SAMPLE).incidents:
        verdict, labels = judge.verdict(incident.views), incident.properties
        print(
            f"Action {incident.id} ({labels.offence}, {labels.action}):", verdict.offence, end=" "
        )
        print(next(iter(verdict.action or [None])), [view.unused for view in verdict.views])


def reference(weights):
    """The reference's method: decode whole clips, then run MViTv2-S in eager torch."""
    network, prepare = mvit_v2_s().eval(), MViT_V2_S_Weights.KINETICS400_V1.transforms()
    own = {key.removeprefix("mvnetwork."): tensor for key, tensor in weights.items()}
    network.load_state_dict(
        {key: own[f"aggregation_model.model.{key}"] for key in network.state_dict()}
    )
    chosen = made_up.vars_vectors(DATA)["frames"]

    def layers(name, x):
        x = torch.layer_norm(x, [400], own[f"{name}.0.weight"], own[f"{name}.0.bias"])
        for number in (1, 2):
            x = own[f"{name}.{number}.weight"] @ x + own[f"{name}.{number}.bias"]
        return x

    def clip(path):
        with av.open(path) as file:
            frames = np.stack([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])
        return prepare(torch.from_numpy(frames[chosen]).permute(0, 3, 1, 2))

    @torch.no_grad()
    def judge(action):
        clips = torch.stack([clip(path) for path in sorted(action.glob("*.mp4"))])
        views = network(clips) @ own["aggregation_model.attention_weights"]
        shares = (views @ views.T).relu().sum(0)
        trunk = layers("inter", shares / shares.sum() @ views)
        action, sanction = (layers(name, trunk).argmax() for name in ("fc_action", "fc_offence"))
        return list(Action)[action], list(Sanction)[sanction]

    return judge


def speed(folder):
    action, weights = (
        SAMPLE / "action_0",
        made_up.vars_weights(made_up.vars_vectors(DATA)["shapes"]),
    )
    torch.save({"state_dict": weights}, folder / "vars.pth.tar")
    imported = touchline.import_model(folder / "vars.pth.tar", folder / "vars")
    theirs, vars_judge = reference(weights), Judge(imported)
    starter = touchline.load_judge()
    every_view = Judge(starter.model)  # Without the framing model, no wide view is skipped.
    work = {
        "reference": lambda: theirs(action),
        "default model, all three views encoded (target 5)": lambda: touchline.judge(
            action, model=every_view
        ),
        "the starter as it runs, skipping the wide view": lambda: touchline.judge(
            action, model=starter
        ),
        "imported checkpoint (target 2)": lambda: touchline.judge(action, model=vars_judge),
        "cold command (target above 2)": lambda: command("judge", action),
    }
    rounds = [[timed(one) for one in work.values()] for _ in range(1 + ROUNDS)][1:]
    medians = list(map(statistics.median, zip(*rounds, strict=True)))
    for name, seconds in zip(work, medians, strict=True):
        print(f"{name}: {seconds:.2f} s, {medians[0] / seconds:.1f} times as fast")
    same = touchline.judge(action, model=vars_judge).likeliest.classes == theirs(action)
    print("The imported checkpoint gives the reference's top classes:", same)


def write_copies(folder, actions, views, clips):
    """A split whose views are links to real clips, with labels drawn at random."""
    random, incidents = np.random.default_rng(0), []
    for number, owned in enumerate(np.array_split(np.arange(views), actions)):
        paths = [clip_path(folder, str(number), k) for k in range(len(owned))]
        paths[0].parent.mkdir(parents=True)
        for path, view in zip(paths, owned, strict=True):
            path.symlink_to(clips[view % len(clips)])
        classes = (list(kind)[random.integers(len(kind))] for kind in (Action, Sanction))
        listed = tuple(View(path, CONTACT) for path in paths)
        incidents.append(Incident(str(number), listed, FoulProperties.from_classes(*classes)))
    write_annotations(folder, incidents, folder.name)


def training(folder):
    """A tenth of the views are encoded. The heads then train at full size on their features."""
    real, marks = sorted(SAMPLE.glob("action_*/*.mp4")), {}
    clips = [shutil.copy(real[n % len(real)], folder / f"{n}.mp4") for n in range(VIEWS // SHARE)]
    write_copies(folder / "set/Train", ACTIONS, VIEWS, clips)
    write_copies(folder / "set/Valid", VALID_ACTIONS, VALID_ACTIONS * VIEWS // ACTIONS, clips)

    def mark(step, done, total):
        marks.setdefault("start", time.perf_counter())
        if step.startswith("Reading") and done == len(clips):
            marks["tenth"] = time.perf_counter()
        if step.startswith("Reading"):
            marks["read"] = time.perf_counter()

    with touchline.on_progress(mark):
        touchline.train_fouls(folder / "set", folder / "model")
    minutes, peak = (
        (marks["tenth"] - marks["start"]) * SHARE / 60,
        resource.getrusage(0).ru_maxrss / 1e6,
    )
    print(f"Features of {VIEWS} views, from a timed tenth: {minutes:.1f} minutes (target 45)")
    print(f"Heads and export: {time.perf_counter() - marks['read']:.0f} s (target 120)")
    print(f"Peak memory: {peak:.1f} GB (target 4)")


def poolings(folder):
    for seed, (split, count) in enumerate({"Train": 72, "Valid": 24, "Test": 36}.items()):
        cued.write_split(folder / "set" / split, count, seed)
    test = read_split(folder / "set/Test").incidents
    print("Generated incidents, balanced accuracy (target: all views beat any one)")
    for pooling in POOLINGS:
        model = touchline.train_fouls(folder / "set", folder / pooling, pooling=pooling, frames=2)
        together, *alone = cued.balanced_accuracies(touchline.load_judge(model.folder), test)
        print(f"  {pooling}: all views {together:.2f}, the best single view {max(alone):.2f}")


def encoders(folder):
    for seed, (split, count) in enumerate({"Train": 24, "Valid": 12}.items()):
        cued.write_split(folder / "set" / split, count, seed)
    records, log = [], logging.getLogger("touchline.training.loop")
    log.setLevel(logging.INFO)
    log.addFilter(records.append)
    print("Generated incidents, loss in the first and the last epoch (target: it falls)")
    for name, tuned in FINE_TUNED.items():
        made = name in ("r2plus1d", "mvit")
        weights = made_up.kinetics_file(name, folder / f"{name}.pth") if made else None
        options = {"weights": weights, "frames": 4, "size": (112, 64), "epochs": 3}
        records.clear()
        touchline.train_fouls(
            folder / "set", folder / name, encoder=name, fine_tune=tuned, **options
        )
        touchline.judge(folder / "set/Valid/action_0", model=folder / name)
        first, last = records[0].args[2], records[-1].args[2]
        print(f"  {name}, {'fine-tuned' if tuned else 'frozen'}: {first:.2f} to {last:.2f}")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (accuracy, sample, speed, training, poolings, encoders)}
    for chosen in sys.argv[1:] or sys.exit(__doc__):
        with tempfile.TemporaryDirectory() as scratch:
            inputs.user_cache_path = lambda name: Path(scratch, "cache")
            jobs[chosen](Path(scratch))
