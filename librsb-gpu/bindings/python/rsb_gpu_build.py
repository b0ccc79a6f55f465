"""What pip calls to build the package. It runs configure and make, and packs what they install.

    pip install . --config-settings configure="--without-gsl HIP_ARCHITECTURES=gfx942"
"""

import base64
import configparser
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any, Optional

Settings = Optional[dict[str, Any]]

_HERE = Path("librsb-gpu/bindings/python")
_SOURCE_FOLDERS = ("bench", "build-aux", "doc", "include", "librsb-gpu", "m4", "testsuite")
_LEFT_BY_A_BUILD = ("*.o", "*.l[oa]", ".*", "__pycache__")
_NOT_FOR_PYTHON = ("fortran", "petsc", "python", "librsb", "eigen")


def _version() -> str:
    return str(re.findall(r"AC_INIT\(\[.*\], \[(.*)\]\)", Path("configure.ac").read_text())[0])


def _metadata(licence_line: str) -> bytes:
    file = configparser.ConfigParser()
    file.read("pyproject.toml")
    project = {key: json.loads(value) for key, value in file["project"].items()}
    lines = ["Metadata-Version: 2.2", f"Name: {project['name']}", f"Version: {_version()}",
             f"Summary: {project['description']}", f"Requires-Python: {project['requires-python']}",
             licence_line, "Description-Content-Type: text/markdown",
             *(f"Requires-Dist: {needed}" for needed in project["dependencies"])]
    return "\n".join([*lines, "", ""]).encode() + Path(project["readme"]).read_bytes()


def _configure(work: Path, arguments: list[str]) -> Path:
    """In a copy, as the sources may be read-only or hold a build of their own."""
    sources, build = work / "sources", work / "sources" / "build"
    for folder in filter(os.path.isdir, _SOURCE_FOLDERS):
        shutil.copytree(folder, sources / folder, ignore=shutil.ignore_patterns(*_LEFT_BY_A_BUILD))
    for file in Path().iterdir():
        if file.is_file() and file.name not in ("Makefile", "config.status", "config.h"):
            shutil.copy2(file, sources)
    if not Path("PKG-INFO").exists():
        subprocess.run(["autoreconf", "--install"], cwd=sources, check=True)
    build.mkdir()
    subprocess.run(["sh", "../configure", "--quiet", "--prefix=/usr", "--libdir=/usr/lib",
                    *(f"--without-{part}" for part in _NOT_FOR_PYTHON), *arguments],
                   cwd=build, check=True)
    return build


def _arguments(settings: Settings) -> list[str]:
    given = (settings or {}).get("configure", "")
    return shlex.split(given if isinstance(given, str) else " ".join(given))


def _make(build: Path, *arguments: str) -> None:
    jobs = len(os.sched_getaffinity(0))
    subprocess.run(["make", "-s", f"-j{jobs}", *arguments], cwd=build, check=True)


def _package_files(build: Path) -> dict[str, Path]:
    _make(build, "install-exec", f"DESTDIR={build}/installed", r"TOOL_RPATH=-Wl,-rpath,\$$ORIGIN")
    usr = build / "installed" / "usr"
    files = [*(_HERE / "rsb_gpu").glob("*.py"), _HERE / "rsb_gpu" / "py.typed",
             usr / "bin" / "rsbg", usr / "lib" / "librsb-gpu.so.0"]
    return {**{f"rsb_gpu/{file.name}": file for file in files},
            **{f"rsb_gpu/librsb-gpu/{module.name}": module
               for module in usr.glob("lib/librsb-gpu/*.so")}}


def _write_wheel(path: Path, members: dict[str, bytes], record: str) -> None:
    def line(name: str, content: bytes) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        return f"{name},sha256={digest.decode()},{len(content)}\n"

    listing = "".join(map(line, members, members.values())) + f"{record},,\n"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in {**members, record: listing.encode()}.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name.endswith("/rsbg") else 0o100644) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)


def build_wheel(wheel_directory: str, config_settings: Settings = None,
                metadata_directory: Optional[str] = None) -> str:
    if sys.platform != "linux":
        sys.exit("librsb-gpu is made for Linux")
    name = f"rsb_gpu-{_version()}"
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    with tempfile.TemporaryDirectory() as work:
        build = _configure(Path(work), _arguments(config_settings))
        files = {**_package_files(build), f"{name}.data/scripts/rsbg": _HERE / "rsbg",
                 **{f"{name}.dist-info/{text}": text for text in Path().glob("COPYING*")}}
        members = {member: file.read_bytes() for member, file in files.items()}
        with_gsl = "#define HAVE_GSL 1" in (build / "config.h").read_text()
    members[f"{name}.dist-info/METADATA"] = _metadata(
        f"License: {'GPL' if with_gsl else 'LGPL'}-3.0-or-later")
    members[f"{name}.dist-info/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: {__name__}\nRoot-Is-Purelib: false\nTag: {tag}\n").encode()
    _write_wheel(Path(wheel_directory, f"{name}-{tag}.whl"), members, f"{name}.dist-info/RECORD")
    return f"{name}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """The tarball of `make dist`, under the name and with the description that pip looks for."""
    name = f"rsb_gpu-{_version()}"
    with tempfile.TemporaryDirectory() as work:
        build = _configure(Path(work), _arguments(config_settings))
        _make(build, "distdir", f"distdir={name}")
        (build / name / "PKG-INFO").write_bytes(_metadata("Dynamic: License"))
        with tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive:
            archive.add(build / name, name)
    return f"{name}.tar.gz"
