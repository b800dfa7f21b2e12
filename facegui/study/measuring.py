"""A study's measurements as a table."""

from collections.abc import Mapping
from dataclasses import dataclass

from facegui.core.measurements import Measurement
from facegui.core.template import Definition, Template
from facegui.formats.exchange.fields import as_cell, encode_rows
from facegui.study.records import Records


@dataclass(frozen=True, eq=False)
class MeasurementTable:
    """Only checked points are measured. A value is None where one is missing."""

    measurements: list[Measurement]
    values: dict[str, list[float | None]]  # by specimen

    @classmethod
    def of(cls, records: Records, label_set: str) -> "MeasurementTable":
        names = tuple(map(Definition, records.names(label_set)))
        measurements = records.study.measurements(Template("all", names)) if names else []
        values = {}
        for specimen, labels in records.sets.get(label_set, {}).items():
            truth = labels.ground_truth()
            values[specimen] = [each.of(truth, labels.unit.mm_per_unit) for each in measurements]
        return cls(measurements, values)

    @property
    def titles(self) -> list[str]:
        return [
            f"{each.name} ({each.unit})" if each.unit else each.name for each in self.measurements
        ]

    def csv(self, about: Mapping[str, Mapping[str, str]]) -> bytes:
        """`about` gives the rows, in order, and the columns of text that each starts with."""
        columns = list(dict.fromkeys(column for row in about.values() for column in row))
        rows = [[*map(as_cell, columns + self.titles)]]
        for specimen, row in about.items():
            values = self.values.get(specimen, [None] * len(self.measurements))
            numbers = ("" if value is None else f"{value:.3f}" for value in values)
            rows.append([*(as_cell(row.get(column, "")) for column in columns), *numbers])
        return encode_rows(rows).encode("utf-8-sig", errors="backslashreplace")
