def corpus_files():
    if not config["active_learning"]["corpus"]:
        return []
    # Imported late, since it loads NumPy and every job reads this file.
    from kentropy.committee.conll import list_files

    return [str(path) for path in list_files(config["active_learning"]["corpus"])]


study(
    "active_learning",
    tables=["active_learning", "active_learning_curves", "active_learning_runs"],
    paper=["active_learning"],
    files=corpus_files(),
    minutes=120,
)
figure("active_learning", tables=["active_learning_curves"])
study("disagreement")
