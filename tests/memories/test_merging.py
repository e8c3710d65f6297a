import pytest

from memories.views.merging import merge_lines


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a|b|c", "A|b|c", "a|b|C", "A|b|C"),
        ("a|b|c", "A|b|c", "A|b|c|d", "A|b|c|d"),
        ("a|b|c|d", "b|c|d", "a|b|c|x|d", "b|c|x|d"),
        ("- a|- b", "- A|- b", "- a|- B", "- A|- B"),
        ("- a|", "- a|- ours|  k: 1|", "- a|- theirs|  k: 2|", "- a|- theirs|  k: 2|- ours|  k: 1|"),
        ("- a|- b", "- a|- b|- c", "- a", "- a|- c"),
    ],
)
def test_edits_of_different_lines_are_both_kept(base, ours, theirs, merged):
    texts = [text.replace("|", "\n") for text in (base, ours, theirs, merged)]
    assert merge_lines(*texts[:3]) == (texts[3], texts[3])


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("a", "b", "c"),
        ("a|b", "A|b", "a|B"),
        ("a|b|c", "a|c", "a|B|c"),
        ("- a|- b", "- a|- b|  needs: a", "- a"),
        ("- a", "- a|- b", "- a|  - nested"),
        ("x|" * 4000, "a|" + "x|" * 4000, "x|" * 4000 + "b"),
    ],
    ids=["one line", "neighbours", "deleted", "a key of a deleted item", "two depths", "too long"],
)
def test_edits_that_overlap_give_each_sides_text(base, ours, theirs):
    texts = [text.replace("|", "\n") for text in (base, ours, theirs)]
    assert merge_lines(*texts) == (texts[1], texts[2])


def test_tags_that_both_changed_are_merged_as_sets(team, owner, sign_in):
    slug = owner.record("Note", tags=["a", "b", "c"])
    owner.call("revise_memory", slug=slug, expected_version=1, tags=["b", "c", "theirs"])
    typed = {"title": "Note", "body": "Note", "kind": "gotcha", "tags": "a, c, ours", "version": 1}
    sign_in().post(f"/t/{team.slug}/memories/{slug}/edit/", typed)
    assert sorted(owner.get(slug)["tags"]) == ["c", "ours", "theirs"]
