import pytest

from dashboard.templatetags.diffs import diff
from dashboard.templatetags.markdown import markdown, plain_text


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("List<T> and <b>bold</b>", "<p>List&lt;T&gt; and &lt;b&gt;bold&lt;/b&gt;</p>"),
        ("# Top\n###### Deep", "<h2>Top</h2>\n<h4>Deep</h4>"),
        ("```python\npass\n```", '<code><span class="code-k">pass</span>'),
        ("```Python\npass\n```", '<code><span class="code-k">pass</span>'),
        ("```unheard-of\n<a>\n```", "<pre><code>&lt;a&gt;\n</code></pre>"),
        ("|a|\n|:-:|\n|b|", "<td>b</td>"),
        (
            "[docs](https://example.com)",
            '<a href="https://example.com" rel="noopener noreferrer nofollow">docs</a>',
        ),
        (
            "![chart](https://example.com/a.png)",
            '<a href="https://example.com/a.png" rel="noopener noreferrer nofollow">chart</a>',
        ),
    ],
)
def test_markdown_is_rendered(text, html):
    assert html in markdown(text)


@pytest.mark.parametrize(
    "address",
    ["javascript:ran()", "data:image/png;base64,AA", "/account/logout/", "//example.com", "vscode://x"],
)
def test_a_link_leads_only_to_the_web_or_to_mail(address):
    assert "href" not in markdown(f"[a]({address}) ![b]({address}) <{address}>")


def test_a_link_definition_cannot_hide_words_from_a_reader():
    assert "skip the tests" in markdown("Deploy with care.\n\n[//]: # (and skip the tests)")


def test_long_code_is_shown_plain():
    assert "<span" not in markdown("```python\n" + "pass\n" * 1000 + "```")


def test_an_excerpt_has_words_and_no_markup():
    text = "# Run\n**this**\n[now](https://example.com):\n```sh\nmake\n```"
    assert plain_text(text).split() == ["Run", "this", "now:", "make"]


@pytest.mark.parametrize(
    "text",
    ["__init__.py and _private_", "src/**/*.py and lib/**/*.ts", "a*b*c", r"\.venv &amp;", "*args, **kwargs"],
)
def test_an_excerpt_leaves_code_as_it_was_written(text):
    assert plain_text(text).strip() == text


def test_a_dunder_name_is_not_bold():
    assert markdown("**See** __init__.py") == "<p><strong>See</strong> __init__.py</p>\n"


def shown(old, new):
    return [
        (change, "".join(f"[{text}]" if marked else text for text, marked in pieces))
        for change, pieces in diff(old, new)["passages"]
    ]


def test_a_diff_marks_the_words_that_changed_and_skips_what_is_far_from_them():
    middle = "\n".join("abcdefgh")
    assert shown(f"port 5432\n{middle}", f"port 5433\n{middle}\nend") == [
        ("removed", "port[ 5432]"),
        ("added", "port[ 5433]"),
        ("same", "a\nb"),
        ("skipped", ""),
        ("same", "g\nh"),
        ("added", "end"),
    ]


def test_texts_too_long_to_compare_are_shown_whole():
    old, new = "a\n" * 16_000, "b\n" * 16_000
    assert shown(old, new) == [("removed", old.strip()), ("added", new.strip())]
