"""Download the archives of the tldr pages. Nothing about the person is sent.

httpx is slow to import, so import this module only in order to download.
"""

import os
import tempfile
import time

import httpx

from shellhook.assistant.examples import sources
from shellhook.assistant.intents.vocabulary import LANGUAGES
from shellhook.assistant.model import transport
from shellhook.core import writing
from shellhook.core.errors import UserError
from shellhook.core.i18n import tr

_LARGEST_ARCHIVE = 50 << 20
_LONGEST_SILENCE = 15  # seconds
_MOST_SECONDS = 300


def fetch(address: str) -> None:
    """Download both languages. The pages that were there stay until both archives have arrived whole."""
    folder = sources.own_folder()
    try:
        writing.make_private_folder(folder)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            names = [sources.archive_name(language) for language in LANGUAGES]
            for name in names:
                _save(f"{address.strip().rstrip('/')}/{name}", f"{staging}/{name}")
                if not list(sources.read_archive(f"{staging}/{name}")):
                    raise OSError(tr("{name} holds no pages", name=name))
            for name in names:
                os.replace(f"{staging}/{name}", f"{folder}/{name}")
    except (OSError, httpx.HTTPError, httpx.InvalidURL) as error:
        reason = str(error) or type(error).__name__
        raise UserError(tr("the tldr pages could not be downloaded: {reason}", reason=reason)) from None


def _save(url: str, path: str) -> None:
    deadline = time.monotonic() + _MOST_SECONDS
    with (
        transport.open_client(url, timeout=_LONGEST_SILENCE, follow_redirects=True) as client,
        client.stream("GET", url) as response,
        open(path, "wb") as file,
    ):
        if response.status_code != 200:
            raise OSError(tr("the server answered {status}", status=response.status_code))
        if url.startswith("https:") and response.url.scheme != "https":
            raise OSError(tr("the server redirects to an address without TLS"))
        for chunk in response.iter_bytes():
            file.write(chunk)
            if file.tell() > _LARGEST_ARCHIVE or time.monotonic() > deadline:
                raise OSError(tr("an archive may have at most 50 MB, and take 5 minutes"))
