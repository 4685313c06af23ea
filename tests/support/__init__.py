"""A real Home Assistant, fakes of the Supervisor and XiaoZhi, and the two programs as processes."""
