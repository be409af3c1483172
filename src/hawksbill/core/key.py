"""The secret key, and the pseudorandom functions that come from it."""

import hmac
import secrets
import threading
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from hawksbill.core.arrays import Words
from hawksbill.errors import InputError

KEY_BYTES = 32


class _Aes(threading.local):
    """An encryptor for each thread. Making one takes longer than scrambling a point."""

    def __init__(self, secret: bytes) -> None:
        self.encryptor = Cipher(algorithms.AES(secret), modes.ECB()).encryptor()


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.secret, bytes) or len(self.secret) != KEY_BYTES:
            raise InputError(f"A key is {KEY_BYTES} random bytes.")

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        """A copy or a pickle leaves out the encryptor."""
        return type(self), (self.secret,)

    @classmethod
    def generate(cls) -> Self:
        return cls(secrets.token_bytes(KEY_BYTES))

    def derive(self, label: str) -> Key:
        """An independent subkey. Every purpose and every setting takes one of its own."""
        return Key(hmac.digest(self.secret, label.encode(), "sha256"))

    @property
    def fingerprint(self) -> str:
        """Tells keys apart, and is safe to show."""
        return self.derive("fingerprint").secret[:8].hex("-", 2)

    @cached_property
    def _aes(self) -> _Aes:
        return _Aes(self.secret)

    def scramble(self, blocks: Words) -> Words:
        """AES-256 of each row of an (n, 2) array of little-endian words."""
        plain = np.ascontiguousarray(blocks, "<u8").reshape(-1).view(np.uint8)
        scrambled = np.empty(blocks.size + 2, "<u8")  # the library asks for a spare block
        self._aes.encryptor.update_into(plain.data, scrambled.view(np.uint8).data)
        return scrambled[:-2].reshape(blocks.shape)

    def fractions(self) -> list[float]:
        """Four uniform numbers in [0, 1), for a subkey that is used for nothing else."""
        return [(int(word) >> 11) / 2**53 for word in np.frombuffer(self.secret, "<u8")]
