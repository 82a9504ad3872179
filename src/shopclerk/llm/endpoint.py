"""Which server the settings point at, and what may be sent to it."""

from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import SecretStr

from shopclerk.llm.parameters import TOKEN_LIMIT, Parameters
from shopclerk.llm.usage import Usage
from shopclerk.settings import Settings

OPENAI_URL = "https://api.openai.com/v1"
REPLY_TEMPERATURE = 0.3
JSON_TEMPERATURE = 0.1


@dataclass(frozen=True)
class Endpoint:
    """The model server, and what may be sent to it."""

    dialect: Literal["deepseek", "openai", "compatible"]
    base_url: str
    api_key: SecretStr
    model: str
    small_model: str
    safety_check: bool
    daily_budget: Usage

    @classmethod
    def choose(cls, settings: Settings) -> "Endpoint | None":
        """An OPENAI_API_KEY alone is often meant for other programs, so it takes a model too."""
        dialect: Literal["deepseek", "openai", "compatible"] = "compatible"
        if settings.deepseek_api_key:
            dialect, url = "deepseek", settings.deepseek_api_base
            key, model = settings.deepseek_api_key, settings.deepseek_model
        elif settings.openai_model and (settings.openai_api_key or settings.openai_base_url):
            url, model = settings.openai_base_url or OPENAI_URL, settings.openai_model
            key = settings.openai_api_key or SecretStr("none")
            if urlsplit(url).hostname == "api.deepseek.com":
                dialect = "deepseek"
            elif urlsplit(url).hostname == "api.openai.com":
                dialect = "openai"
        else:
            return None
        small_model = settings.small_model or model
        budget = Usage(settings.daily_model_calls, settings.daily_model_tokens)
        return cls(dialect, url, key, model, small_model, settings.safety_check, budget)

    def reply_parameters(self) -> Parameters:
        body = self._body() | {"temperature": REPLY_TEMPERATURE}
        if self.dialect == "deepseek" and self.safety_check:
            body["safety_check"] = {"level": "high"}
        return Parameters(body)

    def json_parameters(self) -> Parameters:
        json_mode = {"temperature": JSON_TEMPERATURE, "response_format": {"type": "json_object"}}
        return Parameters(self._body() | json_mode)

    def _body(self) -> dict[str, Any]:
        limit = "max_completion_tokens" if self.dialect == "openai" else "max_tokens"
        body = {limit: TOKEN_LIMIT, "stream_options": {"include_usage": True}}
        if self.dialect == "deepseek":
            # It thinks by default, which is slow and makes it ignore the temperature.
            return body | {"thinking": {"type": "disabled"}}
        return body
