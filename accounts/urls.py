from django.urls import URLPattern, URLResolver, include, path

from accounts.views import audit, home, links, logins, members, renaming, tokens

_account: list[URLPattern | URLResolver] = [
    path("", home.account, name="account"),
    path("welcome/", renaming.welcome, name="welcome"),
    path("address/", renaming.change_address, name="change_address"),
    path("address/confirm/", renaming.confirm_address, name="confirm_address"),
    path("teams/new/", renaming.new_team, name="new_team"),
    path("link/", links.sign_in_link, name="sign_in_link"),
    path("invitation/", links.invitation_link, name="invitation_link"),
    path("invitation/accept/", links.invitation, name="invitation"),
    path("client/", logins.choose_team, name="client_login"),
    path("", include("accounts.views.sign_in")),
]

_settings = [
    path("", members.settings, name="settings"),
    path("team/", renaming.team, name="team_settings"),
    path("members/", members.members, name="members"),
    path("members/role/", members.change_role, name="change_role"),
    path("members/remove/", members.remove_member, name="remove_member"),
    path("members/withdraw/", members.withdraw_invitation, name="withdraw_invitation"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<uuid:token_id>/", tokens.token, name="token"),
    path("tokens/<uuid:token_id>/rotate/", tokens.rotate, name="rotate_token"),
    path("tokens/<uuid:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("tokens/approve/<slug:code>/", logins.approve, name="approve_login"),
    path("audit/", audit.audit, name="audit"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("account/", include(_account)),
    path("t/<slug:team>/settings/", include(_settings)),
]
