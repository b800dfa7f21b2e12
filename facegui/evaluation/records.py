"""What an evaluation found, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from facegui.core.landmarks import Point
from facegui.evaluation.causes import Cause
from facegui.learning.roc import Separation


@dataclass(frozen=True, eq=False)
class Record:
    """One checked landmark of one scan. Positions are in the scan's frame and units."""

    specimen: str
    landmark: str
    truth: Point
    found: Point | None
    error_mm: float | None  # None without a result
    only_confirmed: bool = False  # its truth is a proposal of the very method under test
    cause: Cause | None = None  # of a miss, where the method's layers tell
    separation: Separation | None = None  # where the method has a heatmap for this landmark


@dataclass(frozen=True, eq=False)
class ScanResult:
    specimen: str
    records: tuple[Record, ...]
    groups: Mapping[str, str] = field(default_factory=dict)
    failure: str | None = None  # why there is no result
    is_hard_failure: bool = False  # no result, or one that is not even on the face
    seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    title: str
    scans: tuple[ScanResult, ...]
    problems: tuple[str, ...] = ()  # files that could not be used, each with its cause
    unlabelled: int = 0  # scans without a checked point

    @property
    def records(self) -> list[Record]:
        """Those whose truth owes nothing to the method under test."""
        return [each for scan in self.scans for each in scan.records if not each.only_confirmed]

    @property
    def confirmed_records(self) -> list[Record]:
        return [each for scan in self.scans for each in scan.records if each.only_confirmed]

    @property
    def group_columns(self) -> list[str]:
        return list(dict.fromkeys(column for scan in self.scans for column in scan.groups))


def by_landmark(records: list[Record]) -> dict[str, list[Record]]:
    grouped: dict[str, list[Record]] = {}
    for record in records:
        grouped.setdefault(record.landmark, []).append(record)
    return grouped
