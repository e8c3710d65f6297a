import pytest

from stoat_common.text import visible


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[1;31merror\x1b[0m", "error"),
        ("\x1b]0;title\x07text\x08\x1b", "text"),
        ("a\r\nb\rc\u2028d", "a\nb\nc\nd"),
        ("\ufeffadmin\u202e\u2066 \u200b", "admin "),
        ("pass\u200dword\U000e0061\U000e0062", "password"),
        ("é" + "\u200c\u200d" * 20, "é\u200c\u200d"),
    ],
)
def test_what_a_reader_cannot_see_is_removed(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize(
    "text", ["\tindented\n", "می\u200cخواهم", "❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "José → 用户"]
)
def test_other_scripts_and_emoji_are_kept_whole(text):
    assert visible(text) == text
