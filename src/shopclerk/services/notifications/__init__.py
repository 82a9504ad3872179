"""E-mails, webhooks and alerts, each queued with its cause."""
