"""The per-pixel loops, compiled by Numba."""

import math

import numpy as np
from numba import njit

from .textures import LEVELS, SIDE

compiled = njit(cache=True, fastmath=True, error_model="numpy")
_LEVEL_STARTS = np.cumsum([0] + [(SIDE >> level) ** 2 for level in range(LEVELS)])
_TURNS = np.arange(12) * 2.399963
_DISC = np.sqrt((np.arange(12) + 0.5) / 12)[:, None] * np.stack([np.cos(_TURNS), np.sin(_TURNS)], 1)


@compiled
def rasterise(points, values, faces, width, height):
    """Each pixel's face of least value, that value, and two barycentric weights.

    `points` are homogeneous pixels. Edge functions in homogeneous form need no clipping at the near plane.
    """
    nearest = np.full((height, width), -1, np.int32)
    least = np.full((height, width), 1e30, np.float32)
    weights = np.zeros((height, width, 2), np.float32)
    for face in range(len(faces)):
        i, j, k = faces[face]
        ax, ay, aw = points[i]
        bx, by, bw = points[j]
        cx, cy, cw = points[k]
        a0, a1, a2 = by * cw - bw * cy, bw * cx - bx * cw, bx * cy - by * cx
        b0, b1, b2 = cy * aw - cw * ay, cw * ax - cx * aw, cx * ay - cy * ax
        c0, c1, c2 = ay * bw - aw * by, aw * bx - ax * bw, ax * by - ay * bx
        volume = ax * a0 + ay * a1 + aw * a2
        if abs(volume) < 1e-12 or max(aw, bw, cw) <= 0:
            continue
        x0, x1, y0, y1 = 0, width, 0, height
        if min(aw, bw, cw) > 1e-3:
            x0 = int(max(min(ax / aw, bx / bw, cx / cw), 0))
            x1 = int(min(max(ax / aw, bx / bw, cx / cw) + 1, width))
            y0 = int(max(min(ay / aw, by / bw, cy / cw), 0))
            y1 = int(min(max(ay / aw, by / bw, cy / cw) + 1, height))
        sign = 1.0 if volume > 0 else -1.0
        for y in range(y0, y1):
            for x in range(x0, x1):
                u = sign * (a0 * (x + 0.5) + a1 * (y + 0.5) + a2)
                v = sign * (b0 * (x + 0.5) + b1 * (y + 0.5) + b2)
                w = sign * (c0 * (x + 0.5) + c1 * (y + 0.5) + c2)
                if u >= 0 and v >= 0 and w >= 0:
                    scale = 1 / (u + v + w)
                    value = (u * values[i] + v * values[j] + w * values[k]) * scale
                    if value < least[y, x]:
                        least[y, x], nearest[y, x] = value, face
                        weights[y, x, 0], weights[y, x, 1] = u * scale, v * scale
    return nearest, least, weights


@njit(inline="always", fastmath=True)
def _texel(bank, texture, u, v, footprint):
    """Bilinear, from the mipmap level that suits `footprint`. All three are in tiles."""
    level, side = 0, SIDE
    while footprint * side > 1.4 and level < LEVELS - 1:
        level, side = level + 1, side >> 1
    x, y = (u + 4096) * side, (v + 4096) * side
    column, row, start, wrap = int(x), int(y), _LEVEL_STARTS[level], side - 1
    s, t = x - column, y - row
    upper, lower = start + (row & wrap) * side, start + ((row + 1) & wrap) * side
    left, right = column & wrap, (column + 1) & wrap
    first = second = third = 0.0
    for index, weight in (
        (upper + left, (1 - s) * (1 - t)),
        (upper + right, s * (1 - t)),
        (lower + left, (1 - s) * t),
        (lower + right, s * t),
    ):
        first += weight * bank[texture, index, 0]
        second += weight * bank[texture, index, 1]
        third += weight * bank[texture, index, 2]
    return first, second, third


@compiled
def surfaces(nearest, depth, weights, mesh, face_normals, face_materials, materials, bank, eye, focal, cloud):
    """Each pixel's position, normal, albedo, and gloss with the texture's height."""
    vertices, faces, vertex_normals = mesh
    height, width = nearest.shape
    position = np.zeros((height, width, 3), np.float32)
    normal, albedo = np.zeros_like(position), np.zeros_like(position)
    finish = np.zeros((height, width, 2), np.float32)
    cosines, sines = np.cos(materials[:, 19]), np.sin(materials[:, 19])
    for y in range(height):
        for x in range(width):
            face = nearest[y, x]
            if face < 0:
                continue
            i, j, k, m = faces[face, 0], faces[face, 1], faces[face, 2], face_materials[face]
            a, b = weights[y, x, 0], weights[y, x, 1]
            c = 1 - a - b
            px = a * vertices[i, 0] + b * vertices[j, 0] + c * vertices[k, 0]
            py = a * vertices[i, 1] + b * vertices[j, 1] + c * vertices[k, 1]
            pz = a * vertices[i, 2] + b * vertices[j, 2] + c * vertices[k, 2]
            nx = a * vertex_normals[i, 0] + b * vertex_normals[j, 0] + c * vertex_normals[k, 0]
            ny = a * vertex_normals[i, 1] + b * vertex_normals[j, 1] + c * vertex_normals[k, 1]
            nz = a * vertex_normals[i, 2] + b * vertex_normals[j, 2] + c * vertex_normals[k, 2]
            length = math.sqrt(nx * nx + ny * ny + nz * nz)
            if length > 1e-6:
                nx, ny, nz = nx / length, ny / length, nz / length
                u, v = px + 0.4 * py, pz + 0.5 * py
            else:
                nx, ny, nz = face_normals[face, 0], face_normals[face, 1], face_normals[face, 2]
                if abs(nz) > 0.9:
                    u, v = px * cosines[m] + py * sines[m], py * cosines[m] - px * sines[m]
                else:
                    u, v = (px * ny - py * nx) / math.sqrt(1 - nz * nz), pz
            facing = (nx * (eye[0] - px) + ny * (eye[1] - py) + nz * (eye[2] - pz)) / depth[y, x]
            if facing < 0 and length <= 1e-6:
                nx, ny, nz = -nx, -ny, -nz
            tiles = 1 / materials[m, 13]
            u, v, footprint = (
                u * tiles,
                v * tiles,
                tiles * depth[y, x] / focal / math.sqrt(abs(facing) + 1e-3),
            )
            second, third, light = _texel(bank, int(materials[m, 12]), u, v, footprint)
            broad = _texel(bank, cloud, u * 0.083 + 0.37 * m, v * 0.083, footprint * 0.083)[2]
            gain = math.exp(materials[m, 14] * light + materials[m, 15] * broad)
            stained = min(max((broad + 0.1 * light - materials[m, 16]) * 8, 0.0), 1.0)
            for channel in range(3):
                mixed = materials[m, channel] * (1 - second) + materials[m, 3 + channel] * second
                mixed = mixed * (1 - third) + materials[m, 6 + channel] * third
                albedo[y, x, channel] = min(mixed * gain * (1 + stained * (materials[m, 9 + channel] - 1)), 1)
            bump = light * materials[m, 18]
            position[y, x, 0], position[y, x, 1], position[y, x, 2] = px + bump, py + 2 * bump, pz
            normal[y, x, 0], normal[y, x, 1], normal[y, x, 2] = nx, ny, nz
            finish[y, x, 0], finish[y, x, 1] = materials[m, 17], light * materials[m, 14]
    return position, normal, albedo, finish


