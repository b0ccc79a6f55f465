"""Profiles: the measured models of a machine."""

import os
import tempfile
from pathlib import Path
from typing import Any, Optional, Union

from ._library import FilePath, Handle, Record, ask, call
from ._options import Option, Progress, c_options


def _c_path(path: Optional[FilePath]) -> Optional[bytes]:
    return None if path is None else os.fsencode(path)


class Profile:
    """The models of a machine, from a file; by default from the one that `rsbg train` writes."""

    def __init__(self, path: Optional[FilePath] = None) -> None:
        self._handle = Handle("profile", "profile_load", _c_path(path))

    def train(self, progress: Optional[Progress] = None, **options: Option) -> None:
        """`progress` is given stage, fraction and seconds_left; it returns True to cancel."""
        with c_options(options, progress) as handle:
            call("profile_train", self._handle, handle)

    def save(self, path: Optional[FilePath] = None) -> None:
        call("profile_save", self._handle, _c_path(path))

    def describe(self) -> Record:
        return ask("profile_describe", self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        """As the bytes of its file, which the other process may not see."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "profile"))
            return _from_bytes, (Path(folder, "profile").read_bytes(),)


def _from_bytes(content: bytes) -> Profile:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "profile").write_bytes(content)
        return Profile(Path(folder, "profile"))


ProfileOrPath = Union[Profile, FilePath, None]


def kept_profile(profile: ProfileOrPath) -> Optional[Profile]:
    """What a copy of a plan is made with. None stays the default file, wherever that copy is."""
    return profile if profile is None or isinstance(profile, Profile) else Profile(profile)


def c_profile(profile: ProfileOrPath) -> Handle:
    return (profile if isinstance(profile, Profile) else Profile(profile))._handle
