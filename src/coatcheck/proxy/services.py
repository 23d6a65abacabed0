"""What every request of the proxy works with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from coatcheck.gate import Gate
from coatcheck.proxy.observer import Observer
from coatcheck.proxy.threads import Threads
from coatcheck.serving import Upstream


@dataclass(frozen=True)
class Services:
    gate: Gate
    upstream: Upstream
    observer: Observer
    threads: Threads


async def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


ServicesOf = Annotated[Services, Depends(services_of)]
