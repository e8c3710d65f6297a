from django.urls import path

from memories.views import bulk, editing, listing, manage, pending, rating, reading, review

urlpatterns = [
    path("review/", review.review, name="review"),
    path("review/<slug>/differs-from/<older>/", review.dismiss, name="dismiss_duplicate"),
    path("memories/", listing.memories, name="memories"),
    path("memories/-/new/", editing.create, name="new_memory"),
    path("memories/-/bulk/", bulk.act, name="act_on_memories"),
    path("memories/-/preview/", editing.preview, name="preview_memory"),
    path("memories/<slug>/", reading.memory, name="memory"),
    path("memories/<slug>/history/", reading.history, name="memory_history"),
    path("memories/<slug>/edit/", editing.edit, name="edit_memory"),
    path("memories/<slug>/supersede/", editing.supersede, name="supersede_memory"),
    path("memories/<slug>/refile/", manage.refile, name="refile_memory"),
    path("memories/<slug>/link/", manage.link, name="link_memory"),
    path("memories/<slug>/unlink/", manage.unlink, name="unlink_memory"),
    path("memories/<slug>/archive/", manage.archive, name="archive_memory"),
    path("memories/<slug>/restore/", manage.restore, name="restore_memory"),
    path("memories/<slug>/drop-change/", pending.drop, name="drop_change"),
    path("memories/<slug>/apply-change/", pending.apply, name="apply_change"),
    path("memories/<slug>/rate/", rating.rate, name="rate_memory"),
    path("memories/<slug>/dismiss-reports/", rating.dismiss_reports, name="dismiss_reports"),
    path("memories/<slug>/vouch/", manage.vouch, name="vouch"),
    path("memories/<slug>/withdraw-vouch/", manage.withdraw_vouch, name="withdraw_vouch"),
]
