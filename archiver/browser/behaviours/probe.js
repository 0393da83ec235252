// Finds where cards, rows and buttons lead that have a click handler instead of an address. probe.py chooses.

const NAMED_LINKS = "[role=link], [routerlink]";
const FEW_LINKS = 10; // an application with more does not need its buttons to get around
let candidates = new Map(); // by a name that stays the same when a framework builds the element anew
let pressed = null;

// As in a table of contents, or of a footnote. A hidden place may be a panel that the press fills.
function leadsToShownPlace(element) {
  const name = element.matches("a[href^='#']") && element.getAttribute("href").slice(1);
  const place = name && (document.getElementById(name) ?? document.getElementsByName(name)[0]);
  return Boolean(place) && isShown(place);
}

function findCandidates() {
  const all = elements();
  const isLink = (element) => element.matches("a[href]") && leadsAway(element);
  const hasRouter = history.state !== null; // the common ones all keep their place there
  const lacksLinks = hasRouter && all.filter(isLink).length < FEW_LINKS;
  const points = (element) => element && getComputedStyle(element).cursor === "pointer";
  const mayLead = (element) => {
    if (leadsAway(element)) return false;
    if (element.matches(NAMED_LINKS)) return true;
    if (element.matches("button, [role=button]")) {
      const label = labelOf(element);
      return lacksLinks || (label !== "read all" && (SHOW.test(label) || DETAILS.test(label)));
    }
    if (element.matches("input, select, label, summary, canvas, video, svg, svg *")) return false;
    const isRow = hasRouter && element.matches("tbody > tr, [role=row]");
    const isCard = points(element) && !points(parentOf(element));
    return (isRow || isCard) && !element.querySelector("a[href]");
  };
  const isOffLimits = (each) =>
    isLink(each) ||
    leadsToShownPlace(each) ||
    each.matches(`form, ${DIALOG}, ${TABS}, [aria-expanded], ${CHANGES_DATA}, [hx-post]`) ||
    (each !== document.body && floats(each) && COOKIES.test(plain(each.innerText?.slice(0, 600) ?? "")));
  const found = new Map();
  const counts = new Map();
  for (const element of all.filter(mayLead)) {
    if (!isShown(element) || isDisabled(element) || around(element).some(isOffLimits)) continue;
    // A card's text describes something, and may well name a price.
    const label = labelOf(element);
    const isCard = element.childElementCount > 1 && !element.matches("button");
    if (acts(element, isCard ? "" : label) || (!isCard && (choiceIn(label) ?? "details") !== "details")) continue;
    const group = `${parentOf(element)?.localName} ${element.localName} ${element.classList[0]}`;
    const name = `${group}\n${label.slice(0, 100)}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    found.set(`${name}\n${counts.get(name)}`, element);
  }
  return found;
}

// The first line of a name is shared by elements that look alike. From now on the page keeps its address.
function startProbing() {
  navigation.addEventListener("navigate", (event) => event.preventDefault());
  candidates = document.body ? findCandidates() : candidates;
  return [...candidates.keys()];
}

async function probe(name) {
  if (!candidates.get(name)?.isConnected) candidates = findCandidates();
  if (!(pressed = candidates.get(name))) return false;
  // A click rises from the text to whichever element has the handler.
  const isText = (each) => each.childElementCount === 0 && each.textContent.trim() && !each.closest(CONTROLS);
  press((!pressed.matches(CONTROLS) && elements(pressed).find(isText)) || pressed);
  await painted();
  return true;
}

// Presses a link that the router may handle. Returns whether there was one.
async function leave() {
  const isRoute = (link) =>
    link.matches("a[href]:not([target]):not([download])") &&
    link.origin === location.origin &&
    link.pathname.replace(/\/$/, "") !== location.pathname.replace(/\/$/, "") &&
    isShown(link) &&
    !acts(link, labelOf(link));
  const link = history.state !== null && elements().find(isRoute);
  if (link) press(link), await painted();
  return Boolean(link);
}

// Some routers show the other page though the address stayed. This makes them look at the address again.
function comeBack(hasLeft) {
  if (!hasLeft && (!pressed || (pressed.isConnected && isShown(pressed)))) return false;
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
  dispatchEvent(new HashChangeEvent("hashchange", { newURL: location.href }));
  return true;
}
