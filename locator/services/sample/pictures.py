"""Small flat landscapes that stand in for the invented traveller's photos."""

import io
import math
from random import Random

from PIL import Image, ImageColor, ImageDraw, ImageOps

# Drawn at twice the size and halved, since Pillow's shapes have hard edges.
WIDTH, HEIGHT = 960, 640
_SKIES = {
    "morning": [("#7fb4e0", "#fde9cf"), ("#9cc3e6", "#fbd9c3")],
    "day": [("#3f8fd6", "#cfe9f7"), ("#62a8dc", "#eaf4f7"), ("#8aa6bd", "#e3e9ec")],
    "evening": [("#51569b", "#fdb27a"), ("#2f3f78", "#f2887b"), ("#7a6aa8", "#ffd394")],
}
_LAND = {
    "coast": "#2b5f6b",
    "mountains": "#27405c",
    "hills": "#3d7a3f",
    "forest": "#17452f",
    "desert": "#b8622c",
    "town": "#5c7355",
    "city": "#232c47",
}
_WALLS = ["#f4d58d", "#e9967a", "#f7efe2", "#8fb8c9", "#d9777a", "#a9c5a0", "#f2b56b"]

Colour = tuple[int, ...]


def draw(scene: str, hour: int | None, seed: int) -> bytes:
    """A JPEG. Without an hour it is an old print."""
    image = _screen() if scene == "screen" else _landscape(scene, hour or 12, Random(seed))
    if hour is None:
        image = ImageOps.colorize(image.convert("L"), "#3b2a1a", "#f6ecd9")
    out = io.BytesIO()
    image.reduce(2).save(out, "JPEG", quality=85)
    return out.getvalue()


def _landscape(scene: str, hour: int, chance: Random) -> Image.Image:
    top, haze = map(
        ImageColor.getrgb, chance.choice(_SKIES["morning" if hour < 11 else "day" if hour < 15 else "evening"])
    )
    land = ImageColor.getrgb(_LAND[scene])
    image = Image.new("RGB", (WIDTH, HEIGHT), haze)
    pen = ImageDraw.Draw(image)
    for y in range(0, 420, 4):
        pen.rectangle((0, y, WIDTH, y + 4), _mix(top, haze, y / 420))
    sun = chance.randrange(100, WIDTH - 100), chance.randrange(80, 160) + (130 if hour >= 15 else 0)
    pen.circle(sun, chance.randrange(30, 56), "#fff6dc")
    for _ in range(chance.randrange(4)):
        x, y, length = chance.randrange(-60, WIDTH), chance.randrange(50, 220), chance.randrange(120, 260)
        for left, up, share in ((0, 0, 1), (length / 4, 20, 0.5)):
            pen.rounded_rectangle(
                (x + left, y - up, x + left + length * share, y + 32), 24, _mix(haze, (255, 255, 255), 0.6)
            )

    horizon = chance.randrange(310, 400)
    for layer in range(2 if scene in ("coast", "town", "city") else 4):
        colour, base = _mix(haze, land, 0.3 + 0.23 * layer), horizon + 70 * layer
        if scene == "city":
            _towers(pen, chance, base + 60, _mix(haze, land, 0.4 + 0.55 * layer), lit=layer == 1)
            continue
        ridge = _ridge(chance, base, jagged=scene == "mountains" and layer < 3)
        pen.polygon([(0, HEIGHT), *ridge, (WIDTH, HEIGHT)], colour)
        if scene == "forest" or (scene in ("hills", "mountains") and layer == 3):
            for across, down in chance.sample(ridge, 22 if scene == "forest" else 5):
                _fir(pen, across, down + 14, chance.uniform(30, 55) * (1 + layer * 0.55), colour)
    if scene == "coast":
        _sea(pen, chance, horizon + 70, _mix(top, (16, 84, 122), 0.6), haze)
    elif scene == "town":
        _houses(pen, chance, horizon + 20, haze)
    return image


