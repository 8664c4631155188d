"""Any text or number as LaTeX that pdflatex accepts with no package, and that prints as it was given."""

import re
import unicodedata

_TEXT_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_MATH_COMMANDS = {"ℓ": "ell", "ε": "varepsilon", "→": "to", "∞": "infty", "≤": "le", "≥": "ge", "≠": "ne"}
_MATH_COMMANDS |= {"×": "times", "÷": "div", "±": "pm", "‖": "|", "·": "cdot", "√": "surd", "≈": "approx"}
_MATH_COMMANDS |= {"∇": "nabla", "∈": "in", "∂": "partial", "λ": "lambda", "Λ": "Lambda"}
for _letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
    _name = unicodedata.name(_letter).split()[-1]
    _MATH_COMMANDS[_letter] = _name.lower() if _letter.islower() else _name.capitalize()
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"\\{command}{{}}" for character, command in _TEXT_COMMANDS.items()}
    | {character: f"$\\{command}$" for character, command in _MATH_COMMANDS.items()}
    | {raised: f"$^{{{plain}}}$" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿˣ", "0123456789-+nx", strict=True)}
    # After a line break, LaTeX would read a bracket or a star as an argument.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}", "−": "$-$"}
)
_IN_EVERY_FONT = "ßæÆøØœŒłŁ–—‘’“”…"
_OGONEK = "\u0328"
_LONGEST_UNBROKEN = 10


def latex_text(text: str, *, breakable: bool = False) -> str:
    """If `breakable`, a line may also end within a long word, such as a file's name."""
    if breakable:
        return " ".join(r"\allowbreak{}".join(map(latex_text, _pieces(word))) for word in text.split(" "))
    # Two hyphens would be joined into a dash.
    return re.sub("-(?=-)", "{-}", "".join(map(_character, text)))


def latex_number(printed: str) -> str:
    """A number as Python prints it, for use within mathematics."""
    mantissa, _, exponent = printed.replace("inf", r"{\infty}").partition("e")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def _pieces(word: str) -> list[str]:
    if len(word) <= _LONGEST_UNBROKEN or (word.isalpha() and len(word) <= 2 * _LONGEST_UNBROKEN):
        return [word]
    return re.findall(rf"[^\W_]{{1,{_LONGEST_UNBROKEN}}}[\W_]?|[\W_]", word)


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    parts = unicodedata.normalize("NFD", character)
    is_accented = "À" <= character <= "ž" and len(parts) == 2 and parts[1] != _OGONEK
    if " " <= character <= "~" or is_accented or character in _IN_EVERY_FONT:
        return character
    # pdflatex has no glyph for it, and would stop.
    return rf"\texttt{{U+{ord(character):04X}}}"
