"""Files and servers for these tests. Every person in them is invented."""

import io
import json
import re
import threading
import zipfile
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from coatcheck import Settings
from coatcheck.formats.markdown import parse_markdown
from coatcheck.knowledge.prepare import prepare_unmasked
from coatcheck.knowledge.prepare.chunking import chunks_of
from coatcheck.settings.knowledge import KnowledgeSettings

FILLER = "This sentence is only here so that the section is long enough to stand as a chunk by itself."


def folder_of(files, name="docs"):
    Path(name).mkdir(exist_ok=True)
    for source, content in files.items():
        path = Path(name, source)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def prepared(files, **settings):
    return prepare_unmasked(folder_of(files), Settings(knowledge=settings))


def chunked(markdown, source="page.md", **settings):
    return chunks_of(parse_markdown(markdown, source), KnowledgeSettings(**settings))


def text_of(chunks):
    return "\n\n".join(chunk.text for chunk in chunks)


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def hwpx(body, **others):
    spaces = (
        'xmlns:hs="http://www.hancom.co.kr/hwpml/2011/section" xmlns:hp="http://www.hancom.co.kr/hwpml/2011/paragraph"'
    )
    section = f"<hs:sec {spaces}>{body}</hs:sec>"
    return zipped({"mimetype": "application/hwp+zip", "Contents/section0.xml": section, **others})


def pdf(pages, **options):
    """A page is a list of (font, size, text) lines, or None for a picture."""
    from PIL import Image
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfbase import cidfonts, pdfmetrics
    from reportlab.pdfgen.canvas import Canvas

    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HYSMyeongJo-Medium"))
    canvas = Canvas(data := io.BytesIO(), **options)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (20, 20))), 50, 500)
        height = 800
        for font, size, text in page or ():
            height -= size * 1.3
            canvas.setFont(font, size)
            canvas.drawString(50 + 0.6 * size * (len(text) - len(text.lstrip())), height, text.lstrip())
        canvas.showPage()
    canvas.save()
    return data.getvalue()


class Embeddings(BaseHTTPRequestHandler):
    """Counts words into buckets; to this model a parcel and a package are the same thing."""

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.texts += body["input"]
        server.authorization = self.headers["Authorization"]
        status = server.statuses.pop(0) if server.statuses else 200
        rows = [{"index": at, "embedding": self.vector(text)} for at, text in enumerate(body["input"])]
        reply = server.reply or json.dumps({"data": rows}).encode()
        server.targets.append(self.path)
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", server.retry_after)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def vector(self, text):
        counts = [0.0] * 256
        for word in re.findall(r"\w{4,}", text.lower().replace("package", "parcel")):
            counts[zlib.crc32((word + self.server.salt).encode()) % 256] += 1
        return counts

    def log_message(self, *_):
        pass


@contextmanager
def embeddings_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.texts, server.statuses, server.salt, server.reply = [], [], "", None
        server.targets, server.retry_after = [], "7"
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
