"""Stops nbclient from echoing a widget's output back to the kernel. Run it before any notebook.

The echo uses the socket on which nbclient is awaiting the cell's reply, and can make it miss that
reply until the cell's time limit. No chapter reads the echo.
"""

from nbclient.output_widget import OutputWidget

OutputWidget.sync_state = lambda self: None  # type: ignore[method-assign]
