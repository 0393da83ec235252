// Keeps the banner and the address in step with the page that the visitor has gone to within the frame.
{
  const {origin, banner} = document.currentScript.dataset;
  let latest;
  addEventListener("message", async ({origin: sender, data}) => {
    if (sender !== origin || typeof data?.url !== "string" || !/^\d*$/.test(data.time)) return;
    const query = latest = new URLSearchParams(location.search);
    query.set("time", data.time);
    query.set("url", data.url);
    const response = await fetch(`${banner}?${query}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const [before, after] = [document, page].map(each => each.getElementById("banner"));
    if (query !== latest || !after || after.isEqualNode(before)) return;
    before.replaceWith(after);
    history.replaceState(null, "", after.dataset.here);
    document.title = after.querySelector("h1").textContent;
  });
}
