"""`--report`: one page, with no script and no link out, on what a run did and what it left."""

from ascend_tools.report.page import write_report

__all__ = ["write_report"]
