// Finds consent banners and the choices that they offer. consent.py chooses.

const DIALOG = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true]";
const BOXES = "input[type=checkbox], [role=switch], [role=checkbox]";
const FIELDS = "textarea, [type=email], [type=password], [contenteditable=true]";

function choiceIn(label) {
  const says = (list) => list.test(label);
  const agrees = says(ACCEPT) || says(CONTINUE);
  if (says(REFUSE) || (says(NOT) && (agrees || says(COOKIES)))) return "refuse";
  if (says(NECESSARY) && (says(ONLY) || (!says(ALL) && (agrees || !says(SETTINGS))))) return "refuse";
  if (says(ALL) && (agrees || says(SAVE) || says(SELECTION))) return "accept";
  if (says(MANAGE) && !says(SAVE)) return "settings";
  if (says(SAVE) || says(SELECTION) || (agrees && says(SETTINGS))) return "save";
  if (says(SETTINGS)) return "settings";
  if (agrees) return "accept";
  return says(CLOSE) ? "close" : says(DETAILS) ? "details" : null;
}

// Where the words are unknown, the English of its id and class may tell.
function choiceOf(control) {
  const label = labelOf(control);
  if (label.length > 70 || PAYS.test(label) || (ACTS.test(label) && !SAVE.test(label))) return null;
  const names = attributes(control, "id", "class", "data-testid", "data-role", "aria-label");
  const isButton = control.matches("button, input, [role=button]");
  const choice =
    choiceIn(label) ?? (isButton ? choiceIn(plain(names.replace(/([a-z])([A-Z])/g, "$1 $2"))) : null);
  const isHeading =
    control.matches("summary, [role=tab], [aria-expanded]") || !(isButton || ONLY.test(label));
  return choice === "refuse" && isHeading && NECESSARY.test(label) && !ACCEPT.test(label) ? null : choice;
}

// Without links to other pages: any footer has one to a cookie policy.
function proseOf(element) {
  const isProse = (each) => !each.matches("script, style") && !leadsAway(each) && isShown(each);
  const nodes = [element, ...elements(element)].filter(isProse).flatMap((each) => [...each.childNodes]);
  return plain(nodes.map((node) => (node instanceof Text ? node.data : "")).join(" "));
}

const isNamedForConsent = (element) => /cookie|consent|gdpr/i.test(namesOf(element));

function floats(element) {
  const { position, zIndex } = getComputedStyle(element);
  return element.matches(DIALOG) || /fixed|sticky/.test(position) || (position === "absolute" && zIndex > 9);
}

// A long menu has thousands of controls, and what is around them is looked at only once.
function remembering(look) {
  const known = new Map();
  return (element) => known.get(element) ?? known.set(element, look(element)).get(element);
}

// What speaks for its being a banner. False if it is the page's content, or a form.
function signsOf(banner, prose) {
  if (!banner.matches(DIALOG) && banner.querySelector("main, article h1")) return false;
  const all = elements(banner);
  if (all.some((each) => each.matches(FIELDS) && isShown(each))) return false;
  const text = plain(banner.innerText ?? "") + prose(banner);
  return {
    cookies: COOKIES.test(prose(banner)),
    terms: TERMS.test(prose(banner)),
    privacy: PRIVACY.test(text),
    purposes: PURPOSES.test(text),
    boxes: all.some((each) => each.matches(BOXES)),
  };
}

// A banner floats over the page, or is named for what it is, or is all that its page or frame has.
function bannerAround(control, prose, signs, isExpected) {
  const outwards = around(control)
    .slice(1)
    .filter((element) => !element.matches("html, body"));
  const layer = outwards.findLast((element) => element.matches(DIALOG)) ?? outwards.findLast(floats);
  const isContent = (element) => element.matches("article, main, [role=main]");
  const isInContent =
    outwards.some(isContent) && !outwards.slice(0, outwards.findIndex(isContent)).some(floats);
  const named = outwards.findLast(isNamedForConsent);
  const candidates = layer?.matches(DIALOG)
    ? [layer]
    : isInContent
      ? []
      : [outwards.find(floats), layer, named];
  if (!control.closest("article") && prose(document.body).length < (window === top ? 1200 : 6000)) {
    candidates.push(document.body);
  }
  const isBanner = (banner) =>
    signs(banner) &&
    (signs(banner).cookies || ((banner !== document.body || window !== top) && isAboutData(banner)));
  // Not all of them say "cookies". New terms of use are not ours to answer.
  const isAboutData = (banner) => {
    const { privacy, purposes, boxes, terms } = signs(banner);
    const hasSettings = boxes || ALL.test(labelOf(control));
    const all = [privacy, purposes, hasSettings, /cookie/i.test(namesOf(named ?? banner)), isExpected];
    return all.filter(Boolean).length > 1 && (isExpected || !terms);
  };
  return candidates.find((banner) => banner && isBanner(banner));
}

