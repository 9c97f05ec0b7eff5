"""Made-up matches in SoccerNet's files, cut as a director would cut them."""

import json
import random

WIDE, CLOSE = "Main camera center", "Close-up player or field referee"
SPLITS = {
    split: [
        f"league/2016-2017/2016-09-0{n} - 18-00 Köln 1 - 1 {split}" for n in range(1, count + 1)
    ]
    for split, count in (("train", 4), ("valid", 2), ("test", 2))
}


def row(half, time, label, /, **more):
    minutes, seconds = divmod(int(time), 60)
    position = str(round(time * 1000))
    game_time = f"{half} - {minutes:02}:{seconds:02}"
    return {"gameTime": game_time, "label": label, "position": position, **more}


class _Half:
    def __init__(self, number, chance):
        self.number, self.chance, self.time = number, chance, 0.0
        self.events, self.shots = [], []
        while self.time < 900:
            self.shot(WIDE, 30)
            chance.choice([self.goal, self.foul, self.ball_out, self.ball_out])()
        self.shot(WIDE, 30)

    def shot(self, camera, seconds, change="abrupt", link=None):
        self.time += seconds * self.chance.uniform(0.7, 1.3)
        more = {"replay": "replay", "link": link} if link else {"replay": "real-time"}
        self.shots.append(row(self.number, self.time, camera, change_type=change, **more))

    def event(self, label, offset):
        visibility = self.chance.choice(["visible", "visible", "not shown"])
        event = row(self.number, self.time + offset, label, team="home", visibility=visibility)
        self.events.append(event)
        return event | {"half": str(self.number)}

    def goal(self):
        goal = self.event("Goal", -2)
        for seconds in (7, 3, 4, 3):
            self.shot(CLOSE, seconds)
        self.shot(CLOSE, 3, "logo")
        self.shot(WIDE, 10, "smooth", goal)
        self.shot(CLOSE, 8, "smooth", goal)
        self.shot(CLOSE, 8, "logo", goal)
        self.shot(CLOSE, 4)
        self.event("Kick-off", 1)

    def foul(self):
        foul = self.event("Foul", -2)
        self.shot(CLOSE, 5, "logo")
        self.shot(CLOSE, 6, "logo", foul)
        self.event("Indirect free-kick", 4)

    def ball_out(self):
        self.event("Ball out of play", -2)
        self.shot(CLOSE, 4)
        self.event("Throw-in", 2)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1), "utf-8")


def write_labels(folder):
    for match in (match for matches in SPLITS.values() for match in matches):
        first, second = (_Half(number, random.Random(f"{match}{number}")) for number in (1, 2))
        write_json(folder / match / "Labels-v2.json", {"annotations": first.events + second.events})
        cameras = {"annotations": first.shots + second.shots}
        write_json(folder / match / "Labels-cameras.json", cameras)
    write_json(folder / "splits.json", SPLITS)
    return folder
