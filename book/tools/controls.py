"""Whether a notebook's controls worked. Imports nothing of ours, so the Colab test can use it."""

from nbformat import NotebookNode


def control_faults(executed: NotebookNode) -> list[str]:
    """A control catches its own errors, so they are found only in the widgets' state."""
    widgets = [
        w for kept in executed.metadata.get("widgets", {}).values() for w in kept["state"].values()
    ]
    drawn = [output for widget in widgets for output in widget["state"].get("outputs", [])]
    if not drawn:
        return ["has no controls that draw"]
    return [f"has controls that fail: {out['evalue']}" for out in drawn if "evalue" in out]
