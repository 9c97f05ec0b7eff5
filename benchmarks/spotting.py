"""Sets `evaluate spotting` against SoccerNet's evaluator, on NetVLAD's test predictions.

Needs TOUCHLINE_TEST_DATA, and `pip install --no-deps SoccerNet`. Both sides use one core.
"""

import os
import tarfile
import tempfile
from pathlib import Path

from measuring import cpu_timed
from SoccerNet.Evaluation.ActionSpotting import evaluate

from touchline import evaluate_spotting

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"], "soccernet")
PREDICTIONS = DATA / "netvlad-test-predictions.zip"


def main():
    with tempfile.TemporaryDirectory() as labels, tarfile.open(DATA / "labels.tar.xz") as archive:
        archive.extractall(labels, filter="data")
        ours, our_time = cpu_timed(
            evaluate_spotting, labels, predictions=PREDICTIONS, splits=DATA / "splits.json"
        )
        print(f"Touchline gives both scores and an interval in {our_time:.1f} s of CPU")
        total = 0.0
        for metric in ("loose", "tight"):
            theirs, their_time = cpu_timed(evaluate, labels, str(PREDICTIONS), metric=metric)
            total += their_time
            print(
                f"{metric}: {getattr(ours, metric):.4f}, official {100 * theirs['a_mAP']:.4f} "
                f"(target: within 0.01); official takes {their_time:.1f} s, "
                f"{their_time / our_time:.1f} times as long"
            )
        print(f"For both scores it takes {total / our_time:.1f} times as long (target: 5)")


if __name__ == "__main__":
    main()
