"""Where the labels and the structures are."""

from dataclasses import dataclass
from pathlib import Path

from ppiscale.errors import PpiscaleError

LABEL_FILES = ("dimers", "assemblies", "states", "families", "confirmed", "piqsi", "complexes", "many")


@dataclass(frozen=True)
class Inputs:
    labels: Path  # the dimers' file, or a folder that holds files named as in LABEL_FILES at any depth
    data: Path  # holds dimers/, and mirror/, archive/ and bindml/ where labels refer to them
    work: Path  # the stores of the measured structures
    assemblies: Path | None = None
    states: Path | None = None
    complexes: Path | None = None  # pairs of chains cut from their crystals, labelled as for BindML+
    sequences: Path | None = None

    def label_files(self) -> dict[str, Path]:
        named = {"assemblies": self.assemblies, "states": self.states}
        if self.labels.is_dir():
            found = {name: path for name in LABEL_FILES for path in sorted(self.labels.rglob(f"{name}.csv"))}
        else:
            found = {"dimers": self.labels}
        if "dimers" not in found:
            raise PpiscaleError(f"{self.labels}: no dimers.csv in this folder")
        return found | {name: path for name, path in named.items() if path}

    def entry_folders(self) -> list[Path]:
        return [folder for name in ("mirror", "archive") if (folder := self.data / name).is_dir()]
