// Keeps a server-rendered page up to date, sends its forms and adds shortcuts.
const { base, key, follows, still } = document.body.dataset;
const main = document.getElementById("main");

// The link's token has become a cookie, and leaves the address bar.
if (location.pathname === "/") history.replaceState(null, "", base + "/");

// identity pairs old and new nodes. Text goes with the element after it, so that
// adding or removing one element moves no other, which would blur it.
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return "before " + (node.nextElementSibling ? identity(node.nextElementSibling) : "");
  return [node.nodeName, node.getAttribute("id"), node.getAttribute("formaction")].join();
}

// morph makes `shown` look like `fresh`, but keeps the nodes that are there, and
// with them focus, typed text, scroll positions and opened details.
function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || shown.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name));
    else shown.removeAttribute(name);
  }
  const spare = Map.groupBy([...shown.childNodes].reverse(), identity);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(identity(node))?.pop(), node]);
  for (const left of spare.values()) left.forEach((node) => node.remove());
  let next = shown.firstChild;
  for (const [kept, node] of pairs) {
    if (kept) morph(kept, node);
    if (kept && kept === next) next = next.nextSibling;
    else shown.insertBefore(kept ?? node, next);
  }
}

function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement;
  const owner = focused.closest("[id]")?.id;
  document.title = fresh.title;
  morph(main, fresh.getElementById("main"));
  if (document.activeElement === focused) return;
  // What had the focus has moved, like a card to its next column, or is gone.
  const heir = focused.isConnected ? focused : document.getElementById(owner)?.querySelector("[data-stop]");
  (heir ?? main).focus({ preventScroll: true });
}

let online = true;
let loading = false;
let stale = false;

// refresh has one request out at a time, however fast the events come.
async function refresh() {
  stale = true;
  if (loading || still !== undefined) return;
  loading = true;
  try {
    while (stale && online) {
      stale = false;
      const response = await fetch(location.href);
      if (response.ok) show(await response.text());
      setConnection(response.ok ? "good" : "warn", response.ok ? "Live" : "Out of date");
    }
  } catch {
    setConnection("warn", "Out of date");
  } finally {
    loading = false;
  }
}

function setConnection(tone, words) {
  const status = document.getElementById("connection");
  status.className = "dot " + tone;
  if (status.textContent !== words) status.textContent = words;
}

// While the server is down anything could listen on its port, so the cookie goes
// nowhere until the listener has shown that it knows the key.
async function serverIsOurs() {
  const bytes = (text) => new TextEncoder().encode(text);
  const nonce = crypto.randomUUID();
  const secret = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", secret, bytes(nonce)));
  const response = await fetch("/proof?nonce=" + nonce, { credentials: "omit", redirect: "error" });
  return (await response.text()) === [...signature].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

let stream;
let retry;

function disconnect() {
  clearTimeout(retry);
  stream?.close();
}

function lose(words) {
  disconnect();
  online = false;
  setConnection("bad", words);
  retry = setTimeout(connect, 1000);
}

async function connect() {
  try {
    if (!(await serverIsOurs())) return lose("Needs a new link from lead web");
  } catch {
    return lose("Offline, reconnecting");
  }
  disconnect();
  online = true;
  if (document.hidden) return;
  stream = new EventSource(`${base}/events?spec=${encodeURIComponent(follows)}`);
  stream.onopen = () => setConnection("good", "Live");
  stream.onmessage = refresh;
  stream.onerror = () => lose("Offline, reconnecting");
}

// A browser allows six connections to a server, so hidden tabs give theirs up.
document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : connect()));
connect();

let fading;

function toast(tone, words) {
  const box = document.getElementById("toast");
  box.className = tone;
  box.textContent = words;
  clearTimeout(fading);
  if (tone !== "bad" && words) fading = setTimeout(() => toast("", ""), 5000);
}

const sending = new WeakSet();

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method !== "post" || sending.has(form)) return;
  sending.add(form);
  toast("busy", "Working…");
  try {
    if (!online) throw new Error("the server is away");
    const response = await fetch(event.submitter?.getAttribute("formaction") ?? form.action, {
      method: "POST",
      body: new URLSearchParams(new FormData(form, event.submitter)),
    });
    if (response.ok) form.reset();
    toast(response.ok ? "good" : "bad", (await response.text()).trim());
    refresh();
  } catch (error) {
    toast("bad", `No answer came: ${error.message}. Is lead web running?`);
  } finally {
    sending.delete(form);
  }
});

document.addEventListener("click", (event) => {
  if (event.target.id === "toast") toast("", "");
  if (online || !event.target.closest("a[href^='/']")) return;
  event.preventDefault();
  toast("bad", "The server is away. Start it again with: lead web");
});

document.addEventListener("input", ({ target }) => {
  if (target.id !== "filter") return;
  history.replaceState(null, "", target.value ? "?q=" + encodeURIComponent(target.value) : location.pathname);
  refresh();
});

// step moves the focus to the next or the previous thing worth stopping at.
function step(forward) {
  const here = document.activeElement;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = [...main.querySelectorAll("[data-stop]")].filter((stop) => here.compareDocumentPosition(stop) & side);
  stops.at(forward ? 0 : -1)?.focus();
}

const shortcuts = {
  j: () => step(true),
  k: () => step(false),
  b: () => document.getElementById("home").click(),
  n: () => document.getElementById("new-card")?.focus(),
  "/": () => document.getElementById("filter")?.focus(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (event.key === "Escape") {
    toast("", "");
    if (typing) event.target.blur();
  } else if (shortcuts[event.key] && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});
