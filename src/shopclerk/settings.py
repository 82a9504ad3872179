"""Settings from the environment, and the shop's own from `shop.toml`."""

import tomllib
from contextlib import suppress
from datetime import datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import limits
import platformdirs
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from shopclerk.data import LANGUAGES
from shopclerk.models.errors import BadSetting, describe_problems
from shopclerk.models.fields import Email, Line
from shopclerk.models.imports import OrderSettings
from shopclerk.models.limits import TOO_DEEP
from shopclerk.models.money import Currency
from shopclerk.models.opening_hours import OpeningHours
from shopclerk.models.shop_rules import Rules
from shopclerk.models.value import Value
from shopclerk.models.website import Colour, Widget


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip().rstrip("/") for part in value.split(",") if part.strip()]
    return value


def _checked_url(url: str) -> str:
    try:
        AnyHttpUrl(url)
    except ValidationError:
        raise ValueError("must be a URL that starts with http:// or https://") from None
    return url


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
Url = Annotated[str, AfterValidator(_checked_url)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Settings(BaseSettings):
    """Each field is the variable `SHOPCLERK_<FIELD>`, unless its alias says otherwise."""

    model_config = SettingsConfigDict(
        env_prefix="SHOPCLERK_",
        env_ignore_empty=True,
        env_file_encoding="utf-8-sig",
        extra="ignore",
        frozen=True,
        validate_by_name=True,
    )

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("shopclerk"))
    cache: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("shopclerk"))
    database_url: SecretStr | None = None
    identity_secret: SecretStr | None = None
    public_url: Url | None = None
    cors_origins: CommaList = ()
    allowed_hosts: CommaList = ()
    rate_limit: str = "60/minute"
    redis_url: SecretStr | None = None
    max_streams: int = Field(default=800, ge=1)
    retention_days: int = Field(default=0, ge=0, le=36_500)
    log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)
    ] = "INFO"

    shortcuts: bool = True
    turn_timeout: float = Field(default=30, gt=0, le=3600)
    max_model_calls: int = Field(default=5, ge=1, le=50)
    daily_model_calls: int = Field(default=20_000, ge=0)
    daily_model_tokens: int = Field(default=50_000_000, ge=0)
    safety_check: bool = True
    small_model: str | None = None
    deepseek_api_key: SecretStr | None = Field(default=None, alias="DEEPSEEK_API_KEY")
    deepseek_api_base: Url = Field(default="https://api.deepseek.com", alias="DEEPSEEK_API_BASE")
    deepseek_model: str = Field(default="deepseek-flash", alias="DEEPSEEK_MODEL")
    openai_api_key: SecretStr | None = Field(default=None, alias="OPENAI_API_KEY")
    openai_base_url: Url | None = Field(default=None, alias="OPENAI_BASE_URL")
    openai_model: str | None = Field(default=None, alias="OPENAI_MODEL")

    query_timeout: float = Field(default=10, gt=0, le=600)
    search_threshold: float = Field(default=0.3, ge=0, le=1)

    embedding_model: str | None = None
    embedding_base_url: Url | None = None
    embedding_api_key: SecretStr | None = None

    smtp_host: str | None = None
    smtp_port: int = Field(default=587, ge=1, le=65535)
    smtp_security: Annotated[Literal["starttls", "tls", "none"], BeforeValidator(str.lower)] = (
        "starttls"
    )
    smtp_user: str | None = None
    smtp_password: SecretStr | None = None
    mail_from: Email | None = None
    webhook_url: Url | None = None
    webhook_secret: SecretStr | None = None
    shopify_secret: SecretStr | None = None
    woocommerce_secret: SecretStr | None = None

    @field_validator("rate_limit")
    @classmethod
    def _is_a_rate(cls, rate: str) -> str:
        with suppress(ValueError):
            only, *others = limits.parse_many(rate)
            if only.amount and not others:
                return rate
        raise ValueError("must look like 30/minute")

    @field_validator("redis_url")
    @classmethod
    def _is_a_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        try:
            if url:
                import_module("redis").ConnectionPool.from_url(url.get_secret_value())
        except ImportError:
            raise ValueError("needs the extra named redis") from None
        except ValueError:
            raise ValueError("must look like redis://host:6379/0") from None
        return url

    @field_validator("webhook_secret")
    @classmethod
    def _is_a_signing_key(cls, secret: SecretStr | None) -> SecretStr | None:
        from standardwebhooks import Webhook

        try:
            if secret:
                Webhook(secret.get_secret_value())
        except Exception:
            raise ValueError("must be whsec_ followed by base64") from None
        return secret

    @model_validator(mode="after")
    def _companions_are_set(self) -> Self:
        if self.openai_base_url and not (self.openai_model or self.deepseek_api_key):
            raise ValueError("OPENAI_MODEL must be set along with OPENAI_BASE_URL")
        if self.smtp_host and not self.mail_from:
            raise ValueError("SHOPCLERK_MAIL_FROM must be set along with SHOPCLERK_SMTP_HOST")
        if self.webhook_url and not self.webhook_secret:
            raise ValueError(
                "SHOPCLERK_WEBHOOK_SECRET must be set along with SHOPCLERK_WEBHOOK_URL"
            )
        return self

    @classmethod
    def load(cls) -> Self:
        """The environment wins over `.env` here, which wins over `.env` in the home."""
        try:
            home = _Home().home
            return cls(_env_file=(home / ".env", ".env"), home=home)
        except ValidationError as error:
            raise BadSetting(describe_problems(error.errors(), _variable)[0]) from None
        except (OSError, UnicodeError) as error:
            raise BadSetting(f".env cannot be read: {error}") from None

    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


