"use strict";

const PAGE_SIZE = 120;
const VERDICTS = ["FAIL", "HOLD", "ERROR", "PASS"];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const bySeverity = (a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || b.severity - a.severity;
const ORDERS = { severity: bySeverity, mildest: (a, b) => bySeverity(b, a), name: (a, b) => byName(a.name, b.name) };

const $ = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const words = (type) => type.replaceAll("_", " ");

const records = Array.from(document.querySelectorAll(".record"), (node) => ({
  ...JSON.parse(node.textContent),
  thumbnail: node.nextElementSibling,
}));
const view = { verdict: "", matches: [], page: 0, opened: 0 };

// Strings become text nodes, so nothing from a file name or a model is ever parsed as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const badge = (verdict, text = verdict) => element("span", { className: `badge ${verdict}` }, text);

function picture(record) {
  const data = record.thumbnail.textContent;
  if (!data) return element("span", { className: "picture" }, "No picture to show");
  return element("img", { className: "picture", src: `data:image/webp;base64,${data}`, alt: "", loading: "lazy" });
}

function showTotals() {
  const left = Number(document.body.dataset.total) - records.length;
  $("totals").textContent =
    `${number(records.length)} ${records.length === 1 ? "picture" : "pictures"}` +
    (left ? `, and ${number(left)} more that were not verified` : "");
  for (const verdict of ["", ...VERDICTS]) {
    const count = records.filter((record) => !verdict || record.verdict === verdict).length;
    const button = element("button", { className: verdict, value: verdict, disabled: !count });
    button.append(element("b", {}, verdict || "All"), number(count));
    button.onclick = () => filter(verdict);
    $("verdicts").append(button);
    if (verdict && count) $("shares").append(element("span", { className: verdict, style: `flex: ${count}` }));
  }
}

function showCommonest() {
  const counts = new Map();
  const hard = new Set();
  for (const record of records) {
    for (const found of record.violations) if (found.hard) hard.add(found.type);
    for (const type of new Set(record.violations.map((found) => found.type))) {
      counts.set(type, (counts.get(type) ?? 0) + 1);
    }
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  for (const [type, count] of ranked) $("violation").append(new Option(`${words(type)} (${number(count)})`, type));
  for (const [type, count] of ranked.slice(0, 5)) {
    const meter = element("span", { className: "meter", style: `width: ${(100 * count) / ranked[0][1]}%` });
    const button = element("button", { className: hard.has(type) ? "FAIL" : "HOLD" });
    button.append(element("span", {}, words(type)), meter, element("b", {}, number(count)));
    button.onclick = () => {
      $("violation").value = type;
      filter("");
    };
    $("commonest").append(button);
  }
  if (!ranked.length) $("commonest").append(element("p", { className: "muted" }, "None observed."));
}

function filter(verdict) {
  const type = $("violation").value;
  const text = $("search").value.trim().toLowerCase();
  view.verdict = verdict;
  view.matches = records
    .filter((record) => !verdict || record.verdict === verdict)
    .filter((record) => !type || record.violations.some((found) => found.type === type))
    .filter((record) => record.name.toLowerCase().includes(text))
    .sort(ORDERS[$("order").value]);
  for (const button of $("verdicts").children) button.ariaPressed = button.value === verdict;
  $("shown").textContent = `${number(view.matches.length)} of ${number(records.length)}`;
  showPage(0);
}

function showPage(page) {
  const pages = Math.ceil(view.matches.length / PAGE_SIZE);
  const first = page * PAGE_SIZE;
  view.page = page;
  $("cards").replaceChildren(...view.matches.slice(first, first + PAGE_SIZE).map((r, i) => card(r, first + i)));
  if (!pages) $("cards").append(element("p", { className: "muted" }, "No picture matches."));
  $("page").textContent = `Page ${page + 1} of ${pages}`;
  $("page").parentElement.hidden = pages < 2;
  $("earlier-page").disabled = page === 0;
  $("later-page").disabled = page + 1 >= pages;
  scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
}

function card(record, index) {
  const severity = record.severity ? record.severity.toFixed(1) : "";
  const title = element("span", { className: "title" }, badge(record.verdict), element("bdi", {}, record.name));
  title.append(element("span", { className: "muted", title: "Total severity" }, severity));
  return element(
    "button",
    { className: `card ${record.verdict}`, title: record.name, onclick: () => showEvidence(index) },
    picture(record),
    title,
    element("span", { className: "summary" }, record.summary),
  );
}

function evidence(record) {
  const line = (mark, text) => element("p", {}, mark, element("span", {}, text));
  const check = ({ verdict, message }) => line(badge(verdict, verdict.replace("NOT_APPLICABLE", "n/a")), message);
  const violation = (found, index) =>
    line(badge(found.hard ? "FAIL" : "HOLD", index + 1), `${found.message} (${words(found.type)}, ${found.severity})`);
  const verifiers = [...new Set(record.checks.map((each) => each.verifier))];
  const checks = (verifier) => record.checks.filter((each) => each.verifier === verifier && each.message !== record.problem);
  const sections = [
    ["Error", record.problem ? [record.problem] : []],
    ["Not checked", record.leftOut ? [record.leftOut] : []],
    ["Violations", record.violations.map(violation)],
    ["Understood from the prompt", record.understood.length ? [record.understood.join("; ")] : []],
    ["In the prompt, and not checked", record.notChecked.length ? [record.notChecked.join("; ")] : []],
    ...verifiers.map((verifier) => [verifier, checks(verifier).map(check)]),
    ["Confidence", record.verdict === "ERROR" ? [] : [record.confidence.toFixed(2)]],
    ["Models", record.models.length ? [record.models.join(", ")] : []],
    ["Receipt", [record.receipt ?? "None was written."]],
  ];
  return sections.flatMap(([title, nodes]) => (nodes.length ? [element("h3", {}, title), ...nodes] : []));
}

function showEvidence(index) {
  const record = view.matches[index];
  if (!record) return;
  const key = record.legend.map(({ name, colour, dashed }) => {
    const stroke = element("i", { style: `border-top: 3px ${dashed ? "dashed" : "solid"} rgb(${colour})` });
    return element("span", {}, stroke, name);
  });
  view.opened = index;
  $("heading").replaceChildren(badge(record.verdict), element("bdi", {}, record.name));
  $("figure").replaceChildren(picture(record), element("figcaption", {}, ...key));
  $("evidence").replaceChildren(...evidence(record));
  $("earlier").disabled = index === 0;
  $("later").disabled = index + 1 === view.matches.length;
  if (!$("detail").open) $("detail").showModal();
}

for (const id of ["violation", "search", "order"]) $(id).oninput = () => filter(view.verdict);
$("earlier-page").onclick = () => showPage(view.page - 1);
$("later-page").onclick = () => showPage(view.page + 1);
$("earlier").onclick = () => showEvidence(view.opened - 1);
$("later").onclick = () => showEvidence(view.opened + 1);
$("close").onclick = () => $("detail").close();
$("detail").onclick = (event) => event.target === $("detail") && $("detail").close();
onkeydown = (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && $("detail").open) showEvidence(view.opened + step);
};

showTotals();
showCommonest();
filter("");
