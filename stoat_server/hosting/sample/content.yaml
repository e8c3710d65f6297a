# What the sample team's agents know and plan. story.py acts it out.

files:
  billing/retries.py: |
    def backoff(attempt):
        return min(2**attempt, 30)
  billing/webhooks.py: |
    def verify(request, key):
        return compare_digest(sign(request.body, key), request.headers["Signature"])
  billing/money.py: |
    def split(cents, parts):
        share, rest = divmod(cents, parts)
        return [share + (index < rest) for index in range(parts)]
  billing/invoices.py: |
    def next_number(tenant):
        return Counter.objects.select_for_update().get(tenant=tenant).advance()
  pyproject.toml: |
    [project]
    dependencies = ["psycopg>=3.1,<3.2"]

# Merged after the memories were recorded. A null file is deleted.
merged:
  billing/retries.py: |
    def backoff(attempt):
        return min(2**attempt, 300)
  billing/money.py: null
  billing/amounts.py: |
    def split(cents, parts):
        share, rest = divmod(cents, parts)
        return [share + (index < rest) for index in range(parts)]

memories:
  - slug: migrations-add-then-drop
    scope: global
    title: Drop a column one release after the code stops reading it
    kind: convention
    tags: [database, deploy]
    body: Old and new code run side by side during a deploy, so a migration must suit both.
  - slug: deploy-on-weekdays
    scope: global
    title: Deploys wait for a weekday morning
    kind: convention
    tags: [deploy]
    body: Nobody watches the payment queue at night. Merge when you like and deploy before noon.
  - slug: deploy-on-merge
    scope: global
    title: Every merge to main deploys by itself
    kind: decision
    tags: [deploy, ci]
    body: The pipeline rolls back on failed health checks, so there is no deploy window any more.
  - slug: snapshot-time-zone
    repository: example.com/shop/web
    title: Snapshot tests fail unless TZ is UTC
    kind: gotcha
    tags: [tests]
    body: Order dates render in the local time zone. Run `TZ=UTC npm test`, and do not update the snapshots.
  - slug: snapshots-need-utc
    repository: example.com/shop/web
    title: Snapshot tests fail when TZ is not UTC
    kind: gotcha
    tags: [tests]
    body: Order dates render in the local time zone, so run `TZ=UTC npm test`.
  - slug: checkout-flag
    repository: example.com/shop/web
    title: Remove the one-page checkout flag after the spring sale
    kind: todo
    tags: [payments]
    body: "`onePageCheckout` is on for everyone. The old steps in `checkout/legacy/` go with it."
  - slug: refund-form-limits
    repository: example.com/shop/web
    title: A refund form must cap the amount at what was captured
    kind: gotcha
    tags: [payments]
    body: The order's total still includes cancelled items, which were never charged.
  - slug: invoices-table-lock
    repository: example.com/shop/api
    title: A migration that rewrites the invoices table blocks checkout
    kind: gotcha
    tags: [database, deploy]
    body: It holds an exclusive lock until it ends. Run it when orders are fewest, and set `lock_timeout`.
  - slug: one-test
    repository: example.com/shop/api
    title: Run one test against the local Postgres
    kind: how-to
    tags: [tests, database]
    body: |
      ```bash
      make services  # once
      pytest tests/test_invoices.py -k numbering --reuse-db
      ```
  - slug: psycopg-pin
    repository: example.com/shop/api
    title: psycopg stays below 3.2 until the pooler is upgraded
    kind: reference
    tags: [database]
    anchors: [pyproject.toml#psycopg]
    body: Newer versions fail behind our pooler with `prepared statement "_pg3_0" does not exist`.
  - slug: invoice-numbers
    repository: example.com/shop/api
    title: Invoice numbers come from a locked counter, not a sequence
    kind: decision
    tags: [payments, database]
    anchors: [billing/invoices.py#next_number]
    body: Auditors reject gaps, and a sequence skips a number on every rollback.
  - slug: split-in-cents
    repository: example.com/shop/api
    title: Split amounts in whole cents, the remainder to the first parts
    kind: convention
    tags: [payments]
    anchors: [billing/money.py#split]
    body: Rounding each part by itself loses a cent on one invoice in three. Always call `split`.
  - slug: webhook-raw-body
    repository: example.com/shop/api
    title: Webhook signatures are checked against the raw body
    kind: gotcha
    tags: [payments, webhooks]
    anchors: [billing/webhooks.py#verify]
    body: Parsing the JSON first reorders its keys, and the check fails.
  - slug: retry-ceiling
    repository: example.com/shop/api
    title: Payment retries never wait more than 30 seconds
    kind: reference
    tags: [payments, webhooks]
    anchors: [billing/retries.py#backoff, billing/webhooks.py#verify]
    body: |
      The wait doubles with each attempt and stops at **30 seconds**, so five attempts fit inside the
      two minutes for which the provider holds a card's authorisation.

      ```python
      >>> [backoff(attempt) for attempt in range(1, 6)]
      [2, 4, 8, 16, 30]
      ```

      - A test that waits for a retry needs no timeout above a minute.
      - A webhook may arrive twice, so `verify` must stay free of side effects.

revision:
  slug: webhook-raw-body
  expected_version: 1
  body: Parsing the JSON first reorders its keys, and the check fails with `SignatureMismatch`.

links:
  - {slug: deploy-on-merge, relation: contradicts, target: deploy-on-weekdays}
  - {slug: webhook-raw-body, relation: explains, target: retry-ceiling}

# Only kinds of node that Stoat follows without calling GitHub or a registry.
plan: |
  plan: partial-refunds
  title: Let support refund part of an order
  nodes:
    - {id: model, kind: task, repository: example.com/shop/api, title: Split a refund's amount in cents}
    - {id: tests, kind: gate, repository: example.com/shop/api, run: make test, needs: [model]}
    - {id: form, kind: task, repository: example.com/shop/web, title: Add the refund form, needs: [model]}
    - {id: guide, kind: task, title: Write the support guide, needs: [model]}
    - id: go
      kind: decision
      question: Run the refund migration on the invoices table this week?
      description: It rewrites the table, which took four minutes on a copy of production.
      options: [yes, no]
      proceed_on: [yes]
      needs: [tests]
    - {id: deploy, kind: task, repository: example.com/shop/api, title: Deploy refunds, needs: [go, form, guide]}
