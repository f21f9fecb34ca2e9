"""The accepted entries as a download: a list of corrections, and each one's annotated file."""

import zipfile
from collections.abc import Iterator
from functools import partial
from io import RawIOBase
from typing import Any

from flask import Blueprint, Response, request, stream_with_context

from ppiscale.dashboard.check import within_limits
from ppiscale.dashboard.context import csv_text, download, snapshot_index
from ppiscale.dashboard.file_work import corrected_copy
from ppiscale.dashboard.queue import Queue
from ppiscale.errors import PpiscaleError
from ppiscale.store.declare import Record

COLUMNS = (
    *(
        "entry_id",
        "wrong_assembly_ids",
        "advice",
        "kind",
        "suspicion",
        "title",
        "note",
        "reviewer",
        "decided",
    ),
    *("file", "no_file_reason"),
)
WAIT_SECONDS = 600  # for the child, which also checks visitors' files
CANDIDATE_SQL = """
    SELECT source, {candidate_id: candidate_id, chains: chains, type_ids: type_ids} AS candidate
    FROM entries JOIN candidates USING (entry_id) WHERE entry_id = $entry AND candidate_id = $candidate"""

pages = Blueprint("corrections", __name__)


class Outbox(RawIOBase):
    """Collects what ZipFile writes, so that an archive of any size is sent as it grows."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


@pages.get("/corrections.zip")
def archive() -> Response:
    accepted = Queue(request.args.to_dict(flat=False) | {"status": ["accepted"]}).rows(columns="*")
    return download("corrections.zip", stream_with_context(_zipped(accepted)), "application/zip")


def _zipped(accepted: list[Record]) -> Iterator[bytes]:
    outbox, listed = Outbox(), []
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in accepted:
            outcome: Record = {"file": None, "no_file_reason": None}
            if objection := _objection(row):
                outcome |= {"advice": row["accepted_advice"], "no_file_reason": objection}
            else:
                try:
                    suffix, content = _annotated(row)
                    archive.writestr(name := row["entry_id"] + suffix, content)
                    outcome["file"] = name
                except PpiscaleError as error:
                    outcome["no_file_reason"] = str(error)
            listed.append([(row | outcome)[column] for column in COLUMNS])
            yield outbox.take()
        archive.writestr("corrections.csv", csv_text(COLUMNS, listed))
    yield outbox.take()


def _objection(row: Record) -> str | None:
    """A file is written only for the very advice that the curator accepted."""
    if not row["drop_assembly_ids"]:
        return "ppiscale advises no other assembly for it"
    if row["scope"] == "assembly":
        return "the decision was on single assemblies, and not on this advice: undo it and accept the entry"
    if row["accepted_advice"] != row["advice"]:
        return "the advice has changed since it was accepted: undo the decision and look again"
    return None


def _annotated(row: Record) -> tuple[str, bytes]:
    (found,) = snapshot_index().rows(CANDIDATE_SQL, entry=row["entry_id"], candidate=row["candidate_id"])
    return within_limits(
        partial(corrected_copy, found["source"], snapshot_index().job, found["candidate"]), WAIT_SECONDS
    )
