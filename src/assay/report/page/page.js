"use strict";
// The page is whole without this script, which adds search, filters, paging and the theme switch.
const root = document.documentElement;
const FIRST_ITEMS = 10;
const FIRST_PROBLEMS = 50;
const MORE_ITEMS = 200;
const byId = (id) => document.getElementById(id);
root.classList.add("js");

class List {
  constructor(element) {
    this.element = element;
    this.items = [...element.children];
    this.matching = this.items;
    this.first = this.limit = element.closest("#problems") ? FIRST_PROBLEMS : FIRST_ITEMS;
    this.footer = Object.assign(document.createElement("p"), { className: "more quiet" });
    this.count = document.createElement("span");
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Show more" });
    button.addEventListener("click", () => this.show((this.limit += MORE_ITEMS)));
    this.footer.append(this.count, button);
    element.after(this.footer);
    this.show(this.limit);
    element.classList.add("ready");
  }

  filter({ words, status, owner, affects }) {
    this.texts ??= this.items.map(searchText);
    this.matching = this.items.filter(
      ({ dataset }, index) =>
        (!status || dataset.status === status) &&
        (!owner || dataset.owner === owner) &&
        (!affects || JSON.parse(dataset.affects ?? "[]").includes(affects)) &&
        words.every((word) => this.texts[index].includes(word)),
    );
    this.show((this.limit = this.first));
  }

  show(limit) {
    const shown = new Set(this.matching.slice(0, limit));
    for (const item of this.items) {
      if (item.hidden === shown.has(item)) item.hidden = !item.hidden;
    }
    this.footer.hidden = shown.size === this.matching.length;
    this.count.textContent = `Showing ${shown.size.toLocaleString("en")} of ${this.matching.length.toLocaleString("en")}`;
  }
}

function searchText(item) {
  const pieces = [item.dataset.owner, ...JSON.parse(item.dataset.affects ?? "[]")];
  const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) pieces.push(walker.currentNode.data);
  return pieces.join(" ").toLowerCase();
}

function applyFilters(lists) {
  const [search, status, owner, affects] = ["search", "status", "owner", "affects"].map((id) => byId(id).value);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(words.length || status || owner || affects);
  for (const list of lists) list.filter({ words, status, owner, affects });
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = isFiltered && !lists.some((list) => section.contains(list.element) && list.matching.length);
  }
  const total = lists.reduce((sum, list) => sum + list.matching.length, 0);
  const found = total ? `${total.toLocaleString("en")} ${total === 1 ? "item matches" : "items match"}` : "Nothing matches";
  byId("matches").textContent = isFiltered ? `${found} the search and filters.` : "";
}

function preparePrinting(lists) {
  let opened = [];
  addEventListener("beforeprint", () => {
    for (const list of lists) if (list.element.dataset.print === "all") list.show(Infinity);
    opened = [...document.querySelectorAll(".list details:not([open])")];
    for (const details of opened) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const list of lists) list.show(list.limit);
    for (const details of opened) details.open = false;
  });
}

function showAge() {
  const age = byId("age");
  if (!age) return;
  const days = Math.floor((Date.now() - Date.parse(age.previousElementSibling.dateTime)) / 86400000);
  if (days > 0) age.textContent = ` (${days} ${days === 1 ? "day" : "days"} ago)`;
}

addEventListener("DOMContentLoaded", () => {
  const lists = [...document.querySelectorAll(".list")].map((element) => new List(element));
  for (const type of ["input", "change"]) {
    byId("filters").addEventListener(type, (event) => {
      if ((type === "input") === (event.target.id === "search")) applyFilters(lists);
    });
  }
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  });
  preparePrinting(lists);
  showAge();
});