@compiled
def cast(position, normal, window, to_map, depths, blockers, texel_m, softness, owner, cover, caster):
    """Add one body's shadow to `cover`, from its own shadow map, and write `owner` to `caster` under it.

    The penumbra widens with the distance from the blocker (percentage-closer soft shadows).
    """
    side = len(depths)
    for y in range(window[1], window[3]):
        for x in range(window[0], window[2]):
            lift = 1.5 * texel_m if position[y, x, 2] > 0.02 else 0.0
            px = position[y, x, 0] + lift * normal[y, x, 0]
            py = position[y, x, 1] + lift * normal[y, x, 1]
            pz = position[y, x, 2] + lift * normal[y, x, 2]
            u = to_map[0, 0] * px + to_map[0, 1] * py + to_map[0, 2] * pz + to_map[0, 3]
            v = to_map[1, 0] * px + to_map[1, 1] * py + to_map[1, 2] * pz + to_map[1, 3]
            if u < 0 or v < 0 or u >= side or v >= side:
                continue
            along = to_map[2, 0] * px + to_map[2, 1] * py + to_map[2, 2] * pz + to_map[2, 3]
            gap = along - blockers[int(v), int(u)]
            if gap <= 0:
                continue
            radius = min(gap * softness / texel_m, side / 9) + 0.7
            limit = along - lift * (0.5 + 0.5 * radius)
            turn = (x * 0.7548777 + y * 0.5698403) % 1 * 2 - 1
            cosine, sine = radius * turn, radius * math.sqrt(1 - turn * turn)
            hits = 0
            for tap in range(len(_DISC)):
                column = min(max(int(u + _DISC[tap, 0] * cosine - _DISC[tap, 1] * sine), 0), side - 1)
                row = min(max(int(v + _DISC[tap, 0] * sine + _DISC[tap, 1] * cosine), 0), side - 1)
                hits += depths[row, column] < limit
            share = hits / len(_DISC)
            cover[y, x] += (1 - cover[y, x]) * share
            if share > 0.35:
                caster[y, x] = owner


@compiled
def shade(position, normal, albedo, finish, covers, suns, sun_colours, occlusion, sky, bounce, eye):
    """Linear radiance, and the share of the strongest missing sun by which each pixel faces away from it."""
    height, width = occlusion.shape
    radiance = np.zeros((height, width, 3), np.float32)
    averted = np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            nx, ny, nz = normal[y, x, 0], normal[y, x, 1], normal[y, x, 2]
            for channel in range(3):
                ambient = sky[channel] * (0.5 + 0.5 * nz) + bounce[channel] * (0.5 - 0.5 * nz)
                radiance[y, x, channel] = albedo[y, x, channel] * ambient * occlusion[y, x]
            for s in range(len(suns)):
                cosine = nx * suns[s, 0] + ny * suns[s, 1] + nz * suns[s, 2]
                averted[y, x] = max(averted[y, x], min(1 - cosine * 8, 1.0))
                if cosine <= 0:
                    continue
                glint = 0.0
                if finish[y, x, 0] > 0:
                    vx, vy, vz = (
                        eye[0] - position[y, x, 0],
                        eye[1] - position[y, x, 1],
                        eye[2] - position[y, x, 2],
                    )
                    mirrored = 2 * cosine * (nx * vx + ny * vy + nz * vz)
                    mirrored -= suns[s, 0] * vx + suns[s, 1] * vy + suns[s, 2] * vz
                    glint = (
                        0.5
                        * finish[y, x, 0]
                        * max(mirrored / math.sqrt(vx * vx + vy * vy + vz * vz), 0) ** 14
                    )
                # Direct light brings out a rough surface's relief, which shade flattens.
                lit = (1 - covers[s, y, x]) * cosine * max(1 + 0.4 * finish[y, x, 1], 0.2)
                for channel in range(3):
                    radiance[y, x, channel] += lit * sun_colours[s, channel] * (albedo[y, x, channel] + glint)
    return radiance, averted
