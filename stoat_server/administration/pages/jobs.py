from django.http import HttpResponse
from django.shortcuts import render

from accounts.views.access import TeamRequest, team_page
from stoat_server.administration.maintenance import progress_of, recent_jobs
from streams.tasks import worker_is_running
from streams.tenancy.principal import Access, Principal


@team_page(Access.ADMIN)
def jobs(request: TeamRequest, principal: Principal) -> HttpResponse:
    recent = recent_jobs(principal)
    unfinished = any(not job.finished_at for job in recent)
    context = {
        "jobs": [(job, progress_of(job)) for job in recent],
        "unfinished": unfinished,
        "no_worker": unfinished and not worker_is_running(),
    }
    return render(request, "administration/jobs.html", context)
