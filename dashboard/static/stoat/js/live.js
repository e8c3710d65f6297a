// Follows the team's events. An event only says that something changed: the server renders the page again,
// and each [data-live] region takes its new content.

import { Idiomorph } from "../../vendor/idiomorph/idiomorph.esm.js"; // 0.8.0, unchanged from npm
import { announce } from "./notifications.js";

const MIN_PAUSE = 400;
const REACTION_TIME = 600;
const MAX_RETRY = 15_000;
const CLOCK_TICK = 60_000; // ages and leases change with no event
const NOT_A_MEMBER = 404;
const ACCESS_ENDED = [401, NOT_A_MEMBER];
const FORBIDDEN = 403;
const CLOSE_CODE_BASE = 4000;

const indicator = document.getElementById("connection");
const { team, inbox, access } = indicator.dataset;
const pageIsLive = document.querySelector("main [data-live]") !== null;
let position = indicator.dataset.position;
let failures = 0;
let outdated = false;
let refreshing = false;
let ended = false;

function show(state, label) {
  indicator.dataset.state = state;
  indicator.textContent = label;
}

// Not reload(), which would send again the form that this page answered.
function loadAgain() {
  location.replace(location.pathname + location.search);
}

// Typing is kept for whoever signs in again.
function end() {
  ended = true;
  show("lost", "Signed out");
  if (!holdsTyping(document.querySelector("main")) && !document.querySelector("[data-unsaved]")) loadAgain();
}

function holdsTyping(node) {
  const fields = node.querySelectorAll?.("textarea, input:not([type=hidden])") ?? [];
  return [...fields].some(
    (field) =>
      field === document.activeElement ||
      field.checked !== field.defaultChecked ||
      (field.type !== "radio" && field.type !== "checkbox" && field.value !== field.defaultValue),
  );
}

// The server knows a second click by the form's stamp, so the first click's event must not change it.
const isStamp = (node) => node.name === "form_stamp";

// A form that is being filled in stays as it is, and so does its [data-form-context], such as its question.
// A ticked box keeps the version that was ticked, and its row stays on the page.
const KEEP_DRAFTS = {
  beforeNodeMorphed: (node, fresh) =>
    !(isStamp(node) && isStamp(fresh)) &&
    !(node.matches?.("form, [data-form-context], .tick:has(:checked)") && holdsTyping(node)),
  beforeNodeRemoved: (node) => !holdsTyping(node),
  beforeAttributeUpdated: (name) => name !== "open",
};

// Where a button is, and what it would act on.
function aimOf(button) {
  const hidden = button.form.querySelectorAll("input[type=hidden]:not([name=csrfmiddlewaretoken], [name=form_stamp])");
  const target = [button.form.getAttribute("action"), button.getAttribute("formaction"), button.value];
  return [button.getBoundingClientRect().top, ...target, ...[...hidden].map((field) => field.value)].join();
}

function update(page) {
  const buttons = () => [...document.querySelectorAll("[data-live] form button")];
  const aims = new Map(buttons().map((button) => [button, aimOf(button)]));
  const focused = document.activeElement;
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) Idiomorph.morph(region, fresh.cloneNode(true), { callbacks: KEEP_DRAFTS });
  }
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  // A click that was aimed at one decision must not land on another that has just taken its place.
  const moved = buttons().filter((button) => aims.get(button) !== aimOf(button));
  for (const button of moved) button.animate({ pointerEvents: ["none", "none"] }, REACTION_TIME);
}

async function render() {
  const address = location.href;
  // A page that chose what to show can hold to its choice with [data-live-url].
  const source = document.querySelector("[data-live-url]")?.dataset.liveUrl ?? address;
  // On any other page, only the count of waiting decisions is live.
  const response = await fetch(pageIsLive ? source : inbox, { headers: { "HX-Request": "true" } });
  if (response.status === FORBIDDEN) return loadAgain();
  if (ACCESS_ENDED.includes(response.status)) return end();
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const roleChanged = page.querySelector(`#connection:not([data-access="${access}"])`);
  if (roleChanged && !holdsTyping(document.querySelector("main"))) loadAgain();
  else if (address === location.href) update(page);
  else outdated = true;
}

async function refresh() {
  if (refreshing) return;
  refreshing = true;
  while (outdated && !document.hidden && !ended) {
    outdated = false;
    const started = performance.now();
    await render().catch(() => {}); // the socket's reconnection tries again
    // A slow page rests longer, so that open tabs cannot keep a busy server busy.
    await new Promise((wake) => setTimeout(wake, Math.max(MIN_PAUSE, 5 * (performance.now() - started))));
  }
  refreshing = false;
}

function changed() {
  outdated = true;
  refresh();
}

function connect() {
  const query = new URLSearchParams({ team, after: position });
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/events?${query}`);
  socket.onopen = () => {
    show("live", "Live");
    // A change with no event is not sent again, and what is unverified may have been judged meanwhile.
    if (failures || document.querySelector("[data-live] .badge.warn")) changed();
    failures = 0;
  };
  socket.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (!event.position) return pageIsLive && changed(); // something changed that has no event, such as trust
    position = event.position;
    if ("decides" in indicator.dataset) announce(event, inbox);
    if (pageIsLive || event.plan) changed();
  };
  socket.onclose = ({ code }) => {
    if (code - CLOSE_CODE_BASE === NOT_A_MEMBER) return loadAgain();
    if (ACCESS_ENDED.includes(code - CLOSE_CODE_BASE)) end();
    if (ended) return;
    show("lost", "Reconnecting…");
    if (failures) changed(); // a browser does not say why a handshake was refused
    setTimeout(connect, Math.min(MAX_RETRY, 500 * 2 ** failures++) * (0.5 + Math.random() / 2));
  };
}

connect();
document.addEventListener("visibilitychange", refresh);
// Some of what a page shows, such as a token's first use, has no event either.
setInterval(changed, document.querySelector("[data-impatient]") ? 3000 : CLOCK_TICK);
