"""Print the API's bodies as one JSON Schema. `make lint` turns that into api.generated.d.ts."""

import json
from typing import Any

from fastapi import FastAPI

from enginear.service.web.app import api_router


def tidied(node: Any) -> Any:
    """Each field's title would become a type of its own. A field named `title` is kept."""
    if isinstance(node, dict):
        return {k: tidied(v) for k, v in node.items() if not (k == "title" and isinstance(v, str))}
    return [tidied(item) for item in node] if isinstance(node, list) else node


app = FastAPI()
app.include_router(api_router())
bodies = {"title": "Api", "type": "object", "$defs": tidied(app.openapi()["components"]["schemas"])}
print(json.dumps(bodies).replace("#/components/schemas/", "#/$defs/"))
