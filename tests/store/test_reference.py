from pathlib import Path

from ppiscale.catalogue.reference import generated_files

ROOT = Path(__file__).parents[2]


def test_schemas_and_the_table_reference_are_current():
    paths = [ROOT / "docs" / "tables.md", *ROOT.glob("schemas/*.json")]
    committed = {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in paths}
    assert committed == generated_files(), "run: python -m ppiscale.store.reference"
