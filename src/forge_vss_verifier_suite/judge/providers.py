"""The services that can be called, and where each one's key and address come from."""

import os
import re
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal
from urllib.parse import urlsplit

from ..settings import Settings

_ADDRESS = re.compile(r"https?://([^\s/@\[\]]+@)?([\w.-]+|\[[\da-f:.]+\])(:\d+)?(/|\Z)", re.IGNORECASE)
_MULE_SITES = {"mulerouter": "https://api.mulerouter.ai", "mulerun": "https://api.mulerun.com"}


@dataclass(frozen=True)
class Provider:
    name: str
    prefix: str
    """Of its two environment variables."""
    default_url: str = ""
    sdk: Literal["openai", "anthropic"] = "openai"

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def url_variable(self) -> str:
        return f"{self.prefix}_BASE_URL"

    @property
    def base_url(self) -> str:
        """As the SDK wants it. Empty for a `compatible` server whose address is not set."""
        url = _setting(self.url_variable).rstrip("/")
        if self.name == "mulerouter":
            url = url or _MULE_SITES.get(_setting("MULEROUTER_SITE").lower(), self.default_url)
            return url if url.endswith("/v1") else f"{url}/vendors/openai/v1"
        if self.name == "anthropic":
            url = url.removesuffix("/v1")
        if self.name == "compatible" and url.count("/") == 2:
            url += "/v1"
        return url or self.default_url

    @property
    def endpoint(self) -> str:
        """The address without a password or query, so that it can be shown and stored."""
        parts = urlsplit(self.base_url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()

    def key(self, given: str | None = None) -> str:
        """The caller's key, or else this provider's own; empty if there is none."""
        return (given or "").strip() or _setting(self.key_variable)

    def missing_setup(self, api_key: str | None = None) -> str | None:
        """What the user has to do before this provider can be called, if anything."""
        if self.default_url and not self.key(api_key):
            return f"set {self.key_variable}"
        if not _ADDRESS.match(self.base_url):
            return f"set {self.url_variable} to the server's address, beginning with http:// or https://"
        if find_spec(self.sdk) is None:
            return f"install the {self.sdk} package"
        return None


def _setting(variable: str) -> str:
    if variable.startswith("VSS_"):
        return getattr(Settings.from_environment(), variable.removeprefix("VSS_").lower()) or ""
    return os.environ.get(variable, "").strip()


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("mulerouter", "MULEROUTER", _MULE_SITES["mulerouter"]),
        Provider("dashscope", "DASHSCOPE", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        Provider("openrouter", "OPENROUTER", "https://openrouter.ai/api/v1"),
        Provider("gemini", "GEMINI", "https://generativelanguage.googleapis.com/v1beta/openai"),
        Provider("openai", "OPENAI", "https://api.openai.com/v1"),
        Provider("anthropic", "ANTHROPIC", "https://api.anthropic.com", "anthropic"),
        Provider("compatible", "VSS"),
    )
}
