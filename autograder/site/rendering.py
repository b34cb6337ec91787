"""Markdown and lessons as the blocks of a page, with their pictures and links made the site's."""

import base64
import hashlib
import mimetypes
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from ..cells import Json, language
from ..publish import markup
from ..release.handout import Files, Handout, Step
from ..release.students_copy import linked_path
from .addresses import Addresses

_LIVE_FIGURE = '<div class="live-figure">'
_DESCRIPTION = "Picture:"
_EMBEDDED = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=\s]*)")
_PNG_START = b"\x89PNG"


def blocks_of(html: str) -> list[Tag]:
    soup = BeautifulSoup(html, "html.parser")
    return [
        part if isinstance(part, Tag) else part.wrap(soup.new_tag("p"))
        for part in list(soup.children)
        if isinstance(part, Tag) or part.get_text(strip=True)
    ]


def has_class(block: Tag, name: str) -> bool:
    return name in block.get_attribute_list("class")


def live_figures(cell: Json) -> list[str]:
    """The one kind of output whose script is kept. It loads nothing."""
    pages = ("".join(o.get("data", {}).get("text/html", "")) for o in cell.get("outputs", ()))
    return [page for page in pages if page.startswith(_LIVE_FIGURE)]


class Renderer:
    def __init__(self, handout: Handout, addresses: Addresses) -> None:
        self._handout, self._addresses, self._offered = handout, addresses, handout.files
        self.files: Files = {}  # the pictures and files that the pages so far have used

    def lesson(self, step: Step) -> list[Tag]:
        code_language = language(step.notebook["metadata"].get("kernelspec", {}))
        blocks: list[Tag] = []
        for cell in step.notebook["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "markdown":
                blocks += self.prose(source, step.path, cell.get("attachments"))
            elif cell["cell_type"] == "code" and source.strip():
                if not live_figures(cell):  # a call that draws one teaches nothing
                    code = markup.code(source, code_language)
                    blocks += blocks_of(f'<div class="highlight"><pre>{code}</pre></div>')
                blocks += self._outputs(cell, step.path)
        _describe_pictures(blocks)
        return blocks

    def prose(self, text: str, path: PurePosixPath, attachments: Json | None = None) -> list[Tag]:
        """`path` is the file that the text comes from."""
        return self._resolved(markup.linked_markdown(text), path, attachments or {})

    def offer(self, path: str) -> str:
        """The address of one of the handout's files, which is now on the site too."""
        name = f"files/{path}" + ("" if PurePosixPath(path).suffix else ".txt")
        self.files[name] = self._offered[path]
        return quote(name)

    def _outputs(self, cell: Json, path: PurePosixPath) -> Iterator[Tag]:
        for output in cell.get("outputs", ()):
            if live := live_figures({"outputs": [output]}):
                yield from blocks_of(f'<div class="result">{live[0]}</div>')
                continue
            shown = markup.output(output)
            if drawing := "".join(output.get("data", {}).get("image/svg+xml", "")):
                address = markup.data_url("drawing.svg", drawing.encode())
                shown = Markup('<img src="{}" alt="A drawing made by the code">').format(address)
            yield from self._resolved(f'<div class="result">{shown}</div>', path, {})

    def _resolved(self, html: str, path: PurePosixPath, attachments: Json) -> list[Tag]:
        soup = BeautifulSoup(html, "html.parser")
        for link in soup.select("a[href]"):
            if address := self._link(str(link["href"]), path):
                link["href"] = address
            else:
                link.unwrap()
        for picture in soup.select("img"):
            self._place_picture(soup, picture, path, attachments)
        for wide in soup.select("table, math[display=block]"):
            wide.wrap(soup.new_tag("div", attrs={"class": "scrolls"}))
        for corner in soup.select("th:empty"):
            corner.name = "td"
        return blocks_of(str(soup))

    def _link(self, address: str, start: PurePosixPath) -> str | None:
        if address.startswith(("http:", "https:", "mailto:")):
            return address
        if address.startswith("#"):  # Jupyter and the site spell a heading's name differently
            return "#" + re.sub(r"[^a-z0-9]+", "-", unquote(address).lower()).strip("-")
        path = linked_path(start, address.partition("#")[0])
        if step := self._handout.step_at(path):
            return self._addresses.page(step)
        return self.offer(path) if path in self._offered else None

    def _place_picture(
        self, soup: BeautifulSoup, picture: Tag, start: PurePosixPath, attachments: Json
    ) -> None:
        address, path = str(picture.get("src", "")), ""
        for kind, data in attachments.get(unquote(address.removeprefix("attachment:")), {}).items():
            address = f"data:{kind};base64,{''.join(data)}"
        if embedded := _EMBEDDED.fullmatch(address):
            content = base64.b64decode(embedded[2] + "==")
            name = hashlib.sha256(content).hexdigest()[:12]
            path = f"pictures/{name}{mimetypes.guess_extension(embedded[1]) or ''}"
            self.files[path] = content
            if content.startswith(_PNG_START):  # so that the page does not jump as they load
                picture["width"] = str(int.from_bytes(content[16:20]))
                picture["height"] = str(int.from_bytes(content[20:24]))
        elif linked_path(start, address) in self._offered:
            path = self.offer(linked_path(start, address))
        if not path:  # it is on another host, or nowhere
            words = f"(Picture: {picture.get('alt') or address[:80]})"
            is_on_the_web = address.startswith(("http:", "https:"))
            link = soup.new_tag("a", href=address, string=words)
            picture.replace_with(link if is_on_the_web else words)
            return
        picture.attrs |= {"src": path, "loading": "lazy", "alt": picture.get("alt") or ""}
        if picture["alt"] and not picture.find_parent("a"):  # a phone shows it small
            picture.wrap(soup.new_tag("a", href=path))


def _describe_pictures(blocks: list[Tag]) -> None:
    """A paragraph that starts "Picture:" describes the picture before it."""
    for before, block in zip(blocks, blocks[1:], strict=False):
        words = block.get_text()
        if block.name == "p" and words.startswith(_DESCRIPTION) and (picture := before.img):
            picture["alt"] = words.removeprefix(_DESCRIPTION).strip()
            block.attrs |= {"class": "description", "aria-hidden": "true"}  # or it is read twice
