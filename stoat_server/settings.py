"""Every setting is a `STOAT_*` environment variable; docs/configuration.md lists them."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

from stoat_common.limits import MAX_REQUEST_BYTES
from stoat_server.sign_in_providers import providers_from

DATA_DIR = Path(os.environ.get("STOAT_DATA_DIR") or user_data_path("stoat-server")).expanduser().absolute()


class _Env(environ.Env):  # type: ignore[misc]
    # A copy, so that the secrets in server.env do not reach child processes. An empty variable is unset.
    ENVIRON = {name: value for name, value in os.environ.items() if value}


env = _Env()
if (DATA_DIR / "server.env").is_file():  # how other commands find a running `up`
    env.read_env(DATA_DIR / "server.env")


def _checked(name: str, default: str, pattern: str, expected: str) -> str:
    value: str = env.str(name, default).strip()
    if value != default and not re.fullmatch(pattern, value):
        raise ImproperlyConfigured(f"{name} must be {expected}.")
    return value


DEBUG = False
SECRET_KEY = env.ENVIRON.get("STOAT_SECRET_KEY", "")  # `env.str` takes a leading $ for a reference
PUBLIC_URL = (
    _checked(
        "STOAT_PUBLIC_URL",
        "http://127.0.0.1:8000",
        r"https?://[\w.:\[\]-]+/?",
        "like https://stoat.example.com, with no path",
    )
    .rstrip("/")
    .lower()
)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(PUBLIC_URL).hostname or ""]
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_REQUEST_BYTES
RATE_LIMIT = int(_checked("STOAT_RATE_LIMIT", "6000", r"\d+", "a whole number of requests a minute, or 0"))
CONNECTION_LIMIT = int(_checked("STOAT_CONNECTION_LIMIT", "500", r"\d+", "a whole number, or 0"))
METRICS_TOKEN = env.ENVIRON.get("STOAT_METRICS_TOKEN", "")
TRUSTED_PROXIES = env.str("STOAT_TRUSTED_PROXIES", "127.0.0.1,::1")
OWNERS_CREATE_TEAMS = _checked("STOAT_OWNERS_CREATE_TEAMS", "false", "true", "true or false") == "true"

# A web process has two executors of this size, Django's and the async code's. A thread holds one connection.
REQUEST_THREADS = 8
DATABASE_URL = _checked(
    "STOAT_DATABASE_URL", "", r"postgres(ql)?://.+", "like postgresql://USER:PASSWORD@HOST/NAME"
)
DATABASES = {"default": env.db_url_config(DATABASE_URL or "postgres://%2Fnonexistent/stoat")}
DATABASES["default"].update(CONN_MAX_AGE=None, CONN_HEALTH_CHECKS=True)
DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = CELERY_BROKER_URL = _checked(
    "STOAT_REDIS_URL", "", r"rediss?://.+", "like redis://:PASSWORD@HOST:6379/0"
)
if REDIS_URL.startswith("rediss:"):  # left to itself, Celery accepts any certificate
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "global_keyprefix": "stoat:",
    "socket_connect_timeout": 2,
    "socket_timeout": 5,
}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file
CELERY_DB_REUSE_MAX = 10_000  # by default Celery reconnects for every task
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BEAT_SCHEDULE = {"sweep": {"task": "streams.sweep", "schedule": 5.0, "options": {"expires": 30}}}

EMBEDDING_MODEL = env.str("STOAT_EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
CACHE_DIR = Path(env.str("STOAT_CACHE_DIR", str(DATA_DIR))).expanduser().absolute()
MODEL_DIR = CACHE_DIR / "models"

# What plans are observed through. A plan never gives an address.
GITHUB_API_URL = env.str("STOAT_GITHUB_API_URL", "https://api.github.com").rstrip("/")
GITLAB_URL = _checked(
    "STOAT_GITLAB_URL",
    "https://gitlab.com",
    r"none|https?://[\w.-]+(:\d+)?(?!.*/api/v4)(/[\w.~-]*)*",
    "GitLab's own address, like https://gitlab.example.com, without /api/v4, or none",
).rstrip("/")
REGISTRY_URLS = {name: env.str(f"STOAT_{name.upper()}_URL", "") for name in ("nuget", "pypi", "npm")}
RELEASE_PAGES = {
    name: _checked(f"STOAT_{name.upper()}_RELEASE_PAGE", "", r"https?://\S+", "an http or https address")
    for name in REGISTRY_URLS
}
POLL_SECONDS = env.float("STOAT_POLL_SECONDS", 30)

# Review links to these, besides the hosts whose names say what they are.
_CODE_HOST = r"[a-z0-9.-]+=(github|gitlab|gitea|azure)"
CODE_HOSTS = env.parse_value(
    _checked(
        "STOAT_CODE_HOSTS",
        "",
        f"{_CODE_HOST}(,{_CODE_HOST})*",
        "a list such as git.example.com=gitlab, whose kinds are github, gitlab, gitea or azure",
    ),
    dict,
)

_WEBHOOK_HOST = r"(https?://)?((\*\.)?[\w-]+(\.[\w-]+)*|\[[0-9a-f:]+\])(:\d{1,5})?"
WEBHOOK_HOSTS = re.findall(
    r"[^, ]+",
    _checked(
        "STOAT_WEBHOOK_HOSTS",
        "",
        f"(?i){_WEBHOOK_HOST}([, ]+{_WEBHOOK_HOST})*,?",
        "a list such as hooks.slack.com,*.example.com,http://relay:8080, with no paths",
    ),
)

INSTALLED_APPS = [
    "stoat_server",
    "dashboard",
    "notifications",
    "plans",
    "memories",
    "accounts",
    "streams",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.gitlab",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "stoat_server.hosting.monitoring.metrics.answer_scrapes",
    "stoat_server.api.wsgi.meter_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "stoat_server.content_policy.ContentPolicyMiddleware",
    "accounts.submissions.repeats.RepeatMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "stoat_server.api.problems.problem_documents",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.submissions.drafts.DraftMiddleware",
    "accounts.submissions.returning.return_to_form_page",
    "accounts.views.errors.explain_wrong_method",
]
ROOT_URLCONF = "stoat_server.urls"
AUTH_USER_MODEL = "accounts.Person"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["dashboard.templatetags.components"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

SESSION_ENGINE = "accounts.sessions"
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "stoat_login", "stoat_csrf"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SESSION_COOKIE_SECURE
SECURE_REDIRECT_EXEMPT = [r"^api/"]  # clients follow no redirect, and may call from behind the proxy
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SILENCED_SYSTEM_CHECKS = ["security.W021"]  # browsers' preload lists are for a domain's owner to join
# Pages show text that agents wrote. Should any slip through as markup, it can neither run nor call out.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(["default-src", "base-uri", "frame-ancestors"], (NONE,)),
        **dict.fromkeys(["script-src", "style-src", "connect-src", "img-src", "form-action"], (SELF,)),
    }
}
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_FAILURE_VIEW = "accounts.views.errors.stale_form"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "account_login", "home", "account_login"
# Sign-in attempts are counted in Postgres, so that the limits hold across processes and without Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
ACCOUNT_ADAPTER = "accounts.adapters.AccountAdapter"
ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(PUBLIC_URL).scheme
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_RATE_LIMITS = {"login": "120/m/ip", "login_failed": "30/m/ip,5/5m/key", "client_login": "30/m/ip"}
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
MFA_ADAPTER = "accounts.adapters.SecondFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Stoat"
MFA_TOTP_TOLERANCE = 1
SOCIALACCOUNT_ADAPTER = "accounts.adapters.ProviderAdapter"
SOCIALACCOUNT_PROVIDERS = providers_from(env.ENVIRON, GITLAB_URL)

EMAIL_HOST, EMAIL_TIMEOUT = "", 10
if "STOAT_EMAIL_URL" in env:
    vars().update(env.email_url("STOAT_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("STOAT_EMAIL_FROM", f"Stoat <stoat@{urlsplit(PUBLIC_URL).hostname}>")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "stoat_server.administration.api.authentication.AdminTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["stoat_server.administration.api.permissions.IsTeamAdmin"],
    "DEFAULT_PARSER_CLASSES": ["stoat_server.administration.api.parsers.JSONObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "stoat_server.administration.api.parsers.IgnoreContentType",
    "DEFAULT_SCHEMA_CLASS": "stoat_server.administration.api.errors.ProblemAutoSchema",
    "EXCEPTION_HANDLER": "stoat_server.administration.api.errors.exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Stoat administration API",
    "DESCRIPTION": "Takes a login or an admin token, never an agent's. Errors follow RFC 9457.",
    "VERSION": "1",
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
}

# Assets are served from where the packages ship them, so there is nothing to collect.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

TIME_ZONE = "UTC"
USE_I18N = False

LOG_LEVEL = _checked("STOAT_LOG_LEVEL", "info", "(?i)debug|info|warning", "debug, info or warning").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "json": {
            "()": "stoat_server.hosting.monitoring.logs.JsonFormatter",
            "quote_errors": LOG_LEVEL == "DEBUG",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},  # below that, libraries log what they are sent
    "loggers": {
        "channels_redis": {"level": "CRITICAL"},  # it logs a traceback every second while Redis is away
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "stoat_server": {"level": LOG_LEVEL},
    },
}
