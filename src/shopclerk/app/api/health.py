"""Whether the service can answer."""

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from shopclerk.app.dependencies import TheApplication
from shopclerk.db.health import probe
from shopclerk.llm.provider import Provider
from shopclerk.models.value import Value

router = APIRouter(tags=["health"])


class ModelHealth(Value):
    name: str
    status: Literal["ok", "failing", "paused"]
    cause: str | None


class Health(Value):
    status: Literal["ok", "degraded"] = Field(description="Degraded: the model is failing.")
    version: str
    demo: bool
    model: ModelHealth | None


@router.get("/health")
def health(application: TheApplication) -> Health:
    """Gives 503 when the database cannot be reached or written to."""
    probe(application.database)
    model = _model_health(application.provider) if application.provider else None
    return Health(
        status="degraded" if model and model.cause else "ok",
        version=version("shopclerk"),
        demo=application.demo,
        model=model,
    )


def _model_health(provider: Provider) -> ModelHealth:
    """Anyone may read this, so the server's own words are left to the log and to the doctor."""
    breaker, small_fault = provider.breaker, provider.small_model_fault
    cause = breaker.fault or (f"the small model: {small_fault}" if small_fault else None)
    status = "paused" if breaker.is_paused else "failing" if cause else "ok"
    return ModelHealth(name=provider.endpoint.model, status=status, cause=cause)
