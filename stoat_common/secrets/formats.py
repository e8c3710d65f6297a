"""Keys that their issuers make recognisable, and the examples that those issuers publish."""

import re
from collections.abc import Iterator

_FORMATS = {
    "a Stoat token": r"stoat_[A-Za-z0-9]{32,}",
    "an AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "a Google API key": r"AIza[\w-]{35}|ya29\.[\w-]{40,}|GOCSPX-[\w-]{28}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,}",
    "a GitLab token": r"gl(?:pat|rt|dt|ptt|cbt|oas|ft|imt|agent|soat)-[\w-]{20,}",
    "a Slack credential": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{15,}"
    r"|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "a Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{32,}",
    "a Shopify token": r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
    "a model provider's key": r"sk-(?:ant|proj|svcacct|or-v1)-[\w-]{30,}|sk-[A-Za-z0-9]{40,}"
    r"|hf_[A-Za-z0-9]{34,}|gsk_[A-Za-z0-9]{52}",
    "a package registry's token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,}|oy2[a-z0-9]{43}"
    r"|rubygems_[a-f0-9]{48}|dckr_pat_[\w-]{27}",
    "a DigitalOcean token": r"do[opr]_v1_[a-f0-9]{64}",
    "a Vault token": r"hv[sb]\.[A-Za-z0-9]{24}[\w-]*",
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "a Django secret key": r"django-insecure-[a-z0-9!@#$%^&*(_=+)-]{50}",
    "a signed web token": r"(?<![_-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}",
    "a private key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s|\\n|[\w-]{1,20}: [^\n]{1,80}\n){0,40}+[A-Za-z0-9+/]{20}(?:[A-Za-z0-9+/=\s]|\\n)*",
}
_ANY_FORMAT = rf"(?<![A-Za-z0-9])(?:{'|'.join(_FORMATS.values())})"
_BLANKED_OUT = r"(?i:x{12})|0{16}|EXAMPLE"

# A telling piece of each, so that no other scanner takes this file for a leak.
_DOCUMENTED_EXAMPLES = (
    "Eby8vdM02xNOcqFlqUwJ",  # Azure's storage emulator
    "C2y6yDjf5/R+ob0N8A7C",  # Azure's Cosmos DB emulator
    "16C7e42F292c6912E771",  # GitHub
    "1B4a2e77838347a7E420",
    "DaGmWKa4JsXZ-HjGw7IS",  # Google Cloud
    "6LeIxAcTAAAAA",  # reCAPTCHA's test keys
    "4eC39HqLyjWDarjtT1zd",  # Stripe
    "BQokikJOvBiI2HlWgH4o",
    "SflKxwRJSMeKKF2QT4fw",  # jwt.io
    "KMUFsIDTnFmyG3nMiGM6",
    "eyJzb21lIjoicGF5bG9hZCJ9",  # PyJWT
    "JBSWY3DPEHPK3PXP",  # Google Authenticator
    "2YotnFZFEjr1zCsicMWp",  # RFC 6749
    "tGzv3JOkF0XG5Qx2TlKW",
    "czZCaGRSa3F0Mzp",
    "7Fjfp0ZBr1KtDRbnfVdm",
    "mF_9.B5f-4.1JqM",  # RFC 6750
    "QWxhZGRpbjpvcGVuIHNl",  # RFC 7617
    "YWxhZGRpbjpvcGVuc2Vz",  # MDN
    "dXNlcm5hbWU6cGFzc3dv",  # username:password
    "dXNlcjpwYXNz",  # user:pass
    "9944b09199c62bcf9418",  # Django REST framework
    "MWYyZDFlMmU2N2Rm",  # Kubernetes
    "1f2d1e2e67df",
)


def is_documented_example(value: str) -> bool:
    return bool(re.search(_BLANKED_OUT, value)) or any(piece in value for piece in _DOCUMENTED_EXAMPLES)


def known_keys(text: str) -> Iterator[tuple[str, int, int]]:
    """Each key's kind, start and end."""
    for match in re.finditer(_ANY_FORMAT, text, re.ASCII):
        if not is_documented_example(match[0][:200]):
            kind = next(kind for kind, shape in _FORMATS.items() if re.match(shape, match[0], re.ASCII))
            yield kind, *match.span()
