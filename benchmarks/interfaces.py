"""What a user waits for: whole commands, Python calls and estimators."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import fewgenes_gpu as fg

from .measuring import command, seconds, show, sweep_cost
from .opponents import write_arff
from .studies import MadeUp, Real, Source


def start_up(source: Real) -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain = ["sweep", source.path, "--device", "cpu", "--out", Path(folder, "out"), "--overwrite", "--no-validate"]
        fresh = {**os.environ, "NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        rows = {
            "`--help`": command("--help"),
            f"`sweep {source.name} --no-validate`, first run, compiling": command(*plain, env=fresh),
            "The same, later runs": command(*plain, env=fresh),
        }
        show("Start-up", ["Whole process", "Seconds"], ([name, f"{seconds(run):.2f}"] for name, run in rows.items()))


def _column(source: Source, folder: Path) -> dict[str, float]:
    (X, y), path, out = source.load(), folder / "data.arff", folder / "out"
    write_arff(path, X, y)
    result, model = fg.sweep(X, y, device="cpu"), fg.FewGenesClassifier(device="cpu").fit(X, y)
    panel, sweep = result.panel(), ["sweep", path, "--device", "cpu", "--out", out, "--overwrite"]

    def then(step: str) -> float:
        return seconds(getattr(fg.sweep(X, y, device="cpu"), step), 1)

    return {
        "`load`": seconds(lambda: fg.load(path)),
        "`sweep`": seconds(lambda: fg.sweep(X, y, device="cpu")),
        "`.estimate()`": then("estimate"),
        "`.permutation_test(N)`, for each": seconds(lambda: result.permutation_test(4), 1) / 4,
        "`.panel_genes()`, with the refit": then("panel_genes"),
        "`panel.predict`": seconds(lambda: panel.predict(X)),
        "`FewGenesClassifier.fit`": seconds(lambda: model.fit(X, y)),
        "`FewGenesClassifier.predict`": seconds(lambda: model.predict(X)),
        "`GeneSelector.fit`": seconds(lambda: fg.GeneSelector(device="cpu").fit(X, y)),
        "command `inspect`": seconds(command("inspect", path), 3),
        "command `sweep --no-validate`": seconds(command(*sweep, "--no-validate"), 3),
        "command `sweep`": seconds(command(*sweep), 1),
        "command `predict`": seconds(command("predict", out, path), 3),
    }


def every_interface() -> None:
    sources = [MadeUp(20, 100, 2), MadeUp(160, 30_000, 3)]
    with tempfile.TemporaryDirectory() as folder:
        columns = [_column(source, Path(folder)) for source in sources]
    rows = ([name, *(f"{column[name]:.3f}" for column in columns)] for name in columns[0])
    show("Seconds through each interface", ["", *(source.name for source in sources)], rows)


def against_one_core(sources: list[Source]) -> None:
    def rows() -> Iterator[list[object]]:
        for source in sources:
            one, two = (sweep_cost(source, threads=threads)[0] for threads in (1, 2))
            yield [source.name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}x"]

    show("Two cores against one", ["Data", "One, s", "Two, s", "Ratio"], rows())
