import html
import re
import subprocess
import sys

from dashboard.stores import HOSTILE, ppiscale

from ppiscale.verdicts.glossary import KINDS


def test_the_report_is_one_file_with_the_nights_news(store, tmp_path):
    assert ppiscale("report", "--store", store, "--out", tmp_path / "night.html").exit_code == 0
    page = (tmp_path / "night.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:href|src)="[^"#]*"|url\(|<script|<img', page) == ['href="data:,"']
    for expected in HOSTILE, "9ENL", "9bad.cif: cannot be read", "By who annotated":
        assert expected in html.unescape(page)


def test_the_report_leads_with_new_flags_and_explains_its_terms(store, tmp_path):
    ppiscale("report", "--store", store, "--out", tmp_path / "night.html")
    page = html.unescape((tmp_path / "night.html").read_text(encoding="utf-8"))
    sections = re.findall(r'<section class="card" id="(\w+)"', page)
    assert sections[0] == "new"
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(sections)
    assert all(meaning in page.partition('id="terms"')[2] for meaning in KINDS.values())


def test_an_unknown_run_is_named(store):
    assert "no run 5; its last is 1" in ppiscale("report", "--store", store, "--run", 5).output


def test_export_and_report_need_no_extra_and_load_no_cluster():
    heavy = "{'flask', 'waitress', 'numba', 'dask'} & set(sys.modules)"
    code = f"import sys, ppiscale.export.report, ppiscale.export.files; print({heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
