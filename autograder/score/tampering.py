"""Spots code that reaches into the interpreter. It changes no mark; a person should look."""

import re

from ..restore import Restored

_MACHINERY = re.compile(
    r"\b(?:_getframe|currentframe|f_back|f_globals|f_locals|settrace|setprofile|addaudithook"
    r"|excepthook|displayhook|linecache|ctypes|builtins|__builtins__|__code__|__globals__"
    r"|get_ipython|showtraceback|set_custom_exc|ast_transformers|run_code|run_ast_nodes"
    r"|sys\.modules|gc\.get_\w+|inspect\.(?:stack|getsource\w*|getouterframes)|selfcheck\._\w+"
    r"|mock\.patch)\b"
    r"|^[ \t]*(?:np|numpy|math|selfcheck|nose|pytest|unittest)\.[\w.]+(?= *=[^=])",
    re.MULTILINE,
)


def tampering_notes(restored: Restored) -> list[str]:
    code = [p.cell.source for p in restored.cells if p.role == "student" and p.cell.kind == "code"]
    found = dict.fromkeys(match.strip() for source in code for match in _MACHINERY.findall(source))
    if not found:
        return []
    return [f"Its code touches Python's own machinery ({', '.join(list(found)[:5])})."]
