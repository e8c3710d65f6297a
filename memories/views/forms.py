"""Forms only collect text. The actions validate it."""

from typing import Any, get_args

from django import forms

from accounts.queries import repositories
from memories.events import Kind, Relation
from memories.fields import EDITABLE_FIELDS
from memories.models import Memory
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import plan_repositories


class SourceField(forms.CharField):
    """Text that comes back exactly as it was sent, if nobody touched it."""

    def __init__(self, rows: int, wrap: str = "soft", **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "wrap": wrap, "class": "source"})
        super().__init__(strip=False, widget=widget, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class MemoryFieldsForm(forms.Form):
    title = forms.CharField(
        max_length=200, help_text="The fact in one line, in the words that someone would search for."
    )
    body = SourceField(rows=16, help_text="Markdown: what is true, why, and what to do.")
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in get_args(Kind)])
    tags = forms.CharField(required=False, help_text="Separated by commas.")
    applies_to = forms.CharField(
        required=False, help_text="If it matters only in some places: packages/web, *.test.ts"
    )


class ReviseForm(MemoryFieldsForm):
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)


class VersionForm(forms.Form):
    version = forms.IntegerField(min_value=1, max_value=2**31 - 1)


class VouchForm(VersionForm):
    latest = forms.DateTimeField(required=False)


class HistoryForm(forms.Form):
    upto = forms.IntegerField(min_value=1, max_value=2**31 - 1)


class LinksPageForm(forms.Form):
    links_after = forms.IntegerField(min_value=0, max_value=2**31 - 1)


def place_choice(memory: Memory) -> str:
    return f"{memory.scope}:{memory.plan or memory.repository}"


class PlaceForm(forms.Form):
    place = forms.ChoiceField(label="Filed under", error_messages={"required": "Choose where this belongs."})

    def __init__(self, principal: Principal, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        known = repositories(principal)
        field: Any = self.fields["place"]
        places = [
            ("", "Choose a place"),
            ("global:", "The whole team"),
            ("personal:", "Only me"),
            ("Repositories", [(f"repository:{name}", name) for name in known]),
            ("Plans", [(f"plan:{slug}", slug) for slug in sorted(plan_repositories())]),
        ]
        # Accepted but not shown: a page may have been open while its repository was renamed.
        aliases = [(f"repository:{alias}", alias) for names in known.values() for alias in names]
        field.choices = places + aliases
        field.widget.choices = places

    def place_arguments(self) -> dict[str, str]:
        scope, _, name = self.cleaned_data["place"].partition(":")
        return {"scope": scope, scope: name} if name else {"scope": scope}


class RecordForm(PlaceForm, MemoryFieldsForm):
    pass


class SupersedeForm(RecordForm, ReviseForm):
    anchors = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "source"}),
        help_text="One to a line. The next client to sync checks them on the default branch.",
    )
    # Where the anchors were judged when the page was shown.
    repository = forms.CharField(required=False, widget=forms.HiddenInput)
    commit = forms.CharField(required=False, widget=forms.HiddenInput)

    def record_arguments(self) -> dict[str, Any]:
        given = self.cleaned_data
        arguments = {name: given[name] for name in EDITABLE_FIELDS} | self.place_arguments()
        arguments["anchors"] = [line for line in given["anchors"].splitlines() if line.strip()]
        if arguments["anchors"] and given["commit"]:
            repository = arguments.setdefault("repository", given["repository"])
            arguments["commit"] = given["commit"] if repository == given["repository"] else ""
        return arguments


class LinkForm(forms.Form):
    relation = forms.ChoiceField(
        label="This memory",
        choices=[
            (relation, relation.replace("example-of", "is an example of")) for relation in get_args(Relation)
        ],
        help_text="A memory that is superseded gives way to its successor in recall.",
    )
    target = forms.CharField(error_messages={"required": "Choose the other memory."})


class ReasonForm(forms.Form):
    reason = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}), help_text="Optional.")
