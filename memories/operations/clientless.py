from accounts.queries import access_repository
from memories.actions.late_baselines import settle_commit
from memories.anchors.clientless import listings
from memories.anchors.clientless.schemas import (
    Accepted,
    BaselineAtCommit,
    BlobsReport,
    FileHashes,
    FileHashesStored,
)
from streams.operations.registry import operation
from streams.tenancy.principal import Access, Principal


@operation("POST", "/file-hashes", Access.READ, tool=False)
def push_file_hashes(principal: Principal, arguments: FileHashes) -> FileHashesStored:
    """Send a commit's git blob ids, in batches, and get a `checkout` in which memories are judged."""
    return listings.store(principal, access_repository(principal, arguments.repository), arguments)


@operation("POST", "/checkouts/baseline", Access.WRITE, tool=False)
def report_baseline(principal: Principal, arguments: BaselineAtCommit) -> Accepted:
    """Report a memory's baseline at the commit that its author named, or why there can be none."""
    repository = access_repository(principal, arguments.repository)
    return Accepted(accepted=settle_commit(principal, repository, arguments))


@operation("POST", "/checkouts/blobs", Access.WRITE, tool=False)
def report_blobs(principal: Principal, arguments: BlobsReport) -> Accepted:
    """Report the git blob ids of files whose baselines were taken without them."""
    repository = access_repository(principal, arguments.repository)
    return Accepted(accepted=listings.add_blobs(principal, repository, arguments))
