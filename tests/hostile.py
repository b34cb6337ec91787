"""Text and outputs that would run a script in a page that trusted them."""

PLANT = "window.planted=1"
HOSTILE = [
    f"<script>{PLANT}</script>",
    f'<img src=x onerror="{PLANT}">',
    f"[click](javascript:{PLANT})",
    "![](http://127.0.0.1:9/pixel.png)",
    f"$\\text{{<img src=x onerror={PLANT}>}}$ and $\\href{{javascript:{PLANT}}}{{x}}$",
    f"`<b onmouseover={PLANT}>` $<svg onload={PLANT}>",
]
DISPLAYS = f"""
from IPython.display import HTML, SVG, Javascript, Latex, Markdown
for kind in (HTML, Markdown, Latex, print):
    display(kind({"".join(HOSTILE)!r}))
display(Javascript({PLANT!r}), SVG('<svg xmlns="http://www.w3.org/2000/svg" onload="{PLANT}"/>'))
display({{"image/png": '" onerror="{PLANT}'}}, raw=True)
raise ValueError({HOSTILE[0]!r})
"""
