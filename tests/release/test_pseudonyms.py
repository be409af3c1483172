import polars as pl
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from helpers import KEY
from hypothesis import given
from hypothesis import strategies as st

from hawksbill import Key
from hawksbill.release.pseudonyms import Pseudonyms

pseudonyms = Pseudonyms(Key(KEY), "a setting")


def by_the_book(text):
    data = text.encode()
    secret = Key(KEY).derive("a setting").derive("pseudonyms v1").secret
    message = len(data).to_bytes(16, "little") + data + bytes(-len(data) % 16)
    mac = Cipher(algorithms.AES(secret), modes.CBC(bytes(16))).encryptor().update(message)[-16:]
    return "p_" + "".join(chr(97 + nibble) for nibble in [*(b & 15 for b in mac), mac[0] >> 4, mac[1] >> 4])


@given(st.lists(st.text(max_size=60).map(lambda text: f"<id{text}>"), max_size=20))
def test_pseudonyms_are_a_cbc_mac_whatever_else_is_in_the_column(ids):
    assert pseudonyms(pl.Series(ids, dtype=pl.String)).to_list() == [by_the_book(text) for text in ids]


def test_version_1_is_pinned():
    assert pseudonyms(pl.Series(["PK-001"])).item() == "p_iicngajhleachnfmbj"


def test_an_id_reads_the_same_in_every_type():
    columns = [pl.Series([5642]), pl.Series([5642.0]), pl.Series([" 5642 "])]
    assert {pseudonyms(column).item() for column in columns} == {by_the_book("5642")}


def test_missing_ids_stay_missing():
    assert pseudonyms(pl.Series([None, "", "NA", "7"])).to_list() == [None, "", "NA", by_the_book("7")]


def test_another_key_or_setting_gives_other_pseudonyms():
    makers = [pseudonyms, Pseudonyms(Key(KEY), "another"), Pseudonyms(Key(bytes(32)), "a setting")]
    assert len({make(pl.Series(["x1"])).item() for make in makers}) == 3
