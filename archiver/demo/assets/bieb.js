// The library's pages are all the same empty shell. This fills it in.
const main = document.querySelector("main");
const data = async (name) => (await fetch(`/api/${name}`)).json();

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

async function showList() {
  const list = add(main, "div", { className: "kaarten" });
  const more = add(add(main, "p"), "button", { textContent: "Meer laden", onclick: showMore });
  let page = 0;

  async function showMore() {
    const { books, isLast } = await data(`boeken?pagina=${++page}`);
    for (const book of books) {
      const card = add(list, "article");
      add(card, "img", { src: book.cover, alt: "" });
      add(add(card, "h2"), "a", { href: book.path, textContent: book.title });
    }
    if (isLast) more.remove();
  }
  await showMore();
}

async function showBook() {
  const book = await data(location.pathname.slice(1));
  add(main, "h2", { textContent: book.title });
  add(main, "p", { textContent: book.summary });
  add(add(main, "figure"), "img", { src: book.cover, alt: "" });
}

function askConsent() {
  const dialog = add(document.body, "dialog", { id: "cookie-melding" });
  add(dialog, "p", { textContent: "Wij gebruiken cookies. Vindt u dat goed?" });
  return new Promise((answered) => {
    for (const [label, answer] of [["Alles accepteren", "alles"], ["Weigeren", "niets"]]) {
      add(dialog, "button", { textContent: label }).onclick = () => {
        document.cookie = `consent=${answer}; path=/`;
        dialog.remove();
        answered();
      };
    }
    dialog.showModal();
  });
}

(async () => {
  if (!document.cookie.includes("consent=")) await askConsent();
  await (location.pathname === "/" ? showList() : showBook());
})();
