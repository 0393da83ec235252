// Runs first in each frame, in a world of our own: keeps the page where it is, and notes the links that it shows.
{
  const MAX_MARKUP = 8e6, MAX_TEXT = 1e6, MAX_SEEN = 5e4, MAX_ELEMENT = 4000;
  const LINKING = "a[href], area[href], img, source, iframe[src]";
  const MORE_ADDRESSES = /\s(data-|on\w+=)|javascript:|url\(/i;
  const report = (kind, url) => __archiverReport(`${kind} ${url}`.slice(0, 10000));
  const seen = new Set(), watched = new WeakSet();
  let markup = new Map(), routes = [], hasChanged = false, hasMoved = false;

  // A list may show a link only while it is on the screen, so each is noted when it appears.
  const note = (element) => {
    const [href, ...sources] = ["href", "src", "srcset"].map((name) => element.getAttribute(name));
    // A table of contents has thousands of links to places in the same few pages.
    const isPlace = /^[^#]*#(?![/!])/.test(href) && !MORE_ADDRESSES.test(element.outerHTML);
    const base = element.baseURI, key = `${base} ${isPlace ? href.split("#")[0] : href} ${element.rel} ${sources}`;
    if (seen.has(key) || seen.size > MAX_SEEN || key.length > MAX_ELEMENT) return;
    seen.add(key);
    if (/#[/!]/.test(href)) routes.push(URL.parse(href, base)?.href ?? "");
    let whole = element.outerHTML;
    if (whole.length > MAX_ELEMENT && href) {
      whole = Object.assign(element.cloneNode(), { textContent: element.textContent.slice(0, 500) }).outerHTML;
    }
    if (!markup.has(base)) markup.set(base, []);
    markup.get(base).push(whole);
  };
  const noteAll = (node) => {
    if (node.matches?.(LINKING)) note(node);
    node.querySelectorAll(LINKING).forEach(note);
    if (node.shadowRoot) watch(node.shadowRoot);
  };
  const observer = new MutationObserver((changes) => {
    const added = new Set();
    for (const { type, target, addedNodes } of changes) {
      if (type == "attributes" && target.matches(LINKING)) note(target);
      for (const node of addedNodes) if (node.nodeType == Node.ELEMENT_NODE) added.add(node);
    }
    for (const node of added) if (!added.has(node.parentNode)) noteAll(node);
    hasChanged ||= added.size > 0;
  });
  const watch = (root) => {
    if (watched.has(root)) return;
    watched.add(root);
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href", "src", "srcset"] });
    noteAll(root);
  };
  const watchRoots = () => {
    const roots = [document];
    for (const root of roots) {
      watch(root);
      for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
    }
    return roots;
  };
  watch(document);

  addEventListener("submit", (event) => event.preventDefault(), true);
  if (self == top && location.protocol.startsWith("http")) {
    const stored = () => (origin == "null" ? "" : JSON.stringify([document.cookie, localStorage, sessionStorage]));
    const isReloaded = performance.getEntriesByType("navigation")[0]?.type == "reload";
    const storedAtFirst = isReloaded && stored();
    // Stopping a navigation only at its request would also stop the loading of this page.
    navigation.addEventListener("navigate", (event) => {
      const { url, sameDocument } = event.destination, isHere = url.split("#")[0] == location.href.split("#")[0];
      if (sameDocument) return (hasMoved ||= !isHere), report("address", url);
      if (isHere && !event.formData && (!isReloaded || stored() != storedAtFirst)) return;
      if (!event.formData) report(event.downloadRequest == null ? "leave" : "link", url);
      event.preventDefault();
    });
  }

  const handOver = () => {
    const robots = [...document.querySelectorAll("meta[name][content*=no i]")].map((meta) => meta.outerHTML).join("");
    const noted = [...markup].map(([base, parts]) => [base, robots + parts.join("").slice(0, MAX_MARKUP)]);
    const found = { noted, routes };
    (markup = new Map()), (routes = []);
    return found;
  };

  self.__archiverState = async () => {
    // Observers of visibility and scrolling run when a frame is painted. A hidden frame never is.
    await new Promise((done) => {
      requestAnimationFrame(() => requestAnimationFrame(done));
      setTimeout(done, self == top ? 1000 : 50);
    });
    // A framework works in slices, and changes nothing on the page until the last.
    const idle = self == top && (await new Promise((done) => requestIdleCallback(done, { timeout: 500 })));
    watchRoots();
    const isBusy = hasChanged || idle.didTimeout || document.readyState != "complete";
    hasChanged = false;
    return { isBusy, ...handOver() };
  };

  self.__archiverContents = () => {
    const [, ...shadows] = watchRoots();
    // So that two pictures of one page are alike, whenever they are taken.
    for (const animation of [document, ...shadows].flatMap((root) => root.getAnimations())) {
      if (animation.playbackRate && animation.effect?.getComputedTiming().endTime < Infinity) animation.finish();
      else animation.cancel();
    }
    document.activeElement?.style?.setProperty("caret-color", "transparent");
    const whole = (document.documentElement?.outerHTML ?? "") + shadows.map((root) => root.innerHTML).join("");
    const shown = (root) => [...root.children].filter((child) => child.checkVisibility()).map((child) => child.innerText);
    const texts = innerWidth > 1 && innerHeight > 1 ? [document.body?.innerText, ...shadows.flatMap(shown)] : [];
    const text = texts.filter(Boolean).join("\n").slice(0, MAX_TEXT), title = `${document.title}`.slice(0, 1000);
    return { ...handOver(), base: document.baseURI, whole: whole.slice(0, MAX_MARKUP), hasMoved, title, text };
  };
}
