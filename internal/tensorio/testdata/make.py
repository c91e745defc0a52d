"""Writes the fixtures with NumPy, safetensors and ml_dtypes. Run it in this folder."""

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

grid = np.array([[1.5, -2, 0], [0.25, 1024, -0.375]])
shared = {"f64": grid, "f32": grid.astype("f4"), "f16": grid.astype("f2")}
steps = np.array(7)

save_file(
    {**shared, "bf16": grid.astype(ml_dtypes.bfloat16), "steps": steps},
    "types.safetensors",
    metadata={"format": "pt"},
)
others = {"big": grid.astype(">f4"), "fortran": np.asfortranarray(grid), "steps": steps}
np.savez("plain.npz", **shared, **others)
np.savez_compressed("compressed.npz", **shared, **others)
