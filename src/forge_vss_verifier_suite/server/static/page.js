// Whatever comes from a picture or the server goes into the page as text, never as markup.
const $ = (id) => document.getElementById(id);
const TITLES = { count_containment: "Objects", perspective_depth: "Perspective", shadow_light: "Shadows" };
const MEANINGS = {
  PASS: "No violation was observed.",
  HOLD: "Something could not be decided. Look at it yourself.",
  FAIL: "A violation was observed.",
};

const DETAIL_MARKS = { PASS: "met", HOLD: "unsure", FAIL: "unmet", NOT_APPLICABLE: "n/a" };
const SLOW_MS = 8000;

let file = null;
let checked = null; // The arguments of the verdict on show, and its views.
let running = new AbortController();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(text, problem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", problem);
}

async function post(path, fields, signal) {
  const body = new FormData();
  body.append("image", file);
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  const token = $("token").value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { method: "POST", body, headers, signal }).catch((error) => {
    throw signal.aborted ? error : new Error("The server did not answer. Is vss serve still running?");
  });
  if (response.status === 401) {
    $("access").hidden = false;
    $("token").focus();
    throw new Error(token ? "That is not this server's token." : "Enter this server's token, then check again.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message, { cause: answer.reason });
  return answer;
}

// One piece of work at a time: a late answer must never be shown beside a newer picture.
async function work(doing, steps) {
  running.abort();
  const { signal } = (running = new AbortController());
  document.body.classList.add("busy");
  say(doing);
  const slow = setTimeout(say, SLOW_MS, `${doing} A model's first use is slow: it is downloaded and compiled.`);
  try {
    await steps(signal);
    say("");
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  }
  clearTimeout(slow);
  if (!signal.aborted) document.body.classList.remove("busy");
}

function show(views) {
  const buttons = views.map((view) => element("button", { type: "button", onclick: () => choose(view) }, view.name));
  function choose(view) {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", views[index] === view));
    Object.assign($("picture"), { src: view.source, alt: `${view.name}: ${file.name}`, hidden: false });
    $("invitation").hidden = true;
    $("legend").replaceChildren(
      ...(view.legend ?? []).map(({ name, colour, dashed, boxed }) => {
        const mark = element("i", { className: boxed ? "boxed" : "" });
        Object.assign(mark.style, { borderStyle: dashed ? "dashed" : "solid", borderColor: `rgb(${colour})` });
        return element("span", {}, mark, name);
      }),
    );
  }
  $("views").replaceChildren(...(views.length > 1 ? buttons : []));
  choose(views[0]);
}

function section(title, rows) {
  return rows.length ? [element("h2", { className: "caption" }, title), ...rows] : [];
}

function row(verdict, label, ...text) {
  return element("p", {}, element("span", { className: `badge ${verdict}` }, label), element("span", {}, ...text));
}

function checkRow({ verdict, message, advisory }) {
  const quiet = advisory || verdict === "NOT_APPLICABLE";
  return quiet ? row(`${verdict} quiet`, DETAIL_MARKS[verdict], message) : row(verdict, verdict, message);
}

// A verifier that measured nothing, or did not run, says so in one line.
function partRows({ checks, verdict, evidence }, listed) {
  const measured = checks.filter((check) => !check.advisory && check.verdict !== "NOT_APPLICABLE");
  if (measured.length) return measured.filter((check) => !listed.includes(check.message)).map(checkRow);
  return [checkRow({ verdict: verdict === "PASS" ? "NOT_APPLICABLE" : verdict, message: evidence })];
}

function report(result, { understood = [], not_checked = [] }) {
  const parts = Object.values(result.verifier_results);
  // The same order, and so the same numbers, as the marks on the picture.
  const found = [["hard_violations", "FAIL"], ["soft_violations", "HOLD"]].flatMap(([key, verdict]) =>
    parts.flatMap((part) => part[key].map(({ message }) => ({ verdict, message }))),
  );
  const listed = [...found, ...result.unchecked].map(({ message }) => message);
  const line = (items, className = "") => (items.length ? [element("p", { className }, items.join(" · "))] : []);
  $("banner").className = $("verdict").textContent = result.verdict;
  $("meaning").textContent = result.coverage || MEANINGS[result.verdict];
  $("score").textContent = `Score ${result.score.toFixed(2)}`;
  $("evidence").replaceChildren(
    ...section("Found", found.map(({ verdict, message }, index) => row(verdict, `#${index + 1}`, message))),
    ...section("Asked for, but not checked", result.unchecked.map(({ message }) => row("HOLD", "HOLD", message))),
    ...section("Required by the prompt", line(understood)),
    ...parts.flatMap((part) => section(TITLES[part.verifier], partRows(part, listed))),
    ...section("Details, which move no verdict", parts.flatMap(({ checks }) => checks.filter((check) => check.advisory).map(checkRow))),
    ...section("The rest of the prompt, not checked", line(not_checked, "muted")),
    ...section("Receipt", [element("code", {}, result.audit_receipt_id)]),
  );
  $("repair").hidden = result.verdict !== "FAIL";
  $("download").hidden = true;
  $("repair-note").textContent = result.verdict === "FAIL" ? "Edits the fault, then checks the picture again." : "";
  $("result").hidden = false;
  markStale();
  $("banner").scrollIntoView({ block: "nearest" });
}

function asked() {
  const prompt = $("prompt").value.trim();
  return { ...(prompt && { prompt }), strict: $("strict").checked };
}

// The form may have been edited since, or even during, the check.
function markStale() {
  $("result").classList.toggle("stale", JSON.stringify(asked()) !== JSON.stringify(checked?.fields));
}

const original = () => ({ name: "Original", source: file.address });

async function verify(signal) {
  if (!$("prompt").value.trim()) {
    const { prompt } = await post("v1/prompt", {}, signal).catch((error) => {
      if (error.cause !== "image_unreadable") throw error;
      return {}; // The check says better what is wrong with the file.
    });
    if (prompt && !$("prompt").value.trim()) {
      $("prompt").value = prompt;
      $("origin").textContent = "· read from the picture";
    }
  }
  const fields = asked();
  const answer = await post("v1/verify", { ...fields, overlay: true }, signal).catch((error) => {
    // The last verdict was for another prompt.
    if (!signal.aborted) $("result").hidden = true;
    throw error;
  });
  const evidence = { name: "Evidence", source: `data:image/jpeg;base64,${answer.overlay_base64}`, legend: answer.overlay_legend };
  checked = { fields, answer, views: [evidence, original()] };
  show(checked.views);
  report(answer, answer);
  if (!fields.prompt) $("meaning").append(" The picture carries no prompt: type one to check its objects.");
}

async function repair(signal) {
  const answer = await post("v1/repair", checked.fields, signal);
  if (answer.outcome === "repaired") {
    const source = `data:image/png;base64,${answer.image_base64}`;
    show([{ name: "Repaired", source }, ...checked.views]);
    report(answer.after, checked.answer);
    Object.assign($("download"), { href: source, download: `${file.name.replace(/\.\w+$/, "")}-repaired.png`, hidden: false });
    $("drop").scrollIntoView({ block: "nearest" });
  }
  $("repair").hidden = true;
  $("repair-note").textContent = answer.outcome === "repaired" ? answer.message : `Not repaired. ${answer.message}`;
}

function open(chosen) {
  if (!chosen) return;
  if (file) URL.revokeObjectURL(file.address);
  file = Object.assign(chosen, { address: URL.createObjectURL(chosen) });
  show([original()]);
  $("result").hidden = true;
  $("check").disabled = false;
  // A prompt that came with the last picture says nothing about this one.
  if ($("origin").textContent) $("prompt").value = $("origin").textContent = "";
  work("Checking…", verify);
}

// The server reads formats that a browser cannot show.
$("picture").onerror = () => {
  $("picture").hidden = true;
  $("invitation").hidden = false;
};
$("file").onchange = ({ target }) => {
  open(target.files[0]);
  target.value = "";
};
document.onpaste = (event) => open(event.clipboardData.files[0]);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length && event.target === $("prompt")) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
};
$("form").oninput = ({ target }) => {
  if (target === $("prompt")) $("origin").textContent = "";
  markStale();
};
$("prompt").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("check").click();
};
$("form").onsubmit = (event) => {
  event.preventDefault();
  work("Checking…", verify);
};
$("repair").onclick = () => work("Repairing…", repair);
