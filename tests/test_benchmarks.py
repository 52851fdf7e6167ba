import json
import subprocess
import sys
from pathlib import Path

import pytest

ACCURACY = Path(__file__).parents[1] / "benchmarks" / "accuracy.py"


@pytest.mark.slow
def test_a_fold_of_recordings_longer_than_some_noise_is_scored(real_data, tmp_path):
    header, *rows = (real_data / "tasks-field.csv").read_text().splitlines()
    (tasks := tmp_path / "one.csv").write_text(
        "\n".join([header, *(x for x in rows if x.startswith("mimii-3-takes,detect,0,"))])
    )
    saved = tmp_path / "figures.json"
    subprocess.run([sys.executable, ACCURACY, real_data, "--tasks", tasks, "--save", saved], check=True)
    figures = json.loads(saved.read_text())["detect"]["mean"]
    assert figures["auc"] > 85
    assert figures["passed_faulty"] <= 20 < figures["passed_healthy"]
