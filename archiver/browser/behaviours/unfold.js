// Presses what shows more of the page: "more" buttons, folds, the "next" of a carousel or a list, and tabs.
// A control must show that it is one of these. Whatever is in doubt is left alone.

const FOLDS = `details:not([open]) > summary, [aria-expanded=false], [data-toggle=collapse]:not([aria-expanded]),
  [data-bs-toggle=collapse]:not([aria-expanded])`;
const TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-bs-toggle=pill]";
const SELECTED = "[aria-selected=true], .active";
const CHANGES_DATA = `[hx-delete], [hx-put], [hx-patch], [hx-confirm], [data-confirm], [data-turbo-method],
  [data-method]:not([data-method=get i]), [download], [aria-pressed], ${BOXES}, [role=combobox], input[type=text]`;

const spent = new Set(); // the places of controls that gave nothing new
const rewarding = new Set();
const known = new Set(); // the texts and addresses that the page has had
const toRestore = [];
let hasTurned = false;
let growsByButton = false; // so the end of the page is not waited at, until the button gives no more
let button = null; // the last that was pressed for more
let last = null; // what was pressed, until its result has been looked at

function acts(control, label) {
  if (control.matches(CHANGES_DATA) || control.matches("[type=submit], [type=reset]")) return true;
  if (control.closest("button")?.form && control.closest("button").type !== "button") return true;
  const wiring = attributes(control, "id", "class", "href", "onclick", "hx-get", "hx-post", "data-action");
  if (/log.?(out|off)|sign.?out|uitlog|delete|remove|vote|checkout|cart\b|subscri/i.test(wiring)) return true;
  const isHeading = control.matches("summary") || (control.matches(FOLDS) && label.endsWith("?"));
  const said = `${label} ${plain(attributes(control, "aria-label", "title"))}`;
  return !isHeading && (ACTS.test(said) || PAYS.test(said));
}

function asksForMore(control, label) {
  if (label.length > 50 || control.matches(`${TABS}, [aria-expanded=true], [aria-haspopup]`)) return false;
  const isNamed = /load.?more|show.?more/i.test(namesOf(control)) && !/less|minder|weniger|moins/.test(label);
  if (isNamed || (LOAD.test(label) && MORE.test(label))) return true;
  // Any other link is the crawler's to follow, and a router would leave the page for it.
  if (leadsAway(control)) return control.matches("[hx-get], [data-remote]") && MORE.test(label);
  if (UNFOLD.test(label)) return true;
  if (!MORE.test(label) || label === "read all") return false; // that one marks messages as read
  const isBare = label.split(" ").every((word) => MORE.test(word) || CONTENT.test(word));
  return (
    SHOW.test(label) || (isBare && !/^(all|alle|alles|tout|next|volgende|verder|previous|plus)$/.test(label))
  );
}

function turnsPage(control, label) {
  if (!NEXT.test(label) && !/next/i.test(namesOf(control))) return false;
  const isSeries = (each) =>
    /carousel|slide|swiper|galler|pagina?t|pager/i.test(
      namesOf(each) + attributes(each, "aria-label", "aria-roledescription"),
    );
  return !control.closest("form") && around(control).slice(0, 5).some(isSeries);
}

// Hidden content that is there already needs no click.
function isFilled(control) {
  const id = ["aria-controls", "data-bs-target", "data-target", "href"].map((name) =>
    control.getAttribute(name),
  );
  const named = control.getRootNode().getElementById(id.find(Boolean)?.replace("#", ""));
  const panel = control.matches("summary") ? control.parentElement : named && !isShown(named) && named;
  if (!panel || panel.querySelector(`${PLACEHOLDERS}, button, [hx-get], turbo-frame`)) return false;
  const length = panel.textContent.replace(/\s+/g, " ").length;
  return (
    length - (panel.contains(control) ? control.textContent.length : 0) > 80 || panel.querySelector("a[href]")
  );
}

function kindOf(control) {
  const label = labelOf(control);
  let kind = null;
  if (asksForMore(control, label)) kind = "more";
  else if (leadsAway(control) && !control.matches("[data-toggle], [data-bs-toggle], [hx-get]"))
    return null;
  else if (control.matches(TABS)) kind = !control.matches(SELECTED) && !isFilled(control) && "tab";
  else if (control.matches(FOLDS)) kind = !isFilled(control) && "fold";
  else if (turnsPage(control, label)) kind = "next";
  if (!kind || acts(control, label) || (kind !== "more" && control.matches("[hx-post]"))) return null;
  return around(control).some((each) => floats(each) && COOKIES.test(plain(each.innerText.slice(0, 600))))
    ? null
    : kind;
}

