
// Comments on lines of a diff. Until they are sent they are kept in the tab's
// storage, so that they outlast a reload and can be gathered from several diffs of a run.

const reviseForm = () => document.getElementById("revise");
const draftsOf = (form) => JSON.parse(sessionStorage.getItem(form.action) ?? "{}");

// placeOf names a line as the author will be told of it.
function placeOf(button) {
  const file = button.closest(".file").dataset;
  const line = button.dataset;
  return line.new ? `${file.path}:${line.new} (at ${file.new})` : `${file.path}:${line.old} (removed; it was there at ${file.old})`;
}

function buttonAt(place) {
  const files = [...main.querySelectorAll(".diff .file")].filter((file) => place.startsWith(file.dataset.path + ":"));
  return files.flatMap((file) => [...file.querySelectorAll("button.at")]).find((button) => placeOf(button) === place);
}

const remarks = () => [...main.querySelectorAll(".remark")];
const remarkAt = (place) => remarks().find((remark) => remark.dataset.place === place);

// addRemark puts a box under the line, or into the form if this page lacks the line.
function addRemark(place, words, button) {
  const make = (name, properties) => Object.assign(document.createElement(name), properties);
  const at = make("input", { type: "hidden", name: "at", value: place });
  const box = make("textarea", { name: "comment", value: words, rows: 2, ariaLabel: "Your comment on " + place });
  for (const field of [at, box]) field.setAttribute("form", "revise");
  const remove = make("button", { type: "button", className: "quiet", textContent: "Remove" });
  const remark = make("div", { className: "remark" });
  remark.dataset.place = place;
  remark.append(make("span", { className: "id", textContent: place }), at, box, remove);
  box.oninput = () => saveDraft(place, box.value);
  remove.onclick = () => {
    remark.remove();
    saveDraft(place, "");
    button?.focus();
  };
  if (button) button.parentElement.after(remark);
  else document.getElementById("other-comments").append(remark);
  return remark;
}

function saveDraft(place, words) {
  const form = reviseForm();
  if (!form) return;
  sessionStorage.setItem(form.action, JSON.stringify({ ...draftsOf(form), [place]: words.trim() ? words : undefined }));
  restoreComments();
}

function restoreComments() {
  const form = reviseForm();
  if (!form) return;
  const drafts = Object.entries(draftsOf(form));
  for (const [place, words] of drafts) if (!remarkAt(place)) addRemark(place, words, buttonAt(place));
  const count = drafts.length === 1 ? "1 comment goes with it. " : `${drafts.length} comments go with it. `;
  document.getElementById("comment-count").textContent = drafts.length ? count : "";
}

function forgetComments(form) {
  sessionStorage.removeItem(form.action);
  remarks().forEach((remark) => remark.remove());
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("button.at")) return;
  if (!reviseForm()) return toast("warn", "Comments can be made once every milestone has folded.");
  const place = placeOf(target);
  (remarkAt(place) ?? addRemark(place, "", target)).querySelector("textarea").focus();
});

// Tab stops at the first line of a file, and the arrows lead to the others.
document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || !event.target.matches("button.at")) return;
  event.preventDefault();
  const buttons = [...event.target.closest(".file").querySelectorAll("button.at")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
});

restoreComments();
