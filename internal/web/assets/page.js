// Keeps a server-rendered page up to date, and adds shortcuts. The server joins
// this file, forms.js and comments.js into one module.
const { base, key, follows, still } = document.body.dataset;
const main = document.getElementById("main");
const toastBox = document.getElementById("toast");

// The link's token has become a cookie, and leaves the address bar.
if (location.pathname === "/") history.replaceState(null, "", base + "/");

// identity pairs old and new nodes. Text goes with the element after it, so that
// adding or removing one element moves no other, which would blur it.
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return "before " + (node.nextElementSibling ? identity(node.nextElementSibling) : "");
  return [node.nodeName, node.getAttribute("id"), node.getAttribute("formaction"), node.dataset.version].join();
}

// morph makes `shown` look like `fresh`, but keeps the nodes that are there, and
// with them focus, typed text, scroll positions and opened details. An element
// with a version never changes: another version is another element.
function morph(shown, fresh) {
  if (shown.dataset?.version || shown.isEqualNode(fresh)) return;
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
  const following = main.querySelector("[data-growing]") && atBottom();
  const restoreFocus = rememberFocus();
  const pointedAt = controlAtPointer();
  document.title = fresh.title;
  morph(main, fresh.getElementById("main"));
  restoreFocus();
  restoreComments();
  if (following) scrollToBottom();
  noticeShift(pointedAt);
}

// rememberFocus returns a function that puts the focus back. If what had it has
// moved, like a card to its next column, it follows; if it is gone, a neighbour gets it.
function rememberFocus() {
  const focused = document.activeElement;
  const owner = focused.closest("[id]")?.id;
  const stops = [...main.querySelectorAll("[data-stop]")];
  const before = (stop) => focused.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_PRECEDING;
  const near = [...stops.filter((stop) => !before(stop)), ...stops.filter(before).reverse()];
  const beside = near.filter((stop) => stop.closest("section") === focused.closest("section"));
  return () => {
    if (focused === document.body || (document.activeElement === focused && !focused.disabled)) return;
    const heirs = [focused, document.getElementById(owner)?.querySelector("[data-stop]"), ...beside, ...near];
    // A second Enter must not press another card's button, or another blocker's.
    const fit = (heir) => heir?.isConnected && !heir.disabled && (heir === focused || !heir.matches("button"));
    (heirs.find(fit) ?? main.querySelector("a[data-stop], summary") ?? main).focus({ preventScroll: true });
  };
}

const atBottom = () => scrollY + innerHeight >= document.documentElement.scrollHeight - 80;
const scrollToBottom = () => scrollTo(0, document.documentElement.scrollHeight);
if (main.querySelector("[data-growing]")) scrollToBottom();

let online = true;
// advice is what to tell a user who acts while the page is not online.
let advice = "";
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
      const response = await fetch(location.href, { headers: { "Lead-Shown": main.querySelector(".diff")?.dataset.version ?? "none" } });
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

function lose(words, whatToDo = "The server is away. Start it again with: lead web") {
  disconnect();
  online = false;
  if (advice && toastBox.textContent === advice) toast("bad", whatToDo);
  advice = whatToDo;
  setConnection("bad", words);
  retry = setTimeout(connect, 1000);
}

async function connect() {
  try {
    if (!(await serverIsOurs())) return lose("Needs a new link", "This link has ended. Run lead web, and open the link that it prints.");
  } catch {
    return lose("Offline, reconnecting");
  }
  disconnect();
  online = true;
  if (toastBox.textContent === advice) toast("", "");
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

function toast(tone, words, lasting) {
  toastBox.className = tone;
  toastBox.textContent = words;
  clearTimeout(fading);
  if (tone === "good" && !lasting) fading = setTimeout(() => toast("", ""), 5000);
}

document.addEventListener("click", (event) => {
  if (event.target === toastBox && getSelection().isCollapsed) toast("", "");
  if (online || !event.target.closest("a[href^='/']")) return;
  event.preventDefault();
  toast("bad", advice);
});

// setParameter changes the page's address, by which the server knows what to show.
function setParameter(name, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
  refresh();
}

document.addEventListener("input", ({ target }) => target.id === "filter" && setParameter("q", target.value));

function clearFilter() {
  const filter = document.getElementById("filter");
  if (!filter) return;
  filter.value = "";
  setParameter("q", "");
}

// step moves the focus to the next or the previous thing worth stopping at.
function step(forward) {
  const here = document.activeElement;
  const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const stops = [...main.querySelectorAll("[data-stop]")].filter((stop) => here.compareDocumentPosition(stop) & side && !stop.disabled);
  stops.at(forward ? 0 : -1)?.focus();
}

// goToField focuses a field of the board, from whichever page.
function goToField(id) {
  const field = document.getElementById(id);
  if (field) field.focus();
  else if (online) location.assign(`${base}/#${id}`);
  else toast("bad", advice);
}

const shortcuts = {
  j: () => step(true),
  k: () => step(false),
  b: () => document.getElementById("home").click(),
  n: () => goToField("new-card"),
  "/": () => goToField("filter"),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select, textarea");
  if (event.isComposing) return;
  if (event.key === "Escape") {
    toast("", "");
    if (event.target.id === "filter" || !typing) clearFilter();
    if (typing) event.target.blur();
  } else if (shortcuts[event.key] && !typing && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    shortcuts[event.key]();
  }
});
