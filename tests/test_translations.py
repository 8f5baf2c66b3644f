"""Every message has its Chinese, with the same names to fill in."""

import ast
import string

from shellhook.core import files
from tests.support import ROOT, check, write_settings


def templates():
    for path in (ROOT / "shellhook").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("tr", "i18n.tr"):
                assert isinstance(node.args[0], ast.Constant), f"{path}:{node.lineno}: tr() takes a literal"
                yield node.args[0].value


def translations():
    return [pair for path in (ROOT / "config/locales/zh").glob("*.toml") for pair in files.read_toml(str(path)).items()]


def names(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_templates_and_translations_are_the_same_set():
    used, translated = set(templates()), {english for english, _ in translations()}
    assert (used - translated, translated - used) == (set(), set())


def test_a_translation_fills_in_the_same_names():
    assert [english for english, chinese in translations() if names(english) != names(chinese)] == []


def test_a_template_has_one_translation():
    chosen = dict(translations())
    assert [english for english, chinese in translations() if chosen[english] != chinese] == []


def test_the_locale_or_a_setting_chooses_chinese(monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert check("rm -rf /etc", static=True).findings[0].message == "删除系统不可缺少的 /etc"
    write_settings('language = "en"')
    assert check("rm -rf /etc", static=True).findings[0].message.startswith("deletes /etc")
