import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.db import connection

from accounts.actions.links import sign_in_link
from accounts.models import SignInLink
from tests.support.commands import printed
from tests.support.visitors import OTHER_PASSWORD, PASSWORD, Visitor, code_from, link_in, with_password


def test_the_link_that_createteam_prints_signs_its_owner_in_once(server_url):
    slug = f"team-{uuid.uuid4().hex[:10]}"
    link = link_in(printed("createteam", slug, "--owner", f"Owner@{slug}.example.com"))
    owner, latecomer = Visitor(), Visitor()

    owner.open_link(link, password=PASSWORD)

    assert owner.get("/").url == f"/t/{slug}/"
    assert "signinlink" in latecomer.open_link(link, password=OTHER_PASSWORD).text
    assert latecomer.email is None
    latecomer.sign_in(f"OWNER@{slug}.example.com")
    assert latecomer.email == f"owner@{slug}.example.com"


def test_a_link_survives_a_scanner_and_a_weak_password(team, http):
    link = link_in(printed("adduser", team.slug, team.email("teammate")))
    scanner, teammate = Visitor(), Visitor()

    assert http.get(link).status_code == 200
    assert team.email("teammate") in scanner.open_link(link).text
    assert "too short" in teammate.open_link(link, password="short").text
    assert "required" in teammate.open_link(link, password="").text
    assert (scanner.email, teammate.email) == (None, None)

    teammate.open_link(link, password=PASSWORD)
    assert teammate.opens(team)


def test_a_links_secret_is_neither_sent_in_its_address_nor_stored(team):
    parts = urlsplit(sign_in_link(team.email("owner")))

    assert (parts.path, parts.query) == ("/account/link/", "")
    assert parts.fragment not in str(list(SignInLink.objects.values()))


def test_of_two_who_use_one_link_at_once_only_one_gets_in(team):
    link = sign_in_link(team.email("owner"))

    def use(password):
        try:
            return Visitor().open_link(link, password=password).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(use, [PASSWORD, OTHER_PASSWORD])) == [302, 404]


@pytest.mark.parametrize("fault", ["expired", "cut short", "NUL"])
def test_a_link_that_is_not_good_says_how_to_get_another(team, fault):
    link = sign_in_link(team.email("owner"), timedelta(days=-1 if fault == "expired" else 1))
    link = {"expired": link, "cut short": link[:-3], "NUL": link + "\0x"}[fault]

    response = Visitor().open_link(link, password=PASSWORD)

    assert (response.status_code, "signinlink" in response.text) == (404, True)


def test_a_new_link_keeps_the_password_unless_another_is_chosen(team):
    email, elsewhere = with_password(team.member("owner")), Visitor()
    elsewhere.sign_in(email)

    Visitor().open_link(printed("signinlink", email).strip(), password="")
    assert elsewhere.email == email

    Visitor().open_link(printed("signinlink", email).strip(), password=OTHER_PASSWORD)
    assert elsewhere.email is None
    assert elsewhere.sign_in(email, OTHER_PASSWORD).status_code == 302


def test_there_is_no_link_for_an_unknown_address(team):
    with pytest.raises(CommandError, match="adduser"):
        printed("signinlink", team.email("nobody"))


def test_a_reset_is_mailed_to_members_and_answers_strangers_alike(team, inbox):
    email, visitor = with_password(team.member("owner")), Visitor()

    answers = [visitor.post("/account/password/reset/", {"email": to}).url for to in (team.email("x"), email)]

    assert answers[0] == answers[1]
    assert [mail["To"] for mail in inbox] == [email]
    visitor.open_link(link_in(inbox[0].get_content()), password=OTHER_PASSWORD)
    assert visitor.email == email
    assert Visitor().sign_in(email, PASSWORD).status_code == 200


def test_without_mail_the_reset_page_names_the_command(http):
    assert "stoat-server signinlink" in http.get("/account/password/reset/").text


def test_changing_a_password_ends_other_logins_and_unused_links(team):
    email, here, elsewhere = with_password(team.member("owner")), Visitor(), Visitor()
    here.sign_in(email), elsewhere.sign_in(email)
    link = sign_in_link(email)

    change = {"oldpassword": PASSWORD, "password1": OTHER_PASSWORD, "password2": OTHER_PASSWORD}
    here.post("/account/password/change/", change)

    assert (here.email, elsewhere.email) == (email, None)
    assert elsewhere.open_link(link).status_code == 404


def test_allauths_own_pages_to_sign_up_and_add_addresses_are_not_served(sign_in):
    assert Visitor().get("/account/signup/").status_code == 404
    assert sign_in().get("/account/email/").status_code == 404


def test_a_form_from_another_site_is_refused(team):
    email = with_password(team.member("owner"))

    response = Visitor(enforce_csrf_checks=True).sign_in(email)

    assert (response.status_code, "reload the page" in response.text) == (403, True)


@pytest.fixture
def guarded(team):
    """The address and the key of an owner with two-factor on."""
    email, owner = with_password(team.member("owner")), Visitor()
    owner.sign_in(email)
    return email, owner.turn_on_two_factor()


