// Draws the explorer that holds this script. Names only ever enter the page as text nodes.
((host) => {
  "use strict";
  if (host.shadowRoot) return;
  const data = JSON.parse(host.querySelector("script[type='application/json']").textContent);
  const { size, colours, portraits, spots } = data;
  const root = host.attachShadow({ mode: "open" });
  root.append(host.querySelector("template").content.cloneNode(true));
  const part = (id) => root.getElementById(id);
  const menu = part("portrait");
  const map = part("map");
  const findGene = geneFinder(data);
  const MOST_LISTED = 8;

  const spotAt = new Map(spots.flatMap((spot) => spot.nodes.map((node) => [node, spot])));
  const place = (node) => [node % size, Math.floor(node / size)];
  const signed = (value) => (value < 0 ? "\u2212" : "+") + Math.abs(value).toFixed(2);
  const colour = (share) =>
    colours[Math.round(((Math.max(-1, Math.min(1, share)) + 1) / 2) * (colours.length - 1))];

  let chosen; // The spot that stays when the pointer leaves.
  let shown; // The spot in the panel.
  let marked = new Set(); // The genes of a chosen set, or of a search.

  function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function shape(tag, attributes, ...children) {
    const made = document.createElementNS(map.lastElementChild.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  // A path along each side of a node that has no node of the same spot beyond it.
  function outline(spot) {
    const outside = (x, y) => x < 0 || x >= size || spotAt.get(y * size + x) !== spot;
    const sides = spot.nodes.map(place).flatMap(([x, y]) => [
      outside(x, y - 1) ? `M${x} ${y}h1` : "",
      outside(x, y + 1) ? `M${x} ${y + 1}h1` : "",
      outside(x - 1, y) ? `M${x} ${y}v1` : "",
      outside(x + 1, y) ? `M${x + 1} ${y}v1` : "",
    ]);
    return sides.join("");
  }

  // The letter stands on the spot's most central node, so that pointing at it finds the spot.
  function lettering(spot) {
    const places = spot.nodes.map(place);
    const far = ([x, y]) => places.reduce((sum, [u, v]) => sum + (x - u) ** 2 + (y - v) ** 2, 0);
    const [x, y] = places.reduce((best, next) => (far(next) < far(best) ? next : best));
    return shape("text", { x: x + 0.5, y: y + 0.5, "font-size": size / 28 }, spot.letter);
  }

  // The highest spot, among those with gene sets to show if there are any.
  function openingSpot(levels) {
    const ranked = [...spots.keys()].sort((a, b) => levels[b] - levels[a]).map((i) => spots[i]);
    return ranked.find((spot) => spot.sets?.length) ?? ranked[0];
  }

  function drawPortrait() {
    const { name, pixels, limit, levels } = portraits[menu.value];
    const pen = map.firstElementChild.getContext("2d");
    Int8Array.from(atob(pixels), (byte) => byte.charCodeAt(0)).forEach((step, node) => {
      pen.fillStyle = colour(step / 127);
      pen.fillRect(...place(node), 1, 1);
    });
    map.setAttribute("aria-label", `Portrait of ${name}`);
    part("low").textContent = signed(-limit);
    part("high").textContent = signed(limit);
    part("spots").querySelectorAll("label").forEach((label, index) => {
      const share = levels[index] / limit;
      label.style.background = colour(share);
      label.style.color = Math.abs(share) > 0.68 ? "white" : "black";
    });
    if (!chosen) choose(openingSpot(levels));
    writeLevel();
  }

  function writeLevel() {
    const { name, levels } = portraits[menu.value];
    part("level").textContent =
      `Log fold change ${signed(levels[spots.indexOf(shown)])} in ${name}. ` +
      `Patients with a peak here: ${shown.shown}.`;
  }

  function setRow(set) {
    const button = element("button", { type: "button" }, set.name.replaceAll("_", " "));
    button.onclick = () => {
      const wasOn = button.ariaPressed === "true";
      clearSearch();
      mark(wasOn ? [] : set.genes);
      button.ariaPressed = String(!wasOn);
    };
    const cells = [button, set.genes.length, set.expected, set.q];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  }

  function show(spot) {
    if (spot === shown) return;
    shown = spot;
    const count = spot.genes.length;
    part("title").textContent = `Spot ${spot.letter}: ${count} gene${count === 1 ? "" : "s"}`;
    part("copied").textContent = "";
    part("chosen").setAttribute("d", outline(spot));
    spot.rows ??= (spot.sets ?? []).map(setRow);
    part("sets").replaceChildren(...spot.rows);
    part("table").hidden = !spot.rows.length;
    part("no-sets").hidden = spot.rows.length > 0;
    part("no-sets").textContent = spot.sets
      ? "None has a q below 0.05."
      : "No gene sets were given.";
    listGenes();
    writeLevel();
  }

  function listGenes() {
    const item = (gene) => element("li", { className: marked.has(gene) ? "marked" : "" }, gene);
    const markedFirst = [...shown.genes].sort((a, b) => marked.has(b) - marked.has(a));
    part("genes").replaceChildren(...markedFirst.map(item));
    part("genes").scrollTop = 0;
  }

  function mark(genes) {
    marked = new Set(genes);
    for (const row of spots.flatMap((spot) => spot.rows ?? [])) {
      row.querySelector("button").ariaPressed = "false";
    }
    listGenes();
  }

  function choose(spot) {
    const changed = spot !== chosen;
    chosen = spot;
    part("spots").elements[spots.indexOf(spot)].checked = true;
    show(spot);
    if (changed && !part("find").value) mark([]);
  }

  function clearSearch() {
    part("find").value = part("found").textContent = "";
    part("marks").replaceChildren();
    part("suggestions").replaceChildren();
  }

  function whereIs(name, gene, features) {
    const home = (feature) => spotAt.get(data.geneNodes[feature]);
    const where = (feature) => (home(feature) ? `in spot ${home(feature).letter}` : "in no spot");
    const alias = gene === name ? "" : `${name} stands for ${gene}. `;
    if (features.length === 1) return `${alias}${gene} is ${where(features[0])}.`;
    const label = (feature) => (data.probes ?? data.genes)[feature];
    const each = features.slice(0, MOST_LISTED).map((f) => `${label(f)} is ${where(f)}`);
    if (features.length > MOST_LISTED) each.push("and so on");
    return (
      `${alias}${gene} has ${features.length} probes. Each is placed by its own ` +
      `measurements, so they can lie apart: ${each.join("; ")}.`
    );
  }

  function pointAt(features) {
    const nodes = features.map((feature) => data.geneNodes[feature]);
    const dot = ([x, y]) => shape("circle", { cx: x + 0.5, cy: y + 0.5, r: size / 70 });
    part("marks").replaceChildren(...nodes.map(place).map(dot));
    choose(nodes.map((node) => spotAt.get(node)).find(Boolean) ?? chosen);
    mark(features.map((feature) => data.genes[feature]));
  }

  function reveal(name, [gene, features]) {
    pointAt(features);
    part("found").textContent = `${whereIs(name, gene, features)} See the yellow on the map.`;
  }

  function suggestion({ name }) {
    const onclick = () => {
      part("find").value = name;
      part("find").focus();
      search(true);
    };
    return element("button", { type: "button", onclick }, name);
  }

  function offerMeanings({ name, meanings }) {
    const choice = (meaning) =>
      element("button", { type: "button", onclick: () => reveal(name, meaning) }, meaning[0]);
    part("suggestions").replaceChildren(...[...meanings].map(choice));
    part("found").textContent = `${name} can mean ${[...meanings.keys()].join(" or ")}. Choose one.`;
  }

  // CD4 may be the start of CD44, so the map moves only once the name is known to be whole.
  function search(entered) {
    const typed = part("find").value.trim();
    const { exact, longer } = findGene(typed);
    const settled = exact && (entered || !longer.length);
    const offered = settled ? [] : [exact, ...longer].filter(Boolean).slice(0, MOST_LISTED);
    part("suggestions").replaceChildren(...offered.map(suggestion));
    if (settled && exact.meanings.size === 1) return reveal(exact.name, [...exact.meanings][0]);

    pointAt([]);
    if (settled) return offerMeanings(exact);
    let reply = typed ? "That name is not on the map." : "";
    if (exact) reply = `Press Enter for ${exact.name}, or type on.`;
    else if (longer.length) reply = "Choose a name, or type on.";
    part("found").textContent = reply;
  }

  const geneLines = () => `${shown.genes.join("\n")}\n`;

  async function copyGenes() {
    try {
      await navigator.clipboard.writeText(geneLines());
      part("copied").textContent = "Copied, one gene to a line.";
    } catch {
      part("copied").textContent = "This browser forbids copying here. Download the genes instead.";
    }
  }

  function downloadGenes() {
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(geneLines())}`;
    element("a", { href, download: `spot_${shown.letter}_genes.txt` }).click();
  }

  function spotUnder(event) {
    const box = map.getBoundingClientRect();
    const cell = (pixel) => Math.max(0, Math.min(size - 1, Math.floor((pixel / box.width) * size)));
    return spotAt.get(cell(event.clientY - box.top) * size + cell(event.clientX - box.left));
  }

  function step(by) {
    menu.selectedIndex = (menu.selectedIndex + by + portraits.length) % portraits.length;
    drawPortrait();
  }

  portraits.forEach(({ section, name }, index) => {
    if (menu.lastElementChild?.label !== section) menu.append(element("optgroup", { label: section }));
    menu.lastElementChild.append(new Option(name, index));
  });
  for (const spot of spots) {
    const radio = element("input", { type: "radio", name: "spot", onchange: () => choose(spot) });
    part("spots").append(element("label", {}, radio, spot.letter));
    part("outlines").append(shape("path", { d: outline(spot) }));
    part("letters").append(lettering(spot));
  }
  Object.assign(map.firstElementChild, { width: size, height: size });
  map.lastElementChild.setAttribute("viewBox", `0 0 ${size} ${size}`);
  part("ramp").style.background = `linear-gradient(to right, ${colours})`;

  menu.onchange = drawPortrait;
  part("previous").onclick = () => step(-1);
  part("next").onclick = () => step(1);
  part("find").oninput = () => search(false);
  part("find").onkeydown = (event) => {
    if (event.key === "Enter") search(true);
  };
  part("copy").onclick = copyGenes;
  part("download").onclick = downloadGenes;
  part("left-out").textContent = data.leftOut;
  map.onclick = (event) => choose(spotUnder(event) ?? chosen);
  map.onpointerleave = () => show(chosen);
  map.onpointermove = (event) => {
    if (event.pointerType === "touch") return; // A finger that moves is scrolling.
    map.style.cursor = spotUnder(event) ? "pointer" : "";
    show(spotUnder(event) ?? chosen);
  };
  // The page around us has shortcuts of its own, and can't see that one of our fields has focus.
  root.addEventListener("keydown", (event) => event.stopPropagation());
  drawPortrait();
})(document.currentScript.parentElement);
