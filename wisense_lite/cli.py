"""The `wisense` command."""

import argparse
import io
import json
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from wisense_lite.data import registry
from wisense_lite.data.download import cache_folder
from wisense_lite.data.readers import read_capture
from wisense_lite.errors import WisenseError
from wisense_lite.signal.timing import describe_gaps, long_gaps, packet_rate
from wisense_lite.storage import atomically, refuse_existing

if TYPE_CHECKING:
    from wisense_lite.codec.latent import LatentCodec

# Each command imports the slow libraries that it needs, so that the others start quickly.


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a letter of a class's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"wisense: {message}", file=sys.stderr)
            options.run(options)
    except MemoryError:
        sys.exit("wisense: out of memory. Close other programs, or split the file.")
    except (WisenseError, OSError) as error:
        sys.exit(f"wisense: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wisense", description="Work with WiFi channel data.")
    commands = parser.add_subparsers(required=True, dest="command")

    data = commands.add_parser("data", help="list, download or import datasets")
    actions = data.add_subparsers(required=True, dest="action")
    actions.add_parser("list", help="show every dataset and its state").set_defaults(run=_list)
    get = actions.add_parser("get", help="download open datasets into the cache")
    get.add_argument("names", nargs="+", metavar="NAME")
    get.set_defaults(run=_get)
    take_in = actions.add_parser("import", help="take in a dataset that you downloaded")
    take_in.add_argument("name", metavar="NAME")
    take_in.add_argument("path", metavar="PATH", help="a zip or a folder")
    take_in.set_defaults(run=_import)

    inspect = commands.add_parser("inspect", help="summarise a capture file")
    inspect.add_argument("file", metavar="FILE")
    inspect.add_argument("--json", action="store_true", help="print JSON")
    inspect.add_argument("--plot", type=Path, metavar="PNG", help="also save a picture")
    inspect.set_defaults(run=_inspect)

    label = commands.add_parser("label", help="name the class of captures, with a saved classifier")
    label.add_argument("model", metavar="MODEL")
    label.add_argument("files", nargs="+", metavar="FILE")
    label.set_defaults(run=_label)

    compress = commands.add_parser("compress", help="compress a capture or a .npy array")
    decompress = commands.add_parser("decompress", help="restore one, as .npy or .npz")
    for command, run in ((compress, _compress), (decompress, _decompress)):
        command.add_argument("source", metavar="IN")
        command.add_argument("target", metavar="OUT")
        command.add_argument("--model", metavar="FILE", help="a saved SwinFi codec")
        command.set_defaults(run=run)
    compress.add_argument("--nmse", type=float, metavar="DB", help="largest error, such as -35")
    compress.add_argument("--amplitude", action="store_true", help="leave out the phase")

    for command in (inspect, label, compress):
        command.add_argument("--transmitter", metavar="MAC", help="if a file holds several")
    for command in (inspect, compress, decompress):
        command.add_argument("--force", action="store_true", help="replace an existing file")

    reproduce = commands.add_parser("reproduce", help="run a table or figure of a paper")
    which = reproduce.add_mutually_exclusive_group(required=True)
    which.add_argument("id", nargs="?", metavar="ID", help="such as capc-table1")
    which.add_argument("--list", action="store_true", help="show every ID, and the data it takes")
    reproduce.add_argument("--data", metavar="NAME", help="simulated by default")
    reproduce.add_argument("--scale", choices=["quick", "book", "paper"], default="quick")
    reproduce.add_argument("--seeds", type=int, metavar="N", help="in place of the scale's own")
    reproduce.add_argument("--draws", type=int, metavar="N", help="of labels, likewise")
    reproduce.add_argument("--batch-size", type=int, metavar="N", help="in pre-training, likewise")
    reproduce.add_argument("--out", type=Path, metavar="DIR", help="by default, in the cache")
    where = reproduce.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at a time")
    where.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to send runs to")
    reproduce.set_defaults(run=_reproduce)
    return parser


