"""The figures of the energy dashboard for a period."""
