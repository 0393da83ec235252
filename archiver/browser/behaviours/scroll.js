(async () => {
  let hasMoved = false;
  for (const element of document.querySelectorAll("*")) {
    const before = element.scrollTop;
    element.scrollBy({ top: innerHeight, behavior: "instant" });
    hasMoved ||= element.scrollTop !== before;
  }
  if (hasMoved) await new Promise((done) => setTimeout(done, 40));
  return hasMoved;
})();
