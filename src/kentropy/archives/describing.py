"""What an archive says of itself: to people, to pip, and as an RO-Crate to repositories."""

import mimetypes
from collections.abc import Mapping, Sequence
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from kentropy.pipeline.report import title_of
from kentropy.store.layout import RESULTS

_NO_LICENCE = "This archive states no licence. Ask its author before you reuse it."
_README = """\
# {title}

A run of {program}.

| Path | Holds |
|---|---|
| `results/` | The results. Open `results/report.html` first, if the run made one |
| `config.yaml` | The config, with every default filled in |
| `project/` | The files that the config names, if any |
| `requirements.txt` | The packages that were installed, under Python {python} on {platform} |

To check it, install that version of kentropy from its source, and give it the ZIP file:

    kentropy audit ARCHIVE.zip
    kentropy reproduce ARCHIVE.zip --directory again

Neither runs any code in `project/` unless you add `--trust`. Read that code first.
"""
_WITHOUT_DATA = """
The data, and all that could hold a copy of it, was left out. `results/withheld.json` lists those results.
If you have the data files, give their folder to `kentropy reproduce --data FOLDER`.
"""


def _program(environment: Mapping[str, Any]) -> str:
    commit = f", commit {environment['commit']}" if environment["commit"] else ""
    return f"kentropy {environment['kentropy']}{commit}"


def readme(manifest: Mapping[str, Any], without_data: bool) -> str:
    environment = manifest["environment"]
    title = " ".join(title_of(manifest["config"]).split())
    as_text = "".join(f"\\{each}" if each in "\\`*_[]<>&#" else each for each in title)
    text = _README.format(title=as_text, program=_program(environment), **environment)
    return text + _WITHOUT_DATA * without_data


def requirements(environment: Mapping[str, Any]) -> str:
    """kentropy is named in a comment, since a package of that name on an index need not be this one."""
    head = [
        f"# Python {environment['python']} on {environment['platform']}",
        f"# Install {_program(environment)} from its source, whose hash is {environment['source_hash']}",
    ]
    return "\n".join(
        [*head, *(f"{name}=={version}" for name, version in environment["packages"].items()), ""]
    )


def crate_metadata(manifest: Mapping[str, Any], names: Sequence[str], licence: str | None) -> dict[str, Any]:
    crate, environment = ROCrate(), manifest["environment"]
    crate.name, crate.license = title_of(manifest["config"]), licence or _NO_LICENCE
    crate.description = f"The results of a run of {_program(environment)}, and what is needed to repeat it."
    files = {name: crate.add_file(dest_path=name, properties=_facts(name)) for name in names}
    program = {"@type": "SoftwareApplication", "name": "kentropy", "version": environment["kentropy"]}
    program["identifier"] = environment["commit"] or environment["source_hash"]
    run = crate.add_action(
        crate.add(ContextEntity(crate, "#kentropy", program)),
        identifier="#run",
        object=[file for name, file in files.items() if not name.startswith((f"{RESULTS}/", "README"))],
        result=[file for name, file in files.items() if name.startswith(f"{RESULTS}/")],
        properties={"name": "kentropy run"},
    )
    crate.root_dataset["mentions"] = run
    return crate.metadata.generate()


def _facts(name: str) -> dict[str, str]:
    media_type = mimetypes.guess_type(name)[0]
    return {"name": name.rpartition("/")[2]} | ({"encodingFormat": media_type} if media_type else {})