@pytest.mark.parametrize("way", ["password", "link"])
def test_a_second_factor_is_asked_for_whichever_way_one_signs_in(guarded, way):
    (email, key), visitor = guarded, Visitor()

    first = (
        visitor.sign_in(email) if way == "password" else visitor.open_link(sign_in_link(email), password="")
    )

    assert visitor.email is None
    assert visitor.post(first.url, {"code": "000000x"}).status_code == 200
    visitor.post(first.url, {"code": code_from(key, 1)})
    assert visitor.email == email


def test_a_code_works_once(guarded):
    (email, key), first, second = guarded, Visitor(), Visitor()
    code = code_from(key, 1)

    for visitor in first, second:
        visitor.post(visitor.sign_in(email).url, {"code": code})

    assert (first.email, second.email) == (email, None)


def test_the_key_of_a_second_factor_is_stored_encrypted(guarded):
    email, key = guarded

    stored = [row.data for row in Authenticator.objects.filter(user__email=email)]

    assert len(stored) == 2  # the app, and the recovery codes
    assert key not in str([stored, [session.get_decoded() for session in Session.objects.all()]])


def test_a_changed_secret_key_is_named_as_the_reason_that_codes_fail(guarded, settings):
    (email, key), visitor = guarded, Visitor()
    settings.SECRET_KEY = "another"

    response = visitor.post(visitor.sign_in(email).url, {"code": code_from(key, 1)})

    assert (response.status_code, "STOAT_SECRET_KEY" in response.text) == (409, True)


def test_the_operator_can_remove_a_lost_second_factor(guarded):
    email, visitor = guarded[0], Visitor()

    visitor.open_link(printed("signinlink", email, "--remove-two-factor").strip(), password="")

    assert visitor.email == email


def test_guessing_locks_one_account_and_no_other_even_without_redis(team, settings):
    guessed, other = (with_password(team.member(role)) for role in ("owner", "member"))
    settings.REDIS_URL = "unix:///nonexistent/redis.sock"
    for _ in range(5):
        Visitor().sign_in(guessed, "a wrong guess")

    assert "Too many failed" in Visitor().sign_in(guessed).text
    assert Visitor().sign_in(other).status_code == 302


def test_behind_a_trusted_proxy_a_guesser_locks_out_only_their_own_address(team, http, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "2/m/ip,5/5m/key"}

    def is_locked_after(*forwarded):
        for n, hops in enumerate(forwarded):
            csrf = "c" * 32
            answer = http.post(
                "/account/login/",
                data={"login": team.email(f"guess{n}"), "password": "a guess", "csrfmiddlewaretoken": csrf},
                headers={"Cookie": f"stoat_csrf={csrf}", **({"X-Forwarded-For": hops} if hops else {})},
            )
        http.cookies.clear()
        return "Too many failed" in answer.text

    assert is_locked_after(*(f"{n}.0.0.1, 198.51.100.7" for n in range(3)))
    assert not is_locked_after("198.51.100.8")
    assert not is_locked_after("", "", "")  # the proxy's own address is everyone's
    assert not is_locked_after(*["not an address"] * 3)


@pytest.mark.parametrize("network", ["100.0.0", "10.0.0"])
def test_any_other_guesser_can_neither_hide_behind_another_address_nor_lock_it_out(team, settings, network):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "3/m/ip,5/5m/key"}
    email = with_password(team.member("owner"))
    for n, forged in enumerate([f"{network}.2"] * 3 + [""]):
        guesser = Visitor(REMOTE_ADDR=f"{network}.1", HTTP_X_FORWARDED_FOR=forged)
        answer = guesser.sign_in(team.email(f"guess{n}"))

    assert "Too many failed" in answer.text
    assert Visitor(REMOTE_ADDR=f"{network}.2").sign_in(email).status_code == 302


def test_composes_private_proxies_have_no_shared_limit_and_their_private_clients_have_their_own(
    team, settings
):
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "1/m/ip,5/5m/key"}
    settings.TRUSTED_PROXIES = "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"
    gateway = Visitor(REMOTE_ADDR="172.18.0.1")
    client = Visitor(REMOTE_ADDR="192.168.1.5", HTTP_X_FORWARDED_FOR="192.168.1.5")  # as uvicorn passes it on

    answers = [visitor.sign_in(team.email("guess")).text for visitor in (gateway, gateway, client, client)]

    assert ["Too many failed" in answer for answer in answers] == [False, False, False, True]


def test_changing_a_password_lifts_the_limit_on_wrong_ones(team):
    email, here = with_password(team.member("owner")), Visitor()
    here.sign_in(email)
    for _ in range(5):
        Visitor().sign_in(email, "a wrong guess")

    change = {"oldpassword": PASSWORD, "password1": OTHER_PASSWORD, "password2": OTHER_PASSWORD}
    here.post("/account/password/change/", change)

    assert Visitor().sign_in(email, OTHER_PASSWORD).status_code == 302
