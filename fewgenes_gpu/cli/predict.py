"""The `predict` command."""

import sys

import numpy as np

from ..support.errors import listing
from ..support.files import as_csv, probability_headings
from .new_samples import Adapting, NewSamples
from .terminal import Terminal


def run_predict(samples: NewSamples, adapting: Adapting, check_scale: bool) -> None:
    terminal, data = Terminal(for_program=True), samples.data
    panel = adapting.adapted(samples, terminal) if adapting.wanted else samples.panel
    prediction = panel.apply(data, check_scale, symbols=samples.symbols)
    for note in data.notes:
        terminal.say(note)

    called = [panel.classes.index(name) for name in prediction.classes]
    header, numbers = ["sample", "predicted", "score"], prediction.scores[np.arange(len(called)), called][:, None]
    if prediction.probabilities is None:
        terminal.say("This panel is in format version 1, which has no probabilities. A new sweep gives one that has.")
    else:
        header += probability_headings(panel.classes)
        numbers = np.hstack([numbers, prediction.probabilities])
    rows = zip(data.samples, prediction.classes, *numbers.round(6).T.tolist(), strict=True)
    sys.stdout.write(as_csv(header, rows))

    if prediction.filled.any():
        names = np.array(data.samples)[prediction.filled]
        terminal.say(f"Training means stand in for missing values in: {listing(names)}.")
    _say_accuracy(terminal, data.y.tolist(), prediction.classes.tolist(), panel.classes)


def _say_accuracy(terminal: Terminal, labels: list[str | None], predicted: list[str], classes: list[str]) -> None:
    spelling = {name.casefold(): name for name in classes} | {name: name for name in classes}
    labelled = [(label, guess) for label, guess in zip(labels, predicted, strict=True) if label is not None]
    meant = {label: spelling.get(label, spelling.get(label.casefold())) for label, _ in labelled}
    scored = [(meant[label], guess) for label, guess in labelled if meant[label]]
    if scored:
        right = sum(true == guess for true, guess in scored)
        recalls = {name: [guess == name for true, guess in scored if true == name] for name in classes}
        by_class = ", ".join(f"{name} {sum(hits)} of {len(hits)}" for name, hits in recalls.items() if hits)
        terminal.say(f"Accuracy: {right / len(scored):.1%} ({right} of {len(scored)} labelled samples): {by_class}.")
    if strangers := sorted(label for label, name in meant.items() if name is None):
        count = len(labelled) - len(scored)
        terminal.say(f"{count} samples are unscored, as the panel lacks their class: {listing(strangers)}.")