def _list(_: argparse.Namespace) -> None:
    for name, entry in registry.DATASETS.items():
        state = "ready" if registry.is_ready(name) else f"to {entry.access}"
        print(f"{name:16}{state:13}{entry.summary}")
    print(f"\nCache: {cache_folder()}")


def _get(options: argparse.Namespace) -> None:
    for name in options.names:
        registry.get_dataset(name)
        print(f"{name} is in {cache_folder()}")


def _import(options: argparse.Namespace) -> None:
    registry.import_dataset(options.name, options.path)
    print(f"{options.name} is in {cache_folder()}")


def _inspect(options: argparse.Namespace) -> None:
    if options.plot:
        refuse_existing(options.plot, options.force, options.file)
        if options.plot.suffix.lower() != ".png":
            raise WisenseError(f"Cannot write {options.plot}: end its name with .png.")
    capture = read_capture(options.file, options.transmitter)
    summary = {
        "format": capture.format,
        **dict(zip(("links", "subcarriers", "packets"), capture.csi.shape, strict=True)),
        "dropped": capture.dropped,
        "seconds": float(capture.times[-1]),
        "rate": round(packet_rate(capture.times), 2),
        "gaps": long_gaps(capture.times),
    }
    in_words = summary | {"gaps": describe_gaps(capture.times) or "none"}
    lines = (f"{key:13}{value}" for key, value in in_words.items())
    print(json.dumps(summary) if options.json else "\n".join(lines))
    if options.plot:
        from wisense_lite.display.capture_plot import plot_capture
        from wisense_lite.display.stamp import render

        with atomically(options.plot) as path:
            render(plot_capture(capture)).save(path)


def _label(options: argparse.Namespace) -> None:
    from wisense_lite.experiments.classifier import Classifier

    model, faults = Classifier.load(options.model), []
    for file in options.files:
        try:
            print(f"{file}: {model.label(file, options.transmitter)}")
        except WisenseError as error:
            faults.append(str(error))
    if faults:
        raise WisenseError("\nwisense: ".join(faults))


def _compress(options: argparse.Namespace) -> None:
    from wisense_lite.codec import compress

    source = options.source
    if options.transmitter:
        refuse_existing(Path(options.target), options.force, source)
        source = read_capture(source, options.transmitter)
    settings = (options.nmse, options.amplitude, _codec(options.model), options.force)
    size, ratio, nmse = compress(source, options.target, *settings)
    quality = "not measured, with no decoder" if nmse is None else f"{nmse:.2f} dB"
    print(
        f"{options.target}: {size:,} bytes, {ratio:.1f} times smaller than float32. NMSE {quality}."
    )


def _decompress(options: argparse.Namespace) -> None:
    from wisense_lite.codec import decompress_to

    decompress_to(options.source, options.target, _codec(options.model), options.force)


def _codec(path: str | None) -> "LatentCodec | None":
    if path is None:
        return None
    from wisense_lite.codec.latent import LatentCodec

    return LatentCodec.load(path)


def _reproduce(options: argparse.Namespace) -> None:
    from wisense_lite.display.report import write_report
    from wisense_lite.experiments.catalogue import EXPERIMENTS, data_for, scale_for
    from wisense_lite.experiments.reproduce import reproduce
    from wisense_lite.experiments.results import own_results
    from wisense_lite.experiments.scales import ADJUSTABLE

    if options.list:
        for name, experiment in EXPERIMENTS.items():
            print(f"{name:15}{experiment.title:42}{' '.join(data_for(name))}")
        return
    changes = {key: value for key in ADJUSTABLE if (value := getattr(options, key)) is not None}
    scale = scale_for(options.id, options.scale, **changes)
    folder = (options.out or own_results()).expanduser()
    folder.mkdir(parents=True, exist_ok=True)  # a bad folder should fail now, not in some hours
    settings = (options.data, scale, options.jobs, options.cluster)
    result = reproduce(options.id, *settings, announce=partial(print, flush=True))
    print(write_report(result, folder))
