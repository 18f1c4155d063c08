"use strict";

// The page holds every card as HTML. This only chooses which to show, and copies one into the dialog.
const PAGE_SIZE = 120;
const VERDICTS = ["FAIL", "HOLD", "ERROR", "PASS"];
const CONTROLS = ["violation", "order", "search"];

const $ = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
// Without case or accents, however the accents were encoded.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const ORDERS = {
  highest: (a, b) => b.score - a.score || b.rank - a.rank,
  verdict: (a, b) => a.rank - b.rank,
  name: (a, b) => byName(a.name, b.name),
};

const view = { cards: [], matches: [], verdict: "", page: 0, opened: 0 };

function readCard(node) {
  const texts = Array.from(node.querySelectorAll("bdi, .prompt, .column"), (each) => each.textContent);
  return {
    node,
    name: texts[0],
    text: folded(texts.join("\n")),
    verdict: node.dataset.verdict,
    rank: VERDICTS.indexOf(node.dataset.verdict),
    score: Number(node.dataset.score),
    kinds: node.dataset.kinds.split(" "),
  };
}

function filter(verdict, page = 0) {
  const kind = $("violation").value;
  const text = folded($("search").value.trim());
  view.verdict = verdict;
  view.matches = view.cards
    .filter((card) => !verdict || card.verdict === verdict)
    .filter((card) => (!kind || card.kinds.includes(kind)) && card.text.includes(text))
    .sort(ORDERS[$("order").value] ?? (() => 0));
  for (const button of $("verdicts").children) button.ariaPressed = button.value === verdict;
  $("shown").textContent = `${number(view.matches.length)} of ${number(view.cards.length)}`;
  $("nothing").hidden = view.matches.length > 0;
  showPage(page);
}

function showPage(page) {
  const pages = Math.ceil(view.matches.length / PAGE_SIZE);
  view.page = Math.max(Math.min(page, pages - 1), 0);
  const first = view.page * PAGE_SIZE;
  $("cards").replaceChildren(...view.matches.slice(first, first + PAGE_SIZE).map((card) => card.node));
  $("page").textContent = `Page ${view.page + 1} of ${pages}`;
  $("pages").hidden = pages < 2;
  $("earlier-page").disabled = view.page === 0;
  $("later-page").disabled = view.page + 1 >= pages;
  remember();
}

// The view lives in the address, so that Back, a reload and a link all bring it back.
function remember() {
  const state = [["verdict", view.verdict], ...CONTROLS.map((id) => [id, $(id).value]), ["page", view.page && view.page + 1]];
  const query = new URLSearchParams(state.filter(([, value]) => value)).toString();
  if (query === location.hash.slice(1)) return;
  try {
    history.replaceState(null, "", `#${query}`);
  } catch {
    // A sandboxed preview has no history to write to.
  }
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const id of CONTROLS) $(id).value = state.get(id) ?? "";
  filter(state.get("verdict") ?? "", (parseInt(state.get("page")) || 1) - 1);
}

function thenToTop(change) {
  return (event) => {
    change(event);
    scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  };
}

function openCard(index) {
  const card = view.matches[index];
  if (!card) return;
  const copies = (...selectors) => selectors.map((each) => card.node.querySelector(each).cloneNode(true));
  view.opened = index;
  $("heading").replaceChildren(...copies(".badge", "bdi"));
  $("figure").replaceChildren(...copies(".picture", ".key"));
  $("evidence").replaceChildren(...copies(".evidence"));
  $("place").textContent = `${number(index + 1)} of ${number(view.matches.length)}`;
  // Not `disabled`, which would drop the focus out of the dialog.
  $("earlier").ariaDisabled = index === 0;
  $("later").ariaDisabled = index + 1 === view.matches.length;
  if (!$("detail").open) {
    $("detail").showModal();
    $("sheet").focus();
  }
  $("sheet").scrollTop = 0;
}

function returnToLastSeen() {
  const page = Math.floor(view.opened / PAGE_SIZE);
  if (page !== view.page) showPage(page);
  const { node } = view.matches[view.opened];
  node.querySelector(".open").focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest" });
}

function onDialogKey(event) {
  if (!$("detail").open || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Tab") {
    const stops = ["earlier", "later", "close", "sheet"].map($);
    stops.at((stops.indexOf(document.activeElement) + (event.shiftKey ? -1 : 1)) % stops.length).focus();
  } else if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
    openCard(view.opened + (event.key === "ArrowLeft" ? -1 : 1));
  } else return;
  event.preventDefault();
}

function start() {
  view.cards = Array.from($("cards").children, readCard);
  for (const id of CONTROLS) $(id).oninput = thenToTop(() => filter(view.verdict));
  for (const button of $("verdicts").children) button.onclick = thenToTop(() => filter(button.value));
  for (const button of $("commonest").querySelectorAll("button")) {
    button.onclick = () => {
      $("violation").value = button.value;
      filter("");
    };
  }
  $("earlier-page").onclick = thenToTop(() => showPage(view.page - 1));
  $("later-page").onclick = thenToTop(() => showPage(view.page + 1));
  $("cards").onclick = (event) => openCard(view.matches.findIndex((card) => card.node.contains(event.target)));
  $("earlier").onclick = () => openCard(view.opened - 1);
  $("later").onclick = () => openCard(view.opened + 1);
  $("close").onclick = () => $("detail").close();
  $("detail").onclick = (event) => event.target === $("detail") && $("detail").close();
  $("detail").onclose = returnToLastSeen;
  $("detail").hidden = false;
  addEventListener("keydown", onDialogKey);
  addEventListener("hashchange", () => $("detail").open || recall());
  recall();
}

document.documentElement.classList.add("js");
addEventListener("DOMContentLoaded", start);
