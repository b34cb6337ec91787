"""Folds a cell's messages into notebook outputs, within limits."""

from dataclasses import dataclass, field

from ..cells import Json
from ..limits import CELL_OUTPUT_MB, CELL_OUTPUTS, MB, NOTEBOOK_OUTPUT_MB, Stop
from .inside.probe.messages import MAX_PRINTED, REPORT_TYPE, CellError, CellReport

_CUT = {"output_type": "stream", "name": "stdout", "text": "\n... Output truncated ...\n"}


@dataclass
class CellRun:
    """What happened to one cell."""

    outputs: list[Json] = field(default_factory=list)
    report: CellReport = field(default_factory=CellReport)
    stop: Stop | None = None  # its error is then the one that names the limit
    error: CellError | None = None
    shows_error: bool = False
    shows_stderr: bool = False
    size: int = 0
    verdict: Json | None = None  # the examiner's, which no student's kernel can touch

    @property
    def failures(self) -> list[CellError]:
        return [*self.report.skipped, *filter(None, [self.error]), *self.report.unfound]


class Collector:
    def __init__(self, max_lines: int, size_so_far: int) -> None:
        self.run = CellRun()
        self._max_size = min(CELL_OUTPUT_MB * MB, NOTEBOOK_OUTPUT_MB * MB - size_so_far)
        self._max_lines = max_lines if max_lines >= 0 else MAX_PRINTED
        self._lines = 0
        self._clear_next = self._is_cut = False
        self._displays: dict[str, Json] = {}

    def add(self, kind: str, content: Json) -> None:
        data = content.get("data", {})
        if kind == "display_data" and REPORT_TYPE in data:
            self.run.report = CellReport.from_json(data[REPORT_TYPE])
            self.run.error = self.run.report.error
        elif kind == "clear_output":
            self._clear_next = True
            if not content.get("wait"):
                self._clear_if_asked()
        elif kind == "update_display_data":
            shown = self._displays.get(content.get("transient", {}).get("display_id"))
            if shown and len(str(data)) <= max(2 * len(str(shown["data"])), 10_000):
                shown["data"] = data
        elif kind == "too_large":
            self._cut()
        elif kind == "stream":
            self.run.shows_stderr |= content["name"] == "stderr"
            self._add_text(content["name"], content["text"])
        elif kind == "error":
            self.add_error(content["ename"], content["evalue"], content["traceback"])
        elif kind in ("display_data", "execute_result"):
            output = {"output_type": kind, "data": data, "metadata": {}}
            if self._keep(output, sum(len(str(value)) for value in data.values())) and (
                display_id := content.get("transient", {}).get("display_id")
            ):
                self._displays[display_id] = output

    def add_error(self, name: str, message: str, traceback: list[str]) -> None:
        """A cell's first error is kept whatever came before it."""
        lines = [str(line)[:2000] for line in traceback[-100:]]
        output = {"ename": name, "evalue": message[:2000], "traceback": lines}
        is_first, self.run.shows_error = not self.run.shows_error, True
        if is_first:
            self.run.outputs.append({"output_type": "error", **output})
        else:
            self._keep({"output_type": "error", **output}, sum(map(len, lines)))

    def _add_text(self, stream: str, text: str) -> None:
        self._clear_if_asked()
        lines = text[:MAX_PRINTED].splitlines(keepends=True)
        kept = "".join(lines[: max(0, self._max_lines - self._lines)])
        self._lines += kept.count("\n")
        last = self.run.outputs[-1] if self.run.outputs else {}
        if self._is_cut or self.run.size + len(kept) > self._max_size:
            kept = ""
        elif last.get("name") == stream:
            last["text"] += kept
            self.run.size += len(kept)
        elif kept:
            self._keep({"output_type": "stream", "name": stream, "text": kept}, len(kept))
        if kept != text:
            self._cut()

    def _keep(self, output: Json, size: int) -> bool:
        self._clear_if_asked()
        if self.run.size + size > self._max_size or len(self.run.outputs) >= CELL_OUTPUTS:
            self._cut()
            return False
        self.run.size += size
        self.run.outputs.append(output)
        return True

    def _cut(self) -> None:
        if not self._is_cut:
            self.run.outputs.append(dict(_CUT))
        self._is_cut = True

    def _clear_if_asked(self) -> None:
        if self._clear_next:
            self.run.outputs = [o for o in self.run.outputs if o["output_type"] == "error"]
            self.run.size = self._lines = 0
            self._clear_next = self._is_cut = False
