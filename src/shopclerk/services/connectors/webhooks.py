"""Takes the order webhooks of shop platforms. Their signature is their credential."""

from collections.abc import Mapping
from typing import Literal

from loguru import logger
from pydantic import ValidationError

from shopclerk.db.database import Database
from shopclerk.models.errors import BadInput, NotSignedIn, describe_problems
from shopclerk.models.value import Clock
from shopclerk.services.actions.transaction import ActionTransactions
from shopclerk.services.connectors.payloads import is_signed
from shopclerk.services.connectors.registry import CONNECTORS, Platform
from shopclerk.services.imports.merging import RecordSource
from shopclerk.services.imports.statuses import ImportContext
from shopclerk.services.imports.writer import ImportWriter
from shopclerk.services.orders import shop_queries
from shopclerk.settings import LiveConfig, Settings, revealed

WebhookResult = Literal["saved", "unchanged", "duplicate", "outdated", "ignored"]


class PlatformWebhooks:
    def __init__(
        self,
        database: Database,
        transactions: ActionTransactions,
        settings: Settings,
        config: LiveConfig,
        clock: Clock,
    ) -> None:
        self._database = database
        self._transactions = transactions
        self._settings = settings
        self._config = config
        self._clock = clock

    def receive(self, platform: Platform, headers: Mapping[str, str], body: bytes) -> WebhookResult:
        """Header names are in lower case."""
        connector = CONNECTORS[platform]
        setting = f"SHOPCLERK_{connector.SECRET_SETTING.upper()}"
        if (secret := revealed(getattr(self._settings, connector.SECRET_SETTING))) is None:
            raise NotSignedIn(f"{setting} is not set, so no signature can be checked.")
        if connector.is_ping(body):
            return "ignored"
        if not is_signed(body, headers.get(connector.SIGNATURE_HEADER, ""), secret):
            raise NotSignedIn(f"The body is not signed with {setting}.")
        now = self._clock()
        try:
            imported = connector.read(headers, body, ImportContext.of(self._config.current(), now))
        except ValidationError as error:
            raise BadInput("; ".join(describe_problems(error.errors()[:20]))) from None
        if imported is None:
            return "ignored"

        source = RecordSource(
            now,
            is_webhook=True,
            deletes_refunds=connector.DELETES_REFUNDS,
            is_creation=connector.is_creation(headers),
        )
        writer = ImportWriter(source, self._transactions)
        with self._database.write() as connection:
            shop_queries.lock_records(connection)
            delivery_id = connector.delivery_id(headers, body)
            if delivery_id and not shop_queries.is_new_delivery(connection, delivery_id, now):
                return "duplicate"
            writer.orders(connection, [imported])
            shop_queries.note_push(connection, now)
        report = writer.report()
        for warning in report.warnings:
            logger.warning("A webhook from {}: {}", platform, warning)
        if report.changes:
            return "saved"
        return "unchanged" if report.orders else "outdated" if report.outdated_orders else "ignored"
