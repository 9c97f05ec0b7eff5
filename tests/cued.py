"""Generated incidents in MVFoul's layout, whose deciding cue shows in one view only."""

import itertools
from fractions import Fraction

import numpy as np
from PIL import Image, ImageDraw

from touchline.domain.foul import Action, FoulProperties, Sanction
from touchline.domain.incident import Incident
from touchline.domain.view import View
from touchline.formats.mvfoul import CONTACT, clip_path, write_annotations
from touchline.media import VideoWriter

SIZE, RATE, SECONDS, VIEWS = (160, 90), 10, 3.8, 3
SHAPES = {Action.TACKLING: "rectangle", Action.HOLDING: "ellipse"}
COLOURS = {Sanction.NO_OFFENCE: (40, 60, 240), Sanction.YELLOW_CARD: (250, 220, 30)}


def write_split(folder, count, seed):
    """The cue's shape gives the type and its colour the sanction. The views take turns with it."""
    random = np.random.default_rng(seed)
    cases = itertools.cycle(itertools.product(range(VIEWS), SHAPES, COLOURS))
    incidents = []
    for number, (showing, action, sanction) in enumerate(itertools.islice(cases, count)):
        paths = [clip_path(folder, str(number), view) for view in range(VIEWS)]
        for view, path in enumerate(paths):
            write_clip(path, random, (action, sanction) if view == showing else None)
        views = tuple(View(path, CONTACT) for path in paths)
        incidents.append(
            Incident(str(number), views, FoulProperties.from_classes(action, sanction))
        )
    write_annotations(folder, incidents, folder.name)
    return folder


def write_clip(path, random, cue):
    path.parent.mkdir(parents=True, exist_ok=True)
    grass = tuple(random.integers((30, 110, 30), (60, 150, 60)).tolist())
    players, steps = random.uniform(0, SIZE, (4, 2)), random.uniform(-8, 8, (4, 2))
    x, y = random.uniform((25, 25), np.subtract(SIZE, 25))
    with VideoWriter(path, SIZE, Fraction(RATE)) as writer:
        for time in np.arange(0, SECONDS, 1 / RATE):
            picture = Image.new("RGB", SIZE, grass)
            draw = ImageDraw.Draw(picture)
            for left, top in (players + steps * time) % SIZE:
                draw.rectangle((left, top, left + 4, top + 14), "white")
            if cue:
                getattr(draw, SHAPES[cue[0]])((x - 20, y - 20, x + 20, y + 20), COLOURS[cue[1]])
            writer.add_picture(np.asarray(picture))


def balanced_accuracies(judge, incidents):
    """The mean over both tasks, for all views together and then for each view alone."""
    right = []
    for incident in incidents:
        seen = [judge.see(view) for view in incident.views]
        answers = [judge.read(some).probabilities for some in (seen, *([one] for one in seen))]
        truth = dict(zip(("action", "sanction"), incident.properties.classes, strict=True))
        right.append([[max(a[t], key=a[t].get) == truth[t] for t in truth] for a in answers])
    return np.mean(right, (0, 2)).tolist()
