"""Text in any encoding, as blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass

lazy import chardet

from hawksbill.errors import InputError
from hawksbill.formats.tables import limits
from hawksbill.formats.tables.files import Opener, reading

_MARKED = ["utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"]
_SAMPLE_BYTES = 20_000
_LEAST_CONFIDENCE = 0.025  # below this, chardet has seen no words: it takes degree signs for Thai


@dataclass(frozen=True)
class Encoding:
    codec: str = "utf-8"
    bom: bool = False

    @property
    def mark(self) -> bytes:
        return "\ufeff".encode(self.codec) if self.bom else b""


def detect_encoding(name: str, opener: Opener) -> Encoding:
    """Judged by the byte order mark, or else by the first lines that are not ASCII, however late they are."""
    with reading(name), opener() as stream:
        block = stream.read(1 << 20)
        for codec in _MARKED:
            if block.startswith("\ufeff".encode(codec)):
                return Encoding(codec, bom=True)
        if b"\0" in block[:100]:
            return _guess(name, block)
        while block and block.isascii():
            block = stream.read(1 << 20)
        block += stream.readline(1 << 20)
    try:
        codecs.getincrementaldecoder("utf-8")().decode(block, final=len(block) < 1 << 20)
    except UnicodeDecodeError:
        pass
    else:
        return Encoding()
    return _guess(name, b"\n".join(line for line in block.splitlines() if not line.isascii()))


def _guess(name: str, sample: bytes) -> Encoding:
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(sample[:_SAMPLE_BYTES], prefer_superset=True, encoding_era=era)
    if guess["encoding"] is None:
        raise not_text(name)
    if guess["confidence"] < _LEAST_CONFIDENCE and "\ufffd" not in sample.decode("cp1252", "replace"):
        return Encoding("cp1252")
    return Encoding(codecs.lookup(guess["encoding"]).name)


def not_text(name: str) -> InputError:
    return InputError(
        f"{name} is not a text file. Give it the suffix of its real format, or export it again."
    )


def row_error(name: str, line: int, problem: str) -> InputError:
    return InputError(f"{name}, row {line}: {problem}")


def row_too_long(name: str, line: int) -> InputError:
    return row_error(name, line, f"the row is over {limits.MAX_ROW_BYTES // 10**6} MB. Shorten it.")


def count_lines(data: bytes) -> int:
    return data.count(b"\n") + (data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0)


def blocks(name: str, opener: Opener, encoding: Encoding, *, size: int | None = None) -> Iterator[bytes]:
    """Blocks that end at a line end. Bytes that the encoding lacks come out as invalid UTF-8."""
    done = 0
    decoder = codecs.getincrementaldecoder(encoding.codec)("surrogateescape")
    with reading(name), opener() as stream:
        stream.read(len(encoding.mark))
        rest = b""
        while data := stream.read(size or limits.BLOCK_BYTES):
            if encoding.codec != "utf-8":
                try:
                    data = decoder.decode(data).encode("utf-8", "surrogatepass")
                except UnicodeError:
                    raise not_text(name) from None
            # A carriage return at the very end may be half of a line end.
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
            if end:
                yield data if end == len(data) and not rest else b"".join([rest, memoryview(data)[:end]])
                rest, done = data[end:], done + 1
            else:
                rest += data
            if len(rest) > limits.MAX_ROW_BYTES:
                before = zip(range(done), blocks(name, opener, encoding, size=size), strict=False)
                raise row_too_long(name, 1 + sum(count_lines(block) for _, block in before))
        if decoder.getstate()[0]:
            raise EOFError
        if rest:
            yield rest if rest.endswith(b"\r") else rest + b"\n"


def decoded(name: str, data: bytes, *, first_line: int) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = first_line + count_lines(data[: error.start])
    raise row_error(name, line, "the text changes encoding here. Save the whole file as UTF-8.")
