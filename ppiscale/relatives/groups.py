"""Connected groups, each named by its lowest member."""

from typing import TypeVar

Member = TypeVar("Member", str, int)


class Groups[Member: (str, int)]:
    def __init__(self) -> None:
        self._lower: dict[Member, Member] = {}

    def __getitem__(self, member: Member) -> Member:
        while (lower := self._lower.get(member)) is not None:
            self._lower[member] = self._lower.get(lower, lower)
            member = lower
        return member

    def join(self, one: Member, two: Member) -> bool:
        """Whether they were apart until now."""
        low, high = sorted((self[one], self[two]))
        if low != high:
            self._lower[high] = low
        return low != high
