// Runs before the scripts of each frame: keeps the page where it is, and notes the links that it shows.
() => {
  const archiver = self.__archiver;
  if (archiver.roots) return;
  const MAX_MARKUP = 8e6, MAX_TEXT = 1e6, MAX_SEEN = 5e4, MAX_ELEMENT = 4000;
  const LINKING = "a[href], area[href], img, source, iframe[src], video, audio";
  const { wrap } = archiver, { stringify } = JSON, nextFrame = requestAnimationFrame.bind(self), Promise_ = Promise;
  const send = self.__archiverReport, report = (kind, url) => send?.(`${kind} ${url}`.slice(0, 10000));
  const seen = new Set();
  let markup = new Map(), routes = [], hasChanged = false;

  // A list may show a link only while it is on the screen, so each is noted when it appears.
  const note = (element) => {
    const get = (name) => element.getAttribute(name), base = element.baseURI;
    const key = `${base} ${get("href")} ${get("src")} ${get("srcset")}`;
    if (seen.has(key) || seen.size > MAX_SEEN || key.length > MAX_ELEMENT) return;
    seen.add(key);
    if (/#[/!]/.test(get("href"))) routes.push(URL.parse(get("href"), base)?.href ?? "");
    if (!markup.has(base)) markup.set(base, []);
    const whole = element.outerHTML;
    markup.get(base).push(whole.length > MAX_ELEMENT || element.localName == "source" ? "" : whole);
  };
  const noteAll = (node) => {
    if (node.matches?.(LINKING)) note(node);
    node.querySelectorAll?.(LINKING).forEach(note);
  };
  const observer = new MutationObserver((changes) => {
    const added = new Set();
    for (const { type, target, addedNodes } of changes) {
      if (type == "attributes" && target.matches(LINKING)) note(target);
      for (const node of addedNodes) if (node.nodeType == 1) added.add(node);
    }
    for (const node of added) if (!added.has(node.parentNode)) noteAll(node);
    hasChanged ||= added.size > 0;
  });
  const watch = (root) => {
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href", "src", "srcset"] });
    root.addEventListener("submit", (event) => event.preventDefault(), true);
  };
  watch(document);
  wrap(Element.prototype, "attachShadow", (original, host, [options]) => {
    const root = original.call(host, { ...options, mode: "open" }); // so that it can be read and scrolled
    watch(root);
    return root;
  });
  archiver.roots = () => {
    const roots = new Set([document]);
    for (const root of roots) for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.add(shadowRoot);
    return [...roots];
  };

  wrap(HTMLFormElement.prototype, "submit", () => {});
  wrap(self, "print", () => {});
  wrap(self, "close", () => {});
  if (self == top) {
    // Stopping a navigation only at its request would also stop the loading of this page.
    self.navigation?.addEventListener("navigate", (event) => {
      const { url, sameDocument } = event.destination, [here, there] = [location.href, url].map((u) => u.split("#")[0]);
      if (sameDocument) return report("address", url);
      if (here == there && !event.formData) return;
      if (!event.formData) report(event.downloadRequest == null ? "leave" : "link", url);
      event.preventDefault();
    });
  }

  const drain = () => {
    const robots = [...document.querySelectorAll("meta[name][content*=no i]")].map((meta) => meta.outerHTML).join("");
    const found = { markup: [...markup].map(([base, parts]) => [base, robots + parts.join("").slice(0, MAX_MARKUP)]), routes };
    markup = new Map(), routes = [];
    return found;
  };

  archiver.state = async () => {
    // Observers of visibility and scrolling run when a frame is painted. A hidden frame never is.
    const painted = new Promise_((done) => nextFrame(() => nextFrame(done)));
    await Promise_.race([painted, archiver.sleep(self == top ? 1000 : 50)]);
    const timer = await archiver.nextTimer(), isBusy = hasChanged || document.readyState != "complete";
    hasChanged = false;
    return { timer, isBusy, ...drain() };
  };

  archiver.contents = () => {
    const roots = archiver.roots();
    roots.forEach(noteAll);
    const found = drain(), inShadows = roots.slice(1), page = document.documentElement;
    const shown = (root) => [...root.children].filter((child) => child.checkVisibility()).map((child) => child.innerText);
    const whole = (page?.outerHTML ?? "") + inShadows.map((root) => root.innerHTML).join("");
    found.markup.unshift([document.baseURI, whole.slice(0, MAX_MARKUP)]);
    const isShown = innerWidth > 1 && innerHeight > 1;
    const text = isShown ? [document.body?.innerText, ...inShadows.flatMap(shown)].filter(Boolean).join("\n") : "";
    return { ...found, title: document.title, text: text.slice(0, MAX_TEXT) };
  };
}
