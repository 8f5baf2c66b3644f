"""Reads and edits `logos-project.yaml`. YAML is slow to import, so `state` caches what is read here."""

from __future__ import annotations

import io
import warnings
from typing import Any

from shellhook.core.i18n import tr
from shellhook.lifecycle.project import layout
from shellhook.lifecycle.project.layout import CONFIG, MANIFEST, BrokenStateError

_ANSWERS = {"true": True, "yes": True, "false": False, "no": False}
_LIFECYCLES = {"initial": "initial", "launched": "launched", "active": "launched"}


def read(root: str) -> tuple[dict[str, Any], list[layout.Module]]:
    """A project's config and modules."""
    config = layout.parse_object(layout.read_file(root, CONFIG) or "", CONFIG)
    text = layout.read_file(root, MANIFEST) or ""
    # Losing this file must not pass for a project that was never launched.
    if not text.strip():
        raise BrokenStateError(tr("{file} is missing or empty; restore it, or run `shellhook adopt`", file=MANIFEST))
    return config, modules(text)


def modules(text: str) -> list[layout.Module]:
    document = _load(text)
    entries = _field(document, "modules") or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BrokenStateError(tr("{file}: `modules` must be a list of entries, each with an `id`", file=MANIFEST))
    found = [_with_method(_module(entry), entry, document, is_alone=len(entries) == 1) for entry in entries]
    if len({module["id"] for module in found}) < len(found):
        raise BrokenStateError(tr("{file}: two modules have the same `id`", file=MANIFEST))
    return found


def with_module(text: str, project_name: str, module: dict[str, str]) -> str:
    """A manifest that has no modules, with its first."""
    document = _load(text)
    if not document:
        comments = "".join(line + "\n" for line in text.splitlines() if line.startswith("#"))
        return comments + _dump({"project": {"name": project_name}, "modules": [module], "resource_index": []})
    document[_key(document, "modules")] = [module]
    return _dump(document)


def with_launched(text: str, module_id: str) -> str:
    document = _load(text)
    entry = next(entry for entry in _field(document, "modules") if _module(entry)["id"] == module_id)
    key = _key(entry, "lifecycle")
    # Where the word is written out, change only that word: writing the document anew would restyle it.
    if dict(entry.non_merged_items()).get(key):
        number, column = entry.lc.value(key)
        lines = text.split("\n")
        start, rest = lines[number][:column], lines[number][column:]
        if rest.lstrip("'\"").startswith(entry[key]):
            lines[number] = start + rest.replace(entry[key], "launched", 1)
            return "\n".join(lines)
    entry[key] = "launched"
    return _dump(document)


def _module(entry: dict[Any, Any]) -> layout.Module:
    module_id, name, paths = _field(entry, "id"), _field(entry, "name"), _field(entry, "paths") or []
    if not isinstance(module_id, str | int | float) or module_id == "":
        raise BrokenStateError(tr("{file}: a module has no `id`", file=MANIFEST))
    written = _field(entry, "lifecycle")
    written = "initial" if written is None else written
    if not isinstance(written, str) or written.strip().lower() not in _LIFECYCLES:
        raise BrokenStateError(
            tr("{file}: the `lifecycle` of module {id} must be initial or launched", file=MANIFEST, id=module_id)
        )
    paths = [paths] if isinstance(paths, str) else paths
    if not isinstance(paths, list) or not all(isinstance(path, str) and path.strip() for path in paths):
        raise BrokenStateError(
            tr("{file}: the `paths` of module {id} must be a list of globs", file=MANIFEST, id=module_id)
        )
    return {
        "id": str(module_id).strip(),
        "name": str(name if isinstance(name, str) else module_id),
        "lifecycle": _LIFECYCLES[written.strip().lower()],
        "paths": [str(path).strip() for path in paths],
    }


def _with_method(
    module: layout.Module, entry: dict[Any, Any], document: dict[Any, Any], is_alone: bool
) -> layout.Module:
    """With what its phases and deployments go by. None of it moves the write gate, so a slip here breaks nothing."""
    gates = _field(document, "deployment_gates")
    own_gates = gates.get(module["id"]) if isinstance(gates, dict) else None
    tables = [table for table in (own_gates, entry) if isinstance(table, dict)]
    for key in ("deployment_required", "smoke_required"):
        answers = (_ANSWERS.get(str(_field(table, key)).lower()) for table in tables)
        module[key] = next((answer for answer in answers if answer is not None), None)
    skipped, scenarios = _field(entry, "skip_phases"), _field(document, "scenarios")
    words = skipped if isinstance(skipped, list) else str(skipped or "").replace(",", " ").split()
    module["skip_phases"] = [str(word).strip().lower() for word in words]
    module["adopted"] = str(_field(entry, "bootstrap")).lower() in ("adopted", "skipped")
    module["scenarios"] = [
        str(_field(scenario, "id"))
        for scenario in (scenarios if isinstance(scenarios, list) else ())
        if isinstance(scenario, dict)
        and _field(scenario, "id")
        and (is_alone or str(_field(scenario, "module") or layout.FIRST_MODULE).lower() == module["id"].lower())
    ]
    return module


def _key(table: dict[Any, Any], name: str) -> Any:
    """The key as it is spelled: `Lifecycle: launched` must not read as a module with no lifecycle."""
    keys = [key for key in table if isinstance(key, str) and key.strip().lower() == name]
    if len(keys) > 1:
        raise BrokenStateError(tr("{file}: `{key}` is given twice", file=MANIFEST, key=name))
    return keys[0] if keys else name


def _field(table: dict[Any, Any], name: str) -> Any:
    return table.get(_key(table, name))


def _yaml() -> Any:
    from ruamel.yaml import YAML  # noqa: PLC0415

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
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
    if document is not None and not isinstance(document, dict):
        raise BrokenStateError(tr("{file} must hold keys and values, such as `modules:`", file=MANIFEST))
    return {} if document is None else document


def _dump(document: Any) -> str:
    stream = io.StringIO()
    _yaml().dump(document, stream)
    return stream.getvalue()
