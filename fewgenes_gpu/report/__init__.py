"""report.html and its plots."""

from ..findings import Findings

PLOTS: tuple[str, ...] = ()


def render(findings: Findings) -> dict[str, str]:
    """The text of each file, by name."""
    return {}