def _ridge(chance: Random, base: int, *, jagged: bool) -> list[tuple[float, float]]:
    if jagged:
        return [
            (x + chance.uniform(-30, 30), base - (chance.uniform(70, 190) if n % 2 else chance.uniform(0, 60)))
            for n, x in enumerate(range(-chance.randrange(40, 200), WIDTH + 200, 110))
        ]
    phase, length = chance.uniform(0, 6), chance.uniform(130, 260)
    return [
        (x, base + 34 * math.sin(x / length + phase) + 10 * math.sin(x / 71 + phase)) for x in range(0, WIDTH + 1, 16)
    ]


def _fir(pen: ImageDraw.ImageDraw, x: float, y: float, height: float, colour: Colour) -> None:
    for low, half in ((0, 0.3), (0.3, 0.22)):
        foot = y - height * low
        pen.polygon([(x - height * half, foot), (x, foot - height * 0.7), (x + height * half, foot)], colour)


def _sea(pen: ImageDraw.ImageDraw, chance: Random, shore: int, water: Colour, haze: Colour) -> None:
    for y in range(shore, HEIGHT, 6):
        pen.rectangle((0, y, WIDTH, y + 6), _mix(_mix(water, haze, 0.45), water, (y - shore) / (HEIGHT - shore)))
    for _ in range(16):
        x, y = chance.randrange(WIDTH), chance.randrange(shore + 10, HEIGHT)
        pen.line((x, y, x + chance.randrange(30, 110), y), _mix(water, haze, 0.65), 3)
    for _ in range(chance.randrange(3)):
        x, y, size = (
            chance.randrange(80, WIDTH - 80),
            chance.randrange(shore + 40, HEIGHT - 50),
            chance.randrange(30, 60),
        )
        pen.polygon(
            [(x - size, y), (x + size, y), (x + size * 0.6, y + size / 3), (x - size * 0.7, y + size / 3)], "#b8433a"
        )
        pen.polygon([(x - size * 0.7, y - 6), (x, y - size * 2), (x + size * 0.6, y - 6)], "#fffaf0")


def _houses(pen: ImageDraw.ImageDraw, chance: Random, first_row: int, haze: Colour) -> None:
    for row, distance in enumerate((0.4, 0.2, 0)):
        x = -chance.randrange(60)
        while x < WIDTH:
            width, y = chance.randrange(80, 120) + 24 * row, first_row + 85 * row - chance.randrange(60)
            wall, roof = (_mix(ImageColor.getrgb(name), haze, distance) for name in (chance.choice(_WALLS), "#a8482f"))
            pen.rectangle((x, y, x + width, HEIGHT), wall)
            pen.polygon([(x - 5, y), (x + width / 2, y - width / 3), (x + width + 5, y)], roof)
            for left in (0.2, 0.62):
                for down in range(y + 20, HEIGHT, 64):
                    pen.rectangle(
                        (x + width * left, down, x + width * (left + 0.17), down + 32), _mix(wall, (40, 50, 70), 0.7)
                    )
            x += width + chance.randrange(14)


def _towers(pen: ImageDraw.ImageDraw, chance: Random, base: int, colour: Colour, *, lit: bool) -> None:
    x = -chance.randrange(40)
    while x < WIDTH:
        width, y = chance.randrange(3, 6) * 22 + 12, base - chance.randrange(40, 280)
        pen.rectangle((x, y, x + width, HEIGHT), colour)
        for left in range(x + 12, x + width - 12, 22) if lit else ():
            for down in range(y + 16, HEIGHT, 30):
                if chance.random() < 0.4:
                    pen.rectangle((left, down, left + 9, down + 13), "#ffdf9b")
        x += width + chance.randrange(12)


def _screen() -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), "#f3f4f7")
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, WIDTH, 80), "#39465e")
    for row, length in enumerate((700, 520, 780, 430, 640)):
        pen.rounded_rectangle((70, 150 + 90 * row, 70 + length, 186 + 90 * row), 18, "#cdd3de")
    return image


def _mix(one: Colour, other: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
