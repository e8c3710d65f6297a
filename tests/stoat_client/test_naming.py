"""Which files and symbols a text names."""

import pytest

from stoat_client.anchors.history import History
from stoat_client.anchors.naming import MAX_NAMED, named_among, named_targets
from stoat_client.anchors.trees import WorkingTree
from stoat_client.fingerprints import parse_target

BILLING = """\
MAX_RETRIES = 3
DB_PASSWORD = "hunter2"


class OrderLock:
    timeout = 5

    def acquire(self):
        return MAX_RETRIES


class GitHub:
    pass


def charge(order):
    return order


def load_config():
    return {}


def main():
    pass
"""
FILES = {
    "src/billing.py": BILLING,
    "src/jobs.py": "from billing import MAX_RETRIES\n\n\ndef load_config():\n    return MAX_RETRIES\n",
    "web/cart.ts": "export function addToCart(item: string) {\n  return item;\n}\n",
    "web/README.md": "# Web\n",
    "README.md": "# Shop\n\n## Install\n\nRun make.\n",
    "Makefile": "all:\n",
    "bin/deploy": "#!/bin/sh\n",
    ".gitignore": ".env\n",
}
NAMED = {
    "MAX_RETRIES is per order.": ["src/billing.py#MAX_RETRIES"],
    "Call addToCart once, under the OrderLock": ["web/cart.ts#addToCart", "src/billing.py#OrderLock"],
    "`OrderLock.acquire()` blocks": ["src/billing.py#OrderLock.acquire"],
    "OrderLock::acquire blocks": ["src/billing.py#OrderLock.acquire"],
    "`charge` rounds down": ["src/billing.py#charge"],
    "charge() rounds down, as billing.charge always did": ["src/billing.py#charge"],
    "See jobs.py:12, and (web\\cart.ts).": ["src/jobs.py", "web/cart.ts"],
    "load_config in src/jobs.py is cached": ["src/jobs.py#load_config"],
    "src/jobs.py::load_config and ./README.md#Install": ["src/jobs.py#load_config", "README.md#Install"],
    "src/jobs.py#gone": ["src/jobs.py"],
    "The Makefile runs bin/deploy.": ["Makefile", "bin/deploy"],
    "new_helper is not committed yet": ["src/new.py#new_helper"],
}
UNNAMED = [
    "We charge the order, then acquire a lock and deploy. Charge it before the timeout.",
    "Push to `main` on GitHub, with a `timeout`, and run `make charge`.",
    "load_config is cached, says README.md",
    "os.charge, lib/jobs.py and select_for_update are not ours",
    "See https://example.com/src/jobs.py",
    "It printed:\n```\nFile src/jobs.py, in addToCart\n```\n",
    "DB_PASSWORD is in .env and link.py",
    "a." * 16_000,
]


@pytest.fixture
def checkout(make_checkout):
    return make_checkout(None, FILES)


def named(checkout, text):
    with History(checkout.folder) as history:
        return [str(target) for target in named_targets(WorkingTree(history), text)]


def test_a_name_counts_if_it_is_written_as_code_and_stands_for_one_place(checkout):
    checkout.write({"src/new.py": "def new_helper():\n    pass\n", ".env": "A=1\n"})
    checkout.git("config", "grep.lineNumber", "true")
    (checkout.folder / "link.py").symlink_to("src/jobs.py")

    assert {text: named(checkout, text) for text in NAMED} == NAMED
    assert [text for text in UNNAMED if named(checkout, text)] == []


def test_a_text_that_names_much_gives_its_first_few_and_a_name_in_very_many_files_is_passed_over(checkout):
    checkout.write({f"parts/p{number}.py": "lock.acquire(MAX_RETRIES)\n" for number in range(250)})
    paths = [f"parts/p{number}.py" for number in range(250)]

    assert named(checkout, " ".join(paths)) == paths[:MAX_NAMED]
    assert named(checkout, "MAX_RETRIES limits addToCart") == ["web/cart.ts#addToCart"]
    assert named(checkout, "OrderLock.acquire blocks") == ["src/billing.py#OrderLock.acquire"]


@pytest.mark.parametrize(
    ("text", "positions"),
    [
        ("Speed up the charge function and OrderLock.acquire", [0, 1]),
        ("In /home/me/shop/src/billing.py, why does `acquire` block?", [1, 0, 2]),
        ("see jobs.py::load_config, then the Makefile.", [3, 4]),
        ("We charge twice, says load_config in lib/jobs.py", []),
    ],
)
def test_known_targets_are_found_by_a_name_that_only_one_has_and_symbols_come_first(text, positions):
    billing = [f"src/billing.py#{name}" for name in ("charge", "OrderLock.acquire", "load_config")]
    targets = [parse_target(target) for target in (*billing, "src/jobs.py#load_config", "Makefile")]
    assert named_among(targets, text) == [targets[position] for position in positions]
