"""What the flows have to settle: an order, items, a variant, a payment method or an address."""
