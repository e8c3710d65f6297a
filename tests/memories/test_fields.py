import pytest

from memories.events import MemoryRecorded, MemoryRevised
from memories.fields import EDITABLE_FIELDS, ERASABLE_FIELDS
from memories.models import Memory
from memories.schemas import MemoryDetail, RecordArguments, ReviseArguments
from memories.transfer.schemas import ExportedMemory
from memories.views.forms import RecordForm, ReviseForm

SCHEMAS = (MemoryRecorded, MemoryRevised, RecordArguments, ReviseArguments, MemoryDetail, ExportedMemory)


@pytest.mark.parametrize("name", EDITABLE_FIELDS)
def test_every_model_schema_and_form_declares_each_editable_field(name):
    declared = {schema: schema.model_fields for schema in SCHEMAS}
    declared |= {form: form.base_fields for form in (RecordForm, ReviseForm)}
    declared[Memory] = [field.name for field in Memory._meta.fields]

    assert [owner.__name__ for owner, fields in declared.items() if name not in fields] == []


def test_an_erased_field_has_a_default_to_replay_with():
    assert [name for name in ERASABLE_FIELDS if MemoryRecorded.model_fields[name].is_required()] == []
