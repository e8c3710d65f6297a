"""While a long sync runs, a request brings its own findings, for just the anchors that its reply shows.

None is stored. Those that the checkout has stored may be out of date, and are not read.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memories.anchors import checkouts, findings
from memories.anchors.schemas import PartialReport, ReportedFinding
from streams.refusals import Conflict
from streams.tenancy.principal import Principal


def findings_for(
    principal: Principal, repository: str, report: PartialReport, anchor_ids: Sequence[UUID]
) -> Mapping[UUID, ReportedFinding]:
    """Unless the report is final, raises Conflict with the anchors that lack one, in their order."""
    lacking = [] if report.final else [one for one in anchor_ids if one not in report.findings]
    if wanted := checkouts.wanted(findings.reportable_anchors(principal, repository).filter(id__in=lacking)):
        wanted.sort(key=lambda anchor: lacking.index(anchor.id))
        raise Conflict(
            "Judge the `wanted` anchors, and send the request again with their findings.",
            wanted=[anchor.model_dump(mode="json") for anchor in wanted],
        )
    return report.findings
