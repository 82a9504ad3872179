"""The fields of the models that are stored as JSON keep their names, types and values.

A renamed field would load as its default with no error, so that a stored refund became zero.
After adding a field, record it with `python -m tests.db.test_stored_fields`.
"""

from pathlib import Path

from pydantic import TypeAdapter

from shopclerk.db.columns import Stored
from shopclerk.db.tables import metadata

RECORDED = Path(__file__).with_name("stored_fields.txt")


def fields_in(schema, path, models, seen):
    """A line for each leaf of a JSON schema. A model is spelt out where it first appears."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        if name in seen:
            yield f"{path}: as {seen[name]}"
        else:
            seen[name] = path
            yield from fields_in(models[name], path, models, seen)
    elif options := schema.get("anyOf") or schema.get("oneOf"):
        for option in options:
            yield from fields_in(option, path, models, seen)
    elif "properties" in schema:
        kinds = schema["properties"].get("kind", {})
        tag = f"<{kinds['const']}>" if "const" in kinds else ""
        for field, each in schema["properties"].items():
            is_required = field in schema.get("required", ())
            yield from fields_in(each, f"{path}{tag}.{field}{'!' * is_required}", models, seen)
    elif isinstance(member := schema.get("items", schema.get("additionalProperties")), dict):
        yield from fields_in(member, f"{path}[]", models, seen)
    elif values := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        yield from (f"{path} = {value}" for value in values)
    elif schema.get("type") != "null":
        yield f"{path}: {schema.get('format') or schema.get('type', 'any')}"


def stored_fields():
    """`!` marks a field with no default, which rows that are stored already would lack."""
    lines = set()
    for name, table in sorted(metadata.tables.items()):
        for column in (each for each in table.columns if isinstance(each.type, Stored)):
            schema = TypeAdapter(column.type.kind).json_schema()
            lines |= set(fields_in(schema, f"{name}.{column.name}", schema.get("$defs"), {}))
    return lines


def test_no_stored_field_is_renamed_retyped_or_dropped():
    assert set(RECORDED.read_text().splitlines()) - stored_fields() == set()


def test_every_stored_field_is_recorded():
    assert stored_fields() - set(RECORDED.read_text().splitlines()) == set()


if __name__ == "__main__":
    RECORDED.write_text("".join(f"{line}\n" for line in sorted(stored_fields())))
