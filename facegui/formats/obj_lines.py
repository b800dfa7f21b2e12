"""The compiled pass over an OBJ file's lines.

VTK's reader loses the vertex order at any UV seam and accepts a truncated file, and
tinyobjloader holds the GIL throughout.
"""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.compiled import exact_kernel

OK, BAD_VERTEX, BAD_UV, BAD_FACE = range(4)
VERTICES, UVS, FACES, CORNERS, DIRECTIVES, COLOURED, LINE_START = range(7)

_TAB, _LF, _CR, _SPACE = b"\t\n\r "
_HASH, _PLUS, _COMMA, _MINUS, _DOT, _SLASH, _ZERO, _NINE = b"#+,-./09"
_E, _F, _I, _M, _N, _T, _U, _V = b"efimntuv"
_LOWER_CASE = 32
_POWERS_OF_TEN = 10.0 ** np.arange(301)


@exact_kernel
def read_lines(
    text: Array,
    counts: Array,
    vertices: Array,
    uv: Array,
    sizes: Array,
    corners: Array,
    directives: Array,
    fill: bool,
) -> int:
    """Count the file's parts or, with `fill`, store them. `text` ends with a line break.

    `vertices` is (n, 6) with colours, `corners` is (k, 2) of vertex and UV index from 0, and a
    row of `directives` is (start, end, faces so far) of a `usemtl` or `mtllib` line.
    """
    at = 0
    while at < len(text):
        counts[LINE_START] = start = at = _skip_blanks(text, at)
        if text[at] in (_LF, _CR):
            at += 1
            continue
        letter, alone = text[at] | _LOWER_CASE, _is_blank(text[at + 1])
        if letter == _V and alone:
            if fill:
                found, at = _numbers(text, at + 1, vertices[counts[VERTICES]])
                if found < 3:
                    return BAD_VERTEX
                counts[COLOURED] += found >= 6
            counts[VERTICES] += 1
        elif letter == _V and text[at + 1] | _LOWER_CASE == _T:
            if fill:
                found, at = _numbers(text, at + 2, uv[counts[UVS]])
                if found < 1:
                    return BAD_UV
            counts[UVS] += 1
        elif letter == _F and alone:
            size, at = _face(text, at + 1, counts, corners, fill)
            if size < 2 or (size == 2 and at >= len(text) - 2):  # decimators leave two corners
                return BAD_FACE
            if fill:
                sizes[counts[FACES]] = size
            counts[FACES] += 1
        while text[at] != _LF and text[at] != _CR:
            at += 1
        if letter in (_U, _M):
            if fill:
                row = directives[counts[DIRECTIVES]]
                row[0], row[1], row[2] = start, at, counts[FACES]
            counts[DIRECTIVES] += 1
        at += 1
    return OK


@exact_kernel
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@exact_kernel
def _ends_line(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR) | (byte == _HASH)


@exact_kernel
def _starts_a_word(byte: int) -> bool:
    return (byte | _LOWER_CASE == _N) | (byte | _LOWER_CASE == _I)


@exact_kernel
def _skip_blanks(text: Array, at: int) -> int:
    while _is_blank(text[at]):
        at += 1
    return at


@exact_kernel
def _integer(text: Array, at: int) -> tuple[int, int]:
    """The signed number at `at`, or 0 if there is none, and where it ends."""
    negative = text[at] == _MINUS
    at += negative or text[at] == _PLUS
    value = 0
    while _ZERO <= text[at] <= _NINE:
        value = min(10 * value + (text[at] - _ZERO), 1 << 30)
        at += 1
    return -value if negative else value, at


@exact_kernel
def _numbers(text: Array, at: int, values: Array) -> tuple[int, int]:
    """Store a line's numbers. Returns how many it has (-1 for other text) and where they end."""
    found = 0
    at = _skip_blanks(text, at)
    while not _ends_line(text[at]):
        sign = -1.0 if text[at] == _MINUS else 1.0
        at += text[at] == _MINUS or text[at] == _PLUS
        mantissa = exponent = digits = 0
        in_fraction = False
        while True:
            if _ZERO <= text[at] <= _NINE:
                digits += 1
                if mantissa < 10**17:
                    mantissa = 10 * mantissa + (text[at] - _ZERO)
                    exponent -= in_fraction
                else:
                    exponent += not in_fraction
            elif (text[at] == _DOT or text[at] == _COMMA) and not in_fraction:
                in_fraction = True
            else:
                break
            at += 1
        if digits and text[at] | _LOWER_CASE == _E:
            power, at = _integer(text, at + 1)
            exponent += power
        shift = _POWERS_OF_TEN[min(abs(exponent), 300)]
        value = sign * (mantissa / shift if exponent < 0 else mantissa * shift)
        if not digits and _starts_a_word(text[at]):  # nan, -nan(ind), inf
            value, digits = np.nan, 1
            while text[at] > _SPACE:
                at += 1
        if not digits or not (_is_blank(text[at]) or _ends_line(text[at])):
            return -1, at
        if found < len(values):
            values[found] = value
        found += 1
        at = _skip_blanks(text, at)
    return found, at


@exact_kernel
def _face(text: Array, at: int, counts: Array, corners: Array, fill: bool) -> tuple[int, int]:
    """Store a face's corners. Returns how many it has (-1 if malformed) and where they end."""
    size, first_form = 0, 0
    at = _skip_blanks(text, at)
    while not _ends_line(text[at]):
        vertex, at = _integer(text, at)
        texel = normal = 0
        if text[at] == _SLASH:
            texel, at = _integer(text, at + 1)
            if text[at] == _SLASH:
                normal, at = _integer(text, at + 1)
        form = (texel != 0) + 2 * (normal != 0)
        first_form = first_form if size else form
        if vertex == 0 or form != first_form or not (_is_blank(text[at]) or _ends_line(text[at])):
            return -1, at
        if fill:
            corners[counts[CORNERS], 0] = vertex - 1 if vertex > 0 else counts[VERTICES] + vertex
            corners[counts[CORNERS], 1] = texel - 1 if texel >= 0 else counts[UVS] + texel
        counts[CORNERS] += 1
        size += 1
        at = _skip_blanks(text, at)
    return size, at
