"""JSON Schemas for tools."""


def strings(*names, **schemas):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names} | schemas}
