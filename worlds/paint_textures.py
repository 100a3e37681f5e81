"""Paint the pictures in textures/ again: python worlds/paint_textures.py"""

from pathlib import Path

import cv2
import numpy as np

random = np.random.default_rng(0)


def mottled(width, height, colour, strength, grain):
    """A BGR colour whose brightness varies by `strength`, over `grain` (across, down) pixels."""
    noise = random.normal(1, strength, (height // grain[1] + 1, width // grain[0] + 1))
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)[..., None] * colour


def courses(width, height, size, colour, joint, spread):
    """Staggered rows of bricks or planks, each of `size` pixels."""
    picture = np.full((height, width, 3), joint, float)
    for row, top in enumerate(range(0, height, size[1])):
        for left in range(-(row * 3 % 7) * size[0] // 7, width, size[0]):
            shade = np.multiply(colour, random.normal(1, spread))
            picture[top + 1 : top + size[1], max(left + 1, 0) : left + size[0]] = shade
    return picture * mottled(width, height, 1, 0.03, (24, 4))


def books():
    picture = mottled(256, 384, (40, 58, 84), 0.05, (4, 40))
    for shelf in range(70, 384, 76):
        left = 8
        while left < 240:
            width, height = random.integers(6, 16), random.integers(38, 60)
            if random.random() < 0.88:
                spine = picture[shelf - height : shelf, left : left + width - 1]
                spine[:] = random.uniform(50, 170) + random.uniform(-45, 65, 3)
                spine[8:13] = 220
            left += width
        picture[shelf : shelf + 9] = (110, 155, 195)
    cv2.rectangle(picture, (0, 0), (255, 383), (110, 155, 195), 14)
    return picture


def landscape():
    picture = np.linspace((235, 190, 140), (225, 235, 245), 192)[:, None].repeat(256, axis=1)
    for level, colour in ((75, (170, 150, 125)), (110, (95, 135, 85)), (150, (55, 105, 70))):
        ridge = mottled(256, 1, level, 14 / level, (32, 1))[0, :, 0]
        below = np.arange(192)[:, None] > ridge
        picture[below] = mottled(256, 192, colour, 0.12, (7, 7))[below]
    return picture


def window():
    picture = landscape()
    for left in (0, 85, 170):
        for top in (0, 96):
            cv2.rectangle(picture, (left, top), (left + 85, top + 95), (245, 245, 245), 7)
    return picture


def poster():
    picture = np.full((192, 144, 3), (215, 232, 240), float)
    for _ in range(16):
        centre = random.integers((144, 192)).tolist()
        colour = random.uniform(30, 230, 3).tolist()
        cv2.circle(picture, centre, int(random.integers(10, 30)), colour, -1)
    cv2.rectangle(picture, (0, 0), (143, 191), (40, 40, 40), 10)
    return picture


def plaid():
    stripes = np.where(np.arange(128) // 16 % 2, 1.0, 0.8)
    return 255 * np.outer(stripes, stripes)[..., None].repeat(3, axis=2)


TEXTURES = {
    "bricks": courses(1024, 384, (44, 16), (208, 222, 234), (160, 170, 180), 0.06),
    "planks": courses(768, 768, (130, 20), (115, 158, 196), (70, 95, 125), 0.08),
    "books": books(),
    "window": window(),
    "poster": poster(),
    "leaves": mottled(128, 128, (60, 135, 70), 0.3, (6, 6)),
    "plaid": plaid(),
}

for name, texture in TEXTURES.items():
    path = Path(__file__).parent / "textures" / f"{name}.jpg"
    cv2.imwrite(str(path), texture.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 75])
