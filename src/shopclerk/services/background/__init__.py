"""Work that runs beside the requests: jobs, leases and metrics."""
