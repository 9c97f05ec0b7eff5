import numpy as np
import pytest
import torch
from made_up import vars_vectors, vars_weights

import touchline
from touchline.domain.errors import ModelError
from touchline.domain.foul import Action, Sanction

ENCODER = "mvnetwork.aggregation_model.model."


def test_an_imported_checkpoint_gives_the_reference_networks_answers(real_data, sample, tmp_path):
    vectors, checkpoint = vars_vectors(real_data), tmp_path / "14_model.pth.tar"
    torch.save({"epoch": 14, "state_dict": vars_weights(vectors["shapes"])}, checkpoint)
    judge = touchline.load_judge(touchline.import_model(checkpoint, tmp_path / "vars").folder)
    for action, wanted in vectors["outputs"].items():
        verdict = touchline.judge(sample / action, model=judge)
        assert [v.weight for v in verdict.views] == pytest.approx(wanted["view_weights"], abs=0.01)
        for task, classes in (("action", Action), ("sanction", Sanction)):
            logits = np.log([getattr(verdict, task)[label] for label in classes])
            errors = logits - wanted[f"{task}_logits"]
            assert np.abs(errors - errors.mean()).max() < 0.01
        assert verdict.offence == pytest.approx(1 - verdict.sanction["no-offence"])


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        (["vision_tower.embeddings", "inter.0.weight"], "X-VARS"),
        (["backbone.norm.weight", "mvaggregate.inter.0.weight"], "OpenSportsLib"),
        ([ENCODER + "stem.0.weight", ENCODER + "stem.3.weight"], r"R\(2\+1\)D"),
        ([ENCODER + "conv_proj.weight"], "mean or max pooling"),
        (["layer1.0.conv1.weight"], "start with layer1"),
        (["mvnetwork.aggregation_model.attention_weights"], "has the shape"),
    ],
)
def test_another_network_is_refused_by_name(tmp_path, keys, named):
    torch.save({"state_dict": {key: torch.zeros(2) for key in keys}}, tmp_path / "other.pth")
    with pytest.raises(ModelError, match=named):
        touchline.import_model(tmp_path / "other.pth", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_file_with_more_than_tensors_is_not_unpickled(tmp_path):
    torch.save({"state_dict": {"weight": torch.zeros(2)}, "path": tmp_path}, tmp_path / "a.pth")
    (tmp_path / "b.pth").write_text("<html>Sign in</html>")
    for name in ("a.pth", "b.pth"):
        with pytest.raises(ModelError, match="not a checkpoint"):
            touchline.import_model(tmp_path / name, tmp_path / "model")
