"""What each channel has been told. It is kept in the crawl's folder, so a kill loses no change."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from crawler_project.errors import disk_errors
from crawler_project.store.files import replacing
from crawler_project.watching.channels import Channel

HASH_ROUNDS = 100_000  # so that a secret cannot be guessed from its key


@dataclass
class Told:
    refresh: int  # the number of the latest whose changes it has had
    outage: bool = False  # the one that is going on


class Ledger:
    def __init__(self, folder: Path, uuid: str, channels: list[Channel], latest: int) -> None:
        self._path, self._uuid = folder / "watch.json", uuid
        self._keys = {channel: self._key(channel) for channel in channels}
        stored = self._read()
        # A channel that is new may be one that has been mended, so it gets what any has missed.
        start = min([latest, *(told.refresh for told in stored.values())])
        self.told = {c: stored.get(key, Told(start)) for c, key in self._keys.items()}
        self.save()

    def _key(self, channel: Channel) -> str:
        secret = channel.secret.encode(errors="replace")
        return hashlib.pbkdf2_hmac("sha256", secret, self._uuid.encode(), HASH_ROUNDS).hex()[:16]

    def _read(self) -> dict[str, Told]:
        try:
            stored = json.loads(self._path.read_bytes())[self._uuid]
            return {key: Told(int(told["refresh"]), told["outage"]) for key, told in stored.items()}
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return {}

    def save(self) -> None:
        if not self.told:
            return
        stored = {self._keys[channel]: asdict(told) for channel, told in self.told.items()}
        with disk_errors(self._path), replacing(self._path, self._path.with_name(".watch")) as file:
            file.write(json.dumps({self._uuid: stored}).encode())
