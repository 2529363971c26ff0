import pytest

from fewgenes_gpu.readers import load


@pytest.fixture
def read(tmp_path):
    """Load this text as a file, with this text as its sample sheet."""

    def read(text, sheet=None, name="data.txt", sheet_name="sheet.txt", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        if sheet is not None:
            (tmp_path / sheet_name).write_text(sheet, encoding="utf-8")
        return load(tmp_path / name, None if sheet is None else tmp_path / sheet_name, **options)

    return read