// A plain "Refuse" may stand under the price of refusing.
function hasPrice(control, others) {
  const card = around(control).findLast((each) => !others.some((other) => around(other).includes(each)));
  return others.length > 0 && card && /[€$£] ?\d|\d ?(€|eur)/i.test(card.innerText);
}

// Whether a visitor can read the page without answering.
function blocks(banner, prose) {
  if (window !== top) return innerHeight > 300 && innerWidth > 300;
  if (banner.matches(":modal") || prose(document.body).length - prose(banner).length < 100) return true;
  const cover = around(document.elementFromPoint(innerWidth / 2, innerHeight / 2)).findLast(floats);
  return (
    Boolean(cover) &&
    (around(banner).includes(cover) || proseOf(cover).length < 100 || cover.contains(banner))
  );
}

// `isExpected`: a banner's settings were asked for, and these need not speak of cookies again.
async function offers(isExpected) {
  // A banner that has only begun to fade in is still hidden.
  const fading = document.getAnimations().filter((animation) => animation.transitionProperty === "visibility");
  await animationsEnded(fading.map((animation) => animation.effect.target));
  const prose = remembering(proseOf);
  const signs = remembering((banner) => signsOf(banner, prose));
  const found = controls()
    .map((control) => ({ control, label: labelOf(control), choice: choiceOf(control) }))
    .filter((offer) => offer.choice && (offer.banner = bannerAround(offer.control, prose, signs, isExpected)));
  await animationsEnded(found.flatMap(({ control }) => around(control)));
  const isSeen = ({ control, banner }) =>
    control.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    (isOnScreen(control) || isOnScreen(banner) || banner === document.body);
  const seen = found.filter(isSeen);
  return seen.filter(({ control, choice, banner }) => {
    const others = seen.filter((other) => other.banner === banner && other.control !== control);
    // A lone "Cookie settings" is what a banner leaves behind.
    const explains =
      around(control).some(isNamedForConsent) && prose(banner).length > 80 && banner !== document.body;
    const asks =
      isExpected || explains || [{ choice }, ...others].some((each) => /refuse|accept/.test(each.choice));
    if (choice === "save" && !isExpected && !elements(banner).some((each) => each.matches(BOXES)))
      return false;
    if (choice === "accept" && !blocks(banner, prose)) return false;
    if (/settings|details/.test(choice) && leadsAway(control) && !control.matches("[role=button]"))
      return false;
    const isNotice = /close|save/.test(choice) && banner !== document.body && COOKIES.test(prose(banner));
    return (
      (asks || isNotice) &&
      !hasPrice(
        control,
        others.map((other) => other.control),
      )
    );
  });
}

// The choices on offer and their labels. Of one choice, the label that gives the least comes first.
async function consentChoices(isExpected) {
  const extent = ({ choice, label }) =>
    choice === "refuse"
      ? 4 * PURPOSES.test(label) - 2 * REFUSE.test(label) - ALL.test(label)
      : +ALL.test(label);
  const sorted = (await offers(isExpected)).sort((one, other) => extent(one) - extent(other));
  return sorted.map(({ choice, label }) => [choice, label]);
}

async function switchOff(banner) {
  const isOn = (box) => box.checked ?? box.getAttribute("aria-checked") === "true";
  const tried = new Set();
  const isOptional = (box) => box.matches(BOXES) && isOn(box) && !isDisabled(box) && !tried.has(box);
  for (let box; tried.size < 300 && (box = elements(banner).find(isOptional));) {
    tried.add(box);
    const label = plain(box.labels?.[0]?.textContent ?? attributes(box, "aria-label"));
    if (label.length < 50 && (NECESSARY_ALONE.test(label) || OBJECTS.test(label))) continue;
    box.click();
    await pause(0);
  }
  for (const radio of elements(banner).filter((each) => each.matches("input[type=radio]"))) {
    const label = plain(radio.labels[0]?.textContent ?? radio.value);
    if (REFUSE.test(label) || NECESSARY_ALONE.test(label) || OFF.test(label)) radio.click();
  }
}

async function chooseConsent(choice, label, isExpected) {
  const fitting = (await offers(isExpected)).filter(
    (offer) => offer.choice === choice && offer.label === label,
  );
  if (fitting.length && (choice === "save" || choice === "accept")) await switchOff(fitting[0].banner);
  // Some banners have a "Refuse" for each purpose.
  for (const { control } of choice === "refuse" ? fitting : fitting.slice(0, 1)) press(control);
}
