
// Sends forms, and keeps a press from reaching a button that it was not meant for.

// settling is how long after a press, or after a button has moved under the
// pointer, a press in that place counts as a slip.
const settling = 600;
let pointer;
let lastPress = { time: -Infinity };
let shifted = { time: -Infinity };

for (const kind of ["pointermove", "pointerdown"]) {
  document.addEventListener(kind, (event) => (pointer = [event.clientX, event.clientY]), { passive: true });
}

const controlAtPointer = () => pointer && document.elementFromPoint(...pointer)?.closest("button, a");

function noticeShift(before) {
  const control = controlAtPointer();
  if (control && control !== before) shifted = { control, time: performance.now() };
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button:not(.at), a");
  const byKeyboard = event.isTrusted && event.detail === 0;
  if (!control || byKeyboard) return;
  const [time, x, y] = [performance.now(), event.clientX, event.clientY];
  const again = time - lastPress.time < settling && Math.hypot(x - lastPress.x, y - lastPress.y) < 16;
  const moved = control === shifted.control && time - shifted.time < settling;
  if (again || moved || (event.detail > 1 && control.form)) {
    event.preventDefault();
    if (!again && moved) toast("warn", "The page moved under the pointer, so nothing was done. Press again.");
  } else if (control.form) {
    lastPress = { time, x, y };
  }
}, { capture: true });

// send returns whether the server did what was asked, and what it said.
async function send(address, body) {
  if (!online) return { done: false, said: advice };
  try {
    const response = await fetch(address, { method: "POST", body });
    return { done: response.ok, said: (await response.text()).trim() };
  } catch (error) {
    return { done: false, said: `No answer came (${error.message}), so look whether it was done.` };
  }
}

const sending = new WeakSet();

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.method !== "post" || sending.has(form)) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  if (form.id === "add") return addCard(form, body);
  sending.add(form);
  toast("busy", "Working…");
  const { done, said } = await send(event.submitter?.getAttribute("formaction") ?? form.action, body);
  sending.delete(form);
  if (done && form.id === "revise") forgetComments(form);
  if (done) form.reset();
  toast(done ? "good" : "bad", said, event.submitter?.hasAttribute("data-lasting"));
  refresh();
});

let adding = Promise.resolve();

// addCard empties the form at once, so that the next card can be typed, and sends the cards in order.
function addCard(form, body) {
  const { text, check } = form.elements;
  text.value = check.value = "";
  adding = adding.then(async () => {
    let { done, said } = await send(form.action, body);
    if (done) setParameter("added", said.split(" ")[1]);
    else if (text.value) said += `\nThis card was not added: ${body.get("text")}`;
    else [text.value, check.value] = [body.get("text"), body.get("check")];
    toast(done ? "good" : "bad", said);
  });
}
