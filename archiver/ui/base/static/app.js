// What every page gains from JavaScript. All of them work without it.
"use strict";

const SECOND_TRY = 4000; // ms; a form that gives a download leaves its page in place

// Start at the first error.
document.querySelector("main [aria-invalid=true]")?.focus();

// A second click on a button does not send its form again.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  setTimeout(() => form.removeAttribute("aria-busy"), SECOND_TRY);
});

// Say so when a live part of the page is no longer live.
const trouble = document.getElementById("trouble");
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
  if (!xhr) return;
  const page = new DOMParser().parseFromString(successful ? "" : xhr.responseText, "text/html");
  const text = successful ? "" : (page.getElementById("failure")?.textContent ?? trouble.dataset.lost);
  if (trouble.textContent !== text) trouble.textContent = text;
});
