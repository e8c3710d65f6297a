from django import forms

from memories.views.forms import SourceField


class PlanForm(forms.Form):
    yaml = SourceField(label="Plan, in YAML", rows=24, wrap="off")
    version = forms.IntegerField(widget=forms.HiddenInput, min_value=0)


class AnswerForm(forms.Form):
    """Rendered by hand, since an answer is a button, a choice or free text."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    answer = forms.CharField()
    proceeds = forms.NullBooleanField()
    reason = forms.CharField(required=False)
