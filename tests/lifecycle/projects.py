"""Projects at each step, written file by file as OpenLogos would leave them."""

import json

from tests.support import write

SLUG = "add-login"
CHANGE = f"logos/changes/{SLUG}"
MANIFEST = "# The modules.\nmodules:\n  - id: core\n    name: Core\n    lifecycle: {}\nresource_index: []\n"
PROPOSAL = "# Add login\n" + "".join(
    f"\n## {title}\nSome words.\n" for title in ("Reason", "Change Type", "Scope", "Deployment Impact", "Summary")
)
TASKS = "# Tasks\n\n## [delta] Specs\n- [{}] Describe login\n\n## [code] Code\n- [{}] Write login\n"
DEPLOY = "\n## [deploy] Release\n- [{}] Restart the server\n"
SMOKE_CASES = "logos/resources/test/smoke/cases.md"
SPEC = "# App\n\n## Signup\nBy email.\n"
DELTA = "## ADDED — Login\nBy password.\n"

# Step -> the boxes of its [delta], [code] and [deploy] items, and its markers.
STEPS = {
    "writing": ("  ", ""),
    "ready-to-delta": ("  ", ""),
    "delta-writing": ("  ", "PLAN_APPROVED"),
    "ready-to-merge": ("x ", "PLAN_APPROVED"),
    "merge-generated": ("x ", "PLAN_APPROVED MERGE_PROMPT.md"),
    "coding": ("x ", "PLAN_APPROVED SPEC_MERGED"),
    "ready-to-verify": ("xx", "PLAN_APPROVED SPEC_MERGED"),
    "verify-failed": ("xx", "PLAN_APPROVED SPEC_MERGED VERIFY_FAIL"),
    "verify-passed": ("xx", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS"),
    "ready-to-deploy": ("xx ", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS"),
    "deploy-done": ("xxx", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS DEPLOY_DONE"),
    "ready-to-smoke": ("xxx", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS DEPLOY_DONE"),
    "smoke-failed": ("xxx", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS DEPLOY_DONE SMOKE_FAIL"),
    "smoke-passed": ("xxx", "PLAN_APPROVED SPEC_MERGED VERIFY_PASS DEPLOY_DONE SMOKE_PASS"),
}


def make_project(folder, step, specs=None, **config):
    """`step` is one of STEPS, `initial`, or `launched` for no active change. `specs` are there before the markers."""
    write(folder / "src/app.py", "# src/app.py\n")
    write(folder / "logos/resources/prd/app.md", SPEC)
    write(folder / "logos/logos-project.yaml", MANIFEST.format("initial" if step == "initial" else "launched"))
    write(folder / "logos/logos.config.json", json.dumps({"name": "demo", "locale": "en", **config}))
    for name, content in (specs or {}).items():
        write(folder / "logos/resources" / name, content)
    if step in ("initial", "launched"):
        return folder
    boxes, markers = STEPS[step]
    guard = {"activeChange": SLUG, "module": "core", "createdAt": "2026-01-02T03:04:05.000Z"}
    write(folder / "logos/.openlogos-guard", json.dumps(guard))
    write(folder / CHANGE / "proposal.md", "# Add login\n\n## Reason\n[Why?]\n" if step == "writing" else PROPOSAL)
    write(folder / CHANGE / "tasks.md", (TASKS + DEPLOY * (len(boxes) > 2)).format(*boxes))
    if "smoke" in step:
        write(folder / SMOKE_CASES, "| SMOKE-core-01 | It answers |\n")
    if boxes[0] == "x":
        write(folder / CHANGE / "deltas/prd/app.md", DELTA)
    for marker in markers.split():
        write(folder / CHANGE / marker)
    return folder
