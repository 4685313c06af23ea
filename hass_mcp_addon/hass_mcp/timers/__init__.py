"""Actions that run later: their store, the scheduler, and the requests that create and cancel them."""
