"""The shop's orders and customers, with the ledger of confirmed actions laid on top."""
