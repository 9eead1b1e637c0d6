"""Draws the core nests' speeds, as fractions of the best CUDA's, in an SVG bar chart."""

from results import Row, get_max_times, get_min_times
from tables import compute_speedups, read_recorded_times

LEFT, TOP, UNIT_WIDTH, BAR_HEIGHT, GROUP_HEIGHT = 120, 56, 440, 8, 32
MAX_RATIO = 1.25  # longer bars are clipped; the label still shows the value


def draw_text(x: float, y: float, label: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{label}</text>'


def draw_rectangle(x: float, y: float, width: float, height: float, color: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:.1f}" height="{height:g}" fill="{color}"/>'


def draw_chart(rows: list[Row]) -> str:
    cuda = get_min_times(rows, "core-cuda")
    series = [
        ("Loopgrid, OpenACC", "#0072b2", get_max_times(rows, "core-openacc")),
        ("Loopgrid, one line", "#56b4e9", get_max_times(rows, "core-one-line")),
        ("best directive compiler", "#e69f00", read_recorded_times()),
    ]
    width, bottom = LEFT + UNIT_WIDTH * MAX_RATIO + 40, TOP + GROUP_HEIGHT * len(cuda)
    parts = [draw_rectangle(0, 0, width, bottom + 24, "white")]
    parts.append(draw_text(LEFT, 18, "Speed as a share of the best CUDA kernel or library",
                           size=14))
    for ratio in (0, 0.25, 0.5, 0.75, 1):
        x = LEFT + UNIT_WIDTH * ratio
        parts.append(draw_rectangle(x, TOP - 4, 1, bottom - TOP, "#555" if ratio == 1 else "#ddd"))
        parts.append(draw_text(x, bottom + 12, f"{ratio:g}", "middle"))
    parts += [
        draw_text(LEFT - 8, TOP + GROUP_HEIGHT * i + 16, case, "end")
        for i, case in enumerate(cuda)]
    for s, (name, color, times) in enumerate(series):
        parts += [
            draw_rectangle(LEFT + 170 * s, 30, 10, 10, color),
            draw_text(LEFT + 170 * s + 14, 39, name)]
        ratios = compute_speedups(times, cuda)
        for i, ratio in enumerate(ratios.get(case, 0) for case in cuda):
            y, length = TOP + GROUP_HEIGHT * i + BAR_HEIGHT * s, UNIT_WIDTH * min(ratio, MAX_RATIO)
            parts.append(draw_rectangle(LEFT, y, length, BAR_HEIGHT - 1, color))
            parts.append(draw_text(LEFT + length + 3, y + BAR_HEIGHT - 1, f"{ratio:.2f}", size=8))
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {bottom + 24}" '
        f'width="{width:g}" font-family="sans-serif">',
        *parts,
        "</svg>\n",
    ])
