import pytest

from hawksbill.formats.packages.redaction import Redactor


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Nests of Heron Gully, 2020", "Nests of [withheld], 2020"),
        ("HERON-GULLY and heron_gully", "[withheld] and [withheld]"),
        ("nestsHeronGully2020", "nests[withheld]2020"),
        ("herongully", "[withheld]"),
        ("Heron Gully Road", "[withheld]"),
        ("Bialowieza, BIAŁOWIEŻA, Cote Bleue", "Bialowieza, [withheld], [withheld]"),
        ("望安島の海亀", "[withheld]の海亀"),
        ("Herons of a gully", "Herons of a gully"),
    ],
)
def test_a_name_is_cut_however_it_is_written(text, left):
    redactor = Redactor(["heron gully", "gully road", "białowieża", "côte bleue", "望安島"])
    assert redactor.redacted(text) == left
    assert redactor.has_cut == (left != text)
