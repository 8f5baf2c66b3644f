"""Reads and edits the manifest, `logos-project.yaml`, which lists a project's modules."""

import io
import warnings
from typing import Any

from ruamel import yaml as ruamel_yaml

from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout
from shellhook.lifecycle.project.layout import CONFIG, MANIFEST, BrokenStateError, Module

_Table = dict[Any, Any]

_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}
_LIFECYCLES = {"initial": "initial", "launched": "launched", "active": "launched"}


def read(root: str) -> tuple[dict[str, Any], list[Module]]:
    """Return a project's config and its modules."""
    config = layout.parse_object(layout.read_file(root, CONFIG) or "", CONFIG)
    text = layout.read_file(root, MANIFEST) or ""
    # Losing this file must not pass for a project that was never launched.
    if not text.strip():
        raise BrokenStateError(tr("{file} is missing or empty; restore it, or run `shellhook adopt`", file=MANIFEST))
    return config, parse_modules(text)


def parse_modules(text: str) -> list[Module]:
    document = _load(text)
    entries = _field(document, "modules") or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BrokenStateError(tr("{file}: `modules` must be a list of entries, each with an `id`", file=MANIFEST))
    modules = [_module(entry, document, is_only_module=len(entries) == 1) for entry in entries]
    if len({module["id"] for module in modules}) < len(modules):
        raise BrokenStateError(tr("{file}: two modules have the same `id`", file=MANIFEST))
    return modules


def with_first_module(text: str, project_name: str, entry: dict[str, str]) -> str:
    """Add an entry to a manifest that has no modules yet, and return the new text."""
    document = _load(text)
    if not document:
        comments = "".join(line + "\n" for line in text.splitlines() if line.startswith("#"))
        return comments + _dump({"project": {"name": project_name}, "modules": [entry], "resource_index": []})
    document[_key(document, "modules")] = [entry]
    return _dump(document)


def with_launched(text: str, module_id: str) -> str:
    """Mark a module as launched, and return the new text."""
    document = _load(text)
    entry = next(entry for entry in _field(document, "modules") if _module_id(entry) == module_id)
    key = _key(entry, "lifecycle")
    # Where the word is written out, change only that word: writing the document anew would restyle it.
    if dict(entry.non_merged_items()).get(key):
        number, column = entry.lc.value(key)
        lines = text.split("\n")
        value = lines[number][column:]
        if value.lstrip("'\"").startswith(entry[key]):
            lines[number] = lines[number][:column] + value.replace(entry[key], "launched", 1)
            return "\n".join(lines)
    entry[key] = "launched"
    return _dump(document)


def _module(entry: _Table, document: _Table, is_only_module: bool) -> Module:
    """Read one entry.

    The id, the lifecycle and the paths decide what an agent may write, so a mistake in them is an error. The other
    fields only guide the phases and the deployment, and are read leniently.
    """
    module_id = _module_id(entry)
    name = _field(entry, "name")
    skipped = _field(entry, "skip_phases")
    if not isinstance(skipped, list):
        skipped = str(skipped or "").replace(",", " ").split()
    gates = _field(document, "deployment_gates")
    tables = [gates.get(module_id) if isinstance(gates, dict) else None, entry]
    return Module(
        id=module_id,
        name=str(name) if isinstance(name, str) else module_id,
        lifecycle=_lifecycle(entry, module_id),
        paths=_paths(entry, module_id),
        deployment_required=_first_answer(tables, "deployment_required"),
        smoke_required=_first_answer(tables, "smoke_required"),
        skip_phases=[str(word).strip().lower() for word in skipped],
        adopted=str(_field(entry, "bootstrap")).lower() in ("adopted", "skipped"),
        scenarios=_scenarios(document, module_id, is_only_module),
    )


def _module_id(entry: _Table) -> str:
    module_id = _field(entry, "id")
    if not isinstance(module_id, str | int | float) or module_id == "":
        raise BrokenStateError(tr("{file}: a module has no `id`", file=MANIFEST))
    return str(module_id).strip()


def _lifecycle(entry: _Table, module_id: str) -> str:
    written = _field(entry, "lifecycle")
    if written is None:
        return "initial"
    if not isinstance(written, str) or written.strip().lower() not in _LIFECYCLES:
        raise BrokenStateError(
            tr("{file}: the `lifecycle` of module {id} must be initial or launched", file=MANIFEST, id=module_id)
        )
    return _LIFECYCLES[written.strip().lower()]


def _paths(entry: _Table, module_id: str) -> list[str]:
    paths = _field(entry, "paths") or []
    if isinstance(paths, str):
        paths = [paths]
    if not isinstance(paths, list) or not all(isinstance(path, str) and path.strip() for path in paths):
        raise BrokenStateError(
            tr("{file}: the `paths` of module {id} must be a list of globs", file=MANIFEST, id=module_id)
        )
    return [str(path).strip() for path in paths]


def _first_answer(tables: list[Any], key: str) -> bool | None:
    """Return the yes or no that the first of these tables gives under the key."""
    words = (str(_field(table, key)).lower() for table in tables if isinstance(table, dict))
    return next((_ANSWERS[word] for word in words if word in _ANSWERS), None)


def _scenarios(document: _Table, module_id: str, is_only_module: bool) -> list[str]:
    listed = _field(document, "scenarios")
    if not isinstance(listed, list):
        return []
    return [
        str(_field(scenario, "id"))
        for scenario in listed
        if isinstance(scenario, dict) and _field(scenario, "id")
        if is_only_module or str(_field(scenario, "module") or layout.FIRST_MODULE).lower() == module_id.lower()
    ]


def _key(table: _Table, name: str) -> Any:
    """Return the key as the table spells it. `Lifecycle: launched` must not read as a module with no lifecycle."""
    keys = [key for key in table if isinstance(key, str) and key.strip().lower() == name]
    if len(keys) > 1:
        raise BrokenStateError(tr("{file}: `{key}` is given twice", file=MANIFEST, key=name))
    return keys[0] if keys else name


def _field(table: _Table, name: str) -> Any:
    return table.get(_key(table, name))


def _yaml() -> Any:
    yaml = ruamel_yaml.YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _load(text: str) -> Any:
    yaml = _yaml()
    try:
        with warnings.catch_warnings(action="ignore"):
            document = yaml.load(text)
    except Exception as error:  # bad dates, keys and depths come as built-in errors
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or str(error).partition("\n")[0]
        where = tr("{file}, line {line}", file=MANIFEST, line=mark.line + 1) if mark else MANIFEST
        raise BrokenStateError(tr("{where}: not valid YAML: {reason}", where=where, reason=reason)) from None
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise BrokenStateError(tr("{file} must hold keys and values, such as `modules:`", file=MANIFEST))
    return document


def _dump(document: Any) -> str:
    stream = io.StringIO()
    _yaml().dump(document, stream)
    return stream.getvalue()
