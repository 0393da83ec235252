// Runs before the scripts of each frame and worker: repeatable random numbers, and a watch on timers.
(seed) => {
  if (self.__archiver) return;
  const archiver = Object.defineProperty(self, "__archiver", { value: {} }).__archiver;
  const { setTimeout } = self, now = performance.now.bind(performance), Promise_ = Promise;
  const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

  // A proxy still prints as native code, which some libraries check.
  const wrap = (archiver.wrap = (owner, name, call) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: call });
  });

  // The sequence that pywb and ReplayWeb.page give a page, so that replay asks for the same URLs.
  const generator = (state) => () => (state = (state * 9301 + 49297) % 233280) / 233280;
  const random = generator(seed), other = generator(seed + 1);
  wrap(Math, "random", random);
  wrap(Crypto.prototype, "getRandomValues", (original, that, [array]) => {
    original.call(that, array);
    if (!/^Big/.test(array.constructor.name)) array.forEach((_, n) => (array[n] = random() * 2 ** 32));
    return array;
  });
  wrap(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(other() * 16).toString(16)));

  // Without a network interface Chromium says that it is offline.
  Object.defineProperty(Object.getPrototypeOf(navigator), "onLine", { get: () => true });
  for (const name of Object.keys(console)) if (name != "createTask" && console[name]?.call) wrap(console, name, () => {});

  // A timer that is set again and again drives a clock or an animation, and is not waited for.
  const MAX_REPEATS = 3, due = new Map(), repeats = new Map();
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(self, name, (original, _, [callback, delay, ...rest]) => {
      const key = `${delay} ${typeof callback == "function" ? sourceOf(callback).slice(0, 200) : callback}`;
      const id = original.call(self, callback, delay, ...rest), wait = Math.max(0, +delay || 0);
      const ticks = name == "setInterval" && wait <= 500 ? MAX_REPEATS : 1;
      due.set(id, { key, at: now() + wait * ticks });
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(self, name, (original, _, [id]) => (due.delete(id), original.call(self, id)));
  }

  // After a turn of the event loop: the milliseconds until the next timer that is worth waiting for, or null.
  archiver.nextTimer = async () => {
    const before = now(), fired = new Set();
    await archiver.sleep(0);
    let next = Infinity;
    for (const [id, { key, at }] of due) {
      if (at < before - 5) due.delete(id), fired.add(key);
      else if ((repeats.get(key) ?? 0) < MAX_REPEATS) next = Math.min(next, Math.max(0, at - before));
    }
    for (const key of fired) repeats.set(key, (repeats.get(key) ?? 0) + 1);
    return next < Infinity ? next : null;
  };
  archiver.forgetRepeats = () => repeats.clear();
  archiver.sleep = (ms) => new Promise_((done) => setTimeout.call(self, done, ms));
  archiver.state = async () => ({ timer: await archiver.nextTimer() });
}
