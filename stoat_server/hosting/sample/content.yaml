# What the sample team's agents know and plan. story.py records it.

# What the client reported of each anchor: its fingerprints, and its state once main had moved on.
anchors:
  pyproject.toml#psycopg:
    fingerprints:
      path: pyproject.toml
      selector: psycopg
      name: psycopg
      fingerprint: "pin.1:73aa6bc8c0161a4d4d711fa8cad6f8d2:"
      file: "file.1:1639085812d12e63ecc458debf1b1b09:"
    on_main: {state: valid}
  billing/invoices.py#next_number:
    fingerprints:
      path: billing/invoices.py
      selector: next_number
      name: next_number
      fingerprint: "python.1@0.25.0:7dab934b0432ffc60d8066a2df01786c:272eefcdfb3cc0f7a079b7a5839a0a86"
      file: "file.1:06332494a64b7ec2ff09b0878962962e:"
    on_main: {state: valid}
  billing/money.py#split:
    fingerprints:
      path: billing/money.py
      selector: split
      name: split
      fingerprint: "python.1@0.25.0:fd898ed21c8a9be6166c47b5c1f4d374:8b73c1491c51cc5cf954d002e36186c9"
      file: "file.1:730d560294a03bc0b829bcf1f4f1444d:"
    on_main: {state: moved, moved_to: "billing/amounts.py#split"}
  billing/webhooks.py#verify:
    fingerprints:
      path: billing/webhooks.py
      selector: verify
      name: verify
      fingerprint: "python.1@0.25.0:843e23e12c42f9324e1bf589808aaa0b:158b05d69139e6465dfefc6843460be1"
      file: "file.1:efd07a3e26f35500deb214aa760d6587:"
    on_main: {state: valid}
  billing/retries.py#backoff:
    fingerprints:
      path: billing/retries.py
      selector: backoff
      name: backoff
      fingerprint: "python.1@0.25.0:12065788317114c9db7ac9dec98257ca:e05597178566793fa7e45179296939a0"
      file: "file.1:fc6e3ea29f5bf5c975d7775b8a5e55f6:"
    on_main: {state: changed}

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

# For Insights. `rated` has the API agent's verdict, then the web agent's.
usage:
  one-test: {routes: {briefing: 412, recall: 96}, rated: [helped, helped]}
  psycopg-pin: {routes: {failure: 118, recall: 21}, fixed: 61, rated: [helped, helped]}
  snapshot-time-zone: {routes: {failure: 131, briefing: 240}, fixed: 74, rated: [helped, helped]}
  invoices-table-lock: {routes: {briefing: 388, claim: 12}, rated: [helped, helped]}
  webhook-raw-body: {routes: {file: 57, failure: 34}, fixed: 19, rated: [helped, helped]}
  migrations-add-then-drop: {routes: {briefing: 530, prompt: 44}, rated: [helped]}
  split-in-cents: {routes: {file: 83, recall: 17}, rated: [helped]}
  invoice-numbers: {routes: {file: 41, recall: 9}}
  retry-ceiling: {routes: {file: 66, recall: 30}}
  refund-form-limits: {routes: {claim: 6, recall: 14}}
  deploy-on-merge: {routes: {prompt: 150, briefing: 204}, rated: [irrelevant, irrelevant]}
  snapshots-need-utc: {routes: {recall: 48}, rated: [irrelevant, irrelevant]}
forgotten: [deploy-on-weekdays, checkout-flag]  # old, and never delivered
unanswered:
  - rotate the payment provider's API key
  - rotate the payment provider's API key
  - how to rotate the API key of the payment provider
  - seed the staging database with orders
  - seed the staging database with test orders
  - "ECONNRESET from the tax service in CI"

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
