// The browser's own notification of a decision that begins to wait.

const supported = "Notification" in window; // only on HTTPS and localhost
const shown = new Map();

export function announce(event, inbox) {
  if (event.type === "DecisionAnswered") shown.get(event.stream)?.close();
  if (event.type !== "DecisionRequested" || !supported || Notification.permission !== "granted") return;
  try {
    // With one tag, several tabs show one notification.
    const options = { body: event.data.question, tag: event.stream };
    const notification = new Notification(`${event.plan}: a decision is waiting`, options);
    notification.onclick = () => window.open(inbox);
    shown.set(event.stream, notification);
  } catch {
    // Phones allow notifications only from a service worker.
  }
}

const offer = document.getElementById("allow-notifications");
if (offer && supported && Notification.permission === "default") {
  offer.hidden = false;
  offer.onclick = async () => (offer.hidden = (await Notification.requestPermission()) !== "default");
}
