"""The targets and features as rows of text, for `polyisa targets` and the manual."""

from polyisa.isa.features import Feature, features_of
from polyisa.isa.targets import TARGETS, Target

ARCHITECTURE_TITLES = {"x86_64": "x86-64", "aarch64": "AArch64"}


def target_rows(architecture: str) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Target", "Default", "Description", "Features")]
    for target in TARGETS:
        if target.architecture == architecture:
            default = "yes" if target.default else ""
            rows.append((_names(target), default, target.description, _make_up(target)))
    return rows


def feature_rows(architecture: str) -> list[tuple[str, ...]]:
    rows = ((_names(f), f.description, " ".join(f.implies)) for f in features_of(architecture))
    return [("Feature", "Description", "Implies"), *rows]


def _names(item: Feature | Target) -> str:
    return " or ".join((item.name, *item.aliases))


def _make_up(target: Target) -> str:
    """The nearest target below, and what this one adds to it."""
    below = [other for other in TARGETS if other != target and target.covers(other)]
    base = max(below, key=lambda other: len(other.features), default=None)
    added = target.features - base.features if base else target.features
    names = " ".join(f.name for f in features_of(target.architecture) if f.name in added)
    return f"{base.name} + {names}" if base else names
