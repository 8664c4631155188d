"""Reads the LaTeX that a run writes back into plain text."""

import re
import unicodedata

from kentropy.runtime.errors import InputError

# The cells of a table's heading and rows, by line number.
Lines = dict[int, list[str]]

_NAMES = {"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textless": "<", "-": "−"}
_NAMES |= {"textgreater": ">", "textbar": "|", "ell": "ℓ", "varepsilon": "ε", "to": "→", "infty": "∞"}
_NAMES |= {"le": "≤", "ge": "≥", "ne": "≠", "times": "×", "div": "÷", "pm": "±", "|": "‖", "cdot": "·"}
_NAMES |= {"surd": "√", "approx": "≈", "nabla": "∇", "in": "∈", "partial": "∂", "allowbreak": ""}
_ESCAPE = re.compile(
    r"\\(?P<command>[a-z]+)\{\}|\$(?:\\(?P<symbol>[A-Za-z]+|\|)|(?P<minus>-)|\^\{(?P<raised>[-+nx\d])\})\$"
    r"|\\(?P<escaped>[&%$#_{}])|\{(?P<braced>[][*`-])\}|\\texttt\{U\+(?P<code>[0-9A-F]+)\}"
)
_NUMBER = re.compile(r"(-?[\d.]+|-?\{\\infty\})(?:\{\\times\}10\^\{(-?\d+)\})?")
_STACKED = re.compile(r"\\begin\{tabular\}\[b\]\{@\{\}[lr]@\{\}\}(.*)\\end\{tabular\}")
_OPENING = re.compile(r"\\begin\{(tabular|longtable)\}\{.*\}")
_LAYOUT = re.compile(
    r"%.*|\\(top|mid|bottom)rule|\\end(firsthead|head|foot)|\\end\{(tabular|longtable)\}(\}%|\\endgroup)?"
    r"|\\(begingroup|setlength|csname if@|noindent\\ifdim|ifdefined|cmidrule|par\\med|restorecolumns)[^&]*"
)


def latex_parts(text: str) -> list[Lines]:
    """One for each `tabular` or `longtable`. A heading that is repeated for later pages counts once."""
    parts: list[Lines] = []
    lines = text.removesuffix("\n").split("\n")
    for at, line in enumerate(lines, start=1):
        if _OPENING.fullmatch(line):
            parts.append({})
        elif line.endswith(r" \\") and parts:
            parts[-1][at] = [plain_text(cell) for cell in line.removesuffix(r" \\").split(" & ")]
        elif line == r"\endhead" and r"\endfirsthead" in lines[min(parts[-1]) : at]:
            heads = list(parts[-1].items())
            first, again = heads[: len(heads) // 2], heads[len(heads) // 2 :]
            if [cells for _, cells in first] != [cells for _, cells in again]:
                raise InputError(f"the heading that ends at line {at} differs from the first one")
            parts[-1] = dict(first)
        elif not _LAYOUT.fullmatch(line):
            raise InputError(f"line {at} is no part of a table")
    return parts


def plain_text(latex: str) -> str:
    """Numbers come back as Python prints them, and bold ones between stars."""
    if stacked := _STACKED.fullmatch(latex):
        latex = stacked[1].replace("\\\\", " ")
    if bold := re.fullmatch(r"\{\\boldmath(\$.*\$)\}", latex):
        return f"*{plain_text(bold[1])}*"
    if math := re.fullmatch(r"\$(.*)\$|\\ensuremath\{(.*)\}", latex):
        numbers = [_NUMBER.fullmatch(part) for part in (math[1] or math[2] or "").split(r" \pm ")]
        if all(numbers):
            return " ± ".join(_printed(number) for number in numbers if number)
    return _ESCAPE.sub(_restored, latex)


def _printed(number: re.Match[str]) -> str:
    return number[1].replace(r"{\infty}", "inf") + (f"e{int(number[2]):+03d}" if number[2] else "")


def _restored(match: re.Match[str]) -> str:
    if match["code"]:
        return chr(int(match["code"], 16))
    if match["raised"]:
        return "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿˣ"["0123456789-+nx".index(match["raised"])]
    name = match["command"] or match["symbol"] or match["minus"]
    if not name or name in _NAMES:
        return match["escaped"] or match["braced"] or _NAMES[name]
    case = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
