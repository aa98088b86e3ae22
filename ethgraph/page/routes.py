"""The page's routes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from ethgraph.addresses import parse_address
from ethgraph.database import Connection
from ethgraph.home import Home
from ethgraph.page import chain, decisions, listings, lookup, review
from ethgraph.page.chain import Level
from ethgraph.page.health import health
from ethgraph.page.listings import PAGE_SIZE, PREVIEW, Filter, Measure
from ethgraph.page.models import models
from ethgraph.page.queries import rows
from ethgraph.page.rendering import POLICY, render
from ethgraph.page.timeline import Grain
from ethgraph.publish.reader import open_published
from ethgraph.state import overrides

HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
Number = Annotated[int, Query(ge=1, le=10**6)]

router = APIRouter()


@dataclass(frozen=True)
class Visit:
    request: Request
    home: Home
    db: Connection | None = None
    """None before the first publish."""

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        query = dict(self.request.query_params)
        saved = query.pop("saved", "")
        html = render(
            "view",
            self.home,
            template=template,
            reader=self.request.state.reader,
            publishing=self.request.state.publishing,
            view=self.request.url.path.rpartition("/")[2],
            query=query,
            older=self.db and rows(self.db, "older_file"),
            saved=int(saved) if re.fullmatch("[0-9]{1,6}", saved) else None,
            **values,
        )
        return HTMLResponse(html, status, HEADERS)


@contextmanager
def _visit(request: Request) -> Iterator[Visit]:
    home = Home.find()
    if home.published_file.exists():
        with open_published(home) as db:
            yield Visit(request, home, db)
    else:
        yield Visit(request, home)


def fault(status: int, message: str) -> Response:
    return HTMLResponse(render("fault", None, message=message), status, HEADERS)


@router.get("/")
def show_health(request: Request) -> Response:
    home = Home.find()
    return Visit(request, home).show("health", health=health(home))


@router.get("/chain")
def show_chain(
    request: Request, by: Level | None = None, measure: Measure = "calls", grain: Grain | None = None
) -> Response:
    with _visit(request) as visit:
        found = visit.db and chain.chain(visit.home, visit.db, [by], measure, grain)
        return visit.show("chain", chain=found)


@router.get("/contracts")
def show_contracts(
    request: Request,
    usage: str | None = None,
    category: str | None = None,
    dapp: str | None = None,
    measure: Measure = "calls",
    page: Number = 1,
) -> Response:
    chosen = Filter(usage, category, dapp)
    with _visit(request) as visit:
        db = visit.db
        return visit.show(
            "contracts",
            chosen=chosen,
            measure=measure,
            contracts=db and listings.contracts(db, chosen, measure, PAGE_SIZE, page),
            audience=db and dapp and listings.audience(db, dapp, PREVIEW),
        )


@router.get("/dapps")
def show_dapps(request: Request, q: str = "", page: Number = 1) -> Response:
    with _visit(request) as visit:
        words = q.lower().split() or None
        return visit.show("dapps", dapps=visit.db and listings.dapps(visit.db, PAGE_SIZE, page, words))


@router.get("/audience")
def show_audience(request: Request, dapp: str, page: Number = 1) -> Response:
    with _visit(request) as visit:
        return visit.show(
            "audience", audience=visit.db and listings.audience(visit.db, dapp, PAGE_SIZE, page)
        )


@router.get("/models")
def show_models(request: Request, version: str | None = None) -> Response:
    with _visit(request) as visit:
        return visit.show("models", models=visit.db and models(visit.db, version))


@router.get("/lookup")
def show_lookup(
    request: Request,
    q: Annotated[str, Query(max_length=200)] = "",
    measure: Measure = "calls",
    page: Number = 1,
) -> Response:
    text = q.strip()
    with _visit(request) as visit:
        home, db, choices = visit.home, visit.db, decisions.choices(visit.home)
        if address := lookup.address_in(text):
            account, history = db and lookup.account(home, db, address), overrides.history(home, address)
            return visit.show("account", address=address, account=account, history=history, choices=choices)
        matches = db and text and lookup.search(db, text, choices.usages, measure, page)
        return visit.show("search", text=text, measure=measure, matches=matches)


@router.get("/review")
def show_review(request: Request, page: Number = 1) -> Response:
    with _visit(request) as visit:
        choices = decisions.choices(visit.home)
        queue = visit.db and review.queue(visit.db, choices.standing, page)
        return visit.show("review", queue=queue, choices=choices)


@router.get("/family")
def show_family(request: Request, address: str, relation: str | None = None, page: Number = 1) -> Response:
    with _visit(request) as visit:
        family = visit.db and review.family(visit.db, parse_address(address), relation, page)
        return visit.show("family", family=family, choices=decisions.choices(visit.home))


@router.get("/overrides")
def show_overrides(request: Request, absent: bool = False, page: Number = 1) -> Response:
    with _visit(request) as visit:
        choices = decisions.choices(visit.home)
        found = review.overrides(visit.db, choices.standing, page, absent=absent)
        return visit.show("overrides", overrides=found, absent=absent, choices=choices)


@router.post("/decide")
async def decide(request: Request) -> Response:
    form = await request.form(max_files=0)
    return await run_in_threadpool(_decide, request, [(name, str(text)) for name, text in form.multi_items()])


def _decide(request: Request, fields: list[tuple[str, str]]) -> Response:
    home = Home.find()
    outcome = decisions.save(home, fields, request.state.reader.name)
    back = dict(fields).get("back", "")
    if not re.fullmatch(r"(review|lookup|family|overrides)(\?[\w%+=&.~-]*)?", back, re.ASCII):
        back = "review"
    if outcome.refused:
        return Visit(request, home).show("conflict", 409, outcome=outcome, back=back)
    return RedirectResponse(f"{back}{'&' if '?' in back else '?'}saved={len(outcome.saved)}", 303)
