// Keeps "Select all" and the rows' boxes in step, and says how many sites are selected.
const selection = document.getElementById("selection");
if (selection) {
  const all = selection.querySelector("[name=all]");
  const rows = [...selection.querySelectorAll("[name=site]")];
  const status = document.getElementById("ticked");
  const count = () => {
    const ticked = all.checked ? status.dataset.all : rows.filter((row) => row.checked).length;
    status.textContent = ticked ? `${status.dataset.words} ${ticked}` : "";
  };
  selection.addEventListener("change", ({ target }) => {
    if (target === all) rows.forEach((row) => (row.checked = all.checked));
    else all.checked = false;
    count();
  });
  selection.addEventListener("submit", (event) => {
    if (all.checked || rows.some((row) => row.checked)) return;
    event.preventDefault();
    status.textContent = status.dataset.none;
    all.focus();
  });
  addEventListener("pageshow", count);
}
