// The scorecard's filters. They are kept in the address, so that a view can be shared.

function filterClaims(form) {
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  const rows = [...document.querySelectorAll("table.scorecard tbody tr")];
  for (const row of rows) {
    row.hidden = !chosen.every(([facet, value]) => row.dataset[facet] === value);
  }
  for (const table of document.querySelectorAll("table.scorecard")) {
    table.closest("section").hidden = !table.querySelector("tbody tr:not([hidden])");
  }
  const shown = rows.filter((row) => !row.hidden).length;
  form.querySelector("output").value = `Showing ${shown} of ${rows.length} claims.`;
}

function readAddress(form) {
  const asked = new URLSearchParams(location.search);
  for (const menu of form.querySelectorAll("select")) {
    menu.value = asked.get(menu.name) ?? "";
    if (menu.selectedIndex < 0) menu.value = ""; // The address names no choice of this menu.
  }
}

function writeAddress(form) {
  const address = new URL(location);
  for (const [facet, value] of new FormData(form)) {
    if (value) address.searchParams.set(facet, value);
    else address.searchParams.delete(facet);
  }
  history.replaceState(history.state, "", address);
}

function setUpFilters() {
  const form = document.querySelector("form.claim-filters");
  if (!form) return;
  form.hidden = false;
  form.onchange = () => {
    writeAddress(form);
    filterClaims(form);
  };
  readAddress(form);
  filterClaims(form);
}

// Early, so that the browser scrolls in the filtered page; and again once it has restored the menus.
addEventListener("DOMContentLoaded", setUpFilters);
addEventListener("pageshow", setUpFilters);
