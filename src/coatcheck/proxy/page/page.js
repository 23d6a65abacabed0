// Text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const MOST_REASONS = 200;
const COLUMNS = [["input"], ["tool_results", "retrieved"], ["output"], ["answer", "arguments"]];
const USUAL_ACTIONS = ["token", "restored"];

async function call(path, body) {
  const headers = { "Content-Type": "application/json", "X-Coatcheck-Key": byId("key").value };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: body && JSON.stringify(body) });
  const reply = await response.json();
  if (response.status === 401) {
    byId("key-row").hidden = false;
    throw new Error("This server needs a client key.");
  }
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

function report(problem) {
  byId("problem").hidden = !problem;
  byId("problem").textContent = problem?.message ?? "";
}

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function fill(table, rows) {
  table.hidden = rows.length === 0;
  table.tBodies[0].replaceChildren(...rows.map((cells) => {
    const row = document.createElement("tr");
    row.append(...cells.map((cell) => (cell instanceof Node ? cell : element("td", cell))));
    return row;
  }));
}

function showFindings(text, findings) {
  const characters = Array.from(text); // offsets count code points
  const slice = (start, end) => characters.slice(start, end).join("");
  const shown = document.createDocumentFragment();
  let at = 0;
  for (const { start, end, label, reason } of findings) {
    const mark = element("mark", slice(start, end));
    mark.dataset.label = label;
    mark.title = reason;
    shown.append(slice(at, start), mark);
    at = end;
  }
  shown.append(slice(at));
  byId("found").replaceChildren(shown);
  fill(byId("reasons"), findings.slice(0, MOST_REASONS).map((each) => [slice(each.start, each.end), each.label, each.score.toFixed(2), each.reason]));
}

async function preview() {
  const text = byId("text").value;
  const { findings, masked, refusal } = await call("v1/preview", { text });
  if (text !== byId("text").value) return;
  showFindings(text, findings);
  byId("masked").replaceChildren(refusal ? element("span", `Nothing. ${refusal}`, "alarm") : masked);
  report(null);
}

function summary(counts, doors) {
  const lines = counts.filter(({ door }) => doors.includes(door)).map(({ door, label, action, count }) => {
    const remark = door === "retrieved" ? "retrieved" : USUAL_ACTIONS.includes(action) ? "" : action;
    return `${count} ${label}${remark && ` (${remark})`}`;
  });
  return lines.join("\n") || "–";
}

async function showRecent() {
  const events = await call("v1/recent");
  byId("quiet").hidden = events.length > 0;
  fill(byId("recent"), events.map(({ at, route, outcome, counts }) => [
    new Date(at * 1000).toLocaleString(),
    route,
    element("td", outcome, outcome === "ok" ? "" : "alarm"),
    ...COLUMNS.map((doors) => summary(counts, doors)),
  ]));
}

let timer;
function refreshSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => Promise.all([preview(), showRecent()]).catch(report), 150);
}
byId("text").addEventListener("input", refreshSoon);
byId("key").addEventListener("input", refreshSoon);
setInterval(() => document.hidden || showRecent().catch(report), 2000);
refreshSoon();
