import json
import shutil

import numbered
import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("TOUCHLINE_PASSWORD", raising=False)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    return numbered.write(path, [frame / 25 for frame in range(126)])


@pytest.fixture
def make_split(clip):
    """Writes a split by hand. A label is (action class, offence, severity), or a whole record."""

    def make(folder, labels, views=2, name="test"):
        folder.mkdir(parents=True)
        keys, actions = ("Action class", "Offence", "Severity"), {}
        for id, label in labels.items() if isinstance(labels, dict) else enumerate(labels):
            record = label if isinstance(label, dict) else dict(zip(keys, label, strict=True))
            actions[str(id)] = {"Clips": [{"Url": "x"}] * views, **record}
            for number in range(views):
                (folder / f"action_{id}").mkdir(exist_ok=True)
                shutil.copy(clip, folder / f"action_{id}/clip_{number}.mp4")
        (folder / "annotations.json").write_text(json.dumps({"Set": name, "Actions": actions}))
        return folder

    return make
