"""Running the command line, in this process or as users do."""

import contextlib
import io
import sys
from types import SimpleNamespace
from unittest import mock

from benchmarks.opponents import write_arff
from fewgenes_gpu.cli import main

from .studies import planted

PROCESS = [sys.executable, "-m", "fewgenes_gpu"]


def run(*words):
    out, err, status = io.StringIO(), io.StringIO(), 0
    arguments = mock.patch.object(sys, "argv", ["fewgenes-gpu", *map(str, words)])
    with arguments, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main()
        except SystemExit as leaving:
            status = leaving.code
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def study_file(path, **options):
    write_arff(path, *planted(**options))
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
