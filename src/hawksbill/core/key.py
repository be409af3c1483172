"""The secret key, and the pseudorandom functions that come from it."""

import hmac
import secrets
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from hawksbill.core.arrays import Words
from hawksbill.errors import InputError

KEY_BYTES = 32


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.secret, bytes) or len(self.secret) != KEY_BYTES:
            raise InputError(f"A key is {KEY_BYTES} random bytes.")

    @classmethod
    def generate(cls) -> Self:
        return cls(secrets.token_bytes(KEY_BYTES))

    def derive(self, label: str) -> "Key":
        """An independent subkey. Every purpose and every setting takes one of its own."""
        return Key(hmac.digest(self.secret, label.encode(), "sha256"))

    @property
    def fingerprint(self) -> str:
        """Tells keys apart, and is safe to show."""
        return self.derive("fingerprint").secret[:8].hex("-", 2)

    def scramble(self, blocks: Words) -> Words:
        """AES-256 of each row of an (n, 2) array of little-endian words."""
        encryptor = Cipher(algorithms.AES(self.secret), modes.ECB()).encryptor()
        plain = np.ascontiguousarray(blocks, "<u8").reshape(-1).view(np.uint8)
        scrambled = np.empty(blocks.size + 2, "<u8")  # the library asks for a spare block
        encryptor.update_into(plain.data, scrambled.view(np.uint8).data)
        return scrambled[:-2].reshape(blocks.shape)

    def fractions(self) -> list[float]:
        """Four uniform numbers in [0, 1), for a subkey that is used for nothing else."""
        return [(int(word) >> 11) / 2**53 for word in np.frombuffer(self.secret, "<u8")]
