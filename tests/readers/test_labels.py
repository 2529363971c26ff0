"""What is a class, and what is no label."""

import numpy as np
import pandas as pd
import pytest

from fewgenes_gpu import InputError
from fewgenes_gpu.data.dataset import Declared, clean_column, clean_labels
from fewgenes_gpu.data.labels import check_classes, find_class


@pytest.mark.parametrize("word", ["None", "none", "null", "NULL", "Unknown"])
def test_words_for_nothing_can_be_classes(word):
    labels, notes = clean_labels([word, "mild", None, np.nan, pd.NA, pd.NaT])
    assert labels.tolist() == [word, "mild", None, None, None, None]
    assert "taken as a class" in notes[0]


def test_none_among_measurements_is_missing():
    assert clean_column(["None", *"123456"])[0] is None
    assert clean_column(["None", "10", "100"])[0] == "None"


@pytest.mark.parametrize("word", ["[Not Available]", "[Discrepancy]", "'--", "--", "Not Reported", "missing: control"])
@pytest.mark.parametrize("other", ["[Redacted]", "not determined", "\\N", "#REF!"])
def test_placeholders_are_no_labels(word, other):
    assert clean_labels([word, other, "pos", "neg"])[0].tolist() == [None, None, "pos", "neg"]


@pytest.mark.parametrize("classes", [["+", "-"], ["++", "+-", "--"], ["AA", "Aa", "aa"], ["not treated", "treated"]])
def test_classes_that_only_look_alike_or_missing(classes):
    assert clean_labels(classes)[0].tolist() == classes


def test_declared_classes_stay_apart_however_often_they_are_cleaned():
    classes = ["AA", "Aa", "NA", "1.0", "1"]
    once = clean_labels(map(Declared, classes))[0]
    assert clean_labels(once)[0].tolist() == classes
    assert find_class("Aa", classes, "the control") == 1
    assert find_class("na", ["EU", "NA", "na"], "the control") == 2
    with pytest.raises(InputError, match="no class 'aa'"):
        find_class("aa", classes, "the control")


@pytest.mark.parametrize(
    ("name", "numbers"), [("age", range(40, 68)), ("years", range(20, 76, 2)), ("Age at onset", range(1, 17))]
)
def test_many_numbers_are_measurements(name, numbers):
    with pytest.raises(InputError, match="measurements"):
        check_classes(name, list(map(str, numbers)) * 8)
