// Scrolls the page and each scrolling element to its end, a screen at a time.

const PLACEHOLDERS = `img:is(:not([src]), [src=""], [src^="data:"]):not([srcset]), .lazyload, .lazy:not(.loaded),
  [data-src]:not([src]), [data-bg]:not([style*=url])`;
const AXES = [
  { side: "top", at: "scrollTop", length: "scrollHeight", screen: "clientHeight", overflow: "overflowY" },
  { side: "left", at: "scrollLeft", length: "scrollWidth", screen: "clientWidth", overflow: "overflowX" },
];
const scrollers = new Map(); // by element: where it began, its length when last seen, and whether it is done
const awaited = new WeakSet();

let changes = 0;
const observer = new MutationObserver(() => changes++);

function watch(all) {
  const what = { subtree: true, childList: true, attributeFilter: ["src", "srcset", "href"] };
  for (const root of [document, ...all.map((element) => element.shadowRoot)])
    if (root) observer.observe(root, what);
}

// For what is hidden, or far along in a carousel, too.
function loadEagerly(all) {
  const lazy = all.filter((element) => element.matches(":is(img, iframe)[loading=lazy i]"));
  for (const element of lazy) element.loading = "eager";
  return lazy.some((element) => !element.complete);
}

function axisOf(element) {
  const isPage = element === document.scrollingElement;
  return AXES.find(
    (axis) =>
      element[axis.length] > element[axis.screen] + 20 &&
      element[axis.screen] > 40 &&
      (isPage || /auto|scroll/.test(getComputedStyle(element)[axis.overflow])),
  );
}

function stateOf(element) {
  const { scrollTop: top, scrollLeft: left } = element;
  return scrollers.get(element) ?? scrollers.set(element, { start: { top, left } }).get(element);
}

function isDue(element) {
  const axis = !element.matches("textarea, select, pre, code") && axisOf(element);
  if (!axis) return false;
  const { isDone, length } = stateOf(element);
  return !isDone || element[axis.length] > length + element[axis.screen] / 2;
}

// Libraries look at what is on screen only a few times a second.
async function awaitPlaceholders(placeholders) {
  const here = placeholders.filter(
    (element) => !awaited.has(element) && isShown(element) && isOnScreen(element),
  );
  for (const element of here) awaited.add(element);
  await until(() => here.every((element) => !element.matches(PLACEHOLDERS)), 300);
}

// A frame gets no scroll events while it is out of sight.
async function bringIntoView(element) {
  if (element === document.scrollingElement && window === top) return;
  const { scrollTop, scrollLeft } = element;
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  element.scrollTo({ top: scrollTop, left: scrollLeft, behavior: "instant" });
  await painted();
}

// Goes on until the page reacts. Returns "list" if it has grown since, "scroll" if not, and null when all is done.
async function scrollOn(all, mayGrow) {
  const placeholders = all.filter((element) => element.matches(PLACEHOLDERS));
  const before = changes;
  await awaitPlaceholders(placeholders);
  if (changes > before) return "scroll";
  for (const element of all.filter(isDue)) {
    const axis = axisOf(element);
    const state = stateOf(element);
    if (!axis) continue;
    const hasGrown = element[axis.length] > state.length;
    const hasItems =
      axis.side === "top" && (element === document.scrollingElement || element.clientHeight > 150);
    if (state.isAtEnd && !hasGrown) {
      state.isDone = true;
      continue;
    }
    const action = hasGrown && state.isAtEnd ? "list" : "scroll";
    Object.assign(state, { length: element[axis.length], isDone: false, isAtEnd: false });
    await bringIntoView(element);
    for (let screens = 0; screens < 20 && changes === before && !state.isAtEnd; screens++) {
      const from = element[axis.at];
      element.scrollBy({ [axis.side]: Math.min(element[axis.screen], innerHeight), behavior: "instant" });
      const to = element[axis.at];
      state.isAtEnd = to === from || to + element[axis.screen] >= element[axis.length] - 1;
      await painted();
      await awaitPlaceholders(placeholders);
    }
    if (state.isAtEnd && hasItems && mayGrow) await until(() => element[axis.length] > state.length, 250);
    if (mayGrow || changes > before || !state.isAtEnd) return action;
  }
  return null;
}

function scrollAgain() {
  for (const state of scrollers.values()) Object.assign(state, { isDone: false, isAtEnd: false });
}

function scrollBack() {
  for (const [element, { start }] of scrollers) element.scrollTo({ ...start, behavior: "instant" });
}
