// Runs before the scripts of each frame and worker, in their own world. It changes as little as it can.
(seed) => {
  if (self.__archiverTimer) return;
  self.WorkerGlobalScope; // a worker that has yet to start gets its timers only when this is read
  const { Proxy, scheduler, eval: evaluate } = self, { apply } = Reflect;
  const now = performance.now.bind(performance);

  // A proxy still prints as native code, which some libraries check.
  const wrap = (owner, name, call) => {
    if (typeof owner?.[name] == "function") owner[name] = new Proxy(owner[name], { apply: call });
  };
  const nothing = () => {};

  // The sequence that pywb and ReplayWeb.page give a page, so that replay asks for the same URLs.
  const generator = (state) => () => (state = (state * 9301 + 49297) % 233280) / 233280;
  const random = generator(seed), other = generator(seed + 1);
  wrap(Math, "random", random);
  wrap(Crypto.prototype, "getRandomValues", (original, that, [array]) => {
    original.call(that, array);
    if (typeof array[0] == "number") array.forEach((_, n) => (array[n] = random() * 2 ** 32));
    return array;
  });
  wrap(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(other() * 16).toString(16)));

  // These would say "offline" and "HeadlessChrome".
  Object.defineProperty(Object.getPrototypeOf(navigator), "onLine", { get: () => true });
  delete Object.getPrototypeOf(navigator).userAgentData;
  // Each message would be sent to the crawler.
  for (const name of Object.keys(console)) if (name != "createTask") wrap(console, name, nothing);

  if (self.document) {
    wrap(HTMLFormElement.prototype, "submit", nothing);
    wrap(self, "print", nothing);
    wrap(self, "close", nothing);
    const { navigation } = self;
    for (const name of ["back", "go"]) {
      wrap(History.prototype, name, (original, that, steps) => {
        if (navigation?.canGoBack || (name == "go" && !(steps[0] < 0))) apply(original, that, steps);
      });
    }
    wrap(Element.prototype, "attachShadow", (original, host, [options]) => {
      const root = original.call(host, { ...options, mode: "open" }); // so that it can be read and scrolled
      root.addEventListener("submit", (event) => event.preventDefault(), true);
      return root;
    });
  }

  // A timer that keeps setting itself drives a clock or an animation, and is not waited for.
  const MAX_DEPTH = 4, due = new Map();
  let depth = 0;
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(self, name, (original, _, [callback, delay, ...rest]) => {
      const wait = +delay > 0 ? +delay : 0, own = depth + 1;
      const run = function (...args) {
        due.delete(id);
        depth = own;
        scheduler.postTask(() => (depth = 0), { priority: "user-blocking" }); // after what awaited the timer
        return typeof callback == "function" ? apply(callback, this, args) : evaluate(`${callback}`);
      };
      const id = original.call(self, run, delay, ...rest);
      if (own <= MAX_DEPTH) due.set(id, now() + wait);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(self, name, (original, _, [id]) => (due.delete(id), original.call(self, id)));
  }

  // The milliseconds until the next timer that is worth waiting for, or null.
  // It must set none itself: a timer in a worker that has yet to start crashes the page.
  const started = self.document ? 0 : now() + 150;
  const nextTimer = () => {
    let next = now() < started ? started : null;
    for (const at of due.values()) if (next == null || at < next) next = at;
    return next && next - now();
  };
  Object.defineProperty(self, "__archiverTimer", { value: nextTimer });
}
