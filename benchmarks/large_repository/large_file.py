"""The memory that it takes to anchor and to judge about the largest file that may be anchored."""

from benchmarks.large_repository.clone import MAX_MEGABYTES, Clone, show

_LINES = 2_000_000
_LINE = "{:08},a row of data that is just about so long\n"


def hashed(clone: Clone) -> dict[str, bool]:
    file = clone.place.folder / "data.csv"
    with file.open("w") as stream:
        stream.writelines(map(_LINE.format, range(_LINES)))
    clone.place.commit()
    print(f"A file of {file.stat().st_size / 10**6:.0f} MB")
    anchors = {"whole": "data.csv", "lines": "data.csv#L1000000-L1000005", "quoted": "data.csv lacks secret"}
    used = [
        # A quotation from a file of this size is refused.
        show(
            f"record, {name}",
            clone.stoat("record", f"Data, {name}", "--anchor", anchor, may_fail=name == "quoted"),
        )
        for name, anchor in anchors.items()
    ]
    with file.open("r+") as stream:
        stream.write("An edit\n")
    used.append(show("recall, once it is edited", clone.stoat("recall", "--path", "data.csv")))
    used.append(show("check", clone.stoat("check", may_fail=True)))
    return {f"a large file within {MAX_MEGABYTES} MB": all(one.megabytes <= MAX_MEGABYTES for one in used)}
