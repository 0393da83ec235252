// Looking at a document and its shadow roots, and pressing what is in it.

const CONTROLS =
  "button, a, summary, input:is([type=button], [type=submit]), [role=button], [role=tab], [onclick]";

function elements(root = document) {
  const found = [...root.querySelectorAll("*")];
  if (root.shadowRoot) found.push(...root.shadowRoot.querySelectorAll("*"));
  for (const element of found) {
    for (const inner of element.shadowRoot?.querySelectorAll("*") ?? []) found.push(inner);
  }
  return found;
}

const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? element.parentNode?.host;

// The element and all that is around it, from the inside out.
function around(element) {
  const found = new Set();
  for (let each = element; each instanceof Element && !found.has(each);) {
    found.add(each);
    each = parentOf(each);
  }
  return [...found];
}

const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
const isDisabled = (element) => element.matches(":disabled, [disabled], [aria-disabled=true], .disabled");

function isOnScreen(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
}

const attributes = (element, ...names) => names.map((name) => element.getAttribute(name) ?? "").join(" ");
const namesOf = (element) => `${element.localName} ${attributes(element, "id", "class")}`;

function labelOf(control) {
  const text = plain(control.localName === "input" ? control.value : (control.innerText ?? ""));
  return text || plain(control.getAttribute("aria-label") ?? attributes(control, "title"));
}

// What can be pressed now. Many a button is only a span with a pointer.
function controls(root) {
  const isControl = (element) =>
    element.matches(`${CONTROLS}, [aria-expanded]`) ||
    element.localName.endsWith("-button") ||
    (element.matches("div, span, p, li") &&
      [...element.childNodes].some((node) => node instanceof Text && /^\s*\S.{0,50}\s*$/.test(node.data)) &&
      !element.closest(`${CONTROLS}, label`) &&
      getComputedStyle(element).cursor === "pointer");
  return elements(root).filter((element) => isControl(element) && isShown(element) && !isDisabled(element));
}

// Whether it is, or is in, a link to another page.
function leadsAway(control) {
  const link = control.closest("a[href]");
  return Boolean(link) && !/^\s*(#(?![/!].)|javascript:|$)/i.test(link.getAttribute("href"));
}

// Stays the same when a framework builds the control anew.
function placeOf(control) {
  const position = (element) => [...element.parentNode.childNodes].indexOf(element);
  return `${around(control).map(position)} ${labelOf(control)}`;
}

// The page's scripts see a click, but the browser follows no link and submits no form for it.
function press(control) {
  const target = control.shadowRoot?.querySelector(CONTROLS) ?? control;
  const root = target.getRootNode();
  const prevent = (event) => event.preventDefault();
  if (leadsAway(target)) addEventListener("click", prevent);
  root.addEventListener("submit", prevent);
  const how = {
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
    detail: 1,
    pointerType: "mouse",
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    target.dispatchEvent(new PointerEvent(type, how));
  }
  removeEventListener("click", prevent);
  root.removeEventListener("submit", prevent);
}

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// A frame that is out of sight is not painted, hence the time limit.
const painted = () => Promise.race([new Promise(requestAnimationFrame).then(() => pause(0)), pause(60)]);

async function until(condition, milliseconds) {
  const end = performance.now() + milliseconds;
  while (!condition() && performance.now() < end) await pause(25);
  return condition();
}

function animationsEnded(animated) {
  const ending = animated
    .flatMap((element) => element.getAnimations())
    .filter((animation) => animation.effect.getComputedTiming().endTime < Infinity);
  return Promise.race([Promise.allSettled(ending.map((animation) => animation.finished)), pause(1000)]);
}