class _Home(BaseSettings):
    model_config = Settings.model_config | SettingsConfigDict(env_file=".env")

    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path("shopclerk"))


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def _variable(field: str) -> str:
    field = field.upper()
    return field if field.startswith(("DEEPSEEK_", "OPENAI_")) else f"SHOPCLERK_{field}"


class Shop(Value):
    """The `[shop]` table of `shop.toml`: the shop's name, languages and locale."""

    model_config = ConfigDict(extra="forbid")

    name: Line = ""
    persona: Line = "Xiaozhi"
    languages: tuple[str, ...] = Field(
        default=("en", *(language for language in LANGUAGES if language != "en")), min_length=1
    )
    """The first is used until a customer's language is known."""
    currency: Currency | None = None
    """Of the catalogue's prices and of gift cards."""
    timezone: ZoneInfo = ZoneInfo("UTC")
    email: Email | None = None
    """The mailbox that customers' replies go to."""
    colour: Colour | None = None

    @field_validator("languages")
    @classmethod
    def _have_catalogues(cls, languages: tuple[str, ...]) -> tuple[str, ...]:
        if not set(languages) <= set(LANGUAGES):
            raise ValueError(f"choose from {', '.join(LANGUAGES)}")
        return languages


class StaffSettings(OpeningHours):
    model_config = ConfigDict(extra="forbid")

    email: Email | None = None
    """Where staff are told what needs them. Default: the shop's own address."""
    idle_minutes: int = Field(default=30, ge=1, le=10_080)
    """The agent speaks again once staff have been silent for this long."""
    mail_after_seconds: int = Field(default=10, ge=0, le=86_400)
    """A reply that the customer has not seen by then is e-mailed."""
    reply_minutes: int = Field(default=60, ge=1, le=10_080)
    """A hand-off that has waited for this long is overdue."""
    overdue_hours: int = Field(default=24, ge=1, le=8_760)
    """The same for a ticket, an approval or a to-do."""

    @property
    def idle_time(self) -> timedelta:
        return timedelta(minutes=self.idle_minutes)

    @property
    def reply_time(self) -> timedelta:
        return timedelta(minutes=self.reply_minutes)

    @property
    def overdue_time(self) -> timedelta:
        return timedelta(hours=self.overdue_hours)


class ShopConfig(Value):
    model_config = ConfigDict(extra="forbid")

    shop: Shop = Shop()
    rules: Rules = Rules()
    orders: OrderSettings = OrderSettings()
    staff: StaffSettings = StaffSettings()
    widget: Widget = Widget()

    def due(self, since: datetime, allowed: timedelta) -> datetime:
        """The time runs from when staff are next there."""
        return (self.staff.next_open(since, self.shop.timezone) or since) + allowed

    @classmethod
    def load(cls, file: Path) -> Self:
        if not file.exists():
            return cls()
        try:
            return cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            raise BadSetting(f"{file}: {describe_problems(error.errors())[0]}") from None
        except (tomllib.TOMLDecodeError, OSError, UnicodeError) as error:
            raise BadSetting(f"{file}: {error}") from None
        except RecursionError:
            raise BadSetting(f"{file} is {TOO_DEEP}.") from None


class LiveConfig:
    """The shop's configuration, which may be replaced while the application runs.

    A service keeps this and no copy of a part. It asks once for each transaction, so that one
    decision never mixes two versions.
    """

    def __init__(self, config: ShopConfig) -> None:
        self._config = config

    def current(self) -> ShopConfig:
        return self._config

    def replace(self, config: ShopConfig) -> None:
        self._config = config
