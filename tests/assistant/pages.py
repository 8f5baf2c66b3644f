"""A few pages of our own in the format of the tldr pages, and a server for their archives on loopback."""

import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import write


def page(title, summary, *examples):
    pairs = zip(examples[::2], examples[1::2], strict=True)
    return f"# {title}\n\n> {summary}\n" + "".join(f"\n- {words}:\n\n`{command}`\n" for words, command in pairs)


PAGES = {
    "en": {
        "common/reel.md": page(
            "reel",
            "Works on videos.",
            "Trim a video to a stretch of time",
            "reel {{[-i|--input]}} {{path/to/input.mp4}} --from {{start}} {{path/to/output.mp4}}",
            "Scale a video to some width",
            "reel {{[-i|--input]}} {{path/to/input}}.avi --width {{width}} {{path/to/output}}.avi",
            "Show a video's [d]uration",
            "reel --duration {{path/to/input.mp4}}",
        ),
        "common/touch.md": page(
            "touch",
            "Makes files.",
            "Stamp a pair of markers",
            "touch {{first_marker}} {{second_marker}}.done",
        ),
        "common/sweep.md": page(
            "sweep",
            "Tidies a disk.",
            "Delete files older than some days",
            "sweep --days {{n}}",
            "Delete old logs of all branches and pods",
            "sweep --logs",
        ),
        "common/twig.md": page(
            "twig",
            "Manages branches.",
            "Delete a branch",
            "twig drop {{branch_name}}",
            "Show the branches as JSON",
            "twig prune --json",
            "Remove the label from a branch",
            "twig unlabel {{branch_name}}",
            "List the branches with a template",
            r"twig list --format '\{\{name\}\}' --since {{stash@{0}}}",
            "Show the branches \x1b[2J in colour",
            "twig colours",
        ),
        "common/crate.md": page("crate", "Installs packages.", "Install a package", "crate get {{package}}"),
        "windows/dir.md": page("dir", "For another system.", "Trim a video", "dir /trim"),
    },
    "zh": {
        "common/reel.md": page(
            "reel",
            "处理视频。",
            "截取视频的一段",
            "reel {{[-i|--input]}} {{路径/输入.mp4}} --from {{开始}} {{路径/输出.mp4}}",
        )
    },
}


def make_cache(folder, english="pages.en"):
    for language, pages in PAGES.items():
        for name, content in pages.items():
            write(folder / (english if language == "en" else "pages.zh") / name, content)
    return folder


def archive(pages):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, text in pages.items():
            packed.writestr(name, text)
    return content.getvalue()


class PageServer(ThreadingHTTPServer):
    """It redirects first, as a release's download does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/latest"
        self.files = {f"/v1/tldr-pages.{language}.zip": archive(pages) for language, pages in PAGES.items()}
        self.paths = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(302 if self.path.startswith("/latest/") else 200 if content else 404)
        self.send_header("Location", self.path.replace("/latest/", "/v1/"))
        self.end_headers()
        self.wfile.write(content or b"")
