"""The whole sweep beside its opponents, in turn."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fewgenes_gpu as fg
from fewgenes_gpu.devices import Cpu

from . import opponents
from .measuring import show, sweep_cost
from .studies import PAPER_SETS, Real, Source

WEKA_SPLITS = 10


def _peer(source: Source, python: str, splits: int) -> float:
    if isinstance(source, Real):
        return opponents.peer_seconds(python, source.path, splits, Cpu().teams)
    with tempfile.TemporaryDirectory() as folder:
        opponents.write_arff(path := Path(folder, "data.arff"), *source.load())
        return opponents.peer_seconds(python, path, splits, Cpu().teams)


def against_peer(sources: list[tuple[Source, int]], python: str, plot: Path | None = None) -> None:
    """`sources` come with their counts of splits."""
    times: dict[str, tuple[float, float]] = {}

    def rows() -> Iterator[list[object]]:
        ratios = []
        for source, splits in sources:
            (ours, peak), peer = sweep_cost(source, splits), _peer(source, python, splits)
            times[source.name] = ours, peer
            ratios.append(peer / ours)
            yield [source.name, splits, f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}x", f"{peak / 1e9:.2f}"]
        yield ["geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.1f}x", ""]

    show("Against the tuned peer", ["Data", "Splits", "Sweep, s", "Peer, s", "Ratio", "Peak, GB"], rows())
    if plot:
        _plot(times, plot)


def against_weka(sets: dict[str, Real]) -> None:
    def rows() -> Iterator[list[object]]:
        ratios = []
        for source in (sets[name] for name in PAPER_SETS if name in sets):
            X, y = source.load()
            tests = list(map(fg.sweep(X, y, sizes=1, rankers="relieff", device="cpu").test_rows, range(WEKA_SPLITS)))
            ours, weka = sweep_cost(source)[0], opponents.weka_seconds(X, y, [t.tolist() for t in tests], Cpu().teams)
            weka *= 50 / WEKA_SPLITS
            ratios.append(weka / ours)
            yield [source.name, f"{ours:.2f}", f"{weka:.0f}", f"{ratios[-1]:.0f}x"]
        yield ["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.0f}x"]

    show(
        f"Against Weka, for 50 splits; its time is scaled up from the first {WEKA_SPLITS}",
        ["Data", "Sweep, s", "Weka, s", "Ratio"],
        rows(),
    )


def _plot(times: dict[str, tuple[float, float]], path: Path) -> None:
    import matplotlib

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fewgenes"})
    from matplotlib.figure import Figure

    names = sorted(times, key=lambda name: -times[name][1])
    ours, peer = np.transpose([times[name] for name in names])
    figure = Figure((7, 1 + 0.4 * len(names)), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(names))
    axes.barh(places + 0.2, peer, 0.4, color="#bbbbbb", label="tuned Python stack")
    bars = axes.barh(places - 0.2, ours, 0.4, color="#0072b2", label="fewgenes-gpu")
    axes.bar_label(bars, [f"{ratio:.1f}x" for ratio in peer / ours], padding=3)
    axes.set(yticks=places, yticklabels=names, xlabel=f"Seconds for 50 splits ({Cpu().description})")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})
