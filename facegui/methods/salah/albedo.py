"""Taking the lighting out of an image with nine spherical harmonics (section 5.5.3)."""

import numpy as np

from facegui.core.arrays import Array
from facegui.geometry.procrustes import unit_vectors

_RATES = (0.5, 0.6, 0.7, 0.8, 0.9)  # η of equation 5.25
_LEAST_LIGHT = 0.1  # where the harmonics predict less, dividing would only magnify noise


def recover_albedo(intensity: Array, depth: Array, mask: Array) -> Array:
    """Up to a factor, and NaN outside the mask."""
    rise_up, rise_across = (slope[mask] for slope in np.gradient(depth.astype(float)))
    x, y, z = unit_vectors(np.column_stack([-rise_across, -rise_up, np.ones(len(rise_up))])).T
    # Equations 5.12 to 5.20 without their constants, which the fitted lighting absorbs.
    harmonics = np.column_stack(
        [np.ones(len(x)), z, x, y, 3 * z * z - 1, x * z, y * z, x * x - y * y, x * y]
    )
    seen = intensity[mask]
    albedo = np.full(len(seen), seen.mean())
    for rate in _RATES:
        basis = harmonics * albedo[:, None]
        lighting = np.linalg.lstsq(basis.T @ basis, basis.T @ seen)[0]
        albedo += rate * (seen / (harmonics @ lighting).clip(_LEAST_LIGHT) - albedo)
    image = np.full(mask.shape, np.nan, np.float32)
    image[mask] = albedo
    return image
