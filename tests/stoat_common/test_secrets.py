import pytest

from benchmarks.secrets.samples import FORMS, GENERATORS, samples
from stoat_common.secrets import NOT_A_SECRET, describe_secret, scrubbed

RANDOM = "q3Zd7Tw2MxB5kH4r9LcV1nYs8GfJ6pAe0UiO"
# Made up, and built from parts so that no scanner takes this file for a leak.
SECRETS = [
    "AKIA" + "Q3ZD7TW2MXB5KH4R",
    "ghp_" + RANDOM,
    "glcbt-64_" + RANDOM,
    "AIza" + RANDOM[:35],
    "xoxb-" + "1234567890-" + RANDOM,
    "sk-ant-" + RANDOM,
    "stoat_" + "0f" * 24,
    "-----BEGIN RSA PRIVATE" + " KEY-----\n" + RANDOM,
    f"postgres://app:{RANDOM}@db.internal/app",
    f"aws_secret_access_key = {RANDOM}/+ab",
    f"AccountKey={RANDOM}==;",
    f'"password": "{RANDOM}"',
    f"Authorization: Bearer {RANDOM}",
    "**Password:** Tq7vZ2pL9wXk4Rm8Bn",
    "--password Tq7vZ2pL9wXk",
    "User Id=app;Password=Tq7!vZ2#pL9w;",
    "password: Winter2031!ops",
    "credentials: admin / Tq7vZ2pL9wXk",
    "HEROKU_API_KEY=7c9e6679-7425-40de-944b-e07fc1f90ae7",
]
HARMLESS = [
    "Rotate the AWS access key (it starts with AKIA) every 90 days.",
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, digest sha256:" + "ab12" * 16,
    "Request 123e4567-e89b-12d3-a456-426614174000 failed",
    "postgres://postgres:postgres@localhost/app and https://user:${TOKEN}@host/repo",
    "password = os.environ['DATABASE_PASSWORD_2']",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "secret: prod-database-credentials-v2",
    "api_key = load_api_key_from_s3_bucket(name)",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE_1",
    "A key file starts with -----BEGIN PRIVATE KEY----- on its own line.",
    "ghp_" + "x" * 36,
    "stoat_server.hosting.services.programs and task-scheduler-configuration-for-long-running-jobs-2024",
    "secret: prod/eu-west-1/db2/k8s",
    "Acme.Core, Version=7.0.0.0, Culture=neutral, PublicKeyToken=0123abcd4567ef89",
    "PublicKeyToken=b77a5c561934e089",
    "password: op://Engineering/db7x2kq9m4/password",
    "secret: arn:aws:secretsmanager:eu-west-1:481529307764:secret:prod/db-Xk29Qz",
    "secret: projects/481529307764/secrets/db/versions/3",
    "private_key: ~/.ssh/id_ed25519_ci2",
    "PWD=/tmp/tmp.Xk3j9QzLm2/build",
    "secret: default-token-x7k2p",
    "secret: myK8sS3BackupSecret2",
    "secret: my-app-7d4b9c8f6d-x2x9z",
    "token: HS256/RS256/ES256, token: v2.14.0-rc.1+b5",
    "The key is SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8",
    "apt-key adv --recv-keys 3FA7E0328081BFF6",
    'WWW-Authenticate: Bearer realm="stoat", and "Pass `--no-http-cache`.",',
    "secret: tls-wildcard-2031-q1",
    "token: GH_PAT_CI_2031_V2",
    "api_key: kv-prd-weu-01/sql-pw",
    "cache key: npm-linux-x64-3f786850e387550fdab836ed7e6dc881",
    "Idempotency-Key: 7c9e6679-7425-40de-944b-e07fc1f90ae7",
    "token_id: 7c9e6679-7425-40de-944b-e07fc1f90ae7",
    "The token in commit 3f786850e387 is read twice. The password reset broke in 3f786850e387550f.",
    "nextPageToken=CgkI7dTw2MxB5kH4r9Lc",
    "git config user.signingkey 1A8656918A8D016B",
    "password_hash: pbkdf2_sha256, and password: argon2id/v19/m65536",
    "| Secret | Where |\n|---|---|\n| DB_PASSWORD_V2 | vault |",
    "https://auth.internal/cb?token=none&state=Xk3j9QzLm2Pq8",
    "http://localhost:5173/@vite/client and mysql -u app -p orders_2031_q1",
    "password = kwargs.get('pw')[0]; token = jwt.sign({id},k); key=lambda kv:kv[1]",
    "aws_access_key_id = AKIA" + "IOSFODNN7EXAMPLE",
    "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
    "api_key = sk_test_" + "4eC39HqLyjWDarjtT1zdp7dc",
    "Authorization: Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==",
    "MSSQL_SA_PASSWORD=YourStrong@Passw0rd",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_found_by_line_and_can_be_scrubbed(secret):
    text = f"first line\nthen {secret}\n."

    assert describe_secret(text).startswith("line 2 ")
    assert describe_secret(scrubbed(text)) is None
    assert RANDOM[:20] not in scrubbed(text)
    assert scrubbed(text).startswith("first line\nthen ")


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_about_keys_hashes_and_placeholders_pass(text):
    assert describe_secret(text) is None
    assert scrubbed(text) == text


@pytest.mark.parametrize("form", FORMS)
def test_98_in_100_generated_credentials_are_refused_in_each_common_form(form):
    texts = [text for generator in GENERATORS for text in samples(form, generator, 50)]

    assert sum(describe_secret(text) is not None for text in texts) >= 0.98 * len(texts)


def test_the_mark_lets_its_own_line_through_but_never_a_known_format():
    marked = f"token: {RANDOM} ({NOT_A_SECRET})"

    assert NOT_A_SECRET in describe_secret(f"token: {RANDOM}")
    assert describe_secret(marked) is None
    assert describe_secret(f"{marked}\npassword: {RANDOM}").startswith("line 2 ")
    assert "a GitHub token" in describe_secret(f"ghp_{RANDOM} {NOT_A_SECRET}")
    assert NOT_A_SECRET not in describe_secret(f"ghp_{RANDOM}")
