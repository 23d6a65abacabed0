// The pages work without this file. It adds shortcuts, autosave, live refresh and hiding by selection.
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const REFRESH_MS = 3000;

function every(milliseconds, job) {
  setInterval(() => document.hidden || job().catch(() => {}), milliseconds);
}

function showLocalTimes() {
  for (const time of all("time")) time.title = new Date(time.dateTime).toLocaleString(document.documentElement.lang);
}

document.addEventListener("change", ({ target }) => target.matches("[data-submit]") && target.form.requestSubmit());
document.addEventListener("click", (event) => {
  const question = event.target.dataset?.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const { form } = event.target;
    return form.id === "composer" ? one("#send")?.click() : form.requestSubmit();
  }
  if (isTyping) return event.key === "Escape" && event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") {
    const links = all("a.case");
    return links[Math.max(links.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1), 0)]?.focus();
  }
  const control = all("[data-key]").find((each) => each.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, [type=search]")) control.focus();
  else control.click();
});

function keepWorklistFresh(filters) {
  const body = new URLSearchParams(new FormData(filters));
  body.set("page", one("#list").dataset.page);
  every(REFRESH_MS, async () => {
    const response = await fetch("/", { method: "POST", body });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const focused = document.activeElement.closest("#list a")?.getAttribute("href");
    for (const part of all("[data-live]")) part.replaceWith(fresh.getElementById(part.id) ?? part);
    all("#list a").find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
    showLocalTimes();
  });
}

function setUpComposer(composer, path) {
  const text = composer.elements.text;
  let timer;
  async function save() {
    const body = new URLSearchParams(["csrf", "revision", "text"].map((name) => [name, composer.elements[name].value]));
    const saving = fetch(`${path}/autosave`, { method: "POST", body, redirect: "manual" });
    one("#autosaved").hidden = !(await saving.then((response) => response.ok, () => false));
  }
  text.addEventListener("input", () => {
    text.dataset.edited = "";
    one("#autosaved").hidden = true;
    clearTimeout(timer);
    timer = setTimeout(save, 500);
  });
  composer.addEventListener("submit", () => clearTimeout(timer));
  one("#saved")?.addEventListener("change", ({ target }) => {
    text.setRangeText(target.value, text.selectionStart, text.selectionEnd, "end");
    target.value = "";
    text.dispatchEvent(new Event("input"));
    text.focus();
  });
}

function watchCase({ path, revision, drafting, sending }) {
  every(drafting === "true" || sending === "true" ? 1000 : REFRESH_MS, async () => {
    const now = await (await fetch(`${path}/stamp`)).json();
    if (`${now.revision} ${now.drafting} ${now.sending}` === `${revision} ${drafting} ${sending}`) return;
    // Never reload under somebody's hands, and never let a new message pass for one that was read.
    const isBusy = one("textarea[data-edited], textarea:focus") || all("textarea[data-key=n]").some((note) => note.value);
    if (isBusy || String(now.revision) !== revision) one("#changed").hidden = false;
    else location.assign(path);
  });
}

function offerToHide(form) {
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    const isOffered = String(selection).trim().length > 1 && Boolean(selection.anchorNode?.parentElement.closest(".hideable"));
    form.classList.toggle("shown", isOffered);
    if (!isOffered) return;
    const { left, bottom } = selection.getRangeAt(0).getBoundingClientRect();
    form.elements.value.value = selection;
    Object.assign(form.style, { left: `${left + scrollX}px`, top: `${bottom + scrollY + 6}px` });
  });
  form.addEventListener("mousedown", (event) => event.preventDefault());
}

function markTokens(prompt) {
  const parts = prompt.textContent.split(new RegExp(`(${prompt.dataset.tokenPattern})`));
  prompt.replaceChildren(...parts.map((part, index) => (index % 2 ? Object.assign(document.createElement("mark"), { textContent: part }) : part)));
}

function followSelfCheck() {
  const timer = setInterval(async () => {
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    one("#receipt").replaceWith(fresh.getElementById("receipt") ?? one("#receipt"));
    if (!one("#receipt progress")) clearInterval(timer);
  }, 700);
}

function waitForPreview(choices) {
  // The counts on the page are those of the earlier choices until the new ones arrive.
  choices.addEventListener("submit", () => one("#erase button")?.setAttribute("disabled", ""));
}

showLocalTimes();
if (one("#receipt progress")) followSelfCheck();
if (one("#choices")) waitForPreview(one("#choices"));
if (one("#filters")) keepWorklistFresh(one("#filters"));
if (one("#prompt")) markTokens(one("#prompt"));
if (one("#case")) {
  setUpComposer(one("#composer"), one("#case").dataset.path);
  watchCase(one("#case").dataset);
  offerToHide(one("#hide-selection"));
}
