"""Everything that a person can do to a landmark, as functions from before to after."""

import getpass
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from facegui.core.landmarks import How, Landmark, Status, as_point


@dataclass(frozen=True)
class Rater:
    name: str
    blind: bool = False

    def place(
        self, landmark: Landmark, position: Iterable[float], how: How = How.MANUAL
    ) -> Landmark:
        """Moving an occluded point refines the estimate; it does not make the place visible."""
        status = Status.OCCLUDED if landmark.status is Status.OCCLUDED else Status.PLACED
        return self._signed(replace(landmark, position=as_point(position)), status, how)

    def confirm(self, landmark: Landmark) -> Landmark:
        """An estimate over a hole is accepted as what it is: occluded."""
        if landmark.status is not Status.PROPOSED:
            return landmark
        status = Status.OCCLUDED if landmark.is_estimate else Status.CONFIRMED
        return self._signed(landmark, status, How.SINGLY)

    def confirm_all(self, landmarks: Iterable[Landmark]) -> list[Landmark]:
        return [
            self._signed(landmark, Status.CONFIRMED, How.BULK)
            for landmark in landmarks
            if landmark.status is Status.PROPOSED and not landmark.is_estimate
        ]

    def toggle_occluded(self, landmark: Landmark) -> Landmark:
        if landmark.status is not Status.OCCLUDED:
            how = landmark.how if landmark.status.is_ground_truth else How.SINGLY
            return self._signed(landmark, Status.OCCLUDED, how)
        is_proposal = landmark.proposal and landmark.proposal.position == landmark.position
        if landmark.position is None or is_proposal:
            return landmark.reset_to(landmark.proposal)
        if landmark.how in (How.SINGLY, How.BULK):
            return self._signed(landmark, Status.CONFIRMED, landmark.how)
        return self._signed(landmark, Status.PLACED, landmark.how)

    def toggle_absent(self, landmark: Landmark) -> Landmark:
        if landmark.status is Status.ABSENT:
            return landmark.reset_to(landmark.proposal)
        return self._signed(replace(landmark, position=None), Status.ABSENT, How.MANUAL)

    def _signed(self, landmark: Landmark, status: Status, how: How | None) -> Landmark:
        # A point that was ever seen with hints is not blind, wherever it is moved afterwards.
        blind = self.blind and (landmark.blind or landmark.status is Status.UNPLACED)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return replace(landmark, status=status, how=how, blind=blind, rater=self.name, time=now)


def default_rater() -> str:
    try:
        return os.environ.get("FACEGUI_RATER") or getpass.getuser()
    except (KeyError, OSError):  # an account without a name, as in some containers
        return "rater"
