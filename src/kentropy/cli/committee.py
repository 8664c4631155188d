"""`kentropy committee`."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kentropy.cli import options
from kentropy.runtime.errors import InputError

if TYPE_CHECKING:
    from kentropy.committee.ranking import Scored

_EXAMPLES = """\
examples:
  kentropy committee pool/ --labelled done/
  kentropy committee pool.conll --labelled train.conll -n 10 --diverse -o next.csv
  kentropy committee pool/ --labelled done/ --unit sentence -n 200
  kentropy committee --probabilities model1.csv model2.csv model3.csv

Documents are CoNLL-style: a token a line, with one document a file or split by -DOCSTART-.
A table of probabilities has a column a label, as predict_proba gives, and one file a member.
It may also have the columns member, id, document, sentence and token.
A .npy or .npz file has (items, labels) for each member, or (members, tokens, labels) for each document.
Prints CSV, highest first: rank, which one it is and where, its tokens, and the score in bits."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("pool", nargs="*", type=Path, metavar="POOL", help="files or folders of the documents to rank")
    add("-n", type=options.whole_number, metavar="N", help="print only a batch of N (default: rank them all)")
    add(
        "--unit",
        choices=("document", "sentence", "item"),
        help="what to rank; an item is a token or a row (default: the largest of which there are several)",
    )
    add("--criterion", choices=("jsd", "vote-entropy"), default="jsd", help="(default: jsd)")
    add(
        "--diverse",
        nargs="?",
        const=1.0,
        type=options.positive_number,
        metavar="WEIGHT",
        help="keep near-duplicates out of the batch; a WEIGHT above 1 gives up more score for variety",
    )
    options.add_seed(parser)
    add("-o", "--output", type=Path, metavar="OUT", help=".csv, .tsv, .xlsx, .parquet, .jsonl or .json")
    add("-q", "--quiet", action="store_true", help="no summary and no progress")

    add = parser.add_argument_group("training a committee").add_argument
    paths: dict[str, Any] = {"nargs": "+", "action": "extend", "type": Path, "default": []}
    add("--labelled", "--labeled", **paths, metavar="PATH", help="files or folders of labelled documents")
    add("--members", type=options.whole_number, default=5, metavar="K", help="(default: 5)")
    add(
        "--word-vectors",
        nargs="?",
        const="",
        metavar="MODEL",
        help="also describe words by a sentence-transformers model (default: that of --kernel sentences)",
    )
    add(
        "--label-column",
        type=options.whole_number,
        metavar="C",
        help="from 1 (default: the first of entity tags)",
    )
    add(
        "--token-column",
        type=options.whole_number,
        metavar="C",
        help="(default: 1, or 2 after token numbers)",
    )

    add = parser.add_argument_group("using your own committee").add_argument
    add("--probabilities", **paths, metavar="FILE", help="its predictions, as tables or arrays")
    add("--ignore", action="append", default=[], metavar="A,B", help="columns of the tables to skip")


def run(args: argparse.Namespace) -> int:
    from kentropy.progress import show_progress
    from kentropy.runtime.compiling import announce_compilation
    from kentropy.tables.output import Output
    from kentropy.tables.write import write_output

    _check_arguments(args)
    with show_progress(False) if args.quiet else announce_compilation():
        scored = _score_own(args) if args.probabilities else _train_and_score(args)
        chosen = _choose(scored, args)
    known = scored.places if scored.unit == "item" else scored.places | {"tokens": scored.lengths}
    rows = [
        [rank, *(values[own] for values in known.values()), float(scored.scores[own])]
        for rank, own in enumerate(chosen, 1)
    ]
    write_output(Output(["rank", *known, args.criterion.replace("-", "_")], rows), args.output)
    batch = f"; {'a diverse batch of' if args.diverse else 'the top'} {len(rows):,} shown" if args.n else ""
    size = "" if scored.unit == "item" else f" of {sum(scored.lengths):,} tokens in all"
    _say(args, f"Ranked {len(scored.scores):,} {scored.unit}s{size}{batch}.")
    return 0


def _check_arguments(args: argparse.Namespace) -> None:
    from kentropy.cli.destinations import check_destinations
    from kentropy.committee.conll import list_files

    if args.probabilities and (args.pool or args.labelled):
        raise InputError("--probabilities takes the place of POOL and --labelled: give one or the other")
    if not args.probabilities and not (args.pool and args.labelled):
        raise InputError("give POOL and then --labelled PATH, in that order, or else --probabilities FILE")
    if args.probabilities and args.word_vectors is not None:
        raise InputError("--word-vectors is for a committee that is trained here, not for --probabilities")
    if args.n == 0 or (args.diverse and args.n is None):
        raise InputError("give the size of the batch, 1 or more, with -n")
    for source in [*args.probabilities, *list_files([*args.pool, *args.labelled])]:
        checked = argparse.Namespace(file=str(source), output=args.output, plot=None)
        check_destinations(checked)
        args.output = checked.output


def _score_own(args: argparse.Namespace) -> "Scored":
    from kentropy.committee.probabilities import score_predictions
    from kentropy.tables.table import Options

    return score_predictions(
        args.probabilities, args.criterion, Options(ignore=tuple(args.ignore)), args.unit
    )


def _train_and_score(args: argparse.Namespace) -> "Scored":
    from kentropy.committee.conll import read_labelled, read_unlabelled
    from kentropy.committee.pools import Pool
    from kentropy.kernels.texts import DEFAULT_MODEL

    labelled, column = read_labelled(args.labelled, args.token_column, args.label_column)
    pool = Pool.of(read_unlabelled(args.pool, args.token_column), labelled, args.unit)
    labels = sorted({label for document in labelled for label in document.labels or ()})
    shown = " ".join(own if own.isprintable() else repr(own) for own in labels[:20]) + " ..." * (
        len(labels) > 20
    )
    _say(args, f"Training on {len(labelled)} documents. Labels in column {column}: {shown}")
    if pool.left_out:
        _say(args, f"Left out {pool.left_out:,} documents of the pool that are already labelled.")
    if repeats := sum(pool.repeats):
        _say(args, f"{repeats:,} sentence(s) of the pool are already labelled, and score 0.")
    model = DEFAULT_MODEL if args.word_vectors == "" else args.word_vectors
    return pool.scored(
        labelled, criterion=args.criterion, members=args.members, seed=args.seed, word_vectors=model
    )


def _choose(scored: "Scored", args: argparse.Namespace) -> list[int]:
    from kentropy.committee.ranking import highest_first

    if not args.diverse:
        return highest_first(scored.scores)[: args.n].tolist()
    from kentropy.committee.batches import diverse_batch

    if scored.texts is None:
        raise InputError("--diverse compares the documents' words: give tables with a token or word column")
    n = min(args.n, len(scored.texts))
    return diverse_batch(scored.texts, scored.scores, n, diversity=args.diverse, seed=args.seed).tolist()


def _say(args: argparse.Namespace, message: str) -> None:
    if not args.quiet:
        print(message, file=sys.stderr)
