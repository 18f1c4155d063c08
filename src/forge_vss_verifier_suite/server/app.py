"""The routes."""

import asyncio
import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.routing import Route

from ..audit.receipt import Receipt
from ..integrations.arguments import ImageArguments
from ..repair.engine import Repairer
from . import shapes
from .access import Access
from .bodies import Endpoint
from .guard import Guard
from .jobs import Jobs
from .metrics import Metrics
from .problems import FailuresAnswered, answer_refusal, documented, problem, status_of
from .workers import Workers

A = TypeVar("A", bound=BaseModel)

_FILES = {
    "/": ("server/static/index.html", "text/html"),
    "/page.css": ("server/static/page.css", "text/css"),
    "/page.js": ("server/static/page.js", "text/javascript"),
    "/theme.css": ("report/templates/theme.css", "text/css"),
    "/vss_client.py": ("integrations/client.py", "text/plain"),
}
_POSTED = documented(408, 413, 415, 422, 503)


def create_app(
    repairer: Repairer, metrics: Metrics, access: Access, workers: Workers, max_body_bytes: int
) -> FastAPI:
    metrics.watch_queue(lambda: workers.accepted)
    jobs, verifier = Jobs(repairer), repairer.verifier
    # FastAPI's own documentation pages would load scripts from another site.
    app = FastAPI(
        title="vss",
        summary="Checks generated images and rendered video for structural faults.",
        version=version("forge-vss-verifier-suite"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.add_middleware(FailuresAnswered)
    app.add_middleware(Guard, access, {*_FILES, "/healthz"}, workers, max_body_bytes, metrics.answered)
    app.add_exception_handler(HTTPException, answer_refusal)
    secured: dict[str, Any] = {"security": [{"token": []}]} if access.token else {}

    def add_job(
        job: Callable[[A, bytes], Mapping[str, Any]], endpoint: Endpoint[A], answer: type[Any]
    ) -> None:
        async def route(request: Request) -> Response:
            async with endpoint.receive(request) as body:
                return await workers.run(request, lambda: _answer(job(*endpoint.read(body))))

        app.post(
            f"/v1/{job.__name__}",
            name=job.__name__,
            description=job.__doc__,
            response_model=answer,
            responses=_POSTED,
            openapi_extra=endpoint.openapi() | secured,
        )(route)

    add_job(jobs.verify, Endpoint(shapes.VerifyArguments, "image"), shapes.VerifyAnswer)
    add_job(jobs.video, Endpoint(shapes.ClipArguments, "video"), shapes.ClipAnswer)
    add_job(jobs.repair, Endpoint(ImageArguments, "image"), shapes.RepairAnswer)
    add_job(jobs.prompt, Endpoint(shapes.NoArguments, "image"), shapes.PromptAnswer)
    rewarding = Endpoint(shapes.RewardArguments)
    # Enough batches to keep every worker busy. The others wait on disk, and a single picture overtakes them.
    batches = asyncio.Semaphore(workers.count + 1)

    @app.post(
        "/v1/reward",
        response_model=shapes.RewardAnswer,
        responses=_POSTED,
        openapi_extra=rewarding.openapi() | secured,
    )
    async def reward(request: Request) -> Response:
        """Score a batch of pictures for training, each against its prompt or its GenEval metadata."""
        async with rewarding.receive(request) as body, batches:
            samples = await workers.run(request, lambda: jobs.samples(rewarding.read(body)[0]))
            results = await asyncio.gather(*(workers.run(request, verifier.run, *each) for each in samples))
        return _answer(jobs.rewards(results))

    @app.get("/v1/receipts/{id}", response_model=Receipt, responses=documented(404), openapi_extra=secured)
    def receipt(id: str) -> Response:
        """The receipt of an earlier call, by a result's `audit_receipt_id`."""
        found = verifier.receipts.get(id)
        return _answer(found) if found else problem("not_found", "id: no receipt has it. Pass a whole id.")

    @app.get("/healthz", responses=documented())
    async def health() -> dict[str, str]:
        """Answers at once, however full the queue is."""
        return {"status": "ok"}

    plain = documented()
    plain[200] = {"content": {"text/plain": {}}}

    @app.get("/metrics", response_class=Response, responses=plain, openapi_extra=secured)
    async def telemetry() -> Response:
        """For Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    for path, (name, kind) in _FILES.items():
        content = files("forge_vss_verifier_suite").joinpath(name).read_bytes()
        app.router.routes.append(Route(path, Response(content, media_type=kind), methods=["GET"]))
    if secured:
        app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


def _answer(result: Mapping[str, Any]) -> Response:
    status = status_of(result["reason"]) if result.get("verdict") == "ERROR" else 200
    return Response(json.dumps(result, separators=(",", ":")), status, media_type="application/json")
