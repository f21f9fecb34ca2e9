import os

import pytest

from ppiscale.errors import PpiscaleError
from ppiscale.mirror.listing import Listing

ID = "pdb_00001abc"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def listed(root, *sources):
    listing = Listing([str(root / source) for source in sources or [""]], str(root / "store"))
    return {key: os.path.relpath(file.path, root) for key, file in listing.files.items()}


LAYOUTS = {
    "divided": [
        "data/structures/divided/mmCIF/ab/1abc.cif.gz",
        "data/structures/divided/pdb/ab/pdb1abc.ent.gz",
        "data/structures/all/mmCIF/1abc.cif.gz",
        "data/structures/all/pdb/pdb1abc.ent.gz",
        "data/structures/divided/structure_factors/ab/r1abcsf.ent.gz",
        "data/structures/divided/mmCIF/ab/.1abc.cif.gz.Xy12zA",
        "data/structures/obsolete/mmCIF/ol/1old.cif.gz",
        "data/assemblies/mmCIF/divided/ab/1abc-assembly1.cif.gz",
        "data/biounit/PDB/divided/zz/2zzz.pdb1.gz",
        "data/monomers/components.cif.gz",
        "holdings/current_file_holdings.json.gz",
        "validation_reports/ab/1abc/1abc_validation.cif.gz",
    ],
    "versioned": [
        f"entries/ab/{ID}/{ID}_xyz_v10-0.cif.gz",
        f"entries/ab/{ID}/{ID}_xyz_v2-11.cif.gz",
        f"entries/ab/{ID}/{ID}_xyz_v1-0.cif.gz",
        f"entries/ab/{ID}/{ID}_xyz_v10-0.xml.gz",
    ],
    "NextGen": [
        f"entries/divided/ab/{ID}/{ID}_xyz-enrich.cif.gz",
        f"entries/divided/ab/{ID}/{ID}_xyz-no-atom-enrich.xml.gz",
    ],
    "beta": [
        f"entries/ab/{ID}/structures/{ID}.cif.gz",
        f"entries/ab/{ID}/structures/{ID}.pdb.gz",
        f"entries/ab/{ID}/structures/{ID}-sf.cif.gz",
        f"entries/ab/{ID}/structures/{ID}-assembly1.cif.gz",
        "entries/zz/pdb_00002zzz/structures/pdb_00002zzz-assembly1.cif.gz",
    ],
    "by hand": [
        "1ABC.CIF",
        "1abc.pdb",
        "1abc-assembly1.cif",
        "notes.txt",
        "._1abc.cif",
        "store/manifest.json",
    ],
}


@pytest.mark.parametrize("names", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_one_file_for_the_entry(tmp_path, names):
    make(tmp_path, *names)
    assert listed(tmp_path) == {ID: names[0]}


def test_a_users_files_never_collide(tmp_path):
    names = ["a/model.pdb", "b/model.pdb", "a/model.cif", "a/Model.pdb", "wild/1abc.pdb", "mutant/1abc.pdb"]
    names += ["4rhn-assembly1.cif", "status/mine.cif", os.fsdecode(b"caf\xe9.pdb")]
    make(tmp_path, *names)
    assert sorted(listed(tmp_path).values()) == sorted(names)


def test_a_file_has_one_id_however_it_is_reached(tmp_path, monkeypatch):
    root = tmp_path / "odd [folder]"
    make(root, "a/model.pdb", "a/other.txt")
    monkeypatch.chdir(root)
    spellings = ["a", "./a/", "a/model.pdb", "*/*.pdb", "**/model.*", "[a]", f"file://{root}/a", str(root)]
    ids = {tuple(Listing([source], "/store").files) for source in spellings}
    assert len(ids) == 1 and ids.pop()[0].startswith("model-")


def test_a_file_named_outright_is_always_taken(tmp_path):
    make(tmp_path, "r1abcsf.ent.gz", "coordinates")
    assert len(listed(tmp_path, "r1abcsf.ent.gz", "coordinates", "coordinates")) == 2


def test_an_entry_under_obsolete_is_dropped_even_if_a_stale_copy_remains(tmp_path):
    make(
        tmp_path,
        "divided/mmCIF/ab/1abc.cif.gz",
        "obsolete/mmCIF/ab/1abc.cif.gz",
        "divided/mmCIF/zz/2zzz.cif.gz",
    )
    assert list(listed(tmp_path)) == ["pdb_00002zzz"]


def test_links_are_followed_once_and_a_broken_one_is_still_an_input(tmp_path):
    make(tmp_path, "real/one.pdb")
    (tmp_path / "real" / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.pdb").symlink_to("nowhere")
    assert sorted(listed(tmp_path).values()) == ["broken.pdb", "real/one.pdb"]


def test_a_source_covers_only_what_it_would_list(tmp_path):
    make(tmp_path, "m/one.pdb")
    folder, pattern = (Listing([str(tmp_path / source)], "/store") for source in ("m", "m/*.pdb"))
    assert folder.covers(f"{tmp_path}/m/deep/gone.cif") and pattern.covers(f"{tmp_path}/m/gone.pdb")
    assert not folder.covers(f"{tmp_path}/m2/gone.pdb") and not folder.covers(f"{tmp_path}/m/named_outright")
    assert not pattern.covers(f"{tmp_path}/m/gone.cif") and not pattern.covers(f"{tmp_path}/m/deep/gone.pdb")


@pytest.mark.parametrize(
    ("source", "cause"),
    [("m", "holds no structure"), ("m/*.cif", "holds no structure"), ("gone", "No such file")],
)
def test_a_source_without_structures_is_an_error(tmp_path, source, cause):
    make(tmp_path, "m/notes.txt", "m/1abc-sf.cif.gz", "good/one.pdb")
    with pytest.raises(PpiscaleError, match=cause):
        listed(tmp_path, "good", source)


def test_a_users_folder_names_and_prediction_files_are_not_mistaken(tmp_path):
    models = ["pdb/2xyz.pdb", "monomers/a.pdb", "status/b.pdb", "fold/job_model.cif"]
    make(tmp_path, *models, "fold/job_confidences.json", "fold/job_data.json", "fold/config.json")
    assert sorted(listed(tmp_path).values()) == sorted(models)
