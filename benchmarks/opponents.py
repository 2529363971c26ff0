"""What the sweep is measured against: Weka, and the hand-tuned Python stack of peer_sweep.py."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
WEKA_JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))  # where Debian's package puts it


def write_arff(path: Path, X: NDArray[np.float64], y: Sequence[str] | NDArray[Any]) -> None:
    with path.open("w") as file:
        file.write("@relation study\n")
        file.writelines(f"@attribute g{gene} numeric\n" for gene in range(X.shape[1]))
        file.write(f"@attribute class {{{','.join(sorted(set(y)))}}}\n@data\n")
        for row, label in zip(X, y, strict=True):
            file.write(f"{','.join(map(repr, row.tolist())).replace('nan', '?')},{label}\n")


def weka(X: NDArray[np.float64], y: Any, tests: Sequence[Sequence[int]], options: Sequence[str] = ()) -> dict[str, Any]:
    """WekaOracle.java's record of these splits."""
    with tempfile.TemporaryDirectory() as name:
        data, splits, out = (Path(name, file) for file in ("data.arff", "splits.txt", "out.json"))
        write_arff(data, X, y)
        splits.write_text("".join(" ".join(map(str, test)) + "\n" for test in tests))
        command = ["java", "-cp", str(WEKA_JAR), str(HERE / "WekaOracle.java"), str(data), str(splits), str(out)]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return json.loads(out.read_text())


def weka_seconds(X: NDArray[np.float64], y: Any, tests: Sequence[Sequence[int]], threads: int) -> float:
    """Wall time of the splits, less the share of the second kNN, which only the oracle needs."""
    run = weka(X, y, tests, ["--threads", str(threads)])
    extra = sum(ranker["wall_seconds"]["ibk_frozen"] for split in run["splits"] for ranker in split["rankers"].values())
    return run["wall_seconds"]["splits"] - extra / threads


def peer_seconds(python: str, path: Path, splits: int, threads: int) -> float:
    """Wall time without reading and compiling."""
    command = [python, str(HERE / "peer_sweep.py"), str(path), "--splits", str(splits), "--jobs", str(threads)]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"^wall\s+([\d.]+)", text, re.MULTILINE)[0])
