"""Code that runs in a kernel's process. It imports nothing from the rest of the package."""
