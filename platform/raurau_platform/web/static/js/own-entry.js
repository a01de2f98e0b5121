// Highlights the reader's own entry. All readers get the same cached tables, so the server cannot.

function highlight() {
  const { ownEntry } = document.getElementById("heading").dataset;
  for (const row of document.querySelectorAll("[data-entry]")) {
    row.classList.toggle("mine", row.dataset.entry.split(" ").includes(ownEntry));
  }
}

document.addEventListener("updated", highlight, { capture: true });
highlight();
