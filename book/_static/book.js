// What the site adds to its theme. Everything here also works on pages opened from disk.

// The mathematics is set after the page has loaded, and moves all that lies below it.
function whenLaidOut(action) {
  Promise.resolve(window.MathJax?.startup?.promise).then(() => setTimeout(action, 50));
}

// A link lands on its target, and a search result on its passage. Going back returns to the place
// that the reader left.
function showWhatWasSought(passage) {
  if (readerHasMoved) return;
  if (performance.getEntriesByType("navigation")[0].type !== "navigate") {
    const top = sessionStorage.getItem(location.href);
    if (top !== null) scrollTo({ top: Number(top), behavior: "instant" });
    return;
  }
  const anchor = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const target = anchor ?? passage;
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target?.scrollIntoView({ behavior: "instant", block: anchor ? "start" : "center" });
}

// Sphinx searches by stems but marks by letters, so "censoring" would find "censored" and not mark
// it. This marks what the search matches, and returns the first mark of the best passage.
function markSearchWords() {
  const address = new URL(location.href);
  const query = address.searchParams.get("highlight");
  if (query === null) return null;
  address.searchParams.delete("highlight");
  history.replaceState(history.state, "", address);

  const stemmer = new Stemmer();
  const stem = (word) => stemmer.stemWord(word.toLowerCase());
  const wordsOf = (text) => (text.toLowerCase().match(WORDS) ?? []).filter((w) => !stopwords.includes(w));
  const sought = wordsOf(query).map(stem);
  const isSought = (word) => sought.some((s) => (s.length > 2 ? stem(word).includes(s) : stem(word) === s));
  const marks = textsOfArticle().flatMap((text) => markWords(text, isSought));

  // Best is a passage with the most of the words; then one with them in a row; then prose.
  function score(passage) {
    const stems = wordsOf(passage.textContent).map(stem);
    const inARow = ` ${stems.join(" ")} `.includes(` ${sought.join(" ")} `);
    return 4 * sought.filter((s) => stems.includes(s)).length + 2 * inARow + !passage.closest("pre");
  }
  const passageOf = (mark) => mark.closest(PASSAGES);
  const passages = [...new Set(marks.map(passageOf))];
  const scores = passages.map(score);
  const best = passages[scores.indexOf(Math.max(...scores))];
  const inBest = marks.filter((mark) => passageOf(mark) === best);
  return inBest.find((mark) => sought.includes(stem(mark.textContent))) ?? inBest[0];
}

function textsOfArticle() {
  const walker = document.createTreeWalker(document.querySelector(ARTICLE), NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts.filter((text) => !text.parentElement.closest(NOT_MARKED));
}

function markWords(text, isSought) {
  const found = [...text.data.matchAll(WORDS)].filter((match) => isSought(match[0]));
  // From the end, so that each mark leaves the places of the earlier words as they are.
  return found.reverse().map((match) => {
    const mark = Object.assign(document.createElement("span"), { className: "highlighted" });
    const word = text.splitText(match.index);
    word.splitText(match[0].length);
    word.replaceWith(mark);
    mark.append(word);
    return mark;
  }).reverse();
}

// A table that is cut off says so, lest half a number be read for the whole.
function pointOutScrolling() {
  const observer = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 1);
    }
  });
  for (const holder of document.querySelectorAll(TABLE_HOLDERS)) observer.observe(holder);
}

// Sphinx passes the words on through the browser's storage, which serves only one click.
function carrySearchWords(link) {
  const words = document.querySelector("dialog[open] input[name=q]")?.value
    ?? new URLSearchParams(location.search).get("q");
  const address = new URL(link.href);
  address.searchParams.set("highlight", words ?? "");
  link.href = address;
}

// A figure opens at a size at which its labels can be read, and scrolls if the screen is narrower.
function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  const copy = picture.cloneNode(true);
  const drawnWidth = Number(picture.getAttribute("width")) || 0;
  copy.removeAttribute("tabindex");
  copy.style.cssText = `width: ${Math.max(drawnWidth, 760, 1.3 * picture.clientWidth)}px`;
  dialog.append(close, copy);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

// The script that the build writes beside each notebook calls this.
function saveNotebook(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = name;
  link.click();
}

function download(link) {
  const script = document.createElement("script");
  script.src = link.href.replace(/\.ipynb$/, ".js");
  document.head.append(script);
}

const ARTICLE = "article.bd-article";
const PICTURES = `${ARTICLE} figure img`;
const TABLE_HOLDERS = `${ARTICLE} :is(.pst-scrollable-table-container, .text_html:has(table))`;
const PASSAGES = "p, li, tr, dt, pre, figcaption, summary, h1, h2, h3, h4, div";
const NOT_MARKED = "script, style, svg, select, button, .math, [hidden], [aria-hidden=true]";
const WORDS = /[\p{Letter}\p{Number}_]+/gu;
let readerHasMoved = false;

// A result's summary is read from its page, which a browser forbids for pages on disk.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

for (const kind of ["wheel", "touchmove", "keydown", "pointerdown"]) {
  addEventListener(kind, () => (readerHasMoved = true), { once: true, passive: true });
}

addEventListener("load", () => {
  for (const picture of document.querySelectorAll(PICTURES)) picture.tabIndex = 0;
  pointOutScrolling();
  const passage = markSearchWords();
  whenLaidOut(() => showWhatWasSought(passage));
});

addEventListener("pagehide", () => sessionStorage.setItem(location.href, scrollY));

addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(PICTURES)) {
    event.preventDefault();
    enlarge(event.target);
  }
});

// On pressing, so that a result opened in a new tab has the words too.
for (const kind of ["pointerdown", "focusin"]) {
  addEventListener(kind, (event) => {
    const result = event.target.closest?.("#search-results a");
    if (result) carrySearchWords(result);
  });
}

addEventListener("click", (event) => {
  const notebook = event.target.closest("a.btn-download-source-button[href$='.ipynb']");
  if (notebook) {
    event.preventDefault();
    download(notebook);
  } else if (event.target.matches(PICTURES)) {
    event.preventDefault();
    enlarge(event.target);
  }
});
