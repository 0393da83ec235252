// What Python calls.

// Does the next thing that a visitor would, but none of the `skipped` kinds. Returns its kind, or null.
async function step(skipped) {
  if (innerWidth < 50 || innerHeight < 50 || !document.body) return null;
  const result = await lookAtResult();
  if (result) return result;
  const all = elements();
  watch(all);
  if (document.scrollingElement) stateOf(document.scrollingElement);
  if (loadEagerly(all)) return "images";
  const mayScroll = !skipped.includes("list") && !skipped.includes("scroll");
  const next = async (...kinds) =>
    (mayScroll && (await scrollOn(all, !growsByButton))) ||
    unfoldOne(all, kinds.filter((kind) => !skipped.includes(kind)));
  if (growsByButton) {
    const done = await next("more");
    if (done) return done;
    growsByButton = false;
    scrollAgain();
  }
  return next("more", "fold", "next", "tab");
}

async function restore() {
  for (const undo of toRestore.splice(0).reverse()) undo();
  scrollBack();
  await painted();
}

const visitor = { consentChoices, chooseConsent, step, restore, startProbing, probe, leave, comeBack };