// Whether the page shows something that it has not shown before. One new text alone may be a clock.
function hasNews(all, sizeBefore) {
  const count = (things) => things.filter((thing) => thing && !known.has(thing) && known.add(thing)).length;
  const addresses = count(all.map((element) => element.getAttribute("href") ?? element.getAttribute("src")));
  const texts = count(all.flatMap((element) => [...element.childNodes].map((node) => node.data?.trim())));
  return addresses > 0 || texts > 1 || all.length > sizeBefore + (texts ? 0 : 2);
}

// Returns "left" if the press made a router show another page, "late" if its result came only now.
async function lookAtResult() {
  if (!last) return null;
  const { control, kind, place, size, address, neighbour, before } = last;
  if (location.href !== address && !neighbour.isConnected && /more|fold/.test(kind)) {
    last = null;
    spent.add(place);
    if (navigation.currentEntry.index > 0) history.back();
    await until(() => location.href === address, 500);
    return "left";
  }
  const isRepeatable = kind === "more" || kind === "next";
  await animationsEnded(kind === "next" ? elements(around(control)[1]) : []);
  const isBusy = () => control.isConnected && (isDisabled(control) || control.matches("[aria-busy=true]"));
  const isNew = hasNews(elements(), size);
  if (!isNew && kind === "more" && !last.hasWaited) {
    last.hasWaited = true;
    const now = changes;
    if (await until(() => changes > now, isBusy() || changes > before || rewarding.has(place) ? 1000 : 250))
      return "late";
  }
  (isNew && isRepeatable ? rewarding : spent).add(place);
  if (isNew && kind !== "fold" && kind !== "next") scrollAgain();
  growsByButton ||= isNew && kind === "more";
  last = null;
  return null;
}

// Presses one control, and returns its kind. Tabs come last, as each hides the one before.
// There is no sure way back to a carousel's first slide, so "view" comes before the first "next".
async function unfoldOne(all, kinds) {
  // Looking at every control of a long list takes longer than loading its next part.
  const isStillThere = kinds.includes("more") && button?.isConnected && isShown(button) && !isDisabled(button);
  const isAgain = isStillThere && kindOf(button) === "more" && !spent.has(placeOf(button));
  const found = (isAgain ? [button] : controls()).map((control) => ({ control, kind: kindOf(control) }));
  for (const kind of kinds) {
    const { control } = found.find((each) => each.kind === kind && !spent.has(placeOf(each.control))) ?? {};
    if (!control) continue;
    if (kind === "next" && !hasTurned) return (hasTurned = true), "view";
    hasNews(all);
    const isText = (each) =>
      each.childElementCount === 0 && each.textContent.trim() && !control.contains(each);
    const neighbour = all.slice(0, all.indexOf(control)).findLast(isText) ?? control;
    last = {
      control,
      kind,
      neighbour,
      place: placeOf(control),
      size: all.length,
      address: location.href,
      before: changes,
    };
    if (kind === "more") button = control;
    rememberState(control, kind);
    control.scrollIntoView({ block: "center", behavior: "instant" });
    press(control);
    await painted();
    return kind;
  }
  return null;
}

// The first tab is shown again in the end, and menus are closed, so that the page looks as it did.
function rememberState(control, kind) {
  if (kind === "tab") {
    const list = around(control).find((each) => each.querySelector(`:is(${TABS}):is(${SELECTED})`));
    const first = list?.querySelector(`:is(${TABS}):is(${SELECTED})`);
    if (!first || spent.has(placeOf(first)) || acts(first, labelOf(first))) return;
    spent.add(placeOf(first));
    toRestore.push(() => first.matches(SELECTED) || press(first));
  } else if (
    kind === "fold" &&
    control.closest("nav, header, [aria-haspopup], [class*=menu], [class*=dropdown]")
  ) {
    toRestore.push(() => control.matches("[aria-expanded=true], [open] > summary") && press(control));
  }
}
